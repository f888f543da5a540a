"""Cut a passage wherever its audience might change. Too many cuts do no harm."""

import re
from itertools import pairwise

_SURE = re.compile(
    r"""(?<=[.!?;\u2026])["')\]*_]* +|(?<=[)\]*]) +| +(?=[(\[]|\*\w)|(?<=,") +| +(?=")"""
)
_LIKELY = re.compile(
    r"(?<=[,:\u2014\u2013]) +|(?<= -) +"
    r"|(?<!\band)(?<!\bbut) +(?=(?:and|but|then|while|before|after|when|until|so) )"
)
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|St|Prof|[A-Z]|[ap]\.m)\.$")
_FEWEST_WORDS = 3
_MOST_WORDS = 40


def cut(text: str) -> list[tuple[int, int]]:
    """The start and end of each clause. Only spaces lie between them."""
    sure = [
        found.end()
        for found in _SURE.finditer(text)
        if not _TITLE.search(text[max(found.start() - 6, 0) : found.start()])
        and (text[found.end() : found.end() + 1] != '"' or text[found.start() - 1] in ".!?,:")
    ]
    starts = [
        start
        for begin, end in pairwise([0, *sure, len(text)])
        for start in _within(text, begin, end)
    ]
    spans = [(a, a + len(text[a:b].rstrip())) for a, b in pairwise([*starts, len(text)])]
    return [(start, end) for start, end in spans if start < end] or [(0, len(text))]


def _within(text: str, begin: int, end: int) -> list[int]:
    likely = {found.end() for found in _LIKELY.finditer(text, begin, end)}
    words = [found.start() + begin for found in re.finditer(r"\S+", text[begin:end])]
    starts, last = [begin], 0
    for index, at in enumerate(words):
        is_long = min(index - last + 1, len(words) - index) >= _FEWEST_WORDS
        if (at in likely and is_long) or index - last >= _MOST_WORDS:
            starts.append(at)
            last = index
    return starts
