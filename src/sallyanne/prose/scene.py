"""Keep the events of a prose story, with who is where, and say what the prose leaves unsaid.

Staging does that for events of any origin. This adds the habits of narration: "while he was out"
is a departure only if he is still here, and whoever opens a drawer is taken to shut it again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sallyanne.minds.clues import UNNAMED
from sallyanne.minds.events import (
    OPEN,
    Arrive,
    Aside,
    Believe,
    Claim,
    Event,
    Leave,
    Look,
    Move,
    Place,
    SetState,
    Sleep,
    Take,
    Wake,
    actor,
    handled,
)

ELSEWHERE = "elsewhere"
"""The room of someone who does something after leaving for nowhere that we know."""
UNSAID = -1
_MEMORY = 200


@dataclass(slots=True)
class Line:
    """What one line tells of. Its parts may each have other witnesses."""

    events: list[Event] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    part_of: list[int] = field(default_factory=list)
    """For each event, the part that tells of it, or `UNSAID`."""
    doubtful: set[int] = field(default_factory=set)
    """The parts of which we cannot tell who perceived them."""
    inner: set[int] = field(default_factory=set)
    """The parts that go on in someone's head."""
    speaker: str | None = None
    passes_on: int | None = None
    """For "Bo then tells Cy", the line at which Bo was told."""
    is_for_all: bool = False


class Scene:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.events: list[list[Event]] = []
        self.part = 0
        """The part of the last line that is being read."""
        self.revised: int | None = None
        """The first line whose events were changed after it had been read."""
        self.rooms: dict[str, str | None] = {}
        """Where each person is, as far as the words go. None once they have left."""
        self.holders: dict[str, list[str]] = {}
        """All that each thing has been in, the latest last."""
        self.asleep: set[str] = set()
        self.went_off: dict[str, int] = {}
        """The line at which each person last left the scene."""
        self.is_live = False
        """In a conversation, nobody was there before they are first heard of."""
        self._stage: str | None = None
        self._thing_rooms: dict[str, str] = {}
        self._visited: set[str | None] = set()
        self._ajar: dict[str, None] = {}

    @property
    def line(self) -> int:
        return len(self.lines)

    def begin(self) -> None:
        self.lines.append(line := Line())
        self.events.append(line.events)
        self.part = 0

    def add_part(self, text: str) -> None:
        self.lines[-1].parts.append(text)
        self.part = len(self.lines[-1].parts) - 1

    def amend(self, line: int, index: int, event: Event) -> None:
        self.events[line - 1][index] = event
        self._revise(line)

    def backdate(self, line: int, event: Event) -> None:
        """Put an unsaid event at the start of an earlier line."""
        self.events[line - 1].insert(0, replace(event, line=line))
        self.lines[line - 1].part_of.insert(0, UNSAID)
        self._note(event)
        self._revise(line)

    def _revise(self, line: int) -> None:
        self.revised = min(line, self.revised or line)

    def is_away(self, person: str) -> bool:
        """Whether the story has put them anywhere but where things are happening."""
        if person not in self.rooms:
            return False
        room = self.rooms[person]
        return room is None or (self._stage is not None and room != self._stage)

    def present(self) -> list[str]:
        return [person for person in self.rooms if not self.is_away(person)]

    def company(self, person: str) -> tuple[str, ...]:
        """The others who are awake in that person's room."""
        room = self.rooms.get(person)
        together = (name for name, its in self.rooms.items() if its == room and room is not None)
        return tuple(name for name in together if name != person and name not in self.asleep)

    def holder(self, thing: str) -> str | None:
        return next(reversed(self.holders.get(thing, ())), None)

    def has_seen(self, thing: str) -> bool:
        """Whether a thing has been on stage."""
        return thing in self._thing_rooms

    def emit(self, event: Event, *, unsaid: bool = False) -> None:
        if isinstance(event, Arrive | Wake):
            while self._ajar:
                self.emit(SetState(self._ajar.popitem()[0], OPEN, False), unsaid=True)
        if self.is_live and (person := actor(event)) and person not in self.rooms:
            if isinstance(event, Arrive):
                event = replace(event, how="is") if event.how == "stays" else event
            else:
                self.emit(Arrive(person), unsaid=True)
        self.events[-1].append(event if event.line == self.line else replace(event, line=self.line))
        self.lines[-1].part_of.append(UNSAID if unsaid else self.part)
        self._note(event)

    def arrive(self, person: str, room: str | None, *, again: bool) -> None:
        just_went = self.went_off.get(person, -9) >= self.line - 1 and self.rooms.get(person)
        if room is None and not again and just_went and not self.is_away(person):
            return  # "She went to the shop. She walked in."
        self.emit(Arrive(person, room, "returns" if again else "enters"))

    def depart(
        self, person: str, origin: str | None, room: str | None, *, unsaid: bool = False
    ) -> None:
        here = self.rooms.get(person, UNNAMED)
        if here is not None and (room is None or origin is not None):
            names_it = here in (UNNAMED, origin)
            self.emit(Leave(person, origin if names_it else None), unsaid=unsaid)
        if room is not None:
            self.emit(Arrive(person, room, "goes"))
        self.went_off[person] = self.line

    def be_absent(self, person: str, room: str | None) -> None:
        if person not in self.rooms and room is not None and not self.rooms:
            return self.depart(person, None, room)  # Or it would be taken for the opening scene.
        if person not in self.rooms:
            self.rooms[person], self.went_off[person] = None, self.line
            self.emit(Aside((person,)), unsaid=True)
        elif not self.is_away(person) and (room is None or room != self.rooms[person]):
            self.depart(person, None, None)
        if room is not None and room != self.rooms[person]:
            self.emit(Arrive(person, room, "is"))

    def be_present(self, person: str, room: str | None, *, still: bool = False) -> None:
        if room is not None:
            names_it = self.rooms.get(person) == UNNAMED and (still or self._stage is None)
            self.emit(Arrive(person, room, "stays" if names_it else "is"))
        elif person not in self.rooms:
            self.emit(Arrive(person, None, "stays"), unsaid=True)

    def act(self, event: Event) -> bool:
        """Emit an event, with its doer's return if need be. False if it is beside the story."""
        person, thing = actor(event), handled(event)
        if thing and (holder := self.holder(thing)) and holder != person and self.is_away(holder):
            self._left_behind(thing, holder)
        if person is not None and self.rooms.get(person, UNNAMED) is None:
            if thing in self._thing_rooms and self.holder(thing) != person:
                self.emit(Arrive(person), unsaid=True)
            elif isinstance(event, Move):
                self.emit(Arrive(person, ELSEWHERE, "goes"), unsaid=True)
            else:
                return False
        self.emit(event)
        if isinstance(event, SetState) and event.state == OPEN:
            self._ajar.pop(event.thing, None)
        return True

    def _left_behind(self, thing: str, holder: str) -> None:
        """Someone who picked a thing up and went out must have put it down, since it is here."""
        for line, index, event in self.latest():
            if isinstance(event, Take) and (event.person, event.thing) == (holder, thing):
                self.holders[thing].pop()
                return self.amend(line, index, Look(holder, thing, False, line=line))

    def rename(self, old: str, new: str) -> None:
        for line, index, event in self.latest():
            content = getattr(event, "content", None)
            if getattr(event, "thing", None) == old:
                self.amend(line, index, replace(event, thing=new))  # type: ignore[call-arg]
            elif isinstance(event, Claim | Believe) and content and content.thing == old:
                self.amend(line, index, replace(event, content=replace(content, thing=new)))
        self.holders[new] = self.holders.pop(old, [])
        if old in self._thing_rooms:
            self._thing_rooms[new] = self._thing_rooms.pop(old)

    def latest(self) -> Iterator[tuple[int, int, Event]]:
        """The events of the last few pages, latest first, each with its line and its position."""
        for line in range(self.line, max(self.line - _MEMORY, 0), -1):
            events = self.events[line - 1]
            yield from ((line, index, events[index]) for index in reversed(range(len(events))))

    def has_visited(self, room: str | None) -> bool:
        return room in self._visited

    def leave_ajar(self, container: str) -> None:
        self._ajar[container] = None

    def _note(self, event: Event) -> None:
        person, thing = actor(event), handled(event)
        if person is not None:
            self.asleep.discard(person)
        self._visited.add(getattr(event, "room", None))
        match event:
            case Arrive(who, None):
                self.rooms[who] = self._scene()
            case Arrive(who, str(room), how):
                if how == "stays" and self.rooms.get(who) == UNNAMED:
                    self._name_the_stage(room)
                self.rooms[who] = room
            case Leave(who, room):
                if room is not None and self.rooms.get(who, UNNAMED) == UNNAMED:
                    self._name_the_stage(room)
                self.rooms[who] = None
            case Sleep(who):
                self.asleep.add(who)
                self.rooms.setdefault(who, self._scene())
            case Claim(who) if person is not None:
                self.rooms.setdefault(who, self._scene())
            case _ if thing is not None:
                self._handle(event, person, thing)

    def _scene(self) -> str:
        if self._stage is not None:
            return self._stage
        return next(filter(None, self.rooms.values()), UNNAMED)

    def _handle(self, event: Event, person: str | None, thing: str) -> None:
        theirs = self.rooms.get(person) if person else None
        carried = person is not None and self.holder(thing) == person
        room = None if carried else self._thing_rooms.get(thing)
        if room == UNNAMED and theirs and person not in self.went_off:
            self._name_the_stage(room := theirs)
        if room is None:
            room = self._scene() if theirs is None else theirs
        container = getattr(event, "container", None)
        room = getattr(event, "room", None) or room
        self._thing_rooms |= dict.fromkeys(filter(None, (thing, container)), room)
        if person is not None:
            self.rooms[person] = room
        if isinstance(event, Move | Place | Take):
            holder = person if isinstance(event, Take) else container or event.room
            self.holders.setdefault(thing, []).append(holder or UNNAMED)
            if person is not None or self._stage is None:
                self._stage = room

    def _name_the_stage(self, room: str) -> None:
        for rooms in (self.rooms, self._thing_rooms):
            rooms.update({name: room for name, its in rooms.items() if its == UNNAMED})
        if self._stage == UNNAMED:
            self._stage = room
