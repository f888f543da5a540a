"""Who knows a line or a topic, and from whom they had it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sallyanne.answers import Answer
from sallyanne.english.explain import lines
from sallyanne.english.questions import TopicQuestion
from sallyanne.english.sentences import sentences
from sallyanne.english.words import listed
from sallyanne.english.writer import write_event
from sallyanne.errors import SallyanneError, UnreadableError
from sallyanne.minds.events import Claim
from sallyanne.minds.witnesses import Chain
from sallyanne.prose.topics import about
from sallyanne.stories.perspective import Parts, chain_of
from sallyanne.stories.reading import Reading


@dataclass(frozen=True, slots=True)
class Knower:
    person: str
    line: int
    """Where they first perceived it."""
    source: str | None
    """Who told them. None if they saw it, or were the first to speak of it."""


def who_knows(reading: Reading, topic: str | int, observers: Sequence[str]) -> list[Knower]:
    parts, cast = Parts(reading), reading.play.history.cast
    before = chain_of(reading, observers).people
    wanted = _mentions(reading, topic)
    found: dict[str, Knower] = {}
    for line, texts in wanted.items():
        speaker = next((e.person for e in reading.lines[line - 1] if isinstance(e, Claim)), None)
        for person in [person for person in cast.bits if person not in found]:
            seen = parts.seen(line, Chain(cast, (*before, person)))
            told = " ".join(p if isinstance(p, str) else write_event(p) for p in seen.parts)
            if seen.is_whole or any(text in told for text in texts if told):
                found[person] = Knower(person, line, None if speaker == person else speaker)
    return sorted(found.values(), key=lambda knower: (knower.line, knower.source is not None))


def answer_topic(reading: Reading, question: TopicQuestion) -> Answer:
    """ "Does Bo think that Ann knows about the ferry?" """
    mentions = _mentions(reading, question.topic)
    if not any(isinstance(event, Claim) for line in mentions for event in reading.lines[line - 1]):
        raise UnreadableError(f"Nobody speaks of {question.topic!r}. Use the story's own words.")
    knowers = who_knows(reading, question.topic, question.observers)
    if question.person is not None:
        knowers = [knower for knower in knowers if knower.person == question.person]
    verdict = listed([knower.person for knower in knowers]) or "nobody"
    first = knowers[0] if knowers else None
    why = f"It comes up at {lines(tuple(mentions))}."
    if first is not None and first.source is not None:
        why += f" {first.person} had it from {first.source}, at line {first.line}."
    return Answer(
        answer=verdict if question.person is None else "yes" if knowers else "no",
        status="answered",
        line=first.line if first else None,
        missed=() if knowers else tuple(mentions),
        unread=reading.unread,
        rules=reading.rules.name,
        why=why,
    )


def _mentions(reading: Reading, topic: str | int) -> dict[int, list[str]]:
    """The lines that tell of a topic or pass it on, each with its sentences that do."""
    count, told = len(reading.entries), reading.prose and reading.prose.scene.lines
    found: dict[int, list[str]] = {}
    if isinstance(topic, int):
        if not 1 <= topic <= count:
            raise SallyanneError(f"There is no line {topic}. The story has lines 1 to {count}.")
        found[topic] = []
    else:
        texts = [
            (line, sentence)
            for line in range(1, count + 1)
            for part in (told[line - 1].parts if told else ()) or [reading.text(line)]
            for sentence in sentences(part or reading.text(line))
        ]
        cast = reading.play.history.cast.bits
        for index in about(topic, [text for _, text in texts], cast, learned=reading.is_learned):
            found.setdefault(texts[index][0], []).append(texts[index][1])
    for number, line in enumerate(told or (), 1):
        if line.passes_on in found:
            found.setdefault(number, [])
    return dict(sorted(found.items()))
