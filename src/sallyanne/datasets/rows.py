"""Check the rows of JSON and CSV files, and make items of them."""

import ast
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from sallyanne.datasets import labels, layouts
from sallyanne.datasets.items import Item
from sallyanne.english.sentences import split
from sallyanne.errors import SallyanneError
from sallyanne.files import parse_json
from sallyanne.minds.rules import preset
from sallyanne.readings.entries import Entry
from sallyanne.stories import reading_json
from sallyanne.stories.opening import from_list

VERSION = 1
_EXAMPLE = '{"story": "...", "question": "..."}'
_LISTS = ("choices", "observers", "cast")
_NO_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
_GAP = re.compile(r"(?<=['\"])\s+(?=['\"])")
_split = lru_cache(maxsize=64)(split)


class RowError(SallyanneError):
    """A row that cannot be used, with whatever keys it has."""

    def __init__(self, message: str, row: dict[str, Any]) -> None:
        super().__init__(message)
        self.row = row


class Row(BaseModel):
    """What the keys that we know must look like."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    story: str
    question: str = Field(pattern=r"\S")
    answer: str | None = None
    choices: list[str] | None = None
    id: Any = None
    rules: str | None = None
    belief: Any = None
    observers: list[list[int]] | None = None
    cast: list[str] | None = None
    sallyanne_format: Literal[1] = 1

    @field_validator("story", mode="before")
    @classmethod
    def _sentences(cls, story: object) -> object:
        is_list = isinstance(story, list) and all(isinstance(line, str) for line in story)
        return "\n".join(story) if is_list and isinstance(story, list) else story

    @field_validator("rules")
    @classmethod
    def _preset(cls, rules: str | None) -> str | None:
        return preset(rules.strip().lower()).name if rules and rules.strip() else None

    @field_validator("answer", mode="before")
    @classmethod
    def _yes_or_no(cls, answer: object) -> object:
        return ("yes" if answer else "no") if isinstance(answer, bool) else answer

    @field_validator("choices", mode="before")
    @classmethod
    def _lettered(cls, choices: object) -> object:
        """Hi-ToM writes "A. box, B. bag"."""
        if isinstance(choices, str) and choices.startswith("A. "):
            return re.split(r", [A-Z]\. ", choices.removeprefix("A. "))
        return list(choices.values()) if isinstance(choices, dict) else choices


def load_json(text: str, where: str) -> Any:
    try:
        return parse_json(text)
    except SallyanneError as error:
        raise SallyanneError(f"{where}: {error} A row looks like {_EXAMPLE}.") from None


def to_items(
    data: object, where: str, line: int, layout: layouts.Layout | None, *, is_text: bool = False
) -> list[Item]:
    """With `is_text` every cell is a string, as in CSV, and so lists have to be read."""
    if not isinstance(data, dict):
        raise SallyanneError(f"{where}: a row must be a JSON object, such as {_EXAMPLE}.")
    layout = layout or layouts.find(data) or layouts.OURS
    # A key may come in another case, unless it is there in ours too.
    names = {layouts.column(name): name for name in data} | {name: name for name in data}
    cells = {name: data[spelled] for name, spelled in names.items()}
    label_column = next((names[name] for name in layout.labels if name in names), None)
    try:
        items = []
        for ours in _converted(cells, layout):
            row = cells | ours
            if lists := [name for name in _LISTS if is_text and isinstance(row.get(name), str)]:
                ours |= {name: _list(row[name], name) for name in lists}
            item = _item(row | ours, line, label_column)
            if layout is not layouts.OURS and item.labelled:
                ours["answer"] = item.answer
            kept = {k: v for k, v in data.items() if not ours or layouts.column(k) not in ours}
            items.append(replace(item, extra=kept | ours))
        return items
    except SallyanneError as error:
        raise RowError(f"{where}: {error}", data) from None


def _converted(cells: dict[str, Any], layout: layouts.Layout) -> list[dict[str, Any]]:
    try:
        return list(layout.convert(cells))
    except KeyError as error:
        raise SallyanneError(f'"{error.args[0]}" is missing or empty. Fill it in.') from None
    except (TypeError, AttributeError, ValueError, IndexError, OverflowError):
        raise SallyanneError(
            f"one of {', '.join(sorted(layout.columns))} holds the wrong type of value. Correct it,"
            " or say what each column is with --columns."
        ) from None


def _list(cell: str, name: str) -> object:
    """As JSON, Python or NumPy write a list, or with a mark between its members."""
    if not cell.startswith("["):
        mark = next((mark for mark in "|;" if mark in cell), ",")
        return labels.lettered(cell)[1] or [member.strip() for member in cell.split(mark)]
    with suppress(SallyanneError):
        return parse_json(cell)
    with suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):
        members = ast.literal_eval(cell)
        # NumPy leaves out the commas, and Python then takes the members for one string.
        return ast.literal_eval(_GAP.sub(",", cell)) if len(members) == 1 else members
    raise SallyanneError(f'"{name}" is not a list. Write it as ["a", "b"] or as a|b.')


def _item(data: dict[str, Any], line: int, label_column: str | None) -> Item:
    if entries := _entries(data.get("story")):
        data["story"] = "-"
    try:
        row = Row.model_validate({name: data[name] for name in Row.model_fields if name in data})
    except ValidationError as error:
        raise SallyanneError(_problem(error)) from None
    if not (sentences := tuple(map(str, entries)) or _split(row.story)):
        raise SallyanneError('"story" is empty. Give it at least one sentence.')
    if row.observers is not None and (
        len(row.observers) != len(sentences)
        or not all(0 < number < 10_000 for seen in row.observers for number in seen)
    ):
        raise SallyanneError(
            '"observers" needs one list of numbers from 1 for each of the story\'s'
            f" {len(sentences)} sentences."
        )
    is_blank = row.answer is not None and not row.answer.strip()
    return Item(
        sentences=sentences,
        question=row.question,
        answer=None if is_blank else labels.resolved(row.answer, row.choices or ()),
        labelled="answer" in row.model_fields_set and not is_blank,
        choices=tuple(row.choices or ()),
        id=row.id,
        rules=row.rules,
        belief=row.belief if row.belief in ("true", "false") else None,
        observers=None if row.observers is None else tuple(map(tuple, row.observers)),
        cast=tuple(row.cast or ()),
        entries=entries,
        line=line,
        label_column=label_column,
    )


def _entries(story: object) -> tuple[Entry, ...]:
    if isinstance(story, dict) and reading_json.KEY in story:
        return tuple(reading_json.entries(story, '"story"'))
    is_chat = isinstance(story, list) and any(isinstance(line, dict) for line in story)
    return tuple(from_list(story, '"story"')) if is_chat else ()


def _problem(error: ValidationError) -> str:
    first = error.errors()[0]
    name = first["loc"][0] if first["loc"] else "the row"
    if name == "sallyanne_format":
        return f"this sallyanne reads rows of format {VERSION} only. Upgrade sallyanne."
    if first["type"] in ("missing", "string_pattern_mismatch"):
        return (
            f'"{name}" is missing or empty. A row looks like {_EXAMPLE}. If yours calls it'
            f" something else, add --columns {name}=NAME."
        )
    return f'"{name}": {first["msg"].lower()}. Correct it or remove the row.'


def starts_whole(first: str) -> bool:
    """Whether a file that starts with this line is one JSON value, rather than JSON Lines."""
    return re.fullmatch(r'\[.*|\{\s*("data"\s*:.*)?', first.strip(), re.IGNORECASE) is not None


def whole(data: object) -> list[Any]:
    """The rows of a file that is one JSON value."""
    if isinstance(data, dict):
        inner = next((rows for name, rows in data.items() if name.lower() == "data"), None)
        data = inner if isinstance(inner, list) else [data]
    return data if isinstance(data, list) else [data]
