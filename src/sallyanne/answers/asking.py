"""Answer a question that is put in words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sallyanne import limits
from sallyanne.answers.doubting import PRONOUN, doubted, unsure_of
from sallyanne.answers.reply import Answer, answer, choose
from sallyanne.english.explain import lines
from sallyanne.english.frames import frame_of, is_twisted
from sallyanne.english.questions import outline, read_question, topic_question
from sallyanne.english.turns import turn
from sallyanne.english.words import key
from sallyanne.english.writer import write_search
from sallyanne.errors import ReaderUnavailableError, UnreadableError
from sallyanne.minds.events import Arrive, Fact, Leave
from sallyanne.minds.findings import find
from sallyanne.minds.questions import AfterLine, Beginning, Not, Question, Topic, Where
from sallyanne.reader.overlap import content
from sallyanne.readings.reading import Reading

_TOO_DEEP = "Containers are nested hundreds deep, which is too deep to follow."
_WHERE_WAS = re.compile(
    r"(?:where|in wh\w+ \w+) (?:was|were) "
    r"(?!.*\b(?:end|now|really|last|after|when|actually|finally|moved|put)\b)",
    re.I,
)


def ask(reading: Reading, text: str, choices: Sequence[str] | None, *, really: bool) -> Answer:
    """With `really`, the real value of the fact, whoever's belief the question is about."""
    unread, notes = reading.unread, list[str]()
    try:
        if len(text) > limits.QUESTION:
            raise UnreadableError(
                f"The question has over {limits.QUESTION:,} characters. Shorten it."
            )
        found = _answer(reading, text, choices, really, notes)
    except (UnreadableError, RecursionError) as error:
        problem = _TOO_DEEP if isinstance(error, RecursionError) else error
        hint = f" I could not read {lines(unread)} of the story." if unread else ""
        found = Answer(status="unreadable", rules=reading.rules.name, error=f"{problem}{hint}")
    # The events that a reader finds in prose do not say where everyone is, and need not.
    problems = reading.play.staging.problems if reading.exact else ()
    warnings = (*map(str, problems), *reading.notes, *notes, *found.warnings)
    return replace(found, unread=unread, warnings=warnings) if unread or warnings else found


def _answer(
    reading: Reading, text: str, choices: Sequence[str] | None, really: bool, notes: list[str]
) -> Answer:
    """The topic is one of the story's events if those are beyond doubt, and else the reader's."""
    refusal = None
    if is_for_events(reading, text):
        try:
            return _by_events(reading, text, choices, really, notes)
        except UnreadableError as error:
            if not (reading.is_learned and _needs_reader(reading, text, choices)):
                raise
            refusal = error
    if (shape := outline(text)) and shape.form and shape.form.kind == "unmoved":
        chain = () if really else shape.frame.chain
        return _unmoved(reading, shape.form.names["subject"][0].text, chain, choices, notes)
    if reading.reader == "llm":
        from sallyanne.answers import llm

        return llm.ask(reading, text, choices, really=really)
    if not choices and is_twisted(frame_of(text)):
        return _by_events(reading, text, choices, really, notes)
    if not choices and (frame := frame_of(text)).asks.endswith("errs") and frame.phrase is None:
        with suppress(UnreadableError):  # It names no topic for the reader to look for.
            return _by_events(reading, text, choices, really, notes)
    if _WHERE_WAS.match(text.strip()):
        with suppress(UnreadableError):
            understand(reading, text, assumed := list[str]())
            text = f"{text.rstrip('? ')} at the beginning?" if assumed else text
            notes += assumed
    from sallyanne.answers import prose_answers  # Plain stories start sooner without it.

    try:
        return prose_answers.ask(reading, text, choices, really=really)
    except ReaderUnavailableError as error:
        reading.lacks = str(error)
    except prose_answers.SilentStoryError:
        if refusal is None:
            with suppress(UnreadableError):
                if (found := _by_events(reading, text, choices, really, notes)).line is not None:
                    return found
        raise
    if refusal is not None:
        raise refusal
    return _by_events(reading, text, choices, really, notes)


def _unmoved(
    reading: Reading,
    thing: str,
    chain: Sequence[str],
    choices: Sequence[str] | None,
    notes: list[str],
) -> Answer:
    """Whether a thing is where it began takes two answers from the reader."""
    first = _answer(reading, f"Where was the {thing} at the beginning?", None, False, notes)
    now = _answer(reading, write_search(thing, tuple(chain)), None, False, notes)
    if first.answer is None or now.answer is None:
        return now if first.answer else first
    said = "yes" if key(first.answer) == key(now.answer) else "no"
    said = choose([said], choices) if choices else said
    return replace(now, answer=said, confidence=first.confidence * now.confidence)


def is_for_events(reading: Reading, text: str) -> bool:
    """Whether the events are exact, or the user has given those that the question is about."""
    if reading.exact or frame_of(text).missed:
        return True
    if not (given := [n for n in range(1, len(reading.entries) + 1) if reading.is_given(n)]):
        return False
    try:
        fact = understand(reading, text, []).fact
    except UnreadableError:
        return False
    told = (getattr(e, "content", e) for n in given for e in reading.lines[n - 1])
    names = (getattr(e, role, None) for e in told for role in ("thing", "container", "room"))
    people = (
        e.person for n in given for e in reading.lines[n - 1] if isinstance(e, Arrive | Leave)
    )
    return fact is None or fact.thing in {*names, *people}


def _needs_reader(reading: Reading, text: str, choices: Sequence[str] | None) -> bool:
    """A plain question that fails on a plain story has a fault, which a guess would only hide."""
    has_sentences = any(len(choice.split()) > 3 for choice in choices or ())
    has_talk = any(entry.speaker or turn(entry.text) for entry in reading.entries)
    if reading.reader == "llm":  # It has named the topics in its own words.
        return True
    words = content(text) - content(" ".join(reading.people))
    is_on_story = any(words & content(entry.text) or not entry.text for entry in reading.entries)
    is_unknown = (outline(text) is None and is_on_story) or bool(words & reading.idle_words)
    return is_unknown or has_sentences or has_talk or bool(PRONOUN.search(text))


def _by_events(
    reading: Reading, text: str, choices: Sequence[str] | None, really: bool, notes: list[str]
) -> Answer:
    try:
        question = understand(reading, text, notes)
    except UnreadableError:
        if (topic := topic_question(text, reading.names)) is None or really or not reading.exact:
            raise
        from sallyanne.answers.knowing import answer_topic

        return answer_topic(reading, topic)
    if really:
        question = Question(question.fact, (), question.when)
    found = answer(reading.play.history, question, reading.text, choices)
    if reading.exact and not reading.unread:
        return found
    thing = question.fact.thing if question.fact else ""
    doubts = unsure_of(reading, " ".join(question.chain), thing, found.line)
    if found.answer is None and doubts:
        # "Doesn't know" is a claim about the whole story, which an unread line may refute.
        raise UnreadableError("What I could read does not give the answer.")
    if not doubts and not reading.exact:
        rested_on = filter(None, (found.line, *found.missed))
        doubts = tuple(n for n in rested_on if _is_estimated(reading, n))
    return doubted(found, doubts) if doubts else found


def _is_estimated(reading: Reading, line: int) -> bool:
    return reading.line(line).is_estimated and not reading.is_given(line)


def understand(reading: Reading, text: str, notes: list[str]) -> Question:
    """The question as data. What had to be assumed is added to `notes`."""
    play = reading.play
    question = read_question(text, reading.names, reading.lines, play.history.topics)
    if len(question.chain) > limits.ORDER:
        raise UnreadableError(f"The question nests over {limits.ORDER:,} beliefs. Ask about fewer.")
    if isinstance(question.when, AfterLine) and question.when.line > len(reading.lines):
        raise UnreadableError(f"The story ends at line {len(reading.lines)}.")
    for name in (*question.chain, question.other):
        if name and name not in play.history.cast.bits:
            raise UnreadableError(f"The story only mentions {name}, who takes no part in it.")
    fact = question.fact
    if fact and fact.thing in play.staging.namesakes and not isinstance(fact, Fact | Topic | Not):
        question = question._replace(fact=replace(fact, thing=play.staging.namesakes[fact.thing]))
    is_bare = isinstance(fact, Where) and not question.chain and question.when is None
    if is_bare and _WHERE_WAS.match(text.strip()) and question.asks == "value":
        first = question._replace(when=Beginning())
        if find(play.history, first).value != find(play.history, question).value:
            notes.append("'Was' was taken to mean at the beginning. For the end, ask 'Where is'.")
            return first
    return question
