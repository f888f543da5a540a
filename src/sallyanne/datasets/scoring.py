"""Score answers against labels, in the layout of Table 5 of the 2021 paper."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sallyanne.answers.reply import Answer
from sallyanne.datasets.answering import Answerer, Tracker
from sallyanne.datasets.items import Belief, Item, columns_of
from sallyanne.datasets.labels import plain
from sallyanne.datasets.layouts import column
from sallyanne.datasets.locations import read_label
from sallyanne.datasets.truths import true_answer
from sallyanne.english.questions import outline
from sallyanne.english.words import key
from sallyanne.minds.rules import EVERYDAY
from sallyanne.readings.reading import Reader

BLANK = "(blank)"
Z = 1.959964
_OTHER = 1_000_000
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
    by: dict[str, dict[str, Score]]
    """For each column that was asked for, the score under each of its values."""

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
            "table": _to_dicts(self.table),
            **({"by": _to_dicts(self.by)} if self.by else {}),
        }


def _to_dicts(table: dict[str, dict[str, Score]]) -> dict[str, object]:
    return {row: {k: score.to_dict() for k, score in its.items()} for row, its in table.items()}


def cell_of(item: Item, name: str) -> str | None:
    cells = {column(its): cell for its, cell in columns_of(item).items()}
    return None if (cell := cells.get(column(name))) is None else str(cell)


def _natural(value: str) -> tuple[int, str]:
    return len(value) if value.isdecimal() else _OTHER, value


def is_correct(item: Item, answer: Answer) -> bool:
    """Failing to read is never right, not even where the label is "doesn't know"."""
    label = item.answer
    if location := read_label(label):
        if answer.answer == location[0]:
            return True
        label = location[1]
    if label is None or answer.answer is None:
        return answer.status == "unknown" and (label is None or key(label) == "unknown")
    return label == answer.answer or plain(answer.answer) == plain(label)


def kind_of(item: Item) -> tuple[int, str]:
    """The column that a question counts in, with its rank among the columns."""
    return _kind(item.question)


@lru_cache(maxsize=1 << 10)
def _kind(question: str) -> tuple[int, str]:
    if (shape := outline(question)) is None:
        return _OTHER, "other"
    if not shape.order:
        return (-1, "memory") if shape.in_the_past else (0, "reality")
    named = shape.order <= len(_ORDINALS)
    return shape.order, f"{_ORDINALS[shape.order - 1]}_order" if named else f"order_{shape.order}"


def belief_of(item: Item, reader: Reader = "auto") -> Belief | None:
    """The file's own mark or, failing that, whether the label differs from the real answer."""
    if item.belief is not None:
        return item.belief
    reality = true_answer(
        Tracker(reader=reader).story(item, EVERYDAY.name), item.question, item.choices
    )
    if reality.status != "answered":
        return None
    return "true" if is_correct(item, reality) else "false"


def row_of(item: Item, reader: Reader = "auto") -> Belief | None:
    """The row of the table that a question counts in, if it is about a belief."""
    return belief_of(item, reader) if 0 < kind_of(item)[0] < _OTHER else None


Outcome = tuple[Item, Answer, Belief | None]


def answered(answerer: Answerer, items: Sequence[Item], reader: Reader) -> list[Outcome]:
    """Each item with its answer and its row. The tracker finds both while the story is at hand."""
    if isinstance(answerer, Tracker):
        return [
            (item, answer, row_of(item, reader))
            for group in answerer.prepared(items)
            for item, answer in zip(group, answerer.answer(group), strict=True)
        ]
    pairs = zip(items, answerer.answer(items), strict=True)
    return [(item, answer, row_of(item, reader)) for item, answer in pairs]


class Scorer:
    """Takes one answer at a time, and keeps only its outcome."""

    _ALL = (-2, "all")

    def __init__(self, by: Sequence[str] = ()) -> None:
        self._stories: dict[int, int] = {}
        self._cells: defaultdict[tuple[str, tuple[int, str]], list[int]] = defaultdict(list)
        """Each outcome is twice the story's number, plus 1 if it was right."""
        self._unreadable = self._with_unread = 0
        self._rules: dict[str, None] = {}
        self._groups: dict[str, dict[str, list[tuple[int, bool]]]] = {name: {} for name in by}

    def add(self, item: Item, answer: Answer, correct: bool, belief: Belief | None) -> None:
        story = self._stories.setdefault(hash(item.sentences), len(self._stories))
        kind, outcome = kind_of(item), 2 * story + correct
        for row in ("overall", f"{belief}_belief") if belief else ("overall",):
            self._cells[row, self._ALL].append(outcome)
            self._cells[row, kind].append(outcome)
        for name, groups in self._groups.items():
            groups.setdefault(cell_of(item, name) or BLANK, []).append((story, correct))
        self._unreadable += answer.status == "unreadable"
        self._with_unread += bool(answer.unread)
        self._rules[answer.rules] = None

    def report(self) -> Report:
        cells = self._cells
        columns = sorted({column for _, column in cells})
        failed = {outcome // 2 for outcome in cells["overall", self._ALL] if not outcome % 2}
        return Report(
            table={
                row: {
                    kind[1]: tally((outcome // 2, outcome % 2 == 1) for outcome in cells[row, kind])
                    for kind in columns
                    if (row, kind) in cells
                }
                for row in ("overall", "true_belief", "false_belief")
            },
            joint=tally((story, story not in failed) for story in self._stories.values()),
            unreadable=self._unreadable,
            with_unread=self._with_unread,
            rules=tuple(self._rules),
            by={
                name: {value: tally(groups[value]) for value in sorted(groups, key=_natural)}
                for name, groups in self._groups.items()
            },
        )


def score(items: Sequence[Item], answers: Sequence[Answer]) -> Report:
    scorer = Scorer()
    for item, answer in zip(items, answers, strict=True):
        scorer.add(item, answer, is_correct(item, answer), row_of(item))
    return scorer.report()


def tally(outcomes: Iterable[tuple[int, bool]]) -> Score:
    """Score (story, right) pairs. Questions on one story tend to fail together, so count less."""
    pairs = list(outcomes)
    asked = Counter([story for story, _ in pairs])
    right = Counter([story for story, correct in pairs if correct])
    total, correct_count = asked.total(), right.total()
    rate = correct_count / total
    variance = sum((right[story] - rate * count) ** 2 for story, count in asked.items()) / total**2
    # The number of independent questions that would have this variance.
    size = min(total, rate * (1 - rate) / variance) if variance > 1e-18 else len(asked)
    centre = (rate + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * math.sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return Score(correct_count, total, (max(0.0, centre - half), min(1.0, centre + half)))
