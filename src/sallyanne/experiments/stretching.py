"""Test stories that go beyond ToMi in one way each, and keep their labels."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from sallyanne.datasets.answering import story_of
from sallyanne.datasets.generators import Nested, generate
from sallyanne.datasets.generators.common import FEELINGS, THINGS
from sallyanne.datasets.items import Item
from sallyanne.datasets.truths import rooms
from sallyanne.english.reader import PatternReader
from sallyanne.english.writer import write_search

Sentences = tuple[str, ...]


def with_new_names(items: Sequence[Item]) -> list[Item]:
    """Every name of a person, room or thing spelled backwards, which no word list has."""
    return [_renamed(item, _names(item.sentences)) for item in items]


def _renamed(item: Item, names: set[str]) -> Item:
    def new(found: re.Match[str]) -> str:
        word, fresh = found[0], f"{found[0][::-1].lower()}x"
        return word if word not in names else fresh.title() if word.istitle() else fresh

    texts = (*item.sentences, item.question, item.answer or "")
    *story, question, answer = (re.sub(r"\w+", new, text) for text in texts)
    return replace(item, sentences=tuple(story), question=question, answer=answer or None)


def with_distractors(items: Sequence[Item], times: int) -> list[Item]:
    """More asides: that many times the two distracting sentences of an average story."""

    def change(story: Sentences, chance: random.Random) -> Sentences:
        people, lines = story_of(story, "tomi").people, list(story)
        for _ in range(2 * (times - 1)):
            person, feeling, thing = map(chance.choice, (people, FEELINGS, THINGS))
            lines.insert(chance.randint(0, len(lines)), f"{person} {feeling} the {thing}.")
        return tuple(lines)

    return _each_story(items, change)


def lengthened(items: Sequence[Item], times: int) -> list[Item]:
    """Other stories about other people, rooms and things, told before and after this one."""
    stories = list(dict.fromkeys(item.sentences for item in items))

    def change(story: Sentences, chance: random.Random) -> Sentences:
        parts, used = [story], _names(story)
        while sum(map(len, parts)) < times * len(story):
            other = chance.choice(stories)
            if not _names(other) & used:
                parts.insert(chance.randint(0, len(parts)), other)
        return tuple(sentence for part in parts for sentence in part)

    return _each_story(items, change)


def with_stated_rooms(items: Sequence[Item]) -> list[Item]:
    """After each sentence that names a container, one that gives its room."""

    def change(story: Sentences, chance: random.Random) -> Sentences:
        told, lines = story_of(story, "tomi"), list(story)
        for event in reversed(told.events):
            if container := getattr(event, "container", None):
                lines.insert(event.line, f"The {container} is in the {rooms(told, container)[-1]}.")
        return tuple(lines)

    return _each_story(items, change)


def deep(order: int, stories: int, rules: str) -> list[Item]:
    """Arrivals, departures and moves with real depth, asked about in ToMi's words."""
    items = []
    for item in generate(Nested(order, mix="move=2,exit=1", rules=rules), stories, "test"):
        words = item.question.split()
        question = write_search(words[-2], tuple(words[2:-3:2]))
        items.append(replace(item, question=question, choices=()))
    return items


@cache
def _names(story: Sentences) -> set[str]:
    names = PatternReader(story).names
    return {name for kind in ("person", "room", "thing") for name in names.all(kind)}


def _each_story(
    items: Sequence[Item], change: Callable[[Sentences, random.Random], Sentences]
) -> list[Item]:
    stories = dict.fromkeys(item.sentences for item in items)
    changed = {story: change(story, random.Random("\n".join(story))) for story in stories}
    return [replace(item, sentences=changed[item.sentences]) for item in items]
