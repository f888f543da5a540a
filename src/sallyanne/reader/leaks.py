"""Find the lines that a draft reply relies on, in the same words or in others."""

from collections.abc import Mapping

from sallyanne.reader.bearings import bearings
from sallyanne.reader.overlap import content, nearest
from sallyanne.reader.parts import SURE, Passage
from sallyanne.reader.windows import Query

_MISSED, _KNOWN = 700, 450
"""So many characters of each are weighed, whatever the length of the story."""
_LEAKS = 0.75
_AS_WELL = 0.85
"""A known line explains a draft if it scores this share of a missed one's score."""
_QUOTED = 3
"""So many words that only one missed line has are a leak, whatever the network makes of them."""
_HINTED = 0.25
"""With this score, one word fewer will do. A greeting has less."""


def relied_on(
    draft: str, missed: Mapping[int, Passage], known: Mapping[int, Passage]
) -> dict[int, float]:
    """The numbers of missed lines, with scores. What a known line gives as well is no leak."""
    shown = sorted(
        (number, lines is missed)
        for lines, room in ((missed, _MISSED), (known, _KNOWN))
        for number in _nearest(draft, lines, room)
    )
    passages = [(missed if is_missed else known)[number] for number, is_missed in shown]
    speakers = [*dict.fromkeys(each.speaker for each in passages if each.speaker)]
    scores, excuse = dict[int, float](), 0.0
    for each in bearings(Query.draft(draft), passages, speakers).bearings:
        number, is_missed = shown[each.passage]
        if is_missed:
            scores[number] = max(each.chance, scores.get(number, 0))
        else:
            excuse = max(each.chance, excuse)
    least = max(_LEAKS, excuse / _AS_WELL)
    new = content(draft).difference(*(content(each.text) for each in known.values()))
    new -= content(" ".join(speakers))
    quoted = {
        n: SURE
        for n, is_missed in shown
        if is_missed
        if len(new & content(missed[n].text)) >= _QUOTED - (scores.get(n, 0) >= _HINTED)
    }
    return quoted | {number: score for number, score in scores.items() if score >= least}


def _nearest(draft: str, lines: Mapping[int, Passage], room: int) -> list[int]:
    numbers = [*lines]
    return [numbers[n] for n in nearest(draft, [each.text for each in lines.values()], room)]
