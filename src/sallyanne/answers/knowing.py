"""Who knows a line or a topic, and from whom they had it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sallyanne.answers.perspective import identified
from sallyanne.answers.reply import Answer
from sallyanne.english.explain import lines
from sallyanne.english.questions import TopicQuestion
from sallyanne.english.words import SPEAKING, listed
from sallyanne.errors import ReaderUnavailableError, SallyanneError, UnreadableError
from sallyanne.minds.events import Claim
from sallyanne.reader.parts import Part
from sallyanne.reader.people import named
from sallyanne.readings.perceiving import Parts, passages_of
from sallyanne.readings.reading import Reading


@dataclass(frozen=True, slots=True)
class Knower:
    person: str
    line: int
    """Where they first perceived it."""
    source: str | None
    """Who told them. None if they saw it, or were the first to speak of it."""


class _Mention(NamedTuple):
    line: int
    part: Part
    speaker: str | None


def who_knows(reading: Reading, topic: str | int, observers: Sequence[str]) -> list[Knower]:
    return _knowers(reading, _mentions(reading, topic), identified(reading, observers))


def _knowers(
    reading: Reading, mentions: Sequence[_Mention], observers: tuple[str, ...]
) -> list[Knower]:
    covers, found = Parts(reading).covers, dict[str, Knower]()
    for line, part, speaker in mentions:
        for person in [person for person in reading.people if person not in found]:
            if covers((*observers, person), part):
                found[person] = Knower(person, line, None if speaker == person else speaker)
    return sorted(found.values(), key=lambda knower: (knower.line, knower.source is not None))


def _source(reading: Reading, line: int) -> str | None:
    claims = (event for event in reading.lines[line - 1] if isinstance(event, Claim))
    return reading.line(line).speaker or next((claim.person for claim in claims), None)


def answer_topic(reading: Reading, question: TopicQuestion) -> Answer:
    """ "Does Bo think that Ann knows about the ferry?" """
    mentions = _mentions(reading, question.topic)
    numbers = tuple(dict.fromkeys(mention.line for mention in mentions))
    if not mentions or (reading.exact and not any(_source(reading, n) for n in numbers)):
        raise UnreadableError(f"Nobody speaks of {question.topic!r}. Use the story's own words.")
    knowers = _knowers(reading, mentions, identified(reading, question.observers))
    if question.person is not None:
        knowers = [knower for knower in knowers if knower.person == question.person]
    verdict = listed([knower.person for knower in knowers]) or "nobody"
    first = knowers[0] if knowers else None
    why = f"It comes up at {lines(numbers)}."
    if first is not None and first.source is not None:
        why += f" {first.person} had it from {first.source}, at line {first.line}."
    return Answer(
        answer=verdict if question.person is None else "yes" if knowers else "no",
        status="answered",
        line=first.line if first else None,
        missed=() if knowers else numbers,
        unread=reading.unread,
        rules=reading.rules.name,
        why=why,
    )


def _mentions(reading: Reading, topic: str | int) -> list[_Mention]:
    """The parts that tell of a topic."""
    if isinstance(topic, int):
        count = len(reading.entries)
        if not 1 <= topic <= count:
            raise SallyanneError(f"There is no line {topic}. The story has lines 1 to {count}.")
        passages, speaker = Parts(reading).passages(topic), reading.line(topic).speaker
        parts = [part for passage in passages for part in passage.parts]
        # A turn is passed on by its words, whatever its speaker thought beside them.
        shared = [part for part in parts if (*part.witnesses, *part.secret) != (speaker,)]
        return [_Mention(topic, _common(shared or parts), _source(reading, topic))] if parts else []
    if not isinstance(topic, str) or not topic.strip():
        raise SallyanneError("Give a topic in words, or the number of a line.")
    from sallyanne.reader.topics import about

    numbered, found = passages_of(reading), []
    passages = [passage for _, passage in numbered]
    try:
        places = about(topic, passages, reading.people, learned=reading.is_learned)
    except ReaderUnavailableError as error:
        reading.lacks = str(error)
        places = about(topic, passages, reading.people, learned=False)
    for (index, part), speaker in places.items():
        line, told = numbered[index][0], passages[index].parts[part]
        found.append(_Mention(line, told, _source(reading, line) or speaker or _teller(told)))
    return found


def _teller(part: Part) -> str | None:
    """Narration may report that someone speaks of a topic, without the value of a claim."""
    verbs = (w.start() for w in re.finditer(r"\w+", part.text) if w[0] in SPEAKING)
    before = list(named(part.text[: next(verbs, 0)], part.witnesses))
    return part.witnesses[max(before)[2]] if before else None


def _common(parts: Sequence[Part]) -> Part:
    """A part that is perceived by those who perceive all of these."""
    real = set.intersection(*({*part.witnesses, *part.secret} for part in parts))
    apparent = set.intersection(*({*part.witnesses, *part.distracted} for part in parts))
    return Part("", tuple(real & apparent), tuple(real - apparent), tuple(apparent - real))
