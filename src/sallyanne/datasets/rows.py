"""JSON rows: one a line, or all in one array as Hi-ToM has them."""

import re
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from sallyanne.datasets.items import Item
from sallyanne.english.sentences import split
from sallyanne.errors import SallyanneError
from sallyanne.files import parse_json
from sallyanne.minds.rules import preset
from sallyanne.stories import reading_json
from sallyanne.stories.entries import Entry
from sallyanne.stories.opening import from_list

VERSION = 1
_EXAMPLE = '{"story": "...", "question": "..."}'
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
        return choices


def load_json(text: str, where: str) -> Any:
    try:
        return parse_json(text)
    except SallyanneError as error:
        raise SallyanneError(f"{where}: {error} A row looks like {_EXAMPLE}.") from None


def to_item(data: object, where: str, line: int) -> Item:
    if not isinstance(data, dict):
        raise SallyanneError(f"{where}: a row must be a JSON object, such as {_EXAMPLE}.")
    try:
        return _item(data, line)
    except SallyanneError as error:
        raise RowError(f"{where}: {error}", data) from None


def _item(raw: dict[str, Any], line: int) -> Item:
    # A key of ours may come in another case, unless it is there in ours too.
    data = {name.strip().lower(): value for name, value in raw.items()} | raw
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
    return Item(
        sentences=sentences,
        question=row.question,
        answer=row.answer,
        labelled="answer" in row.model_fields_set,
        choices=tuple(row.choices or ()),
        id=row.id,
        rules=row.rules,
        belief=row.belief if row.belief in ("true", "false") else None,
        observers=None if row.observers is None else tuple(map(tuple, row.observers)),
        cast=tuple(row.cast or ()),
        entries=entries,
        line=line,
        extra=raw,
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
        return f'"{name}" is missing or empty. A row looks like {_EXAMPLE}.'
    return f'"{name}": {first["msg"].lower()}. Correct it or remove the row.'


def parse_line(text: str, source: str, line: int) -> Item:
    where = f"{source}, line {line}"
    return to_item(load_json(text, where), where, line)


def starts_whole(first: str) -> bool:
    """Whether a file that starts with this line is one JSON value, rather than JSON Lines."""
    return re.fullmatch(r'\[.*|\{\s*("data"\s*:.*)?', first.strip(), re.IGNORECASE) is not None


def whole(text: str, source: str) -> list[Any]:
    data = load_json(text, source)
    if isinstance(data, dict):
        inner = next((rows for name, rows in data.items() if name.lower() == "data"), None)
        data = inner if isinstance(inner, list) else [data]
    return data if isinstance(data, list) else [data]
