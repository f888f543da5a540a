"""What every reader gives: the text cut into parts, each with its witnesses and events."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sallyanne.minds.events import Event

SURE = 0.8
"""Anything less probable than this is in doubt."""


@dataclass(frozen=True, slots=True)
class Part:
    """A stretch of text that has one audience."""

    text: str
    witnesses: tuple[str, ...] = ()
    """Those who perceive it openly, with whoever speaks or acts."""
    secret: tuple[str, ...] = ()
    """Those who perceive it without the others knowing."""
    distracted: tuple[str, ...] = ()
    """Those who miss it, although the others take them to perceive it."""
    events: tuple[Event, ...] = ()
    """What it tells of. Their audience is the part's, and is not repeated on them."""
    doubts: Mapping[str, float] = field(default_factory=dict)
    """For each person of whom the reader is not certain, the chance that it has them wrong."""
    idle: bool = False
    """Whether it has nothing to do with who is where or knows what, like a word on the weather."""
    doubts_of_others: Mapping[str, float] = field(default_factory=dict)
    """Likewise, the chance that it is wrong on whether the others take them to perceive it."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence of narration, a turn, or as much of a turn as markup gives to one audience."""

    text: str
    """Without the speaker's name."""
    speaker: str | None = None
    audience: tuple[str, ...] | None = None
    """Exactly who perceives it, if the host has said. No reader overrules this."""
    parts: tuple[Part, ...] = ()
    """Empty until it is read. Joined by spaces, their texts are the passage's."""
    people: tuple[str, ...] = ()
    """Those whom it brings into the story, as the reader found them."""


def part_at(passage: Passage, offset: int) -> int:
    """Which part holds this character of the passage's text."""
    for index, part in enumerate(passage.parts):
        if (offset := offset - len(part.text) - 1) < 0:
            return index
    return len(passage.parts) - 1
