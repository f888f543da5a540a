"""CSV as spreadsheets save it: commas, semicolons or tabs, under a row of column names."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sallyanne import limits
from sallyanne.datasets.babi import NO_ANSWER
from sallyanne.errors import SallyanneError

_FORMULA = re.compile(r"\'*[\s]*[=+@-]|\'*[\t\r]")
_SENTENCE = re.compile(r"(?:[^ |]+ ){2,}[^ |]+[.\"]")
csv.field_size_limit(max(csv.field_size_limit(), limits.STORY))


class Header(NamedTuple):
    line: int
    """Where it stands, from 1. Whatever is above it is a title."""
    delimiter: str
    names: list[str]


def header(lines: Sequence[str], fits: Callable[[list[str]], object]) -> Header | None:
    """The first of these lines whose cells are the names of columns that fit."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t" if len(line) < 10_000 else "":
            if fits(names := [name.strip(' "') for name in line.split(delimiter)]):
                return Header(number, delimiter, names)
    return None


def headless(lines: Sequence[str], names: list[str]) -> Header | None:
    """For a table with no header, whose rows hold a story, a question and then whole sentences."""
    for delimiter in ";,\t":
        cut = (next(csv.reader([line[: limits.LINE]], delimiter=delimiter)) for line in lines)
        rows = {at: [cell.strip() for cell in cells if cell] for at, cells in enumerate(cut)}
        rows = {at: cells for at, cells in rows.items() if len(cells) == len(names)}
        is_asked = bool(rows) and rows[min(rows)][1].endswith("?")  # Or else it is a header.
        if is_asked and any(all(map(_SENTENCE.fullmatch, cells[2:])) for cells in rows.values()):
            return Header(min(rows), delimiter, names)
    return None


def records(lines: Iterable[str], head: Header, source: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row below the header, with the line on which it starts."""
    named = [name.lower() for name in head.names if name]
    if twice := [name for name in named if named.count(name) > 1]:
        raise SallyanneError(
            f"{source}, line {head.line}: two columns are called {twice[0]!r}. Rename one."
        )
    below = (f"{line.rstrip(' ')}\n" for at, line in enumerate(lines, 1) if at > head.line)
    reader = csv.reader(below, delimiter=head.delimiter, skipinitialspace=True, strict=True)
    start = head.line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and [cell.strip() for cell in cells] != head.names:
                yield start, cells
            start = head.line + reader.line_num + 1
    except csv.Error as error:
        raise SallyanneError(
            f"{source}, line {start}: not valid CSV ({error}). Check that row's quotation marks."
        ) from None


def to_row(cells: Sequence[str], head: Header) -> dict[str, Any]:
    """An empty cell is a key that the row lacks."""
    if any(map(str.strip, cells[len(head.names) :])):
        raise SallyanneError(
            f"it has {len(cells)} cells for {len(head.names)} columns. Put quotation marks around"
            f" text that holds {head.delimiter!r}."
        )
    row: dict[str, Any] = {}
    for name, cell in zip(head.names, map(str.strip, cells), strict=False):
        if name and (cell := uncovered(cell)):
            row[name] = None if cell == NO_ANSWER else cell
    return row


def uncovered(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return f"'{text}" if isinstance(value, str) and _FORMULA.match(text) else text


def write(cells: Iterable[object], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\r\n").writerow(map(cell, cells))
    return text.getvalue().removesuffix("\r\n") + "\n"


class Writer:
    """Rows as CSV. The columns are the first row's keys, and the `optional` ones."""

    def __init__(self, optional: Sequence[str] = ()) -> None:
        self._optional, self._names = optional, list[str]()

    def __call__(self, row: Mapping[str, object]) -> str:
        start = ""
        if not self._names:
            self._names = list(dict.fromkeys((*row, *self._optional)))
            start = "\ufeff" + write(self._names)  # The mark tells Excel that this is UTF-8.
        no_belief = {name: NO_ANSWER for name in ("answer", "label") if row.get(name, "") is None}
        return start + write({**row, **no_belief}.get(name) for name in self._names)
