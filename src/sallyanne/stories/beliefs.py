"""List a mind's beliefs, and those of them that are false."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sallyanne.english.writer import write_state
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import SetState
from sallyanne.minds.findings import Finding, find
from sallyanne.minds.history import History
from sallyanne.minds.questions import Contents, Fact, Question, Topic, Where
from sallyanne.minds.staging import plain
from sallyanne.stories.perspective import chain_of
from sallyanne.stories.reading import Reading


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


def facts(history: History) -> Iterator[Fact]:
    """Each thing's place and states, what each labelled container holds, and each topic."""
    for name, stays in history.stays.items():
        is_furniture = len(stays) == 1 and stays[0].spot is not None and stays[0].spot.is_room
        is_furniture &= name in history.ever_in and (name, None) not in history.reports
        if name not in history.cast.bits and not is_furniture:
            yield Where(name)
    only_spoken_of = (name for name, of in history.reports if not (of or name in history.stays))
    yield from (Where(name) for name in only_spoken_of if (name, None) in history.reports)
    yield from (Contents(container) for container in history.labels)
    yield from (SetState(thing, state) for thing, state in history.settings)
    yield from map(Topic, history.topics)


def words(fact: Fact, finding: Finding) -> str | None:
    value = finding.value
    if isinstance(fact, SetState) and isinstance(value, bool):
        return write_state(fact.state, value)
    if isinstance(value, tuple):
        return " and ".join(value) or "nothing"
    return value if isinstance(value, str) else None


def false_beliefs(reading: Reading, names: Sequence[str]) -> list[FalseBelief]:
    if not names:
        raise SallyanneError("Whose beliefs? Name a person.")
    chain, history = chain_of(reading, names).people, reading.play.history
    found = []
    for fact in facts(history):
        if find(history, Question(fact, chain, asks="errs")).value:
            belief = find(history, Question(fact, chain))
            believed, actual = (
                words(fact, belief),
                words(fact, find(history, Question(fact, chain[:-1]))),
            )
            if believed and actual and believed != actual:
                about = plain(fact.thing)
                found.append(FalseBelief(about, believed, actual, belief.line, belief.missed))
    return found
