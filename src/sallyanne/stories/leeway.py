"""Prose says less than a benchmark's sentences do, so some questions are taken less strictly."""

from dataclasses import replace
from typing import TYPE_CHECKING

from sallyanne.english.words import is_room
from sallyanne.minds.events import Look, Move, Place, handled
from sallyanne.minds.findings import Finding, find
from sallyanne.minds.history import History
from sallyanne.minds.questions import AfterLine, Beginning, Contents, Labelled, Question, Where

if TYPE_CHECKING:
    from sallyanne.prose.reader import ProseReader


def as_meant(
    history: History, prose: "ProseReader", question: Question, found: Finding, notes: list[str]
) -> Finding:
    fact, chain = question.fact, question.chain
    is_untold = found.value is None and not chain and question.asks == "value" and not question.when
    if is_untold and (hearsay := _hearsay(history, prose, question)):
        notes.append(f"The story does not show it, but line {hearsay.line} says so.")
        return hearsay
    if not isinstance(fact, Where):
        return found
    if question.asks != "value":
        is_hearsay = not prose.scene.has_seen(fact.thing) and (fact.thing, None) in history.reports
        if not is_hearsay or question.asks == "errs":
            return found
        notes.append(f"The story never shows the {fact.thing}, so to have been told is to know.")
        return _told(history, question)
    if fact.level == "room":
        # A room that nobody enters is kept as a place to put things.
        place = find(history, replace(question, fact=Where(fact.thing)))
        return place if isinstance(place.value, str) and is_room(place.value) else found
    if question.when == Beginning() and _starts_in_a_container(prose, fact.thing):
        return find(history, replace(question, fact=Where(fact.thing, "container")))
    if chain and found.value is None and found.line and not _searched(prose, found.line, chain[-1]):
        earlier = find(history, replace(question, when=AfterLine(found.line - 1)))
        if earlier.value is not None:
            notes.append(f"{chain[-1]} may have noticed at line {found.line} that it was gone.")
            return earlier
    return found


def _hearsay(history: History, prose: "ProseReader", question: Question) -> Finding | None:
    """What has been said of a thing that the story never shows, unless people disagree."""
    fact = question.fact
    if isinstance(fact, Where) and not prose.scene.has_seen(fact.thing):
        reports = history.reports.get((fact.thing, None), [])
    elif isinstance(fact, Contents) and not fact.people:
        reports = [
            r
            for t in history.ever_in.get(fact.thing, ())
            for r in history.reports.get((t, None), ())
        ]
    else:
        return None
    latest = {report.speaker: report for report in reports[-50:] if report.speaker}.values()
    places = {report.content for report in latest if isinstance(report.content, Place)}
    if len({(place.thing, place.container or place.room) for place in places}) == 1:
        place, line = places.pop(), history.moments[max(report.time for report in latest)].line
        return Finding(
            place.thing if isinstance(fact, Contents) else place.container or place.room,
            line,
            "claim",
        )
    label = find(history, Question(Labelled(fact.thing)))
    return (
        label._replace(source="label")
        if isinstance(fact, Contents) and label.value and not places
        else None
    )


def _told(history: History, question: Question) -> Finding:
    if question.asks.startswith("who"):
        asked = {
            name: Question(question.fact, (*question.chain, name)) for name in history.cast.bits
        }
        return Finding(tuple(name for name, each in asked.items() if find(history, each).value))
    belief = find(history, replace(question, asks="value"))
    return belief._replace(value=belief.value is not None)


def _starts_in_a_container(prose: "ProseReader", thing: str) -> bool:
    """ "Ann took the ring and put it in the tin" begins in the tin, not in her hand."""
    events = (e for line in prose.scene.events for e in line if isinstance(e, Move | Place))
    first = next((event for event in events if event.thing == thing), None)
    return first is not None and first.container in prose.things.containers


def _searched(prose: "ProseReader", line: int, person: str) -> bool:
    """Someone who merely comes in or wakes up need not notice what is missing."""
    events = prose.scene.events[line - 1]
    return any(
        isinstance(e, Look) or (handled(e) and getattr(e, "person", 0) == person) for e in events
    )
