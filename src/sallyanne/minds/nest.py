"""What holds what."""

from typing import Generic, NamedTuple, TypeVar

Room = TypeVar("Room")


class Spot(NamedTuple):
    """What directly holds something."""

    name: str
    is_room: bool = False
    exposed: bool = False
    """On it, or in someone's hands: in view whenever the holder is."""


class Nest(Generic[Room]):
    """Everything is either held by something else or stands in a room."""

    def __init__(self) -> None:
        self.holders: dict[str, str] = {}
        self.rooms: dict[str, Room] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.rooms or name in self.holders

    def outermost(self, name: str) -> str:
        while name in self.holders:
            name = self.holders[name]
        return name

    def room(self, name: str) -> Room | None:
        return self.rooms.get(self.outermost(name) if name in self.holders else name)

    def within(self, name: str, outer: str) -> bool:
        """Whether `name` is `outer` or lies in it, at any depth."""
        while name != outer and name in self.holders:
            name = self.holders[name]
        return name == outer

    def put(self, name: str, holder: str) -> None:
        self.rooms.pop(name, None)
        self.holders[name] = holder

    def stand(self, name: str, room: Room) -> None:
        self.holders.pop(name, None)
        self.rooms[name] = room
