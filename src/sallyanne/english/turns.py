"""Recognise a transcript's `Name: words`, and the stage directions in and around it."""

import re
from typing import NamedTuple

from sallyanne.english import markup, words

_NAME = r"(?:[Tt]he )?[^\W\d_][\w'.-]{0,30}(?: [^\W_a-z][\w'.-]{0,30}){0,3}"
_TURN = re.compile(
    rf"(?:[\[(]?\d[\d:./, -]{{2,22}}(?:[AaPp][Mm])?[\])]?(?: -)? )?"
    rf"\*{{0,2}}(?P<speaker>{_NAME})\*{{0,2}}"
    r"(?P<manner> ?[(\[][^()\[\]]{1,120}[)\]]|,? (?:\w+(?:s|ing|ly) )?(?:to|->|→) [^:.!?\"]{1,60}"
    r"|, \w+(?:ing|ly)| (?:whispers|thinks))?\*{0,2} ?:\*{0,2}(?: |(?=[^\W\d]|[<\ue000]))"
)
_NICK = re.compile(r"(?:\[?[\d:]{4,8}\]? )?<[@+]?(?![bipu]>)([\w-]{2,30})> (?=\S)")
_COMMAND = re.compile(
    r'/(?:w|whisper|msg|dm|pm|tell) (?:"([^"]{1,60})"|@?([\w-]+))'
    r"|(?:@|to )([\w -]{1,60}) [(\[](?:private|privately|whisper\w*|dm)[)\]]:?"
    r"|(?:whisper\w*|privately|private|aside) to ([\w ,-]{1,60}):",
    re.IGNORECASE,
)
_VERB = re.compile(r"[a-z]+(?:[^s]s|ing)\b|(?i:aloud|aside|private|whisper|think)")
_DIRECTION = re.compile(r"\*{1,2}([^*]+)\*{1,2}|\(([^()]+)\)|\[([^\[\]]+)\]|(?<!\w)_([^_]+)_(?!\w)")


class Turn(NamedTuple):
    heading: str
    """All that stands before the words."""
    speaker: str
    manner: str
    """A direction beside the name, such as "whispering to Kit"."""
    content: str


class Stretch(NamedTuple):
    text: str
    """As it was written."""
    direction: str | None = None
    """The words inside the brackets, or None for speech."""


def turn(line: str) -> Turn | None:
    if (nick := _NICK.match(line)) and not markup.form("tag").fullmatch(nick[1]):
        return Turn(nick[0], nick[1], "", line[nick.end() :])
    found = _TURN.match(line) if ":" in line[:220] else None
    if found is None or not line[found.end() :].strip():
        return None
    first, _, rest = words.key(found["speaker"]).partition(" ")
    if first in words.NOT_SPEAKERS or (rest and first in words.GRAMMAR):
        return None
    if markup.form("label").fullmatch(found["speaker"]):
        return None
    manner = (found["manner"] or "").strip(" ,()[]")
    manner = re.sub("->|→", "privately to", manner)
    return Turn(found[0], re.sub("^[Tt]he ", "", found["speaker"]), manner, line[found.end() :])


def direction(line: str) -> str | None:
    """The words of a line that is all in brackets or asterisks."""
    found = _DIRECTION.fullmatch(line.rstrip("."))
    return found and _inside(found)


def stretches(content: str) -> list[Stretch]:
    """Speech and directions, in order. Brackets or asterisks in mid-sentence may be speech too."""
    found, start = [], 0
    if command := _COMMAND.match(content):
        found, content = (
            [Stretch(command[0], f"whispers to {_inside(command)}")],
            content[command.end() :],
        )
    for mark in _DIRECTION.finditer(content):
        before, inside = content[start : mark.start()], _inside(mark)
        is_between = not before.strip() or before.rstrip()[-1] in '.!?"-…*)]' or before[-1] == "\n"
        is_verb = _VERB.match(inside) is not None
        if is_between or is_verb:
            found += [Stretch(before.strip()), Stretch(mark[0], inside)]
            start = mark.end()
    return [each for each in (*found, Stretch(content[start:].strip())) if each.text]


def _inside(mark: re.Match[str]) -> str:
    return mark[mark.lastindex or 0].strip()
