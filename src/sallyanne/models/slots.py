"""Replace a story's names by numbered slots, so that a model works with any name."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from sallyanne.datasets.items import Item
from sallyanne.english.questions import read_question
from sallyanne.errors import UnreadableError
from sallyanne.minds.questions import Beginning, Question, Where
from sallyanne.models.vocabulary import RESERVED, Vocabulary, answer_word, reading_of, tokens

UNKNOWN_WORD = "_word"
PEOPLE = tuple(f"_person{number}" for number in range(64))
NAMES = tuple(f"_name{number}" for number in range(192))
_COMMON = 0.1
"""The share of training stories that a word must be in. Rarer ones train the unknown word."""


class Slotted(NamedTuple):
    item: Item
    names: dict[str, str]
    """The name in each slot."""
    unread: tuple[int, ...] = ()
    """Lines whose names may have been missed."""


def slot_vocabulary(train: Sequence[Item]) -> Vocabulary:
    stories: dict[tuple[str, ...], set[str]] = {}
    for item in train:
        slots = _slots(item.sentences)
        texts = (item.question,) if item.sentences in stories else (*item.sentences, item.question)
        stories.setdefault(item.sentences, set()).update(w for t in texts for w in _mark(t, slots))
    counts = Counter(word for words in stories.values() for word in words if word[0] != "_")
    common = {word for word, count in counts.items() if count >= _COMMON * len(stories)}
    return Vocabulary(
        words=(*RESERVED, *sorted(common - set(RESERVED)), UNKNOWN_WORD, *PEOPLE, *NAMES),
        kinds={"person": PEOPLE, "thing": NAMES},
        longest=1,
        observers=0,
    )


def check_question(item: Item) -> None:
    """Raise `UnreadableError` unless it asks where something in the story is. Nothing is kept."""
    reading = reading_of(item.sentences)
    check_form(read_question(item.question, reading.names, reading.lines))


def check_form(question: Question) -> None:
    is_where = isinstance(question.fact, Where) and question.fact.level != "room"
    times = (None,) if question.chain else (None, Beginning())
    if not is_where or question.asks != "value" or question.when not in times:
        raise UnreadableError(
            "The model answers only where a thing is, was at the beginning or is believed to be."
            " Leave out --model to use the tracker."
        )


def with_slots(item: Item, known: Container[str]) -> Slotted:
    """All that the reader contributes is which words are names, and which of those are people."""
    slots = _slots(item.sentences)

    def marked(text: str) -> str:
        words = (word if word in known else UNKNOWN_WORD for word in _mark(text, slots))
        return " ".join(words) or UNKNOWN_WORD

    def slot(name: str) -> str:
        return slots.get(tuple(answer_word(name).split()), (UNKNOWN_WORD,))[0]

    slotted = replace(
        item,
        sentences=tuple(map(marked, item.sentences)),
        question=marked(item.question),
        answer=item.answer and slot(item.answer),
        choices=tuple(map(slot, item.choices)),
    )
    names = dict(slots.values()) | dict(zip(slotted.choices, item.choices, strict=True))
    return Slotted(slotted, names, tuple(reading_of(item.sentences).unread))


@lru_cache(maxsize=1 << 13)
def _slots(sentences: tuple[str, ...]) -> dict[tuple[str, ...], tuple[str, str]]:
    """For the words of each name, its slot and its spelling."""
    names = reading_of(sentences).names
    groups = (PEOPLE, names.all("person")), (NAMES, names.all("room") + names.all("thing"))
    if any(len(found) > len(slots) for slots, found in groups):
        raise UnreadableError(
            f"The model takes up to {len(PEOPLE)} people and {len(NAMES)} other names. Leave out"
            " --model to use the tracker."
        )
    pairs = (pair for slots, found in groups for pair in zip(slots, found, strict=False))
    return {tokens(name): (slot, name) for slot, name in pairs}


def _mark(text: str, slots: dict[tuple[str, ...], tuple[str, str]]) -> list[str]:
    words, marked = tokens(text), []
    while words:
        length = next((n for n in range(min(5, len(words)), 0, -1) if words[:n] in slots), 0)
        marked.append(slots[words[:length]][0] if length else words[0].lstrip("_") or "-")
        words = words[max(1, length) :]
    return marked
