"""Deduce the room of each event from the whole story, later lines included.

Whoever handles a thing is in its room, so a person or thing that turns up without a room gets an
unnamed site, and sites merge as they meet. This pass only deduces. Staging makes the guesses.
"""

from sallyanne.minds.events import (
    TRANSPARENT,
    Arrive,
    Event,
    Fact,
    Leave,
    Look,
    Move,
    Place,
    SetState,
    Take,
    actor,
    handled,
    people_in,
)
from sallyanne.minds.nest import Nest

UNNAMED = ""
"""The room of a story that names none."""


class Site:
    """A room whose name may only turn up later: a node of a union-find forest."""

    __slots__ = ("_same_as", "guess", "is_not", "name")

    def __init__(self, name: str | None = None) -> None:
        self.name = name
        self.guess: str | None = None
        """The name that staging went by, for want of one."""
        self.is_not: frozenset[str] = frozenset()
        """The rooms that people have gone off to from here."""
        self._same_as: Site | None = None

    def root(self) -> "Site":
        site = self
        while site._same_as is not None:
            site._same_as = site._same_as._same_as or site._same_as
            site = site._same_as
        return site

    def merge(self, other: "Site") -> bool:
        """Make the two one room if they can be, and say whether that refutes a guess."""
        kept, lost = self.root(), other.root()
        if lost.name is not None:
            kept, lost = lost, kept
        if kept is lost or lost.name is not None or kept.name in lost.is_not:
            return False
        lost._same_as = kept
        if lost.is_not:
            kept.is_not |= lost.is_not
        if kept.name is None and kept.guess is None:
            kept.guess = lost.guess
        return lost.guess not in (None, kept.guess if kept.name is None else kept.name)


class Clues:
    """What a first reading of the whole story shows."""

    def __init__(self) -> None:
        self.people: dict[str, None] = {}
        self.transparent: set[str] = set()
        self.opening: str | None = None
        """The room of whatever happens before the story names one."""
        self._nest: Nest[Site] = Nest()
        self._named: dict[str, Site] = {}
        self._left: dict[str, Site] = {}
        self._stated: set[str] = set()
        self._arrivals = 0
        self._last_used: dict[str, int] = {}
        """For each container, how many arrivals there had been when it was last filled."""
        self.revised = False
        """Whether a clue has changed what an earlier event means."""

    def read(self, event: Event) -> Site | None:
        """Where an event starts, or None if it needs no room."""
        if self.opening is None:
            self._name_the_opening(event)
            self.revised |= bool(self.opening)
        for person in people_in(event):
            if person not in self.people:
                self.people[person] = None
                self.revised |= person in self._nest
        nest = self._nest
        match event:
            case Move():
                site = self._together(event.person, event.thing)
                nest.stand(event.person, self._put(event.thing, event.container, event.room, site))
            case Arrive():
                self._arrivals += 1
                nest.stand(event.person, site := self._destination(event))
            case Leave():
                site = self._left[event.person] = self._site(event.person)
                if event.room is not None:
                    self._merge(site, self._room(event.room))
                nest.rooms.pop(event.person, None)
            case Place():
                site = self._put(event.thing, event.container, event.room, None)
            case Take():
                site = self._together(event.person, event.thing)
                if not nest.within(event.person, event.thing):
                    nest.put(event.thing, event.person)
            case Look(person, other) if other in self.people:
                site = self._site(person)
            case Fact(person=str(doer)) if doer in self._left and doer not in nest:
                return None  # Wherever they have gone, they can change it from there.
            case _:
                names = [name for name in (actor(event), handled(event)) if name is not None]
                if not names:
                    return None
                site = self._together(names[0], names[-1])
                match event:
                    case SetState(thing, state, True, None) if state == TRANSPARENT:
                        self.revised |= thing not in self.transparent
                        self.transparent.add(thing)
        return site

    def _destination(self, event: Arrive) -> Site:
        person, origin = event.person, self._nest.room(event.person)
        if event.room is None:
            if event.how == "stays":
                return self._site(person)
            return (origin is None and self._left.get(person)) or Site()
        is_new, site = event.room not in self._named, self._room(event.room)
        if event.how == "stays" and origin is not None:
            self._merge(site, origin)
        elif event.how == "returns" and is_new and person in self._left:
            self._merge(site, self._left[person])
        elif origin is not None and origin.root().name is None:
            self._left[person] = origin
            if event.how == "goes":
                origin.root().is_not |= {event.room}
        return site

    def _merge(self, site: Site, other: Site) -> None:
        self.revised |= site.merge(other)

    def _together(self, person: str, thing: str) -> Site:
        site, its = self._site(person), self._site(thing)
        self._merge(site, its)
        return its if site.root().name in its.root().is_not else site

    def _put(self, thing: str, container: str | None, room: str | None, here: Site | None) -> Site:
        if room is not None:
            site = self._room(room)
            self._stated.add(container or thing)
        elif container is not None and container in self._stated:
            site = self._site(container)
        else:
            site = here or Site()
        if here is None and (before := self._nest.room(thing)) and before.root().name is None:
            self._merge(site, before)
        self._nest.stand(thing, site)
        if container is not None and not self._nest.within(container, thing):
            # A container known from another room may be a namesake, so it is no clue.
            its = self._site(container)
            same_scene = self._last_used.get(container, self._arrivals) == self._arrivals
            self._last_used[container] = self._arrivals
            if its.root().name is None and (same_scene or here or room):
                self._merge(site, its)
            if its.root() is site.root():
                self._nest.put(thing, container)
        return site

    def _site(self, name: str) -> Site:
        site = self._nest.room(name)
        if site is None:
            site = self._nest.rooms[self._nest.outermost(name)] = Site()
        return site

    def _room(self, name: str) -> Site:
        if name not in self._named:
            self._named[name] = Site(name)
        return self._named[name]

    def _name_the_opening(self, event: Event) -> None:
        """The first room named is the opening scene's, unless it is named as somewhere else."""
        room = getattr(event, "room", None)
        if room is None:
            return
        elsewhere = isinstance(event, Move)
        if isinstance(event, Arrive) and event.how not in ("returns", "stays"):
            newcomer = event.person not in self._nest and event.person not in self._left
            alone = not self._left and not any(name in self._nest for name in self.people)
            elsewhere = not newcomer or event.how == "goes" or (event.how == "is" and not alone)
        self.opening = UNNAMED if elsewhere else room
