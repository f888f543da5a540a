"""A story in the making: its sentences, the events behind them, and its topics."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from sallyanne.minds.events import Aside, Event
from sallyanne.minds.questions import Fact
from training.composing.phrasings import words
from training.composing.wording import Filler, Narrator, Person, Sentence


@dataclass(frozen=True, slots=True)
class Part:
    sentence: Sentence
    events: tuple[Event, ...]
    idle: bool = False


@dataclass(frozen=True, slots=True)
class Mark:
    part: int
    value: str
    by: str | None = None
    """Who says so, or "-" for a label."""


@dataclass(slots=True)
class Topic:
    kind: str
    """The first word of the headings of its questions."""
    phrase: str
    fact: Fact
    slots: dict[str, Filler]
    marks: list[Mark] = field(default_factory=list)
    avoid: str = ""
    """A pattern for the wordings that would not suit its values."""


class Draft:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.narrator = Narrator(rng)
        self.people: list[Person] = []
        self.parts: list[Part] = []
        self.topics: list[Topic] = []
        self._taken: set[str] = set()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def noun(self, source: str, adjective: float = 0) -> str:
        """An entry of a word list that shares no word with those drawn before."""
        while True:
            noun = self.rng.choice(words(source))
            if self._taken.isdisjoint(noun.lower().split()):
                self._taken.update(noun.lower().split())
                described = " " not in noun and self.chance(adjective)
                return f"{self.noun('adjectives')} {noun}" if described else noun

    def person(self) -> Person:
        gender = self.rng.choice(("women", "men"))
        is_role = not self.narrator.plain and self.chance(0.08)
        name = f"the {self.noun(f'roles-{gender}')}" if is_role else self.noun(gender)
        self.people.append(Person(name, gender, len(self.people) + 1))
        return self.people[-1]

    def add(self, beat: str, *events: Event, **slots: Filler) -> int:
        """Tell of some events, and return the number of the new part."""
        later = len(self.parts) > 1 and not isinstance(events[0], Aside) and beat not in _TIMELESS
        self.parts.append(Part(self.narrator.tell(beat, later=later, **slots), events))
        return len(self.parts)

    def remark(self, beat: str, witnesses: Iterable[Person], **slots: Filler) -> None:
        """A sentence with no event of its own."""
        self.add(beat, Aside(witnesses=names(witnesses)), **slots)

    def idle(self, room: str, present: list[Person]) -> None:
        beat = "likes" if self.narrator.plain else self.rng.choice(("likes", "gesture", "weather"))
        person = self.rng.choice(present or self.people)
        beat = beat if present else "likes"
        sentence = self.narrator.tell(
            beat, later=False, A=person, r=room, y=self.noun("things"), m=self.noun("stuff")
        )
        witnesses = [person] if beat == "likes" else present
        self.parts.append(Part(sentence, (Aside(witnesses=names(witnesses)),), idle=True))


_TIMELESS = ("here", "two here", "blind")


def names(people: Iterable[Person]) -> tuple[str, ...]:
    return tuple(person.name for person in people)
