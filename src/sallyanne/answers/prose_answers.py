"""Put the tracker's finding on a topic in prose into words, and say how sure the reading is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod

from sallyanne.answers.doubting import TOSS_UP, doubted, unsure_of
from sallyanne.answers.prose_questions import Posed, pose
from sallyanne.answers.reply import Answer, answer, choose, named_choice, replied
from sallyanne.answers.rooms import ASKS_ROOM, room_for
from sallyanne.answers.topical import LEAST, Thread
from sallyanne.english.frames import frame_of
from sallyanne.english.topics import is_time
from sallyanne.english.words import GRAMMAR, key
from sallyanne.errors import UnreadableError
from sallyanne.minds.findings import find
from sallyanne.minds.play import Play
from sallyanne.minds.questions import AfterLine, Beginning, Question, Topic
from sallyanne.reader.bearings import FAINT, Outcome
from sallyanne.reader.chances import calibrated, covered
from sallyanne.reader.overlap import content
from sallyanne.reader.parts import SURE
from sallyanne.readings.reading import Reading

_LIGHT = "will would really actually next now expect say believe think"
_STRANGE = 0.5
"""How likely a part must be to bear on a question that shares no word with the story."""


class SilentStoryError(UnreadableError):
    """No part of the story bears on the question."""


def ask(reading: Reading, text: str, choices: Sequence[str] | None, *, really: bool) -> Answer:
    found, form, chance, line = weigh(reading, text, choices, really=really)
    confidence = calibrated(chance, form)
    if unread := unsure_of(reading, text, text, found.line):
        return doubted(found, unread, min(confidence, TOSS_UP))
    if confidence < SURE:
        return doubted(found, (line,), confidence)
    return replace(found, confidence=confidence)


def weigh(
    reading: Reading, text: str, choices: Sequence[str] | None, *, really: bool = False
) -> tuple[Answer, str, float, int]:
    """The answer, its form, its chance as the reader has it, and the line most in doubt."""
    is_plain = all(key(choice) in ("yes", "no") for choice in choices or ())
    posed = pose(reading, text, () if is_plain else tuple(choices or ()))
    thread, question = posed.thread, posed.question
    if really:
        question = Question(question.fact, (), question.when)
    # Choices say that the story has an answer, so a fainter sign of it will do.
    least = FAINT if choices else _STRANGE if _is_strange(reading, text) else LEAST
    is_english = bool(choices) or not GRAMMAR.isdisjoint(re.findall(r"\w+", text.lower()))
    if not (taken := thread.taken(least)) or (least == _STRANGE and not is_english):
        raise SilentStoryError("I find nothing on that in the story. Try the story's own words.")
    play = thread.play(taken)
    if posed.form == "other":
        found = answer(play.history, question, reading.text, choices)
        chains = _minds(question, reading.people)
        chance = prod(_agreement(thread, play, question, chain) for chain in chains)
    else:
        found, chance = _worded(posed._replace(question=question), play, taken, choices or ())
        chains = [question.chain]
    return found, posed.form, chance * posed.chance, _most_in_doubt(thread, chains, found.line)


def _is_strange(reading: Reading, text: str) -> bool:
    """Whether the question names its topic only in words that the story never uses."""
    wanted = content(frame_of(text).phrase or "") - content(" ".join([*reading.people, _LIGHT]))
    return bool(wanted) and all(wanted.isdisjoint(content(str(line))) for line in reading.entries)


def _worded(
    posed: Posed, play: Play, taken: list[int], choices: Sequence[str]
) -> tuple[Answer, float]:
    thread, question = posed.thread, posed.question
    finding = find(play.history, question)
    chances = _chances(thread, question, question.chain)
    if finding.line is None and question.chain and posed.form == "value":
        thread.grant(question.chain, chances, taken)
        finding = find(thread.play(taken).history, question)
    elif finding.line is None and not question.chain and play.history.rules.hearsay:
        thread.take_signs_as_true()
        finding = find(thread.play(taken).history, question)
    landing = thread.landing(finding, taken)
    if posed.form == "choices":  # They say that some part bears, however faint the signs of it.
        some = 1 - prod(1 - each.chance for each in thread.bearings)
        chances = [chance / some for chance in chances]
    chances.append(1 - sum(chances))
    at = len(chances) - 1 if landing is None else landing
    outcomes = [*(each.outcome for each in thread.bearings), thread.asked.nothing]
    said: str | None
    if posed.form == "value":
        values = [*(each.held for each in thread.bearings), None]
        said = values[at]
        if thread.name.lower().startswith("where ") and is_time(said):
            raise SilentStoryError("I find a time for that in the story, but no place.")
        chance = sum(c for c, value in zip(chances, values, strict=True) if value == said)
        chance *= thread.bearings[at].value_chance if said else 1
        if ASKS_ROOM.search(thread.name):
            room = room_for(thread, question.chain, said)
            is_guess = room != said and not (said and key(room or "").endswith(key(said)))
            said, chance = room, min(chance, TOSS_UP) if is_guess else chance
    elif posed.form == "yes or no":
        index, chance = _likeliest([(1 - o.yes, o.yes) for o in outcomes], chances, at)
        said = "yes" if bool(index) != posed.is_flipped else "no"
        said = choose([said], choices) if choices else said
    else:
        rows = [_fits(each.held, each.outcome, choices) for each in thread.bearings]
        index, chance = _likeliest([*rows, thread.asked.nothing.choices], chances, at)
        said = choices[index] if chance > FAINT or finding.value is not None else None
        chance = chance if said else chances[-1]
    return replied(said, question, finding, play.history), chance


def _fits(value: str | None, outcome: Outcome, choices: Sequence[str]) -> Sequence[float]:
    """A choice that is the value itself needs no network to say so."""
    if (named := value and named_choice(value, choices)) not in choices:
        return outcome.choices
    return [(fit + 3 * (c == named)) / 4 for fit, c in zip(outcome.choices, choices, strict=True)]


def _likeliest(rows: Sequence[Sequence[float]], chances: list[float], at: int) -> tuple[int, float]:
    """The column for the row that the tracker went back to, and its chance over all rows. Where
    that row is undecided, the others settle it."""
    columns = zip(*rows, strict=True)
    overall = [sum(map(float.__mul__, chances, column)) for column in columns]
    best = max(range(len(overall)), key=lambda index: overall[index] + rows[at][index] / 2)
    return best, overall[best]


def _chances(thread: Thread, question: Question, chain: Sequence[str]) -> list[float]:
    until = question.when.line if isinstance(question.when, AfterLine) else None
    return thread.chances(chain, first=isinstance(question.when, Beginning), until=until)


def _minds(question: Question, people: Sequence[str]) -> list[tuple[str, ...]]:
    """The chains whose beliefs an answer rests on."""
    chain = question.chain
    if question.asks.startswith("who"):
        return [chain, *((*chain, person) for person in people)]
    return [chain[:-1], chain]


def _agreement(thread: Thread, play: Play, question: Question, chain: tuple[str, ...]) -> float:
    """The chance that a chain's value is the one that the tracker found."""
    value = find(play.history, Question(Topic(thread.name), chain, question.when)).value
    chances = _chances(thread, question, chain)
    same = sum(c for c, each in zip(chances, thread.bearings, strict=True) if each.held == value)
    return same + (1 - sum(chances)) * (value is None)


def _most_in_doubt(thread: Thread, chains: Sequence[Sequence[str]], line: int | None) -> int:
    """Of the lines that could change the answer, the one that is nearest to a toss-up."""
    doubts: dict[int, float] = {}
    for bearing, part, number in zip(thread.bearings, thread.parts, thread.lines, strict=True):
        for chain in chains if number >= (line or 0) else ():
            chance = bearing.chance * covered(part, chain)
            doubts[number] = max(
                min(chance, 1 - chance), doubts.get(number, 0.1 * (number == line))
            )
    return max(doubts, key=doubts.__getitem__, default=line or thread.lines[-1])
