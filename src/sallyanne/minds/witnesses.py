"""Who perceived each moment, and the one test of whether a chain covers it.

A set of people is an integer with one bit a person, so that the test costs the same for a cast of
three as for a hundred, and for a chain of any length. Nothing outside `minds` sees those bits.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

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


@dataclass(slots=True, eq=False)
class Moment:
    """One step of a story, with its audience. `time` counts steps, and a line may hold several."""

    time: int
    line: int
    witnesses: People
    apparent: People


time_of = attrgetter("time")


class Chain:
    """The people of "A thinks that B thinks that...". The empty chain is reality."""

    __slots__ = ("_first", "_later", "_uncovered", "people")

    def __init__(self, cast: Cast, people: Iterable[str]) -> None:
        self.people = people = tuple([name for name, _ in groupby(people)])
        self._first = cast.bits[people[0]] if people else 0
        self._later = cast.group(people[1:])
        self._uncovered: dict[int, tuple[int, int]] = {}

    def covers(self, moment: Moment) -> bool:
        """Whether the first person witnessed it and all the later ones appeared to."""
        return (
            moment.apparent & self._later == self._later
            and moment.witnesses & self._first == self._first
        )

    def latest(self, moments: Sequence[Moment] | None, start: int, end: int) -> Moment | None:
        """The last of these moments that the chain covers, from `start` to `end` inclusive."""
        if not moments:
            return None
        # A long walk back through a story asks about the same log again and again.
        first, last = self._uncovered.get(id(moments), (1, 0))
        if first <= start and end <= last:
            return None
        covers = self.covers
        for index in range(bisect_right(moments, end, key=time_of) - 1, -1, -1):
            moment = moments[index]
            if moment.time < start:
                break
            if covers(moment):
                return moment
        self._uncovered[id(moments)] = start, end
        return None
