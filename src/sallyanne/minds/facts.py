"""What a mind takes a fact to be, and when that fact really changed."""

from itertools import pairwise

from sallyanne.minds import events
from sallyanne.minds.beliefs import Belief, Mind
from sallyanne.minds.clues import UNNAMED
from sallyanne.minds.events import Place, SetState
from sallyanne.minds.history import VALUE, History, Key, Spot, between, current, key_of
from sallyanne.minds.questions import Condition, Contents, Deed, Fact, Labelled, Not, Topic, Where
from sallyanne.minds.witnesses import time_of

Value = str | bool | tuple[str, ...] | SetState


def believe(mind: Mind, fact: Fact) -> Belief[Value]:
    belief = _believe(mind, fact)
    if mind.people or belief.time >= 0 or not mind.history.rules.hearsay:
        return belief
    return _by_hearsay(mind, fact)


def keys_of(history: History, fact: Fact) -> list[Key]:
    """Where the history keeps what is said of a fact."""
    match fact:
        case Where(thing):
            return [(thing, None)]
        case Contents(place):
            return [(thing, None) for thing in history.ever_in.get(place, ())]
        case Condition(thing):
            return [(thing, state) for state in history.states_of(thing)]
        case Topic(topic):
            return [(topic, VALUE)]
        case Not(content):
            return [key_of(content)]
        case Labelled() | Deed():
            return []
    return [key_of(fact)]


def _by_hearsay(world: Mind, fact: Fact) -> Belief[Value]:
    """What is never shown is as its speakers believe, if they agree, or as its label says."""
    history, now = world.history, world.now
    keys = [key for key in keys_of(history, fact) if not _is_shown(history, key, now)]
    reports = (report for key in keys for report in between(history.reports.get(key, ()), 0, now))
    speakers = {report.speaker: None for report in reports if report.speaker}
    agreed: Belief[Value] = Belief()
    for speaker in speakers:
        belief = _believe(world.of((speaker,), now), fact)
        if belief.value is not None:
            if agreed.value not in (None, belief.value):
                return Belief()
            agreed = max(agreed, belief, key=time_of)
    if agreed.value is None and isinstance(fact, Contents) and not (fact.on or fact.people):
        says, time, _ = world.label(fact.thing)
        return Belief() if says is None else Belief((says,), time, "label")
    return agreed


def _is_shown(history: History, key: Key, now: int) -> bool:
    name, state = key
    if state is None:
        return current(history.stays.get(name), now) is not None
    if state == VALUE:
        return current(history.values.get(name), now) is not None
    return history.state(name, state, now) is not None


def _believe(mind: Mind, fact: Fact) -> Belief[Value]:
    match fact:
        case Where():
            return _carrier(mind, fact.thing) if fact.level == "carrier" else _where(mind, fact)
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
        case Not(content):
            belief = _believe(mind, content)
            return belief if belief.value is None else belief._replace(value=not belief.value)
    belief = mind.agrees(fact)
    if belief.value is not None or isinstance(fact, SetState):
        return belief
    for denial in mind.denials(key_of(fact), belief.time - 1):
        if is_same(mind.history, denial.content, fact):
            return Belief(False, denial.time, denial.source)
    return _by_the_place(mind, fact, belief) if isinstance(fact, Place) else belief


def is_same(history: History, content: events.Content, other: events.Content) -> bool:
    """Whether two contents say the same, whatever else their events hold."""
    if key_of(content) != key_of(other):
        return False
    if isinstance(content, Place) and isinstance(other, Place):
        return history.spot_of(content) == history.spot_of(other)
    return getattr(content, "value", None) == getattr(other, "value", None)


def _by_the_place(mind: Mind, place: Place, lost: Belief[bool]) -> Belief[bool]:
    """With no idea where it is, one may still have an idea of what the place holds."""
    history, spot = mind.history, mind.history.spot_of(place)
    if not spot.is_room:
        there = mind.contents(spot)
        return lost if there.value is None else Belief(place.thing in there.value, *there[1:])
    if place.thing in history.cast.bits:
        there = mind.contents(spot, people=True)
        return lost if there.value is None else Belief(place.thing in there.value, *there[1:])
    _, time, source = mind.path(place.thing)[-1]
    if time < 0:
        return lost
    # It was seen to be carried out, or the room has been seen without whatever held it.
    has_gone = not mind.people or history.room(place.thing, time - 1) == spot.name
    is_missing = has_gone or mind.last_survey(spot, place.thing, time)
    return Belief(False, time, source) if is_missing else lost


def _carrier(mind: Mind, thing: str) -> Belief[str | tuple[str, ...]]:
    """The person who has it, or else no one."""
    links = mind.path(thing)
    for depth, (spot, _, _) in enumerate(links):
        if spot and spot.name in mind.history.cast.bits:
            return Belief(spot.name, *max(links[: depth + 1], key=time_of)[1:])
    return Belief(None if links[0].value is None else (), *links[0][1:])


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


def changes(mind: Mind, fact: Fact, start: int) -> list[int]:
    """The times, from `start` on, at which a fact really changed."""
    history, now = mind.history, mind.now
    if isinstance(fact, Not):
        fact = fact.content
    if isinstance(fact, (Where, Place)):
        return _moves(history, fact, start, now)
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
    return [
        stay.time
        for thing in (history.cast.bits if fact.people else history.ever_in.get(fact.thing, ()))
        for before, stay in pairwise([None, *history.stays.get(thing, ())])
        if stay and start <= stay.time <= now
        if any(s and s.spot and s.spot.name == fact.thing for s in (before, stay))
    ]


def _moves(history: History, fact: Where | Place, start: int, now: int) -> list[int]:
    if fact.level == "room" if isinstance(fact, Where) else fact.container is None:
        rooms = [*history.rooms(fact.thing, start - 1, now), (None, -1)]
        return [time for (room, time), (old, _) in pairwise(rooms) if room != old and time >= start]
    times = [stay.time for stay in between(history.stays.get(fact.thing, ()), start, now)]
    if isinstance(fact, Where) and fact.level in ("place", "carrier"):
        # It has also gone wherever its holders have gone, since they came to hold it.
        stay = current(history.stays.get(fact.thing), now)
        while stay and stay.spot and not stay.spot.is_room:
            start, stays = max(start, stay.time + 1), history.stays[stay.spot.name]
            times += [later.time for later in between(stays, start, now)]
            stay = current(stays, now)
    return times
