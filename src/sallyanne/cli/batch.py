"""`sallyanne ask --batch`: one reply for each row, in order, whatever is wrong with some."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sallyanne.answers import Answer
from sallyanne.cli import options
from sallyanne.cli.terminal import complain, print_json
from sallyanne.datasets import loading, rows
from sallyanne.datasets.items import Item, to_row
from sallyanne.errors import SallyanneError
from sallyanne.files import STDIN, decode, shown
from sallyanne.minds.rules import EVERYDAY

_CHUNK = 512


def answer_rows(path: Path, model: Path | None, rules: str | None, device: str) -> int:
    """Print the replies, and return the exit status."""
    chunks: Iterable[list[Item | SallyanneError]]
    if path == STDIN:
        implied, chunks = None, ([row] for row in _streamed())
    else:
        found, _, implied, _ = loading.parse(path)
        if all(isinstance(row, SallyanneError) for row in found):
            raise SallyanneError(str(found[0]))
        chunks = (found[start : start + _CHUNK] for start in range(0, len(found), _CHUNK))
    answerer = options.answerer(model, rules, implied, device, retells=True)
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
                print_json(_merged(row.row if isinstance(row, rows.RowError) else {}, answer))
            if answer.error is not None:
                where = f"{shown(path)}, line {row.line}: " if isinstance(row, Item) else ""
                complain("error", f"{where}{answer.error}")
            count += 1
            unreadable += answer.error is not None
            with_unread += bool(answer.unread)
    if not count:
        raise SallyanneError("standard input is empty. Send one JSON row a line.")
    if with_unread:
        complain("warning", f'{with_unread} of {count} rows have sentences listed as "unread".')
    return int(unreadable > 0)


def reply(item: Item, answer: Answer) -> dict[str, object]:
    return _merged(item.extra or to_row(item), answer)


def _merged(row: Mapping[str, object], answer: Answer) -> dict[str, object]:
    """The row with the reply in it. An answer that it had is kept as `label`."""
    label = {"label": row["answer"]} if "answer" in row else {}
    kept = {name: value for name, value in row.items() if name not in ("why", "warnings", "error")}
    return label | kept | answer.to_dict()


def _streamed() -> Iterator[Item | SallyanneError]:
    for number, data in enumerate(sys.stdin.buffer, 1):
        if data.strip():
            try:
                text = decode(data, f"standard input, line {number},")
                yield rows.parse_line(text, "standard input", number)
            except SallyanneError as error:
                yield error
