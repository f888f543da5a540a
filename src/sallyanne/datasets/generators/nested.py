"""Stories whose question really has the order that it seems to have.

In most benchmarks a deep question has the same answer as a shallow one. Here the whole chain sees
the thing put somewhere, and then each of its people in turn is the only one to miss a move. So the
answer changes if any one of them is left out. Other events, drawn from a mix, fill the gaps.
"""

import random
from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from sallyanne.datasets.generators.common import PEOPLE, Oracle, check_range, labelling, setting
from sallyanne.datasets.generators.scenes import HAPPENINGS, Scene
from sallyanne.datasets.items import Item
from sallyanne.english.writer import write_story, write_where
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Event
from sallyanne.minds.rules import preset

_TRIES = 500


@dataclass(frozen=True)
class Nested:
    """Questions of any order that need their whole chain."""

    kind: ClassVar[str] = "nested"

    order: int = setting(2, "People in the question's chain.")
    cast: int | None = setting(None, "People in the story: one more, and at least 3.")
    length: int | None = setting(None, "Sentences: 12 more than the fewest possible.")
    mix: str = setting("move=4,exit=2,talk=1,secret=1", f"Weights of {', '.join(HAPPENINGS)}.")
    real_depth: bool = setting(True, "Keep only questions that need every person.", "any-depth")
    rules: str = setting("everyday", "The preset that gives the labels.")

    def __post_init__(self) -> None:
        preset(self.rules)
        check_range("order", self.order, 0, len(PEOPLE) - 1)
        fewest = max(2, self.order) if self.real_depth else 2
        check_range("cast", self._people, fewest, len(PEOPLE))
        check_range("length", self._sentences, self._shortest, 100_000)
        self._weights()

    @property
    def _people(self) -> int:
        return max(3, self.order + 1) if self.cast is None else self.cast

    @property
    def _shortest(self) -> int:
        return self._people + 1 + (3 * self.order if self.real_depth else 0)

    @property
    def _sentences(self) -> int:
        return self._shortest + 12 if self.length is None else self.length

    def _weights(self) -> dict[str, int]:
        parts = [part.strip().partition("=") for part in self.mix.split(",")]
        weights = {name: number or "1" for name, _, number in parts}
        sound = all(name in HAPPENINGS and number.isdecimal() for name, number in weights.items())
        if not sound or not any(map(int, weights.values())):
            raise SallyanneError(
                f"--mix is {self.mix!r}. Give whole weights, as in move=3,talk=1, to any of"
                f" {', '.join(HAPPENINGS)}."
            )
        return {name: int(number) for name, number in weights.items()}

    def story(self, chance: random.Random, index: int, name: str) -> list[Item]:
        for _ in range(_TRIES):
            scene, chain = self.draft(chance)
            oracle, thing = Oracle(scene.events, labelling(self.rules)), scene.thing
            answer = oracle.where(thing, chain)
            shallower = [(), *(chain[:n] + chain[n + 1 :] for n in range(len(chain)))]
            is_deep = not chain or all(oracle.where(thing, less) != answer for less in shallower)
            if answer in scene.boxes and (is_deep or not self.real_depth):
                is_alike = Oracle(scene.events, self.rules).where(thing, chain) == answer
                item = Item(
                    id=name,
                    sentences=tuple(write_story(scene.events, scene.people)),
                    question=write_where(thing, chain),
                    choices=_mentioned(scene.events, scene.boxes),
                    answer=answer,
                    rules=self.rules if is_alike else labelling(self.rules),
                    belief=oracle.belief(thing, answer) if chain else None,
                    extra={"order": self.order},
                )
                return [item]
        raise SallyanneError(
            f"No story in {_TRIES} tries had a usable question. Try a shorter --length, a simpler"
            " --mix or --any-depth."
        )

    def draft(self, chance: random.Random) -> tuple[Scene, tuple[str, ...]]:
        """A story and a chain to ask about, not yet checked by the tracker."""
        scene = Scene(chance, self._people, self._weights())
        scene.move(scene.thing)
        spare = self._sentences - self._shortest
        if not self.real_depth or not self.order:
            scene.fill(self._sentences - len(scene.events))
            chain: list[str] = []
            for _ in range(self.order):
                chain.append(chance.choice([p for p in scene.people if p not in chain[-1:]]))
            return scene, tuple(chain)

        chain = chance.sample(scene.people, self.order)
        before = chance.randint(0, spare)
        gaps = Counter(chance.randrange(self.order) for _ in range(spare - before))
        scene.fill(before)
        scene.avoid = scene.move(scene.thing)
        absentees = chance.sample(chain, self.order)
        scene.leave(absentees[0])
        for turn, absent in enumerate(absentees):
            if turn:
                # One leaves before the other is back, so that the chain is never whole again.
                scene.leave(absent)
                scene.enter(absentees[turn - 1])
            scene.move(scene.thing)
            scene.fill(gaps[turn])
        return scene, tuple(chain)


def _mentioned(events: list[Event], boxes: list[str]) -> tuple[str, ...]:
    told = (getattr(event, "content", event) for event in events)
    named = {getattr(event, "container", None) for event in told}
    return tuple(sorted(box for box in boxes if box in named))
