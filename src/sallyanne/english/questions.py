"""Read a question about a story: `frames` finds its frame, and the patterns here its fact."""

import re
from dataclasses import fields
from functools import lru_cache
from typing import NamedTuple

from sallyanne.english import topics
from sallyanne.english.builder import Builder
from sallyanne.english.frames import Frame, frame_of
from sallyanne.english.names import Names
from sallyanne.english.patterns import Match, match, match_sentence
from sallyanne.english.sentences import tidy
from sallyanne.errors import UnreadableError
from sallyanne.minds import events as e
from sallyanne.minds.play import Lines
from sallyanne.minds.questions import (
    TALK,
    AfterLine,
    BeforeArrival,
    Beginning,
    Contents,
    Deed,
    Fact,
    Labelled,
    Proposition,
    Question,
    Topic,
    When,
    Where,
)

_UNFIT = {
    "when": ("money",),
    "what_time": ("money", "day"),
    "what_day": ("money", "clock"),
    "how_much": ("day",),
}
"""For each way to ask for a value, the sorts of value that would not answer it."""


class Outline(NamedTuple):
    """The form of a question, before its names are looked up in any story."""

    frame: Frame
    form: Match | None
    """None if it names no fact."""

    @property
    def order(self) -> int:
        return len(self.frame.chain)

    @property
    def in_the_past(self) -> bool:
        return self.frame.time is not None and self.frame.time.kind != "end"


@lru_cache(maxsize=1 << 14)
def outline(text: str) -> Outline | None:
    frame = frame_of(text)
    if frame.phrase is None:
        return Outline(frame, None)
    form = match("phrases", frame.phrase)
    if form is None or (form.kind == "named" and frame.asks == "value" and not frame.chain):
        return None
    if "fact" in form.text and not match("facts", form.text["fact"]):
        return None
    return Outline(frame, form)


def read_question(
    text: str, names: Names, events: Lines, known: topics.Known | None = None
) -> Question:
    """Raises `UnreadableError` for a form that we do not know or a name that the story lacks."""
    if (shape := outline(text)) is None:
        raise unreadable(text)
    frame, builder = shape.frame, Builder(names, known, learn=False)
    # A stranger is the likelier mistake, so it is named first.
    chain = [names.find(name, "person") for name in frame.chain]
    fact: Fact | None = None
    if shape.form is not None:
        fact = _fact(shape.form, builder, events)
        is_misfit = isinstance(fact, Deed) and (
            frame.asks != "value" or frame.time is not None or (fact.detail and frame.chain)
        )
        if fact is None or is_misfit:
            raise unreadable(text)
        if shape.form.kind == "saw":
            chain.append(names.find(shape.form.text["who"], "person"))
    elif not frame.missed and frame.asks.removeprefix("who ") not in TALK:
        fact = _at_stake(events)
    if frame.asks.endswith(("thinks", "that")) and not isinstance(fact, Proposition):
        raise unreadable(text)
    when = read_time(frame.time, names, events, known)
    other = frame.other and names.find(frame.other, "person")
    return Question(fact, tuple(chain), when, frame.asks, frame.negated, other)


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
    frame = frame_of(text)
    if "knows" not in frame.asks or frame.negated or frame.time or frame.phrase is None:
        return None
    topic = frame.phrase.removeprefix("that ")
    if re.search(r"(?i)^(where|whether|if) |\b(thinks?|believes?|knows?|lied|not)\b|n't", topic):
        return None
    people = tuple(names.find(name, "person") for name in frame.chain)
    if frame.asks.startswith("who"):
        return TopicQuestion(people, None, topic)
    return TopicQuestion(people[:-1], people[-1], topic)


def _at_stake(events: Lines, thing: str | None = None) -> Fact:
    """What "Who is wrong?" is about: the one fact that someone changes or speaks of."""
    facts: dict[Fact, None] = {}
    for event in (event for line in events for event in line):
        told = getattr(event, "content", event)
        if hasattr(event, "content") or getattr(event, "person", None):
            if isinstance(told, e.Move | e.Take | e.Place):
                facts[Where(told.thing)] = None
            elif isinstance(told, e.Fact):
                facts[Topic(told.topic)] = None
            elif isinstance(told, e.SetState) and told.state != e.OPEN:
                facts[e.SetState(told.thing, told.state)] = None
        elif isinstance(event, e.Label):
            facts[Contents(event.container)] = None
    found = [fact for fact in facts if thing in (None, fact.thing)]
    if thing is not None and not found:
        return Where(thing)
    if len(found) != 1:
        raise UnreadableError("About what? Name it, as in 'Who is wrong about where the key is?'.")
    return found[0]


def _the_thing(events: Lines) -> str:
    """What "Where will Sally look?" is about: the one thing that the story moves."""
    moved = {each.thing for line in events for each in line if isinstance(each, e.Move | e.Take)}
    if len(moved) != 1:
        raise UnreadableError("Look for what? Name it, as in 'Where will Ann look for the key?'.")
    return moved.pop()


def _fact(form: Match, builder: Builder, events: Lines) -> Fact | None:
    match form.kind:
        case "place" | "room" | "container" | "carrier":
            thing = builder.name(form, "subject") or _the_thing(events)
            return Where(thing, form.kind)
        case "contents" | "company":
            place, prep = builder.one(form, "place"), form.text.get("prep", "in").lower()
            is_room, people = builder.names.kind(place) == "room", form.kind == "company"
            if prep not in ("in", "inside", "on") or people > is_room:
                return None
            return Contents(place, is_room, prep == "on", people)
        case "unmoved":
            return _first_place(builder.one(form, "subject"), events)
        case "label":
            return Labelled(builder.one(form, "container"))
        case "mover" | "put" | "saw":
            return _deed(form, builder, events)
        case "named" if topics.topic_in(builder.known, form.text["about"]) is None:
            return _at_stake(events, builder.names.find(form.text["about"]))
        case "named" | "what" | "when" | "what_time" | "what_day" | "how_much":
            topic = builder.topic(form)
            values = filter(None, builder.known[topic])
            unfit = _UNFIT.get(form.kind, ())
            is_unfit = any(topics.is_a(sort, value) for value in values for sort in unfit)
            return None if is_unfit else Topic(topic)
    return builder.fact(form.text["fact"]) if "fact" in form.text else builder.content(form)


def _first_place(thing: str, events: Lines) -> e.Place | None:
    for event in (event for line in events for event in line):
        if isinstance(event, e.Place | e.Move) and event.thing == thing:
            return e.Place(
                thing, event.container, None if event.container else event.room, event.on
            )
    return None


def _deed(form: Match, builder: Builder, events: Lines) -> Deed | None:
    """The latest time that someone moved a thing."""
    thing, doer = builder.one(form, "thing"), builder.name(form, "person")
    for line in range(len(events), 0, -1):
        for move in reversed(events[line - 1]):
            if isinstance(move, e.Move) and move.thing == thing and doer in (None, move.person):
                if form.kind == "saw":
                    return Deed(thing, line)
                detail = move.person if form.kind == "mover" else move.container or move.room
                return Deed(thing, line, detail) if detail else None
    raise UnreadableError(f"The story does not say that {doer or 'anyone'} moved the {thing}.")


def read_time(
    time: Match | None, names: Names, events: Lines, known: topics.Known | None = None
) -> When:
    if time is None or time.kind == "end":
        return None
    match time.kind:
        case "beginning":
            return Beginning()
        case "after_line" | "before_line":
            return AfterLine(int(time.text["number"]) - (time.kind == "before_line"))
        case "before_room" if not time.names["room"][0].bare:
            return BeforeArrival(names.find(time.names["room"][0].text, "room"))
    told = time.text.get("event") or time.names["room"][0].text
    line = _line_of(told, Builder(names, known, learn=False), events)
    return AfterLine(line - (time.kind != "after"))


def _line_of(sentence: str, builder: Builder, events: Lines) -> int:
    """The latest line that tells of this."""
    form = match_sentence(sentence)
    if wanted := builder.events(form, 0) if form else []:
        lines = [
            {number for number, line in enumerate(events, 1) for each in line if _fits(each, part)}
            for part in wanted
        ]
        if fitting := set.intersection(*lines):
            return max(fitting)
    raise UnreadableError(
        f"I could not find where in the story {sentence!r}. Use the story's own words, or a line"
        " number, as in 'before line 4'."
    )


def _fits(event: e.Event, wanted: e.Event) -> bool:
    """Whether a description fits an event. It may leave out the room, the value, and the manner."""
    parts = {field.name for field in fields(wanted) if not field.kw_only} - {"how"}
    parts -= {part for part in ("room", "value") if getattr(wanted, part, None) is None}
    return type(event) is type(wanted) and all(
        getattr(event, part) == getattr(wanted, part) for part in parts
    )
