"""Read a question about a story."""

import re
from dataclasses import fields
from functools import lru_cache
from typing import Literal, NamedTuple, cast

from sallyanne.english.builder import Builder
from sallyanne.english.names import Names
from sallyanne.english.patterns import Match, match, match_sentence
from sallyanne.english.sentences import tidy
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import Event, Move, Take
from sallyanne.minds.play import Lines
from sallyanne.minds.questions import (
    AfterLine,
    BeforeArrival,
    Beginning,
    Contents,
    Fact,
    Question,
    When,
    Where,
)

Level = Literal["place", "room", "container"]
_CORES = {"place": "where", "room": "where", "container": "where"}


class Outline(NamedTuple):
    """The form of a question, before its names are looked up in any story."""

    opening: str
    people: tuple[Match, ...]
    """The parts that each name one person of the chain."""
    core: Match
    time: Match | None

    @property
    def order(self) -> int:
        return len(self.people)

    @property
    def in_the_past(self) -> bool:
        return self.time is not None and self.time.kind != "end"


@lru_cache(maxsize=1 << 14)
def outline(text: str) -> Outline | None:
    body = tidy(text).rstrip("?.! ")
    body = re.sub(r"^(where|what|who)'s ", r"\1 is ", body, flags=re.IGNORECASE)
    time = match("times", body)
    opening = match("openings", time.text["rest"] if time else body)
    if opening is None:
        return None
    rest, thinkers = opening.text["rest"], []
    while thinker := match("thinkers", rest):
        thinkers.append(thinker)
        rest = thinker.text["rest"]
    core = match(_CORES.get(opening.kind, opening.kind), rest)
    if core and "fact" in core.text and not match("facts", core.text["fact"]):
        return None
    people = tuple(form for form in (*thinkers, core) if form and "person" in form.names)
    return core and Outline(opening.kind, people, core, time)


def read_question(text: str, names: Names, events: Lines) -> Question:
    """Raises `UnreadableError` for a form that we do not know or a name that the story lacks."""
    builder, form = Builder(names, learn=False), outline(text)
    chain = tuple([builder.one(part, "person") for part in form.people]) if form else ()
    if form and form.core.kind == "look" and "subject" not in form.core.names:
        question: Question | None = Question(Where(_the_thing(events), cast(Level, form.opening)))
    else:
        question = form and _core(form.opening, form.core, builder)
    if form is None or question is None:
        raise unreadable(text)
    when = _when(form.time, builder, events) if form.time else None
    return Question(question.fact, chain, when, question.asks)


def unreadable(text: str) -> UnreadableError:
    return UnreadableError(
        f"I could not read the question {tidy(text)[:200]!r}. Try a form such as 'Where is the"
        " key?', 'Where will Ann look for the key?' or 'Where does Ann think Bob thinks the key"
        " is?'."
    )


class TopicQuestion(NamedTuple):
    observers: tuple[str, ...]
    person: str | None
    """None asks who knows."""
    topic: str


def topic_question(text: str, names: Names) -> TopicQuestion | None:
    """ "Does Ann know about the ferry?", where the ferry is nothing that we track."""
    form = outline(text)
    if form is None or form.core.kind != "knows" or form.time is not None:
        return None
    people = tuple(Builder(names, learn=False).one(part, "person") for part in form.people)
    topic = re.sub(r"^(that|about|of) ", "", form.core.text["indirect"], flags=re.IGNORECASE)
    if topic.lower().startswith(("where ", "whether ", "if ")):
        return None
    if form.opening == "who":
        return TopicQuestion(people, None, topic)
    return TopicQuestion(people[:-1], people[-1], topic)


def _the_thing(events: Lines) -> str:
    """What "Where will Sally look?" is about: the one thing that the story moves."""
    moved = list({e.thing: None for line in events for e in line if isinstance(e, Move | Take)})
    if len(moved) != 1:
        raise UnreadableError("Look for what? Name it, as in 'Where will Ann look for the key?'.")
    return moved[0]


def _core(opening: str, core: Match, builder: Builder) -> Question | None:
    if opening in _CORES:
        return Question(_fact(core, builder, opening))
    if core.kind == "missed":
        return Question(None)
    if core.kind == "knows":
        indirect = match("indirect", core.text["indirect"])
        if indirect is None or (fact := _fact(indirect, builder, indirect.kind)) is None:
            return None
        if opening == "who":
            return Question(fact, asks="who knows that" if indirect.kind == "that" else "who knows")
        return Question(fact, asks="knows that" if indirect.kind == "that" else "knows")
    fact = _fact(core, builder, "place")
    return None if fact is None else Question(fact)


def _fact(form: Match, builder: Builder, level: str) -> Fact | None:
    if "fact" in form.text:
        return builder.fact(form.text["fact"])
    if form.kind == "contents":
        place, prep = (
            builder.name(form, "room") or builder.one(form, "place"),
            form.text.get("prep"),
        )
        is_room = builder.names.kind(place) == "room"
        if (prep or "in").lower() not in ("in", "inside", "on") or ("room" in form.names) > is_room:
            return None
        return Contents(place, is_room, (prep or "").lower() == "on", people="room" in form.names)
    if form.kind == "state":
        return builder.state(form)
    if "prep" in form.text or form.kind == "contains":
        return builder.place(form)
    return Where(builder.one(form, "subject"), cast(Level, level))


def _when(time: Match, builder: Builder, events: Lines) -> When:
    match time.kind:
        case "beginning":
            return Beginning()
        case "end":
            return None
        case "after_line" | "before_line":
            return AfterLine(int(time.text["number"]) - (time.kind == "before_line"))
        case "before_room" if not time.names["room"][0].bare:
            return BeforeArrival(builder.names.find(time.names["room"][0].text, "room"))
    told = time.text.get("event") or time.names["room"][0].text
    return AfterLine(_line_of(told, builder, events) - (time.kind != "after"))


def _line_of(sentence: str, builder: Builder, events: Lines) -> int:
    """The latest line that tells of this."""
    form = match_sentence(sentence)
    if wanted := builder.events(form, 0) if form else []:
        lines = [
            {number for number, line in enumerate(events, 1) for e in line if _fits(e, part)}
            for part in wanted
        ]
        if fitting := set.intersection(*lines):
            return max(fitting)
    raise UnreadableError(
        f"I could not find where in the story {sentence!r}. Use the story's own words, or a line"
        " number, as in 'before line 4'."
    )


def _fits(event: Event, wanted: Event) -> bool:
    """Whether a description fits an event. It may leave out the room, and how one got there."""
    parts = {field.name for field in fields(wanted) if not field.kw_only} - {"how"}
    if getattr(wanted, "room", None) is None:
        parts.discard("room")
    return type(event) is type(wanted) and all(
        getattr(event, part) == getattr(wanted, part) for part in parts
    )
