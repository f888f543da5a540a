"""What can happen in a story.

An event may leave out what a story would leave out, such as the room. Staging fills that in.
"""

from dataclasses import dataclass, replace
from typing import Literal

__all__ = [
    "Arrive",
    "Aside",
    "Believe",
    "Claim",
    "Event",
    "Fact",
    "Label",
    "Leave",
    "Look",
    "Move",
    "Place",
    "SetState",
    "Sign",
    "Sleep",
    "Take",
    "Wake",
]

OPEN = "open"
TRANSPARENT = "transparent"
LOCKED = "locked"
SEE_THROUGH = (OPEN, TRANSPARENT)


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Anything that happens. By default the people in the room witness it, openly."""

    line: int = 0
    """The sentence that tells of it, from 1. With 0, the event's position in the story."""
    secret: tuple[str, ...] = ()
    """People who perceive it, from anywhere, without the others knowing. Someone who is secret at
    their own arrival or exit makes it unnoticed."""
    distracted: tuple[str, ...] = ()
    """People who miss it, although the others take them to perceive it. Someone who is in both
    this and `secret` misses it, and is known to. A missed arrival or exit stays unnoticed."""
    onlookers: tuple[str, ...] = ()
    """People who perceive it openly, from anywhere."""
    witnesses: tuple[str, ...] | None = None
    """The people who perceive it, beside whoever does it, in place of those in the room."""
    noticed: tuple[tuple[str, str], ...] = ()
    """Pairs in which the first sees, without letting on, that the second spies or is distracted."""


@dataclass(frozen=True, slots=True)
class Arrive(Event):
    """A person comes to a room. With no room, they come back to the scene that they left."""

    person: str
    room: str | None = None
    how: Literal["enters", "goes", "is", "returns", "stays"] = "enters"
    """Whether the story watches them come in, watches them set off, or finds them there. With
    `returns` the room is one that they left, and with `stays` they have been in it all along."""


@dataclass(frozen=True, slots=True)
class Leave(Event):
    """A person leaves their room, for nowhere that we know of."""

    person: str
    room: str | None = None


@dataclass(frozen=True, slots=True)
class Place(Event):
    """The narrator says where a thing is: in or on a container, in a room, or both."""

    thing: str
    container: str | None = None
    room: str | None = None
    on: bool = False
    only: bool = False
    """In a claim or a stated belief: that the container holds nothing else."""


@dataclass(frozen=True, slots=True)
class Move(Event):
    """A person puts a thing in or on a container, or hands it to the person named as one.

    With a room, they carry it there first. With no container, they leave it in the open.
    """

    person: str
    thing: str
    container: str | None = None
    room: str | None = None
    on: bool = False


@dataclass(frozen=True, slots=True)
class Take(Event):
    """A person picks a thing up, and carries it until they put it somewhere."""

    person: str
    thing: str


@dataclass(frozen=True, slots=True)
class Look(Event):
    """A person looks at a thing, which shows its label, or inside it.

    To look at another person is to look round and notice whether they are there.
    """

    person: str
    thing: str
    inside: bool = True


@dataclass(frozen=True, slots=True)
class SetState(Event):
    """A thing has or gets a named state. `open` and `transparent` show what it holds."""

    thing: str
    state: str
    value: bool = True
    person: str | None = None


@dataclass(frozen=True, slots=True)
class Label(Event):
    """A container bears a label that names its contents, rightly or not."""

    container: str
    says: str
    illegible_to: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Fact(Event):
    """A topic has or gets a value, perhaps by someone's doing: the password is heron.

    With None, the witnesses learn only that the old value is gone. The world then has no known
    value either, unless nobody does it and it is news of a change that some of them missed.
    """

    topic: str
    value: str | None
    person: str | None = None

    @property
    def thing(self) -> str:
        """What it is about, under the name that every other kind of content has for that."""
        return self.topic


Content = Place | SetState | Fact
"""What can be claimed, shown on a sign, or believed."""


@dataclass(frozen=True, slots=True)
class Claim(Event):
    """A person says something: aloud to their room, or only `to` some people, wherever they are."""

    person: str
    content: Content | None
    """None for talk that holds no fact that we track."""
    to: tuple[str, ...] = ()
    doubted_by: tuple[str, ...] = ()
    """People who hear it and do not believe it, without letting on. A speaker among them lies."""
    denies: bool = False
    """Whether they say that it is not so."""


@dataclass(frozen=True, slots=True)
class Sign(Event):
    """A notice, a rumour or an appearance suggests something, rightly or not. Nobody says it."""

    content: Content
    doubted_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Believe(Event):
    """The narrator says what one person believes."""

    person: str
    content: Content


@dataclass(frozen=True, slots=True)
class Sleep(Event):
    """A person stops perceiving, in plain view of the others."""

    person: str


@dataclass(frozen=True, slots=True)
class Wake(Event):
    """A person perceives again, and looks around."""

    person: str


@dataclass(frozen=True, slots=True)
class Aside(Event):
    """Something that changes no fact that we track, and places nobody in a room."""

    people: tuple[str, ...] = ()
    text: str = ""


_FROM_ANYWHERE = frozenset((Believe, Claim, Fact))


def actor(event: Event) -> str | None:
    """The person who has to be in the room for this to happen there."""
    if type(event) in _FROM_ANYWHERE and (
        type(event) is Believe or event.witnesses is not None or getattr(event, "to", None)
    ):
        return None
    return getattr(event, "person", None)


def people_in(event: Event) -> tuple[str, ...]:
    """Everyone whom an event names as a person, whoever does it first."""
    others = event.secret + event.distracted + event.onlookers + (event.witnesses or ())
    if event.noticed:
        others += tuple(name for pair in event.noticed for name in pair)
    if type(event) is Claim:
        others += event.to + event.doubted_by
    elif type(event) is Sign:
        others += event.doubted_by
    elif type(event) is Aside:
        others += event.people
    elif type(event) is Label:
        others += event.illegible_to
    person = getattr(event, "person", None)
    return others if person is None else (person, *others)


def witnessed_by(event: Event, people: tuple[str, ...]) -> Event:
    return replace(event, witnesses=people, secret=(), distracted=(), onlookers=(), noticed=())


def handled(event: Event) -> str | None:
    """The thing that has to be in the room for this to happen there."""
    if type(event) is Fact:
        return None
    return event.container if type(event) is Label else getattr(event, "thing", None)
