"""ToM-bAbI (Nematzadeh et al., 2018): three tasks by four questions, with observers and noise."""

import random
from dataclasses import dataclass
from typing import ClassVar

from sallyanne.datasets.generators.common import (
    CONTAINERS,
    PEOPLE,
    ROOMS,
    THINGS,
    Oracle,
    check_range,
    setting,
)
from sallyanne.datasets.items import Item
from sallyanne.english.writer import write_event
from sallyanne.minds.events import Arrive, Event, Leave, Move, Place

_TASKS = ("true_belief", "false_belief", "second_order_false_belief")
_HARD_EPISODES = 5


@dataclass(frozen=True)
class TomBabi:
    """ToM-bAbI: three tasks by four questions, with observers."""

    kind: ClassVar[str] = "tom-babi"
    rules: ClassVar[str] = "tomi"

    hard: bool = setting(False, "Five episodes a story, or one.", "easy")
    noise: float = setting(0.1, "The chance of noise before each line.")

    def __post_init__(self) -> None:
        check_range("noise", self.noise, 0, 1)

    def story(self, chance: random.Random, index: int, name: str) -> list[Item]:
        count = _HARD_EPISODES if self.hard else 1
        cast, boxes = chance.sample(PEOPLE, 2 * count), chance.sample(CONTAINERS, 2 * count)
        rooms, things = chance.sample(ROOMS, count), chance.sample(THINGS, count)
        asked = chance.randrange(count)
        tasks = [chance.choice(_TASKS) for _ in range(count)]
        tasks[asked] = _TASKS[index % len(_TASKS)]
        events = [
            event
            for episode in zip(
                tasks, cast[::2], cast[1::2], rooms, things, boxes[::2], boxes[1::2], strict=True
            )
            for event in _episode(*episode)
        ]
        oracle = Oracle(events, self.rules)
        mover, other = cast[2 * asked : 2 * asked + 2]
        chain = (None, (), (other,), (mover, other))[index // len(_TASKS) % 4]
        question, answer, belief = oracle.ask(things[asked], chain)

        chance.shuffle(cast)  # An observer's number must not give away their part.
        lines: list[tuple[str, tuple[int, ...]]] = []
        for event, observers in zip(events, oracle.observers(cast), strict=True):
            if chance.random() < self.noise:
                lines.append(("Phone rang.", ()))
            lines.append((write_event(event), observers))
        item = Item(
            id=name,
            sentences=tuple(sentence for sentence, _ in lines),
            question=question,
            answer=answer,
            rules=self.rules,
            belief=belief,
            observers=tuple(observers for _, observers in lines),
            cast=tuple(cast),
            extra={"task": tasks[asked]},
        )
        return [item]


def _episode(
    task: str, mover: str, other: str, room: str, thing: str, first: str, second: str
) -> list[Event]:
    start: list[Event] = [Arrive(mover, room), Arrive(other, room), Place(thing, first)]
    move = Move(mover, thing, second)
    if task == "true_belief":
        return [*start, move]
    return_trip = [Leave(mover, room), Arrive(other, room)] if task != "false_belief" else []
    return [*start, Leave(other, room), move, *return_trip]
