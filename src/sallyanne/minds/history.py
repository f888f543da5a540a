"""The record of a story: what was so, and who perceived it. No belief is ever stored."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

from sallyanne.minds.events import SEE_THROUGH, Content, Fact, Move, Place, SetState
from sallyanne.minds.nest import Spot as Spot
from sallyanne.minds.rules import Rules
from sallyanne.minds.witnesses import Cast, Moment, People, time_of

shared_spot = lru_cache(maxsize=1 << 12)(Spot)
"""Makes a spot once, however many stays there are in it."""


Stay = Moment
"""From this moment on, something was at its `spot`. With none, it had left every room we know."""


@dataclass(slots=True)
class Setting:
    """From this time on, a state had this value."""

    time: int
    value: bool


@dataclass(slots=True)
class Valuation:
    """From this time on, a topic had this value, or one that the story does not give."""

    time: int
    value: str | None


@dataclass(slots=True)
class Sticker:
    """From this time on, a container's label said this."""

    time: int
    says: str
    illegible_to: tuple[str, ...] = ()


@dataclass(slots=True)
class Report:
    """A claim or, with no speaker, a sign or a stated belief."""

    time: int
    content: Content
    speaker: str | None
    doubters: People = 0
    """Those who were in the latest scene no shorter than the speaker."""
    doubted_by: tuple[str, ...] = ()
    source: Literal["claim", "sign", "statement"] = "claim"
    denies: bool = False


VALUE = ""
"""Stands in the place of a state's name, in the key of a topic."""
Key = tuple[str, str | None]


def key_of(content: Content) -> Key:
    """What something tells of: a thing's place, one of its states, or a topic."""
    if isinstance(content, Fact):
        return content.topic, VALUE
    return content.thing, content.state if isinstance(content, SetState) else None


Entry = TypeVar("Entry", Stay, Setting, Valuation, Sticker, Report)


def current(entries: Sequence[Entry] | None, time: int) -> Entry | None:
    """The entry in force at that time."""
    if not entries:
        return None
    index = bisect_right(entries, time, key=time_of)
    return entries[index - 1] if index else None


def between(entries: Sequence[Entry], start: int, end: int) -> Sequence[Entry]:
    """The entries made from `start` to `end`."""
    return entries[
        bisect_left(entries, start, key=time_of) : bisect_right(entries, end, key=time_of)
    ]


def spans(entries: Sequence[Entry], start: int, end: int) -> Iterator[tuple[Entry, int, int]]:
    """Each entry in force from `start` to `end`, latest first, with its first and last time."""
    for index in range(bisect_right(entries, end, key=time_of) - 1, -1, -1):
        if end < start:
            return
        entry = entries[index]
        time = entry.time
        yield entry, time if time > start else start, end
        end = time - 1


class History:
    """Append-only logs, each in order of time. The tracker writes them and minds read them."""

    def __init__(self, cast: Cast, rules: Rules) -> None:
        self.cast = cast
        self.rules = rules
        self.moments: list[Moment] = []
        self.present: defaultdict[str | None, People] = defaultdict(int)
        """Who is now in each room in which anything has happened."""
        self.news: list[Moment] = []
        """The moments at which a thing moved or changed, or something was claimed."""

        self.stays: defaultdict[str, list[Stay]] = defaultdict(list)
        self.settings: defaultdict[tuple[str, str], list[Setting]] = defaultdict(list)
        self.labels: defaultdict[str, list[Sticker]] = defaultdict(list)
        self.values: defaultdict[str, list[Valuation]] = defaultdict(list)
        self.reports: defaultdict[Key, list[Report]] = defaultdict(list)
        self.denials: defaultdict[Key, list[Report]] = defaultdict(list)
        """Claims that a place or a value is not the right one."""
        self.room_reports: defaultdict[str, list[Report]] = defaultdict(list)
        """The reports that give a room."""
        self.naps: defaultdict[str, list[int]] = defaultdict(list)
        """The times at which each person fell asleep."""

        self.shown: defaultdict[str, list[Moment]] = defaultdict(list)
        """When a thing or person was itself in view."""
        self.handled: defaultdict[str, list[Moment]] = defaultdict(list)
        """When a thing's room was shown, but not its container."""
        self.surveyed: defaultdict[Spot, list[Moment]] = defaultdict(list)
        """When the inside of a room or container was in view. What it showed is worked out late."""
        self.noticed: defaultdict[Key, list[Moment]] = defaultdict(list)
        """When a thing's state, or a topic's value, was shown."""
        self.outdated: defaultdict[str, list[Moment]] = defaultdict(list)
        """When it was shown that a topic's value had changed, but not to what."""

        self.ever_in: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """For each place, whatever has been there or was said to be."""
        self.rooms_spoken_of: dict[str, None] = {}
        self.topics: defaultdict[str, dict[str | None, None]] = defaultdict(dict)
        """For each topic, the values that it has had or was said to have."""

    @property
    def end(self) -> int:
        return len(self.moments) - 1

    def time_after(self, line: int) -> int:
        """The last moment of that line, or of the latest one before it."""
        return bisect_right(self.moments, line, key=lambda moment: moment.line) - 1

    def spot(self, name: str, time: int) -> Spot | None:
        stay = current(self.stays.get(name), time)
        return stay.spot if stay else None

    def spot_of(self, place: Place | Move, room: str | None = None) -> Spot:
        """The spot that an event in that room names."""
        if place.container is None:
            return shared_spot(place.room or room or "", True)
        return shared_spot(place.container, False, place.on or place.container in self.cast.bits)

    def surroundings(self, name: str, time: int) -> Iterator[Spot]:
        """All that really holds something, innermost first."""
        spot = self.spot(name, time)
        while spot is not None:
            yield spot
            spot = None if spot.is_room else self.spot(spot.name, time)

    def room(self, name: str, time: int) -> str | None:
        return next((spot.name for spot in self.surroundings(name, time) if spot.is_room), None)

    def rooms(self, name: str, start: int, end: int) -> Iterator[tuple[str | None, int]]:
        """The rooms that something was in, latest first, each with the time that it got there."""
        for stay, first, last in spans(self.stays.get(name, ()), start, end):
            if stay.spot is None or stay.spot.is_room:
                yield stay.spot and stay.spot.name, first
            else:
                yield from self.rooms(stay.spot.name, first, last)

    def state(self, name: str, state: str, time: int) -> bool | None:
        setting = current(self.settings.get((name, state)), time)
        return setting.value if setting else None

    def value(self, topic: str, time: int) -> str | None:
        valuation = current(self.values.get(topic), time)
        return valuation.value if valuation else None

    def states_of(self, name: str) -> list[str]:
        """The states that a thing has ever had or been said to have."""
        keys = dict.fromkeys((*self.settings, *self.reports))
        return [state for thing, state in keys if thing == name and state]

    def is_visible(self, state: str) -> bool:
        return state in SEE_THROUGH or state in self.rules.visible

    def shows(self, spot: Spot, time: int) -> bool:
        """Whether what is at a spot can be seen by whoever sees the holder."""
        if spot.is_room or spot.exposed or self.rules.see_inside:
            return True
        return any(self.state(spot.name, state, time) for state in SEE_THROUGH)

    def mentioned(self) -> tuple[list[str], list[str]]:
        """The rooms, and all else that has or is given a place or a state."""
        spoken_of = (name for name, of in (*self.reports, *self.denials) if of != VALUE)
        things = [*self.stays, *spoken_of, *self.ever_in]
        things += [label.says for labels in self.labels.values() for label in labels]
        return [*filter(None, self.present), *self.rooms_spoken_of], things

    def witnesses(self) -> dict[int, tuple[str, ...]]:
        """For each line, the people who really perceived some part of it."""
        people: defaultdict[int, People] = defaultdict(int)
        for moment in self.moments:
            people[moment.line] |= moment.witnesses
        return {line: self.cast.names(group) for line, group in people.items()}
