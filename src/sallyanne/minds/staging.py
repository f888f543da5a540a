"""Turn events, which leave things out and may be impossible, into steps that do neither.

Each step happens in one room, before one audience. Carrying a thing next door is four steps: take
it, leave, arrive, put it down. So one room sees it go and the other sees it come.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

from sallyanne.minds.clues import UNNAMED, Clues, Site
from sallyanne.minds.events import (
    TRANSPARENT,
    Arrive,
    Aside,
    Believe,
    Claim,
    Event,
    Fact,
    Label,
    Leave,
    Look,
    Move,
    Place,
    SetState,
    Sign,
    Take,
    Wake,
    actor,
    handled,
)
from sallyanne.minds.nest import Nest

_NAMESAKE = "\x1f"


def plain(name: str) -> str:
    """A name as the story gives it, without the mark that tells two boxes apart."""
    return name.partition(_NAMESAKE)[0]


class Step(NamedTuple):
    action: Event
    room: str | None
    line: int
    cause: Event | None
    """The story's own event. None for the presence of someone who was there all along."""


_step = partial(tuple.__new__, Step)
_exit = lru_cache(maxsize=1 << 12)(Leave)


@dataclass(frozen=True, slots=True)
class Problem:
    """An event that could not have happened as told, and what was made of it."""

    line: int
    message: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


class Staging:
    """A story with its gaps filled."""

    def __init__(self, events: Sequence[Event], lines: Iterable[int] | None = None) -> None:
        """Without `lines`, each event's own line, or else its position."""
        self._clues = clues = Clues()
        sites = [clues.read(event) for event in events]
        self.people = clues.people
        self.problems: list[Problem] = []
        self.namesakes: dict[str, str] = {}
        """For a name that several containers share, the one that was used last."""
        self._shown_through: set[str] = set()
        # The steps, by column, in a third of the room that they would take whole.
        self._actions: list[Event] = []
        self._rooms = array("I")
        self._room_numbers: dict[str | None, int] = {}
        self._lines = array("I")
        self._causes: list[Event] = []
        self._there_all_along: defaultdict[int, list[Step]] = defaultdict(list)
        self._nest: Nest[str] = Nest()
        self._left: dict[str, dict[str, None]] = {}
        """The rooms that each person has left, the latest last."""
        self._stages: dict[str, None] = {}
        """The rooms in which things have been placed, the latest last."""
        self._gone_from: tuple[str | None, str] | None = None
        """From which scene to where, if the last to arrive was seen to set off."""
        self._stated: set[str] = set()
        self._twins: defaultdict[str, list[str]] = defaultdict(list)
        self._listed: defaultdict[str, int] = defaultdict(int)
        """For each room, how firmly the story has said who is in it. From 2, that is everyone."""
        self._thinned: set[str] = set()
        """The rooms that someone has left since that was said."""
        self._crowd: defaultdict[str, int] = defaultdict(int)
        self._jumped: tuple[int, str] | None = None
        """The latest line at which narration put a thing where it had not been."""
        self._scene = clues.opening or UNNAMED
        self._scene_starts = {self._scene: 0}
        self._given = 0
        """How many steps `steps` has handed out."""
        if lines is None:
            lines = (event.line or number for number, event in enumerate(events, 1))
        for event, line, site in zip(events, lines, sites, strict=True):
            self._stage(event, line, site)
        clues.revised = False

    def add(self, event: Event, line: int) -> bool:
        """Stage one more. False if it changes the past, so that the story must be staged anew."""
        self._stage(event, line, self._clues.read(event))
        return not self._clues.revised

    def steps(self, *, again: bool = False) -> Iterator[Step]:
        """The steps since the last call or, `again`, all that have been handed out."""
        indices = range(self._given) if again else range(self._given, len(self._actions))
        self._given = indices.stop
        actions, rooms, lines, causes = self._actions, self._rooms, self._lines, self._causes
        names = [*self._room_numbers]
        for index in indices:
            if index in self._there_all_along:
                yield from self._there_all_along[index]
            yield _step((actions[index], names[rooms[index]], lines[index], causes[index]))

    def _stage(self, event: Event, line: int, site: Site | None) -> None:
        self._event, self._line = event, line
        if self.namesakes:
            event = self._rename(event)
        if site is None:
            return self._emit(event, None if getattr(event, "person", None) else self._scene)
        thing = handled(event)
        if thing in self.people:
            if isinstance(event, Look):
                return self._emit(Wake(event.person), self._gather(event.person, None, site))
            return self._warn(f"{thing} is a person, not a thing; the line is ignored")
        if self._jumped and self._jumped == (self._line, thing) and isinstance(event, Move | Take):
            self._warn(f"the {plain(event.thing)} was somewhere else; taken to be there after all")
        match event:
            case Move():
                self._move(event, self._gather(event.person, thing, site))
            case Arrive():
                self._arrive(event, site)
            case Leave():
                self._leave(event, site)
            case Place():
                self._place(event, site)
            case Take():
                self._take(event, self._gather(event.person, thing, site))
            case _:
                room = self._gather(actor(event), thing, site)
                if thing is not None and thing not in self._nest:
                    self._introduce(thing, room)
                self._emit(event, room)

    def _arrive(self, event: Arrive, site: Site) -> None:
        person, room = event.person, event.room
        here = self._nest.room(person)
        if room is None:
            room = here if event.how == "stays" else self._way_back(person, here)
        if room is None:
            room = self._guess(site)
        if event.how == "stays" and (room == here or self._is_new(person)):
            self._bring(person, room)
            return self._emit(Aside(), room)
        if event.how == "goes" and self._scene == UNNAMED and self._is_new(person):
            self._bring(person, UNNAMED)
        self._listed[room] += 1 + (event.how == "is")
        origin = self._nest.room(person)
        self._walk(person, room, event)
        was_on_stage = origin in self._stages or (origin == UNNAMED and not self._stages)
        self._gone_from = (origin, room) if event.how == "goes" and was_on_stage else None

    def _way_back(self, person: str, here: str | None) -> str | None:
        """Where "came back" leads: to where things were happening, rather than to the last stop."""
        left = [room for room in reversed(self._left.get(person, {})) if room != here]
        stage = next(reversed(self._stages), None)
        if here is not None and (here == stage or not left):
            return here if stage is None else stage
        return next((room for room in left if room in self._stages), left[0] if left else None)

    def _leave(self, event: Leave, site: Site) -> None:
        person = event.person
        if self._is_new(person):
            self._bring(person, self._guess(site) if event.room is None else event.room)
        room = self._nest.room(person)
        if room is None:
            return self._warn(f"{person} has already left; the line is ignored")
        if event.room not in (None, room):
            self._warn(f"{person} is not in the {event.room}; taken to leave {_the(room)}")
        self._go_out(event, room)

    def _place(self, event: Place, site: Site) -> None:
        room, holder = event.room, self._nest.holders.get(event.thing)
        if holder is not None and event.container != holder:
            if event.container is None:
                already = event.room in (None, self._nest.room(holder))
            else:
                already = self._nest.within(holder, event.container)
            if already:  # The key in the box in the hall is in the hall, and stays in the box.
                return self._emit(Aside(), self._nest.room(holder))
            self._jumped = self._line, event.thing
        if room is None:
            known = self._nest.room(event.container or event.thing)
            stated = event.container is None or event.container in self._stated
            if known is not None and stated:
                room = known
            else:
                room = self._guess(site, known if known and self._crowd[known] else None)
        self._put(event, room)

    def _move(self, event: Move, here: str) -> None:
        room = event.room
        if room is None and (event.container in self._stated or event.container in self.people):
            room = self._nest.room(event.container or "")
        if room is not None and room != here:
            self._take(Take(event.person, event.thing), here)
            self._walk(event.person, room)
        self._put(event, here if room is None else room)

    def _take(self, event: Take, room: str) -> None:
        self._nest.put(event.thing, event.person)
        _to_end(self._stages, room)
        self._emit(event, room)
        self._show_through(event.thing, room)

    def _put(self, event: Place | Move, room: str) -> None:
        if event.container is None:
            self._nest.stand(event.thing, room)
        else:
            container = self._container(event.container, room)
            if self._nest.within(container, event.thing):
                inside = f"the {plain(event.thing)} would be inside itself"
                return self._warn(f"{inside}; it stays where it was")
            self._nest.put(event.thing, container)
            if container != event.container:
                event = replace(event, container=container)
        if event.room is not None:
            self._stated.add(event.container or event.thing)
        _to_end(self._stages, room)
        self._emit(event, room)
        self._show_through(event.thing, room)

    def _container(self, name: str, room: str) -> str:
        """The container of that name in this room. One known only from elsewhere has a namesake."""
        if name in self.people:
            self._bring(name, room)
            return name
        if name not in self._nest:
            self._introduce(name, room)
        if self._nest.room(name) == room:
            return name
        base = plain(name)
        twins = self._twins[base]
        found = next((twin for twin in (base, *twins) if self._nest.room(twin) == room), None)
        if found is None:
            found = f"{base}{_NAMESAKE}{len(twins)}"
            twins.append(found)
            self._introduce(found, room)
        self.namesakes[base] = found
        return found

    def _gather(self, person: str | None, thing: str | None, site: Site) -> str:
        """Get a person and the thing that they handle into one room."""
        room = None if thing is None else self._nest.room(thing)
        if room is None and person is not None:
            room = self._nest.room(person)
        if room is None:
            # After "Ann went to work", a newcomer acts in the scene that she left, not at her work.
            origin, destination = self._gone_from or (None, None)
            stays = person is not None and self._scene == destination not in self._stages
            room = self._guess(site, origin if stays else None)
        if person is not None:
            self._bring(person, room)
        if thing is not None and (holder := self._nest.outermost(thing)) in self.people:
            self._bring(holder, room)
        return room

    def _bring(self, person: str, room: str) -> None:
        if self._is_new(person):
            start = self._scene_starts.setdefault(room, len(self._lines))
            line = self._lines[start] if start < len(self._lines) else self._line
            self._clues.revised |= start < self._given
            is_stranger = room in self._thinned and not isinstance(self._event, Leave | Arrive)
            arrival = Arrive(person, room, secret=(person,) if is_stranger else ())
            self._there_all_along[start].append(Step(arrival, room, line, None))
            self._nest.stand(person, room)
            self._crowd[room] += 1
        elif self._nest.room(person) != room:
            self._warn(f"{person} is not in {_the(room)}; taken to go there first")
            self._walk(person, room)

    def _walk(self, person: str, room: str, arrival: Arrive | None = None) -> None:
        origin = self._nest.room(person)
        if origin != room:
            if origin is not None:
                self._go_out(_exit(person), origin)
            if room != self._scene and not self._crowd[room]:
                self._scene_starts[room] = len(self._lines)
            self._nest.stand(person, room)
            self._crowd[room] += 1
        self._emit(arrival or Arrive(person), room)

    def _go_out(self, event: Leave, room: str) -> None:
        del self._nest.rooms[event.person]
        _to_end(self._left.setdefault(event.person, {}), room)
        self._crowd[room] -= 1
        if self._listed[room] > 1:
            self._thinned.add(room)
        self._emit(event, room)

    def _introduce(self, thing: str, room: str) -> None:
        self._nest.stand(thing, room)
        self._emit(Place(thing), room)
        self._show_through(thing, room)

    def _show_through(self, thing: str, room: str) -> None:
        """Glass was glass before the narrator said so."""
        if thing in self._clues.transparent and thing not in self._shown_through:
            self._shown_through.add(thing)
            self._emit(SetState(thing, TRANSPARENT), room)

    def _guess(self, site: Site, likeliest: str | None = None) -> str:
        root = site.root()
        if root.name is not None:
            return root.name
        if root.guess is None:
            root.guess = self._scene if likeliest is None else likeliest
        return root.guess

    def _rename(self, event: Event) -> Event:
        """A shared name means the container that was used last."""
        if isinstance(event, Claim | Believe | Sign) and event.content is not None:
            content = self._rename(event.content)
            assert isinstance(content, Place | SetState | Fact)
            return replace(event, content=content)
        if isinstance(event, Fact):
            return event
        fields = ("container",) if isinstance(event, Label) else ("thing", "container")
        names = {field: getattr(event, field, "") for field in fields}
        changes = {key: self.namesakes[old] for key, old in names.items() if old in self.namesakes}
        return replace(event, **changes) if changes else event  # type: ignore[arg-type]

    def _is_new(self, person: str) -> bool:
        return person not in self._nest and person not in self._left

    def _emit(self, action: Event, room: str | None) -> None:
        if room != self._scene and room is not None:
            self._scene = room
            self._scene_starts.setdefault(room, len(self._lines))
        self._actions.append(action)
        self._rooms.append(self._room_numbers.setdefault(room, len(self._room_numbers)))
        self._lines.append(self._line)
        self._causes.append(self._event)

    def _warn(self, message: str) -> None:
        self.problems.append(Problem(self._line, message))


def _to_end(rooms: dict[str, None], room: str) -> None:
    rooms.pop(room, None)
    rooms[room] = None


def _the(room: str) -> str:
    return f"the {room or 'room'}"
