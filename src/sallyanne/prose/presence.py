"""Who comes, goes, stays and sleeps."""

from collections.abc import Sequence
from dataclasses import replace

from sallyanne.minds.events import (
    Sleep,
    Wake,
)
from sallyanne.prose import lexicon
from sallyanne.prose.frames import Frame
from sallyanne.prose.narration import Narration
from sallyanne.prose.placing import put
from sallyanne.prose.spelling import head


def presence(told: Narration, frame: Frame, people: Sequence[str]) -> None:
    scene, kind = told.scene, frame.kind
    place = frame.one("to", "at", "in") if kind != "go" else frame.one("to")
    if kind == "go" and not people and place and (subject := frame.one("who")):
        return put(told, replace(frame, roles={"what": (subject,), "to": (place,)}), ())
    if place and not place.is_pronoun and not told.things.is_room(place, for_people=True):
        is_furniture = place.sort == "surface" or told.things.known(place) or kind == "enter"
        if kind in ("go", "enter") and is_furniture and not (place.is_person or frame.one("from")):
            return None  # Crossing to the fridge is not leaving.
        place = None
    room = told.things.room(place) if place else None
    if kind == "go" and place and room is None and head(place.text) in lexicon.HERE:
        if place.determiner in ("the", "a"):
            kind = "enter"
        elif place.determiner or place.text.lower() == "home":
            room = told.things.enter("home" if head(place.text) != "room" else "own room")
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
                    told.witnessing.was_gone(person)
                scene.arrive(person, room, again=kind == "back")
            case "go":
                scene.depart(person, told.room(frame, "from") or told.room(frame, "at"), room)
            case "here" if room and _is_elsewhere(told, person, room):
                scene.depart(person, None, room)
            case "here":
                if frame.word.lower() == "alone" and not people[1:]:
                    told.witnessing.expect_absent(scene.company(person))
                if (
                    frame.word.lower() in lexicon.STAYING
                    and scene.went_off.get(person) == scene.line
                ):
                    scene.arrive(person, room, again=True)  # "They parted: he stayed."
                scene.be_present(person, room, still=frame.word.lower() in lexicon.STAYING)
            case "away":
                scene.be_absent(person, room)
            case "sleep" if not scene.is_away(person) and person not in scene.asleep:
                if person not in scene.rooms:  # "The guard was snoring" explains what he missed.
                    told.remarks.append(("busy", person))
                if room is not None:
                    scene.be_present(person, room, still=True)
                scene.emit(Sleep(person))
            case "wake" if person in scene.asleep:
                scene.emit(Wake(person))
    return None


def _is_elsewhere(told: Narration, person: str, room: str) -> bool:
    """Once things have been put away at home, "she is in hospital" does not name the scene."""
    scene = told.scene
    is_unnamed = bool(scene.holders) and not any(scene.rooms.values()) and not scene.is_live
    return is_unnamed and person not in scene.rooms and head(room) in lexicon.ERRANDS
