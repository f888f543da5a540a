"""How a question is put to a language model, the same in every tool."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

from sallyanne.datasets import labels, loading
from sallyanne.datasets.items import Dataset, Item
from sallyanne.english.words import counted

NO_BELIEF = "unknown"
_TOO_MANY_FOR_CHANCE = 8


def to_ask(path: Path, columns: str | None) -> tuple[Dataset, list[str]]:
    """A file's labelled items, and notes on what had to be done to them."""
    dataset, notes = loading.load(path, columns, blanks=True), []
    items = [item for item in dataset.items if item.labelled]
    for item in items:
        loading.check_label(path, dataset.format, item)
    if blanks := len(dataset.items) - len(items):
        notes.append(f"{path}: left out {counted(blanks, 'row')} with no label.")
    places = [labels.position(item.answer or "", item.choices) for item in items if item.choices]
    if len(places) >= _TOO_MANY_FOR_CHANCE and len(set(places)) == 1:
        notes.append(f"{path}: the label always has the same place, so the choices are shuffled.")
        items = [_shuffled(item, index) for index, item in enumerate(items)]
    return replace(dataset, items=items), notes


def _shuffled(item: Item, index: int) -> Item:
    choices = random.Random(f"choices-{index}").sample(item.choices, len(item.choices))
    return replace(item, choices=tuple(choices))


def prompt(
    sentences: Sequence[str], question: str, choices: Sequence[str], may_not_know: bool
) -> str:
    """Small models seize on "unknown", so it is offered only for data that has such labels."""
    way_out = f" If the person has no idea, say {NO_BELIEF}." if may_not_know else ""
    story = "\n".join(sentences)
    marks = (f"{letter}." for letter in ascii_uppercase)
    options = "".join(f"{next(marks, '-')} {choice}\n" for choice in choices)
    return (
        f"Read the story and answer in a few words.{way_out}\n\n{story}\n\n"
        f"Question: {question}\n{options}Answer:"
    )
