"""Screenplays and stage plays, as headings, directions and speeches."""

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from sallyanne.conversation.logs.records import Record, is_name
from sallyanne.conversation.logs.staging import Cue, staged
from sallyanne.english.markup import form
from sallyanne.english.sentences import tidy
from sallyanne.english.turns import turn
from sallyanne.english.words import NOT_SPEAKERS, key

if TYPE_CHECKING:
    from fountain import FountainElement

_SLUG = re.compile(r"^ *(?:INT|EXT|INT\.?/EXT|I/E)[. ] ?\w.*\n *$", re.M | re.I)
_CUE = re.compile(
    r"(?:\A|\n *\n) *@?([^\W\d_a-z](?:[^\W_a-z]|[' -]){1,30})(?:\([^()\n]*\) *)*\^?\n *\S"
)
_CAPITALS = re.compile(r"(?:\A|(?<=\n\n))\w[^\n(]{0,40}(?=(?:\(.*)?\n\S)")
_HEADINGS = NOT_SPEAKERS | {"part", "book", "section", "prologue", "epilogue", "end"}
_ACT = re.compile(r"(?:ACT|SCENE|Act|Scene) (?:[IVX]+|\d+|[A-Z]{3,5})\b")
_DIRECTION = re.compile(r"[\[(_ ]*((?:Re-?enter|Enter|Exit|Exeunt)\b[^\[\]()_]*)[\])_. ]*")
_AFTER = re.compile(r" *[\[(]_?((?:Exit|Exeunt|(?i:(?:\w+ )?exits))\b[^\[\]()_]*)_?[\])]?\.?$")
_SPEECH = re.compile(
    r"_?(?P<name>[^\W\d_a-z][\w'-]+(?: [^\W_a-z][\w'-]*){0,2})(?P<manner> ?[\[(][^\[\]()]*[\])])?"
    r"(?:[.:]_?(?: |$)|$)(?P<words>.*)"
)


def fountain(text: str, cast: Collection[str]) -> list[Record] | None:
    names = [name for name in _CUE.findall(text) if key(name).split()[0] not in _HEADINGS]
    is_all_talk = (
        len(set(names)) > 1 and len(names) > 0.7 * len(re.findall(r"\n *\n *\S", text)) + 1
    )
    if not (_SLUG.search(text) or (is_all_talk and not _is_play(text))):
        return None
    from fountain import FountainParser

    lines = "\n".join(line.strip() for line in text.split("\n"))
    lines = _CAPITALS.sub(_forced, lines)
    cues = list(_elements(FountainParser().parse(lines).elements))
    return staged(cues, cast) if any(cue.name for cue in cues) else None


def _forced(line: re.Match[str]) -> str:
    """The parser takes "ZOË" or "McCOY" for a name only with the mark that forces one."""
    name = line[0]
    is_missed = name.replace("Mc", "").isupper() and not (name.isascii() and name.isupper())
    return f"@{name}" if is_missed else name


def _elements(elements: "list[FountainElement]") -> Iterator[Cue]:
    for element in elements:
        kind = element.type.value
        more: dict[str, Any] = {**(element.metadata or {})}
        if kind == "scene_heading":
            yield Cue("scene", element.text)
        elif kind == "action":
            yield from _action(element.text)
        elif kind == "character":
            how = str(more.get("extension", ""))
            is_unheard = "VO" in how.replace(".", "").upper() and not form("heard_afar").search(how)
            yield Cue("voice" if is_unheard else "speech", "", element.text)
        elif kind in ("dialogue", "parenthetical"):
            yield Cue("more", element.text)
        elif kind == "dual_dialogue":
            for side in ("left", "right"):
                yield from _elements([more[f"{side}_character"], *more[f"{side}_dialogue"]])


def _action(text: str) -> Iterator[Cue]:
    """Many who write under scene headings put "Ann: words" for a speech."""
    turns = [turn(tidy(line)) for line in text.split("\n")]
    for line, said in zip(text.split("\n"), turns, strict=True) if any(turns) else [(text, None)]:
        if said is None or not is_name(said.speaker):
            yield Cue("direction", line)
        else:
            yield Cue(
                "speech", f"({said.manner}) " * bool(said.manner) + said.content, said.speaker
            )


def stage_play(text: str, cast: Collection[str]) -> list[Record] | None:
    return staged(list(_play(text)), cast) if _is_play(text) else None


def _is_play(text: str) -> bool:
    """It has "Enter Ann" and speeches, or else many lines such as "ANN. Words"."""
    lines = [line for line in map(tidy, text[:20_000].split("\n")) if line]
    speeches = [found for found in map(_SPEECH.fullmatch, lines) if found and _is_speaker(found)]
    if any(_DIRECTION.fullmatch(line) and "Exit" not in line for line in lines):
        return len(speeches) > 1
    has_acts = any(map(_ACT.match, lines))
    stopped = [
        each
        for each in speeches
        if each["name"].isupper() and (has_acts or f"{each['name']}. " in each[0])
    ]
    return len({each["name"] for each in stopped}) > 1 and len(stopped) > len(lines) / 4


def _is_speaker(found: re.Match[str]) -> bool:
    name = found["name"]
    return is_name(name) and key(name).split()[0] not in _HEADINGS


def _play(text: str) -> Iterator[Cue]:
    lines = [line for line in map(tidy, text.split("\n")) if line]
    speeches = [found for found in map(_SPEECH.fullmatch, lines) if found and _is_speaker(found)]
    # Where names are in capitals, "Farewell." is a line of verse and not a speaker.
    is_upper = sum(each["name"].isupper() for each in speeches) > len(speeches) / 2
    opening = (n for n, line in enumerate(lines) if _ACT.match(line) or _DIRECTION.fullmatch(line))
    first = next(opening, 0)
    has_cast_list = any(re.match("(?i)dramatis|characters|persons", line) for line in lines[:first])
    is_speaking = False
    for line in lines[first * has_cast_list :]:
        after = None if _DIRECTION.fullmatch(line) else _AFTER.search(line)
        line = re.sub(r"(?<=\[)_|\.?_(?=\])", "", line[: after.start()] if after else line)
        found = _SPEECH.fullmatch(line)
        if _ACT.match(line):
            is_speaking = False
            yield Cue("scene", line)
        elif direction := _DIRECTION.fullmatch(line):
            yield Cue("direction", direction[1])
        elif found and _is_speaker(found) and (found["name"].isupper() or not is_upper):
            is_speaking = True
            yield Cue("speech", f"{found['manner'] or ''} {found['words']}", found["name"])
        elif re.fullmatch(r"[\[(][^\[\]()]*[\])]\.?", line) and "aside" not in line.lower():
            yield Cue("direction", line.strip("[]()."))
        else:
            yield Cue("more" if is_speaking else "direction", line)
        if after:
            yield Cue("direction", after[1])
