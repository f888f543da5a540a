"""When a chain last had something in view.

Entering a room records one survey, not a sighting of each thing and person there. These functions
work out later what a survey showed, which keeps the cost of an event the same in any crowd.
"""

from sallyanne.minds.events import SEE_THROUGH
from sallyanne.minds.history import History, Spot, spans
from sallyanne.minds.witnesses import Chain, Moment, People


def last_seen(history: History, chain: Chain, name: str, start: int, end: int) -> Moment | None:
    """The last moment from `start` to `end` at which the chain saw a thing or person."""
    person = history.cast.bits.get(name, 0)
    best = chain.latest(history.shown.get(name), start, end, person)
    if best is not None:
        start = best.time + 1
    # A thing comes back to the same few spots, so each is looked up once, not once for each stay.
    surveys: dict[Spot, Moment | None] = {}
    for stay, first, last in spans(history.stays.get(name, ()), start, end):
        if (spot := stay.spot) is None:
            continue
        seen = surveys.get(spot)
        if spot not in surveys if seen is None else seen.time > last:
            seen = surveys[spot] = last_survey(history, chain, spot, start, last, person)
        if seen is not None and seen.time >= first:
            return seen
    return best


def last_survey(
    history: History, chain: Chain, spot: Spot, start: int, end: int, person: People = 0
) -> Moment | None:
    """The last moment from `start` to `end` at which the chain saw all that is at a spot.

    With a `person`, it also saw whether they were there.
    """
    if spot.exposed:
        return last_seen(history, chain, spot.name, start, end)
    best = chain.latest(history.surveyed.get(spot), start, end, person)
    if spot.is_room:
        return best
    if best is not None:
        start = best.time + 1
    if history.rules.see_inside:
        return last_seen(history, chain, spot.name, start, end) or best
    for state in SEE_THROUGH:
        if seen := last_seen_while(history, chain, spot.name, state, start, end):
            best, start = seen, seen.time + 1
    return best


def last_seen_while(
    history: History, chain: Chain, name: str, state: str, start: int, end: int
) -> Moment | None:
    """The last moment from `start` to `end` at which the chain saw a thing that had that state."""
    if settings := history.settings.get((name, state)):
        for setting, first, last in spans(settings, start, end):
            if setting.value and (seen := last_seen(history, chain, name, first, last)):
                return seen
    return None
