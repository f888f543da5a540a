"""The 2021 paper's location questions (section 4.2.3) and their labels."""

import re

from sallyanne.datasets.truths import rooms
from sallyanne.stories.story import Story

LOCATIONS = ("UNKNOWN", "MAINLOCATION", "ALTERNATELOCATION")
UNKNOWN, MAIN, ALTERNATE = range(len(LOCATIONS))
QUESTION = "What is the location of"
_LABEL = re.compile(r"(UNKNOWN$|(?:MAIN|ALTERNATE)LOCATION(?=\())(?:\((.*)\))?")


def locations(story: Story) -> dict[str, list[int]]:
    """Each person's location after each sentence. The main one is the first thing's first room."""
    things = (getattr(event, "thing", None) for event in story.events)
    visited = rooms(story, thing) if (thing := next(filter(None, things), None)) else []
    main = next((room for room in visited if room is not None), None)
    return {who: [location(room, main) for room in rooms(story, who)] for who in story.people}


def location(room: str | None, main: str | None) -> int:
    return UNKNOWN if room is None else MAIN if room == main else ALTERNATE


def write_label(room: str | None, main: str) -> str:
    """As in the paper's Table 3: "UNKNOWN" or "MAINLOCATION(patio)"."""
    return LOCATIONS[location(room, main)] + (f"({room})" if room else "")


def read_label(label: str | None) -> tuple[str, str | None] | None:
    """The location and the room in such a label, or None for any other label."""
    found = _LABEL.fullmatch(label or "")
    return (found[1], found[2]) if found else None
