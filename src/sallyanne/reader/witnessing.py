"""Find a story's people, and who witnessed each clause."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from sallyanne.english.names import Names
from sallyanne.english.words import GRAMMAR
from sallyanne.minds.events import Arrive, Event, Leave
from sallyanne.reader.encoder import Array
from sallyanne.reader.happenings import happenings
from sallyanne.reader.network import Arrays, network, sigmoid, softmax
from sallyanne.reader.parts import Part, Passage, part_at
from sallyanne.reader.people import core, is_new
from sallyanne.reader.pieces import OVERLAP, fitting, pieces, size
from sallyanne.reader.windows import LONGEST, Tokens, Window

_SMALL_CAST = 12
"""With more people than this, a window follows only those whom it names or who were just there."""
_READ_AGAIN = 2
"""The next window reads this many passages anew, as what follows may change who witnessed them."""
_IDLE, _FAINT = 0.9, 0.25
_LITTLE = re.compile(r"\b(?:of|like|and|for|by)\b|'[st]\b")
_CAUTION = np.log(np.array([2, 1, 1, 1], np.float32))
"""A turn that reaches the wrong person does twice the harm of one that misses a hearer."""
_UNREAD = 0.51
"""Worse than a toss-up, which the network itself never is."""


def read(
    new: Sequence[Passage],
    before: Sequence[Passage] = (),
    *,
    people: Sequence[str] = (),
    cast: Sequence[str] = (),
    unmet: Sequence[str] = (),
) -> list[Passage]:
    """`new`, with its parts and people filled in.

    The witnesses of the passages `before` are taken as given. `people` are all who are known so
    far, and `cast` those who are there from the first line. The `unmet` among the people are
    followed only from the first window that names them: the network could only guess before.
    """
    owners, waiting = [], []
    before = [passage for passage in before if not _is_thought(passage)]
    for index, passage in enumerate(new):
        for _, piece in (
            () if _is_thought(passage) else pieces(replace(passage, parts=(), people=()))
        ):
            owners.append(index)
            waiting.append(piece)
    sizes, known, done = [*map(size, waiting)], [*dict.fromkeys([*cast, *people])], list[Passage]()
    with _progress(sum(sizes)) as advance:
        while (start := len(done)) < len(waiting):
            context = _context([*before, *done[-OVERLAP:]])
            count = fitting(sizes[start : start + LONGEST], LONGEST - sum(map(size, context)))
            window = Window([*context, *waiting[start : start + count]])
            unmet = [*compress(unmet, window.names(unmet).sum(0) == 0)]
            found = _read(window, len(context), [p for p in known if p not in unmet], cast)
            if start + count < len(waiting):
                found = found[: max(count - _READ_AGAIN, (count + 1) // 2)]
            done += found
            known += [person for passage in found for person in passage.people]
            advance(sum(sizes[start : len(done)]))
    whole = [
        replace(p, parts=(Part(p.text, p.audience or ()),) * _is_thought(p), people=()) for p in new
    ]
    names = Names()
    for passage in before:
        _respelled(passage, names)
    for index, piece in zip(owners, done, strict=True):
        so_far = whole[index]
        parts, found_people = so_far.parts + _respelled(piece, names), so_far.people + piece.people
        whole[index] = replace(so_far, parts=parts, people=found_people)
    return whole


def _is_thought(passage: Passage) -> bool:
    """One that markup has set apart. The network would take the next words for private too."""
    return passage.speaker is not None and passage.audience == (passage.speaker,)


def _respelled(passage: Passage, names: Names) -> tuple[Part, ...]:
    return tuple(replace(p, events=tuple(map(names.respelled, p.events))) for p in passage.parts)


def _context(before: Sequence[Passage]) -> list[Passage]:
    """The last few passages, with at least one whose witnesses show who is in the scene."""
    latest = [replace(p, text=[*pieces(p)][-1][1].text) for p in before[-OVERLAP // 4 :]]
    kept = latest[len(latest) - fitting([*map(size, reversed(latest))], OVERLAP) :]
    if all(passage.audience is not None for passage in kept):
        shown = [passage for passage in before if passage.audience is None and passage.parts]
        return _context(shown[-1:]) + kept if shown else kept
    return kept


def _read(window: Window, context: int, known: list[str], cast: Sequence[str]) -> list[Passage]:
    """The window's passages but for the first `context`, which have been read."""
    new, words = window.passages[context:], network().words(window)
    stated = [name for each in new for name in (each.speaker, *(each.audience or ())) if name]
    people = _followed(window, known, cast)
    people += [name for name in dict.fromkeys(stated) if name not in people]
    found, kept = names_in(window, words), list[str]()
    for name in sorted(found, key=len, reverse=True):
        if is_new(name, [*known, *people, *kept]):
            kept.append(name)
    people += sorted(kept, key=found.index)
    names = window.names(people)
    firsts = {
        person: window.clauses[window.clause_of[column.argmax()]].passage
        for person, column in zip(people, names.T, strict=True)
    }

    followed = people or [""]  # The network follows at least one person.
    out = network().head(
        "witnesses",
        tokens=words["tokens"],
        names=names if people else np.zeros((len(window.ids), 1), np.float32),
        members=window.members,
        facts=window.facts(followed, () if context else cast, _given(window, followed, known)),
    )
    events, stances = happenings(window, out, people), softmax(out["stances"])
    parts: list[list[Part]] = [[] for _ in window.passages]
    for index, (at, start, end) in enumerate(window.clauses):
        passage = window.passages[at]
        part = _witnessed(passage, passage.text[start:end], people, stances[: len(people), index])
        part = _with_doer(part, events[index]) if passage.audience is None else part
        is_idle = bool(sigmoid(out["idle"][index]) > _IDLE) and not events[index]
        part = replace(part, events=tuple(events[index]), idle=is_idle)
        if _is_foreign(passage.text) and not passage.speaker:
            part = replace(part, events=(), idle=False, doubts=dict.fromkeys(people, _UNREAD))
        if parts[at] and passage.speaker:
            parts[at][-1] = _as_tagged(parts[at][-1], part)
        parts[at].append(part)
    met = sorted(
        (p for p in people if p not in known), key=lambda p: names[:, people.index(p)].argmax()
    )
    return [
        replace(
            passage,
            parts=tuple(parts[at]),
            people=tuple(p for p in met if _first_part_of(p, parts, firsts, context) == at),
        )
        for at, passage in enumerate(new, context)
    ]


def _as_tagged(quotation: Part, tag: Part) -> Part:
    """Words in quotation marks reach no further than the "she whispers to Bo" that follows them."""
    if not (quotation.text.endswith('"') and tag.text[:1].islower() and tag.witnesses[1:]):
        return quotation
    return replace(quotation, witnesses=tuple(p for p in quotation.witnesses if p in tag.witnesses))


def _with_doer(part: Part, events: Sequence[Event]) -> Part:
    """Nobody misses a clause that tells only of their own coming or going."""
    doers = {each.person if isinstance(each, Arrive | Leave) else None for each in events}
    if len(doers) != 1 or (doer := doers.pop()) in (None, *part.witnesses, *part.secret):
        return part
    distracted = tuple(person for person in part.distracted if person != doer)
    return replace(part, witnesses=(*part.witnesses, str(doer)), distracted=distracted)


def _is_foreign(text: str) -> bool:
    """The network knows only English, and does not know that. Other text has none of its
    little words, and is long for that, or in other letters, or breaks into many tokens."""
    words = re.findall(r"[^\W\d]+", text)
    common = [word for word in words if not word.istitle()]
    if _LITTLE.search(text) or any(word.lower() in GRAMMAR and word[1:] for word in words):
        return False
    if len(common) > 5 or not "".join(common).isascii():
        return True
    rates = ((len(Tokens(" ".join(each)).ids) - 2) / len(each) for each in (words, common))
    return len(common) > 1 and min(rates) > 1.5


def _first_part_of(person: str, parts: list[list[Part]], named: dict[str, int], start: int) -> int:
    """The first new passage that names someone, or that they have anything to do with."""
    for at in range(start, named[person]):
        if any(person in (*p.witnesses, *p.secret, *p.distracted) for p in parts[at]):
            return at
    return max(named[person], start)


def names_in(text: Tokens, words: Arrays) -> list[str]:
    """The people whom the network finds named in a text."""
    chances, spans = 1 - softmax(words["person"])[1:-1, 0], list[list[int]]()
    # To follow one person too many costs little, but a faint word must not lengthen a name.
    is_beside = np.convolve(chances > 0.5, [1, 1, 1])[1:-1] > 0
    for token in (np.flatnonzero(chances > np.where(is_beside, 0.5, _FAINT)) + 1).tolist():
        if spans and spans[-1][1] == token - 1:
            spans[-1][1] = token
        else:
            spans.append([token, token])
    found = (core(text.words(first, last).rstrip(".!?")) for first, last in spans)
    return [name for name in dict.fromkeys(found) if name[:1].isalpha()]


def _followed(window: Window, known: list[str], cast: Sequence[str]) -> list[str]:
    if len(known) <= _SMALL_CAST:
        return [*known]
    near = {name for each in window.passages for part in each.parts for name in part.witnesses}
    near |= set() if window.passages[0].parts else set(cast)
    is_named = window.names(known).sum(0)
    return [name for name, named in zip(known, is_named, strict=True) if named or name in near]


def _given(window: Window, people: list[str], known: list[str]) -> Array:
    """An audience that the host stated says nothing of who is in the scene, so it is not given."""
    given = np.zeros((len(people), len(window.clauses)), np.float32)
    for index, (at, start, _) in enumerate(window.clauses):
        passage = window.passages[at]
        if passage.parts and passage.audience is None:
            cut_off = sum(len(part.text) + 1 for part in passage.parts) - 1 - len(passage.text)
            part = passage.parts[part_at(passage, start + max(cut_off, 0))]
            seen = {*part.witnesses, *part.secret}
            given[:, index] = [(1 if name in seen else -1) * (name in known) for name in people]
    return given


def _witnessed(passage: Passage, text: str, people: list[str], stances: Array) -> Part:
    """`stances` is [people, stances]. To perceive and to seem to are decided apart."""
    speaker = (passage.speaker,) if passage.speaker else ()
    if passage.audience is not None:
        return Part(text, tuple(dict.fromkeys((*speaker, *passage.audience))))
    groups: dict[tuple[bool, bool], list[str]] = {(True, True): [*speaker]}
    doubts, of_others = {}, {}
    if speaker:
        stances = softmax(np.log(stances + 1e-9) + _CAUTION)
    for person, (_, openly, secretly, distracted) in zip(people, stances.tolist(), strict=True):
        if person not in speaker:
            perceives, seems = openly + secretly, openly + distracted
            groups.setdefault((perceives > 0.5, seems > 0.5), []).append(person)
            doubts[person], of_others[person] = (
                round(min(p, 1 - p), 2) for p in (perceives, seems)
            )
    keys = ((True, True), (True, False), (False, True))
    witnesses, secret, missing = (tuple(groups.get(key, ())) for key in keys)
    doubts, of_others = ({p: d for p, d in each.items() if d} for each in (doubts, of_others))
    return Part(text, witnesses, secret, missing, doubts=doubts, doubts_of_others=of_others)


@contextmanager
def _progress(tokens: int) -> Iterator[Any]:
    if tokens < 10 * LONGEST or not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=tokens)
        yield lambda done: bar.advance(task, done)
