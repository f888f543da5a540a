"""Show some lines to a reader, and take its estimates of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sallyanne.minds.events import people_in
from sallyanne.reader.parts import Part, Passage
from sallyanne.readings.bounding import grouped, is_narrated, without
from sallyanne.readings.entries import Entry, Estimate
from sallyanne.readings.lines import Line, Told


def shown(entry: Entry, line: Line) -> list[tuple[Passage, bool]]:
    """What a reader is shown of a line, and whether its reading of that is wanted. Typed events
    and the host's word on who comes and goes are only there to be its context."""
    is_given = entry.events is not None or bool(line.estimate and line.estimate.corrected)
    found = [(_with_barred(told), told.is_read) for told in line.told if told.is_read or is_given]
    if entry.setting and (text := entry.setting.presence()):
        found.insert(0, (Passage(text, parts=(Part(text, line.present),)), False))
    return found


def _with_barred(told: Told) -> Passage:
    """A reader would take someone who only cannot hear or understand a line to have left."""
    if not told.barred:
        return told.passage
    parts = (replace(p, witnesses=(*p.witnesses, *told.barred)) for p in told.passage.parts)
    return replace(told.passage, parts=tuple(parts))


def estimates(
    lines: Sequence[tuple[Entry, Line]],
    before: Sequence[Passage],
    known: Iterable[str],
    cast: Sequence[str],
) -> list[Estimate | None]:
    """One for each line, or None if it has nothing to read. `known` were met before the lines."""
    from sallyanne.reader import witnessing  # It brings in NumPy, which stated lines never need.

    given = [(at, *each) for at, pair in enumerate(lines) for each in shown(*pair)]
    people, late, unmet = dict.fromkeys(known), dict[str, int](), list[str]()
    for at, (entry, line) in enumerate(lines):
        if line.speaker and line.speaker not in people:
            people[line.speaker] = None
            unmet += [line.speaker] * (line.speaker not in cast)
        for name in (name for name in _stated(entry, line) if name not in people):
            people[name] = None
            if not any(name in passage.text for n, passage, _ in given if n < at):
                late[name] = at  # Someone whom the host brings in was not there before.
    # A stated audience does not have a turn's thoughts, which a reader must be free to find.
    new = [Passage(p.text, p.speaker, None if is_narrated(p) else p.audience) for _, p, _ in given]
    read = witnessing.read(new, before, people=list(people), cast=cast, unmet=unmet)
    found: list[Estimate | None] = [None] * len(lines)
    for (at, asked, is_wanted), passage in zip(given, read, strict=True):
        if is_wanted:
            absent = {name for name, first in late.items() if at < first}
            parts = tuple(without(part, absent) for part in passage.parts)
            if not grouped(parts, [asked.text]):  # Words that a reader has lost reach nobody.
                parts = (Part(asked.text, doubts=dict.fromkeys(people, 1.0)),)
            so_far = found[at] or Estimate(())
            found[at] = Estimate(so_far.parts + parts, so_far.people + passage.people)
    return found


def _stated(entry: Entry, line: Line) -> Iterator[str]:
    yield from (name for told in line.told for name in told.passage.audience or ())
    yield from (name for event in entry.events or () for name in people_in(event))
    yield from entry.setting.people() if entry.setting else ()
