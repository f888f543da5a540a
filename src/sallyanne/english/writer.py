"""Write events and questions as sentences that the reader gives back unchanged."""

from collections.abc import Collection, Iterable

from sallyanne.english.words import CHANGES, STATES, listed
from sallyanne.minds.events import (
    Arrive,
    Aside,
    Believe,
    Claim,
    Event,
    Fact,
    Label,
    Leave,
    Look,
    Move,
    Place,
    SetState,
    Sign,
    Sleep,
    Take,
    Wake,
)

_ARRIVING = {"enters": "entered", "goes": "went to", "returns": "returned to"}
_STATE_WORDS = {state: word for word, state in reversed(STATES.items())}
_CHANGE_VERBS = {STATES[word]: verb for verb, word in reversed(CHANGES.items())}


def write_story(events: Iterable[Event], people: Collection[str]) -> list[str]:
    """One sentence for each event, and one more for each kind of unusual witness that it has."""
    sentences = []
    for event in events:
        sentences.append(write_event(event, people))
        if event.secret:
            sentences.append(f"{listed(event.secret)} secretly watched this.")
        if event.distracted:
            sentences.append(f"{listed(event.distracted)} did not notice this.")
        for person, other in event.noticed:
            how = "peek" if other in event.secret else "was distracted"
            sentences.append(f"{person} saw {other} {how}.")
    return sentences


def write_event(event: Event, people: Collection[str] = ()) -> str:
    text = _clause(event, people)
    return text if isinstance(event, Aside) else f"{text[0].upper()}{text[1:]}."


def write_state(state: str, value: bool) -> str:
    return _STATE_WORDS.get((state, value), state if value else f"not {state}")


def write_where(thing: str, chain: tuple[str, ...]) -> str:
    """The question of where a chain takes a thing to be."""
    if not chain:
        return f"Where is the {thing} really?"
    later = "".join(f"{person} thinks " for person in chain[1:])
    return f"Where does {chain[0]} think {later}the {thing} is?"


def write_search(thing: str, chain: tuple[str, ...]) -> str:
    """The same question in ToMi's words."""
    if len(chain) < 2:
        return f"Where will {chain[0]} look for the {thing}?" if chain else write_where(thing, ())
    between = "".join(f"{person} thinks that " for person in chain[1:-1])
    return f"Where does {chain[0]} think that {between}{chain[-1]} searches for the {thing}?"


def _clause(event: Event, people: Collection[str]) -> str:
    match event:
        case Arrive(person, None, "stays"):
            return f"{person} is there"
        case Arrive(person, None):
            return f"{person} came back"
        case Arrive(person, room, how):
            return f"{person} {_ARRIVING.get(how, 'is in')} the {room}"
        case Leave(person, room):
            return f"{person} left" if room is None else f"{person} exited the {room}"
        case Place(thing, container, None, False, True):
            return f"the {container} is full of {thing}"
        case Place(thing, container, room, on):
            subject = thing if thing in people else f"the {thing}"
            if container in people:
                return f"{subject} is with {container}"
            return f"{subject} is {'on' if on else 'in'} {_place(container, room)}"
        case Move(person, thing, None, None):
            return f"{person} put down the {thing}"
        case Move(person, thing, container) if container in people:
            return f"{person} gave the {thing} to {container}"
        case Move(person, thing, container, room, on):
            return f"{person} moved the {thing} {'onto' if on else 'to'} {_place(container, room)}"
        case Take(person, thing):
            return f"{person} picked up the {thing}"
        case Look(person, other) if other in people:
            return f"{person} noticed {other}"
        case Look(person, thing, inside):
            return f"{person} looked {'inside' if inside else 'at'} the {thing}"
        case SetState(thing, state, value, doer):
            word = write_state(state, value)
            if doer is None:
                return f"the {thing} is {word}"
            if change := _CHANGE_VERBS.get((state, value)):
                return f"{doer} {change} the {thing}"
            return f"{doer} {'turned' if state == 'on' else 'made'} the {thing} {word}"
        case Label(container, says):
            return f"the label on the {container} says {says}"
        case Fact(topic, None, doer):
            return f"{doer} changed the {topic}" if doer else f"the {topic} has changed"
        case Fact(topic, value, doer):
            return f"{doer} changed the {topic} to {value}" if doer else f"the {topic} is {value}"
        case Sign(content):
            return f"a sign says that {_clause(content, people)}"
        case Claim(person, None, to):
            hearers = f" privately to {listed(to)}" if to else ""
            return f"{person} talked{hearers} about the weather"
        case Claim(person, content, to, _, denies) if content is not None:
            verb = f"privately told {listed(to)}" if to else "said aloud"
            said = _clause(content, people)
            if denies:
                said = said.replace(" is ", " is not ", 1) if " is " in said else f"not {said}"
            return f"{person} {verb} that {said}"
        case Believe(person, content):
            return f"{person} believes that {_clause(content, people)}"
        case Sleep(person):
            return f"{person} fell asleep"
        case Wake(person):
            return f"{person} woke up"
        case Aside(_, text):
            return text or "The phone rang."
    raise TypeError(f"{event!r} is not one of the kinds in sallyanne.events")


def _place(container: str | None, room: str | None) -> str:
    return " in ".join(f"the {name}" for name in (container, room) if name) or "the room"
