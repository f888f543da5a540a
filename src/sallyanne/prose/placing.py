"""Where things are, and who puts, takes or carries them."""

from collections.abc import Sequence
from dataclasses import replace

from sallyanne.english import words
from sallyanne.minds.clues import UNNAMED
from sallyanne.minds.events import (
    Arrive,
    Look,
    Move,
    Place,
    Take,
)
from sallyanne.prose import lexicon
from sallyanne.prose.frames import Frame, Mention
from sallyanne.prose.narration import Narration, Target


def put(told: Narration, frame: Frame, people: Sequence[str]) -> None:
    scene, person = told.scene, people[0] if people else None
    things = told.items(frame) or _implied(told, frame, person)
    target = told.target(frame, things)
    if person and not things and target and target.container and frame.word.startswith("fill"):
        scene.emit(Look(person, target.container, witnesses=()))  # Whoever filled it knows.
        return
    told.is_incomplete |= not things and target is not None
    for thing in things:
        if target is None or (frame.kind == "carry" and target == (None, None, False)):
            _put_nowhere(told, frame, person, thing)
        elif _is_recap(told, frame, person, thing, target):
            told.recaps = True
            told.witnessing.recalled(person, thing, target.container or target.room)
        elif thing != target.container:
            _first_place(told, frame, thing, person)
            told.things.used(thing, target.container, target.on)
            if person is None:
                scene.emit(Place(thing, *target))
            elif "early" in frame.flags and scene.is_away(person) and thing not in scene.holders:
                # "From the dish, where she had left it."
                scene.emit(Place(thing, *target, onlookers=(person,)))
            else:
                _move(told, frame, people, Move(person, thing, *target))
            told.describe(target.container, is_filled=frame.word.lower().startswith("fill"))


def take(told: Narration, frame: Frame, person: str) -> None:
    for thing in told.items(frame):
        holders = told.scene.holders.get(thing, [])
        if holders[-1:] == [person] or ("early" in frame.flags and person in holders):
            continue
        if thing in told.things.containers and told.is_later:
            told.come_upon(person, thing)
        _first_place(told, frame, thing, person)
        if told.scene.act(Take(person, thing)):
            told.things.used(thing, None)


def be(told: Narration, frame: Frame) -> None:
    things = told.items(frame)
    target = told.target(frame, things)
    if target is None and frame.all("what") and not frame.one("in", "on", "to", "at"):
        container = told.things.pronoun(Mention("it", "thing"), "container")
        target = Target(container, None, False) if container in told.things.containers else None
    if target is None or not any(target):
        return
    for thing in things:
        if frame.word == "of" and target.container:
            told.things.portions.add(target.container)
        _narrate(told, Place(thing, *target), hidden="hidden" in frame.flags)


def _move(told: Narration, frame: Frame, people: Sequence[str], move: Move) -> None:
    scene, person = told.scene, move.person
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


def _implied(told: Narration, frame: Frame, person: str | None) -> list[str]:
    """ "She took the key and put in the box" leaves out what she put."""
    held = [item for item in told.things.items if told.scene.holder(item) == person]
    if told.is_everything and (main := told.things.main_item()):
        return [main]
    return held[-1:] if person and not frame.all("what") else []


def _put_nowhere(told: Narration, frame: Frame, person: str | None, thing: str) -> None:
    scene = told.scene
    holders = scene.holders.get(thing, [])
    if frame.kind == "carry" and person is not None:
        take(told, frame, person)
        if not told.referents.is_followed_by(frame, "put"):
            scene.depart(person, told.room(frame, "from"), None)
    elif person is not None and holders[-1:] == [person]:
        before = next((name for name in reversed(holders) if name != person), None)
        container = before if before in told.things.containers else None
        scene.act(Move(person, thing, container, on=words.is_surface(container or "")))
    elif (
        person
        and told.goes_back
        and len(places := [h for h in holders if h in told.things.containers]) > 1
    ):
        scene.act(Move(person, thing, places[-2], on=places[-2] in told.things.surfaces))
    elif holders[1:]:
        told.recaps = True
        told.witnessing.recalled(person, thing, None)
    else:
        told.is_incomplete |= bool(holders) and thing not in told.things.containers


def _is_recap(
    told: Narration, frame: Frame, person: str | None, thing: str, target: Target
) -> bool:
    holders, place = told.scene.holders.get(thing, []), target.container or target.room
    if holders[-1:] == [place]:
        is_theirs = person in (None, told.witnessing.last_doer()) or "early" in frame.flags
        return is_theirs or told.scene.is_away(person or "") or not holders[1:]
    is_absent = person is not None and told.scene.is_away(person)
    looks_back = "early" in frame.flags or told.is_pluperfect
    return place in holders and (is_absent or (looks_back and len(holders) > 1))


def _first_place(told: Narration, frame: Frame, thing: str, person: str | None) -> None:
    """Where a thing is taken from is where it was, if the story has not said so before."""
    source = frame.one("from")
    if source is None or thing in told.scene.holders or source.is_person:
        return
    if person is not None and told.scene.is_away(person):
        return
    if told.things.is_room(source, for_people=False) and not told.is_spot(source, True):
        place = Place(thing, None, told.things.room(source))
    elif container := told.referents.thing(source, "container", frame, [thing]):
        place = Place(thing, container, on=words.is_surface(container))
    else:
        return
    if place.container != thing:
        told.things.used(thing, place.container, place.on)
        told.scene.emit(place, unsaid=True)


def _narrate(told: Narration, place: Place, *, hidden: bool = False) -> None:
    holders = told.scene.holders.get(place.thing, [])
    if (place.container or place.room) in holders or place.thing == place.container:
        told.recaps = True
        return
    told.things.used(place.thing, place.container, place.on)
    if hidden and place.container != told.looked_in:
        told.scene.emit(replace(place, witnesses=()))
    elif place.container is None or place.on:
        told.scene.emit(place)
    else:
        told.witnessing.narrate(place)
    told.describe(place.thing)
    told.describe(place.container)
