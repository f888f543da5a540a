"""Labelled sentences as tensors."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from sallyanne.prose import encoder
from sallyanne.prose.frames import FLAGS, KINDS, LONGEST_MENTION, ROLES, SORTS
from sallyanne.teaching.examples import Corpus, Example

IGNORED = -100
_MASK, _MASKED_SHARE = 103, 0.03
_LONGEST = 72
_OWNERS = frozenset(("her", "his", "my", "their", "our", "your"))


class Batches(torch.utils.data.Dataset[list[dict[str, Tensor]]]):
    """Batch i depends only on the seed and i. It comes in parts of like length, to save padding."""

    def __init__(self, corpus: Corpus, seed: int, count: int, size: int, parts: int) -> None:
        self._parts = parts
        self._corpus, self._seed, self._count, self._size = corpus, seed, count, size

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> list[dict[str, Tensor]]:
        rng = Random(f"{self._seed}/{index}")
        examples = [self._corpus.example(rng) for _ in range(self._size)]
        kept = sorted((e for e in examples if len(e.words) <= _LONGEST), key=lambda e: len(e.words))
        step = -(-len(kept) // self._parts)
        return [tensors(kept[start : start + step], rng) for start in range(0, len(kept), step)]


def tensors(examples: Sequence[Example], rng: Random | None = None) -> dict[str, Tensor]:
    """With `rng`, a few words are masked, so that no single one is relied on."""
    cut = [encoder.pieces()([example.register, *example.words]) for example in examples]
    size, words = len(examples), max(len(example.words) for example in examples)
    triggers = max(1, *(len(example.triggers) for example in examples))
    spans = max(1, *(len(example.spans) for example in examples))
    batch = {
        "ids": np.zeros((size, max(len(ids) for ids, _ in cut)), int),
        "starts": np.zeros((size, words), int),
        "triggers": np.zeros((size, triggers), int),
        "heads": np.zeros((size, spans), int),
        **{name: np.full((size, words), IGNORED) for name in ("kind", "sort", "length")},
        "flags": np.full((size, words, len(FLAGS)), IGNORED, np.int8),
        "role": np.full((size, triggers, words), IGNORED, np.int8),
        "same": np.full((size, spans, words), IGNORED, np.int8),
    }
    for row, (example, (ids, starts)) in enumerate(zip(examples, cut, strict=True)):
        batch["ids"][row, : len(ids)] = ids
        batch["starts"][row, : len(example.words)] = starts[1:]
        _label({name: array[row] for name, array in batch.items()}, example)
        marked = {trigger.word for trigger in example.triggers}
        for index, start in enumerate(starts[1:]) if rng else ():
            is_content = len(example.words[index]) > 4 and index not in marked
            if rng and is_content and rng.random() < _MASKED_SHARE:
                batch["ids"][row, start] = _MASK
    return {name: torch.from_numpy(array) for name, array in batch.items()}


def _label(row: dict[str, np.ndarray], example: Example) -> None:
    count = len(example.words)
    row["kind"][:count] = 0
    row["sort"][:count] = [IGNORED if word.lower() in _OWNERS else 0 for word in example.words]
    for index, span in enumerate(example.spans):
        row["heads"][index] = span.last
        row["sort"][span.last] = SORTS.index(span.sort)
        row["length"][span.last] = min(span.last - span.first, LONGEST_MENTION - 1)
        for other in example.spans:
            if other is not span:
                row["same"][index, other.last] = other.referent == span.referent
    for index, trigger in enumerate(example.triggers):
        row["triggers"][index] = trigger.word
        row["kind"][trigger.word] = KINDS.index(trigger.kind)
        row["flags"][trigger.word] = [flag in trigger.flags for flag in FLAGS]
        roles = row["role"][index]
        roles[:count] = 0
        for role, referent in trigger.roles:
            # Any mention of the referent would do, so only the nearest is asked for.
            if heads := [span.last for span in example.spans if span.referent == referent]:
                roles[heads] = IGNORED
                roles[min(heads, key=lambda head: abs(head - trigger.word))] = ROLES.index(role)
