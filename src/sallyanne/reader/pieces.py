"""Share a long text out among windows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sallyanne.reader import encoder
from sallyanne.reader.clauses import cut
from sallyanne.reader.parts import Passage
from sallyanne.reader.windows import LONGEST

OVERLAP = 90
"""Tokens that a window repeats from the text before it."""
_LONGEST_PIECE = 600
"""In characters."""


def pieces(passage: Passage) -> Iterator[tuple[int, Passage]]:
    """A passage in stretches that fit a window, each with its place in the passage's text."""
    start = end = 0
    for begins, ends in cut(passage.text) if len(passage.text) > _LONGEST_PIECE else ():
        if ends - start > _LONGEST_PIECE and end:
            yield start, replace(passage, text=passage.text[start:end])
            start = begins
        end = ends
    yield start, replace(passage, text=passage.text[start:])


def size(passage: Passage) -> int:
    return len(encoder.tokenize(f"{passage.speaker or ''}: {passage.text}")[0]) - 2


def fitting(sizes: Sequence[int], room: int) -> int:
    """How many of these, from the first, fit in so many tokens. Always one, if there is one."""
    for count, each in enumerate(sizes):
        if (room := room - each) < 0:
            return max(count, 1)
    return len(sizes)


def spans(sizes: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """For each window: where it starts, where its own passages start, and where it ends."""
    own = 0
    while own < len(sizes):
        start = own - fitting(sizes[max(own - OVERLAP, 0) : own][::-1], OVERLAP)
        end = own + fitting(sizes[own : own + LONGEST], LONGEST - sum(sizes[start:own]))
        yield start, own, end
        own = end
