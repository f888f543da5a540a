"""Turn the words that the network marks as events into the tracker's events."""

from collections.abc import Iterator, Sequence

import numpy as np

from sallyanne.english import words
from sallyanne.english.topics import is_a, is_time
from sallyanne.minds import events
from sallyanne.minds.events import Event
from sallyanne.reader.labels import KINDS
from sallyanne.reader.network import Arrays, best_span, softmax
from sallyanne.reader.people import core
from sallyanne.reader.windows import Window


def happenings(window: Window, out: Arrays, people: Sequence[str]) -> list[list[Event]]:
    """The events of each clause."""
    found: list[list[Event]] = [[] for _ in window.clauses]
    kinds = softmax(out["kinds"])
    for token in np.flatnonzero(kinds[1:-1, 0] < 0.5) + 1:
        at, start, _ = window.clauses[clause := window.clause_of[token]]
        passage, chances = window.passages[at], out["who"][token, : len(people)]
        who = [people[n] for n in np.argsort(-chances)[: max((chances > 0).sum(), 1)]]
        roles = out["roles"][:, token].reshape(2, 2, -1)
        what, to = (core(window.words(*s)) if s[0] else None for s in map(best_span, roles))
        kind = KINDS[1 + int(kinds[token, 1:].argmax())]
        if kind == "claim" and softmax(roles[1, 0]).max() < 0.5:
            continue  # "He told her" need not be about a place at all.
        for event in _events(kind, who, what, to, bool(out["on"][token] > 0)):
            if passage.speaker and not _is_direction(passage.text[: start + 1]):
                event = _as_said(passage.speaker, event)
            if event not in found[clause]:
                found[clause].append(event)
    return found


def _events(
    kind: str, who: list[str], what: str | None, to: str | None, on: bool
) -> Iterator[Event]:
    """Nothing, if a role that the kind needs is missing."""
    container, room = (None, to) if to and words.is_room(to) else (to, None)
    if kind == "leave":
        yield from (events.Leave(name, None if is_time(to) else to) for name in who)
    elif kind == "arrive":  # To meet at seven is to arrive nowhere.
        yield from (events.Arrive(name, to) for name in who if not is_time(to))
    elif kind in ("sleep", "wake"):
        yield from map(events.Sleep if kind == "sleep" else events.Wake, who)
    elif not what or what == to or (to and kind != "label" and is_a("literal", to)):
        return  # A party that is moved to Friday has not changed its place.
    elif kind == "move" and who:
        yield events.Move(who[0], what, container, room, on)
    elif kind in ("take", "look") and who:
        yield (events.Take if kind == "take" else events.Look)(who[0], what)
    elif kind in ("place", "move") and to:
        yield events.Place(what, container, room, on)
    elif kind == "claim" and who and to:
        yield events.Claim(who[0], events.Place(what, container, room, on))
    elif kind == "label" and to:
        yield events.Label(what, to)
    elif kind == "state" and to:
        yield events.SetState(what, *(words.state(words.key(to)) or (to, True)))


def _is_direction(text: str) -> bool:
    """Whether a turn that begins with this text is by now inside brackets or asterisks."""
    opened = sum(map(text.count, "([")) - sum(map(text.count, ")]"))
    return opened > 0 or text.count("*") % 2 == 1


def _as_said(speaker: str, event: Event) -> Event:
    """To say where a thing is, or was put, is only a claim."""
    if isinstance(event, events.Move) and (event.container or event.room):
        event = events.Place(event.thing, event.container, event.room, event.on)
    if isinstance(event, events.Place | events.SetState):
        return events.Claim(speaker, event)
    is_claim = isinstance(event, events.Move | events.Take | events.Look | events.Label)
    return events.Claim(speaker, None) if is_claim else event
