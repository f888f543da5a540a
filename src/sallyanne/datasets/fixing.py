"""Write a copy of a data file with its wrong labels corrected, and nothing else changed."""

import csv
import hashlib
import json
from pathlib import Path
from typing import Any

from sallyanne.datasets import babi, labels, layouts, opentom, rows, tables
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.audit import Fault
from sallyanne.datasets.items import Belief, Dataset
from sallyanne.datasets.loading import header, manifest_path
from sallyanne.datasets.truths import true_answer
from sallyanne.datasets.writing import write_manifest
from sallyanne.files import read_text, replacing, write_text


def write_fixed(
    source: Path, dataset: Dataset, faults: list[Fault], output: Path, columns: str | None = None
) -> list[Fault]:
    """Returns the faults that were mended, which are those whose label has a cell of its own.

    The trace and manifest beside the source are copied too, since they imply its rules.
    """
    is_text, has_cells = dataset.format == "babi", not opentom.holds(source)
    faults = [fault for fault in faults if is_text or (has_cells and _can_mend(fault))]
    if faults:
        write_text(output, _fixed(read_text(source), dataset, faults, columns))
    else:
        with replacing(output) as scratch:
            scratch.write_bytes(source.read_bytes())

    if dataset.format == "babi" and (trace := babi.trace_beside(source)):
        marks = [row for row in read_text(trace).split("\n") if row.strip()]
        for fault in faults:
            marks[fault.index] = babi.remarked(marks[fault.index], _belief(fault))
        write_text(output.with_suffix(".trace"), "\n".join(marks) + "\n")
    if manifest_path(source).is_file():
        sha = hashlib.sha256(output.read_bytes()).hexdigest()
        manifest = json.loads(read_text(manifest_path(source)))
        write_manifest(output, manifest | {"sha256": sha, "corrected_labels": len(faults)})
    return faults


def _can_mend(fault: Fault) -> bool:
    """A letter cannot stand for an answer that the choices lack."""
    choices, answer = fault.item.choices, fault.answer.answer or ""
    is_offered = not choices or labels.position(answer, choices) is not None
    return fault.item.label_column is not None and is_offered


def _fixed(text: str, dataset: Dataset, faults: list[Fault], columns: str | None) -> str:
    if dataset.format == "json":
        data = json.loads(text)
        for fault in faults:
            _fix_row(rows.whole(data)[fault.item.line - 1], fault)
        return json.dumps(data, indent=1, ensure_ascii=False) + "\n"
    lines = text.split("\n")
    if dataset.format == "csv":
        head = header(lines, None if columns is None else layouts.chosen(columns))
        assert head is not None
        return _fixed_table(lines, head, faults)
    for fault in faults:
        line = lines[fault.item.line - 1]
        if dataset.format == "babi":
            line = babi.relabelled(line, str(_label(fault.item.answer, fault)))
        else:
            line = json.dumps(_fix_row(json.loads(line), fault), ensure_ascii=False)
        lines[fault.item.line - 1] = line
    return "\n".join(lines)


def _fixed_table(lines: list[str], head: tables.Header, faults: list[Fault]) -> str:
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
        if name == fault.item.label_column:
            row[name] = _label(row[name], fault)
        elif name.strip().lower() == "belief" and fault.item.belief is not None:
            row[name] = _belief(fault)
    return row


def _label(cell: object, fault: Fault) -> object:
    return labels.rewritten(cell, fault.item.answer, fault.answer.answer or "", fault.item.choices)


def _belief(fault: Fault) -> Belief:
    item = fault.item
    reality = true_answer(Tracker(fault.answer.rules).story(item), item.question, item.choices)
    return "true" if reality.answer == fault.answer.answer else "false"
