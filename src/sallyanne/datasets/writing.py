"""Write items to a data file as they come, with a manifest."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from sallyanne.datasets import babi
from sallyanne.datasets.items import Item, to_row
from sallyanne.datasets.loading import MANIFEST_VERSION, manifest_path
from sallyanne.errors import SallyanneError
from sallyanne.files import replacing, write_text


def write_items(path: Path, items: Iterable[Item], about: Mapping[str, object]) -> int:
    """Write `.jsonl`, or bAbI-style `.txt` with a `.trace` if they have one. Returns the count."""
    suffix = path.suffix.lower()
    if suffix not in (".jsonl", ".txt"):
        raise SallyanneError(f"{path}: end the name in .jsonl, or in .txt for bAbI-style text.")
    count, sha = 0, hashlib.sha256()
    with ExitStack() as stack:
        file = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        trace: TextIO | None = None
        for item in items:
            text = babi.write(item) if suffix == ".txt" else json.dumps(to_row(item)) + "\n"
            file.write(data := text.encode())
            sha.update(data)
            count += 1
            if suffix == ".txt" and "trace" in item.extra:
                if trace is None:
                    scratch = stack.enter_context(replacing(path.with_suffix(".trace")))
                    trace = stack.enter_context(scratch.open("w", encoding="utf-8", newline="\n"))
                trace.write(f"{item.extra['trace']}\n")
    if trace is None and suffix == ".txt" and manifest_path(path).exists():
        path.with_suffix(".trace").unlink(missing_ok=True)  # That of the file which we replaced.
    write_manifest(path, {**about, "items": count, "sha256": sha.hexdigest()})
    return count


def write_manifest(path: Path, about: Mapping[str, object]) -> None:
    manifest = {"format_version": MANIFEST_VERSION, **about}
    write_text(manifest_path(path), json.dumps(manifest, indent=2) + "\n")
