"""For each line, who had it, who had only a part, and what is in doubt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sallyanne.answers.perspective import in_words
from sallyanne.english.words import listed
from sallyanne.minds.events import Aside
from sallyanne.minds.history import History
from sallyanne.reader.parts import Part
from sallyanne.readings.lines import UNSURE
from sallyanne.readings.perceiving import Parts
from sallyanne.readings.reading import Reading

Json = dict[str, Any]


def lanes(reading: Reading, people: Sequence[str]) -> Json:
    """A mark is w for witnessed, p for a part, s in secret, m for missed unnoticed, or a dash."""
    found, unread = Parts(reading), set(reading.unread)
    data: Json = {"marks": [], "partly": defaultdict(dict), "parts": {}, "remarks": {}, "turns": []}
    for number in range(1, len(reading.entries) + 1):
        speaker, witnesses = reading.line(number).speaker, found.witnesses(number)
        parts = [part for passage in found.passages(number) for part in passage.parts]
        open_, secret = (
            {p for n in parts for p in getattr(n, how)} for how in ("witnesses", "secret")
        )
        whole = set(witnesses).intersection(*({*part.witnesses, *part.secret} for part in parts))
        marks = ""
        for index, name in enumerate(people):
            if name not in witnesses:
                marks += "m" if any(name in part.distracted for part in parts) else "-"
            elif name not in whole and (seen := found.seen(number, [name])).missed:
                marks += "p"
                heading = f"{speaker}: " if speaker else ""
                data["partly"][number][index] = heading + in_words(seen, speaker, reading)
            else:
                marks += "s" if name in secret - open_ else "w"
        data["marks"].append(marks)
        stretches = _stretches(parts, reading.people)
        if stretches[1:]:
            data["parts"][number] = stretches
        if speaker is not None:
            data["turns"] += ({"line": number, "speaker": speaker, **n} for n in stretches)
        if number in unread:
            data["remarks"][number] = f"? {_doubt(reading, number, parts)}"
        elif reading.entries[number - 1].text and not reading.lines[number - 1]:
            data["remarks"][number] = "↑ about an earlier line"
    rooms: dict[str, int] = {}
    # The events that are found in prose or talk do not say where everyone is.
    is_staged = reading.exact and not data["turns"]
    places = [_places(reading.play.history, name, rooms) if is_staged else [] for name in people]
    return data | {"places": places, "rooms": list(rooms)}


def _stretches(parts: Sequence[Part], people: Sequence[str]) -> list[Json]:
    """Runs of words that reach the same people."""
    found: list[Json] = []
    for part in filter(lambda part: part.text, parts):
        who = [name for name in people if name in part.witnesses or name in part.secret]
        if found and found[-1]["who"] == who:
            found[-1]["text"] += f" {part.text}"
        else:
            found.append({"text": part.text, "who": who})
    return found


def _doubt(reading: Reading, number: int, parts: Sequence[Part]) -> str:
    line = reading.line(number)
    if doubted := list(dict.fromkeys(_doubted(parts))):
        return f"unsure whether {listed(doubted)} perceived this"
    if any(not isinstance(event, Aside) for part in parts for event in part.events):
        return "unsure: some of what happens here may have been missed"
    if line.speaker is not None:
        return "unsure: its words were passed on, but not understood"
    return "unread: nothing was made of this"


def _doubted(parts: Sequence[Part]) -> Iterator[str]:
    return (name for part in parts for name, doubt in part.doubts.items() if doubt > UNSURE)


def _places(history: History, person: str, rooms: dict[str, int]) -> list[int]:
    """Pairs of a line and the room that they are in from then on. -1 is none."""
    changes = {
        history.moments[stay.time].line: rooms.setdefault(stay.spot.name, len(rooms))
        if stay.spot
        else -1
        for stay in history.stays.get(person, ())
    }
    return [number for pair in changes.items() for number in pair]
