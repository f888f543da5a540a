"""Who is in the conversation at one line, and whom the host has shut out of it."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from sallyanne.conversation.settings import Setting
from sallyanne.english.words import key
from sallyanne.minds.events import Arrive, Believe, Event, Leave, Move, Sleep, Wake, actor

_ABSENT = object()
_UNNAMED = ""


class Scene:
    """It moves on line by line. Each change is logged, so that to go back costs no more."""

    def __init__(self, cast: Collection[str], *, strict: bool) -> None:
        self.strict, self.has_cast = strict, bool(cast)
        self.people: dict[str, None] = dict.fromkeys(cast)
        self.channels: dict[str, tuple[str, ...]] = {}
        self.senses: dict[str, tuple[str, ...]] = {}
        self.languages: dict[str, tuple[str, ...]] = {}
        self.callers: dict[str, str] = {}
        """Who made each tool call. The empty id is the latest call's."""
        self.partners: dict[str, str] = {}
        """Who has just whispered to each person."""
        self.latest: dict[str, Any] = {"speaker": None, "other": None, "turns": 0, "room": _UNNAMED}
        self._rooms: dict[str, str | None] = dict.fromkeys(cast, _UNNAMED)
        """None for someone who is away or asleep."""
        self._typed: dict[str, bool] = {}
        """Whether it was a typed event that put them there."""
        self._admitted: dict[str, bool] = dict.fromkeys(cast if strict else (), True)
        """Those whom the host has said to be in the scene, or out of it."""
        self._staged: dict[str, bool] = {}
        """Whether the tracker has them in a room."""
        self._flags = {"closed": strict, "set": False, "staged": False, "unstaged": True}
        self._log: list[tuple[dict[str, Any], str, Any]] = []

    @property
    def mark(self) -> int:
        return len(self._log)

    def rewind(self, mark: int) -> None:
        while len(self._log) > mark:
            table, name, old = self._log.pop()
            if old is _ABSENT:
                del table[name]
            else:
                table[name] = old

    def put(self, table: dict[str, Any], name: str, value: object) -> None:
        if (old := table.get(name, _ABSENT)) != value:
            self._log.append((table, name, old))
            table[name] = value

    @property
    def is_closed(self) -> bool:
        """Whether only the host lets people in."""
        return self._flags["closed"]

    @property
    def is_set(self) -> bool:
        """Whether the host has said anything of presence or senses."""
        return self._flags["set"]

    def is_first_unset(self) -> bool:
        """Whether the host has yet to put anyone in the scene. It is true only once."""
        is_first = not (self._admitted or self._flags.get("warned"))
        self.put(self._flags, "warned", True)
        return is_first

    def meet(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.people:
                self.put(self.people, name, None)

    def find(self, name: str) -> str | None:
        """The one person whom a text can mean by a name."""
        if name in self.people:
            return name
        wanted = key(name)
        found = [person for person in self.people if key(person) == wanted]
        found = found or [person for person in self.people if wanted in key(person).split()]
        return found[0] if len(found) == 1 else None

    def apply(self, setting: Setting) -> None:
        self.meet(setting.people())
        changes: dict[str, bool] = {}
        if setting.scene is not None:
            self.put(self._flags, "closed", True)
            changes = dict.fromkeys(self.people, False) | dict.fromkeys(setting.scene, True)
        changes |= dict.fromkeys(setting.joins, True) | dict.fromkeys(setting.leaves, False)
        for name, is_in in changes.items():
            self.put(self._admitted, name, is_in)
            self._place(name, self.latest["room"] if is_in else None, typed=False)
        if changes or setting.senses:
            self.put(self._flags, "unstaged", True)
            self.put(self._flags, "set", True)
        for name in ("channels", "senses", "languages"):
            for each, group in getattr(setting, name).items():
                self.put(getattr(self, name), each, group)

    def speak(self, speaker: str) -> None:
        if speaker != (last := self.latest["speaker"]):
            self.put(self.latest, "other", last)
            self.put(self.latest, "speaker", speaker)
        if self.latest["turns"] < 2:
            self.put(self.latest, "turns", self.latest["turns"] + 1)

    def enter(self, person: str) -> None:
        """Whoever speaks to the room is in it, unless it is for the host to say."""
        self.meet([person])
        is_out = self._rooms.get(person) is None or not self._admitted.get(person, True)
        if is_out and not self.is_closed:
            self.put(self._flags, "unstaged", True)
            self.put(self._admitted, person, True)
            self._place(person, self.latest["room"], typed=False)

    def name_room(self, event: Event) -> None:
        """ "Ann is in the hall" says where everyone is who is with her."""
        if isinstance(event, Arrive) and event.how in ("is", "stays") and event.room:
            is_with_us = self._rooms.get(event.person, _UNNAMED) == _UNNAMED
            if is_with_us and self.latest["room"] == _UNNAMED:
                for person in [name for name, room in self._rooms.items() if room == _UNNAMED]:
                    self.put(self._rooms, person, event.room)

    def follow(self, event: Event, *, typed: bool) -> None:
        """Take note of where an event leaves whoever does it."""
        person = None if isinstance(event, Believe) else actor(event)
        if person is None:
            return
        self.meet([person])
        self.name_room(event)
        here, room = self._rooms.get(person), getattr(event, "room", None)
        if isinstance(event, Leave | Sleep):
            self._place(person, None, typed)
        elif isinstance(event, Arrive | Move) and room is not None:
            self._place(person, room, typed)
            if getattr(event, "how", None) != "goes":
                self.put(self.latest, "room", room)
        elif isinstance(event, Arrive | Wake) or (here is None and not self._typed.get(person)):
            self._place(person, self.latest["room"], typed)
        if typed and (isinstance(event, Arrive) or person not in self._admitted):
            self.put(self._admitted, person, True)
        self.put(self._staged, person, not isinstance(event, Leave))

    def observe(self, witnesses: Collection[str]) -> None:
        """A reader has estimated who is there, which holds for lines that it does not read."""
        self.put(self._flags, "unstaged", True)
        for person in self.people:
            if not self._typed.get(person):
                self.put(self._rooms, person, self.latest["room"] if person in witnesses else None)

    def allows(self, person: str, speaker: str | None) -> bool:
        """Whether the host's statements let a person perceive what is done in the open."""
        if not self._admitted.get(person, not self.is_closed):
            return False
        if not self._typed.get(person):
            return True
        room = self._rooms[person]
        is_apart = speaker and self._typed.get(speaker) and self._rooms[speaker] not in (room, None)
        return room is not None and not is_apart

    def hearers(self, speaker: str | None) -> list[str]:
        """Those who are with the speaker, or else where things last happened."""
        room = self._rooms.get(speaker or "")
        room = self.latest["room"] if room is None else room
        rooms, admitted, otherwise = self._rooms, self._admitted, not self.is_closed
        return [p for p in self.people if rooms.get(p) == room and admitted.get(p, otherwise)]

    def who_are(self, sense: str) -> list[str]:
        return [person for person, senses in self.senses.items() if sense in senses]

    def unseeing(self, doer: str | None) -> list[str]:
        """Those who cannot see what someone does."""
        is_invisible = "invisible" in self.senses.get(doer or "", ())
        return [p for p in (self.people if is_invisible else self.who_are("blind")) if p != doer]

    def arrivals(self, line: int) -> Iterator[Event]:
        """What the tracker must be told before it can say who sees something."""
        if not self._flags["unstaged"]:
            return
        is_first = not self._flags["staged"]
        self.put(self._flags, "unstaged", False)
        self.put(self._flags, "staged", True)
        for person, room in self._rooms.items():
            if room is not None and not self._staged.get(person):
                is_new = is_first and person not in self._staged
                self.put(self._staged, person, True)
                yield Arrive(person, room or None, "stays" if is_new else "enters", line=line)

    def _place(self, person: str, room: str | None, typed: bool) -> None:
        self.put(self._rooms, person, room)
        self.put(self._typed, person, typed)
