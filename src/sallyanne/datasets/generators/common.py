"""What the generators share: the word lists, and the tracker as the source of every label."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import field
from pathlib import Path
from typing import TypeVar

from sallyanne.datasets.items import Belief
from sallyanne.english.writer import write_search
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Event
from sallyanne.minds.findings import find
from sallyanne.minds.questions import Beginning, Question, When, Where
from sallyanne.minds.rules import EVERYDAY, FIRST_EVERYDAY, preset
from sallyanne.minds.staging import Staging
from sallyanne.minds.tracker import track

Value = TypeVar("Value")
_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
PEOPLE: list[str] = _WORDS["people"].split()
ROOMS: list[str] = _WORDS["rooms"].split()
CONTAINERS: list[str] = _WORDS["containers"].split()
THINGS: list[str] = _WORDS["things"].split()
FEELINGS = ("likes", "dislikes", "loves", "hates")


def labelling(rules: str) -> str:
    """The rules that give the labels, so that a seed keeps its own as `everyday` improves.

    A row names them in place of `everyday` only if its label depends on the difference.
    """
    return FIRST_EVERYDAY.name if rules == EVERYDAY.name else rules


class Oracle:
    """The tracker, asked directly and not in English."""

    def __init__(self, events: Sequence[Event], rules: str) -> None:
        self._history = track(Staging(events), preset(rules))

    def where(self, thing: str, chain: tuple[str, ...] = (), when: When = None) -> str | None:
        value = find(self._history, Question(Where(thing), chain, when)).value
        assert value is None or isinstance(value, str)
        return value

    def belief(self, thing: str, answer: str | None, when: When = None) -> Belief:
        return "true" if answer == self.where(thing, (), when) else "false"

    def observers(self, cast: Sequence[str]) -> tuple[tuple[int, ...], ...]:
        """For each line, its witnesses as numbers from 1 in the order of the cast."""
        lines = self._history.witnesses()
        return tuple(
            tuple(sorted(cast.index(name) + 1 for name in lines[n])) for n in sorted(lines)
        )

    def ask(
        self, thing: str, chain: tuple[str, ...] | None
    ) -> tuple[str, str | None, Belief | None]:
        """A question in ToMi's words, its answer and its mark. No chain asks for the beginning."""
        if chain is None:
            return (
                f"Where was the {thing} at the beginning?",
                self.where(thing, (), Beginning()),
                None,
            )
        answer = self.where(thing, chain)
        return write_search(thing, chain), answer, self.belief(thing, answer) if chain else None


def setting(
    default: Value, help: str, opposite: str | None = None, *, is_late: bool = False
) -> Value:
    """A field of a generator, which the command line offers as an option.

    A manifest names a late one only if it is changed, so that older commands keep their bytes.
    """
    return field(default=default, metadata={"help": help, "opposite": opposite, "is_late": is_late})


def in_share(index: int, share: float) -> bool:
    """True for that share of the first n indices, as nearly as can be, whatever n is."""
    return math.floor((index + 1) * share) > math.floor(index * share)


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise SallyanneError(f"--{name} is {value}. Give a value from {low} to {high}.")
