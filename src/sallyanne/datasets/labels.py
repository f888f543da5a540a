"""The forms that a label takes: a name, a choice, its letter or number, yes or no."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from sallyanne.english.words import key

_LETTER = re.compile(r"(?i)((?:option |choice )?[(\[]?)([a-z])([.):\]]*)(?:(?<=[.):\]]) (.+))?")
_OPTION = re.compile(r"(?:^|(?<=\s))\(?([A-Z])[.):] +")
_WORDED = re.compile(r"(?is)((?:(?:in|on|at|inside|under) )?(?:(?:the|an?) )?)(.+?)(\.?)")
_TRUTHS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}


def plain(label: str) -> str:
    """ "In the bag" is the bag, and a spreadsheet's FALSE is no."""
    bare = key(re.sub(r"(?i)^(?:in|on|at|inside|under) (?=\S)", "", label))
    return _TRUTHS.get(bare, bare)


def is_yes_or_no(label: str) -> bool:
    return key(label) in _TRUTHS


def position(label: str, choices: Sequence[str]) -> int | None:
    """Which choice a label is, by its words or else by its letter."""
    keys = list(map(key, choices))
    if key(label) in keys:
        return keys.index(key(label))
    if found := _LETTER.fullmatch(label.strip()):
        index = ord(found[2].upper()) - ord("A")
        if index < len(keys) and (not found[4] or key(found[4]) == keys[index]):
            return index
    return None


def resolved(label: str | None, choices: Sequence[str]) -> str | None:
    """The choice that a letter stands for. Any other label stays as it is."""
    if label is None or not choices or not _LETTER.fullmatch(label.strip()):
        return label
    index = position(label, choices)
    return label if index is None else choices[index]


def is_number_of_a_choice(label: str | None, choices: Sequence[str]) -> bool:
    """Such a label is no use as it stands, since it may count from 0 or from 1."""
    is_number = bool(choices) and re.fullmatch(r"\d{1,2}(\.0)?", label or "") is not None
    return is_number and not any(re.search(r"\d", choice) for choice in choices)


def lettered(text: str) -> tuple[str, list[str]]:
    """What stands before a list such as "A. box B. bag", and the list."""
    marks: list[re.Match[str]] = []
    for mark in _OPTION.finditer(text):
        if mark[1] == "A":
            marks = [mark]
        elif mark[1] == ascii_uppercase[len(marks) : len(marks) + 1]:
            marks.append(mark)
    if len(marks) < 2:
        return text, []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    options = (text[mark.end() : end] for mark, end in zip(marks, ends, strict=True))
    return text[: marks[0].start()], [each.partition("\n")[0].strip(" ,;") for each in options]


def rewritten(cell: object, label: str | None, answer: str, choices: Sequence[str]) -> object:
    """The answer, in the form in which the cell gives the label."""
    if label is None:
        return answer
    if isinstance(cell, list):
        return [rewritten(cell[0], label, answer, choices)]
    if isinstance(cell, bool):
        return plain(answer) == "yes"
    text = str(cell).strip()
    old, new = position(label, choices), position(answer, choices)
    if old is not None and new is not None:
        if text.isdecimal() and text != label:
            return type(cell)(int(text) + new - old)  # type: ignore[call-arg]
        if key(text) != key(label) and (found := _LETTER.fullmatch(text)):
            letter = chr(ord(found[2]) + new - old)
            return f"{found[1]}{letter}{found[3]}" + (f" {choices[new]}" if found[4] else "")
        if text == choices[old]:
            return choices[new]
    if isinstance(cell, int) and answer.isdecimal():
        return int(answer)
    if is_yes_or_no(text):
        words = ("no", "yes") if key(text) in ("no", "yes") else ("false", "true")
        answer = words[plain(answer) == "yes"]
    before, now = _WORDED.fullmatch(text), _WORDED.fullmatch(answer)
    assert before and now
    name = now[2].upper() if before[2].isupper() else now[2]
    name = name[0].upper() + name[1:] if before[2][0].isupper() else name
    return f"{before[1]}{name}{before[3]}"
