"""Cut a text into the story's own sentences."""

import re
import unicodedata

_NUMBER = re.compile(r"\d+[.):]?\s+")
_BULLET = re.compile(r"[-*•]\s+")
_HEADING_OR_RULE = re.compile(r"#+\s|[-*_=~# ]*$")
_BREAK = re.compile(r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)(?:(?<=[.!?])|(?<=[.!?]\"))\s+")
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\ufeff\u200b")


def tidy(text: str) -> str:
    """One space between words, straight quotes and composed accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(text.split())


def split(text: str) -> tuple[str, ...]:
    """The sentences of a story, without line numbers, bullets, headings, rules or a prompt."""
    lines = [line for line in map(tidy, text.splitlines()) if not _HEADING_OR_RULE.match(line)]
    lines = _unwrap(lines) if (numbered := _numbered(lines)) is None else numbered
    return tuple(sentence for line in lines for sentence in _BREAK.split(line) if sentence)


def _numbered(lines: list[str]) -> list[str] | None:
    """In a story numbered from 1, whatever stands before line 1 is a title or a prompt."""
    marks = [(index, mark) for index, line in enumerate(lines) if (mark := _NUMBER.match(line))]
    numbers = [mark[0].rstrip(" .):") for _, mark in marks]
    if numbers[:2] != ["1", "2"] and not (numbers == ["1"] and len(lines) == 1):
        return None
    body = lines[marks[0][0] :]
    return [line[mark.end() :] if (mark := _NUMBER.match(line)) else line for line in body]


def _unwrap(lines: list[str]) -> list[str]:
    """Rejoin hard-wrapped prose. A line break ends a sentence unless one plainly runs over it."""
    is_prose = any(_BREAK.search(line) for line in lines)
    joined: list[str] = []
    for line in lines:
        if bullet := _BULLET.match(line):
            joined.append(line[bullet.end() :])
        elif joined and _runs_on(joined[-1], line, is_prose):
            joined[-1] += " " + line
        else:
            joined.append(line)
    return joined


def _runs_on(before: str, line: str, is_prose: bool) -> bool:
    if before.rstrip('"').endswith((".", "!", "?")):
        return False
    if line[0].islower() and line.endswith(".") and before[0].isupper():
        return True
    return is_prose and (line[0].islower() or bool(_BREAK.search(before)))
