"""Show a story's lines to the language-model reader, a part at a time."""

from collections.abc import Sequence
from dataclasses import replace

from sallyanne.reader.llm.lines import names, read
from sallyanne.readings.entries import Entry

_PART_LINES, _PART_CHARACTERS = 40, 6000
_CONTEXT = 8
"""How many earlier lines a part is shown, for its pronouns."""
_RECENT = 500
"""How many lines back a part's names are gathered."""


def with_events(given: Sequence[Entry], before: Sequence[Entry]) -> list[Entry]:
    """The entries, each with the events that the model finds in it."""
    waiting = [index for index, entry in enumerate(given) if entry.events is None and entry.read]
    done = [*before, *given]
    for part in _parts([len(before) + index for index in waiting], done):
        lines = {index + 1: str(done[index]) for index in part}
        earlier = done[max(part[0] - _RECENT, 0) : part[0]]
        known = names(event for entry in earlier for event in entry.events or ())
        found = read(lines, [*map(str, earlier[-_CONTEXT:])], known)
        for index in part:
            events = found.get(index + 1)
            done[index] = replace(done[index], events=events or (), unread=events is None)
    return done[len(before) :]


def _parts(indices: Sequence[int], entries: Sequence[Entry]) -> list[list[int]]:
    parts: list[list[int]] = []
    size = 0
    for index in indices:
        size += len(entries[index].text)
        if not parts or len(parts[-1]) == _PART_LINES or size > _PART_CHARACTERS:
            parts.append([])
            size = len(entries[index].text)
        parts[-1].append(index)
    return parts
