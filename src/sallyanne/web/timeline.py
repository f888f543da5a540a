"""All that the page shows, as plain data."""

from collections.abc import Sequence
from dataclasses import replace

from sallyanne.english.questions import topic_question
from sallyanne.errors import SallyanneError
from sallyanne.minds.questions import AfterLine, Fact, Where
from sallyanne.stories import asking, beliefs
from sallyanne.stories.knowing import who_knows
from sallyanne.stories.reading import Reading
from sallyanne.web.lanes import lanes
from sallyanne.web.suggesting import suggested
from sallyanne.web.tables import Beliefs, Json

MOST_PEOPLE, MOST_FACTS = 24, 40


def timeline(reading: Reading, questions: Sequence[str], most: int | None = None) -> Json:
    """Without questions, it answers the `most` telling of those that it suggests."""
    history = reading.play.history
    cast = list(history.cast.bits)
    busiest = sorted(cast, key=lambda name: -len(history.shown.get(name, ())))[:MOST_PEOPLE]
    people = [name for name in cast if name in busiest]
    every = sorted(beliefs.facts(history), key=lambda fact: -len(history.stays.get(fact.thing, ())))
    facts = every[:MOST_FACTS]
    offered = suggested(history, people, facts)
    asked = [_question(reading, text, people, facts) for text in questions or offered[:most]]
    topics = (_topic(reading, text) for text in dict.fromkeys([*reading.asked, *questions]))
    return lanes(reading, people) | {
        "people": people,
        "lines": [reading.text(n + 1) for n in range(len(reading.entries))],
        "rules": reading.rules.name,
        "warnings": [*map(str, reading.play.staging.problems), *reading.notes],
        "facts": Beliefs(reading.play, people, facts).changes(),
        "topics": list({each["title"]: each for each in topics if each}.values()),
        "questions": [each for each in asked if questions or "error" not in each],
        "suggested": offered,
        "left_out": {"people": len(cast) - len(people), "facts": len(every) - len(facts)},
    }


def _topic(reading: Reading, text: str) -> Json | None:
    """For "Who knows about the ferry?", the line at which each person first heard of it."""
    try:
        question = topic_question(text, reading.names)
        knowers = who_knows(reading, question.topic, ()) if question else []
    except SallyanneError:
        return None
    since = {knower.person: knower.line for knower in knowers}
    return {"title": question.topic, "since": list(since.items())} if question and since else None


def _question(reading: Reading, text: str, people: Sequence[str], facts: Sequence[Fact]) -> Json:
    """`at` is the line after which the answer holds, or None for a moment put in other words."""
    found = asking.ask(reading, text, None, really=False).to_dict()
    found |= {"text": text, "at": len(reading.entries)}
    try:
        question = asking.understand(reading, text, [])
    except SallyanneError:
        return found
    if question.when is not None:
        found["at"] = question.when.line if isinstance(question.when, AfterLine) else None
    fact = question.fact
    fact = replace(fact, level="place") if isinstance(fact, Where) else fact
    return found | {
        "chain": [people.index(name) for name in question.chain if name in people],
        "fact": facts.index(fact) if fact in facts else None,
    }
