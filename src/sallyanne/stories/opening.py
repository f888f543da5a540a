"""Open a story in any form that we know. Its contents, more than its name, say which."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sallyanne.conversation.messages import people
from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, read_text, shown
from sallyanne.readings.entries import Entry, from_items, from_text
from sallyanne.readings.reading import Reader, Settings
from sallyanne.stories.story import Story, of_entries

_WRAPPING = re.compile(r"^(?:```|//|#).*", re.MULTILINE)
"""A Markdown fence or a comment, with which JSON would be taken for prose."""
_JSON = re.compile(r'\s*(?:\[\s*(?:[\[{"]|\]\s*$)|\{\s*["}])')
_LISTS = ("messages", "input", "items", "data")
"""The keys under which programs write their messages."""


def load(path: str | Path, *, strict: bool = False) -> Story:
    """Open a saved story, a text, a log, a list of messages, or what `sallyanne read` wrote."""
    return open_story(Path(path), strict=strict)


def open_story(
    path: Path,
    rules: str | None = None,
    reader: Reader | None = None,
    cast: Iterable[str] = (),
    strict: bool = False,
) -> Story:
    """What is given here overrides what the file says."""
    cast = tuple(cast)
    if days := sorted(path.glob("????-??-??.json")):  # Slack exports a channel a day to a file.
        items = [item for day in days for item in _listed(_values(read_text(day), str(day)))]
        its, found = Settings(), from_list(items, str(path), cast)
    else:
        its, found = _parsed(read_text(path), shown(path), cast)
    return _story(its, found, rules, reader, cast, strict)


def parse_story(text: str, source: str, rules: str | None = None) -> Story:
    """The same for a file's contents. Errors call it `source`."""
    return _story(*_parsed(text, source, ()), rules, None, (), False)


def _story(
    its: Settings,
    found: list[Entry],
    rules: str | None,
    reader: Reader | None,
    cast: tuple[str, ...],
    strict: bool,
) -> Story:
    its_reader: Reader = "auto" if its.reader == "llm" else its.reader  # A file starts no calls.
    return of_entries(
        found, rules or its.rules, reader or its_reader, (*its.cast, *cast), strict or its.strict
    )


def _parsed(text: str, source: str, cast: tuple[str, ...]) -> tuple[Settings, list[Entry]]:
    if _JSON.match(bare := _WRAPPING.sub("", text)):
        text = bare
    if _JSON.match(text):
        return _from_json(text, source, cast)
    with located(source):
        found = from_text(text, cast)
    return Settings(), _some(found, source)


def _from_json(text: str, source: str, cast: tuple[str, ...]) -> tuple[Settings, list[Entry]]:
    from sallyanne.stories import reading_json, saving  # A text opens sooner without them.

    if f'"{saving.KEY}"' in text.lstrip().partition("\n")[0]:
        return saving.parse(text, source)
    data = _values(text, source)
    keyed = {k.strip().lower(): v for k, v in data.items()} if isinstance(data, dict) else {}
    if reading_json.KEY in keyed:
        return reading_json.parse(keyed, source)
    with located(source):
        its_cast = people(keyed.get("cast", ()), '"cast"')
    settings = Settings(cast=its_cast, strict=keyed.get("strict") is True)
    if "story" in keyed:
        raise SallyanneError(f"{source} is a data file. Use 'ask --batch' or 'eval' on it.")
    if "chats" in keyed:
        raise SallyanneError(f"{source} holds many chats. Export one of them by itself.")
    items = next((keyed[key] for key in _LISTS if isinstance(keyed.get(key), list)), data)
    return settings, _some(from_list(items, source, (*its_cast, *cast)), source)


def _some(found: list[Entry], source: str) -> list[Entry]:
    if not found:
        raise SallyanneError(f"{source} holds no sentences. Write the story into it.")
    return found


def from_list(items: Any, source: str, cast: Iterable[str] = ()) -> list[Entry]:
    """Messages, sentences, or both."""
    items = _listed(items)
    for number, item in enumerate(items, 1):
        if isinstance(item, dict) and "story" in item:
            raise SallyanneError(
                f"{source}, message {number}: this is a row of a data file. Use 'ask --batch' or"
                " 'eval'."
            )
    return from_items(items, cast, source)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _values(text: str, source: str) -> object:
    """One JSON value, or a list of the values of JSON Lines."""
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    first = lines[0][1].strip()
    if not (lines[1:] and first.startswith("{") and first.endswith("}")):
        with located(source):
            return parse_json(text)
    values = []
    for at, line in lines:
        with located(f"{source}, line {at}"):
            values.append(parse_json(line))
    return values
