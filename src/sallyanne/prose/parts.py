"""Cut a sentence into parts that different people may have perceived."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sallyanne.english.words import GRAMMAR
from sallyanne.prose import lexicon
from sallyanne.prose.frames import WORD, Frame

_JOINT = re.compile(r"(?:[,;:] |\b)(?:(?:and|but|then|while|before|after) )+|[,;] ")
_THEN = re.compile(r"(?:, | and | but )+then |; ")
_QUOTED = re.compile(r'"[^"]*"')


class Part(NamedTuple):
    text: str
    """A sentence of its own."""
    start: int
    """The word at which it starts."""
    is_inner: bool
    """Whether it goes on in someone's head."""


def cut(sentence: str, frames: Sequence[Frame], doer: Callable[[Frame], str | None]) -> list[Part]:
    """A part begins at the last conjunction or comma before each event and each thought."""
    words = list(WORD.finditer(sentence))
    unquoted = _QUOTED.sub(lambda quote: "_" * len(quote[0]), sentence)
    speech = [frame.position for frame in frames if frame.kind == "say"]
    inner = {
        index
        for index, word in enumerate(words)
        if word[0].lower() in lexicon.INNER and unquoted[word.start()] != "_"
    }
    anchors = sorted(inner | {frame.position for frame in frames})
    subjects = {frame.position: [who.position for who in frame.all("who")] for frame in frames}
    joints: dict[int, int] = {}
    for before, anchor in zip([-1, *anchors], anchors, strict=False):
        if before < 0 and anchor not in inner:
            continue
        anchor = min([anchor, *(at for at in subjects.get(anchor, ()) if at > before)])
        before = max(before, 0)
        if found := list(_JOINT.finditer(unquoted, words[before].start(), words[anchor].start())):
            joints[found[-1].end()] = found[-1].start()
    if inner:
        joints |= {j.end(): j.start() for j in _THEN.finditer(unquoted, words[min(inner)].end())}
    starts = [0, *sorted(joints)]
    ends = [*(joints[start] for start in starts[1:]), len(sentence)]
    parts: list[Part] = []
    for start, end in zip(starts, ends, strict=True):
        inside = [index for index, word in enumerate(words) if start <= word.start() < end]
        if not sentence[start:end].strip(" ,;") or not inside:
            continue
        text, first = sentence[start:end].strip(" ,;"), words[inside[0]][0]
        if parts and first.islower() and first not in GRAMMAR | lexicon.NOBODY:
            subject = next((f for f in frames if f.position in inside), Frame(""))
            text = f"{doer(subject) or ''} {text}".strip()
        # What someone says that they think is said, not thought.
        spoken_from = min((at for at in speech if at in inside), default=len(words))
        is_inner = any(index in inner and index < spoken_from for index in inside)
        parts.append(
            Part(f"{text[0].upper()}{text[1:]}{'.' * (end < len(sentence))}", inside[0], is_inner)
        )
    return parts if parts[1:] else [Part(sentence, 0, any(part.is_inner for part in parts))]
