"""Sentences that say who did or did not notice what an earlier sentence told of."""

from dataclasses import replace

from sallyanne.english.builder import Builder, unnoticed
from sallyanne.english.patterns import Match
from sallyanne.minds.events import Arrive, Claim, Event, Leave, Look, Sign

KINDS = ("witnesses", "nobody", "doubt", "caught", "inattentive", "spotted", "came", "went")


class Noticing:
    """Amends the lines of a story as such sentences come."""

    def __init__(self, builder: Builder, lines: list[list[Event]]) -> None:
        self._builder, self._lines = builder, lines
        self._crossings: dict[str, int] = {}
        """The latest line at which each person came or went."""

    def note(self, events: list[Event]) -> None:
        for event in events:
            if type(event) is Arrive or type(event) is Leave:
                self._crossings[event.person] = event.line

    def amend(self, form: Match, told: int) -> int:
        """The line that was amended, or 0. `told` is the last with events of its own, or 0."""
        if form.kind in ("came", "went"):
            return self._missed(form)
        events = self._lines[told - 1] if told else []
        amended = [self._amended(event, form) for event in events]
        if not amended or None in amended:
            return 0
        events[:] = filter(None, amended)
        return told

    def events(self, form: Match, line: int) -> list[Event]:
        """What it tells of itself, having nothing to amend."""
        if form.kind == "spotted":
            person, other = (self._builder.one(form, slot) for slot in ("person", "seen"))
            crossing = self._crossing(other)
            was_missed = crossing and (person in crossing.distracted or other in crossing.secret)
            return [Look(person, other, False, line=line)] if was_missed else []
        if form.kind not in ("came", "went"):
            return []
        person, missing = self._builder.one(form, "person"), self._builder.group(form, "distracted")
        if form.kind == "went":
            return [Leave(person, line=line, distracted=missing)]
        return [Arrive(person, self._room_of(missing[0]), line=line, distracted=missing)]

    def _amended(self, event: Event, form: Match) -> Event | None:
        group = self._builder.group
        if form.kind == "witnesses":
            return self._builder.rewitness(event, form)
        if form.kind == "nobody":
            return unnoticed(event)
        if form.kind == "doubt":
            if not isinstance(event, Claim | Sign):
                return None
            if group(form, "person") not in ((), (getattr(event, "person", None),)):
                return None
            return replace(event, doubted_by=event.doubted_by + group(form, "people"))
        (person,), (seen,) = group(form, "person"), group(form, "seen")
        if form.kind == "caught" and seen not in event.secret:
            event = replace(event, secret=(*event.secret, seen))
        if form.kind == "inattentive" and seen not in event.distracted:
            event = replace(event, distracted=(*event.distracted, seen))
        if form.kind == "spotted" and seen not in event.secret:
            return None
        if seen == getattr(event, "person", None) or seen == person:
            return None
        return replace(event, noticed=(*event.noticed, (person, seen)))

    def _missed(self, form: Match) -> int:
        """ "Ann did not notice Bob come in", when the story has already said that he did."""
        person, missing = self._builder.one(form, "person"), self._builder.group(form, "distracted")
        crossing = self._crossing(person)
        if crossing is None or getattr(crossing, "how", "") == "is":
            return 0
        room = self._room_of(missing[0])
        is_in = isinstance(crossing, Arrive) and (crossing.room == room or not crossing.room)
        is_in |= isinstance(crossing, Arrive) and room is None and crossing.how == "enters"
        if is_in != (form.kind == "came"):
            return 0
        events = self._lines[crossing.line - 1]
        events[events.index(crossing)] = self._builder.rewitness(crossing, form)
        return crossing.line

    def _crossing(self, person: str) -> Arrive | Leave | None:
        events = self._lines[self._crossings[person] - 1] if person in self._crossings else []
        return next(
            (e for e in events if isinstance(e, Arrive | Leave) and e.person == person), None
        )

    def _room_of(self, person: str) -> str | None:
        crossing = self._crossing(person)
        return crossing.room if isinstance(crossing, Arrive) else None
