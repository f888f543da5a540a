"""Cut a text into the story's own lines: its sentences, or in a transcript its turns."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from sallyanne import limits
from sallyanne.english.layouts import as_turns
from sallyanne.english.markup import enclosed
from sallyanne.english.patterns import match_sentence
from sallyanne.english.turns import direction, turn

_NUMBER = re.compile(r"\(?\d+[.):]?\s+")
_BULLET = re.compile(r"[-*•◦▪·§\u2013\uf0a7\uf0b7]\s+|o (?=[A-Z])")
_HEADING_OR_RULE = re.compile(r"#+\s|[-*_=~# ]*$|title:|```", re.I)
_STOP = re.compile(r"(?<=[.!?])[\"')\]*]{0,2} |(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Mx|Dr|St|Prof|Capt|Sgt|Rev|Lt|vs|e\.g|i\.e|mrs?|dr)\.$")
_TRAILS_OFF = re.compile(r"(?:\.\.|\b[ap]\.m|etc|\bNo)\.$|[.!?][\"']$")
_SAID = re.compile(
    r"(?:\w+ ){1,2}(?:ask|sa[iy]|call|shout|whisper|cri|repli|exclaim|yell)\w*(?:\.|, (?!\"))"
)
_PLAIN = str.maketrans(
    "\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb", '\'\'"""""', "\ufeff\u200b\u00ad"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_HELD = re.compile("\ue000(\\d+)\ue001")
_STRUCK = re.compile(r"~~(?=[^\s~])[^~\n]+~~")
_BROKEN = re.compile(r"([^\W\d_]{1,30})- *\r?\n *([a-z]{2,30})")
_UNSTOPPED = re.compile(r"\bthe \w+ (?=[A-Z]\w* (?:\w+ ){1,2}(?:in )?the )")
_LONGEST_QUOTE = 600


def tidy(text: str) -> str:
    """One space between words, straight quotes and composed accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join((_COLOUR.sub("", text) if "\x1b" in text else text).split())


def split(text: str) -> tuple[str, ...]:
    """The lines of a story, without line numbers, bullets, titles, rules or a prompt."""
    limits.check(len(text), limits.STORY, "The story", "characters", "Cut it into parts.")
    bare, held = _without_markup(_as_shown(text))
    lines = as_turns([tidy(line) for line in bare.strip().splitlines()])
    lines = [line for line in _untitled(lines) if not _HEADING_OR_RULE.match(line)]
    lines = _unwrap(lines) if (numbered := _numbered(lines)) is None else numbered
    found = tuple(part for line in lines for part in _cut(line))
    if held:
        found = tuple(_HELD.sub(lambda mark: held.get(mark[1], ""), line) for line in found)
    if len(text) > limits.LINE:
        for number, line in enumerate(found, 1):
            limits.check(len(line), limits.LINE, f"Line {number}", "characters", "Break it up.")
    return found


def sentences(line: str) -> Iterator[str]:
    """The sentences of one paragraph. A quotation stays whole, with whoever says it."""
    start = counted = quotes = 0
    for stop in _STOP.finditer(line):
        end = stop.end()
        quotes, counted = quotes + line.count('"', counted, end), end
        before = line[max(end - 8, 0) : end].rstrip()
        if quotes % 2 and end - start < _LONGEST_QUOTE and '"' in line[end : end + _LONGEST_QUOTE]:
            continue
        runs_on = _TRAILS_OFF.search(before) and (
            not line[end : end + 1].isupper() or (before[-2] in "!?" and _SAID.match(line, end))
        )
        if not (_ABBREVIATION.search(before) or (runs_on and line[end : end + 1].isalnum())):
            yield line[start:end].rstrip()
            start, quotes = end, 0
    if line[start:]:
        yield line[start:]


def _as_shown(text: str) -> str:
    """Without what is struck out, and with the words whole that a hyphen broke."""
    text = text.replace("\x1f", "")  # Word's optional hyphen.
    text = _STRUCK.sub("", text) if "~~" in text else text
    if not re.search(r"- *\r?\n", text):
        return text
    compounds = set(re.findall(r"\b\w{1,30}-\w{1,30}", text))

    def whole(found: re.Match[str]) -> str:
        compound = f"{found[1]}-{found[2]}"
        return compound if compound in compounds else found[1] + found[2]

    return _BROKEN.sub(whole, text)


def _restopped(sentence: str) -> list[str]:
    """Two plain sentences with no full stop between them, as ToMi has some, are two."""
    for gap in islice(_UNSTOPPED.finditer(sentence), 3):
        first, rest = sentence[: gap.end()].rstrip(), sentence[gap.end() :]
        if match_sentence(first) and match_sentence((others := _restopped(rest))[0]):
            return [first, *others]
    return [sentence]


def _without_markup(text: str) -> tuple[str, dict[str, str]]:
    """A model's reasoning stays in one line, whatever line ends and speakers' names it holds."""
    rest, held, at = [], {}, 0
    for start, end in enclosed(text):
        held[str(start)] = tidy(text[start:end])
        rest.append(f"{text[at:start]}\ue000{start}\ue001")
        at = end
    return "".join(rest) + text[at:], held


def _cut(line: str) -> Iterator[str]:
    if direction(line) is not None:
        yield line
        return
    if turn(line) is None and ":" not in line:
        for sentence in sentences(line):
            yield from _restopped(sentence) if len(sentence) < _LONGEST_QUOTE else [sentence]
        return
    spoken: list[str] = []
    for sentence in sentences(line):
        if (starts := turn(sentence) is not None) and spoken:
            yield " ".join(spoken)
            spoken = []
        if starts or spoken:
            spoken.append(sentence)
        else:
            yield sentence
    if spoken:
        yield " ".join(spoken)


def _untitled(lines: list[str]) -> list[str]:
    """A short first line with no full stop, set apart or in capitals, is a title."""
    if len(lines) < 2 or lines[0].rstrip("\"')]").endswith((".", "!", "?", ",")):
        return lines
    first, parts = lines[0], lines[0].split()
    rest = next(filter(None, lines[1:]), "")
    is_capitalised = all(word[0].isupper() for word in parts if len(word) > 3 and word.isalpha())
    is_apart = not lines[1] or _HEADING_OR_RULE.match(lines[1]) or first.endswith(":")
    is_title = len(parts) <= 10 and not rest[:1].islower() and not _NUMBER.match(first)
    is_title &= bool(is_capitalised and parts[1:]) or bool(is_apart and len(parts) <= 5)
    is_told = turn(first) or first[:1] in "([" or (match_sentence(first) and not is_capitalised)
    return lines[1:] if is_title and rest and not is_told and not _BULLET.match(first) else lines


def _numbered(lines: list[str]) -> list[str] | None:
    """In a story numbered from 1, whatever stands before line 1 is a title or a prompt."""
    marks = [(index, mark) for index, line in enumerate(lines) if (mark := _NUMBER.match(line))]
    numbers = [mark[0].strip(" .():") for _, mark in marks]
    if numbers[:2] != ["1", "2"] and not (numbers == ["1"] and len(lines) == 1):
        return None
    body = lines[marks[0][0] :]
    return [line[mark.end() :] if (mark := _NUMBER.match(line)) else line for line in body]


def _unwrap(lines: list[str]) -> list[str]:
    """Rejoin hard-wrapped prose. A line break ends a sentence unless one plainly runs over it."""
    is_prose = any(_STOP.search(line) for line in lines)
    joined: list[list[str]] = []
    for line in lines:
        if bullet := _BULLET.match(line):
            joined.append([line[bullet.end() :]])
        elif joined and _runs_on(joined[-1][0], joined[-1][-1], line, is_prose):
            joined[-1].append(line)
        else:
            joined.append([line])
    return [" ".join(parts) for parts in joined]


def _runs_on(first: str, before: str, line: str, is_prose: bool) -> bool:
    if before.rstrip("\"')]*").endswith((".", "!", "?")) and not _ABBREVIATION.search(before[-8:]):
        return False
    if turn(line) or direction(line) or direction(before):
        return False
    if line[0].islower() and first[0].isupper() and (line.endswith(".") or len(before) > 30):
        return True
    if re.search(r"(?:,|\b(?:the|an?|and|to|of|with|while|his|that|but))$", before[-8:]):
        return True
    return is_prose and (line[0].islower() or len(before) > 55 or bool(_STOP.search(before)))
