"""Which unread lines could change an answer, and the warning that names them."""

import re
from dataclasses import replace

from sallyanne.answers.reply import Answer
from sallyanne.english.explain import lines
from sallyanne.english.words import GRAMMAR, key
from sallyanne.readings.reading import Reading

PRONOUN = re.compile(r"\b(?:she|he|they|it|her|him|them|I|we)\b", re.I)
TOSS_UP = 0.5
"""The confidence of an answer where nothing measures the doubt of a line that matters."""
_LOOK_BACK = 30
"""How many of the latest unread lines are checked for whether they matter."""


def unsure_of(reading: Reading, people: str, things: str, since: int | None) -> tuple[int, ...]:
    """Those that name the people, or that come after the line `since` and may be on the things."""
    found = []
    for line in reading.unread[-_LOOK_BACK:]:
        text = reading.text(line)
        said = set(key(text).split()).difference(GRAMMAR)
        is_on_it = said & set(key(things).split()) or PRONOUN.search(text) or not since
        if said & set(key(people).split()) or (line >= (since or 0) and is_on_it):
            found.append(line)
    return tuple(found)


def doubted(answer: Answer, unsure: tuple[int, ...], confidence: float = TOSS_UP) -> Answer:
    warning = f"The answer may be wrong, as I am unsure of {lines(unsure)}."
    return replace(answer, confidence=confidence, warnings=(warning,))
