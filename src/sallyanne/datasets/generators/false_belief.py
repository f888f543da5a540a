"""The false-belief task of Grant et al. (2017), as in their Figure 2 or their released code."""

import random
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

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
from sallyanne.minds.questions import AfterLine, When

TEMPLATES = ("BA", "AB", "A(B)A")


@dataclass(frozen=True)
class FalseBelief:
    """The 2017 paper's BA, AB and A(B)A stories, with observers."""

    kind: ClassVar[str] = "false-belief"
    rules: ClassVar[str] = "everyday"

    templates: str = setting("AB+BA+A(B)A", "Any of the three, joined with +.")
    p_false: float = setting(0.5, "The share of false beliefs.")
    world: int = setting(10, "Names of each type, up to 30.")
    episodes: int = setting(0, "Episodes a story, each with a question. 0: 1, or 5 as released.")
    shuffle_observers: bool = setting(False, "Number the observers at random.")
    as_released: bool = setting(False, "Tell them as the authors' code does.", is_late=True)
    from_clause: bool = setting(True, "As released, a move names the old place.", is_late=True)
    late_exit: bool = setting(False, "A true believer goes out after the move.", is_late=True)

    def __post_init__(self) -> None:
        if not self.episodes:
            object.__setattr__(self, "episodes", 5 if self.as_released else 1)
        if not (self.as_released or self.from_clause):
            raise SallyanneError("Only --as-released stories have the clause. Add that option.")
        if not set(self.templates.split("+")) <= set(TEMPLATES):
            raise SallyanneError(
                f"--templates is {self.templates!r}. Join any of {', '.join(TEMPLATES)} with +."
            )
        check_range("p-false", self.p_false, 0, 1)
        check_range("world", self.world, 2 + self.as_released, len(ROOMS))
        check_range("episodes", self.episodes, 1, 100)

    def story(self, chance: random.Random, index: int, name: str) -> list[Item]:
        """One question after each episode."""
        if self.as_released:
            return self._released(chance, index, name)
        cast = chance.sample(PEOPLE[: self.world], 2)
        anne, sally = cast
        room = chance.choice(ROOMS[: self.world])
        told: list[tuple[Event, str]] = []
        asked = []
        for _ in range(self.episodes):
            template, false = self._plot(chance, index)
            thing = chance.choice(THINGS[: self.world])
            first, second = chance.sample(CONTAINERS[: self.world], 2)
            episode = _Episode(template, false, anne, sally, room, thing, first, second)
            told += episode.told(self.late_exit)
            asked.append((episode, len(told)))

        oracle = Oracle([event for event, _ in told], self.rules)
        if self.shuffle_observers:
            chance.shuffle(cast)
        sentences, observers = [sentence for _, sentence in told], oracle.observers(cast)
        return [
            replace(
                episode.item(oracle, AfterLine(length), "search"),
                id=f"{name}-{number}",
                sentences=tuple(sentences[:length]),
                observers=observers[:length],
                cast=tuple(cast),
            )
            for number, (episode, length) in enumerate(asked)
        ]

    def _plot(self, chance: random.Random, index: int) -> tuple[str, bool]:
        """A template, and whether the belief is false. Lone episodes are dealt in turn."""
        turn = index if self.episodes == 1 else chance.getrandbits(32)
        templates = self.templates.split("+")
        return templates[turn % len(templates)], in_share(turn // len(templates), self.p_false)

    def _released(self, chance: random.Random, index: int, name: str) -> list[Item]:
        """Each episode has its own people and room. An observer's number stands for a role."""
        is_swapped = chance.random() < 0.5 and self.shuffle_observers
        sentences: tuple[str, ...] = ()
        observers: tuple[tuple[int, ...], ...] = ()
        items = []
        for number in range(self.episodes):
            template, false = self._plot(chance, index)
            anne, sally = chance.sample(PEOPLE[: self.world], 2)
            room, thing = chance.choice(ROOMS[: self.world]), chance.choice(THINGS[: self.world])
            first, second, third = chance.sample(CONTAINERS[: self.world], 3)
            episode = _Episode(template, false, anne, sally, room, thing, first, second)
            if template == "AB" and chance.random() < 0.5:
                verb = chance.choice(("searched", "looked"))
                sentences += (f"{sally} {verb} for the {thing} in the {third}.",)
                observers += ((1, 2),)
            told, cast = (
                episode.told(self.late_exit),
                (sally, anne) if is_swapped else (anne, sally),
            )
            oracle = Oracle([event for event, _ in told], self.rules)
            sentences += tuple(self._reworded(chance, episode, *line) for line in told)
            # A true believer sees the move, even if no line before it says that she is there.
            observers += oracle.observers(cast) if false else ((1, 2),) * len(told)
            item = episode.item(oracle, None, chance.choice(("search", "look")))
            item = replace(item, sentences=sentences, observers=observers, cast=cast)
            items.append(replace(item, id=f"{name}-{number}"))
        return items

    def _reworded(self, chance: random.Random, its: "_Episode", event: Event, plain: str) -> str:
        match event:
            case Move(person=its.anne):
                source = f" from the {its.first}" if self.from_clause else ""
                return f"{its.anne} shifted the {its.thing}{source} to the {its.second}."
            case Move():
                verb = chance.choice(("put", "placed"))
                return f"{its.sally} {verb} the {its.thing} in the {its.first}."
            case Leave():
                verb = chance.choice(("exited", "left", "went out of"))
                return f"{its.sally} {verb} the {its.room}."
            case Arrive():
                return f"{its.sally} {chance.choice(('entered', 'came into'))} the {its.room}."
        return plain


class _Episode(NamedTuple):
    """Anne moves a thing from the first container to the second. The question is about Sally."""

    template: str
    false: bool
    anne: str
    sally: str
    room: str
    thing: str
    first: str
    second: str

    def told(self, late_exit: bool) -> list[tuple[Event, str]]:
        template, false, anne, sally, room, thing, first, second = self

        def believes(place: str) -> tuple[Event, str]:
            sentence = f"{sally} believes the {thing} is in the {place}."
            return Believe(sally, Place(thing, place)), sentence

        places = Move(sally, thing, first), f"{sally} placed the {thing} in the {first}."
        events: list[Event] = [Leave(sally, room), Move(anne, thing, second), Arrive(sally, room)]
        leaves, moves, returns = ((event, write_event(event)) for event in events)
        if false:
            return [believes(first) if template == "BA" else places, leaves, moves, returns]
        seen: list[tuple[Event, str]]
        seen = [moves, believes(second)] if template == "BA" else [places, moves]
        return [*seen, leaves, returns] if late_exit else seen

    def item(self, oracle: Oracle, when: When, verb: str) -> Item:
        """Its question and label, with no story yet."""
        answer = oracle.where(self.thing, (self.sally,), when)
        question = (
            f"Where does {self.sally} believe the {self.thing} is?"
            if self.template == "AB"
            else f"Where did {self.sally} {verb} for the {self.thing}?"
        )
        return Item(
            sentences=(),
            question=question,
            answer=answer,
            rules=FalseBelief.rules,
            belief=oracle.belief(self.thing, answer, when),
            extra={"template": self.template},
        )
