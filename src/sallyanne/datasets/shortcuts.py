"""What a data set gives away to guesses that need no theory of mind."""

from collections.abc import Sequence

from sallyanne.datasets.answering import Tracker, story_of
from sallyanne.datasets.items import Item
from sallyanne.datasets.truths import places_named, true_answer
from sallyanne.english.words import key

NAMES = ("reality", "first place", "last place")


def guesses(item: Item, rules: str) -> dict[str, str | None]:
    """The real answer, and the first and last place that the story names with the asked thing."""
    places = _places(item, rules) or [None]
    reality = true_answer(story_of(item.sentences, rules), item.question, item.choices).answer
    return dict(zip(NAMES, (reality, places[0], places[-1]), strict=True))


def matches(guess: str | None, item: Item) -> bool:
    return guess is not None and item.answer is not None and key(guess) == key(item.answer)


def scores(items: Sequence[Item], tracker: Tracker) -> dict[str, float]:
    """Each shortcut's accuracy. `chance` picks among the choices, or else among those places."""
    totals = dict.fromkeys((*NAMES, "chance"), 0.0)
    for item in items:
        rules = tracker.rules_for(item)
        for name, guess in guesses(item, rules).items():
            totals[name] += matches(guess, item)
        if options := set(item.choices or _places(item, rules)):
            totals["chance"] += sum(matches(option, item) for option in options) / len(options)
    return {name: total / len(items) for name, total in totals.items()}


def _places(item: Item, rules: str) -> Sequence[str | None]:
    return places_named(story_of(item.sentences, rules), item.question)
