"""Write a copy of a data file with its wrong labels corrected, and nothing else changed."""

import csv
import hashlib
import json
from pathlib import Path
from typing import Any

from sallyanne.datasets import babi, tables
from sallyanne.datasets.answering import story_of
from sallyanne.datasets.audit import Fault
from sallyanne.datasets.items import Belief, Dataset
from sallyanne.datasets.loading import manifest_path
from sallyanne.datasets.truths import true_answer
from sallyanne.datasets.writing import write_manifest
from sallyanne.files import read_text, write_text


def write_fixed(source: Path, dataset: Dataset, faults: list[Fault], output: Path) -> None:
    """The trace and manifest beside the source are copied too, since they imply its rules."""
    text = read_text(source)
    if dataset.format == "csv":
        text = _fixed_table(text.split("\n"), faults)
    elif dataset.format == "json":
        data = json.loads(text)
        rows = (
            data
            if isinstance(data, list)
            else next((v for k, v in data.items() if k.lower() == "data"), [data])
        )
        for fault in faults:
            _fix_row(rows[fault.index], fault)
        text = json.dumps(data, indent=1, ensure_ascii=False) + "\n"
    else:
        lines = text.split("\n")
        for fault in faults:
            line = lines[fault.item.line - 1]
            if dataset.format == "babi":
                line = babi.relabelled(line, fault.answer.answer or "")
            else:
                line = json.dumps(_fix_row(json.loads(line), fault), ensure_ascii=False)
            lines[fault.item.line - 1] = line
        text = "\n".join(lines)
    write_text(output, text)

    if dataset.format == "babi" and (trace := babi.trace_beside(source)):
        rows = [row for row in read_text(trace).split("\n") if row.strip()]
        for fault in faults:
            rows[fault.index] = babi.remarked(rows[fault.index], _belief(fault))
        write_text(output.with_suffix(".trace"), "\n".join(rows) + "\n")
    if manifest_path(source).is_file():
        sha = hashlib.sha256(output.read_bytes()).hexdigest()
        manifest = json.loads(read_text(manifest_path(source)))
        write_manifest(output, manifest | {"sha256": sha, "corrected_labels": len(faults)})


def _fixed_table(lines: list[str], faults: list[Fault]) -> str:
    head = tables.header(lines)
    assert head is not None
    by_line, written = {fault.item.line: fault for fault in faults}, [head.names]
    for at, cells in tables.records(lines, head, "the file"):
        cells = [tables.uncovered(cell) for cell in cells]
        if at in by_line:
            row = _fix_row(dict(zip(head.names, cells, strict=False)), by_line[at])
            cells = [
                row[name] if name else cell for name, cell in zip(head.names, cells, strict=False)
            ]
        written.append(cells)
    titles = csv.reader(lines[: head.line - 1], delimiter=head.delimiter)
    return "\ufeff" + "".join(tables.write(cells, head.delimiter) for cells in (*titles, *written))


def _fix_row(row: dict[str, Any], fault: Fault) -> dict[str, Any]:
    for name in row:
        if name.strip().lower() == "answer":
            row[name] = fault.answer.answer
        elif name.strip().lower() == "belief" and fault.item.belief is not None:
            row[name] = _belief(fault)
    return row


def _belief(fault: Fault) -> Belief:
    item = fault.item
    reality = true_answer(story_of(item.sentences, fault.answer.rules), item.question, item.choices)
    return "true" if reality.answer == fault.answer.answer else "false"
