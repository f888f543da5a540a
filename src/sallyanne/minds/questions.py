"""A question is data: a fact, a chain of any length, and a time."""

from dataclasses import dataclass
from typing import Literal

from sallyanne.minds import events


@dataclass(frozen=True, slots=True)
class Where:
    """Where a thing or person is. Any `place` will do, or only a room or a container."""

    thing: str
    level: Literal["place", "room", "container"] = "place"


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


Fact = Where | Contents | Labelled | Condition | Topic | Deed | events.Content
"""A `Place`, a `SetState` or an `events.Fact` asks whether it is so."""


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


@dataclass(frozen=True, slots=True)
class Question:
    fact: Fact | None
    """None asks what the chain missed."""
    chain: tuple[str, ...] = ()
    when: When = None
    asks: Literal["value", "knows", "knows that", "errs", "who knows", "who knows that"] = "value"
    """`knows` asks whether the chain's last person is right, as those before them see it, and
    `errs` whether they are wrong. Someone who has no idea is neither."""
