"""Open a story in any form that we know. Its contents, more than its name, say which."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sallyanne.english.sentences import split
from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, read_text, shown
from sallyanne.minds.rules import EVERYDAY, Rules
from sallyanne.stories import reading_json, saving
from sallyanne.stories.entries import Entry, entries, people
from sallyanne.stories.story import Reader, Story, of_entries

_WRAPPING = re.compile(r"^(?:```|//|#).*", re.MULTILINE)
"""A Markdown fence or a comment, with which JSON would be taken for prose."""
_JSON = re.compile(r'\s*(?:\[\s*(?:[\[{"]|\]\s*$)|\{\s*["}])')


def open_story(
    path: Path, rules: str | None = None, reader: Reader | None = None, cast: Iterable[str] = ()
) -> Story:
    """What is given here overrides what the file says."""
    text, source = read_text(path), shown(path)
    if _JSON.match(bare := _WRAPPING.sub("", text)):
        text = bare
    its_rules: Rules = EVERYDAY
    its_reader: Reader = "auto"
    its_cast: tuple[str, ...] = ()
    if not _JSON.match(text):
        with located(source):
            found = [Entry(sentence) for sentence in split(text)]
    elif f'"{saving.KEY}"' in text.lstrip().partition("\n")[0]:
        (its_rules, its_reader, its_cast), found = saving.parse(text, source)
        its_reader = "auto" if its_reader == "llm" else its_reader  # A file starts no calls.
        return of_entries(found, rules or its_rules, reader or its_reader, (*its_cast, *cast))
    else:
        data = _values(text, source)
        keyed = {k.strip().lower(): v for k, v in data.items()} if isinstance(data, dict) else {}
        if reading_json.KEY in keyed:
            its_rules, found = reading_json.parse(keyed, source)
        else:
            with located(source):
                its_cast = people(keyed.get("cast", ()), '"cast"')
            if "story" in keyed:
                raise SallyanneError(f"{source} is a data file. Use 'ask --batch' or 'eval' on it.")
            found = from_list(keyed.get("messages", data), source)
    if not found:
        raise SallyanneError(f"{source} holds no sentences. Write the story into it.")
    return of_entries(found, rules or its_rules, reader or its_reader, (*its_cast, *cast))


def from_list(items: Any, source: str) -> list[Entry]:
    """Messages, sentences, or both."""
    found: list[Entry] = []
    for number, item in enumerate(items if isinstance(items, list) else [items], 1):
        with located(f"{source}, message {number}"):
            if isinstance(item, dict) and "story" in item:
                raise SallyanneError("this is a row of a data file. Use 'ask --batch' or 'eval'.")
            found += entries(item)
    return found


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
