"""All that the page shows, as plain data."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sallyanne.answers import asking, listing
from sallyanne.answers.knowing import who_knows
from sallyanne.answers.topical import topic_play
from sallyanne.english.frames import frame_of
from sallyanne.english.questions import topic_question
from sallyanne.errors import SallyanneError
from sallyanne.minds.questions import AfterLine, Fact, Question, Topic, Where
from sallyanne.reader.overlap import content
from sallyanne.readings.reading import Reading
from sallyanne.web.lanes import lanes
from sallyanne.web.suggesting import follow_ups, suggested
from sallyanne.web.tables import Beliefs, Json

MOST_PEOPLE, MOST_FACTS = 24, 40


def timeline(reading: Reading, questions: Sequence[str], most: int | None = None) -> Json:
    """Without questions, it answers the `most` telling of those that it suggests."""
    history = reading.play.history
    cast = list(history.cast.bits)
    busiest = sorted(cast, key=lambda name: -len(history.shown.get(name, ())))[:MOST_PEOPLE]
    people = [name for name in cast if name in busiest]
    every = sorted(listing.facts(history), key=lambda fact: -len(history.stays.get(fact.thing, ())))
    facts = every[:MOST_FACTS]
    offered = suggested(history, people, facts)
    asked = [_question(reading, text, people) for text in questions or offered[:most]]
    columns = _Columns(reading, people, facts)
    for question in asked:
        question["fact"] = None if "error" in question else columns.of(question["text"])
    for text in reversed(reading.asked):
        columns.of(text)
    if columns.renamed:
        offered = suggested(history, people, [f for f in facts if f not in columns.renamed])
    further = follow_ups(questions[-1]) if questions and asked[-1]["fact"] is not None else []
    problems = reading.play.staging.problems if reading.exact else ()
    return lanes(reading, people) | {
        "people": people,
        "lines": [reading.text(n + 1) for n in range(len(reading.entries))],
        "rules": reading.rules.name,
        "warnings": [*map(str, problems), *reading.notes],
        "facts": columns.beliefs,
        "topics": [{"title": topic, "since": since} for topic, since in columns.heard.items()],
        "questions": [each for each in asked if questions or "error" not in each],
        "suggested": [*further, *offered],
        "left_out": {"people": len(cast) - len(people), "facts": len(every) - len(facts)},
    }


class _Columns:
    """The topics of the tables: the story's events, and then whatever else its questions name."""

    def __init__(self, reading: Reading, people: Sequence[str], facts: Sequence[Fact]) -> None:
        self._reading, self._people, self._facts = reading, people, facts
        self.beliefs = Beliefs(reading.play, people, facts).changes()
        self.heard: dict[str, list[tuple[str, int]]] = {}
        """For "Who knows about the ferry?", the line at which each person first heard of it."""
        self.renamed: list[Fact] = []
        self._estimated: dict[int | frozenset[str], int] = {}

    def of(self, text: str) -> int | None:
        """The index among `beliefs` of a question's topic, which is added if it is new."""
        reading, frame, question = self._reading, frame_of(text), _understood(self._reading, text)
        fact = question and question.fact
        fact = replace(fact, level="place") if isinstance(fact, Where) else fact
        index = self._facts.index(fact) if fact in self._facts else None
        if frame.missed or not frame.phrase or (question and reading.exact):
            return index
        with suppress(SallyanneError):
            if index is None and (about := topic_question(text, reading.names)):
                if about.topic not in self.heard and (found := who_knows(reading, about.topic, ())):
                    self.heard[about.topic] = [(each.person, each.line) for each in found]
            elif reading.reader == "auto":
                return self._estimate(text, frame.phrase, index)
        return index

    def _estimate(self, text: str, phrase: str, index: int | None) -> int | None:
        """An answer on prose rests on the reader's topic, so that takes the events' place."""
        key = content(phrase) if index is None else index
        if key not in self._estimated:
            play = topic_play(self._reading, text)
            (column,) = Beliefs(play, self._people, [Topic(text)]).changes()
            if not column["values"][1:]:
                return index
            column["title"] = phrase if index is None else self.beliefs[index]["title"]
            index = self._twin(phrase, column) if index is None else index
            self.beliefs[index : index + 1] = [column]
            self._estimated[key] = index
        return self._estimated[key]

    def _twin(self, phrase: str, column: Json) -> int:
        """The index of the same topic under a worse name, as when "moved the party to Saturday"
        was read as giving its place. With none, the next that is free."""
        for index, fact in enumerate(() if self._reading.exact else self._facts):
            is_named = content(fact.thing) <= content(phrase) and fact not in self.renamed
            if is_named and _truth(self.beliefs[index]) == _truth(column):
                self.renamed.append(fact)
                return index
        return len(self.beliefs)


def _truth(column: Json) -> object:
    return column["values"][column["beliefs"].get("", [0])[-1]]


def _understood(reading: Reading, text: str) -> Question | None:
    try:
        return asking.understand(reading, text, [])
    except SallyanneError:
        return None


def _question(reading: Reading, text: str, people: Sequence[str]) -> Json:
    """`at` is the line after which the answer holds, or None for a moment put in other words."""
    found = asking.ask(reading, text, None, really=False).to_dict() | {"text": text}
    if "error" in found:
        return found
    frame, question = frame_of(text), _understood(reading, text)
    is_timed = question.when is not None if question else frame.time is not None
    at = None if is_timed else len(reading.entries)
    if question and isinstance(question.when, AfterLine):
        at = question.when.line
    chain = question.chain if question else frame.chain
    return found | {"at": at, "chain": [people.index(name) for name in chain if name in people]}
