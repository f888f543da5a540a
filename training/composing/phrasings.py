"""Read `training/phrasings/`, whose README gives the format."""

import re
from functools import cache
from pathlib import Path
from random import Random

FOLDER = Path(__file__).parent.parent / "phrasings"
_CHOICE = re.compile(r"\(([^()]*)\)")


@cache
def beats() -> dict[str, list[str]]:
    """The lines under each `## heading` of the story and question files."""
    found: dict[str, list[str]] = {}
    for path in sorted([*FOLDER.glob("story/*.txt"), *FOLDER.glob("question/*.txt")]):
        for section in path.read_text(encoding="utf-8").split("## ")[1:]:
            heading, *lines = filter(None, section.splitlines())
            found[heading] = lines
    return found


@cache
def words(name: str) -> list[str]:
    text = (FOLDER / "words" / f"{name}.txt").read_text(encoding="utf-8")
    return [entry.strip() for entry in re.split("[,\n]", text) if entry.strip()]


def choose(line: str, rng: Random) -> str:
    """Settle every `(a|b)`."""
    while "(" in line:
        line = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), line)
    return line


def inflect(verb: str, *, past: bool, plural: bool) -> str:
    if verb == "be":
        return (("is", "are"), ("was", "were"))[past][plural]
    if verb == "can":
        return "could" if past else "can"
    stem = verb[:-1] + "ie" if re.search("[^aeiou]y$", verb) else verb
    if past:
        return _pasts().get(verb) or stem.removesuffix("e") + "ed"
    if plural:
        return verb
    if verb == "have":
        return "has"
    return stem + ("es" if re.search("(s|sh|ch|x|z|[^o]o)$", stem) else "s")


@cache
def _pasts() -> dict[str, str]:
    return {entry.split()[0]: entry.split()[1] for entry in words("verbs")}
