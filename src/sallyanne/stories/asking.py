"""Answer a question that is put in words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from sallyanne import limits
from sallyanne.answers import Answer, answer
from sallyanne.english.explain import lines
from sallyanne.english.questions import read_question, topic_question
from sallyanne.english.words import key
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import Fact
from sallyanne.minds.findings import find
from sallyanne.minds.questions import AfterLine, Beginning, Not, Question, Topic, Where
from sallyanne.stories.reading import Reading

_TOO_DEEP = "Containers are nested hundreds deep, which is too deep to follow."
_WHERE_WAS = re.compile(
    r"(?:where|in wh\w+ \w+) (?:was|were) "
    r"(?!.*\b(?:end|now|really|last|after|when|actually|finally|moved|put)\b)",
    re.I,
)
_PRONOUN = re.compile(r"\b(?:she|he|they|it|her|him|them|I|we)\b", re.I)
_LOOK_BACK = 30
"""How many of the latest unread lines are checked for whether they matter."""


def ask(reading: Reading, text: str, choices: Sequence[str] | None, *, really: bool) -> Answer:
    """With `really`, the real value of the fact, whoever's belief the question is about."""
    play, unread = reading.play, reading.unread
    warnings = [*map(str, play.staging.problems), *reading.notes]
    try:
        try:
            question = understand(reading, text, warnings)
        except UnreadableError:
            if (topic := topic_question(text, reading.names)) is None or really:
                raise
            from sallyanne.stories.knowing import answer_topic

            return replace(answer_topic(reading, topic), warnings=tuple(warnings))
        if really:
            question = Question(question.fact, (), question.when)
        found = answer(play.history, question, reading.text, choices)
        doubts = tuple(sorted(_doubts(reading, unread, question, found))) if unread else ()
        if found.answer is None and doubts:
            # "Doesn't know" is a claim about the whole story, which an unread line may refute.
            raise UnreadableError("What I could read does not give the answer.")
        if doubts:
            warnings.append(f"The answer may be wrong, as I am unsure of {lines(doubts)}.")
    except (UnreadableError, RecursionError) as error:
        problem = _TOO_DEEP if isinstance(error, RecursionError) else error
        hint = f" I could not read {lines(unread)} of the story." if unread else ""
        return Answer(
            status="unreadable",
            unread=unread,
            rules=reading.rules.name,
            warnings=tuple(dict.fromkeys(warnings)),
            error=f"{problem}{hint}",
        )
    return replace(found, unread=unread, warnings=tuple(warnings)) if unread or warnings else found


def understand(reading: Reading, text: str, notes: list[str]) -> Question:
    """The question as data. What had to be assumed is added to `notes`."""
    if len(text) > limits.QUESTION:
        raise UnreadableError(f"The question has over {limits.QUESTION:,} characters. Shorten it.")
    play = reading.play
    question = read_question(text, reading.names, reading.lines, play.history.topics)
    if len(question.chain) > limits.ORDER:
        raise UnreadableError(f"The question nests over {limits.ORDER:,} beliefs. Ask about fewer.")
    if isinstance(question.when, AfterLine) and question.when.line > len(reading.lines):
        raise UnreadableError(f"The story ends at line {len(reading.lines)}.")
    named = (*question.chain, *filter(None, [question.other]))
    if strangers := [name for name in named if name not in play.history.cast.bits]:
        raise UnreadableError(f"The story only mentions {strangers[0]}, who takes no part in it.")
    fact = question.fact
    if fact and fact.thing in play.staging.namesakes and not isinstance(fact, Fact | Topic | Not):
        question = replace(question, fact=replace(fact, thing=play.staging.namesakes[fact.thing]))
    is_bare = isinstance(fact, Where) and not question.chain and question.when is None
    if is_bare and _WHERE_WAS.match(text.strip()) and question.asks == "value":
        first = replace(question, when=Beginning())
        if find(play.history, first).value != find(play.history, question).value:
            notes.append("'Was' was taken to mean at the beginning. For the end, ask 'Where is'.")
            return first
    return question


def _doubts(
    reading: Reading, unread: tuple[int, ...], question: Question, found: Answer
) -> Iterator[int]:
    """The unread lines that could change the answer: those about its people, or later ones."""
    people = {word for name in question.chain for word in key(name).split()}
    things = set(key(question.fact.thing).split()) if question.fact else set()
    for line in islice(reversed(unread), _LOOK_BACK):
        text = reading.text(line)
        said = set(key(text).split())
        is_later = line >= (found.line or 0)
        if said & people or (
            is_later and (said & things or _PRONOUN.search(text) or not found.line)
        ):
            yield line
