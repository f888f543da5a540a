"""Make events from the forms that the patterns match."""

import re
from dataclasses import replace

from sallyanne.english import topics, words
from sallyanne.english.names import Kind, Names
from sallyanne.english.patterns import Match, Name, match
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import (
    OPEN,
    SEE_THROUGH,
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
from sallyanne.minds.questions import Not, Proposition

_PLACING = ("be_in", "move")
SLOT_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("person", "people", "to", "secret", "distracted"), "person"),
    "room": "room",
    **dict.fromkeys(("thing", "container"), "thing"),
}


def place_kind(name: Name) -> Kind:
    if words.is_room(name.text):
        return "room"
    return "person" if name.bare and name.text.istitle() else "thing"


def unnoticed(event: Event) -> Event | None:
    """An arrival or exit that nobody notices. Anything else could mean more than that."""
    if not isinstance(event, Arrive | Leave):
        return None
    return replace(event, secret=(*event.secret, event.person))


class Builder:
    """Makes events from matched forms. With `learn` off, a new name is an error."""

    def __init__(
        self, names: Names, known: topics.Known | None = None, *, learn: bool = True
    ) -> None:
        self.names = names
        self._topics: dict[str, list[str]] = {}
        self.known = self._topics if known is None else known
        self._learn = learn
        self._owners: dict[str, str] = {}
        self._described: set[str] = set()

    def events(self, form: Match, line: int, sentence: str = "") -> list[Event]:
        """What a sentence tells of. Empty if it cannot be read after all."""
        try:
            events = [] if self._is_someone_elses(form) else self._events(form, line, sentence)
        except UnreadableError:
            if not self._learn:
                raise
            return []
        if "distracted" in form.names:
            events = [self.rewitness(event, form) for event in events]
        if "stealth" in form.text:
            events = list(filter(None, map(unnoticed, events)))
        return events + self._descriptions(events, line) if form.kind in _PLACING else events

    def _is_someone_elses(self, form: Match) -> bool:
        """Whether "her bag" follows another person's "her bag". They may or may not be one bag."""
        places = form.names.get("place") or form.names.get("container")
        if not places or not places[0].owned or "person" not in form.names:
            return False
        owner = self.one(form, "person")
        return self._owners.setdefault(words.key(places[0].text), owner) != owner

    def _events(self, form: Match, line: int, sentence: str) -> list[Event]:
        people = self.group(form, "people") or self.group(form, "person")
        person = people[0] if people else ""
        match form.kind:
            case "enter":
                room = self._particular(self.name(form, "room"))
                return [Arrive(who, room, line=line) for who in people]
            case "go" if self.names.kind(room := self.one(form, "place")) == "room":
                return [Arrive(who, self._particular(room), "goes", line=line) for who in people]
            case "leave":
                return self._leave(form, people, line)
            case "be_in":
                return self._be_in(form, line)
            case "move" | "take":
                return self._handle(form, person, line)
            case "glimpse" if self.names.kind(form.names["topic"][0].text):
                return []
            case "aside" | "glimpse":
                return [Aside(people, sentence, line=line)]
            case "claim" if "fact" not in form.text:
                return [Claim(person, None, self.group(form, "to"), line=line)]
            case "claim" | "lie" | "believe" | "sign" if fact := self.fact(form.text["fact"]):
                return self._report(form, people, fact, line)
            case "value":
                slots = [slot for slot in ("old", "value") if slot in form.text] or ["value"]
                facts = [replace(self.value(form, slot), line=line) for slot in slots]
                return [*facts[:-1], replace(facts[-1], person=person or None)]
            case "label":
                return [Label(self.one(form, "container"), self.one(form, "thing"), line=line)]
            case "find" if (target := self._target(form, stationary=True)) and not target[1]:
                thing = self.one(form, "thing")
                return [Place(thing, *target, line=line), Look(person, thing, False, line=line)]
            case "look_inside":
                return [Look(person, self.one(form, "container"), line=line)]
            case "look_at":
                return [Look(person, self.one(form, "thing"), False, line=line)]
            case "sleep":
                return [Sleep(who, line=line) for who in people]
            case "wake":
                return [Wake(who, line=line) for who in people]
            case "state" | "mark":
                change = replace(self.state(form), person=person or None, line=line)
                shuts = (change.state, change.value) == words.STATES["locked"]
                return [replace(change, state=OPEN, value=False), change] if shuts else [change]
        return []

    def _report(
        self, form: Match, people: tuple[str, ...], fact: Proposition, line: int
    ) -> list[Event]:
        if form.kind in ("claim", "lie"):
            content = fact.content if isinstance(fact, Not) else fact
            to, denies = self.group(form, "to"), isinstance(fact, Not)
            doubted_by = people if form.kind == "lie" else ()
            return [Claim(people[0], content, to, doubted_by, denies, line=line)]
        if isinstance(fact, Not):
            return []
        if form.kind == "sign":
            return [Sign(fact, line=line, witnesses=people or None)]
        return [Believe(people[0], fact, line=line)]

    def _leave(self, form: Match, people: tuple[str, ...], line: int) -> list[Event]:
        """One leaves a room by going out of it, and a thing by putting it down."""
        name = self.name(form, "place") or self.name(form, "room")
        if name is None or self.names.kind(name) == "room":
            return [Leave(who, self._particular(name), line=line) for who in people]
        return [Move(people[0], name, line=line)] if self.names.kind(name) == "thing" else []

    def _particular(self, room: str | None) -> str | None:
        """In a story that names its rooms, "the room" is whichever one is meant."""
        is_general = room is not None and room.lower() == "room" and self.names.all("room")[1:]
        return None if is_general else room

    def _be_in(self, form: Match, line: int) -> list[Event]:
        if not (target := self._target(form, stationary=True)):
            return []
        container, room, on = target
        events: list[Event] = []
        for name in self.group(form, "subjects") or self.group(form, "thing"):
            if self.names.kind(name) == "thing":
                events.append(Place(name, container, room, on, line=line))
            elif self.names.kind(name) == "person" and container is None:
                events.append(Arrive(name, room, "is", line=line))
            else:
                return []
        return events

    def _handle(self, form: Match, person: str, line: int) -> list[Event]:
        thing, target = self.one(form, "thing"), self._target(form)
        is_idiom = form.kind == "take" and form.names["thing"][0].bare  # "Ann got angry."
        if target is None or is_idiom or self.names.kind(thing) != "thing":
            return []
        events: list[Event] = []
        if source := self.name(form, "source"):
            in_room = self.names.kind(source) == "room"
            on = words.is_surface(source)
            spot = (None, source, False) if in_room else (source, None, on)
            events.append(Place(thing, *spot, line=line))
        if form.kind == "take":
            return [*events, Take(person, thing, line=line)]
        return [*events, Move(person, thing, *target, line=line)]

    def _target(
        self, form: Match, *, stationary: bool = False
    ) -> tuple[str | None, str | None, bool] | None:
        """The container, the room, and whether it is on the container rather than in it."""
        prep = form.text.get("prep", "in").lower().removeprefix("back ")
        container = self.name(form, "container") or self.name(form, "to")
        room = self.name(form, "room")
        if place := self.name(form, "place"):
            container, room = (None, place) if self.names.kind(place) == "room" else (place, None)
        is_person = container is not None and self.names.kind(container) == "person"
        if (prep == "with" and not is_person) or (stationary and prep.endswith("to")):
            return None
        if prep == "at" and container is not None:
            return None
        is_surface = words.is_surface(container or "")
        on = prep in ("on", "onto") or (prep == "to" and is_surface)
        return container, room, container is not None and on

    def _descriptions(self, events: list[Event], line: int) -> list[Event]:
        """A container called "the open box" or "the transparent jar" is so."""
        states: list[Event] = []
        for event in events:
            name = getattr(event, "container", None)
            if name and name not in self._described:
                self._described.add(name)
                for word in words.key(name).split()[:-1]:
                    if word in SEE_THROUGH:
                        states.append(SetState(name, word, line=line))
        return states

    def rewitness(self, event: Event, form: Match) -> Event:
        secret = event.secret + self.group(form, "secret")
        distracted = event.distracted + self.group(form, "distracted")
        return replace(event, secret=secret, distracted=distracted)

    def fact(self, text: str) -> Proposition | None:
        form = match("facts", text)
        return form and self.content(form)

    def content(self, form: Match) -> Proposition | None:
        is_denied = bool(form.text.get("no"))
        content: Place | Fact | None
        if form.kind == "state":
            state = self.state(form)
            return replace(state, value=state.value != is_denied)
        if "about" in form.text:
            content = self.value(form, "value")
        elif form.kind == "has":
            is_idiom = form.names["thing"][0].bare or form.names["thing"][0].text not in self.names
            content = None if is_idiom else Place(self.one(form, "thing"), self.one(form, "person"))
        else:
            content = self.place(form)
        return Not(content) if content and is_denied else content

    def topic(self, form: Match) -> str:
        phrase = form.text["about"]
        if (topic := topics.topic_in(self.known, phrase)) is not None:
            return topic
        if not self._learn:
            some = f" It gives the {', the '.join(list(self.known)[:8])}." if self.known else ""
            raise UnreadableError(f"The story gives no value for {phrase!r}.{some}")
        topic = re.sub(r"(?i)^the (new )?", "", phrase)
        self._topics[topic] = []
        return topic

    def value(self, form: Match, slot: str) -> Fact:
        topic = self.topic(form)
        if slot not in form.text:
            return Fact(topic, None)
        values = self.known[topic]
        value = topics.value_in(values, form.text[slot])
        if any(topics.is_a("day", old) != topics.is_a("day", value) for old in values if old):
            raise UnreadableError(f"The {topic} has a day or a time, and not both.")
        if self._learn and value not in values:
            self._topics[topic].append(value)
        return Fact(topic, value)

    def place(self, form: Match) -> Place | None:
        target = self._target(form, stationary=True)
        thing = self.name(form, "subject") or self.one(form, "thing")
        return target and Place(thing, *target, only=form.kind == "contents")

    def state(self, form: Match) -> SetState:
        text = {slot: value.lower() for slot, value in form.text.items()}
        if "mark" in text:
            return SetState(self.one(form, "thing"), text["mark"])
        word = text.get("state") or words.CHANGES[text["change"]]
        state, value = words.STATES[word.removeprefix("not ")]
        return SetState(self.one(form, "thing"), state, value != word.startswith("not "))

    def group(self, form: Match, slot: str) -> tuple[str, ...]:
        if slot not in form.names:
            return ()
        return tuple([self._resolve(slot, name) for name in form.names[slot]])

    def name(self, form: Match, slot: str) -> str | None:
        return self.one(form, slot) if slot in form.names else None

    def one(self, form: Match, slot: str) -> str:
        return self._resolve(slot, form.names[slot][0])

    def _resolve(self, slot: str, name: Name) -> str:
        if not self._learn:
            return self.names.find(name.text, "person" if slot == "person" else None)
        # Only what is said or believed can bring a new name.
        return (
            name.text if name.text in self.names else self.names.add(name.text, _kind(slot, name))
        )


def _kind(slot: str, name: Name) -> Kind:
    if slot in ("place", "source"):
        return place_kind(name)
    return SLOT_KINDS.get(slot) or ("person" if name.bare and name.text.istitle() else "thing")
