"""Other ways to lay out a transcript, rewritten as `Name: words`."""

import re

from sallyanne.english.turns import direction, turn

_POSTED = re.compile(r"([^\W\d][\w .]{0,30}?) [-\u2014\u2013] [\w /,.]{0,25}\d:\d\d(?: [AP]M)?")
_ABOVE = re.compile(r"\**([^:*]{1,120})\**:\**")
_BARE = re.compile(r"\**([^\W\d_a-z][\w'-]*(?: [^\W_a-z][\w'-]*){0,2})\**")
_TIMINGS = re.compile(r"[\d:.]+ --> [\d:.]+")
_DASHED = re.compile(
    r"([^\W\d_a-z][\w'.]*(?: [^\W_a-z][\w'.]*){0,2}) (?:--?|[\u2013\u2014]) (?=\S)"
)


def as_turns(lines: list[str]) -> list[str]:
    """Lines in no such layout stay as they are."""
    filled = [line for line in lines if line and not _TIMINGS.fullmatch(line)]
    if any(line.startswith(">") and turn(line.lstrip("> ")) for line in filled[:5]):
        return [line.lstrip("> ") for line in lines]
    if any(map(_POSTED.fullmatch, filled[:3])):
        return _under(filled, _POSTED)
    is_above = any(_name_in(line, _ABOVE) for line in filled[:3])
    if is_above and len({_name_in(line, _ABOVE) for line in filled} - {None}) > 1:
        return _under(filled, _ABOVE)
    if filled and _name_in(filled[0], _BARE):
        names = [name for line in filled if (name := _name_in(line, _BARE))]
        if 1 < len(set(names)) < len(names) and len(filled) / 4 < len(names) <= len(filled) / 2:
            return _under(filled, _BARE)
    if any(map(_DASHED.match, filled[:3])):
        dashed = [
            found[1] for found in map(_DASHED.match, filled) if found and turn(f"{found[1]}: a")
        ]
        if len(set(dashed)) > 1 and len(dashed) > len(filled) / 2:
            return [
                _DASHED.sub(r"\1: ", each, count=1) if _DASHED.match(each) else each
                for each in lines
            ]
    return lines


def _name_in(line: str, heading: re.Pattern[str]) -> str | None:
    found = heading.fullmatch(line)
    return found[1] if found and (heading is _POSTED or turn(f"{found[1]}: a")) else None


def _under(lines: list[str], heading: re.Pattern[str]) -> list[str]:
    """The speaker is named once, above their words. A pasted chat has a message a line."""
    turns, speaker, is_open = list[str](), "", False
    for line in lines:
        if name := _name_in(line, heading):
            speaker, is_open = f"{name}: ", False
        elif is_open and not direction(line) and not turn(line):
            turns[-1] += f" {line}"
        elif is_open:
            turns.append(line)
        else:
            turns.append(speaker + line)
            is_open = heading is not _POSTED and bool(speaker)
    return turns
