"""A question is data: a fact, a chain of any length, and a time."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sallyanne.minds import events


@dataclass(frozen=True, slots=True)
class Where:
    """Where a thing or person is. Any `place` will do, or only a room, container or carrier."""

    thing: str
    level: Literal["place", "room", "container", "carrier"] = "place"


@dataclass(frozen=True, slots=True)
class Contents:
    """What is in a room, in or on a container, or in someone's hands. Or who is in a room."""

    thing: str
    is_room: bool = False
    on: bool = False
    people: bool = False


@dataclass(frozen=True, slots=True)
class Labelled:
    """What the label on a container says."""

    thing: str


@dataclass(frozen=True, slots=True)
class Condition:
    """The state that a thing was last seen or said to get, whichever state that is."""

    thing: str


@dataclass(frozen=True, slots=True)
class Topic:
    """The value of a topic, as `events.Fact` gives it."""

    thing: str


@dataclass(frozen=True, slots=True)
class Deed:
    """What a line tells of a thing or person: whether a chain perceived it, or else a detail."""

    thing: str
    line: int | None
    """None if it never happened."""
    detail: str | None = None
    """Who did it, or where they put it."""


@dataclass(frozen=True, slots=True)
class Not:
    """Whether something is not so."""

    content: events.Content

    @property
    def thing(self) -> str:
        return self.content.thing


Proposition = events.Content | Not
"""As a fact, it asks whether it is so."""
Fact = Where | Contents | Labelled | Condition | Topic | Deed | Proposition


@dataclass(frozen=True, slots=True)
class Beginning:
    """As soon as the story gives the fact a value."""


@dataclass(frozen=True, slots=True)
class AfterLine:
    line: int


@dataclass(frozen=True, slots=True)
class BeforeArrival:
    """Just before the thing's latest arrival in a room."""

    room: str


When = Beginning | AfterLine | BeforeArrival | None

Test = Literal["knows", "knows that", "thinks", "errs", "lied", "was lied to", "told", "was told"]
"""What may be true of a person, as those before them in the chain see it.

They `know` a value if they are right about it, `know that` something is so if they are right that
it is, and `err` if they are wrong. Someone who has no idea does neither. They `lied` if they
claimed something against their own belief, and `told` if they claimed it at all.
"""
Asks = Literal[
    Test,
    "who knows",
    "who knows that",
    "who thinks",
    "who errs",
    "who lied",
    "who was lied to",
    "who told",
    "who was told",
    "who lied to whom",
    "value",
    "why",
    "when learned",
    "how learned",
    "from whom",
]
"""A test of the chain's last person, or `who` passes it. Or else of the chain's own belief: its
`value`, `why` it is held, and if it is right, `when`, `how` and `from whom` it was learned."""
LEARNING = ("when learned", "how learned", "from whom")
TALK = ("lied", "was lied to", "told", "was told", "lied to whom")
"""The tests that are of claims, rather than of beliefs."""


class Question(NamedTuple):
    fact: Fact | None
    """None asks what the chain missed or, of lies, means any."""
    chain: tuple[str, ...] = ()
    when: When = None
    asks: Asks = "value"
    negated: bool = False
    """Whether a test is to be failed: "Who does not know?"."""
    other: str | None = None
    """The other party to a claim: its hearer if the test is of its speaker, and the reverse."""
