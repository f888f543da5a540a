"""Open a data file of any format that we know."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sallyanne.datasets import babi
from sallyanne.datasets.items import Dataset, Format, Item
from sallyanne.errors import SallyanneError
from sallyanne.files import STDIN, read_text, shown
from sallyanne.minds.rules import PRESETS

MANIFEST_VERSION = 1


def manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.manifest.json")


class Parsed(NamedTuple):
    rows: list[Item | SallyanneError]
    """A broken JSON row stands as its error, so that the others can still be answered."""
    format: Format
    rules: str | None
    text: str


def parse(path: Path) -> Parsed:
    """The rows of a file. Its contents, more than its name, say what format it has."""
    text, source = read_text(path), shown(path)
    rules = None if path == STDIN else _manifest_rules(manifest_path(path))
    if re.match(r"\s*[{\[]", text) or path.suffix.lower() in (".jsonl", ".json"):
        parsed = _parse_json(text, source, rules)
    else:
        trace = babi.trace_beside(path)
        implied = rules or ("tomi" if trace else None)
        parsed = Parsed([*babi.parse(text, source, trace)], "babi", implied, text)
    if not parsed.rows:
        raise SallyanneError(f"{source} holds no questions. Check that it is the one you meant.")
    return parsed


def load(path: Path) -> Dataset:
    """A labelled file, all of whose rows are sound."""
    rows, format, rules, text = parse(path)
    dataset = Dataset([], format, rules, text)
    for row in rows:
        if isinstance(row, SallyanneError):
            raise row
        if not row.labelled:
            raise SallyanneError(
                f'{shown(path)}, {dataset.where(row).lower()}: "answer" is missing. Add it (null'
                " for \"doesn't know\"), or use 'ask --batch' for questions without labels."
            )
        dataset.items.append(row)
    return dataset


def _parse_json(text: str, source: str, rules: str | None) -> Parsed:
    from sallyanne.datasets import rows  # Pydantic takes a tenth of a second to import.

    if (whole := rows.whole(text, source)) is None:
        lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
        return Parsed(
            [_caught(rows.parse_line, ln, source, at) for at, ln in lines], "jsonl", rules, text
        )
    found = [_caught(rows.to_item, r, f"{source}, row {at}", at) for at, r in enumerate(whole, 1)]
    keys = next((row.extra.keys() for row in found if isinstance(row, Item)), ())
    is_hitom = "question_order" in keys and "deception" in keys
    return Parsed(found, "json", rules or ("hitom" if is_hitom else None), text)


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
        return PRESETS[rules].name
    except (ValueError, KeyError, TypeError):
        raise SallyanneError(f"{path} is damaged. Generate the data again, or delete it.") from None
