"""Answer a question from a history, with the evidence."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from sallyanne.minds import events
from sallyanne.minds.beliefs import Belief, Mind, Source
from sallyanne.minds.clues import UNNAMED
from sallyanne.minds.events import SetState
from sallyanne.minds.history import History, Spot, between, current
from sallyanne.minds.questions import (
    AfterLine,
    BeforeArrival,
    Beginning,
    Condition,
    Contents,
    Deed,
    Fact,
    Labelled,
    Question,
    Topic,
    Where,
)
from sallyanne.minds.staging import plain
from sallyanne.minds.witnesses import time_of

Value = str | bool | tuple[str, ...] | SetState


class Finding(NamedTuple):
    """The tracker's answer, before it is put into words."""

    value: Value | None
    line: int | None = None
    source: Source = "nothing"
    missed: tuple[int, ...] = ()


def find(history: History, question: Question) -> Finding:
    now = _time(history, question)
    mind = Mind(history, question.chain, now)
    fact = question.fact
    if fact is None:
        news = [moment for moment in history.news if moment.time <= now]
        return Finding((), missed=_uncovered(mind, (moment.time for moment in news)))
    if isinstance(fact, Deed):
        return _deed(mind, fact)
    only_if_so = question.asks.endswith("that")
    if question.asks.startswith("who"):
        cast = history.cast.bits
        return Finding(tuple(name for name in cast if _knows(mind, name, fact, only_if_so)))

    belief = believe(mind, fact)
    value = belief.value
    if question.asks != "value":
        observer = Mind(history, question.chain[:-1], now)
        value = _knows(observer, question.chain[-1], fact, only_if_so)
        if question.asks == "errs":
            value = not value and belief.value is not None
    elif isinstance(value, str):
        value = plain(value)
    elif isinstance(value, tuple):
        value = tuple(map(plain, value))
    line = history.moments[belief.time].line if belief.time >= 0 else None
    missed = _uncovered(mind, _changes(mind, fact, belief.time + 1)) if mind.people else ()
    return Finding(value, line, belief.source, missed)


def outer_places(history: History, question: Question) -> list[str]:
    """All that holds what a question asks the place of. Any of them would be a right answer."""
    fact = question.fact
    if not isinstance(fact, Where) or fact.level != "place" or question.asks != "value":
        return []
    links = Mind(history, question.chain, _time(history, question)).path(fact.thing)
    return [plain(link.value.name) for link in links if link.value]


def _deed(mind: Mind, deed: Deed) -> Finding:
    if deed.line is None or not mind.people:
        return Finding(deed.detail or deed.line is not None, deed.line, "reality")
    history = mind.history
    shown = [moment for moment in history.shown.get(deed.thing, ()) if moment.line == deed.line]
    if mind.chain.covers(shown[-1] if shown else history.moments[history.time_after(deed.line)]):
        return Finding(True, deed.line, "sight")
    return Finding(False, deed.line, "nothing", (deed.line,))


def _knows(observer: Mind, person: str, fact: Fact, only_if_so: bool) -> bool:
    mind = Mind(observer.history, (*observer.people, person), observer.now)
    theirs = believe(mind, fact).value
    known = theirs is True if only_if_so else theirs is not None
    if not known or theirs != believe(observer, fact).value:
        return False
    if not isinstance(fact, Where) or fact.level != "place":
        return True
    # Knowing the box is not enough for someone who would look for that box in the wrong place.
    paths = [[link.value for link in each.path(fact.thing)] for each in (mind, observer)]
    pairs = [*zip(*paths, strict=False), (paths[0][-1], paths[1][-1])]
    return all(a == b for a, b in pairs if a and b and a.is_room == b.is_room)


def believe(mind: Mind, fact: Fact) -> Belief[Value]:
    match fact:
        case Where():
            return _where(mind, fact)
        case Contents(place, is_room, on, people):
            exposed = not is_room and (on or place in mind.history.cast.bits)
            return mind.contents(Spot(place, is_room, exposed), people=people)
        case Labelled(container):
            return mind.label(container)
        case Condition(thing):
            return _condition(mind, thing)
        case Topic(topic):
            return mind.value(topic)
        case Deed():
            return Belief()
    belief = mind.agrees(fact)
    if belief.value is not None or isinstance(fact, SetState | events.Fact):
        return belief
    # With no idea where it is, one may still have an idea of what the place holds.
    is_person = fact.thing in mind.history.cast.bits
    if fact.container is None and not is_person:
        return belief
    there = mind.contents(mind.history.spot_of(fact), people=is_person)
    return belief if there.value is None else Belief(fact.thing in there.value, *there[1:])


def _condition(mind: Mind, thing: str) -> Belief[SetState]:
    beliefs = [(mind.state(thing, state), state) for state in mind.history.states_of(thing)]
    known = [(belief, state) for belief, state in beliefs if belief.value is not None]
    if not known:
        return Belief()
    belief, state = max(known, key=lambda pair: pair[0].time)
    return Belief(SetState(thing, state, bool(belief.value)), belief.time, belief.source)


def _where(mind: Mind, fact: Where) -> Belief[str]:
    level, people = fact.level, mind.history.cast.bits
    if level != "room":
        spot, time, source = mind.holder(fact.thing)
        if spot and not spot.is_room and spot.name not in people:
            return Belief(spot.name, time, source)
    links = mind.path(fact.thing)
    if links[0].source == "nothing":
        links = _by_label(mind, fact.thing) or links
    spots = [spot for spot, _, _ in links if spot and spot.name != UNNAMED]
    for spot in spots:
        if spot.name not in people and level in ("place", "room" if spot.is_room else "container"):
            break
    else:
        if level != "place" or not spots:
            latest = links[0] if level == "container" else max(links, key=time_of)
            return Belief(None, latest.time, latest.source)
        # What someone carries is where they are, or just "with them" if that is not known.
        spot = spots[0]
    depth = spots.index(spot)
    latest = max(links[: depth + 1], key=time_of) if depth else links[0]
    return Belief(spot.name, latest.time, latest.source)


def _by_label(mind: Mind, thing: str) -> list[Belief[Spot]] | None:
    for container, labels in mind.history.labels.items():
        if any(label.says == thing for label in labels):
            contents = mind.contents(Spot(container))
            if contents.value == (thing,):
                return [Belief(Spot(container), contents.time, "label"), *mind.path(container)]
    return None


def _changes(mind: Mind, fact: Fact, start: int) -> list[int]:
    """The times, from `start` on, at which a fact really changed."""
    history, now = mind.history, mind.now
    if isinstance(fact, SetState | Condition):
        states = [fact.state] if isinstance(fact, SetState) else history.states_of(fact.thing)
        logs = (history.settings.get((fact.thing, state), ()) for state in states)
        return [setting.time for settings in logs for setting in between(settings, start, now)]
    if isinstance(fact, Deed):
        return []
    if isinstance(fact, Topic | events.Fact):
        return [each.time for each in between(history.values.get(fact.thing, ()), start, now)]
    if isinstance(fact, Labelled):
        return [label.time for label in between(history.labels.get(fact.thing, ()), start, now)]
    if isinstance(fact, Contents):
        return [
            stay.time
            for thing in (history.cast.bits if fact.people else history.ever_in.get(fact.thing, ()))
            for before, stay in pairwise([None, *history.stays.get(thing, ())])
            if stay and start <= stay.time <= now
            if any(s and s.spot and s.spot.name == fact.thing for s in (before, stay))
        ]
    if fact.level == "room" if isinstance(fact, Where) else fact.container is None:
        rooms = [*history.rooms(fact.thing, start - 1, now), (None, -1)]
        return [time for (room, time), (old, _) in pairwise(rooms) if room != old and time >= start]
    times = [stay.time for stay in between(history.stays.get(fact.thing, ()), start, now)]
    if isinstance(fact, Where) and fact.level == "place":
        # It has also gone wherever its holders have gone, since they came to hold it.
        stay = current(history.stays.get(fact.thing), now)
        while stay and stay.spot and not stay.spot.is_room:
            start, stays = max(start, stay.time + 1), history.stays[stay.spot.name]
            times += [later.time for later in between(stays, start, now)]
            stay = current(stays, now)
    return times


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
            for time in sorted(_changes(Mind(history, (), history.end), fact, 0)):
                if believe(Mind(history, (), time), fact).value is not None:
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
