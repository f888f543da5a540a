"""Deduce the room of each event from the whole story, later lines included.

Whoever handles a thing is in its room, so a person or thing that turns up without a room gets an
unnamed site, and sites merge as they meet. This pass only deduces. Staging makes the guesses.
"""

from collections.abc import Sequence

from sallyanne.minds.events import (
    TRANSPARENT,
    Arrive,
    Aside,
    Claim,
    Event,
    Leave,
    Move,
    Place,
    SetState,
    Take,
    actor,
    handled,
)
from sallyanne.minds.nest import Nest

UNNAMED = ""
"""The room of a story that names none."""


class Site:
    """A room whose name may only turn up later: a node of a union-find forest."""

    __slots__ = ("_same_as", "name")

    def __init__(self, name: str | None = None) -> None:
        self.name = name
        self._same_as: Site | None = None

    def root(self) -> "Site":
        site = self
        while site._same_as is not None:
            site._same_as = site._same_as._same_as or site._same_as
            site = site._same_as
        return site

    def merge(self, other: "Site") -> None:
        """Make the two one room, unless each already has a name."""
        mine, theirs = self.root(), other.root()
        if mine is theirs:
            return
        if theirs.name is None:
            theirs._same_as = mine
        elif mine.name is None:
            mine._same_as = theirs


class Clues:
    """What a first reading of the whole story shows."""

    def __init__(self, events: Sequence[Event]) -> None:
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
        self.sites = [self._read(event) for event in events]
        """For each event, where it starts, or None if it needs no room."""

    def _read(self, event: Event) -> Site | None:
        if self.opening is None:
            self._name_the_opening(event)
        self._meet(event)
        nest = self._nest
        match event:
            case Move():
                site = self._together(event.person, event.thing)
                nest.stand(event.person, self._put(event.thing, event.container, event.room, site))
            case Arrive():
                self._arrivals += 1
                to = self._left.get(event.person) if event.room is None else self._room(event.room)
                nest.stand(event.person, site := to or self._site(event.person))
            case Leave():
                site = self._left[event.person] = self._site(event.person)
                if event.room is not None:
                    site.merge(self._room(event.room))
                nest.rooms.pop(event.person, None)
            case Place():
                site = self._put(event.thing, event.container, event.room, None)
            case Take():
                site = self._together(event.person, event.thing)
                if not nest.within(event.person, event.thing):
                    nest.put(event.thing, event.person)
            case _:
                names = [name for name in (actor(event), handled(event)) if name is not None]
                if not names:
                    return None
                site = self._together(names[0], names[-1])
                if isinstance(event, SetState) and event.state == TRANSPARENT:
                    self.transparent |= {event.thing} if event.value and not event.person else set()
        return site

    def _together(self, person: str, thing: str) -> Site:
        site = self._site(person)
        site.merge(self._site(thing))
        return site

    def _put(self, thing: str, container: str | None, room: str | None, here: Site | None) -> Site:
        if room is not None:
            site = self._room(room)
            self._stated.add(container or thing)
        elif container is not None and container in self._stated:
            site = self._site(container)
        else:
            site = here or Site()
        if here is None and (before := self._nest.room(thing)) and before.root().name is None:
            site.merge(before)
        self._nest.stand(thing, site)
        if container is not None and not self._nest.within(container, thing):
            # A container known from another room may be a namesake, so it is no clue.
            its = self._site(container)
            same_scene = self._last_used.get(container, self._arrivals) == self._arrivals
            self._last_used[container] = self._arrivals
            if its.root().name is None and (same_scene or here or room):
                site.merge(its)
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

    def _meet(self, event: Event) -> None:
        person = getattr(event, "person", None)
        if person is not None:
            self.people[person] = None
        others = event.secret + event.distracted
        if type(event) is Claim:
            others += event.to
        elif type(event) is Aside:
            others += event.people
        if others:
            self.people.update(dict.fromkeys(others))

    def _name_the_opening(self, event: Event) -> None:
        """The first room named is the opening scene's, unless it is named as somewhere else."""
        room = getattr(event, "room", None)
        if room is None:
            return
        elsewhere = isinstance(event, Move)
        if isinstance(event, Arrive):
            newcomer = event.person not in self._nest and event.person not in self._left
            alone = not self._left and not any(name in self._nest for name in self.people)
            elsewhere = not newcomer or event.how == "goes" or (event.how == "is" and not alone)
        self.opening = UNNAMED if elsewhere else room
