"""The words that a model knows, and which of them are names."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property, lru_cache

from pydantic import BaseModel, ConfigDict, Field

from sallyanne.datasets.items import Item
from sallyanne.datasets.locations import LOCATIONS, QUESTION, read_label
from sallyanne.english.reader import PatternReader
from sallyanne.english.words import DETERMINERS
from sallyanne.errors import UnreadableError

PAD = 0
NO_BELIEF = "<unknown>"
LOCATION_IDS = slice(2, 5)
LOCATION_QUESTION = tuple(QUESTION.lower().split())
RESERVED = ("<pad>", NO_BELIEF, *LOCATIONS, *LOCATION_QUESTION)


reading_of = lru_cache(maxsize=1 << 11)(PatternReader)
"""The vocabulary and the hints each need the training stories read."""


@lru_cache(maxsize=1 << 16)
def tokens(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w[\w'-]*", text.lower()))


@lru_cache(maxsize=1 << 12)
def answer_word(answer: str | None) -> str:
    """An answer as one entry of the vocabulary, however many words it has."""
    if answer is None:
        return NO_BELIEF
    if location := read_label(answer):
        return location[0]
    words = tokens(answer)
    return " ".join(words[1:] if words[1:] and words[0] in DETERMINERS else words)


class Vocabulary(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    words: tuple[str, ...]
    kinds: dict[str, tuple[str, ...]]
    """The words of the names, by kind: `person`, `room`, `container` and `thing`."""
    longest: int = Field(ge=1, le=10_000)
    """The most words that a sentence or question may have."""
    observers: int = Field(ge=0, le=100_000)
    """The most people in a story."""

    @classmethod
    def of(cls, train: Sequence[Item], others: Sequence[Item] = ()) -> "Vocabulary":
        """Other items add the words of their text, so that they can be scored, and nothing else."""
        items = (*train, *others)
        texts = dict.fromkeys(text for item in items for text in (*item.sentences, item.question))
        words = {word for text in texts for word in tokens(text)}
        words |= set(map(answer_word, {item.answer for item in train}))
        kind_of: dict[str, str] = {}
        most = max(max(seen, default=0) for item in train for seen in item.observers or ((),))
        for sentences in dict.fromkeys(item.sentences for item in train):
            reading = reading_of(sentences)
            containers = {getattr(event, "container", None) for event in reading.events}
            most = max(most, len(reading.names.all("person")))
            for kind in ("person", "room", "thing"):
                for name in reading.names.all(kind):
                    for word in tokens(name):
                        kind_of.setdefault(word, "container" if name in containers else kind)
        return cls(
            words=(*RESERVED, *sorted(words - set(RESERVED))),
            kinds={
                kind: tuple(sorted(word for word, its in kind_of.items() if its == kind))
                for kind in ("person", "room", "container", "thing")
            },
            longest=max(len(LOCATION_QUESTION) + 1, *(len(tokens(text)) for text in texts)),
            observers=most,
        )

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def people(self) -> frozenset[int]:
        return frozenset(self.ids[word] for word in self.kinds["person"])

    @cached_property
    def entities(self) -> frozenset[int]:
        return frozenset(self.ids[word] for words in self.kinds.values() for word in words)

    @cached_property
    def swappable(self) -> list[list[int]]:
        """For each kind, the names that can stand in for each other. Not parts of an answer."""
        parts = {part for word in self.words if " " in word for part in word.split()}
        kinds = [[self.ids[w] for w in words if w not in parts] for words in self.kinds.values()]
        return [ids for ids in kinds if ids]

    def encode(self, text: str) -> list[int]:
        return list(map(self.ids.__getitem__, tokens(text)))

    def check_names(self, sentences: Iterable[str], question: str) -> None:
        """Raise `UnreadableError` for a question about someone or something not in the story."""
        told = {word for sentence in sentences for word in tokens(sentence)}
        for word in tokens(question):
            if word not in told and self.ids[word] in self.entities:
                close = get_close_matches(word, told, n=1)
                hint = f"Did you mean {close[0]!r}?" if close else "Ask about a name in it."
                raise UnreadableError(f"The story does not mention {word!r}. {hint}")

    def check(self, texts: Iterable[str]) -> None:
        """Raise `UnreadableError` for text that the model has no way to take in."""
        for text in texts:
            words = tokens(text)
            if unknown := next((word for word in words if word not in self.ids), None):
                close = get_close_matches(unknown, self.words[len(RESERVED) :], n=1)
                hint = f" (the nearest is {close[0]!r})" if close else ""
                raise UnreadableError(
                    f"{unknown!r} in {text!r} is not in the model's vocabulary{hint}. Use the words"
                    " of its training data, or leave out --model to use the tracker."
                )
            if not 0 < len(words) <= self.longest:
                raise UnreadableError(
                    f"{text!r} has {len(words)} words, and the model takes 1 to {self.longest}."
                    " Reword it, or leave out --model to use the tracker."
                )
