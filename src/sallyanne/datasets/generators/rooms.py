"""People who wander among several rooms and move the things in them."""

import random
from dataclasses import dataclass
from typing import ClassVar

from sallyanne.datasets.generators.common import (
    CONTAINERS,
    FEELINGS,
    PEOPLE,
    ROOMS,
    THINGS,
    check_range,
    labelling,
    setting,
)
from sallyanne.datasets.items import Item
from sallyanne.datasets.truths import from_sentences, true_answer
from sallyanne.english.words import listed
from sallyanne.english.writer import write_search, write_where
from sallyanne.minds.rules import preset

_QUESTIONS = 6


@dataclass(frozen=True)
class Rooms:
    """Arrivals, departures and moves in several rooms, with several things."""

    kind: ClassVar[str] = "rooms"

    order: int = setting(2, "The most people in a question's chain.")
    length: int = setting(30, "The most sentences.")
    shortest: int = setting(8, "The fewest sentences.")
    rules: str = setting("everyday", "The preset that gives the labels.")

    def __post_init__(self) -> None:
        preset(self.rules)
        check_range("order", self.order, 0, 100)
        check_range("length", self.length, 8, 100_000)
        check_range("shortest", self.shortest, 1, self.length)

    def story(self, chance: random.Random, index: int, name: str) -> list[Item]:
        house = _House(chance)
        length = chance.randint(self.shortest, self.length)
        while len(house.lines) < length or not house.places:
            house.step(room_for=length - len(house.lines))
        story, items = from_sentences(house.lines, labelling(self.rules)), []
        today = from_sentences(house.lines, self.rules)
        for number in range(_QUESTIONS):
            question = self._question(chance, house, chance.choice(list(house.places)))
            answer = story.ask(question).answer
            is_true = answer == true_answer(story, question).answer
            about_belief = "think" in question or "look" in question
            item = Item(
                id=f"{name}-{number}",
                sentences=story.sentences,
                question=question,
                answer=answer,
                rules=self.rules if today.ask(question).answer == answer else story.rules.name,
                belief=("true" if is_true else "false") if about_belief else None,
            )
            items.append(item)
        return items

    def _question(self, chance: random.Random, house: "_House", thing: str) -> str:
        if chance.random() < 0.1:
            return f"Where was the {thing} at the beginning?"
        # Mostly people who have been in its room, since the others have no belief to ask about.
        visitors = house.visitors[house.homes[thing]]
        people = list(visitors) if len(visitors) > 1 and chance.random() < 0.9 else house.met
        chain: list[str] = []
        for _ in range(max(chance.randint(0, self.order), chance.randint(0, self.order))):
            chain.append(chance.choice([p for p in people if p not in chain[-1:]] or people))
        return chance.choice((write_where, write_search))(thing, tuple(chain))


class _House:
    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._people = chance.sample(PEOPLE, chance.randint(2, 6))
        self._rooms = chance.sample(ROOMS, chance.randint(2, 4))
        boxes = chance.sample(CONTAINERS, 4 * len(self._rooms))
        self._boxes = {room: boxes[n :: len(self._rooms)] for n, room in enumerate(self._rooms)}
        self._things = chance.sample(THINGS, chance.randint(1, 4))
        self._where: dict[str, str] = {}
        self.lines: list[str] = []
        self.places: dict[str, str] = {}
        self.homes: dict[str, str] = {}
        self.visitors: dict[str, dict[str, None]] = {room: {} for room in self._rooms}
        self._arrive()

    @property
    def met(self) -> list[str]:
        return list({person: None for seen in self.visitors.values() for person in seen})

    def step(self, room_for: int) -> None:
        chance, roll = self._chance, self._chance.random()
        person = chance.choice(self._people)
        room = self._where.get(person)
        here = [thing for thing, home in self.homes.items() if home == room]
        if room and (not self.places or roll < 0.2) and len(self.places) < len(self._things):
            self._place(person, room, room_for)
        elif roll > 0.88:
            self.lines.append(self._aside(person, room))
        elif room is None or roll > 0.78:
            self._arrive()
        elif roll > 0.55:
            self.lines.append(f"{person} {chance.choice(('exited', 'left'))} the {room}.")
            del self._where[person]
        elif here:
            self._move(person, chance.choice(here))

    def _arrive(self) -> None:
        chance = self._chance
        room = chance.choice([*self._rooms, *self.homes.values(), *self._where.values()])
        outside = [person for person in self._people if self._where.get(person) != room]
        group = chance.sample(outside, min(len(outside), chance.choice((1, 1, 1, 2, 3, 5))))
        if group:
            verb = "is in" if len(group) == 1 and chance.random() < 0.15 else "entered"
            self.lines.append(f"{listed(group)} {verb} the {room}.")
            self._where |= dict.fromkeys(group, room)
            self.visitors[room] |= dict.fromkeys(group)

    def _place(self, person: str, room: str, room_for: int) -> None:
        """The room is that of the sentence before, or else a move soon after shows it."""
        is_clear = f"entered the {room}." in self.lines[-1]
        if not is_clear and room_for < 3 and self.places:
            return
        thing = self._things[len(self.places)]
        box = self._chance.choice(self._boxes[room])
        self.places[thing], self.homes[thing] = box, room
        self.lines.append(f"The {thing} is in the {box}.")
        if room_for > 2 and self._chance.random() < 0.2:
            self.lines.append(f"The {box} is in the {room}.")
        if not is_clear:
            self._move(person, thing)

    def _move(self, person: str, thing: str) -> None:
        boxes = [box for box in self._boxes[self.homes[thing]] if box != self.places[thing]]
        self.places[thing] = self._chance.choice(boxes)
        self.lines.append(f"{person} moved the {thing} to the {self.places[thing]}.")

    def _aside(self, person: str, room: str | None) -> str:
        chance = self._chance
        known = [*self._things, *self._rooms, *self.places.values()]
        liked = chance.choice(chance.choice((known, THINGS)))
        asides = [f"{person} {verb} the {liked}." for verb in FEELINGS]
        asides += [f"{person} saw a {chance.choice(('fox', 'heron', 'comet'))}.", "The phone rang."]
        if room is not None:
            time = f"{chance.randint(2, 59)} minutes"
            asides.append(f"{person} made no movements and stayed in the {room} for {time}.")
        return chance.choice(asides)
