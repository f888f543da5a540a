"""Turn a frame of what really happens into events. `talk` does what is said or thought."""

from dataclasses import replace
from typing import cast, get_args

from sallyanne.prose.frames import Frame
from sallyanne.prose.looking import handle_container, see
from sallyanne.prose.narration import Narration
from sallyanne.prose.placing import be, put, take
from sallyanne.prose.presence import presence
from sallyanne.prose.witnessing import Manner


def happen(told: Narration, frame: Frame) -> None:
    people = told.referents.people(frame)
    match frame.kind:
        case "enter" | "back" | "go" | "here" | "away" | "sleep" | "wake":
            presence(told, frame, people)
        case "put" | "carry":
            put(told, frame, people)
        case "take" if people:
            take(told, frame, people[0])
        case "be":
            be(told, frame)
        case "see" | "read" if people:
            see(told, frame, people)
        case "look" | "shut" | "blind" | "label":
            handle_container(told, frame, people)
        case "state":
            for state in told.states(frame):
                told.scene.act(replace(state, person=people[0] if people else None))
        case "unlettered" | "distrust":
            witnessing = told.witnessing
            for person in people:
                (witnessing.disbelieve if frame.kind == "distrust" else witnessing.cannot_read)(
                    person
                )
        case "odd":
            told.is_incomplete = True
        case kind if kind in get_args(Manner):
            if kind == "sneak" and frame.one("what") and frame.one("in", "on", "to"):
                put(told, frame, people)  # "She sneaked it into her bag."
            for person in people or ("",) * (kind == "sneak"):
                if kind in ("watch", "busy"):
                    told.scene.be_present(person, None)
                told.remarks.append((cast(Manner, kind), person))
