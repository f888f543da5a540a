"""The `known_start` assumption: a story that has a fact changed takes its start to be known.

"The ring is in the jug. Una left. Vic moved the ring." Only the move shows that the first sentence
set the scene for Una and Vic, so the move adds them to that sentence's witnesses.
"""

from collections import defaultdict

from sallyanne.minds.history import History, Key
from sallyanne.minds.witnesses import DisputedMoment, Moment, People


class Starts:
    def __init__(self) -> None:
        self.found: defaultdict[str | None, People] = defaultdict(int)
        """Those whom the story first found in each room, rather than saw come in."""
        self.open: dict[Key, tuple[Moment, str | None, People, People]] = {}

    def begin(
        self, key: Key, moment: Moment, room: str | None, unnamed: People, excepted: People
    ) -> None:
        """The narrator gives a fact its first value, before the `unnamed` have been mentioned."""
        self.open[key] = moment, room, unnamed, excepted | self.found[room]

    def change(self, key: Key, history: History) -> None:
        if key not in self.open:
            return
        moment, room, unnamed, excepted = self.open.pop(key)
        spot = history.spot(key[0], moment.time) if key[1] is None else None
        if spot is None or spot.name not in history.labels:  # A label is there to be relied on.
            people = (unnamed | self.found[room]) & ~excepted
            moment.witnesses |= people
            if isinstance(moment, DisputedMoment):
                moment.apparent |= people
