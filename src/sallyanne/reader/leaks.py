"""Find the lines that a draft reply relies on, in the same words or in others."""

from collections.abc import Sequence

from sallyanne.reader.bearings import bearings
from sallyanne.reader.overlap import nearest
from sallyanne.reader.parts import Passage
from sallyanne.reader.windows import Query

_MISSED, _KNOWN = 800, 400
"""So many characters of each are weighed, whatever the length of the story."""
_LEAKS = 0.5


def relied_on(draft: str, missed: Sequence[str], known: Sequence[str]) -> list[tuple[int, float]]:
    """Indexes into `missed`, with scores. What a `known` line gives as well is no leak."""
    suspects = _scores(draft, missed, _MISSED)
    if max(suspects.values(), default=0) < _LEAKS:
        return []
    excuse = max(_scores(draft, known, _KNOWN).values(), default=0)
    scores = {index: round(score * (1 - excuse), 2) for index, score in suspects.items()}
    return [(index, score) for index, score in scores.items() if score >= _LEAKS]


def _scores(draft: str, lines: Sequence[str], room: int) -> dict[int, float]:
    kept, scores = nearest(draft, lines, room), dict[int, float]()
    if kept:
        for each in bearings(Query.draft(draft), [Passage(lines[n]) for n in kept], ()).bearings:
            scores[kept[each.passage]] = max(each.chance, scores.get(kept[each.passage], 0))
    return scores
