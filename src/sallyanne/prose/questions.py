"""Read a question with the tagger. Asking never changes what a story's names mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sallyanne.english import words
from sallyanne.english.questions import unreadable
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import (
    Arrive,
    Claim,
    Event,
    Leave,
    Look,
    Move,
    Place,
    SetState,
    Sleep,
    Take,
    Wake,
    handled,
)
from sallyanne.minds.questions import (
    AfterLine,
    Beginning,
    Condition,
    Contents,
    Deed,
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
_MINDS = ("think", "know", "missed", "right", "wrong", "watch")
_AUXILIARIES = frozenset(
    [
        "is",
        "are",
        "was",
        "were",
        "do",
        "does",
        "did",
        "has",
        "have",
        "had",
        "will",
        "would",
        "can",
        "could",
    ]
)
_SURE_ENOUGH = 0.5


class QuestionReader:
    def __init__(self, text: str, tagged: Tagged, story: ProseReader) -> None:
        self._text, self._tagged = text, tagged
        self._people, self._things, self._scene = story.people, story.things, story.scene
        self._tag = story.tag
        self.notes: list[str] = []

    def question(self) -> Question:
        frames = self._tagged.frames
        kinds = {frame.kind for frame in frames}
        events = [f for f in frames if f.kind in _EVENTS and (f.flags or f.kind != "state")]
        asked = [frame for frame in frames if frame.kind in _FACTS and frame not in events]
        if self._tagged.confidence < _SURE_ENOUGH:
            raise unreadable(self._text)
        minds = [frame for frame in frames if frame.kind in _MINDS]
        minds.sort(key=lambda frame: ("early" not in frame.flags, frame.kind != "think"))
        chain = tuple(name for frame in minds for name in self._mind(frame))
        if not kinds.isdisjoint(("watch", "doer", "moved")):
            return Question(self._deed(frames, events), chain)
        if asked:
            fact = self._fact(min(asked, key=lambda frame: _FACTS.index(frame.kind)), chain)
        elif kinds & {"right", "wrong"} or (
            "know" in kinds and {f.kind for f in events} == {"put"}
        ):
            fact = self._at_stake()
        else:
            raise unreadable(self._text)
        if fact is None and not chain:
            raise unreadable(self._text)
        is_put = bool(events) and events[0].kind == "put" and bool(events[0].all("who"))
        if is_put and isinstance(fact, Where) and not (chain or kinds & {"now", "before", "after"}):
            line, event = self._find(
                events, fact, earliest="first" in kinds
            )  # "Where did Ann put it?"
            assert isinstance(event, Move | Place)
            if place := event.container or event.room:
                return Question(Deed(fact.thing, line, place))
        when = self._when(kinds, events, fact, chain)
        that = isinstance(fact, Place | SetState) and not {"if", "whether"} & {*self._text.split()}
        if "knowers" in kinds:
            return Question(fact, chain, when, "who knows that" if that else "who knows")
        if chain and kinds & {"know", "right"}:
            return Question(fact, chain, when, "knows that" if that else "knows")
        if chain and "wrong" in kinds:
            return Question(fact, chain, when, "errs")
        is_yes_or_no = self._text.lower().split()[0] in _AUXILIARIES and " or " not in self._text
        if is_yes_or_no and not isinstance(fact, Place | SetState) and " you " not in self._text:
            raise unreadable(self._text)
        return Question(fact, chain, when)

    def _when(
        self, kinds: set[str], events: Sequence[Frame], fact: Fact | None, chain: tuple[str, ...]
    ) -> When:
        is_put = bool(events) and events[0].kind == "put" and bool(events[0].all("who"))
        if kinds & {"before", "after"} and (events or "first" not in kinds):
            line, event = self._find(events, fact)
            is_first_place = isinstance(event, Move) and line == self._first_line(event.thing)
            if "before" in kinds and is_first_place and not chain:
                return Beginning()  # The one sentence says where it was and where it went.
            return AfterLine(line - ("before" in kinds))
        if is_put and not chain and "now" not in kinds:
            return AfterLine(self._find(events, fact, earliest="first" in kinds)[0])
        return Beginning() if "first" in kinds else None

    def _first_line(self, thing: str) -> int:
        lines = enumerate(self._scene.events, 1)
        return next(n for n, events in lines if any(handled(event) == thing for event in events))

    def _at_stake(self) -> Fact:
        """What a story's false belief would be about."""
        item = self._things.main_item()
        if self._things.labelled and len(self._scene.holders.get(item or "", ())) < 2:
            return Contents(self._thing(None, "container"))
        return Where(self._thing(None, "item"))

    def _deed(self, frames: Sequence[Frame], events: Sequence[Frame]) -> Deed:
        if moved := next((frame for frame in frames if frame.kind == "moved"), None):
            thing = self._thing(moved.one("what"), "item")
            lines = [n for n, e in self._told() if isinstance(e, Move | Place) and e.thing == thing]
            return Deed(thing, lines[-1] if lines[1:] else None)
        line, event = self._find(events, None)
        doer = getattr(event, "person", None)
        if doer is None and all(frame.kind != "watch" for frame in frames):
            raise UnreadableError(f"Line {line} does not say who did it.")
        return Deed(handled(event) or doer or "", line, doer)

    def _told(self) -> Iterator[tuple[int, Event]]:
        return ((n, event) for n, events in enumerate(self._scene.events, 1) for event in events)

    def _mind(self, frame: Frame) -> Iterator[str]:
        taken = [m for other in self._tagged.frames for m in other.all("who")]
        free = [m for m in self._tagged.mentions if m.is_person and m not in taken]
        if (mention := frame.one("who") or next(iter(free), None)) is None:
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
        if meaning in ("I", "you", "we"):
            name = self._you() or (NARRATOR if NARRATOR in people.names else None)
        elif meaning and mention.same_as is not None:
            name = self._person(mention.same_as)
        elif meaning in ("she", "he"):
            named = [
                people.known(m) for m in self._tagged.mentions if m.is_person and not m.is_pronoun
            ]
            name, margin = people.pronoun(mention, lambda who: self._fit(who, mention, named))
            if name and name not in named and margin < 2:
                self.notes.append(f"In the question, {mention.text!r} was taken to mean {name}.")
        elif name is None and (meaning or mention.sort == "group"):
            name = next(iter(group := people.group(mention)), None)
            if group[1:]:
                self.notes.append(f"Of {words.listed(group)}, the answer is for {name}.")
        unnamed = [who for who in ("he", "she") if people.names.kind(who.title())]
        if name not in self._scene.rooms and len(unnamed) == 1 and not meaning:
            self.notes.append(f"The story's {unnamed[0]!r} was taken to be {mention.text}.")
            return people.names.find(unnamed[0])
        return name or people.names.find(mention.text, "person")

    def _fit(self, person: str, pronoun: Mention, named: Sequence[str | None]) -> float:
        """In "Bo thinks he will look", he is someone else. Given events tell us nobody's gender."""
        minds = [m for f in self._tagged.frames if f.kind in _MINDS for m in f.all("who")]
        before = minds[: minds.index(pronoun)][-1:] if pronoun in minds else []
        score = -2.0 if person in map(self._people.known, before) else 3.0 * (person in named)
        if not self._people.has_gender(person) and (
            tagged := self._tag(f"{person} left.", "story")
        ):
            lean = sum(mention.lean for mention in tagged.mentions[:1])
            score += 3.5 * min(lean if PRONOUNS[pronoun.text.lower()] == "she" else -lean, 0)
        return score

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
            if use == "item" and (guess := things.guess_for(found or mention.text)):
                self.notes.append(f"The story's 'it' was taken to be the {mention.text}.")
                return guess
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
        things, item = self._things, self._things.main_item()
        if use == "container":
            return next(reversed(things.labelled), None) or (item and self._scene.holder(item))
        rivals = [
            n
            for n, count in things.items.items()
            if n not in things.containers and count >= things.items[item or ""]
        ]
        if rivals[1:]:
            self.notes.append(f"The question was taken to be about the {item}.")
        return item

    def _fact(self, frame: Frame, chain: tuple[str, ...]) -> Fact | None:
        subject, things = frame.one("what", "who"), self._things
        match frame.kind:
            case "missed":
                return None
            case "where" | "room":
                thing = self._thing(subject, "item")
                if thing in chain[-1:] and things.items:  # "Where will she go?"
                    thing = self._thing(None, "item")
                if (
                    thing not in things.items
                    and self._scene.has_seen(thing)
                    and self._text.endswith("is")
                ):
                    return Condition(thing)
                return Where(thing, "room" if frame.kind == "room" else "place")
            case "label":
                return Labelled(self._thing(subject, "container"))
            case "how":
                # In "the colour of the ball", the thing is the ball.
                named = subject and replace(
                    subject, text=subject.text.removeprefix(f"{frame.word} of ")
                )
                return Condition(self._thing(named, "item"))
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
        is_item = place in things.items and place not in (*things.containers, *things.labelled)
        is_inside = re.search(rf"\b(in|inside) (the )?{re.escape(place)}", self._text)
        if frame.kind == "inside" and is_item and not is_inside:
            return Where(place)  # "What is the key in?"
        return Contents(place, self._is_room(place), frame.kind == "atop", frame.kind == "company")

    def _is_room(self, name: str) -> bool:
        return self._things.names.kind(name) == "room"

    def _find(
        self, frames: Sequence[Frame], fact: Fact | None, *, earliest: bool = False
    ) -> tuple[int, Event]:
        """The latest event that fits the one that a question names, with its line."""
        if not frames and not (isinstance(fact, Where) and " move" in self._text):
            raise unreadable(self._text)
        frame = frames[0] if frames else Frame("put", word="before")
        wanted = {"person": self._person(who)} if (who := frame.one("who")) else {}
        if frame.kind in ("put", "carry", "take") and not isinstance(fact, Contents):
            what = frame.one("what")
            is_named = fact is None or (what is not None and not what.is_pronoun)
            wanted["thing"] = fact.thing if fact and not is_named else self._thing(what, "item")
        if frame.kind == "put" and (place := frame.one("in", "on", "to")) and not place.is_pronoun:
            wanted["container"] = self._thing(place, "destination")
        found = [
            (number, event)
            for number, event in self._told()
            if isinstance(event, _EVENTS[frame.kind])
            if all(getattr(event, part, None) == name for part, name in wanted.items())
            if not isinstance(event, Arrive)
            or (event.how == "goes") == (Leave in _EVENTS[frame.kind])
            if not isinstance(event, Look) or event.inside or frame.kind != "look"
        ]
        if not found:
            raise UnreadableError(
                f"I could not find the event that {frame.word!r} refers to. Use the story's own"
                " words, or a line number, as in 'before line 4'."
            )
        return found[0 if earliest else -1]
