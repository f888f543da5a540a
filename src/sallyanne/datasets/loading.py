"""Open a data file of any format that we know."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from sallyanne.datasets import babi, tables
from sallyanne.datasets.items import Dataset, Format, Item, where
from sallyanne.errors import SallyanneError
from sallyanne.files import STDIN, located, read_lines, read_text, shown
from sallyanne.minds.rules import FIRST_EVERYDAY, PRESETS

MANIFEST_VERSION = 1
_TITLE_LINES = 20


def manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.manifest.json")


class Parsed(NamedTuple):
    rows: Iterator[Item | SallyanneError]
    """A broken row stands as its error, so that the others can still be answered."""
    format: Format
    rules: str | None


def parse(path: Path) -> Parsed:
    """The rows of a file, read as they are needed. Its contents say what format it has."""
    source, rest = shown(path), ("" if ln.startswith("```") else ln for ln in read_lines(path))
    rules = None if path == STDIN else _manifest_rules(manifest_path(path))
    start = _through_first_words(rest)
    if not "".join(start).strip():
        raise SallyanneError(f"{source} is empty. Check that it is the one you meant.")
    if re.match(r"\s*(\{|\[\s*([][{]|$))", start[-1]) or path.suffix.lower() in (".jsonl", ".json"):
        return _parse_json(start[-1], chain(start, rest), source, rules)
    start += islice(rest, _TITLE_LINES)
    lines = chain(start, rest)
    if head := tables.header(start):
        return Parsed(_table(lines, head, source), "csv", rules)
    if path.suffix.lower() in (".csv", ".tsv"):
        raise SallyanneError(
            f"{source} has no row that names the columns story, question and answer. Add it at the"
            " top, with commas, semicolons or tabs between them."
        )
    trace = babi.trace_beside(path)
    return Parsed(babi.parse(lines, source, trace), "babi", rules or ("tomi" if trace else None))


def labelled(path: Path, parsed: Parsed) -> Iterator[Item]:
    """The rows of a file that must all be sound and have labels."""
    row = None
    for row in parsed.rows:
        if isinstance(row, SallyanneError):
            raise row
        if not row.labelled:
            raise SallyanneError(
                f'{shown(path)}, {where(parsed.format, row).lower()}: "answer" is missing. Add it'
                f' ({babi.NO_ANSWER if parsed.format == "csv" else "null"} for "doesn\'t know"), or'
                " use 'ask --batch' for questions without labels."
            )
        yield row
    if row is None:
        raise no_questions(path)


def no_questions(path: Path) -> SallyanneError:
    return SallyanneError(f"{shown(path)} holds no questions. Check that it is the one you meant.")


def load(path: Path) -> Dataset:
    parsed = parse(path)
    return Dataset(list(labelled(path, parsed)), parsed.format, parsed.rules)


def _through_first_words(lines: Iterator[str]) -> list[str]:
    start = []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    return start


def _table(
    lines: Iterable[str], head: tables.Header, source: str
) -> Iterator[Item | SallyanneError]:
    from sallyanne.datasets import rows

    def item(cells: list[str], at: int) -> Item:
        with located(f"{source}, line {at}"):
            row = tables.to_row(cells, head)
        return rows.to_item(row, f"{source}, line {at}", at)

    return (_caught(item, cells, at) for at, cells in tables.records(lines, head, source))


def _parse_json(first: str, lines: Iterable[str], source: str, rules: str | None) -> Parsed:
    from sallyanne.datasets import rows  # Pydantic takes a tenth of a second to import.

    if not rows.starts_whole(first):
        numbered = ((at, line) for at, line in enumerate(lines, 1) if line.strip())
        return Parsed(
            (_caught(rows.parse_line, ln, source, at) for at, ln in numbered), "jsonl", rules
        )
    whole = rows.whole("\n".join(lines), source)
    keys = whole[0].keys() if whole and isinstance(whole[0], dict) else ()
    is_hitom = {"question_order", "deception"} <= {name.strip().lower() for name in keys}
    found = (_caught(rows.to_item, r, f"{source}, row {at}", at) for at, r in enumerate(whole, 1))
    return Parsed(found, "json", rules or ("hitom" if is_hitom else None))


def _caught(read: Callable[..., Item], *arguments: object) -> Item | SallyanneError:
    try:
        return read(*arguments)
    except SallyanneError as error:
        return error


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
