"""A character's perspective as the messages of a chat, cut to a budget."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sallyanne.answers.perspective import identified, in_words
from sallyanne.conversation.audiences import said
from sallyanne.english.words import key
from sallyanne.errors import SallyanneError
from sallyanne.reader.overlap import content
from sallyanne.readings.perceiving import Parts
from sallyanne.readings.reading import Reading

_API_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PER_MESSAGE = 4
"""The tokens that a chat template spends on a message's role and ends."""
_NEWEST = 2 / 3
"""The share of the budget that goes to the newest lines before any older one is considered."""
_CURRENT = 4
"""How many of the last lines say what the talk is now about."""


class _Turn(NamedTuple):
    message: dict[str, str]
    is_private: bool
    """Whether the host or a whisper kept it from some of the others."""


def prompt(
    reading: Reading, name: str, budget: int | None, count: Callable[[str], int] | None
) -> list[dict[str, str]]:
    if budget is not None and (type(budget) is not int or budget < 1):
        raise SallyanneError(f"The budget is a number of tokens, such as 2000, not {budget!r}.")
    (person,) = identified(reading, [name])
    every = list(_turns(reading, person))
    cards = [turn.message for turn in every if turn.message["role"] == "system"]
    turns = [turn for turn in every if turn.message["role"] != "system"]
    if budget is None:
        return cards + [turn.message for turn in turns]

    def cost(message: dict[str, str]) -> int:
        return (count or _estimated)(message["content"]) + _PER_MESSAGE

    least = sum(map(cost, cards + [turn.message for turn in turns[-1:]]))
    if least > budget:
        raise SallyanneError(
            f"{person}'s card and the last line alone take {least} tokens. Raise the budget."
        )
    kept = _chosen(turns, [cost(t.message) for t in turns], budget - sum(map(cost, cards)), person)
    return cards + [turns[index].message for index in sorted(kept)]


def _estimated(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / 4)


def _turns(reading: Reading, person: str) -> Iterator[_Turn]:
    parts, crowd = Parts(reading), len(reading.people)
    for number, entry in enumerate(reading.entries, 1):
        seen, line = parts.seen(number, [person]), reading.line(number)
        if not seen.parts or (entry.message and not entry.text):
            continue
        words = said(entry.text, entry.message)
        is_whole = line.speaker == person and not words.manner
        text = words.text if is_whole else in_words(seen, line.speaker, reading)
        first = line.told[0]
        if (words.kind in ("card", "narration") and line.speaker) or (
            first.is_for_all and not first.passage.speaker and not first.is_read
        ):
            message = {"role": "system", "content": text}
        elif words.kind == "result":
            message = {"role": "user", "content": f"Result of {words.speaker}: {text}"}
        elif line.speaker == person:
            message = {"role": "assistant", "content": text}
        else:
            speaker = line.speaker or "Narrator"
            named = {"name": speaker} if _API_NAME.fullmatch(speaker) else {}
            message = {"role": "user", **named, "content": f"{speaker}: {text}"}
        audiences = (told.passage.audience for told in line.told)
        yield _Turn(message, any(0 < len(each or ()) < crowd for each in audiences))


def _chosen(turns: Sequence[_Turn], costs: Sequence[int], budget: int, person: str) -> set[int]:
    """The newest turns, then the older ones that matter most, then more of the newest."""
    kept, left, start = set[int](), budget, len(turns)
    while start and (not kept or left - costs[start - 1] >= budget * (1 - _NEWEST)):
        start -= 1
        kept.add(start)
        left -= costs[start]
    scores = _relevance(turns, start, person)
    for index in sorted(range(start), key=lambda index: (scores[index], index), reverse=True):
        if costs[index] <= left:
            kept.add(index)
            left -= costs[index]
    return kept


def _relevance(turns: Sequence[_Turn], older: int, person: str) -> list[float]:
    """Each older turn's rare words in common with the last few, or with the person's name, and
    whether it was private."""
    words = [content(turn.message["content"]) for turn in turns]
    wanted = frozenset(key(person).split()).union(content(person), *words[-_CURRENT:])
    counts = Counter(word for each in words for word in each & wanted)
    private = sum(turn.is_private for turn in turns)
    return [
        sum(math.log(len(turns) / counts[word]) for word in sorted(each & wanted))
        + (math.log(len(turns) / private) if turn.is_private else 0)
        for turn, each in zip(turns[:older], words, strict=False)
    ]
