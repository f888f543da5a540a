"""Changes to a story's entries. Each touches only its own line and those after it."""

from collections.abc import Sequence
from dataclasses import replace

from sallyanne.errors import SallyanneError
from sallyanne.readings.entries import Entry

Change = tuple[int, list[Entry]]
"""An index, and the entries that take the place of all from there on."""
LOOK_BACK = 3
"""How many lines before a change are read again: "Cy secretly watched this" changes the last."""


def check_line(line: int, length: int) -> None:
    if not isinstance(line, int) or not 1 <= line <= length:
        raise SallyanneError(f"There is no line {line!r}. The story has lines 1 to {length}.")


def stale(entry: Entry) -> Entry:
    """The entry, to be read again when it is next needed."""
    if entry.estimate is None or entry.estimate.corrected:
        return entry
    return replace(entry, estimate=replace(entry.estimate, is_stale=True))


def cut_off(given: Sequence[Entry], length: int) -> Change:
    """The first lines alone. A reader may have judged the last of them by what followed."""
    if not any(entry.estimate for entry in given[length : length + LOOK_BACK]):
        return length, []
    start = max(length - LOOK_BACK, 0)
    return start, _first_stale(given[start:length][::-1])[::-1]


def undone(given: Sequence[Entry], line: int | None) -> Change:
    if not given:
        raise SallyanneError("The story is empty, so there is nothing to undo.")
    if line is not None:
        return edited(given, line, [])
    return cut_off(
        given, next((n for n in reversed(range(len(given))) if not given[n].continues), 0)
    )


def edited(given: Sequence[Entry], line: int, new: Sequence[Entry]) -> Change:
    check_line(line, len(given))
    old, later = given[line - 1], list(given[line:])
    new = [_in_place_of(old, entry) for entry in new]
    if new and old.text and not new[0].setting:
        new[0] = replace(new[0], setting=old.setting)
    if (heir := new or later) and (new or not old.continues):
        heir[0] = replace(heir[0], continues=old.continues)
    if any(entry.read or entry.setting for entry in (old, *new)):
        later = _first_stale(later)
    start, earlier = cut_off(given, line - 1) if old.estimate else (line - 1, [])
    return start, [*earlier, *new, *later]


def _in_place_of(old: Entry, new: Entry) -> Entry:
    """New words must not reach more people than the host let the old ones reach."""
    if new.witnesses is not None or (new.message and "channel" in new.message):
        return new
    channel = old.message and old.message.get("channel")
    if old.witnesses is not None or not isinstance(channel, str):
        return replace(new, witnesses=old.witnesses)
    if new.message is None:
        return replace(new, witnesses=(channel,))
    return replace(new, message={**new.message, "channel": channel})


def _first_stale(given: Sequence[Entry]) -> list[Entry]:
    """The reading spreads from one stale line as far as it has to."""
    index = next((n for n, entry in enumerate(given) if stale(entry) is not entry), None)
    return [stale(entry) if n == index else entry for n, entry in enumerate(given)]
