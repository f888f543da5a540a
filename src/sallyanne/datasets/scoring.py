"""Score answers against labels, in the layout of Table 5 of the 2021 paper."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sallyanne.answers import Answer
from sallyanne.datasets.answering import story_of
from sallyanne.datasets.items import Belief, Item
from sallyanne.datasets.locations import read_label
from sallyanne.datasets.truths import true_answer
from sallyanne.english.questions import outline
from sallyanne.english.words import key
from sallyanne.minds.rules import EVERYDAY

_Z = 1.959964
_ORDINALS = ("first", "second", "third", "fourth")


@dataclass(frozen=True, slots=True)
class Score:
    correct: int
    total: int
    interval: tuple[float, float]
    """A 95% Wilson interval, widened for the questions that share a story."""

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    def to_dict(self) -> dict[str, object]:
        interval = [round(bound, 6) for bound in self.interval]
        counts = {"correct": self.correct, "total": self.total}
        return {"accuracy": round(self.accuracy, 6), **counts, "interval": interval}


@dataclass(frozen=True, slots=True)
class Report:
    table: dict[str, dict[str, Score]]
    """Rows `overall`, `true_belief` and `false_belief`, by `all` and each kind of question."""
    joint: Score
    """Stories with every question right."""
    unreadable: int
    with_unread: int
    """Questions whose story has a sentence that could not be read."""
    rules: tuple[str, ...]

    @property
    def overall(self) -> Score:
        return self.table["overall"]["all"]

    def to_dict(self) -> dict[str, object]:
        return {
            "items": self.overall.total,
            **self.overall.to_dict(),
            "joint": self.joint.to_dict(),
            "unreadable": self.unreadable,
            "with_unread": self.with_unread,
            "rules": ", ".join(self.rules),
            "table": {
                row: {column: score.to_dict() for column, score in scores.items()}
                for row, scores in self.table.items()
            },
        }


def is_correct(item: Item, answer: Answer) -> bool:
    """Failing to read is never right, not even where the label is "doesn't know"."""
    label = item.answer
    if location := read_label(label):
        if answer.answer == location[0]:
            return True
        label = location[1]
    if label is None or answer.answer is None:
        return label is None and answer.status == "unknown"
    return label == answer.answer or key(label) == key(answer.answer)


def kind_of(item: Item) -> tuple[int, str]:
    """The column that a question counts in, with its rank among the columns."""
    shape = outline(item.question)
    if shape is None:
        return 1_000_000, "other"
    if not shape.order:
        return (-1, "memory") if shape.in_the_past else (0, "reality")
    named = shape.order <= len(_ORDINALS)
    return shape.order, f"{_ORDINALS[shape.order - 1]}_order" if named else f"order_{shape.order}"


def belief_of(item: Item) -> Belief | None:
    """The file's own mark or, failing that, whether the label differs from the real answer."""
    if item.belief is not None:
        return item.belief
    reality = true_answer(story_of(item.sentences, EVERYDAY.name), item.question, item.choices)
    if reality.status != "answered":
        return None
    return "true" if is_correct(item, reality) else "false"


def score(items: Sequence[Item], answers: Sequence[Answer]) -> Report:
    stories: dict[tuple[str, ...], int] = {}
    cells: defaultdict[tuple[str, tuple[int, str]], list[tuple[int, bool]]] = defaultdict(list)
    everything = (-2, "all")
    for item, answer in zip(items, answers, strict=True):
        outcome = stories.setdefault(item.sentences, len(stories)), is_correct(item, answer)
        kind = kind_of(item)
        belief = belief_of(item) if kind[0] > 0 else None
        for row in ("overall", f"{belief}_belief") if belief else ("overall",):
            cells[row, everything].append(outcome)
            cells[row, kind].append(outcome)
    columns = sorted({column for _, column in cells})
    failed = {story for story, right in cells["overall", everything] if not right}
    return Report(
        table={
            row: {kind[1]: tally(cells[row, kind]) for kind in columns if (row, kind) in cells}
            for row in ("overall", "true_belief", "false_belief")
        },
        joint=tally((story, story not in failed) for story in stories.values()),
        unreadable=sum(answer.status == "unreadable" for answer in answers),
        with_unread=sum(bool(answer.unread) for answer in answers),
        rules=tuple(dict.fromkeys(answer.rules for answer in answers)),
    )


def tally(outcomes: Iterable[tuple[int, bool]]) -> Score:
    """Score (story, right) pairs. Questions on one story tend to fail together, so count less."""
    asked: Counter[int] = Counter()
    right: Counter[int] = Counter()
    for story, correct in outcomes:
        asked[story] += 1
        right[story] += correct
    total, correct_count = asked.total(), right.total()
    rate = correct_count / total
    variance = sum((right[story] - rate * count) ** 2 for story, count in asked.items()) / total**2
    # The number of independent questions that would have this variance.
    size = min(total, rate * (1 - rate) / variance) if variance > 1e-18 else len(asked)
    centre = (rate + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    half = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return Score(correct_count, total, (max(0.0, centre - half), min(1.0, centre + half)))
