"""The false-belief task of Grant et al. (2017), from the templates of their Figure 2."""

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
    in_share,
    setting,
)
from sallyanne.datasets.items import Item
from sallyanne.english.writer import write_event
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Arrive, Believe, Event, Leave, Move, Place
from sallyanne.minds.questions import AfterLine

TEMPLATES = ("BA", "AB", "A(B)A")


@dataclass(frozen=True)
class FalseBelief:
    """The 2017 paper's BA, AB and A(B)A stories, with observers."""

    kind: ClassVar[str] = "false-belief"
    rules: ClassVar[str] = "everyday"

    templates: str = setting("AB+BA+A(B)A", "Any of the three, joined with +.")
    p_false: float = setting(0.5, "The share of false beliefs.")
    world: int = setting(10, "Names of each type, up to 30.")
    episodes: int = setting(1, "Episodes a story, each with a question.")
    shuffle_observers: bool = setting(False, "Number the observers at random.")

    def __post_init__(self) -> None:
        if not set(self.templates.split("+")) <= set(TEMPLATES):
            raise SallyanneError(
                f"--templates is {self.templates!r}. Join any of {', '.join(TEMPLATES)} with +."
            )
        check_range("p-false", self.p_false, 0, 1)
        check_range("world", self.world, 2, len(ROOMS))
        check_range("episodes", self.episodes, 1, 100)

    def story(self, chance: random.Random, index: int, name: str) -> list[Item]:
        """One question after each episode. All are about the same person, in the same room."""
        cast = chance.sample(PEOPLE[: self.world], 2)
        anne, sally = cast
        room, templates = chance.choice(ROOMS[: self.world]), self.templates.split("+")
        told: list[tuple[Event, str]] = []
        asked = []
        for episode in range(self.episodes):
            # A lone episode is dealt in turn, so that the counts are exact.
            turn = index if self.episodes == 1 else chance.getrandbits(32)
            template = templates[turn % len(templates)]
            false = in_share(turn // len(templates), self.p_false)
            thing = chance.choice(THINGS[: self.world])
            first, second = chance.sample(CONTAINERS[: self.world], 2)
            told += _episode(template, false, sally, anne, room, thing, first, second)
            asked.append((episode, template, thing, len(told)))

        oracle = Oracle([event for event, _ in told], self.rules)
        if self.shuffle_observers:
            chance.shuffle(cast)
        observers, items = oracle.observers(cast), []
        for episode, template, thing, length in asked:
            answer = oracle.where(thing, (sally,), AfterLine(length))
            question = (
                f"Where does {sally} believe the {thing} is?"
                if template == "AB"
                else f"Where did {sally} search for the {thing}?"
            )
            item = Item(
                id=f"{name}-{episode}",
                sentences=tuple(sentence for _, sentence in told[:length]),
                question=question,
                answer=answer,
                rules=self.rules,
                belief=oracle.belief(thing, answer, AfterLine(length)),
                observers=observers[:length],
                cast=tuple(cast),
                extra={"template": template},
            )
            items.append(item)
        return items


def _episode(
    template: str,
    false: bool,
    sally: str,
    anne: str,
    room: str,
    thing: str,
    first: str,
    second: str,
) -> list[tuple[Event, str]]:
    def believes(place: str) -> tuple[Event, str]:
        return Believe(
            sally, Place(thing, place)
        ), f"{sally} believes the {thing} is in the {place}."

    places = Move(sally, thing, first), f"{sally} placed the {thing} in the {first}."
    events = Leave(sally, room), Move(anne, thing, second), Arrive(sally, room)
    leaves, moves, returns = ((event, write_event(event)) for event in events)
    if false:
        return [believes(first) if template == "BA" else places, leaves, moves, returns]
    return [moves, believes(second)] if template == "BA" else [places, moves]
