"""Answer a question that the language-model reader makes out."""

from collections.abc import Sequence

from sallyanne.answers.listing import facts, words
from sallyanne.answers.reply import Answer, choose, replied
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import SetState
from sallyanne.minds.findings import find
from sallyanne.minds.questions import AfterLine, Beginning, Contents, Fact, Question, Where
from sallyanne.reader.llm.questions import meaning
from sallyanne.readings.reading import Reading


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
    return replied(said, question, finding, history)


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
