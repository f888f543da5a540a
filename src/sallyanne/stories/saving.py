"""The saved story: JSON Lines, with a header and then each line as it was given and as read."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from sallyanne.conversation.messages import people
from sallyanne.conversation.settings import setting_of
from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, write_text
from sallyanne.minds.rules import PRESETS, Rules, preset
from sallyanne.reader.parts import Part
from sallyanne.readings.entries import Entry, Estimate, message
from sallyanne.readings.reading import Reader, Reading, Settings
from sallyanne.stories.event_json import from_json, to_json

KEY, VERSION = "sallyanne_story", 2
GROUPS = ("witnesses", "secret", "distracted")


def save(reading: Reading, path: Path) -> None:
    reading.settle()
    write_text(path, "\n".join([header(reading), *map(dump, reading.entries)]) + "\n")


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


def header(reading: Reading) -> str:
    return json.dumps({KEY: VERSION, **settings_json(reading), "lines": len(reading.entries)})


def settings_json(reading: Reading) -> dict[str, Any]:
    rules = rules_json(reading.rules)
    return {
        "rules": rules,
        "reader": reading.reader,
        "cast": reading.cast,
        "strict": reading.is_strict,
    }


def settings(data: Any) -> Settings:
    check_version(data.get(KEY) if isinstance(data, dict) else None, VERSION, "saved story")
    if not isinstance(data.get("lines", 0), int):
        raise SallyanneError("the header is damaged. Restore the file from a copy.")
    return settings_of(data)


def settings_of(data: dict[str, Any]) -> Settings:
    reader, strict = data.get("reader", "auto"), data.get("strict", False)
    if reader not in get_args(Reader) or not isinstance(strict, bool):
        raise SallyanneError("the header is damaged. Restore the file from a copy.")
    rules = rules_of(data.get("rules", "everyday"))
    return Settings(rules, reader, people(data.get("cast", ()), '"cast"'), strict)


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
    try:
        return json.dumps(row(entry))
    except (TypeError, ValueError, RecursionError) as error:
        raise SallyanneError(f"A message cannot be kept as JSON ({error}). Convert it.") from None


def row(entry: Entry) -> dict[str, Any]:
    data: dict[str, Any] = {"message": entry.message} if entry.message else {"text": entry.text}
    if entry.events is not None:
        data["events"] = list(map(to_json, entry.events))
    if entry.witnesses is not None:
        data["witnesses"] = entry.witnesses
    rest = {"unread": entry.unread, "verbatim": not entry.read, "continues": entry.continues}
    return data | _filled(
        **rest,
        set=entry.setting and entry.setting.to_json(),
        reading=entry.estimate and _estimate_json(entry.estimate),
        damage=entry.damage,
    )


def entry(data: object) -> Entry:
    if not isinstance(data, dict) or data.keys().isdisjoint(("text", "message", "events")):
        raise SallyanneError('a line needs "text", "message" or "events". Correct or remove it.')
    text, given, events = data.get("text", ""), data.get("message"), data.get("events")
    if not (
        isinstance(text, str) and isinstance(given, dict | None) and isinstance(events, list | None)
    ):
        raise SallyanneError('"text" is text, "message" an object and "events" a list. Correct it.')
    witnesses: Iterable[str] | None = data.get("witnesses")
    found = Entry(text) if given is None else message(given, _Anyone())
    damage = data.get("damage")
    return replace(
        found,
        events=None if events is None else tuple(map(from_json, events)),
        witnesses=found.witnesses if witnesses is None else people(witnesses, '"witnesses"'),
        read=not data.get("verbatim"),
        unread=bool(data.get("unread")),
        continues=bool(data.get("continues")),
        setting=setting_of(data["set"]) if data.get("set") else found.setting,
        estimate=_estimate(data["reading"]) if data.get("reading") else None,
        damage=(str(damage[0]), str(damage[-1])) if damage and isinstance(damage, list) else None,
    )


class _Anyone:
    """A message of format 1 may hold an audience key that was not checked when it was added."""

    def __contains__(self, name: object) -> bool:
        return True


def part_json(part: Part) -> dict[str, Any]:
    return {"text": part.text, "witnesses": list(part.witnesses)} | _filled(
        secret=list(part.secret),
        distracted=list(part.distracted),
        events=list(map(to_json, part.events)),
        doubts=dict(part.doubts),
        doubts_of_others=dict(part.doubts_of_others),
        idle=part.idle,
    )


def part_of(data: Any) -> Part:
    given = data if isinstance(data, dict) else {}
    text, events = given.get("text"), given.get("events", [])
    doubts, others = given.get("doubts", {}), given.get("doubts_of_others", {})
    if not (isinstance(text, str) and isinstance(events, list) and _are_chances(doubts, others)):
        raise SallyanneError(
            'a part has a "text", lists of names, and "doubts" that are numbers. Correct it.'
        )
    open_, secret, distracted = (people(given.get(name, ()), f'"{name}"') for name in GROUPS)
    told = tuple(map(from_json, events))
    return Part(text, open_, secret, distracted, told, doubts, bool(given.get("idle")), others)


def _are_chances(*tables: object) -> bool:
    return all(
        isinstance(table, dict) and all(isinstance(each, int | float) for each in table.values())
        for table in tables
    )


def _estimate_json(estimate: Estimate) -> dict[str, Any]:
    return {"parts": list(map(part_json, estimate.parts))} | _filled(
        people=estimate.people, stale=estimate.is_stale, corrected=estimate.corrected
    )


def _estimate(data: object) -> Estimate | None:
    """A damaged reading is made again, unless it holds a user's corrections."""
    try:
        return _whole_estimate(data)
    except SallyanneError:
        if isinstance(data, dict) and data.get("corrected"):
            raise
        return None


def _whole_estimate(data: object) -> Estimate:
    if not isinstance(data, dict) or not isinstance(parts := data.get("parts"), list):
        raise SallyanneError('"reading" is damaged. Remove it, and the line will be read again.')
    found, corrected = (people(data.get(key, ()), f'"{key}"') for key in ("people", "corrected"))
    return Estimate(tuple(map(part_of, parts)), found, bool(data.get("stale")), corrected)


def _filled(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value}
