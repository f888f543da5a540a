"""One sentence as it is being read: what its frames name, and what has come of it so far."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sallyanne.english import words
from sallyanne.minds.events import (
    OPEN,
    SEE_THROUGH,
    TRANSPARENT,
    Arrive,
    Label,
    SetState,
)
from sallyanne.prose import lexicon
from sallyanne.prose.frames import PRONOUNS, WORD, Frame, Mention
from sallyanne.prose.referents import Referents
from sallyanne.prose.scene import Scene
from sallyanne.prose.spelling import head
from sallyanne.prose.things import Things, Use
from sallyanne.prose.witnessing import Manner, Witnessing


class Target(NamedTuple):
    container: str | None
    room: str | None
    on: bool


class Narration:
    def __init__(
        self,
        referents: Referents,
        things: Things,
        scene: Scene,
        witnessing: Witnessing,
        sentence: str,
    ) -> None:
        self.referents, self.things = referents, things
        self.scene, self.witnessing = scene, witnessing
        self.remarks: list[tuple[Manner, str]] = []
        self.recaps = False
        """Whether the sentence goes over something that has been told before."""
        self.is_incomplete = False
        """Whether an event lacked a part without which it means nothing."""
        words = WORD.findall(sentence.lower())
        self.is_pluperfect = bool(re.search(r"(?: had|'d) (?:seen|watched)", sentence))
        self.is_everything = "everything" in words
        self.goes_back = "back" in words or "returned" in words or "returns" in words
        self.is_later = not lexicon.LATER.isdisjoint(words[:5])
        """Whether the sentence skips ahead, so that a new person was not there before."""
        self.looked_in: str | None = None

    def room(self, frame: Frame, role: str) -> str | None:
        place = frame.one(role)
        is_room = place is not None and self.things.is_room(place, for_people=role == "at")
        return self.things.room(place) if place and is_room else None

    def items(self, frame: Frame, use: Use = "item") -> list[str]:
        # "The kitten hid in the box" has its thing for a subject.
        movers = (
            frame.all("who") if frame.kind == "put" and not self.referents.people(frame) else ()
        )
        things = (
            self.referents.thing(mention, use, frame)
            for mention in frame.all("what") or [m for m in movers if not m.is_pronoun]
            if not self.referents.is_person(mention) or PRONOUNS.get(mention.text.lower()) == "they"
        )
        return list(dict.fromkeys(filter(None, things)))

    def target(self, frame: Frame, things: Sequence[str] = ()) -> Target | None:
        """Where a frame says that something is or goes."""
        place = frame.one("in", "on", "to")
        if place is None and frame.kind == "put":
            place = frame.one("at")
        elif place is None and frame.kind == "be" and (at := frame.one("at")) and self.is_spot(at):
            place = at
        room = self.room(frame, "at") if place is not frame.one("at") or place is None else None
        if place is None:
            if room is None and frame.kind == "be" and (place := frame.one("at")):
                return Target(self.referents.thing(place, "destination", frame), None, False)
            return Target(None, room, False) if room else None
        role = next(role for role in ("in", "on", "to", "at") if role in frame.roles)
        if receiver := self.referents.person(frame, role):
            return Target(receiver, None, False)
        is_room = role != "on" and self.things.is_room(place, for_people=frame.kind == "carry")
        if is_room and not self.is_spot(place, frame.kind == "put"):
            return Target(None, self.things.room(place), False)
        use: Use = "destination" if frame.kind in ("put", "carry") else "container"
        if (container := self.referents.thing(place, use, frame, things)) is None:
            return None
        on = role == "on" or (role == "to" and words.is_surface(container))
        return Target(container, room, on)

    def is_spot(self, place: Mention, is_put_there: bool = False) -> bool:
        """Where nobody goes, "the shed" is only somewhere to put things, like a cupboard."""
        things, known = self.things, self.things.known_room(place.text)
        is_general = words.key(place.text) in lexicon.HERE | lexicon.OUTSIDE
        if (self.scene.has_visited(known) and known) or is_general:
            return False
        return is_put_there or things.known(place, "destination") in things.containers

    def come_upon(self, person: str, thing: str, room: str | None = None) -> None:
        """A newcomer who finds something was not there when it was last handled."""
        scene = self.scene
        is_closed = thing in self.things.containers and scene.has_seen(thing)
        if person not in scene.rooms and (room is not None or is_closed):
            scene.emit(Arrive(person, room), unsaid=True)
        scene.be_present(person, None)

    def label(self, container: str, says: str, *, unsaid: bool = False) -> None:
        self.things.labelled[container] = None
        says = self.things.names.learn(says, "thing")
        self.scene.emit(Label(container, says, self.witnessing.unlettered), unsaid=unsaid)

    def states(self, frame: Frame) -> list[SetState]:
        word = (mention.text if (mention := frame.one("is")) else frame.word).lower()
        state = words.state(word) or ((TRANSPARENT, True) if head(word) in lexicon.CLEAR else None)
        things = [thing for m in frame.all("what") for thing in self.things.several(m)]
        things = things * (state is not None and state[0] in SEE_THROUGH) or [
            thing
            for m in frame.all("what")
            if not m.is_person and (state or m.is_pronoun or self.things.known(m))
            if (thing := self.referents.thing(m, "any", frame))
        ]
        return [SetState(thing, *(state or (word, True))) for thing in things]

    def describe(self, name: str | None, *, is_filled: bool = True) -> None:
        """The glass jar shows what it holds, and the egg box says what it should."""
        describing = set(name.lower().split()[:-1]) if name else set()
        if name and head(name) in lexicon.PACKAGING and name not in self.things.labelled:
            for word in name.split()[-2:-1]:
                if word.lower() in lexicon.PACKAGED and (is_filled or word.istitle()):
                    self.label(name, word, unsaid=True)
        if name and describing & lexicon.CLEAR and not describing & lexicon.CLOUDY:
            state = SetState(name, OPEN if OPEN in describing else TRANSPARENT)
            if self.things.first_time(state):
                self.scene.emit(state, unsaid=True)
