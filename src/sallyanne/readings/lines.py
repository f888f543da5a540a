"""Make one entry into passages and events, from what the host, the patterns and a reader say."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sallyanne.conversation.audiences import Piece, cut, named, said
from sallyanne.conversation.messages import is_card
from sallyanne.conversation.scene import Scene
from sallyanne.english.turns import stretches
from sallyanne.english.words import key
from sallyanne.english.writer import write_event
from sallyanne.minds.events import (
    Arrive,
    Aside,
    Claim,
    Event,
    actor,
    people_in,
    witnessed_by,
)
from sallyanne.reader.parts import Part, Passage
from sallyanne.readings.bounding import bounded, grouped, thoughts
from sallyanne.readings.entries import Entry, Estimate
from sallyanne.readings.patterned import Patterned, bare, clauses

UNSURE = 0.5
"""A line with a greater doubt than this counts as unread."""
_CROWD = 50
"""In an exact story with more people than this, nobody notes who is about in case of a reader."""


class Told(NamedTuple):
    passage: Passage
    causes: Sequence[int] | None = None
    """If the tracker is to say who perceives it: the places of its events among the line's."""
    is_read: bool = False
    """Whether it is for a reader to read."""
    is_for_all: bool = False
    barred: tuple[str, ...] = ()
    """Those who are there, but whose senses keep it from them."""


@dataclass(slots=True)
class Line:
    told: list[Told] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    """As the tracker is given them."""
    speaker: str | None = None
    """Whoever has the whole of it as it was given."""
    is_unread: bool = False
    is_estimated: bool = False
    needs_reader: bool = False
    """Whether it is a turn, or narration that the patterns cannot read."""
    estimate: Estimate | None = None
    """The entry's, if that fits its text."""
    notes: tuple[str, ...] = ()
    present: tuple[str, ...] = ()
    """Who is there, if the host has just said who comes or goes."""


class Teller:
    """Makes the lines of one story, in order. With `is_estimated`, it uses every estimate."""

    def __init__(self, scene: Scene, patterned: Patterned, *, is_estimated: bool) -> None:
        self._scene, self._patterned, self._is_estimated = scene, patterned, is_estimated

    def line(self, entries: Sequence[Entry], index: int) -> Line:
        entry, scene = entries[index], self._scene
        self._index, self._line, known = index, Line(), len(scene.people) if index else 0
        if entry.setting is not None:
            scene.apply(entry.setting)
            self._line.present = tuple(scene.hearers(None))
        if entry.text or entry.message:
            self._words(entry, entries[index + 1 : index + 2])
        else:
            self._typed(entry)
        line = self._line
        line.is_unread |= entry.unread
        line.notes += (f"it is left out, as {entry.damage[0]}",) if entry.damage else ()
        if len(scene.people) > known:
            acting = {person for event in line.events for person in people_in(event)}
            if silent := tuple(p for p in [*scene.people][known:] if p not in acting):
                line.events.insert(0, Aside(silent, line=index + 1, witnesses=()))
                line.told = [
                    t if t.causes is None else t._replace(causes=[n + 1 for n in t.causes])
                    for t in line.told
                ]
        return line

    def _typed(self, entry: Entry) -> None:
        events, scene = self._given(entry), self._scene
        if entry.witnesses is not None:
            audience = named(entry.witnesses, scene, notes := list[str]())
            self._line.notes = tuple(notes)
            events = [witnessed_by(event, audience) for event in events]
        if events:
            text = " ".join(write_event(event, scene.people) for event in events)
            self._tracked(Passage(text), events, typed=True)

    def _given(self, entry: Entry) -> list[Event]:
        number = self._index + 1
        return [e if e.line in (0, number) else replace(e, line=number) for e in entry.events or ()]

    def _words(self, entry: Entry, following: Sequence[Entry]) -> None:
        scene, line, words = self._scene, self._line, said(entry.text, entry.message)
        is_opening = not scene.latest["turns"]
        if words.message and words.kind == "narration" and is_card(words.message, scene.people):
            words = words._replace(kind="card")
        pieces, speaker, line.notes = cut(words, entry.witnesses, scene)
        line.speaker, self._is_bare = speaker, words.speaker is None
        if words.kind == "turn" and speaker and any(piece.audience is None for piece in pieces):
            scene.enter(speaker)
            for other in following if is_opening else ():
                self._answer(other)
        if entry.events is not None:
            return self._with_events(entry, pieces)
        is_corrected = bool(entry.estimate and entry.estimate.corrected)
        wanted = [piece for piece in pieces if is_corrected or (piece.is_story and entry.read)]
        groups = entry.estimate and grouped(entry.estimate.parts, [p.text for p in wanted])
        line.estimate = entry.estimate if groups else None
        line.is_estimated = bool(groups) and (self._is_estimated or is_corrected)
        line.needs_reader = bool(wanted) and entry.read and words.kind == "turn"
        for piece in pieces:
            is_read = bool(wanted) and piece is wanted[0]
            parts = groups.pop(0) if groups and is_read else None
            del wanted[:is_read]
            if parts and line.is_estimated:
                self._estimated(piece, parts, is_corrected)
            elif is_read and speaker is None:
                self._narrated(piece, is_idle=parts is not None and all(p.idle for p in parts))
            else:
                self._ruled(piece, self._heard(piece) if is_read else [], is_read)
        if line.is_estimated and line.estimate:
            scene.meet(line.estimate.people)
            line.needs_reader |= is_corrected and speaker is None
        return None

    def _answer(self, entry: Entry) -> None:
        """Whoever answers the opening line heard it."""
        words, scene = said(entry.text, entry.message), self._scene
        is_open = words.kind == "turn" and entry.witnesses is None and entry.setting is None
        name = words.speaker or ""
        if is_open and name not in scene.people and (entry.message or not scene.find(name)):
            scene.enter(name)

    def _with_events(self, entry: Entry, pieces: list[Piece]) -> None:
        """Given events belong to the words that most people have."""
        events, speaker = self._given(entry), self._line.speaker
        shared = [piece for piece in pieces if piece.audience != (speaker,) and piece.is_story]
        main = next((piece for piece in shared if piece.audience is None), (shared or pieces)[0])
        for piece in pieces:
            if piece is not main:
                self._ruled(piece, [])
            elif piece.audience is None and not piece.is_unclear and (events or not speaker):
                self._tracked(Passage(piece.text, speaker), events, is_shown=not entry.unread)
            else:
                self._ruled(piece, events)

    def _narrated(self, piece: Piece, *, is_idle: bool) -> None:
        events = self._patterned.events(self._index, bare(piece.text))
        if events is None:
            self._line.needs_reader = True
            self._line.is_unread |= not is_idle
        if piece.audience is not None or (events is None and self._scene.is_closed):
            self._ruled(piece, events or [], True)
        else:
            told = [Aside((), piece.text, line=self._index + 1)] if events is None else events
            is_shown = is_idle or events is not None
            told = told if is_shown else []
            self._tracked(Passage(piece.text), told, is_read=True, is_shown=is_shown, idle=is_idle)

    def _heard(self, piece: Piece) -> list[Event]:
        """What the patterns find in a turn."""
        speaker, found = self._line.speaker or "", []
        for stretch in stretches(piece.text):
            for clause in clauses(speaker, stretch):
                events = self._patterned.events(self._index, clause)
                self._line.is_unread |= events is None
                for event in events or ():
                    if key(getattr(event, "person", None) or "") == key(speaker):
                        found.append(replace(event, person=speaker))  # type: ignore[call-arg]
                    elif stretch.direction is not None:
                        found.append(event)
        return found

    def _tracked(
        self,
        passage: Passage,
        events: Sequence[Event],
        *,
        typed: bool = False,
        is_read: bool = False,
        is_shown: bool = True,
        idle: bool = False,
    ) -> None:
        """Events that the people in their room perceive, which the tracker works out."""
        scene, line, causes = self._scene, self._line, []
        is_bound, near = scene.is_set or (scene.strict and not typed), set[str]()
        is_noted = self._is_estimated or len(scene.people) <= _CROWD
        for event in events:
            if event.witnesses is None:
                scene.name_room(event)
                line.events += scene.arrivals(self._index + 1)
            doer = actor(event)
            there = scene.hearers(doer) if is_bound or is_noted else []
            scene.meet(people_in(event))
            scene.follow(event, typed=typed)
            if isinstance(event, Arrive) and (is_bound or is_noted):
                there = scene.hearers(doer)
            if is_bound and event.witnesses is None and not getattr(event, "to", ()):
                is_speech = isinstance(event, Claim)
                barred = scene.who_are("deaf") if is_speech else scene.unseeing(doer)
                event = replace(event, witnesses=tuple(p for p in there if p not in barred))
            near.update(there if event.witnesses is None else event.witnesses, filter(None, [doer]))
            causes.append(len(line.events))
            line.events.append(event)
        if passage.speaker is not None:  # A turn's words are heard whatever else it tells of.
            claims = [n for n in causes if isinstance(line.events[n], Claim)]
            causes = (
                [n for n in claims if not getattr(line.events[n], "to", ())] or claims or causes
            )
        # Until the tracker has spoken, these witnesses only tell a reader who is about.
        witnesses = tuple(p for p in scene.people if p in near) if is_noted else ()
        part = Part(passage.text, witnesses, events=tuple(events), idle=idle)
        line.told.append(Told(replace(passage, parts=(part,)), causes * is_shown, is_read))

    def _ruled(self, piece: Piece, events: Sequence[Event], is_read: bool = False) -> None:
        """Words for those whom the host or the markup names, or else for the scene."""
        scene, line = self._scene, self._line
        audience, own = piece.audience, () if line.speaker is None else (line.speaker,)
        if audience is None and piece.is_unclear:
            audience = own
            line.notes += (f"I cannot tell whom it is for, so only {line.speaker} has it",)
        if audience is None:
            there = (p for p in scene.hearers(line.speaker) if p not in piece.barred)
            witnesses = tuple(dict.fromkeys((*own, *there)))
        else:
            witnesses = self._with_doers(audience, events)
        part = Part(piece.text, witnesses, events=tuple(events))
        self._add(piece, [part], is_read, scene.hearers(line.speaker) if piece.barred else ())

    def _estimated(self, piece: Piece, parts: Sequence[Part], is_corrected: bool) -> None:
        scene, speaker, final = self._scene, self._line.speaker, []
        inward = thoughts(piece.text, speaker, parts)
        for part in parts:
            for event in part.events:
                if isinstance(event, Arrive):
                    scene.follow(event, typed=False)
            if not is_corrected and (piece.audience is None or part in inward):
                part = bounded(part, piece, speaker, scene)
            elif not is_corrected and piece.audience is not None:
                audience = self._with_doers(piece.audience, part.events)
                part = Part(part.text, audience, events=part.events, idle=part.idle)
            self._line.is_unread |= is_unsure(part)
            scene.meet((*part.witnesses, *part.secret, *part.distracted))
            final.append(part)
        there = {p for part in final for p in (*part.witnesses, *part.secret, *part.distracted)}
        barred = [p for p in parts[-1].witnesses if p in piece.barred and scene.allows(p, speaker)]
        if piece.audience is None and there.union(barred) - {speaker}:
            scene.observe(there.union(barred))
        self._add(piece, final, not is_corrected, barred)

    def _with_doers(self, audience: tuple[str, ...], events: Sequence[Event]) -> tuple[str, ...]:
        """Whoever acts in a sentence perceives it. A message goes only where it is sent."""
        doers = [getattr(event, "person", None) for event in events if self._is_bare]
        return tuple(dict.fromkeys((*audience, *filter(None, doers)))) if doers else audience

    def _add(
        self, piece: Piece, parts: Sequence[Part], is_read: bool, there: Sequence[str]
    ) -> None:
        line, scene, number = self._line, self._scene, self._index + 1
        for part in parts:
            audience = (*part.witnesses, *part.distracted)
            for event in part.events:
                scene.meet(people_in(event))
                if not isinstance(event, Claim):
                    scene.follow(event, typed=False)
                event = replace(event, secret=part.secret, distracted=part.distracted, onlookers=())
                line.events.append(replace(event, line=number, witnesses=audience))
            if not part.events:
                said_by = line.speaker if piece.is_story else None
                line.events.append(_uneventful(part, said_by, number))
        passage = Passage(piece.text, line.speaker, piece.audience, tuple(parts))
        is_for_all = piece.is_for_all and all(part.witnesses == piece.audience for part in parts)
        barred = tuple(person for person in there if person in piece.barred)
        line.told.append(Told(passage, None, is_read, is_for_all, barred))


def is_unsure(part: Part) -> bool:
    return any(doubt > UNSURE for doubt in part.doubts.values())


def _uneventful(part: Part, speaker: str | None, line: int) -> Event:
    who: Any = {"secret": part.secret, "distracted": part.distracted}
    who["witnesses"] = (*part.witnesses, *part.distracted)
    if speaker is None:
        return Aside((), part.text, line=line, **who)
    return Claim(speaker, None, line=line, **who)
