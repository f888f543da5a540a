"""Find the clauses that give a value to the topic of a question, and whose mind it asks about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sallyanne.reader.labels import MANNERS
from sallyanne.reader.network import Arrays, best_span, network, sigmoid, softmax
from sallyanne.reader.overlap import nearest
from sallyanne.reader.parts import Passage, part_at
from sallyanne.reader.pieces import pieces, size, spans
from sallyanne.reader.windows import Query, Window

_SEARCHED = 12_000
"""Of a longer story, only so many characters are searched: those nearest the query in wording."""
FAINT = 0.02


@dataclass(frozen=True, slots=True)
class Outcome:
    """How the question is answered for someone whose belief rests on a certain clause."""

    yes: float
    choices: tuple[float, ...]
    """The chance of each. What they leave of 1 is the chance that none fits."""


@dataclass(frozen=True, slots=True)
class Bearing:
    passage: int
    part: int
    chance: float
    value: str
    manner: str
    speaker: str | None
    doubters: tuple[str, ...]
    outcome: Outcome
    value_chance: float
    """That the value is in those words, or in words that overlap them."""
    manner_chance: float

    @property
    def held(self) -> str | None:
        """What its witnesses take the value to be."""
        return None if self.manner == "gone" else self.value


@dataclass(frozen=True, slots=True)
class Asked:
    """What the network makes of a query."""

    bearings: tuple[Bearing, ...]
    """In the order of the story."""
    nothing: Outcome
    """For someone who witnessed none of them."""
    thinkers: tuple[tuple[str, float], ...]
    """The likeliest person at each depth of a chain, with their chance."""
    depth: int
    is_yes_or_no: bool
    is_about_start: bool
    depth_chance: float

    @property
    def chain(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.thinkers[: self.depth])


def bearings(query: Query, passages: Sequence[Passage], people: Sequence[str]) -> Asked:
    found: list[Bearing] = []
    readings = []
    for window, places, own in _windows(query, passages):
        is_named = window.names(people).sum(0) + query.names(people).sum(0)
        near = [name for name, named in zip(people, is_named, strict=True) if named]
        out = network().bearings(window, query, near or [""])
        chances, before = sigmoid(out["bears"]), len(found)
        for index in np.flatnonzero(chances > FAINT):
            at, start, _ = window.clauses[index]
            if at >= own:
                passage, offset = places[at]
                part = part_at(passages[passage], offset + start)
                found.append(_bearing(window, out, int(index), near, passage, part))
        readings.append((max((each.chance for each in found[before:]), default=0), out, near))
    _, out, near = max(readings, key=lambda reading: reading[0])
    forms, depths = sigmoid(out["form"][:2]), softmax(out["form"][2:])
    thinkers = tuple(
        (near[row.argmax()], float(row.max())) for row in softmax(out["chain"]) if near
    )
    is_yes_or_no, is_about_start = (forms > 0.5).tolist()
    depth, chance = int(depths.argmax()), float(np.maximum(forms, 1 - forms).prod() * depths.max())
    nothing = _outcome(out, -1)
    return Asked(tuple(found), nothing, thinkers, depth, is_yes_or_no, is_about_start, chance)


def _bearing(
    window: Window, out: Arrays, clause: int, people: list[str], passage: int, part: int
) -> Bearing:
    manner = MANNERS[int(out["manners"][clause].argmax())]
    speaker, doubters = None, list[str]()
    if manner == "claim" and people:
        speaker = people[int(out["speakers"][clause].argmax())]
    if manner in ("claim", "sign") and people:
        doubters = [people[n] for n in np.flatnonzero(out["doubters"][clause] > 0)]
    first, last = best_span(pointers := out["values"][:, clause])
    alike = np.isin(window.ids, window.ids[first : last + 1])
    return Bearing(
        passage,
        part,
        float(sigmoid(out["bears"][clause])),
        window.words(first, last).rstrip(".!?"),
        manner,
        speaker,
        tuple(doubters),
        _outcome(out, clause),
        float((softmax(pointers)[:, : len(alike)] @ alike).max()),
        float(softmax(out["manners"][clause]).max()),
    )


def _outcome(out: Arrays, row: int) -> Outcome:
    choices = softmax(out["choices"][row])[1:].tolist()
    return Outcome(float(sigmoid(out["yes"][row])), tuple(choices))


def _windows(
    query: Query, passages: Sequence[Passage]
) -> Iterator[tuple[Window, list[tuple[int, int]], int]]:
    """Each with the passage and offset of its pieces, and how many of them it only repeats."""
    searched = nearest(query.text, [passage.text for passage in passages], _SEARCHED, around=2)
    cut = [((n, offset), piece) for n in searched for offset, piece in pieces(passages[n])]
    places, texts = [place for place, _ in cut], [piece for _, piece in cut]
    for start, own, end in spans([*map(size, texts)]):
        yield Window(texts[start:end]), places[start:end], own - start
