"""Answer the items of a data file."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from sallyanne.answers.reply import Answer
from sallyanne.datasets.items import Item
from sallyanne.datasets.truths import from_sentences
from sallyanne.minds.rules import EVERYDAY
from sallyanne.readings.reading import Reader
from sallyanne.stories.story import Story, of_entries

story_of = lru_cache(maxsize=32)(from_sentences)
"""Files repeat a story for each of its questions, and it only needs reading once."""


class Answerer(Protocol):
    """The tracker, or a trained model."""

    def answer(self, items: Sequence[Item]) -> list[Answer]: ...


class Tracker:
    """The exact tracker. `rules` overrides each item's own, which override the `default`."""

    def __init__(
        self, rules: str | None = None, default: str | None = None, reader: Reader = "auto"
    ) -> None:
        self._rules, self._reader = rules, reader
        self._default = default or EVERYDAY.name

    def rules_for(self, item: Item) -> str:
        return self._rules or item.rules or self._default

    def story(self, item: Item, rules: str | None = None) -> Story:
        rules = rules or self.rules_for(item)
        if item.entries:
            return of_entries(item.entries, rules, self._reader)
        if self._reader == "auto":  # Leaving the default out shares the cache with other callers.
            return story_of(item.sentences, rules)
        return story_of(item.sentences, rules, self._reader)

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        return [self.story(item).ask(item.question, choices=item.choices) for item in items]
