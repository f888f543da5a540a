"""Open a data file of any format that we know."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from sallyanne.datasets import babi, labels, layouts, opentom, tables
from sallyanne.datasets.items import Dataset, Format, Item, where
from sallyanne.datasets.layouts import Layout
from sallyanne.errors import SallyanneError
from sallyanne.files import STDIN, located, read_lines, read_text, shown
from sallyanne.minds.rules import FIRST_EVERYDAY, PRESETS

MANIFEST_VERSION = 1
_TITLE_LINES = 20
_NAME_THEM = "name the columns that it has, as in --columns story=text,question=query."


def manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.manifest.json")


class Parsed(NamedTuple):
    rows: Iterator[Item | SallyanneError]
    """A broken row stands as its error, so that the others can still be answered."""
    format: Format
    rules: str | None


def parse(path: Path, columns: str | None = None) -> Parsed:
    """The rows of a file, read as they are needed. Its contents say what format it has.

    `columns` says what each column is, as in "story=text,question=query".
    """
    chosen = None if columns is None else layouts.chosen(columns)
    if opentom.holds(path):
        return Parsed(_items(enumerate(opentom.rows(path), 1), path, "json", chosen), "json", None)
    source, rest = shown(path), ("" if ln.startswith("```") else ln for ln in read_lines(path))
    rules = None if path == STDIN else _manifest_rules(manifest_path(path))
    start = _through_first_words(rest)
    if not "".join(start).strip():
        raise SallyanneError(f"{source} is empty. Check that it is the one you meant.")
    if re.match(r"\s*(\{|\[\s*([][{]|$))", start[-1]) or path.suffix.lower() in (".jsonl", ".json"):
        return _parse_json(start[-1], chain(start, rest), path, rules, chosen)
    start += islice(rest, _TITLE_LINES)
    lines = chain(start, rest)
    if head := header(start, chosen):
        cells = tables.records(lines, head, source)
        layout = layouts.find(head.names, chosen)
        found = _items(cells, path, "csv", layout, lambda row, at: _cells(row, head, at))
        return Parsed(found, "csv", rules)
    if chosen or path.suffix.lower() in (".csv", ".tsv"):
        wanted = ", ".join(sorted(chosen.columns)) if chosen else "story, question and answer"
        raise SallyanneError(
            f"{source} has no row that names the columns {wanted}. It starts with"
            f" {next(filter(str.strip, start))[:120]!r}. Add such a row, or {_NAME_THEM}"
        )
    trace = babi.trace_beside(path)
    return Parsed(babi.parse(lines, source, trace), "babi", rules or ("tomi" if trace else None))


def header(lines: Sequence[str], chosen: Layout | None) -> tables.Header | None:
    start = lines[: len(_through_first_words(iter(lines))) + _TITLE_LINES]
    head = tables.header(start, lambda names: names[1:] and layouts.find(names, chosen))
    return head or (None if chosen else tables.headless(start, layouts.BIGTOM))


def sound(path: Path, parsed: Parsed) -> Iterator[Item]:
    """The rows of a file that must have no broken row, and at least one label."""
    waiting: list[Item] | None = []
    for row in parsed.rows:
        if isinstance(row, SallyanneError):
            raise row
        if waiting is None:
            yield row
        elif row.labelled:
            yield from (*waiting, row)
            waiting = None
        else:
            waiting.append(row)
    if waiting is not None:
        raise unlabelled(path, parsed.format, waiting[0]) if waiting else no_questions(path)


def unlabelled(path: Path, format: Format, item: Item) -> SallyanneError:
    no_belief = "null" if format.startswith("json") else babi.NO_ANSWER
    return SallyanneError(
        f'{shown(path)}, {where(format, item).lower()}: "answer" is missing. Add it ({no_belief}'
        " for \"doesn't know\"), name its column with --columns answer=NAME, or use 'ask --batch'"
        " for questions without labels."
    )


def check_label(path: Path, format: Format, item: Item) -> None:
    if labels.is_number_of_a_choice(item.answer, item.choices):
        name = item.label_column
        raise SallyanneError(
            f"{shown(path)}, {where(format, item).lower()}: the label {item.answer} is none of the"
            f" choices. If it counts them from 0, add --columns index={name}; if from 1,"
            f" --columns number={name}."
        )


def no_questions(path: Path) -> SallyanneError:
    return SallyanneError(f"{shown(path)} holds no questions. Check that it is the one you meant.")


def load(path: Path, columns: str | None = None, *, blanks: bool = False) -> Dataset:
    """With `blanks`, some items may lack a label."""
    parsed = parse(path, columns)
    items = list(sound(path, parsed))
    if not blanks and (blank := next((item for item in items if not item.labelled), None)):
        raise unlabelled(path, parsed.format, blank)
    return Dataset(items, parsed.format, parsed.rules)


def _through_first_words(lines: Iterator[str]) -> list[str]:
    start = []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    return start


def _cells(cells: list[str], head: tables.Header, at: str) -> dict[str, Any]:
    with located(at):
        return tables.to_row(cells, head)


def _parse_json(
    first: str, lines: Iterable[str], path: Path, rules: str | None, chosen: Layout | None
) -> Parsed:
    from sallyanne.datasets import rows  # Pydantic takes a tenth of a second to import.

    if not rows.starts_whole(first):
        numbered = ((at, line) for at, line in enumerate(lines, 1) if line.strip())
        return Parsed(_items(numbered, path, "jsonl", chosen, rows.load_json), "jsonl", rules)
    whole = rows.whole(rows.load_json("\n".join(lines), shown(path)))
    keys = whole[0].keys() if whole and isinstance(whole[0], dict) else ()
    is_hitom = {"question_order", "deception"} <= {name.strip().lower() for name in keys}
    found = _items(enumerate(whole, 1), path, "json", chosen)
    return Parsed(found, "json", rules or ("hitom" if is_hitom else None))


def _items(
    records: Iterable[tuple[int, Any]],
    path: Path,
    format: Format,
    layout: Layout | None,
    read: Callable[[Any, str], object] = lambda record, at: record,
) -> Iterator[Item | SallyanneError]:
    from sallyanne.datasets import rows

    for line, record in records:
        at = f"{shown(path)}, {'row' if format == 'json' else 'line'} {line}"
        try:
            yield from rows.to_items(read(record, at), at, line, layout, is_text=format == "csv")
        except SallyanneError as error:
            yield error


def _manifest_rules(path: Path) -> str | None:
    if not path.is_file():
        return None
    try:
        manifest = json.loads(read_text(path))
        version, rules = manifest["format_version"], manifest["rules"]
        if version > MANIFEST_VERSION:
            raise SallyanneError(f"{path} has the newer format {version}. Upgrade sallyanne.")
        return FIRST_EVERYDAY.name if rules == FIRST_EVERYDAY.name else PRESETS[rules].name
    except (ValueError, KeyError, TypeError, RecursionError):
        raise SallyanneError(f"{path} is damaged. Generate the data again, or delete it.") from None
