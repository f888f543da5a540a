"""Improvise possible events in one room, for `nested`."""

import random
from collections.abc import Callable
from dataclasses import replace

from sallyanne.datasets.generators.common import CONTAINERS, PEOPLE, ROOMS, THINGS
from sallyanne.minds.events import (
    OPEN,
    Arrive,
    Aside,
    Claim,
    Event,
    Label,
    Leave,
    Look,
    Move,
    Place,
    SetState,
    Sleep,
    Take,
    Wake,
)


class Scene:
    """A story in the making. A happening leaves the same people present as it found."""

    def __init__(self, chance: random.Random, cast: int, mix: dict[str, int]) -> None:
        self.chance, self._mix = chance, mix
        self.people = chance.sample(PEOPLE, cast)
        self.room, self.next_door = chance.sample(ROOMS, 2)
        self.boxes = chance.sample(CONTAINERS, 6)
        self.thing, self.other_thing = chance.sample(THINGS, 2)
        self.avoid: str | None = None
        """A container that the asked thing is to keep out of from now on."""
        self.events: list[Event] = []
        self.present: list[str] = []
        self._places: dict[str, str] = {}
        self._sentences = 0
        for person in self.people:
            self.enter(person)

    def fill(self, sentences: int) -> None:
        """Add exactly that many sentences."""
        end = self._sentences + sentences
        while (left := end - self._sentences) > 0:
            name = self.chance.choices(list(self._mix), list(self._mix.values()))[0]
            happening, length, crowd = HAPPENINGS[name]
            (happening if length <= left and crowd <= len(self.present) else _move)(self)

    def add(self, event: Event) -> None:
        self.events.append(event)
        self._sentences += 1 + bool(event.secret) + bool(event.distracted)

    def enter(self, person: str) -> None:
        self.add(Arrive(person, self.room))
        self.present.append(person)

    def leave(self, person: str) -> None:
        self.add(Leave(person, self.room))
        self.present.remove(person)

    def someone(self, *besides: str) -> str:
        return self.chance.choice([person for person in self.present if person not in besides])

    def any_thing(self) -> str:
        return self.chance.choice((self.thing, self.thing, self.other_thing))

    def elsewhere(self, thing: str) -> str:
        barred = (self._places.get(thing), self.avoid if thing == self.thing else None)
        return self.chance.choice([box for box in self.boxes if box not in barred])

    def planned_move(self, thing: str, person: str) -> Move:
        self._places[thing] = self.elsewhere(thing)
        return Move(person, thing, self._places[thing])

    def move(self, thing: str, *besides: str) -> str:
        """Someone moves a thing. Returns where to."""
        self.add(self.planned_move(thing, self.someone(*besides)))
        return self._places[thing]


def _move(scene: Scene) -> None:
    scene.move(scene.any_thing())


def _exit(scene: Scene) -> None:
    scene.leave(person := scene.someone())
    _move(scene)
    scene.enter(person)


def _talk(scene: Scene) -> None:
    speaker, thing = scene.someone(), scene.any_thing()
    hearer = scene.chance.choice([person for person in scene.people if person != speaker])
    to = scene.chance.choice(((), (hearer,), (hearer,)))
    scene.add(Claim(speaker, Place(thing, scene.elsewhere(thing)), to))


def _secret(scene: Scene) -> None:
    move = scene.planned_move(scene.any_thing(), mover := scene.someone())
    away = [person for person in scene.people if person not in scene.present]
    if away and scene.chance.random() < 0.5:
        scene.add(replace(move, secret=(scene.chance.choice(away),)))
    else:
        scene.add(replace(move, distracted=(scene.someone(mover),)))


def _carry(scene: Scene) -> None:
    person, thing = scene.someone(), scene.any_thing()
    scene.add(Take(person, thing))
    scene.add(Arrive(person, scene.next_door, "goes"))
    scene.add(Arrive(person, scene.room))
    scene.add(scene.planned_move(thing, person))


def _open(scene: Scene) -> None:
    person, box = scene.someone(), scene.chance.choice(scene.boxes)
    scene.add(SetState(box, OPEN, True, person))
    scene.add(SetState(box, OPEN, False, person))


def _look(scene: Scene) -> None:
    scene.add(Look(scene.someone(), scene.chance.choice(scene.boxes)))


def _label(scene: Scene) -> None:
    scene.add(Label(scene.chance.choice(scene.boxes), scene.any_thing()))


def _sleep(scene: Scene) -> None:
    scene.add(Sleep(sleeper := scene.someone()))
    scene.move(scene.any_thing(), sleeper)
    scene.add(Wake(sleeper))


def _aside(scene: Scene) -> None:
    person, feeling = scene.chance.choice(scene.people), scene.chance.choice(("likes", "hates"))
    scene.add(Aside((person,), f"{person} {feeling} the {scene.chance.choice(THINGS)}."))


# Each with the sentences that it takes and the people that it needs in the room.
HAPPENINGS: dict[str, tuple[Callable[[Scene], None], int, int]] = {
    "move": (_move, 1, 1),
    "exit": (_exit, 3, 2),
    "talk": (_talk, 1, 1),
    "secret": (_secret, 2, 2),
    "carry": (_carry, 4, 1),
    "open": (_open, 2, 1),
    "look": (_look, 1, 1),
    "label": (_label, 1, 1),
    "sleep": (_sleep, 3, 2),
    "aside": (_aside, 1, 0),
}
