"""Who perceived each moment, and the one test of whether a chain covers it.

A set of people is an integer with one bit a person, so that the test costs the same for a cast of
three as for a hundred, and for a chain of any length. Nothing outside `minds` sees those bits.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sallyanne.minds.nest import Spot

People = int
EVERYONE: People = -1


class Cast:
    """The people of a story, in order of first mention."""

    def __init__(self, names: Iterable[str]) -> None:
        self.bits: dict[str, People] = {}
        self.extend(names)

    def extend(self, names: Iterable[str]) -> None:
        for name in names:
            self.bits.setdefault(name, 1 << len(self.bits))

    def group(self, names: Iterable[str]) -> People:
        people = 0
        for name in names:
            people |= self.bits[name]
        return people

    def names(self, people: People) -> tuple[str, ...]:
        return tuple(name for name, bit in self.bits.items() if people & bit)


class Slip(NamedTuple):
    """Some people have their own idea of whether a person perceives what happens."""

    observers: People
    person: People
    perceives: bool
    known_to: People = 0
    """Those who are aware that the observers have this idea."""
    is_private: bool = False
    """Whether the observers know that nobody else shares it."""


@dataclass(slots=True, eq=False)
class Moment:
    """One step of a story, with its audience. `time` counts steps, and a line may hold several."""

    time: int
    line: int
    witnesses: People
    spot: Spot | None = None
    """Where it left the one thing or person that it moved, if any."""

    @property
    def apparent(self) -> People:
        """Those whom the others take to perceive it."""
        return self.witnesses

    @property
    def slips(self) -> tuple[Slip, ...]:
        return ()


@dataclass(slots=True, eq=False)
class DisputedMoment(Moment):
    """A moment at which someone is mistaken about who perceives it. Most need no room for that."""

    apparent: People = 0
    slips: tuple[Slip, ...] = ()


time_of = attrgetter("time")


class Chain:
    """The people of "A thinks that B thinks that...". The empty chain is reality."""

    __slots__ = ("_bits", "_first", "_later", "_uncovered", "people")

    def __init__(self, cast: Cast, people: Iterable[str]) -> None:
        self.people = people = tuple([name for name, _ in groupby(people)])
        self._first = cast.bits[people[0]] if people else 0
        self._later = cast.group(people[1:])
        self._bits = cast.bits
        self._uncovered: dict[tuple[int, People], tuple[int, int]] = {}

    def covers(self, moment: Moment) -> bool:
        """Whether the first person witnessed it and all the later ones appeared to."""
        if moment.witnesses & self._first != self._first:
            return False
        if type(moment) is Moment:
            return moment.witnesses & self._later == self._later
        if not moment.slips:
            return moment.apparent & self._later == self._later
        apparent = shared = moment.apparent
        for depth, name in enumerate(self.people):
            if depth and not apparent & self._bits[name]:
                return False
            apparent = shared
            for slip in moment.slips:
                if slip.observers & self._bits[name] and (not depth or slip.known_to & self._first):
                    taken = slip.person if slip.perceives else 0
                    apparent = apparent & ~slip.person | taken
                    shared = shared if slip.is_private else shared & ~slip.person | taken
        return True

    def overlooks(self, moment: Moment, person: People) -> bool:
        """Whether the chain is wrong, at that moment, about whether this person is there."""
        return any(
            slip.observers & (self._first | (self._later if slip.known_to & self._first else 0))
            for slip in moment.slips
            if slip.person == person and not slip.is_private
        )

    def latest(
        self, moments: Sequence[Moment] | None, start: int, end: int, showing: People = 0
    ) -> Moment | None:
        """The last of these moments that the chain covers, from `start` to `end` inclusive.

        With `showing`, it must also show the chain whether that person is there.
        """
        if not moments:
            return None
        # A long walk back through a story asks about the same log again and again.
        first, last = self._uncovered.get(key := (id(moments), showing), (1, 0))
        if first <= start and end <= last:
            return None
        covers = self.covers
        for index in range(bisect_right(moments, end, key=time_of) - 1, -1, -1):
            moment = moments[index]
            if moment.time < start:
                break
            if covers(moment) and not (showing and self.overlooks(moment, showing)):
                return moment
        self._uncovered[key] = start, end
        return None
