"""What `sallyanne read --json` writes: each line beside its reading, for a user to correct.

Each line also has the row that a saved story would have, under `kept`. Whatever differs from the
reading that those rows give is the user's correction.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sallyanne.conversation.messages import people
from sallyanne.conversation.settings import Setting
from sallyanne.english.names import Names
from sallyanne.errors import SallyanneError
from sallyanne.files import located
from sallyanne.reader.parts import Part
from sallyanne.readings import correcting
from sallyanne.readings.entries import Entry
from sallyanne.readings.lines import Line
from sallyanne.readings.perceiving import Parts
from sallyanne.readings.reading import Reading, Settings
from sallyanne.stories import saving
from sallyanne.stories.event_json import from_json, to_json
from sallyanne.stories.story import Story, of_entries, reading_of

KEY, VERSION = "sallyanne_reading", 2
Row = dict[str, Any]


def dump(story: Story) -> dict[str, Any]:
    reading = reading_of(story)
    return {KEY: VERSION, **saving.settings_json(reading), "lines": _rows(reading)}


def _rows(reading: Reading) -> list[Row]:
    found, unread, rows = Parts(reading), set(reading.unread), []
    for number, entry in enumerate(reading.entries, 1):
        parts = [part for passage in found.passages(number) for part in passage.parts]
        events = [
            to_json(event) | ({"part": at} if parts[1:] else {})
            for at, part in enumerate(parts, 1)
            for event in (part.events if entry.events is None else ())
        ]
        witnesses = list(found.witnesses(number))
        rows.append(
            {
                "line": number,
                "text": reading.text(number),
                "events": events + list(map(to_json, entry.events or ())),
                "witnesses": witnesses,
                "inferred": list(witnesses),
                "parts": [saving.part_json(replace(part, events=())) for part in parts],
                "unread": number in unread,
                "kept": saving.row(entry),
            }
        )
    return rows


def entries(data: Row, source: str) -> list[Entry]:
    """The entries alone, for a story that has settings of its own."""
    settings, found = parse(data, source)
    if settings.cast and not found[0].setting:
        found[0] = replace(found[0], setting=Setting(joins=settings.cast))
    return found


def parse(data: Row, source: str) -> tuple[Settings, list[Entry]]:
    with located(source):
        saving.check_version(data.get(KEY), VERSION, "reading")
        settings = saving.settings_of(data)
        if not isinstance(lines := data.get("lines"), list) or not lines:
            raise SallyanneError("\"lines\" must be a list of lines. Run 'sallyanne read' again.")
    rows, kept = list[Row](), list[Entry]()
    for number, line in enumerate(lines, 1):
        with located(f"{source}, line {number} of the story"):
            if not isinstance(line, dict):
                raise SallyanneError('a line is an object with "text" and "events". Correct it.')
            rows.append(row := {name.strip().lower(): value for name, value in line.items()})
            kept.append(saving.entry(row["kept"]) if "kept" in row else _as_given(row))
    if not any("kept" in row for row in rows):
        return settings, kept
    rules, _, cast, strict = settings
    return settings, _corrected(
        reading_of(of_entries(kept, rules, "patterns", cast, strict)), rows, source
    )


def _corrected(reading: Reading, rows: Sequence[Row], source: str) -> list[Entry]:
    pairs, found = list(zip(rows, _rows(reading), strict=True)), list(reading.entries)
    # The patterns read each sentence in view of the others, so one change fixes them all.
    is_changed = any(_differs(row, old, "events", "text") or _restates(row) for row, old in pairs)
    absences = correcting.Absences()
    for index, (row, old) in enumerate(pairs):
        line, entry = reading.line(index + 1), found[index]
        with located(f"{source}, line {index + 1} of the story"):
            is_tracked = bool(line.told) and all(told.causes is not None for told in line.told)
            if "kept" not in row:
                continue
            if _differs(row, old, "text"):
                found[index] = _as_given(row, is_stated=not is_tracked)
            elif is_tracked or entry.events is not None:
                if is_changed or _differs(row, old, "unread"):
                    given = _as_given(row)
                    witnesses = given.witnesses if _restates(row) else entry.witnesses
                    given = replace(entry, events=given.events, unread=given.unread)
                    given = replace(given, witnesses=witnesses, estimate=None)
                    found[index] = correcting.restated(given) if entry.witnesses is None else given
            else:
                found[index] = _with_parts(entry, row, old, absences, line, reading.names)
    return found


def _with_parts(
    entry: Entry, row: Row, old: Row, absences: correcting.Absences, line: Line, names: Names
) -> Entry:
    """A line whose parts have witnesses of their own."""
    before, parts = _parts(old), _parts(old | row)
    told = [each for each in line.told for _ in each.passage.parts]
    if [part.text for part in parts] != [part.text for part in before]:
        raise SallyanneError('the texts of its "parts" have been changed. Put them back.')
    parts = [
        replace(
            new, events=tuple(e if e in part.events else names.respelled(e) for e in new.events)
        )
        for part, new in zip(before, parts, strict=True)
    ]
    if _restates(row):
        was, now = (people(row.get(key) or (), f'"{key}"') for key in ("inferred", "witnesses"))
        parts = correcting.rewitnessed(parts, told, was, now)
    parts = absences.follow(before, parts, told)
    return correcting.corrected(
        entry, before, parts, is_sure=old["unread"] and not row.get("unread")
    )


def _parts(row: Row) -> list[Part]:
    """Each with its events. An event that names no part is in the same one as the last."""
    given, events = row["parts"], row["events"]
    if not isinstance(given, list) or not isinstance(events, list):
        raise SallyanneError('"parts" and "events" are lists. Correct them.')
    parts, at = [replace(saving.part_of(part), events=()) for part in given], 1
    for event in events:
        at = event.get("part", at) if isinstance(event, dict) else at
        if type(at) is not int or not 1 <= at <= len(parts):
            raise SallyanneError(f'there is no "part" {at!r}. The line has {len(parts)}.')
        parts[at - 1] = correcting.with_event(parts[at - 1], from_json(_without_part(event)))
    return parts


def _as_given(row: Row, *, is_stated: bool = False) -> Entry:
    """A line as format 1 has it. Its witnesses count only if they differ from those inferred."""
    events = row.get("events", [])
    events = list(map(_without_part, events)) if isinstance(events, list) else events
    witnesses = row.get("witnesses") if is_stated or _restates(row) else None
    return saving.entry(row | {"events": events, "witnesses": witnesses})


def _without_part(event: object) -> object:
    return {k: v for k, v in event.items() if k != "part"} if isinstance(event, dict) else event


def _differs(row: Row, old: Row, *keys: str) -> bool:
    return any(row.get(key, old[key]) != old[key] for key in keys)


def _restates(row: Row) -> bool:
    return row.get("witnesses") not in (None, row.get("inferred"))
