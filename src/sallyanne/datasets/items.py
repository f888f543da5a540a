"""One question about one story, whatever file it came from."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import attrgetter
from typing import Literal

from sallyanne.readings.entries import Entry

Belief = Literal["true", "false"]
Format = Literal["babi", "jsonl", "json", "csv"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    sentences: tuple[str, ...]
    question: str
    answer: str | None = None
    """The label. None in a labelled item means that the person does not know."""
    labelled: bool = True
    choices: tuple[str, ...] = ()
    id: object = None
    rules: str | None = None
    belief: Belief | None = None
    """Whether the file marks this as a question about a true or a false belief."""
    observers: tuple[tuple[int, ...], ...] | None = None
    """For each sentence, the numbers from 1 of those who the file says observe it."""
    cast: tuple[str, ...] = ()
    """The observers' names in order of number, where they are known."""
    entries: tuple[Entry, ...] = ()
    """The story, where it is more than sentences: chat messages, or events that were read."""
    line: int = 0
    """Where it stands in its file, from 1."""
    extra: Mapping[str, object] = field(default_factory=dict)
    """The other keys of a generator or a trace, or the whole row as it stood in its file."""
    label_column: str | None = None
    """Where a row holds the label, if that is one cell."""


@dataclass(frozen=True, slots=True)
class Dataset:
    items: list[Item]
    format: Format
    rules: str | None = None
    """The preset that the file's format or manifest implies."""

    def where(self, item: Item) -> str:
        return where(self.format, item)


def where(format: Format, item: Item) -> str:
    return f"{'Row' if format == 'json' else 'Line'} {item.line}"


def by_stories(items: Iterable[Item], count: int) -> Iterator[list[list[Item]]]:
    """So many stories at a time, each as the neighbouring items that share it."""
    stories = (list(its) for _, its in groupby(items, attrgetter("sentences")))
    return iter(lambda: list(islice(stories, count)), [])


def digest(items: Iterable[Item]) -> str:
    """A hash of all that a model can learn from these items."""
    sha = hashlib.sha256()
    for item in items:
        sha.update(repr((item.sentences, item.question, item.answer, item.observers)).encode())
    return sha.hexdigest()


def columns_of(item: Item) -> Mapping[str, object]:
    """The row that an item came from, or else one that is made for it."""
    is_whole = any(name.strip().lower() == "question" for name in item.extra)
    return item.extra if is_whole else to_row(item)


def to_row(item: Item) -> dict[str, object]:
    row = {
        "id": item.id,
        "story": "\n".join(item.sentences),
        "question": item.question,
        "choices": item.choices or None,
        "answer": item.answer,
        "rules": item.rules,
        "belief": item.belief,
        "observers": item.observers,
        "cast": item.cast or None,
    }
    required = {"answer"} if item.labelled else set()
    return {k: v for k, v in row.items() if v is not None or k in required} | dict(item.extra)
