"""`sallyanne ask --batch`: one reply for each row, in order, whatever is wrong with some."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from sallyanne.answers.reply import Answer
from sallyanne.cli import options
from sallyanne.cli.terminal import complain, print_json
from sallyanne.datasets import loading
from sallyanne.datasets.items import Item, columns_of
from sallyanne.datasets.layouts import column
from sallyanne.errors import OFFLINE, SallyanneError
from sallyanne.files import STDIN, shown
from sallyanne.minds.rules import EVERYDAY
from sallyanne.readings.reading import Reader

CHUNK = 512
Row = TypeVar("Row")


def answer_rows(
    path: Path,
    model: Path | None,
    rules: str | None,
    device: str,
    reader: Reader | None,
    columns: str | None,
) -> int:
    """Print the replies, and return the exit status."""
    found, _, implied = loading.parse(path, columns)
    chunks = batched(found, 1 if path == STDIN else CHUNK)
    if path != STDIN:
        first = next(chunks, None)
        if first is None:
            raise loading.no_questions(path)
        if all(isinstance(row, SallyanneError) for row in first):
            raise SallyanneError(str(first[0]))
        chunks = chain([first], chunks)
    answerer = options.answerer(model, rules, implied, device, reader, retells=True)
    said: set[str] = set()
    count = unreadable = with_unread = 0
    for chunk in chunks:
        answers = iter(answerer.answer([row for row in chunk if isinstance(row, Item)]))
        for row in chunk:
            if isinstance(row, Item):
                answer = next(answers)
                print_json(reply(row, answer))
            else:
                name = rules or implied or EVERYDAY.name
                answer = Answer(status="unreadable", rules=name, error=str(row))
                print_json(_merged(getattr(row, "row", {}), answer))
            if answer.error is not None:
                where = f"{shown(path)}, line {row.line}: " if isinstance(row, Item) else ""
                complain("error", f"{where}{answer.error}")
            for warning in (w for w in answer.warnings if w.startswith(OFFLINE) and w not in said):
                complain("warning", warning)
                said.add(warning)
            count += 1
            unreadable += answer.error is not None
            with_unread += bool(answer.unread)
    if not count:
        raise loading.no_questions(path)
    if with_unread:
        complain("warning", f'{with_unread} of {count} rows have sentences listed as "unread".')
    return int(unreadable > 0)


def reply(item: Item, answer: Answer) -> dict[str, object]:
    return _merged(columns_of(item), answer)


def _merged(row: Mapping[str, object], answer: Answer) -> dict[str, object]:
    """The row with the reply in it. An answer that it had is kept as `label`."""
    said = answer.to_dict()
    label = next(({"label": row[name]} for name in row if column(name) == "answer"), {})
    taken = {*said, "why", "warnings", "error"}
    kept = {k: v for k, v in row.items() if k in said or column(k) not in taken}
    return label | kept | said


def batched(rows: Iterator[Row], size: int) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, size)), [])
