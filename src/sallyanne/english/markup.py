"""Part a model's private markup from its public words, by the table in `markup.toml`."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sallyanne.english import words
from sallyanne.errors import SallyanneError
from sallyanne.files import parse_json

_MAY_BE_MARKED = re.compile(r"[<\[{`◁:#💭]|\(\(|/[*/]|&lt;|^analysis|^Thinking")
_FENCE = re.compile(r"^```\w* ?| ?```$")


class Span(NamedTuple):
    text: str
    is_hidden: bool = False


class _Block(NamedTuple):
    open: re.Pattern[str]
    close: re.Pattern[str]
    lone: bool
    closed: bool


_table = cache(lambda: words.load("markup.toml"))


def _compiled(form: str) -> re.Pattern[str]:
    lists = _table()["lists"]
    filled = re.sub(r"\{([a-z]+)\}", lambda name: f"(?:{'|'.join(lists[name[1]].split())})", form)
    return re.compile(filled.replace("\n", ""), re.IGNORECASE | re.DOTALL)


@cache
def form(name: str) -> re.Pattern[str]:
    return _compiled(_table()["forms"][name])


@cache
def directions() -> list[tuple[str, re.Pattern[str]]]:
    table = _table()["directions"]
    return [(kind, _compiled(each)) for kind, forms in table.items() for each in forms]


@cache
def _blocks() -> list[_Block]:
    return [
        _Block(_compiled(row["open"]), _compiled(row["close"]), "lone" in row, "closed" in row)
        for row in _table()["blocks"]
    ]


def spans(text: str, *, strict: bool = False) -> list[Span]:
    """A turn's hidden and public stretches, in order. The public ones lose their wrapping."""
    if not _MAY_BE_MARKED.search(text):
        return [Span(text)]
    found: list[Span] = []
    at = 0
    for start, end, _ in (*_hidden(text), (len(text), len(text), None)):
        found += _reply(" ".join(form("wrapping").sub(" ", text[at:start]).split()), strict)
        found.append(Span(text[start:end].strip(), True))
        at = end
    return [span for span in found if span.text]


def enclosed(text: str) -> Iterator[tuple[int, int]]:
    """Where a whole text has tags or comments, which may run over its lines."""
    if "</" in text or "[/" in text or "-->" in text:
        blocks = [block for block in _blocks() if block.lone or block.open.match("<!--")]
        yield from ((start, end) for start, end, whole in _hidden(text, blocks) if whole)


def _hidden(text: str, blocks: list[_Block] | None = None) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each block, and whether it has both of its marks."""
    marks = [
        (found.start(), is_close, found, block)
        for block in blocks or _blocks()
        if not block.closed or block.close.search(text)
        for is_close, mark in enumerate((block.open, block.close)[: 1 + block.lone])
        for found in mark.finditer(text)
    ]
    at = 0
    for start, is_close, found, block in sorted(marks, key=lambda mark: mark[:2]):
        if start >= at:
            end = found.end() if is_close else _end(text, found, block)
            yield at if is_close else start, end or len(text), bool(end and not is_close)
            at = end or len(text)


def _end(text: str, opening: re.Match[str], block: _Block) -> int | None:
    """A tag may hold others of its own name."""
    tag, at, depth = _tag(opening), opening.end(), 1
    for close in block.close.finditer(text, at):
        if _tag(close) == tag:
            inner = block.open.finditer(text, at, close.start()) if tag else ()
            at, depth = close.end(), depth - 1 + sum(_tag(each) == tag for each in inner)
            if not depth:
                return at
    return None


def _tag(mark: re.Match[str]) -> str:
    return mark.groupdict().get("tag", "").lower()


def _reply(text: str, strict: bool) -> list[Span]:
    """A JSON reply with a private key is cut by its keys, or hidden whole if it is damaged."""
    start = text.find("```" if "```" in text else "{")
    if start < 0 or not form("broken_reply").match(text[start:]):
        return [Span(text)]
    try:
        data = parse_json(_FENCE.sub("", text[start:]))
    except SallyanneError:
        return [Span(text[:start].strip()), Span(text[start:], True)]
    return [Span(text[:start].strip()), *_values("", data, strict)]


def _values(key: str, value: object, strict: bool) -> Iterator[Span]:
    is_private = bool(form("reply_key").search(key))
    if isinstance(value, dict) and not is_private:
        for name, inner in value.items():
            yield from _values(name, inner, strict)
    elif isinstance(value, list) and not is_private:
        for inner in value:
            yield from _values(key, inner, strict)
    elif value not in (None, ""):
        text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
        if form("spoken_key").fullmatch(key):
            yield from spans(text, strict=strict)
        else:
            yield Span(f"{key}: {text}", is_private or strict)
