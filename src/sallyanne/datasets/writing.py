"""Write items to a data file as they come, with a manifest."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from sallyanne.datasets import babi, tables
from sallyanne.datasets.items import Item, to_row
from sallyanne.datasets.loading import MANIFEST_VERSION, manifest_path
from sallyanne.errors import SallyanneError
from sallyanne.files import replacing, write_text
from sallyanne.minds.rules import FIRST_EVERYDAY


def write_items(path: Path, items: Iterable[Item], about: Mapping[str, object]) -> int:
    """Write `.jsonl`, `.csv`, or bAbI-style `.txt` with any `.trace`. Returns the count."""
    suffix = path.suffix.lower()
    if suffix not in (".jsonl", ".csv", ".txt"):
        raise SallyanneError(
            f"{path}: end the name in .jsonl or .csv, or in .txt for bAbI-style text."
        )
    count, sha, written = 0, hashlib.sha256(), row_writer(path, ("choices", "belief"))
    with ExitStack() as stack:
        file = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        trace: TextIO | None = None
        for item in items:
            text = babi.write(item) if suffix == ".txt" else written(to_row(item))
            file.write(data := text.encode())
            sha.update(data)
            count += 1
            if item.rules == FIRST_EVERYDAY.name:
                about = {**about, "rules": item.rules}  # bAbI-style text has no rules in its rows.
            if suffix == ".txt" and "trace" in item.extra:
                if trace is None:
                    scratch = stack.enter_context(replacing(path.with_suffix(".trace")))
                    trace = stack.enter_context(scratch.open("w", encoding="utf-8", newline="\n"))
                trace.write(f"{item.extra['trace']}\n")
    if trace is None and suffix == ".txt" and manifest_path(path).exists():
        path.with_suffix(".trace").unlink(missing_ok=True)  # That of the file which we replaced.
    write_manifest(path, {**about, "items": count, "sha256": sha.hexdigest()})
    return count


def row_writer(path: Path, optional: Sequence[str]) -> Callable[[Mapping[str, object]], str]:
    """Makes a row a line of CSV or JSON Lines. CSV also needs the keys that only some rows have."""
    if path.suffix.lower() == ".csv":
        return tables.Writer(optional)
    return lambda row: json.dumps(row) + "\n"


def write_manifest(path: Path, about: Mapping[str, object]) -> None:
    manifest = {"format_version": MANIFEST_VERSION, **about}
    write_text(manifest_path(path), json.dumps(manifest, indent=2) + "\n")
