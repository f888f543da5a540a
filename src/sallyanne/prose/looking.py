"""Who finds, reads, opens or labels what."""

from collections.abc import Sequence
from dataclasses import replace

from sallyanne.english import words
from sallyanne.minds.events import (
    OPEN,
    Claim,
    Look,
    Place,
    SetState,
)
from sallyanne.prose.frames import Frame, Mention
from sallyanne.prose.narration import Narration, Target


def see(told: Narration, frame: Frame, people: Sequence[str]) -> None:
    scene = told.scene
    if frame.kind == "read" and not told.things.labelled:
        return _read_note(told, people)
    if frame.kind == "read":
        things = [thing for thing in [_the_container(told, frame)] if thing]
    else:
        things = told.items(frame, "any")
    people = [person for person in people if not scene.is_away(person) or _turns_up(told, person)]
    for thing in things if people else ():
        target = told.target(frame, things) if frame.kind == "see" else None
        if target is None and told.looked_in not in (None, thing) and not scene.has_seen(thing):
            target = Target(told.looked_in, None, False)
        if target and told.looked_in is not None and told.looked_in == scene.holder(thing):
            target = None  # "She opened the tin and found it among the buttons."
        for person in people:
            told.come_upon(person, thing, target and target.room)
        if target and any(target) and (target.container or target.room) != scene.holder(thing):
            told.things.used(thing, target.container)
            scene.emit(Place(thing, *target))
            told.describe(target.container)
        for person in people:
            told.witnessing.sees_outside(person, thing)
            if scene.has_seen(thing):
                scene.act(Look(person, thing, False))
        told.describe(thing)


def handle_container(told: Narration, frame: Frame, people: Sequence[str]) -> None:
    scene = told.scene
    if frame.kind == "label" and not frame.one("says"):
        return
    if (container := _the_container(told, frame)) is None:
        told.is_incomplete |= frame.kind == "label"
        return
    told.things.used(None, container)
    if frame.kind == "label" and (says := frame.one("says")):
        told.label(container, says.text)
    for person in people:
        if frame.kind == "blind":
            told.witnessing.sees_outside(person, container)
        elif frame.kind == "shut":
            scene.act(SetState(container, OPEN, False, person))
        elif frame.kind == "label":
            scene.act(Look(person, container))  # Whoever labels it has seen what it holds.
        elif scene.act(Look(person, container)):
            told.looked_in = container
            told.witnessing.opened(container)
            if words.CHANGES.get(frame.word.lower()) == OPEN:
                scene.act(SetState(container, OPEN, True, person))
                scene.leave_ajar(container)
    told.describe(container)


def _read_note(told: Narration, people: Sequence[str]) -> None:
    """What one reads may be a message that someone left, rather than a label."""
    scene = told.scene
    claims = (e for n, _, e in scene.latest() if isinstance(e, Claim) and scene.line - n < 8)
    claim = next((claim for claim in claims if claim.content and not claim.to), None)
    if claim is not None:
        scene.emit(replace(claim, to=tuple(people)))


def _turns_up(told: Narration, person: str) -> bool:
    """Someone in a room with another name may well be in the scene. Someone who left is not."""
    return person not in told.scene.went_off


def _the_container(told: Narration, frame: Frame) -> str | None:
    mention, things = frame.one("what", "in"), told.things
    is_known = mention and not mention.is_pronoun and things.known(mention, "container")
    if frame.kind == "read" and things.labelled and is_known not in things.labelled:
        return next(reversed(things.labelled))
    if mention is None and frame.kind == "shut":
        return next(reversed(things.containers), None)
    mention = mention or Mention("it", "thing", -1 - frame.position)
    return told.referents.thing(mention, "container", frame)
