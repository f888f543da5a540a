"""The facts that a history has, and their values in words."""

from collections.abc import Iterator

from sallyanne.english.writer import write_state
from sallyanne.minds.events import SetState
from sallyanne.minds.findings import Finding
from sallyanne.minds.history import History
from sallyanne.minds.questions import Contents, Fact, Topic, Where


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
