"""List a mind's beliefs, and those of them that are false."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sallyanne.english.writer import write_state
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import SetState
from sallyanne.minds.findings import Finding, find
from sallyanne.minds.history import History
from sallyanne.minds.questions import Contents, Fact, Question, Where
from sallyanne.minds.staging import plain
from sallyanne.stories.perspective import chain_of
from sallyanne.stories.reading import Reading


@dataclass(frozen=True, slots=True)
class FalseBelief:
    about: str
    """The thing whose place, state or contents are mistaken."""
    believed: str
    actual: str
    line: int | None
    """The line that the belief rests on."""
    missed: tuple[int, ...]
    """The changes that put it out of date. With none, it came from a lie or a label."""


def facts(history: History) -> Iterator[Fact]:
    """Each thing's place and states, and what each labelled container holds."""
    for name, stays in history.stays.items():
        is_furniture = len(stays) == 1 and stays[0].spot is not None and stays[0].spot.is_room
        is_furniture &= name in history.ever_in and (name, None) not in history.reports
        if name not in history.cast.bits and not is_furniture:
            yield Where(name)
    yield from (Contents(container) for container in history.labels)
    yield from (SetState(thing, state) for thing, state in history.settings)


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
        belief = find(history, Question(fact, chain))
        believed, actual = (
            words(fact, belief),
            words(fact, find(history, Question(fact, chain[:-1]))),
        )
        if believed and actual and believed != actual and not _is_vaguer(history, fact, chain):
            found.append(
                FalseBelief(plain(fact.thing), believed, actual, belief.line, belief.missed)
            )
    return found


def _is_vaguer(history: History, fact: Fact, chain: tuple[str, ...]) -> bool:
    """Someone who knows only the right room is not wrong."""
    if not isinstance(fact, Where):
        return False
    room = Where(fact.thing, "room")
    places = (Question(fact, chain), Question(room, chain[:-1]))
    return find(history, places[0]).value == find(history, places[1]).value
