"""The one object that every part shares: a story, read once and then asked."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from sallyanne.answers import Answer, choose
from sallyanne.english.explain import explain, lines
from sallyanne.english.names import Names
from sallyanne.english.questions import read_question
from sallyanne.english.reader import read_sentences
from sallyanne.english.sentences import split
from sallyanne.english.words import listed
from sallyanne.english.writer import write_event
from sallyanne.errors import SallyanneError, UnreadableError
from sallyanne.minds.events import Event, actor, handled
from sallyanne.minds.findings import Finding, find, outer_places
from sallyanne.minds.questions import AfterLine, Question, Where
from sallyanne.minds.rules import EVERYDAY, Rules, preset
from sallyanne.minds.staging import Staging, plain
from sallyanne.minds.tracker import track

_TOO_DEEP = "Containers are nested hundreds deep, which is too deep to follow."


class Story:
    """A story that can say who believes what. Make one from events, or from text with `read`."""

    def __init__(self, events: Iterable[Event], *, rules: str | Rules = EVERYDAY) -> None:
        self.events = tuple(events)
        _check(self.events)
        self.rules = preset(rules)
        self.unread: tuple[int, ...] = ()
        """The lines that could not be understood."""
        with _without_collections():
            staging = Staging(self.events)
            self._history = track(staging, self.rules)
        self.warnings = tuple(map(str, staging.problems))
        """Events that could not have happened as told, and what was made of each."""
        self._namesakes = staging.namesakes

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        """Line n of the story is `sentences[n - 1]`."""
        told: dict[int, list[str]] = {}
        for number, event in enumerate(self.events, 1):
            told.setdefault(event.line or number, []).append(write_event(event, self.people))
        return tuple(" ".join(told.get(n + 1, ())) for n in range(max(told, default=0)))

    @cached_property
    def people(self) -> tuple[str, ...]:
        """The cast, in order of first mention."""
        return tuple(self._history.cast.bits)

    def witnesses(self) -> list[tuple[str, ...]]:
        """For each sentence, the people who perceived it."""
        by_line = self._history.witnesses()
        return [by_line.get(line + 1, ()) for line in range(len(self.sentences))]

    def ask(self, question: str, *, choices: Sequence[str] | None = None) -> Answer:
        """Answer a question. One that cannot be read gets the status `unreadable`."""
        return self._answer(question, choices, really=False)

    def _answer(self, text: str, choices: Sequence[str] | None, *, really: bool) -> Answer:
        try:
            question = self._read(text)
            if really:
                question = Question(question.fact, (), question.when)
            finding = find(self._history, question)
            words = self._words(question, finding)
            if words is None and self.unread:
                # "Doesn't know" is a claim about the whole story, which an unread line may refute.
                raise UnreadableError("What I could read does not give the answer.")
            if words is not None and choices:
                words = choose((words, *outer_places(self._history, question)), choices)
        except (UnreadableError, RecursionError) as error:
            problem = _TOO_DEEP if isinstance(error, RecursionError) else error
            hint = f" I could not read {lines(self.unread)} of the story." if self.unread else ""
            return Answer(
                status="unreadable",
                unread=self.unread,
                rules=self.rules.name,
                warnings=self.warnings,
                error=f"{problem}{hint}",
            )
        return Answer(
            answer=words,
            status="unknown" if words is None else "answered",
            line=finding.line,
            missed=finding.missed,
            unread=self.unread,
            rules=self.rules.name,
            why=explain(question, finding),
            warnings=self.warnings,
        )

    @cached_property
    def _names(self) -> Names:
        rooms, things = self._history.mentioned()
        return Names.of(self.people, rooms, map(plain, things))

    def _read(self, text: str) -> Question:
        question = read_question(text, self._names, self.events)
        if isinstance(question.when, AfterLine) and question.when.line > len(self.sentences):
            raise UnreadableError(f"The story ends at line {len(self.sentences)}.")
        fact = question.fact
        if fact is not None and fact.thing in self._namesakes:
            fact = replace(fact, thing=self._namesakes[fact.thing])
        return replace(question, fact=fact) if fact is not question.fact else question

    def _words(self, question: Question, finding: Finding) -> str | None:
        value = finding.value
        if question.fact is None:
            return " ".join(self.sentences[line - 1] for line in finding.missed) or "nothing"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, tuple):
            of_people = question.asks.startswith("who") or getattr(question.fact, "people", False)
            return listed(value) or ("nobody" if of_people else "nothing")
        return value


def read(text: str, *, rules: str | Rules = EVERYDAY) -> Story:
    """Read a story: prose, or one sentence a line."""
    if not (sentences := split(text)):
        raise SallyanneError("The story is empty. Give it at least one sentence.")
    return from_sentences(sentences, rules)


def from_sentences(sentences: Sequence[str], rules: str | Rules) -> Story:
    reading = read_sentences(sentences)
    story = Story(reading.events, rules=rules)
    story.sentences, story.unread, story._names = tuple(sentences), reading.unread, reading.names
    return story


def true_answer(story: Story, question: str, choices: Sequence[str] | None = None) -> Answer:
    """The real value of the fact that a question asks someone's belief about."""
    return story._answer(question, choices, really=True)


def rooms(story: Story, name: str) -> list[str | None]:
    """The room that a person or thing is really in after each sentence."""
    history, count = story._history, len(story.sentences)
    return [history.room(name, history.time_after(line + 1)) for line in range(count)]


def places_named(story: Story, question: str) -> list[str]:
    """Each place that the story names, truly or not, for what a question asks the place of."""
    try:
        fact = story._read(question).fact
    except UnreadableError:
        return []
    if not isinstance(fact, Where):
        return []
    parts = ("container", "room") if fact.level == "place" else (fact.level,)
    places = []
    for event in story.events:
        told = getattr(event, "content", None) or event
        if fact.thing == (handled(told) or actor(told)):
            places += [place for part in parts if (place := getattr(told, part, None))][:1]
    return places


@contextmanager
def _without_collections() -> Iterator[None]:
    """A history has no garbage, and searching it again and again as it grows is slow."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _check(events: Sequence[object]) -> None:
    last = 0
    for number, event in enumerate(events, 1):
        if not isinstance(event, Event):
            raise SallyanneError(f"Item {number} is not an event. For text, use sallyanne.read.")
        if (event.line or number) < last:
            raise SallyanneError(
                f"Event {number} goes back to an earlier line. Keep them in order."
            )
        last = event.line or number
