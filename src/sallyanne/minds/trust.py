"""Whether a chain accepts a claim: it does if its last person would, as that chain sees things."""

from collections.abc import Sequence

from sallyanne.minds.beliefs import Belief, Mind
from sallyanne.minds.events import SEE_THROUGH, Content, Fact, Place, SetState
from sallyanne.minds.history import (
    History,
    Key,
    Report,
    Setting,
    Spot,
    Stay,
    Valuation,
    between,
    key_of,
)


def mind_of(history: History, people: tuple[str, ...], now: int) -> Mind:
    """One that weighs claims by the story's rules."""
    return Mind(history, people, now, _accepts)


def _accepts(mind: Mind, report: Report) -> bool:
    speaker, people, trust = report.speaker, mind.people, mind.history.rules.trust
    if len(people) == 1 and people[0] in report.doubted_by:
        return False
    if speaker is None:
        return True
    if people == (speaker,):
        return mind.history.rules.hearsay and report.time in _own_word(mind, key_of(report.content))
    match trust:
        case "always":
            return True
        case "later-leaver":
            if people[0] == speaker:
                return len(people) == 2
            trusted = not report.doubters & mind.history.cast.bits[people[0]]
            return trusted and people[1:] in ((), (speaker,))
    if trust == "eyes" and sees_otherwise(mind, report):
        return False
    return people[-1] == speaker or not _knows_better(mind, report, speaker)


def _own_word(mind: Mind, key: Key) -> set[int]:
    """The times of a person's claims that they mean, having nothing else to go by.

    The first is one. A later one corrects it if it reaches the same hearers, and is else a lie.
    """
    if key in mind.own_words:
        return mind.own_words[key]
    history, meant, hearers = mind.history, set[int](), 0
    for report in between(history.reports.get(key, ()), 0, mind.now):
        if not mind.chain.covers(moment := history.moments[report.time]):
            continue
        if (report.speaker,) != mind.people or mind.at(report.time).has_seen(report.content):
            break
        is_open = report.speaker not in report.doubted_by and not hearers & ~moment.apparent
        if is_open and not sees_otherwise(mind, report):
            meant.add(report.time)
            hearers = hearers or moment.apparent
    mind.own_words[key] = meant
    return meant


def sees_otherwise(mind: Mind, report: Report) -> bool:
    """Whether the chain saw that it is not so, and has had no reason to think that it changed."""
    history, content, before = mind.history, report.content, report.time - 1
    eyes = mind.eyes(before)
    seen, watched = _holds(eyes, report), content.thing
    since = seen.time
    if isinstance(content, Place) and content.container and not eyes.spot(content.thing).value:
        look = None if report.denies else eyes.last_survey(history.spot_of(content), content.thing)
        if look is None:
            return False
        since, watched = look.time, content.container
    elif seen.value is not False:
        return False
    people = set(mind.people)
    if isinstance(content, Fact) and report.speaker:
        # It can be changed from anywhere, so the speaker may have news unless they stayed too.
        watched = report.speaker
        people.add(watched)
    kept_watch = all(_kept_watch(history, who, watched, content, since, before) for who in people)
    return kept_watch and not _is_true(mind, report)


def _kept_watch(
    history: History, person: str, watched: str, content: Content, since: int, until: int
) -> bool:
    """Whether they have stayed with it, awake, or else spied on it and missed nothing since."""
    bit, moments = history.cast.bits[person], history.moments

    def is_with_it(time: int) -> bool:
        if isinstance(content, Fact):
            room = history.room(watched, since)
            return room is not None and history.room(person, time) == room
        holders = (spot.name for spot in history.surroundings(watched, time) if not spot.is_room)
        room = history.room(person, time)
        return person in holders or (room is not None and room == history.room(watched, time))

    spied = moments[since].witnesses & ~moments[since].apparent
    is_spied_on = isinstance(content, Fact) and spied and moments[since].witnesses & bit
    if not (spied & bit or is_spied_on or is_with_it(since)):
        return False
    if any(since <= time <= until for time in history.naps.get(person, ())):
        return False
    times = [stay.time for stay in between(history.stays.get(person, ()), since, until)]
    times += [time for _, time in history.rooms(watched, since, until)]
    if any(is_with_it(time - 1) and not is_with_it(time) for time in times):
        return False
    changes = (moments[change.time] for change in _changes(history, content, since, until))
    return all((moment.witnesses | moment.apparent) & bit for moment in changes)


def _changes(
    history: History, content: Content, since: int, until: int
) -> Sequence[Stay | Setting | Valuation]:
    if isinstance(content, Fact):
        return between(history.values.get(content.topic, ()), since, until)
    if isinstance(content, SetState):
        return between(history.settings.get((content.thing, content.state), ()), since, until)
    return between(history.stays.get(content.thing, ()), since + 1, until)


def _holds(mind: Mind, report: Report) -> Belief[bool]:
    belief = mind.agrees(report.content)
    is_flipped = report.denies and belief.value is not None
    return belief._replace(value=not belief.value) if is_flipped else belief


def _is_true(mind: Mind, report: Report) -> bool:
    """Someone who missed a change under their nose has only to look up when they are told."""
    return len(mind.people) == 1 and bool(_holds(mind.of((), report.time - 1), report).value)


def _knows_better(mind: Mind, report: Report, speaker: str) -> bool:
    """Whether the last person can see otherwise, or finds the claim merely out of date."""
    people, before = mind.people, report.time - 1
    eyes = mind.eyes(before)
    seen = _holds(eyes, report)
    if seen.value or (report.denies and seen.value is None):
        return False
    if not _is_true(mind, report) and _has_in_view(eyes, report.content):
        return True
    return seen.value is not None and all(
        _holds(mind.of((*people, speaker), time), report).value for time in (seen.time, before)
    )


def _has_in_view(mind: Mind, content: Content) -> bool:
    """Whether the last person has the thing before their eyes, or else its claimed place."""
    history, room = mind.history, mind.path(mind.people[-1])[-1].value
    if room is None or isinstance(content, Fact):
        return False

    def visible(name: str) -> bool:
        spots = [link.value for link in mind.path(name)]
        is_placed = mind.spot(name).value is not None
        return is_placed and spots[-1] == room and all(_shows(mind, spot) for spot in spots)

    if isinstance(content, SetState):
        known = mind.state(content.thing, content.state).value is not None
        return history.is_visible(content.state) and known and visible(content.thing)
    if visible(content.thing):
        return True
    if content.container is None:
        cannot_hide = history.rules.see_inside or content.thing in history.cast.bits
        return cannot_hide and content.room == room.name
    return _shows(mind, history.spot_of(content)) and visible(content.container)


def _shows(mind: Mind, spot: Spot | None) -> bool:
    if spot is None:
        return False
    if spot.is_room or spot.exposed or mind.history.rules.see_inside:
        return True
    return any(mind.state(spot.name, state).value for state in SEE_THROUGH)
