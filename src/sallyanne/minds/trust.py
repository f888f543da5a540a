"""Whether a chain accepts a claim: it does if its last person would, as that chain sees things."""

from typing import TYPE_CHECKING

from sallyanne.minds.events import SEE_THROUGH, Content, Fact, SetState
from sallyanne.minds.history import Report, Spot

if TYPE_CHECKING:
    from sallyanne.minds.beliefs import Mind


def accepts(mind: "Mind", report: Report) -> bool:
    speaker, people = report.speaker, mind.people
    if people == (speaker,) or (len(people) == 1 and people[0] in report.doubted_by):
        return False
    if speaker is None:
        return True
    match mind.history.rules.trust:
        case "always":
            return True
        case "later-leaver":
            if people[0] == speaker:
                return len(people) == 2
            trusted = not report.doubters & mind.history.cast.bits[people[0]]
            return trusted and people[1:] in ((), (speaker,))
        case "wary":
            return people[-1] == speaker or not _knows_better(mind, report, speaker)


def _knows_better(mind: "Mind", report: Report, speaker: str) -> bool:
    """Whether the last person can see otherwise, or finds the claim merely out of date."""
    people, content, before = mind.people, report.content, report.time - 1
    eyes = mind.of(people, before, hearsay=False)
    seen = eyes.agrees(content)
    if seen.value:
        return False
    # Someone who missed a change in plain view has only to look up when they are told of it.
    true = len(people) == 1 and mind.of((), before).agrees(content).value
    if not true and _has_in_view(eyes, content):
        return True
    return seen.value is not None and all(
        mind.of((*people, speaker), time).agrees(content).value for time in (seen.time, before)
    )


def _has_in_view(mind: "Mind", content: Content) -> bool:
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
        return content.state in SEE_THROUGH and known and visible(content.thing)
    if visible(content.thing):
        return True
    if content.container is None:
        cannot_hide = history.rules.see_inside or content.thing in history.cast.bits
        return cannot_hide and content.room == room.name
    return _shows(mind, history.spot_of(content)) and visible(content.container)


def _shows(mind: "Mind", spot: Spot | None) -> bool:
    if spot is None:
        return False
    if spot.is_room or spot.exposed or mind.history.rules.see_inside:
        return True
    return any(mind.state(spot.name, state).value for state in SEE_THROUGH)
