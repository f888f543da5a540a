"""Compare two systems on the same questions. Stories, not questions, are the independent units."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sallyanne.datasets import loading
from sallyanne.datasets.items import Item
from sallyanne.datasets.scoring import Score, Z, cell_of, tally
from sallyanne.errors import SallyanneError

_EXACT_UP_TO = 5000
"""The sum of the stories' gaps beyond which the normal curve stands in for the exact test."""
Key = tuple[tuple[str, ...], str, int]
"""A story, a question, and how often the two have stood before."""


@dataclass(frozen=True, slots=True)
class Comparison:
    a: Score
    b: Score
    stories: int
    only_a: int
    """Questions that A has right and B wrong."""
    only_b: int
    interval: tuple[float, float]
    """95%, for the difference, from its standard error under clustering by story."""
    p: float
    """Two-sided, from swapping the systems within each story at random."""

    @property
    def difference(self) -> float:
        return self.b.accuracy - self.a.accuracy

    def to_dict(self) -> dict[str, object]:
        return {
            "items": self.a.total,
            "stories": self.stories,
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
            "only_a": self.only_a,
            "only_b": self.only_b,
            "difference": round(self.difference, 6),
            "interval": [round(bound, 6) for bound in self.interval],
            "p": self.p,
        }


def compare(first: Path, second: Path) -> Comparison:
    a, b = _outcomes(first), _outcomes(second)
    for path, own, other in ((first, a, b), (second, b, a)):
        if alone := [item for key, (item, _) in own.items() if key not in other]:
            raise SallyanneError(
                f"{path} has {len(alone):,} of {len(own):,} questions that the other file lacks,"
                f" the first on line {alone[0].line}. Make both from the same data file."
            )
    numbers: dict[tuple[str, ...], int] = {}
    return paired([(numbers.setdefault(k[0], len(numbers)), a[k][1], b[k][1]) for k in a])


def paired(outcomes: list[tuple[int, bool, bool]]) -> Comparison:
    """Each outcome is a story's number, and whether A and B were right."""
    asked = Counter(story for story, _, _ in outcomes)
    gaps: Counter[int] = Counter()
    for story, a, b in outcomes:
        gaps[story] += b - a
    stories, mean = len(asked), gaps.total() / len(outcomes)
    squares = sum((gaps[story] - mean * count) ** 2 for story, count in asked.items())
    half = Z * math.sqrt(squares * stories / (stories - 1)) / len(outcomes) if stories > 1 else 2
    return Comparison(
        a=tally((story, a) for story, a, _ in outcomes),
        b=tally((story, b) for story, _, b in outcomes),
        stories=stories,
        only_a=sum(a > b for _, a, b in outcomes),
        only_b=sum(b > a for _, a, b in outcomes),
        interval=(max(-1.0, mean - half), min(1.0, mean + half)),
        p=_sign_flip(gaps.values()),
    )


def _sign_flip(gaps: Iterable[int]) -> float:
    """The chance of a total this far from 0, if each gap were as likely to have the other sign."""
    import numpy as np

    gaps = [gap for gap in gaps if gap]
    total, reach = abs(sum(gaps)), sum(map(abs, gaps))
    if reach > _EXACT_UP_TO:
        return math.erfc(total / math.sqrt(2 * sum(gap**2 for gap in gaps)))
    chances = np.zeros(2 * reach + 1)
    chances[reach] = 1
    for gap in gaps:
        chances = (np.roll(chances, gap) + np.roll(chances, -gap)) / 2
    return min(1.0, float(chances[abs(np.arange(-reach, reach + 1)) >= total].sum()))


def _outcomes(path: Path) -> dict[Key, tuple[Item, bool]]:
    found: dict[Key, tuple[Item, bool]] = {}
    seen: Counter[object] = Counter()
    for row in loading.parse(path, "story=story").rows:
        if isinstance(row, SallyanneError):
            raise row
        correct = (cell_of(row, "correct") or "").lower()
        if correct in ("true", "false", "1", "0"):
            key = row.sentences, row.question
            found[*key, seen[key]] = row, correct in ("true", "1")
            seen[key] += 1
        elif correct:
            raise SallyanneError(f'{path}, line {row.line}: "correct" must be true or false.')
    if not found:
        raise SallyanneError(f'{path} has no column "correct". Make it with eval --predictions.')
    return found
