"""Carry a user's corrections into the parts of a line, and on to the lines after it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sallyanne.minds.events import Arrive, Event, Leave, Sleep, Wake
from sallyanne.reader.parts import Part
from sallyanne.readings.entries import Entry, Estimate
from sallyanne.readings.lines import Told

_SURE: dict[str, Any] = {"doubts": {}, "doubts_of_others": {}}


def with_event(part: Part, event: Event) -> Part:
    """Whatever the event says of its audience becomes the part's."""
    open_ = part.witnesses if event.witnesses is None else event.witnesses
    unusual = {*event.secret, *event.distracted}
    both = {*event.secret} & {*event.distracted}

    def joined(old: Iterable[str], new: Iterable[str]) -> tuple[str, ...]:
        kept = (name for name in old if name not in unusual)
        return tuple(dict.fromkeys((*kept, *(name for name in new if name not in both))))

    return replace(
        part,
        witnesses=joined((*open_, *event.onlookers), ()),
        secret=joined(part.secret, event.secret),
        distracted=joined(part.distracted, event.distracted),
        events=(
            *part.events,
            replace(event, secret=(), distracted=(), onlookers=(), witnesses=None),
        ),
    )


def rewitnessed(
    parts: Sequence[Part], told: Sequence[Told], was: Sequence[str], now: Sequence[str]
) -> list[Part]:
    """Someone who is added to a line has all of it but its speaker's thoughts."""
    added, dropped = [p for p in now if p not in was], [p for p in was if p not in now]
    privacy = [
        ((*part.witnesses, *part.secret) == (passage.speaker,), passage.audience is not None)
        for part, (passage, *_) in zip(parts, told, strict=True)
    ]
    return [
        _changed(part, () if each[0] and each > min(privacy) else added, dropped)
        for part, each in zip(parts, privacy, strict=True)
    ]


def restated(entry: Entry) -> Entry:
    """To add or drop one witness of some events leaves the others' spying or distraction."""
    now, events = entry.witnesses, entry.events or ()
    if now is None or not any(event.secret or event.distracted for event in events):
        return entry
    found = []
    for event in events:
        secret = tuple(p for p in event.secret if p in now and p not in event.distracted)
        distracted = tuple(p for p in event.distracted if p not in (*now, *event.secret))
        event = replace(event, secret=secret, distracted=distracted, onlookers=())
        noticed = tuple(pair for pair in event.noticed if pair[1] in (*secret, *distracted))
        there = (*(p for p in now if p not in secret), *distracted)
        found.append(replace(event, witnesses=there, noticed=noticed))
    return replace(entry, events=tuple(found), witnesses=None)


def corrected(entry: Entry, old: Sequence[Part], new: Sequence[Part], *, is_sure: bool) -> Entry:
    """With `is_sure`, the user has marked the line as read."""
    what = ["events"] * ([part.events for part in old] != [part.events for part in new])
    what += ["witnesses"] * (is_sure or list(map(_audience, old)) != list(map(_audience, new)))
    if not what:
        return entry
    parts = tuple(replace(part, **_SURE) if "witnesses" in what else part for part in new)
    was = entry.estimate or Estimate(())
    return replace(
        entry, estimate=Estimate(parts, was.people, False, tuple(sorted({*was.corrected, *what})))
    )


class Absences:
    """Where a user has corrected who comes or goes, later lines follow until they next do."""

    def __init__(self) -> None:
        self._is_there: dict[str, bool] = {}

    def follow(self, old: Sequence[Part], new: Sequence[Part], told: Sequence[Told]) -> list[Part]:
        found = []
        for before, part, (passage, *_) in zip(old, new, told, strict=True):
            was, now = _movers(before), _movers(part)
            for person in now.keys() | {passage.speaker or ""}:
                self._is_there.pop(person, None)
            self._is_there |= {p: True for p in now if now[p] and p not in was}
            is_thought = part.witnesses == (passage.speaker,) and len(new) > 1
            if passage.audience is None and _audience(before) == _audience(part) and not is_thought:
                there = [person for person, is_there in self._is_there.items() if is_there]
                part = _changed(part, there, [p for p in self._is_there if p not in there])
            self._is_there |= {p: not was[p] for p in was if p not in now}
            self._is_there |= {p: now[p] for p in now if now[p] != was.get(p)}
            found.append(part)
        return found


def _movers(part: Part) -> dict[str, bool]:
    """Whether each person who comes or goes in a part is there after it."""
    return {
        event.person: isinstance(event, Arrive | Wake) and getattr(event, "how", "") != "goes"
        for event in part.events
        if isinstance(event, Arrive | Leave | Sleep | Wake)
    }


def _changed(part: Part, added: Sequence[str], dropped: Sequence[str]) -> Part:
    added = [person for person in added if person not in (*part.witnesses, *part.secret)]
    return replace(
        part,
        witnesses=(*(p for p in part.witnesses if p not in dropped), *added),
        secret=tuple(p for p in part.secret if p not in dropped),
        distracted=tuple(p for p in part.distracted if p not in added),
    )


def _audience(part: Part) -> tuple[set[str], ...]:
    return set(part.witnesses), set(part.secret), set(part.distracted)
