"""Hold the answer to "in which room" to the rooms that the story's events have."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sallyanne.answers.reconciling import LIKELY
from sallyanne.answers.topical import Thread
from sallyanne.english.words import key

ASKS_ROOM = re.compile(r"\b(?:which|what) room\b", re.I)
_LONGEST = 4


def room_for(thread: Thread, chain: Sequence[str], said: str | None) -> str | None:
    """The fullest name of the room that was said. For no room or no belief, the one room that
    the thing is ever in, provided that everyone in the chain has been there."""
    counts, visitors = Counter[str](), defaultdict[str, set[str]](set)
    for part in thread.story:
        for room in filter(None, (getattr(event, "room", None) for event in part.events)):
            if len(room.split()) <= _LONGEST and key(room) != "room":
                counts[room] += 1
                visitors[room].update(part.witnesses, part.secret)

    def full(value: str) -> str | None:
        alike = [room for room in counts if f" {key(room)}".endswith(f" {key(value)}")]
        return max(alike, key=lambda room: (len(room), counts[room]), default=None)

    if said and (room := full(said)):
        return room
    if said and any(key(said).endswith(f" {key(room)}") for room in (*counts, "room")):
        return said
    held = {full(each.value) for each in thread.bearings if each.chance > LIKELY} - {None}
    rooms = held or {full(room) for room, _ in counts.most_common(1)}
    if len(rooms) != 1 or (only := rooms.pop()) is None:
        return said
    been = {name for room in counts if full(room) == only for name in visitors[room]}
    return only if been.issuperset(chain) else said
