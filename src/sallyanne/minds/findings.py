"""Answer a question from a history, with the evidence."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from sallyanne.minds.beliefs import Belief, Mind, Source
from sallyanne.minds.facts import Value, believe, changes, keys_of
from sallyanne.minds.history import History, Report, between
from sallyanne.minds.questions import (
    LEARNING,
    TALK,
    AfterLine,
    BeforeArrival,
    Beginning,
    Deed,
    Fact,
    Proposition,
    Question,
    Where,
)
from sallyanne.minds.staging import plain
from sallyanne.minds.talk import Telling, tellings
from sallyanne.minds.trust import mind_of


class Finding(NamedTuple):
    """The tracker's answer, before it is put into words."""

    value: Value | None
    line: int | None = None
    source: Source = "nothing"
    missed: tuple[int, ...] = ()
    speaker: str | None = None
    """Whose claim it rests on."""
    tellings: tuple[Telling, ...] = ()
    """The claims that answer a question about who said what."""


def find(history: History, question: Question) -> Finding:
    """For `why`, `when learned` and `how learned`, the line is the answer, of that value."""
    now = _time(history, question)
    mind = mind_of(history, question.chain, now)
    fact, test = question.fact, question.asks.removeprefix("who ")
    if test in TALK:
        return _talk(history, question, now)
    if fact is None:
        news = [moment for moment in history.news if moment.time <= now]
        return Finding((), missed=_uncovered(mind, (moment.time for moment in news)))
    if isinstance(fact, Deed):
        return _deed(mind, fact)
    if test != question.asks:
        judge = _Judge(mind, fact, test)
        return Finding(tuple(who for who in history.cast.bits if judge(who) != question.negated))

    belief = believe(mind, fact)
    if test in LEARNING:
        belief = _learned(history, question.chain, fact, now)
    value, speaker = belief.value, None
    if belief.source == "claim":
        speaker = next((report.speaker for report in _said_at(history, fact, belief.time)), None)
    if test == "from whom" and value is not None:
        value = () if speaker in (None, question.chain[-1]) else speaker
    elif test not in ("value", "why", *LEARNING):
        judge = _Judge(mind_of(history, question.chain[:-1], now), fact, test)
        value = judge(question.chain[-1]) != question.negated
    elif isinstance(value, str):
        value = plain(value)
    elif isinstance(value, tuple):
        value = tuple(map(plain, value))
    line = history.moments[belief.time].line if belief.time >= 0 else None
    missed = _uncovered(mind, changes(mind, fact, belief.time + 1)) if mind.people else ()
    return Finding(value, line, belief.source, missed, speaker)


def outer_places(history: History, question: Question) -> list[str]:
    """All that holds what a question asks the place of. Any of them would be a right answer."""
    fact = question.fact
    if not isinstance(fact, Where) or fact.level != "place" or question.asks != "value":
        return []
    links = mind_of(history, question.chain, _time(history, question)).path(fact.thing)
    return [plain(link.value.name) for link in links if link.value]


def _deed(mind: Mind, deed: Deed) -> Finding:
    if deed.line is None or not mind.people:
        return Finding(deed.detail or deed.line is not None, deed.line, "reality")
    history = mind.history
    shown = [moment for moment in history.shown.get(deed.thing, ()) if moment.line == deed.line]
    if mind.chain.covers(shown[-1] if shown else history.moments[history.time_after(deed.line)]):
        return Finding(True, deed.line, "sight")
    return Finding(False, deed.line, "nothing", (deed.line,))


class _Judge:
    """Puts a test to people's beliefs, as one observer sees them. The observer may be the world."""

    def __init__(self, observer: Mind, fact: Fact, test: str) -> None:
        self._observer, self._fact, self._test = observer, fact, test
        self._truth = believe(observer, fact).value

    def __call__(self, person: str) -> bool:
        observer, fact, test = self._observer, self._fact, self._test
        mind = observer.of((*observer.people, person), observer.now)
        theirs = believe(mind, fact).value
        if test == "thinks":
            return theirs is True
        if theirs is None or self._truth is None:
            return False
        is_place = isinstance(fact, Where) and fact.level == "place"
        is_astray = is_place and _is_astray(mind, observer, fact.thing)
        if test == "errs":
            # Someone who has only the right room, or a right outer container, is not wrong.
            paths = (each.path(fact.thing) for each in (mind, observer)) if is_place else ()
            places = [{link.value.name for link in path if link.value} for path in paths]
            is_vaguer = is_place and mind.spot(fact.thing).source != "sight" and theirs in places[1]
            is_finer = is_place and self._truth in places[0] and not observer.spot(fact.thing).value
            return is_astray or not (theirs == self._truth or is_vaguer or is_finer)
        return theirs == self._truth and not is_astray and (test == "knows" or theirs is True)


def _is_astray(mind: Mind, observer: Mind, thing: str) -> bool:
    """Knowing the box is not enough for someone who would look for that box in the wrong place."""
    paths = [[link.value for link in each.path(thing)] for each in (mind, observer)]
    pairs = [*zip(*paths, strict=False), (paths[0][-1], paths[1][-1])]
    pairs = [(a, b) for a, b in pairs if a and b and a.is_room == b.is_room]
    for holder in (spot.name for spot in paths[0] if spot and not spot.is_room):
        pairs.append((mind.spot(holder).value, observer.spot(holder).value))
    return any(a != b for a, b in pairs if a and b)


def _learned(history: History, chain: tuple[str, ...], fact: Fact, now: int) -> Belief[Value]:
    """The start of the last person's right belief. That something is so may since have changed."""

    def held(time: int) -> Belief[Value]:
        return believe(mind_of(history, chain, time), fact)

    def is_right(time: int, test: str) -> bool:
        return _Judge(mind_of(history, chain[:-1], time), fact, test)(chain[-1])

    belief = held(now)
    if isinstance(fact, Proposition):
        while belief.time >= 0 and not any(is_right(t, "knows that") for t in (now, belief.time)):
            belief = held(now := belief.time - 1)
    elif not is_right(now, "knows"):
        return Belief()
    while belief.time >= 0 and (earlier := held(belief.time - 1)).value == belief.value:
        belief = earlier
    return belief


def _said_at(history: History, fact: Fact, time: int) -> Iterable[Report]:
    for key in keys_of(history, fact):
        for log in (history.reports, history.denials):
            yield from between(log.get(key, ()), time, time)


def _talk(history: History, question: Question, now: int) -> Finding:
    test = question.asks.removeprefix("who ")
    is_who, of_hearers = test != question.asks, test.startswith("was")
    observer = mind_of(history, question.chain if is_who else question.chain[:-1], now)
    speaker, hearer = None if is_who else question.chain[-1], question.other
    if of_hearers:
        speaker, hearer = hearer, speaker
    found = tuple(
        telling
        for telling in tellings(observer, question.fact, only_lies="lied" in test)
        if speaker in (None, telling.speaker) and hearer in (None, *telling.hearers)
    )
    people = {name for each in found for name in (each.hearers if of_hearers else [each.speaker])}
    value: Value = bool(found) != question.negated
    if is_who:
        value = tuple(name for name in history.cast.bits if (name in people) != question.negated)
    if not found:
        return Finding(value)
    return Finding(value, found[-1].line, "claim", (), found[-1].speaker, found)


def _uncovered(mind: Mind, times: Iterable[int]) -> tuple[int, ...]:
    moments, covers = mind.history.moments, mind.chain.covers
    return tuple(sorted({moments[time].line for time in times if not covers(moments[time])}))


def _time(history: History, question: Question) -> int:
    fact = question.fact
    match question.when:
        case None:
            return history.end
        case AfterLine(line):
            return history.time_after(line)
        case Beginning() if fact is not None:
            said = (r.time for key in keys_of(history, fact) for r in history.reports.get(key, ()))
            for time in sorted(changes(mind_of(history, (), history.end), fact, 0)) or sorted(said):
                if believe(mind_of(history, (), time), fact).value is not None:
                    return time
            return -1
        case BeforeArrival(room) if fact is not None:
            stays = [stay for stay in history.rooms(fact.thing, 0, history.end) if stay[0]]
            for (later, _), (earlier, time) in pairwise(stays):
                if later == room != earlier:
                    return time
            return -1
        case _:
            return -1
