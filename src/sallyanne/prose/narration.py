"""Turn the frames of one sentence into events."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast, get_args

from sallyanne.english import words
from sallyanne.minds.clues import UNNAMED
from sallyanne.minds.events import (
    OPEN,
    SEE_THROUGH,
    TRANSPARENT,
    Arrive,
    Claim,
    Label,
    Look,
    Move,
    Place,
    SetState,
    Sleep,
    Take,
    Wake,
)
from sallyanne.prose import lexicon
from sallyanne.prose.frames import PRONOUNS, Frame, Mention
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
    """Reads what really happens. `Talk` reads what is said or thought."""

    def __init__(
        self, referents: Referents, things: Things, scene: Scene, witnessing: Witnessing
    ) -> None:
        self.referents, self._things = referents, things
        self._scene, self._witnessing = scene, witnessing
        self.remarks: list[tuple[Manner, str]] = []
        self.recaps = False
        """Whether the sentence goes over something that has been told before."""
        self.is_incomplete = False
        """Whether an event lacked a part without which it means nothing."""
        self.is_pluperfect = False
        self.is_later = False
        """Whether the sentence skips ahead, so that a new person was not there before."""
        self._looked_in: str | None = None

    def happen(self, frame: Frame) -> None:
        people = self.referents.people(frame)
        match frame.kind:
            case "enter" | "back" | "go" | "here" | "away" | "sleep" | "wake":
                self._presence(frame, people)
            case "put" | "carry":
                self._put(frame, people)
            case "take" if people:
                self._take(frame, people[0])
            case "be":
                self._be(frame)
            case "see" | "read" if people:
                self._see(frame, people)
            case "look" | "shut" | "blind" | "label":
                self._container(frame, people)
            case "state":
                for state in self.states(frame):
                    self._scene.act(replace(state, person=people[0] if people else None))
            case "unlettered" | "distrust":
                witnessing = self._witnessing
                for person in people:
                    (witnessing.disbelieve if frame.kind == "distrust" else witnessing.cannot_read)(
                        person
                    )
            case "odd":
                self.is_incomplete = True
            case kind if kind in get_args(Manner):
                for person in people or ("",) * (kind == "sneak"):
                    if kind in ("watch", "busy"):
                        self._scene.be_present(person, None)
                    self.remarks.append((cast(Manner, kind), person))

    def _presence(self, frame: Frame, people: Sequence[str]) -> None:
        scene, kind = self._scene, frame.kind
        place = frame.one("to", "at", "in") if kind != "go" else frame.one("to")
        if kind == "go" and not people and place and (subject := frame.one("who")):
            return self._put(replace(frame, roles={"what": (subject,), "to": (place,)}), ())
        if place and not place.is_pronoun and not self._things.is_room(place, for_people=True):
            is_furniture = place.sort == "surface" or self._things.known(place) or kind == "enter"
            if (
                kind in ("go", "enter")
                and is_furniture
                and not (place.is_person or frame.one("from"))
            ):
                return None  # Crossing to the fridge is not leaving.
            place = None
        room = self._things.room(place) if place else None
        if kind == "go" and place and room is None and head(place.text) in lexicon.HERE:
            if place.determiner in ("the", "a"):
                kind = "enter"
            elif place.determiner or place.text.lower() == "home":
                room = self._things.enter("home" if head(place.text) != "room" else "own room")
        for person in people:
            match kind:
                case "enter" | "back":
                    is_here = person in scene.rooms and not scene.is_away(person)
                    if (
                        kind == "back"
                        and is_here
                        and not scene.is_live
                        and person not in scene.went_off
                    ):
                        self._witnessing.was_gone(person)
                    scene.arrive(person, room, again=kind == "back")
                case "go":
                    scene.depart(person, self._room(frame, "from") or self._room(frame, "at"), room)
                case "here":
                    if frame.word.lower() == "alone" and not people[1:]:
                        self._witnessing.expect_absent(scene.company(person))
                    if (
                        frame.word.lower() in lexicon.STAYING
                        and scene.went_off.get(person) == scene.line
                    ):
                        scene.arrive(person, room, again=True)  # "They parted: he stayed."
                    scene.be_present(person, room, still=frame.word.lower() in lexicon.STAYING)
                case "away":
                    scene.be_absent(person, room)
                case "sleep" if not scene.is_away(person) and person not in scene.asleep:
                    if (
                        person not in scene.rooms
                    ):  # "The guard was snoring" explains what he missed.
                        self.remarks.append(("busy", person))
                    if room is not None:
                        scene.be_present(person, room, still=True)
                    scene.emit(Sleep(person))
                case "wake" if person in scene.asleep:
                    scene.emit(Wake(person))
        return None

    def _room(self, frame: Frame, role: str) -> str | None:
        place = frame.one(role)
        is_room = place is not None and self._things.is_room(place, for_people=role == "at")
        return self._things.room(place) if place and is_room else None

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
        elif place is None and frame.kind == "be" and (at := frame.one("at")) and self._is_spot(at):
            place = at
        room = self._room(frame, "at") if place is not frame.one("at") or place is None else None
        if place is None:
            if room is None and frame.kind == "be" and (place := frame.one("at")):
                return Target(self.referents.thing(place, "destination", frame), None, False)
            return Target(None, room, False) if room else None
        role = next(role for role in ("in", "on", "to", "at") if role in frame.roles)
        if receiver := self.referents.person(frame, role):
            return Target(receiver, None, False)
        is_room = role != "on" and self._things.is_room(place, for_people=frame.kind == "carry")
        if is_room and not self._is_spot(place, frame.kind == "put"):
            return Target(None, self._things.room(place), False)
        use: Use = "destination" if frame.kind in ("put", "carry") else "container"
        if (container := self.referents.thing(place, use, frame, things)) is None:
            return None
        on = role == "on" or (role == "to" and words.is_surface(container))
        return Target(container, room, on)

    def _is_spot(self, place: Mention, is_put_there: bool = False) -> bool:
        """Where nobody goes, "the shed" is only somewhere to put things, like a cupboard."""
        things, known = self._things, self._things.known_room(place.text)
        is_general = words.key(place.text) in lexicon.HERE | lexicon.OUTSIDE
        if (self._scene.has_visited(known) and known) or is_general:
            return False
        return is_put_there or things.known(place, "destination") in things.containers

    def _put(self, frame: Frame, people: Sequence[str]) -> None:
        scene, person = self._scene, people[0] if people else None
        things = self.items(frame) or self._implied(frame, person)
        target = self.target(frame, things)
        self.is_incomplete |= not things and target is not None
        for thing in things:
            if target is None or (frame.kind == "carry" and target == (None, None, False)):
                self._put_nowhere(frame, person, thing)
            elif self._is_recap(frame, person, thing, target):
                self.recaps = True
                self._witnessing.recalled(person, thing, target.container or target.room)
            elif thing != target.container:
                self._first_place(frame, thing, person)
                self._things.used(thing, target.container, target.on)
                if person is None:
                    scene.emit(Place(thing, *target))
                elif (
                    "early" in frame.flags and scene.is_away(person) and thing not in scene.holders
                ):
                    scene.emit(
                        Place(thing, *target, onlookers=(person,))
                    )  # "Where she had left it."
                else:
                    self._move(frame, people, Move(person, thing, *target))
                self._describe(target.container, is_filled=frame.word.lower().startswith("fill"))

    def _move(self, frame: Frame, people: Sequence[str], move: Move) -> None:
        scene, person = self._scene, move.person
        here = scene.rooms.get(person, UNNAMED)
        is_elsewhere = (move.room or "").partition(" ")[0] in lexicon.ELSEWHERE
        if move.room and move.container is not None and here == UNNAMED and not is_elsewhere:
            scene.be_present(person, None)
            scene.be_present(person, move.room, still=True)
            here = move.room
        for helper in people[1:]:
            scene.be_present(helper, None)
        # To be told that something is put in the shed is not to be told that it was out of sight.
        is_errand = frame.kind == "put" and move.room not in (None, here) and not is_elsewhere
        onlookers = (*people[1:], *(scene.company(person) if is_errand else ()))
        was_here = person in scene.rooms and here is not None
        scene.act(replace(move, onlookers=tuple(dict.fromkeys(onlookers))))
        if frame.kind == "carry" and move.container is None:
            for helper in people[1:]:
                scene.depart(helper, None, move.room)
        elif is_errand and was_here and move.container is None:
            scene.emit(Arrive(person, here or None), unsaid=True)
            scene.rooms[person] = here

    def _implied(self, frame: Frame, person: str | None) -> list[str]:
        """ "She took the key and put in the box" leaves out what she put."""
        held = [item for item in self._things.items if self._scene.holder(item) == person]
        return held[-1:] if person and not frame.all("what") else []

    def _put_nowhere(self, frame: Frame, person: str | None, thing: str) -> None:
        scene = self._scene
        holders = scene.holders.get(thing, [])
        if frame.kind == "carry" and person is not None:
            self._take(frame, person)
            if not self.referents.is_followed_by(frame, "put"):
                scene.depart(person, self._room(frame, "from"), None)
        elif person is not None and holders[-1:] == [person]:
            before = next((name for name in reversed(holders) if name != person), None)
            container = before if before in self._things.containers else None
            scene.act(Move(person, thing, container, on=words.is_surface(container or "")))
        elif holders[1:]:
            self.recaps = True
            self._witnessing.recalled(person, thing, None)
        else:
            self.is_incomplete |= bool(holders) and thing not in self._things.containers

    def _is_recap(self, frame: Frame, person: str | None, thing: str, target: Target) -> bool:
        holders, place = self._scene.holders.get(thing, []), target.container or target.room
        if holders[-1:] == [place]:
            is_theirs = person in (None, self._witnessing.last_doer()) or "early" in frame.flags
            return is_theirs or self._scene.is_away(person or "") or not holders[1:]
        is_absent = person is not None and self._scene.is_away(person)
        looks_back = "early" in frame.flags or self.is_pluperfect
        return place in holders and (is_absent or (looks_back and len(holders) > 1))

    def _first_place(self, frame: Frame, thing: str, person: str | None) -> None:
        """Where a thing is taken from is where it was, if the story has not said so before."""
        source = frame.one("from")
        if source is None or thing in self._scene.holders or source.is_person:
            return
        if person is not None and self._scene.is_away(person):
            return
        if self._things.is_room(source, for_people=False) and not self._is_spot(source, True):
            place = Place(thing, None, self._things.room(source))
        elif container := self.referents.thing(source, "container", frame, [thing]):
            place = Place(thing, container, on=words.is_surface(container))
        else:
            return
        if place.container != thing:
            self._things.used(thing, place.container, place.on)
            self._scene.emit(place, unsaid=True)

    def _take(self, frame: Frame, person: str) -> None:
        for thing in self.items(frame):
            holders = self._scene.holders.get(thing, [])
            if holders[-1:] == [person] or ("early" in frame.flags and person in holders):
                continue
            if thing in self._things.containers and self.is_later:
                self._come_upon(person, thing)
            self._first_place(frame, thing, person)
            if self._scene.act(Take(person, thing)):
                self._things.used(thing, None)

    def _be(self, frame: Frame) -> None:
        things = self.items(frame)
        target = self.target(frame, things)
        if target is None and frame.all("what") and not frame.one("in", "on", "to", "at"):
            container = self._things.pronoun(Mention("it", "thing"), "container")
            target = (
                Target(container, None, False) if container in self._things.containers else None
            )
        for thing in things if target and target != (None, None, False) else ():
            assert target is not None
            if frame.word == "of" and target.container:
                self._things.portions.add(target.container)
            self._narrate(Place(thing, *target), hidden="hidden" in frame.flags)

    def _narrate(self, place: Place, *, hidden: bool = False) -> None:
        holders = self._scene.holders.get(place.thing, [])
        if (place.container or place.room) in holders or place.thing == place.container:
            self.recaps = True
            return
        self._things.used(place.thing, place.container, place.on)
        if hidden and place.container != self._looked_in:
            self._scene.emit(replace(place, witnesses=()))
        elif place.container is None or place.on:
            self._scene.emit(place)
        else:
            self._witnessing.narrate(place)
        self._describe(place.thing)
        self._describe(place.container)

    def _see(self, frame: Frame, people: Sequence[str]) -> None:
        scene = self._scene
        if frame.kind == "read" and not self._things.labelled:
            return self._read_note(people)
        if frame.kind == "read":
            things = [thing for thing in [self._the_container(frame)] if thing]
        else:
            things = self.items(frame, "any")
        people = [
            person for person in people if not scene.is_away(person) or self._turns_up(person)
        ]
        for thing in things if people else ():
            target = self.target(frame, things) if frame.kind == "see" else None
            if (
                target is None
                and self._looked_in not in (None, thing)
                and not scene.has_seen(thing)
            ):
                target = Target(self._looked_in, None, False)
            if target and self._looked_in is not None and self._looked_in == scene.holder(thing):
                target = None  # "She opened the tin and found it among the buttons."
            for person in people:
                self._come_upon(person, thing, target and target.room)
            if target and target != (None, None, False):
                if (target.container or target.room) != scene.holder(thing):
                    self._things.used(thing, target.container)
                    scene.emit(Place(thing, *target))
                    self._describe(target.container)
            for person in people:
                self._witnessing.sees_outside(person, thing)
                if scene.has_seen(thing):
                    scene.act(Look(person, thing, False))
            self._describe(thing)

    def _read_note(self, people: Sequence[str]) -> None:
        """What one reads may be a message that someone left, rather than a label."""
        scene = self._scene
        claims = (e for n, _, e in scene.latest() if isinstance(e, Claim) and scene.line - n < 8)
        claim = next((claim for claim in claims if claim.content and not claim.to), None)
        if claim is not None:
            scene.emit(replace(claim, to=tuple(people)))

    def _turns_up(self, person: str) -> bool:
        """Someone in a room with another name may well be in the scene. Someone who left is not."""
        return person not in self._scene.went_off

    def _come_upon(self, person: str, thing: str, room: str | None = None) -> None:
        """A newcomer who finds something was not there when it was last handled."""
        scene = self._scene
        is_closed = thing in self._things.containers and scene.has_seen(thing)
        if person not in scene.rooms and (room is not None or is_closed):
            scene.emit(Arrive(person, room), unsaid=True)
        scene.be_present(person, None)

    def _the_container(self, frame: Frame) -> str | None:
        mention, things = frame.one("what", "in"), self._things
        is_known = mention and not mention.is_pronoun and things.known(mention, "container")
        if frame.kind == "read" and things.labelled and is_known not in things.labelled:
            return next(reversed(things.labelled))
        if mention is None and frame.kind == "shut":
            return next(reversed(things.containers), None)
        mention = mention or Mention("it", "thing", -1 - frame.position)
        return self.referents.thing(mention, "container", frame)

    def _container(self, frame: Frame, people: Sequence[str]) -> None:
        scene = self._scene
        if frame.kind == "label" and not frame.one("says"):
            return
        if (container := self._the_container(frame)) is None:
            self.is_incomplete |= frame.kind == "label"
            return
        self._things.used(None, container)
        if says := frame.one("says"):
            self._label(container, says.text)
        for person in people:
            if frame.kind == "blind":
                self._witnessing.sees_outside(person, container)
            elif frame.kind == "shut":
                scene.act(SetState(container, OPEN, False, person))
            elif frame.kind == "label":
                scene.act(Look(person, container))  # Whoever labels it has seen what it holds.
            elif scene.act(Look(person, container)):
                self._looked_in = container
                self._witnessing.opened(container)
                if words.CHANGES.get(frame.word.lower()) == OPEN:
                    scene.act(SetState(container, OPEN, True, person))
                    scene.leave_ajar(container)
        self._describe(container)

    def _label(self, container: str, says: str, *, unsaid: bool = False) -> None:
        self._things.labelled[container] = None
        says = self._things.names.learn(says, "thing")
        self._scene.emit(Label(container, says, self._witnessing.unlettered), unsaid=unsaid)

    def states(self, frame: Frame) -> list[SetState]:
        word = (mention.text if (mention := frame.one("is")) else frame.word).lower()
        state = words.state(word) or ((TRANSPARENT, True) if head(word) in lexicon.CLEAR else None)
        things = [thing for m in frame.all("what") for thing in self._things.several(m)]
        things = things * (state is not None and state[0] in SEE_THROUGH) or [
            thing
            for m in frame.all("what")
            if not m.is_person and (state or m.is_pronoun or self._things.known(m))
            if (thing := self.referents.thing(m, "any", frame))
        ]
        return [SetState(thing, *(state or (word, True))) for thing in things]

    def _describe(self, name: str | None, *, is_filled: bool = True) -> None:
        """A container that is called "the glass jar" shows what it holds, and "the egg box" says."""
        describing = set(name.lower().split()[:-1]) if name else set()
        if name and head(name) in lexicon.PACKAGING and name not in self._things.labelled:
            for word in name.split()[-2:-1]:
                if word.lower() in lexicon.PACKAGED and (is_filled or word.istitle()):
                    self._label(name, word, unsaid=True)
        if name and describing & lexicon.CLEAR and not describing & lexicon.CLOUDY:
            state = SetState(name, OPEN if OPEN in describing else TRANSPARENT)
            if self._things.first_time(state):
                self._scene.emit(state, unsaid=True)
