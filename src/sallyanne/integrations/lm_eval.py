"""Export a data file as two tasks of lm-evaluation-harness: multiple choice, and free replies."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from sallyanne.datasets.items import Item
from sallyanne.datasets.judging import judge
from sallyanne.datasets.replies import rivals
from sallyanne.english.words import key
from sallyanne.errors import SallyanneError
from sallyanne.files import make_folder, replacing, write_text
from sallyanne.integrations.prompts import NO_BELIEF, prompt


class _Function(yaml.YAMLObject):
    yaml_tag = "!function"

    @classmethod
    def to_yaml(cls, dumper: Any, data: object) -> Any:
        return dumper.represent_scalar(cls.yaml_tag, "sallyanne_scoring.process_results")


def _metrics(**is_better: bool) -> list[dict[str, object]]:
    return [
        {"metric": name, "aggregation": "mean", "higher_is_better": higher}
        for name, higher in is_better.items()
    ]


_TASKS: dict[str, dict[str, object]] = {
    "choice": {
        "output_type": "multiple_choice",
        "doc_to_choice": "options",
        "doc_to_target": "target",
        "metric_list": _metrics(acc=True, acc_norm=True),
    },
    "generate": {
        "output_type": "generate_until",
        "doc_to_target": "{{options[target]}}",
        "generation_kwargs": {
            "until": ["\n\n", "Question:"],
            "max_gen_toks": 48,
            "do_sample": False,
        },
        "process_results": _Function(),
        "metric_list": _metrics(acc=True, names_nothing=False),
    },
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
    shared = {
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(data)}},
        "test_split": "test",
        "doc_to_text": "prompt",
        "metadata": {"version": 1},
    }
    for kind, own in _TASKS.items():
        task = {"task": f"{name}_{kind}", **shared, **own}
        write_text(folder / f"{name}_{kind}.yaml", yaml.dump(task, sort_keys=False))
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
