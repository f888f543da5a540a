"""The network weighs each clause by itself. Make what it finds of one topic agree as a whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sallyanne.english.topics import value_in
from sallyanne.english.words import key
from sallyanne.minds import events
from sallyanne.reader.bearings import Bearing
from sallyanne.reader.overlap import content
from sallyanne.reader.parts import Part, Passage

LIKELY = 0.5
_ASIDE = 0.4
"""Enough to put a clause below `LIKELY`, and yet leave it as a last resort."""
_ECHO = 3
"""How many times better the odds of a clause are if its value is that of another likely one."""


def reconciled(found: Sequence[Bearing], passages: Sequence[Passage], topic: str) -> list[Bearing]:
    found = _echoed(_in_order_of_time(_spelled_alike(found), passages))
    parts = [passages[each.passage].parts[each.part] for each in found]
    return _seen_through(_on_topic(found, parts, topic), parts)


def _spelled_alike(found: Sequence[Bearing]) -> list[Bearing]:
    """A value that only shortens an earlier one, as "tin" does "blue tin", is that one."""
    values: list[str] = []
    for bearing in found:
        earlier = [
            value for value, each in zip(values, found, strict=False) if each.chance > LIKELY
        ]
        value = value_in(earlier, bearing.value)
        longer = {each for each in earlier if each.endswith(f" {value}") and content(value)}
        is_short = value not in earlier and len(longer) == 1 and not _is_denied(*longer)
        values.append(longer.pop() if is_short else value)
    return [replace(each, value=value) for each, value in zip(found, values, strict=True)]


def _in_order_of_time(found: Sequence[Bearing], passages: Sequence[Passage]) -> list[Bearing]:
    """In "she sat down after closing the door", the second clause happened first."""

    def time(bearing: Bearing) -> tuple[int, float]:
        text = passages[bearing.passage].parts[bearing.part].text
        is_earlier = text.startswith(("after ", "having "))
        return bearing.passage, bearing.part - 1.5 * is_earlier

    return sorted(found, key=time)


def _echoed(found: Sequence[Bearing]) -> list[Bearing]:
    """The network is shy of a clause that only repeats a value, as "Make it noon" does."""
    likely = Counter(key(each.value) for each in found if each.chance > LIKELY)
    return [
        replace(each, chance=_ECHO * each.chance / (1 + (_ECHO - 1) * each.chance))
        if likely[key(each.value)] > (each.chance > LIKELY)
        else each
        for each in found
    ]


def _seen_through(found: Sequence[Bearing], parts: Sequence[Part]) -> list[Bearing]:
    """A sign that is told of again is no news to those who have since seen that it is wrong."""
    wiser: dict[str, set[str]] = {}
    result = []
    for each, part in zip(found, parts, strict=True):
        if each.chance >= LIKELY and each.manner == "sign":
            doubters = wiser.setdefault(each.value, set())
            each = replace(each, doubters=tuple(sorted({*each.doubters, *doubters})))
        elif each.chance >= LIKELY and each.manner == "fact":
            for value in wiser.keys() - {each.value}:
                wiser[value].update(part.witnesses, part.secret)
        result.append(each)
    return result


def _on_topic(found: Sequence[Bearing], parts: Sequence[Part], topic: str) -> list[Bearing]:
    """A clause that moves only some other thing is less likely to bear, if the story is seen to
    move the thing that is asked about."""
    wanted = content(topic)
    moved = [[e.thing for e in part.events if isinstance(e, events.Move)] for part in parts]
    if not any(wanted & content(thing) for things in moved for thing in things):
        return [*found]
    result = []
    for each, part, things in zip(found, parts, moved, strict=True):
        named, said = content(" ".join(things)) - content(each.value), content(part.text)
        is_stated = bool(named & said) and content(each.value) <= said
        is_other = is_stated and wanted.isdisjoint(named | said - content(" ".join(part.witnesses)))
        result.append(replace(each, chance=each.chance * _ASIDE) if is_other else each)
    return result


def _is_denied(value: str) -> bool:
    return value.split()[0].lower() in ("no", "not", "never")
