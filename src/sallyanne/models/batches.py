"""Items as tensors. A story is encoded once, however many questions are asked about it.

Shapes: B stories, Q questions, T sentences, W words, K memory slots, P people, M observers.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from sallyanne.datasets.items import Item
from sallyanne.models import hints
from sallyanne.models.settings import Settings
from sallyanne.models.vocabulary import PAD, Vocabulary, answer_word, tokens

IGNORE = -100
Hint = Literal["exits", "locations", "observers"]


@dataclass(frozen=True, slots=True)
class Batch:
    stories: Tensor  # B T W
    lengths: Tensor  # B
    slots: Tensor  # B K, the names that each story mentions
    people: Tensor  # B P
    questions: Tensor  # Q W
    story: Tensor  # Q, in ascending order: the row of `stories` that each is about
    item: Tensor  # Q, its place in the list that was encoded
    answers: Tensor | None = None  # Q
    exits: Tensor | None = None  # Q
    locations: Tensor | None = None  # B P T
    observers: Tensor | None = None  # B M T
    observer_names: Tensor | None = None  # B M

    def to(self, device: torch.device) -> "Batch":
        tensors = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{k: v.to(device) for k, v in tensors.items() if v is not None})

    def rows(self, rows: Tensor) -> "Batch":
        """Some of the stories with their questions, less the padding that they do not need."""
        first = torch.searchsorted(self.story, rows)
        counts = torch.searchsorted(self.story, rows, right=True) - first
        story = torch.repeat_interleave(counts)
        asked = torch.arange(len(story)) + (first - counts.cumsum(0) + counts)[story]
        length = int(self.lengths[rows].max())
        people = _trimmed(self.people[rows])
        return Batch(
            stories=self.stories[rows, :length],
            lengths=self.lengths[rows],
            slots=_trimmed(self.slots[rows]),
            people=people,
            questions=self.questions[asked],
            story=story,
            item=self.item[asked],
            answers=_pick(self.answers, asked),
            exits=_pick(self.exits, asked),
            locations=_pick(self.locations, rows, slice(people.shape[1]), slice(length)),
            observers=_pick(self.observers, rows, slice(None), slice(length)),
            observer_names=_pick(self.observer_names, rows),
        )

    def in_order(self, size: int) -> Iterator["Batch"]:
        """Batches for scoring, each of stories of like length."""
        return map(self.rows, self.lengths.argsort(stable=True).split(size))

    def shuffled(self, size: int, generator: torch.Generator, *, bucket: bool) -> Iterator["Batch"]:
        order = torch.randperm(len(self.lengths), generator=generator)
        if not bucket:
            return map(self.rows, order.split(size))
        # Sorting only within pools of a few batches saves padding and keeps the batches mixed.
        pools = (pool[self.lengths[pool].argsort(stable=True)] for pool in order.split(4 * size))
        groups = [rows for pool in pools for rows in pool.split(size)]
        return (self.rows(groups[i]) for i in torch.randperm(len(groups), generator=generator))

    def renamed(self, kinds: Sequence[Tensor], words: int, generator: torch.Generator) -> "Batch":
        """The same stories, each with its names swapped at random for others of their kind."""
        count = len(self.lengths)
        swap = torch.arange(words).repeat(count, 1)
        for ids in kinds:
            swap[:, ids] = ids[torch.rand(count, len(ids), generator=generator).argsort()]

        def of_stories(ids: Tensor) -> Tensor:
            return swap.gather(1, ids.flatten(1)).view(ids.shape)

        names = self.observer_names
        return replace(
            self,
            stories=of_stories(self.stories),
            slots=of_stories(self.slots),
            people=of_stories(self.people),
            questions=swap[self.story[:, None], self.questions],
            answers=None if self.answers is None else swap[self.story, self.answers],
            observer_names=None if names is None else of_stories(names),
        )


def encode(
    items: Sequence[Item],
    vocabulary: Vocabulary,
    settings: Settings,
    needs: Hint | None,
    *,
    training: bool = False,
) -> Batch:
    """All the items as one batch. Only for `training` does it hold any label."""
    groups: dict[object, list[int]] = {}
    for index, item in enumerate(items):
        together = settings.by_story or not training
        group = (item.sentences, item.observers, item.cast) if together else index
        groups.setdefault(group, []).append(index)
    stories = [items[group[0]] for group in groups.values()]
    order = [index for group in groups.values() for index in group]
    words = [[vocabulary.encode(text) for text in item.sentences] for item in stories]
    mentioned = [dict.fromkeys(word for line in story for word in line) for story in words]
    people = [[word for word in story if word in vocabulary.people] for story in mentioned]
    batch = Batch(
        stories=_cube(words, PAD, max(len(line) for story in words for line in story)),
        lengths=torch.tensor([len(story) for story in words]),
        slots=_table([[w for w in story if w in vocabulary.entities] for story in mentioned]),
        people=_table(people),
        questions=_table([vocabulary.encode(items[i].question) for i in order], vocabulary.longest),
        story=torch.repeat_interleave(torch.tensor([len(group) for group in groups.values()])),
        item=torch.tensor(order),
    )
    if training:
        answers = [vocabulary.ids[answer_word(items[index].answer)] for index in order]
        batch = replace(batch, answers=torch.tensor(answers))
    if needs == "exits":
        return replace(batch, exits=torch.tensor(_moments([items[index] for index in order])))
    if needs == "observers":
        return _with_observers(batch, stories, vocabulary)
    if needs == "locations" and training:
        names = [[vocabulary.words[word] for word in story] for story in people]
        return replace(batch, locations=_locations(stories, names, settings))
    return batch


def _moments(items: Sequence[Item]) -> list[int]:
    exits = {story: hints.exit_times(story) for story in {item.sentences for item in items}}
    return [
        hints.heuristic_moment(exits[item.sentences], tokens(item.question), len(item.sentences))
        for item in items
    ]


def _locations(stories: Sequence[Item], people: list[list[str]], settings: Settings) -> Tensor:
    chance = random.Random(settings.seed)
    labels = []
    for item, names in zip(stories, people, strict=True):
        known, length = hints.location_labels(item.sentences), len(item.sentences)
        rows = [known.get(name, []) for name in names]
        if settings.location_steps == "one":
            step = chance.randrange(length)
            rows = [[IGNORE] * step + row[step : step + 1] for row in rows]
        labels.append(rows)
    return _cube(labels, IGNORE, max(len(item.sentences) for item in stories))


def _with_observers(batch: Batch, stories: Sequence[Item], vocabulary: Vocabulary) -> Batch:
    found = [hints.observers(item) for item in stories]
    count = max((number for seen, _ in found for row in seen for number in row), default=0)
    matrix = np.zeros((len(stories), count, batch.stories.shape[1]), dtype=bool)
    names = np.zeros((len(stories), count), dtype=np.int64)
    for row, (seen, cast) in enumerate(found):
        for step, numbers in enumerate(seen):
            for number in numbers:
                matrix[row, number - 1, step] = True
        for column, name in enumerate(cast[:count]):
            names[row, column] = vocabulary.ids.get(next(iter(tokens(name)), ""), PAD)
    return replace(
        batch, observers=torch.from_numpy(matrix), observer_names=torch.from_numpy(names)
    )


def _table(rows: Sequence[Sequence[int]], width: int = 1) -> Tensor:
    return _cube([rows], PAD, max(width, *map(len, rows)))[0]


def _cube(tables: Sequence[Sequence[Sequence[int]]], fill: int, width: int) -> Tensor:
    cube = np.full((len(tables), max(1, *map(len, tables)), width), fill, dtype=np.int64)
    lengths = np.zeros(cube.shape[:2], dtype=np.int64)
    for its, rows in zip(lengths, tables, strict=True):
        its[: len(rows)] = list(map(len, rows))
    numbers = [number for rows in tables for row in rows for number in row]
    cube[np.arange(width) < lengths[..., None]] = numbers
    return torch.from_numpy(cube)


def _trimmed(ids: Tensor) -> Tensor:
    return ids[:, : max(1, int((ids != PAD).sum(1).max()))]


def _pick(tensor: Tensor | None, *index: Tensor | slice) -> Tensor | None:
    return None if tensor is None else tensor[index]
