"""Fit a reader's parts to the pieces of a line, and hold them within what the host has stated."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from sallyanne.conversation.audiences import Piece
from sallyanne.conversation.scene import Scene
from sallyanne.minds.events import actor
from sallyanne.reader.parts import Part, Passage

_QUOTED = re.compile(r'"[^"]*" ?')


def bounded(part: Part, piece: Piece, speaker: str | None, scene: Scene) -> Part:
    """A part of a piece that has no stated audience. A reader may only narrow the scene."""
    barred = piece.barred
    if speaker is None and scene.senses:
        barred = barred.union(*(scene.unseeing(actor(event)) for event in part.events))
    named = {*part.witnesses, *part.secret, *part.distracted, *part.doubts, *part.doubts_of_others}
    out = {p for p in named if p in barred or not scene.allows(p, speaker)}
    if speaker is None:
        return without(part, out)
    part = without(part, out | {speaker})
    return replace(part, witnesses=(speaker, *part.witnesses))


def without(part: Part, people: Container[str]) -> Part:
    """The part, with no doubt that these people miss it and are known to."""
    return replace(
        part,
        witnesses=tuple(p for p in part.witnesses if p not in people),
        secret=tuple(p for p in part.secret if p not in people),
        distracted=tuple(p for p in part.distracted if p not in people),
        doubts={p: doubt for p, doubt in part.doubts.items() if p not in people},
        doubts_of_others={p: d for p, d in part.doubts_of_others.items() if p not in people},
    )


def is_narrated(passage: Passage) -> bool:
    """Whether a turn is told as a story is, with its speech in quotation marks."""
    ends = passage.text[:1] + passage.text[-1:]
    return passage.speaker is not None and '"' in ends and bool(_QUOTED.sub("", passage.text))


def thoughts(text: str, speaker: str | None, parts: Sequence[Part]) -> list[Part]:
    """The narration in a turn that a reader keeps from everyone, though others have the rest."""
    alone = [part for part in parts if (*part.witnesses, *part.secret) == (speaker,)]
    if len(alone) == len(parts) or not is_narrated(Passage(text, speaker)):
        return []
    narration = _QUOTED.sub("\n", text)
    return [part for part in alone if part.text in narration]


def grouped(parts: Sequence[Part], texts: Sequence[str]) -> list[list[Part]] | None:
    """The parts of each text, or None if they were made of other words."""
    groups, rest = [], iter(parts)
    for whole in texts:
        left, group = whole.replace(" ", ""), list[Part]()
        while left or not group:
            part = next(rest, None)
            if part is None or not left.startswith(text := part.text.replace(" ", "")):
                return None
            left = left[len(text) :]
            group.append(part)
        groups.append(group)
    return groups if next(rest, None) is None else None
