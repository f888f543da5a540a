"""Answer the items of a data file."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

from sallyanne.answers.reply import Answer
from sallyanne.datasets.items import Item, by_stories
from sallyanne.datasets.truths import from_sentences
from sallyanne.english.patterns import match_sentence
from sallyanne.english.questions import outline
from sallyanne.minds.rules import EVERYDAY
from sallyanne.readings.reading import Reader
from sallyanne.stories.story import Story, of_entries, reading_of

_KEPT = 64
story_of = lru_cache(maxsize=_KEPT)(from_sentences)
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

    def prepared(self, items: Sequence[Item]) -> Iterator[list[Item]]:
        """The items of a few stories at a time, with those stories read if they are plain.

        Taking each step for all of them before the next is a sixth faster than taking turns.
        """
        for stories in by_stories(items, _KEPT // 2):
            group = [item for its in stories for item in its]
            for item in group:
                outline(item.question)
            firsts = (its[0] for its in stories if self._reader != "llm" and not its[0].entries)
            plain = [item for item in firsts if all(map(match_sentence, item.sentences))]
            readings = [reading_of(self.story(item)) for item in plain]
            for reading in readings:
                reading.settle()
            for reading in readings:
                _ = reading.play
            yield group

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        return [self.story(item).ask(item.question, choices=item.choices) for item in items]
