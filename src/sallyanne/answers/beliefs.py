"""List the beliefs of a mind that are false."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sallyanne.answers.asking import is_for_events
from sallyanne.answers.listing import facts, words
from sallyanne.answers.perspective import chain_of
from sallyanne.english.frames import frame_of
from sallyanne.errors import ReaderUnavailableError, SallyanneError
from sallyanne.minds.findings import find
from sallyanne.minds.history import History
from sallyanne.minds.questions import Fact, Question, Topic, Where
from sallyanne.minds.staging import plain
from sallyanne.readings.reading import Reading

_MOST = 20
"""How many things' places are sought by the reader, which takes a pass for each."""


@dataclass(frozen=True, slots=True)
class FalseBelief:
    about: str
    """The topic, or the thing whose place, state or contents are mistaken."""
    believed: str
    actual: str
    line: int | None
    """The line that the belief rests on."""
    missed: tuple[int, ...]
    """The changes that put it out of date. With none, it came from a lie or a label."""


def false_beliefs(reading: Reading, names: Sequence[str]) -> list[FalseBelief]:
    if not names:
        raise SallyanneError("Whose beliefs? Name a person.")
    chain, found = chain_of(reading, names).people, dict[object, FalseBelief]()
    for history, fact, about in _topics(reading):
        if find(history, Question(fact, chain, asks="errs")).value:
            belief = find(history, Question(fact, chain))
            believed = words(fact, belief)
            actual = words(fact, find(history, Question(fact, chain[:-1])))
            if believed and actual and believed != actual:
                # Two questions may be about one topic.
                same = (believed, actual, belief.line) if isinstance(fact, Topic) else fact
                mistake = FalseBelief(about, believed, actual, belief.line, belief.missed)
                found.setdefault(fact if reading.exact else same, mistake)
    return [*found.values()]


def _topics(reading: Reading) -> Iterator[tuple[History, Fact, str]]:
    """Each with the history that `ask` would go by. Prose also has the topics asked of it."""
    history, questions = reading.play.history, dict[str, str]()
    for fact in facts(history):
        question = f"Where is the {plain(fact.thing)}?"
        is_sought = isinstance(fact, Where) and len(questions) < _MOST
        if is_sought and not is_for_events(reading, question):
            questions[question] = plain(fact.thing)
        else:
            yield history, fact, plain(fact.thing)
    if not reading.exact:
        from sallyanne.answers.topical import topic_play

        questions = questions | {text: frame_of(text).phrase or text for text in reading.asked}
        for question, about in questions.items():
            try:
                yield topic_play(reading, question).history, Topic(question), about
            except ReaderUnavailableError as error:  # A stored reading opens without the encoder.
                reading.lacks = str(error)
                if Where(about) in facts(history):
                    yield history, Where(about), about
