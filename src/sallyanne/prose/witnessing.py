"""Tie "she watched", "he didn't notice" and the like to the events that they are about."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from sallyanne.minds.events import Believe, Claim, Event, Label, Look, Move, Place, SetState, Take
from sallyanne.prose.scene import Scene

Manner = Literal["watch", "spy", "miss", "busy", "sneak", "absent"]
_REACH = 4
"""How many lines away a remark may be from its event."""


class Deed(NamedTuple):
    """Where an event that can be witnessed stands in the story."""

    line: int
    position: int


class Witnessing:
    def __init__(self, scene: Scene, notes: list[str]) -> None:
        self._scene, self._notes = scene, notes
        self._deeds: list[Deed] = []
        self.unlettered: tuple[str, ...] = ()
        self._recalled: list[Deed] = []
        self._pending: dict[str, tuple[Manner, int]] = {}
        """Those who are watching or not attending, with the line that said so."""
        self._narrated: dict[str, list[Deed]] = {}
        """For each container, the narration of what it holds."""
        self._outsiders: dict[str, dict[str, None]] = {}
        """For each container, those who have come upon it but not looked in."""

    def last_doer(self) -> str | None:
        return _doer(self._event(self._deeds[-1])) if self._deeds else None

    def last_change(self) -> Move | Place | SetState | None:
        """The latest that was told of what the story is about."""
        events = [e for _, _, e in self._scene.latest() if isinstance(e, Move | Place | SetState)]
        changes = [event for event in events[:12] if _is_news(event)]
        return max(changes, key=self._weight, default=None)

    def _weight(self, event: Event) -> int:
        """A thing that has had several places matters more than one that was mentioned once."""
        return min(len(self._scene.holders.get(getattr(event, "thing", ""), "..")), 2)

    def recalled(self, person: str | None, thing: str, place: str | None) -> None:
        """ "Ann had left it in the box" goes back to when it got there, and says that she saw."""
        for line, index, event in self._scene.latest():
            if isinstance(event, Move | Place) and event.thing == thing:
                is_there = place is not None and place in (event.container, event.room)
                if is_there or (place is None and person in (None, _doer(event))):
                    if person is not None and _doer(event) is None:
                        self._scene.amend(
                            line, index, replace(event, onlookers=(*event.onlookers, person))
                        )
                    self._recalled = [Deed(line, index)]
                    return

    def close_line(self, remarks: Sequence[tuple[Manner, str]], *, recaps: bool = False) -> None:
        """Apply the last line's remarks, and earlier ones that were waiting for an event."""
        line = self._scene.line
        told = zip(self._scene.events[-1], self._scene.lines[-1].part_of, strict=True)
        deeds = [Deed(line, n) for n, (e, part) in enumerate(told) if part >= 0 and _is_deed(e)]
        for person, (manner, since) in list(self._pending.items()):
            acts = any(_doer(event) == person for event in self._scene.events[-1])
            acts &= (manner, since) != ("absent", line)
            if acts or line - since > _REACH or any(person == who for _, who in remarks):
                del self._pending[person]
            elif theirs := self._by_others(deeds, person):
                if manner == "absent":
                    theirs = [deed for deed in theirs if isinstance(self._event(deed), Move | Take)]
                    self._notes += [f"line {line}: {person} is taken not to be there"] * bool(
                        theirs
                    )
                self._mark(theirs, "busy" if manner == "absent" else manner, person)
                if any(isinstance(self._event(deed), Move | Claim) for deed in theirs):
                    del self._pending[person]
        missing = {person for manner, person in remarks if manner == "miss"}
        for manner, person in remarks:
            if manner != "busy" or person not in missing:
                self._remark(manner, person, deeds, recaps)
        self._deeds += deeds
        self._recalled = []

    def _remark(self, manner: Manner, person: str, deeds: list[Deed], recaps: bool) -> None:
        line = self._scene.line
        if manner in ("watch", "busy"):  # Small talk is not what one watches.
            deeds = [deed for deed in deeds if not isinstance(self._event(deed), Claim)]
        if manner == "sneak":
            mine = [deed for deed in deeds if _doer(self._event(deed)) == person]
            self._mark(mine or deeds, manner, person)
        elif theirs := self._by_others(deeds, person):
            self._mark(theirs, manner, person)
            if isinstance(self._event(theirs[-1]), Take | Look):
                self._pending[person] = manner, line
        elif manner != "busy" and (told_before := self._by_others(self._recalled, person)):
            self._mark(told_before, manner, person)
        elif earlier := self._last_run(manner, person, recaps):
            self._mark(earlier, manner, person)
            if isinstance(self._event(earlier[0]), Take | Look):
                self._pending[person] = manner, line
        elif manner != "miss":
            self._pending[person] = manner, line

    def _last_run(self, manner: Manner, person: str, recaps: bool) -> list[Deed]:
        """The latest thing that someone else did, with the steps that led up to it."""
        recent = self._deeds[-12:]
        changes = [n for n, deed in enumerate(recent) if _is_news(self._event(deed))]
        if not changes:
            return []
        chosen = max(reversed(changes[-4:]), key=lambda n: self._weight(self._event(recent[n])))
        *before, last = recent[: chosen + 1]
        event, scene = self._event(last), self._scene
        # "She left, and peeped through the door" is about what is to come.
        left_since = scene.went_off.get(person, 0) >= last.line + (_doer(event) != person)
        is_first = isinstance(event, Move | Place) and len(scene.holders.get(event.thing, ())) < 2
        is_stale = scene.line - last.line > _REACH * (3 if recaps or manner == "spy" else 1)
        if _doer(event) == person or is_stale or (manner == "busy" and is_first):
            return []
        has_gone = scene.went_off.get(person, 0) >= last.line and scene.is_away(person)
        if manner == "miss" and person in getattr(event, "to", ()):
            return [last]  # A message that was never read.
        if manner == "miss":
            is_later = has_gone and (is_first or scene.went_off[person] < scene.line)
            if (
                is_later
                or ((has_gone or is_first) and person in event.onlookers)
                or person in event.secret
            ):
                return []
        elif left_since and scene.is_away(person):
            return []
        run = [last]
        for deed in reversed(before):
            earlier = self._event(deed)
            if _doer(earlier) != _doer(event) or not isinstance(earlier, Take | Look | SetState):
                break
            run.append(deed)
        return run

    def _by_others(self, deeds: Sequence[Deed], person: str) -> list[Deed]:
        return [deed for deed in deeds if _doer(self._event(deed)) != person]

    def _mark(self, deeds: Sequence[Deed], manner: Manner, person: str) -> None:
        for deed in deeds:
            event = self._event(deed)
            is_here = person in self._scene.rooms and self._is_first(event)
            unseen = (
                (manner == "spy" and not is_here)
                or self._scene.is_away(person)
                or event.witnesses is not None
            )
            if manner != "miss" and person in getattr(event, "to", ()):
                continue
            if manner == "sneak":
                event = event if isinstance(event, Claim) else replace(event, witnesses=())
            elif manner == "miss":
                event = replace(event, distracted=(*event.distracted, person))
            elif manner == "busy":
                event = _unaware(event, [person])
            else:
                event = _forget(event, person)
                if unseen or (isinstance(event, Claim) and event.to):
                    event = replace(event, secret=(*event.secret, person))
                else:
                    event = replace(event, onlookers=(*event.onlookers, person))
            self._scene.amend(*deed, event)

    def was_gone(self, person: str) -> None:
        """Whoever comes back was away for what others have moved since they last did anything."""
        for line, index, event in self._scene.latest():
            if (
                _doer(event) == person and not isinstance(event, Claim)
            ) or person in event.onlookers:
                if getattr(event, "how", "") != "stays":
                    return
            elif isinstance(event, Move | Take) and not self._is_first(event):
                self._scene.amend(
                    line, index, event if person in event.secret else _unaware(event, [person])
                )

    def _is_first(self, event: Event) -> bool:
        """Whether it gives a thing its first place."""
        if not isinstance(event, Move | Place):
            return False
        places = (h for h in self._scene.holders.get(event.thing, ()) if h not in self._scene.rooms)
        return next(places, None) == (event.container or event.room)

    def expect_absent(self, people: Sequence[str]) -> None:
        """They will miss what happens next, unless the story says otherwise."""
        self._pending |= dict.fromkeys(people, ("absent", self._scene.line))

    def disbelieve(self, person: str) -> None:
        """They go on believing what they did, although the speaker may think otherwise."""
        for line, index, event in self._scene.latest():
            if isinstance(event, Claim) and event.content and event.person != person:
                return self._scene.amend(
                    line, index, replace(event, doubted_by=(*event.doubted_by, person))
                )

    def cannot_read(self, person: str) -> None:
        self.unlettered = (*self.unlettered, person)
        for line, index, event in self._scene.latest():
            if isinstance(event, Label):
                self._scene.amend(line, index, replace(event, illegible_to=self.unlettered))

    def narrate(self, place: Place) -> None:
        """Say what a container holds. Those who only came upon it are none the wiser."""
        container = place.container or ""
        self._scene.emit(_unaware(place, list(self._outsiders.get(container, ()))))
        deed = Deed(self._scene.line, len(self._scene.events[-1]) - 1)
        self._narrated.setdefault(container, []).append(deed)

    def sees_outside(self, person: str, container: str) -> None:
        outsiders = self._outsiders.setdefault(container, {})
        if person not in outsiders:
            outsiders[person] = None
            for deed in self._narrated.get(container, ()):
                self._scene.amend(*deed, _unaware(self._event(deed), [person]))

    def opened(self, container: str) -> None:
        self._outsiders.pop(container, None)
        self._narrated.pop(container, None)

    def _event(self, deed: Deed) -> Event:
        return self._scene.events[deed.line - 1][deed.position]


def _doer(event: Event) -> str | None:
    return getattr(event, "person", None)


def _is_deed(event: Event) -> bool:
    if isinstance(event, Claim):
        return event.content is not None or bool(event.to)
    is_look = isinstance(event, Look) and event.inside
    return is_look or isinstance(event, Move | Take | Place | SetState | Label)


def _is_news(event: Event) -> bool:
    is_lid = isinstance(event, SetState) and event.state == "open"
    return not is_lid and not isinstance(event, Look | Label | Believe)


def _unaware(event: Event, people: Sequence[str]) -> Event:
    if not people:
        return event
    return replace(event, secret=(*event.secret, *people), distracted=(*event.distracted, *people))


def _forget(event: Event, person: str) -> Event:
    secret, distracted = (
        tuple(p for p in g if p != person) for g in (event.secret, event.distracted)
    )
    return replace(event, secret=secret, distracted=distracted)
