"""Show a story's lines and questions to the language-model reader."""

from collections.abc import Sequence
from dataclasses import replace

from sallyanne.answers import Answer, choose
from sallyanne.english.explain import explain
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import SetState
from sallyanne.minds.findings import find
from sallyanne.minds.questions import AfterLine, Beginning, Contents, Fact, Question, Where
from sallyanne.reader.llm.lines import names, read
from sallyanne.reader.llm.questions import meaning
from sallyanne.stories.beliefs import facts, words
from sallyanne.stories.entries import Entry
from sallyanne.stories.reading import Reading

_PART_LINES, _PART_CHARACTERS = 40, 6000
_CONTEXT = 8
"""How many earlier lines a part is shown, for its pronouns."""
_RECENT = 500
"""How many lines back a part's names are gathered."""


def with_events(given: Sequence[Entry], before: Sequence[Entry]) -> list[Entry]:
    """The entries, each with the events that the model finds in it."""
    waiting = [index for index, entry in enumerate(given) if entry.events is None and entry.read]
    done = [*before, *given]
    for part in _parts([len(before) + index for index in waiting], done):
        lines = {index + 1: str(done[index]) for index in part}
        earlier = done[max(part[0] - _RECENT, 0) : part[0]]
        known = names(event for entry in earlier for event in entry.events or ())
        found = read(lines, [*map(str, earlier[-_CONTEXT:])], known)
        for index in part:
            events = found.get(index + 1)
            done[index] = replace(done[index], events=events or (), unread=events is None)
    return done[len(before) :]


def _parts(indices: Sequence[int], entries: Sequence[Entry]) -> list[list[int]]:
    parts: list[list[int]] = []
    size = 0
    for index in indices:
        size += len(entries[index].text)
        if not parts or len(parts[-1]) == _PART_LINES or size > _PART_CHARACTERS:
            parts.append([])
            size = len(entries[index].text)
        parts[-1].append(index)
    return parts


def ask(reading: Reading, text: str, choices: Sequence[str] | None, *, really: bool) -> Answer:
    """The model says which fact and whose mind are meant, and the tracker finds the value."""
    history = reading.play.history
    known = {_title(fact): fact for fact in facts(history)}
    topics = {title: _values(reading, fact) for title, fact in known.items()}
    meant = meaning(text, [*(choices or ())], topics, reading.people)
    if meant.topic is None:
        raise UnreadableError("I find nothing on that in the story. Try the story's own words.")
    fact, chain = known[meant.topic], () if really else tuple(meant.chain)
    question = Question(fact, chain, Beginning() if meant.at_start else None)
    said = words(fact, finding := find(history, question))
    if meant.answers:
        said = next((each.reply for each in meant.answers if each.value == said), None)
    elif said and choices:
        said = choose([said], choices)
    return Answer(
        answer=said,
        status="unknown" if said is None else "answered",
        line=finding.line,
        missed=finding.missed,
        rules=history.rules.name,
        why=explain(question, finding),
    )


def _title(fact: Fact) -> str:
    match fact:
        case Where():
            return f"where the {fact.thing} is"
        case Contents():
            return f"what the {fact.thing} holds"
        case SetState():
            return f"whether the {fact.thing} is {fact.state}"
    return fact.thing


def _values(reading: Reading, fact: Fact) -> list[str]:
    """All that anyone ever takes it to be, sorted so as not to give away which came last."""
    history, chains = reading.play.history, [(), *((person,) for person in reading.people)]
    found = set[str | None]()
    for chain in chains:
        line: int | None = len(reading.entries) + 1
        while line:
            finding = find(history, Question(fact, chain, AfterLine(line - 1)))
            found.add(words(fact, finding))
            line = finding.line and min(finding.line, line - 1)
    return sorted(filter(None, found))
