"""What people have made of each other's comings and goings."""

from sallyanne.minds.witnesses import EVERYONE, People, Slip


class Attention:
    """An unnoticed arrival or exit lasts until it is noticed.

    Each room's slips are one tuple, which its moments share until it changes.
    """

    def __init__(self) -> None:
        self.slips: dict[str | None, tuple[Slip, ...]] = {}
        self._hiding_in: dict[People, str | None] = {}

    def cross(self, room: str | None, missed: Slip) -> None:
        """Someone comes or goes. To miss both their coming and their going is to be right again."""
        observers, kept = missed.observers, []
        for slip in self.slips.get(room, ()):
            if slip.person == missed.person:
                observers &= ~slip.observers
            else:
                kept.append(slip)
        if observers:
            kept.append(missed._replace(observers=observers))
            if not missed.perceives:
                self._hiding_in[missed.person] = room
        self._keep(room, kept)

    def hide(self, room: str | None, stranger: People) -> None:
        """Nobody notices this person, however they look around, until the story brings them in."""
        self.cross(room, Slip(~stranger, stranger, False, EVERYONE))

    def show(self, person: People, witnesses: People) -> None:
        """Someone who may have been overlooked acts, or is dealt with, before these witnesses."""
        if person in self._hiding_in:
            room = self._hiding_in[person]
            slips = [
                slip._replace(observers=max(slip.observers, 0) & ~witnesses)
                if slip.person == person and not slip.perceives
                else slip
                for slip in self.slips.get(room, ())
            ]
            self._keep(room, slips)

    def forget(self, room: str | None, observer: People) -> None:
        """Someone looks around the room, or leaves it."""
        slips = [
            slip._replace(observers=slip.observers & ~observer) if slip.observers > 0 else slip
            for slip in self.slips.get(room, ())
        ]
        self._keep(room, slips)

    def _keep(self, room: str | None, slips: list[Slip]) -> None:
        if not (kept := tuple(slip for slip in slips if slip.observers)):
            self.slips.pop(room, None)
        elif kept != self.slips.get(room):
            self.slips[room] = kept


class ExitOrder:
    """The order in which people walked out of the latest scene."""

    def __init__(self, room: str | None = None) -> None:
        self.room = room
        self.gone: People = 0
        self._gone_before: dict[People, People] = {}

    def leave(self, person: People) -> None:
        self._gone_before[person] = self.gone & ~person
        self.gone |= person

    def doubters(self, speaker: People, still_there: People) -> People:
        earlier = self.gone if speaker & still_there else self._gone_before.get(speaker, 0)
        return self.gone & ~earlier | still_there
