"""Export a data file as two tasks of lm-evaluation-harness: multiple choice, and free replies."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sallyanne.datasets.items import Item
from sallyanne.datasets.judging import judge
from sallyanne.datasets.replies import rivals
from sallyanne.english.words import key
from sallyanne.errors import SallyanneError
from sallyanne.files import make_folder, replacing, write_text
from sallyanne.integrations.prompts import NO_BELIEF, prompt

_SHARED = """task: {task}
dataset_path: json
dataset_kwargs:
  data_files:
    test: {data}
test_split: test
doc_to_text: prompt
metadata:
  version: 1
"""
_METRIC = "  - metric: {}\n    aggregation: mean\n    higher_is_better: {}\n"
_TASKS = {
    "choice": "output_type: multiple_choice\ndoc_to_choice: options\ndoc_to_target: target\n"
    + "metric_list:\n"
    + _METRIC.format("acc", "true")
    + _METRIC.format("acc_norm", "true"),
    "generate": 'output_type: generate_until\ndoc_to_target: "{{options[target]}}"\n'
    + 'generation_kwargs:\n  until: ["\\n\\n", "Question:"]\n'
    + "  max_gen_toks: 48\n  do_sample: false\n"
    + "process_results: !function sallyanne_scoring.process_results\nmetric_list:\n"
    + _METRIC.format("acc", "true")
    + _METRIC.format("names_nothing", "false"),
}


def export(items: Sequence[Item], source: Path, folder: Path) -> list[str]:
    """Returns the tasks' names."""
    may_not_know = any(item.answer is None for item in items)
    make_folder(folder)
    name = "_".join(["sallyanne", *re.findall(r"[a-z0-9]+", source.resolve().stem.lower())])
    data = (folder / f"{name}.jsonl").resolve()
    if data == source.resolve():
        raise SallyanneError(f"{data} is the input, and would be overwritten. Use another folder.")
    with replacing(data) as scratch, scratch.open("w", encoding="utf-8") as file:
        for index, item in enumerate(items):
            file.write(json.dumps(_document(index, item, may_not_know)) + "\n")
    scoring = f"from {__name__} import process_results  # noqa: F401\n"
    write_text(folder / "sallyanne_scoring.py", scoring)
    for kind, text in _TASKS.items():
        shared = _SHARED.format(
            task=f"{name}_{kind}", data=json.dumps(str(data), ensure_ascii=False)
        )
        write_text(folder / f"{name}_{kind}.yaml", shared + text)
    return [f"{name}_{kind}" for kind in _TASKS]


def _document(index: int, item: Item, may_not_know: bool) -> dict[str, object]:
    """Without choices, the options are the story's rival names, in an order that tells nothing."""
    label, others = item.answer or NO_BELIEF, rivals(item)
    extra = ["yes", "no"] if key(label) in ("yes", "no") else others + [NO_BELIEF] * may_not_know
    options = {key(option): option for option in (label, *(item.choices or extra))}
    ordered = (
        sorted(options)
        if not item.choices
        else list(dict.fromkeys([*map(key, item.choices), key(label)]))
    )
    return {
        "id": str(index if item.id is None else item.id),
        "prompt": prompt(item.sentences, item.question, item.choices, may_not_know),
        "options": [options[name] for name in ordered],
        "target": ordered.index(key(label)),
        "has_belief": item.answer is not None,
        "question": item.question,
        "choices": item.choices,
    }


def process_results(doc: dict[str, Any], results: list[str]) -> dict[str, float]:
    label = doc["options"][doc["target"]] if doc["has_belief"] else None
    names = [name for name in doc["options"] if name != NO_BELIEF]
    verdict = judge(results[0], label, names, doc.get("choices") or (), doc.get("question", ""))
    return {"acc": float(verdict == "right"), "names_nothing": float(verdict == "names nothing")}
