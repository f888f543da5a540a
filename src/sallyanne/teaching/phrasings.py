"""Parse the lines of the phrasing files, whose format is in `phrasings/README.md`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sallyanne.errors import SallyanneError
from sallyanne.prose.frames import FLAGS, KINDS, ROLES

PERSONS = "ABCDG"
_TOKEN = re.compile(r"\{[^{}]*\}|<speech>|:[^][():{}|]*\]|[][()|{}]|[^][(){}|:<]+|.")
_SLOT = re.compile(r"\{([ABCDGxyzmncdestrqpw])(?:\.(he|him|his|it|a|bare)|=([^=]+))?\}")


@dataclass(frozen=True, slots=True)
class Slot:
    letter: str
    form: str | None = None
    words: str | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    options: tuple["Line", ...]


@dataclass(frozen=True, slots=True)
class Mark:
    words: "Line"
    kind: str
    roles: tuple[tuple[str, str], ...]
    """Each a role and the letter that fills it."""
    flags: frozenset[str]


@dataclass(frozen=True, slots=True)
class Speech:
    """Stands for any line of speech."""


Line = tuple[str | Slot | Choice | Mark | Speech, ...]


def load(path: Path) -> list[Line]:
    lines = []
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if text.strip() and not text.startswith("#"):
            try:
                lines.append(parse(text.strip()))
            except SallyanneError as error:
                raise SallyanneError(f"{path}, line {number}: {error}") from None
    return lines


def parse(text: str) -> Line:
    tokens = _TOKEN.findall(text)[::-1]
    line = _sequence(tokens)
    if tokens:
        raise SallyanneError(f"{tokens[-1]!r} has no opening bracket. Add one, or remove it.")
    letters = {part.letter for part in parts(line) if isinstance(part, Slot)}
    for mark in parts(line):
        if isinstance(mark, Mark) and (missing := {letter for _, letter in mark.roles} - letters):
            raise SallyanneError(f"there is no slot {{{min(missing)}}}. Add it, or drop the role.")
    return line


def parts(line: Line) -> Iterator[str | Slot | Mark | Speech]:
    """All that a line may hold, whichever options are picked."""
    for part in line:
        if isinstance(part, Choice):
            for option in part.options:
                yield from parts(option)
        else:
            yield part
            if isinstance(part, Mark):
                yield from parts(part.words)


def _sequence(tokens: list[str]) -> Line:
    line: list[str | Slot | Choice | Mark | Speech] = []
    while tokens and tokens[-1] not in ("|", ")") and not tokens[-1].endswith("]"):
        token = tokens.pop()
        if token == "(":
            line.append(_choice(tokens))
        elif token == "[":
            line.append(_mark(_sequence(tokens), tokens.pop() if tokens else ""))
        elif token[0] in "{}":
            if not (slot := _SLOT.fullmatch(token)) or (slot[1] == "w" and not slot[3]):
                raise SallyanneError(f"{token} is not a slot. Use one from the table of slots.")
            line.append(Slot(*slot.groups()))
        else:
            line.append(Speech() if token == "<speech>" else token)
    return tuple(line)


def _choice(tokens: list[str]) -> Choice:
    options = [_sequence(tokens)]
    while (end := tokens.pop() if tokens else "") == "|":
        options.append(_sequence(tokens))
    if end != ")":
        raise SallyanneError("a ( is never closed. Add the ).")
    return Choice(tuple(options))


def _mark(words: Line, label: str) -> Mark:
    kind, *arguments = label[1:-1].split() or [""]
    if not (words and label.startswith(":") and kind and kind in KINDS):
        raise SallyanneError(f"{label!r} names no kind. Write an event as [word: kind roles].")
    roles = []
    for argument in (argument for argument in arguments if argument not in FLAGS):
        role, _, letters = argument.rpartition("=")
        if role not in ROLES or not re.fullmatch(r"\w(,\w)*", letters):
            raise SallyanneError(f"{argument!r} is no role or flag. Correct it.")
        for letter in letters.split(","):
            roles.append((role or ("who" if letter in PERSONS else "what"), letter))
    return Mark(words, kind, tuple(roles), frozenset(arguments) & frozenset(FLAGS))
