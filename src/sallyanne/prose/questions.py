"""Read a question with the tagger. Asking never changes what a story's names mean."""

from collections.abc import Iterator, Sequence

from sallyanne.english import words
from sallyanne.english.questions import unreadable
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import (
    Arrive,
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
from sallyanne.minds.questions import (
    AfterLine,
    Beginning,
    Condition,
    Contents,
    Fact,
    Labelled,
    Question,
    When,
    Where,
)
from sallyanne.prose import lexicon
from sallyanne.prose.frames import PRONOUNS, Frame, Mention, Tagged
from sallyanne.prose.people import NARRATOR
from sallyanne.prose.reader import ProseReader
from sallyanne.prose.spelling import head
from sallyanne.prose.things import Use

_FACTS = ("room", "label", "how", "company", "atop", "inside", "where", "be", "state", "missed")
_EVENTS: dict[str, tuple[type[Event], ...]] = {
    **dict.fromkeys(("enter", "back"), (Arrive,)),
    **dict.fromkeys(("go", "away"), (Leave, Arrive)),
    **dict.fromkeys(("put", "carry"), (Move, Place)),
    **dict.fromkeys(("see", "read", "look"), (Look,)),
    **dict.fromkeys(("say", "call", "reveal"), (Claim,)),
    **dict.fromkeys(("shut", "state"), (SetState,)),
    "take": (Take, Move),
    "sleep": (Sleep,),
    "wake": (Wake,),
}
_SURE_ENOUGH = 0.55


class QuestionReader:
    def __init__(self, text: str, tagged: Tagged, story: ProseReader) -> None:
        self._text, self._tagged = text, tagged
        self._people, self._things, self._scene = story.people, story.things, story.scene
        self.notes: list[str] = []

    def question(self) -> Question:
        frames = self._tagged.frames
        kinds = {frame.kind for frame in frames}
        is_timed = not kinds.isdisjoint(("before", "after"))
        events = [
            f for f in frames if f.kind in _EVENTS and ("early" in f.flags or f.kind != "state")
        ]
        asked = [frame for frame in frames if frame.kind in _FACTS and frame not in events]
        if not asked or self._tagged.confidence < _SURE_ENOUGH - 0.05:
            raise unreadable(self._text)
        core = min(asked, key=lambda frame: _FACTS.index(frame.kind))
        minds = [frame for frame in frames if frame.kind in ("think", "know", "missed")]
        minds.sort(key=lambda frame: ("early" not in frame.flags, frame.kind != "think"))
        chain = tuple(name for frame in minds for name in self._mind(frame))
        fact = self._fact(core)
        when: When = None
        if "first" in kinds:
            when = Beginning()
        elif is_timed:
            when = AfterLine(self._line(events, fact) - ("before" in kinds))
        elif not chain and "now" not in kinds and events and events[0].kind == "put":
            when = AfterLine(self._line(events, fact))  # "Where did Ann put it?"
        if "first" in kinds and events and events[0].kind == "put" and events[0].all("who"):
            when = AfterLine(self._line(events, fact, earliest=True))
        that = isinstance(fact, Place | SetState) and not {"if", "whether"} & set(
            self._text.split()
        )
        if "knowers" in kinds:
            return Question(fact, chain, when, "who knows that" if that else "who knows")
        if "know" in kinds and chain:
            return Question(fact, chain, when, "knows that" if that else "knows")
        if fact is None and not chain:
            raise unreadable(self._text)
        return Question(fact, chain, when)

    def _mind(self, frame: Frame) -> Iterator[str]:
        if (mention := frame.one("who")) is None:
            raise unreadable(self._text)
        if frame.all("who")[1:]:
            raise UnreadableError("Two people may believe different things. Ask about each.")
        # "Where do you think it is?" asks us, unless the story has a "you".
        if PRONOUNS.get(mention.text.lower()) != "you" or self._you():
            yield self._person(mention)

    def _you(self) -> str | None:
        return "you" if self._people.names.kind("you") else None

    def _person(self, mention: Mention) -> str:
        people, meaning = self._people, PRONOUNS.get(mention.text.lower())
        name = None
        if meaning is None:
            name = people.known(mention) or (mention.same_as and people.known(mention.same_as))
            name = name or people.described(mention)
        elif meaning in ("I", "you"):
            name = self._you() or (NARRATOR if NARRATOR in people.names else None)
        elif mention.same_as is not None:
            name = self._person(mention.same_as)
        elif meaning in ("she", "he"):
            named = [
                people.known(m) for m in self._tagged.mentions if m.is_person and not m.is_pronoun
            ]
            name, margin = people.pronoun(mention, lambda who: 3.0 * (who in named))
            if name and name not in named and margin < 2:
                self.notes.append(f"In the question, {mention.text!r} was taken to mean {name}.")
        else:
            name = next(iter(people.groups()), None)
        return name or people.names.find(mention.text, "person")

    def _thing(self, mention: Mention | None, use: Use) -> str:
        things = self._things
        if mention is not None and mention.is_pronoun and mention.same_as:
            mention = mention.same_as
        if mention is not None and not mention.is_pronoun:
            owner = self._people.owner(mention.determiner, near=self._last_named())
            found = things.owned(mention.text, owner) or things.known(mention, use)
            found = found or things.known(mention, "any") or things.known_room(mention.text)
            if found is None and (mention.is_person or self._people.known(mention)):
                return self._person(mention)
            vague = lexicon.ANYTHING if use == "item" else lexicon.ANY_CONTAINER | lexicon.LABELS
            if found or head(mention.text) not in vague:
                return found or things.names.find(mention.text)
        elif mention is not None and PRONOUNS[mention.text.lower()] in ("she", "he", "I", "you"):
            return self._person(mention)
        if (main := self._main(use)) is None:
            raise UnreadableError("The question does not say which thing it is about. Name it.")
        return main

    def _last_named(self) -> str | None:
        named = (self._people.known(m) for m in reversed(self._tagged.mentions) if m.is_person)
        return next(filter(None, named), None)

    def _main(self, use: Use) -> str | None:
        """The thing that the story moves most, or the container that it labels or fills."""
        things, scene = self._things, self._scene
        items = sorted(
            reversed(things.items), key=lambda n: (n in things.containers, -things.items[n])
        )
        if use == "item":
            if items[1:] and things.items[items[1]] == things.items[items[0]]:
                self.notes.append(f"The question was taken to be about the {items[0]}.")
            return next(iter(items), None)
        labelled = (e.container for line in scene.events for e in line if isinstance(e, Label))
        return next(labelled, None) or next((scene.holder(item) for item in items), None)

    def _fact(self, frame: Frame) -> Fact | None:
        subject = frame.one("what", "who")
        match frame.kind:
            case "missed":
                return None
            case "where" | "room":
                return Where(
                    self._thing(subject, "item"), "room" if frame.kind == "room" else "place"
                )
            case "label":
                return Labelled(self._thing(subject, "container"))
            case "how":
                return Condition(self._thing(subject, "item"))
            case "state":
                word = (mention.text if (mention := frame.one("is")) else frame.word).lower()
                return SetState(self._thing(subject, "any"), *(words.state(word) or (word, True)))
            case "be":
                place = self._thing(frame.one("in", "on", "to", "at"), "container")
                thing, is_room = self._thing(subject, "item"), self._is_room(place)
                return (
                    Place(thing, None, place)
                    if is_room
                    else Place(thing, place, on="on" in frame.roles)
                )
        place = self._thing(frame.one("what", "at", "in", "on"), "container")
        if frame.kind == "company" and not self._is_room(place):
            raise unreadable(self._text)
        return Contents(place, self._is_room(place), frame.kind == "atop", frame.kind == "company")

    def _is_room(self, name: str) -> bool:
        return self._things.names.kind(name) == "room"

    def _line(self, frames: Sequence[Frame], fact: Fact | None, *, earliest: bool = False) -> int:
        """The latest line that tells of the event that a question names."""
        if not frames:
            raise unreadable(self._text)
        frame = frames[0]
        wanted = {"person": self._person(who)} if (who := frame.one("who")) else {}
        if frame.kind in ("put", "carry", "take") and fact is not None:
            what = frame.one("what")
            wanted["thing"] = (
                self._thing(what, "item") if what and not what.is_pronoun else fact.thing
            )
            if isinstance(fact, Contents) and wanted["thing"] == fact.thing:
                del wanted["thing"]
        lines = [
            number
            for number, events in enumerate(self._scene.events, 1)
            for event in events
            if isinstance(event, _EVENTS[frame.kind])
            if all(getattr(event, part, None) == name for part, name in wanted.items())
            if not isinstance(event, Arrive)
            or (event.how == "goes") == (Leave in _EVENTS[frame.kind])
            if not isinstance(event, Look) or event.inside or frame.kind != "look"
        ]
        if not lines:
            raise UnreadableError(
                f"I could not find the event that {frame.word!r} refers to. Use the story's own"
                " words, or a line number, as in 'before line 4'."
            )
        return lines[0 if earliest else -1]
