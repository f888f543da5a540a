"""The saved story: JSON Lines, with a header and then each line as it was given."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, write_text
from sallyanne.minds.rules import PRESETS, Rules, preset
from sallyanne.stories.entries import Entry, message, people
from sallyanne.stories.event_json import from_json, to_json
from sallyanne.stories.story import Reader, Story, reading_of

KEY, VERSION = "sallyanne_story", 1
Settings = tuple[Rules, Reader, tuple[str, ...]]


def save(story: Story, path: Path) -> None:
    lines = [header(story), *map(dump, reading_of(story).entries)]
    write_text(path, "\n".join(lines) + "\n")


def parse(text: str, source: str) -> tuple[Settings, list[Entry]]:
    rows = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    with located(f"{source}, line {rows[0][0]}"):
        head = parse_json(rows[0][1])
        found = settings(head)
    entries = []
    for at, line in rows[1:]:
        with located(f"{source}, line {at}"):
            entries.append(entry(parse_json(line)))
    if len(entries) < (count := head.get("lines", 0)):
        raise SallyanneError(
            f"{source} was saved with {count} lines and has {len(entries)}. Restore it from a copy,"
            ' or correct "lines" in its first row.'
        )
    return found, entries


def header(story: Story) -> str:
    rules = story.rules
    return json.dumps(
        {
            KEY: VERSION,
            "rules": rules_json(rules),
            "reader": story.reader,
            "cast": story.cast,
            "lines": len(story),
        }
    )


def settings(data: Any) -> Settings:
    check_version(data.get(KEY) if isinstance(data, dict) else None, VERSION, "saved story")
    reader = data.get("reader", "auto")
    if reader not in get_args(Reader) or not isinstance(data.get("lines", 0), int):
        raise SallyanneError("the header is damaged. Restore the file from a copy.")
    return rules_of(data.get("rules", "everyday")), reader, people(data.get("cast", ()), '"cast"')


def rules_json(rules: Rules) -> str | dict[str, Any]:
    """A preset by its name, and any other rules in full."""
    return rules.name if PRESETS.get(rules.name) == rules else asdict(rules)


def rules_of(data: object) -> Rules:
    if not isinstance(data, dict):
        return preset(str(data))
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Rules).validate_python(data)
    except ValidationError:
        raise SallyanneError(f'"rules" is damaged. Use one of {", ".join(PRESETS)}.') from None


def check_version(found: object, known: int, what: str) -> None:
    if type(found) is not int or found < 1:
        raise SallyanneError(
            f"this is not a {what}, as its format version is missing or damaged. Check it."
        )
    if found > known:
        raise SallyanneError(
            f"this {what} has format {found}, and this sallyanne reads up to format {known}."
            " Upgrade sallyanne."
        )


def dump(entry: Entry) -> str:
    data: dict[str, object] = {"message": entry.message} if entry.message else {"text": entry.text}
    if entry.events is not None:
        data["events"] = list(map(to_json, entry.events))
    if entry.witnesses is not None:
        data["witnesses"] = entry.witnesses
    flags = {"unread": entry.unread, "verbatim": not entry.read, "continues": entry.continues}
    try:
        return json.dumps(data | {name: True for name, is_set in flags.items() if is_set})
    except (TypeError, ValueError, RecursionError) as error:
        raise SallyanneError(f"A message cannot be kept as JSON ({error}). Convert it.") from None


def entry(data: object) -> Entry:
    if not isinstance(data, dict) or data.keys().isdisjoint(("text", "message", "events")):
        raise SallyanneError('a line needs "text", "message" or "events". Correct or remove it.')
    text, given, events = data.get("text", ""), data.get("message"), data.get("events")
    if not (
        isinstance(text, str) and isinstance(given, dict | None) and isinstance(events, list | None)
    ):
        raise SallyanneError('"text" is text, "message" an object and "events" a list. Correct it.')
    witnesses: Iterable[str] | None = data.get("witnesses")
    return replace(
        Entry(text) if given is None else message(given),
        events=None if events is None else tuple(map(from_json, events)),
        witnesses=None if witnesses is None else people(witnesses, '"witnesses"'),
        read=not data.get("verbatim"),
        unread=bool(data.get("unread")),
        continues=bool(data.get("continues")),
    )
