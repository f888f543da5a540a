"""Cut the messages of a chat request down to those that one character witnessed."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sallyanne.answers.perspective import identified, in_words
from sallyanne.conversation import messages
from sallyanne.conversation.audiences import said
from sallyanne.english.sentences import split
from sallyanne.english.turns import turn
from sallyanne.errors import OFFLINE, SallyanneError
from sallyanne.files import located
from sallyanne.minds.events import Arrive
from sallyanne.readings.entries import Entry, message
from sallyanne.readings.perceiving import Parts
from sallyanne.readings.reading import Reading
from sallyanne.web.recent import Logs

Message = dict[str, Any]
_OURS = messages.OURS - {"role", "name", "content"}
"""Keys that a chat API would refuse."""


class Chats:
    def __init__(self, *, strict: bool) -> None:
        self._strict, self._logs, self._warned = strict, Logs(strict=strict), set[str]()

    def witnessed(self, name: str, given: Sequence[Message]) -> list[Message]:
        """A message that they had whole goes on as it came, but for what is its author's alone."""
        (name,) = messages.people([name], "The character")
        kept = list(given[:1]) if _is_opening(given[0]) else []
        rest, groups = given[len(kept) :], []
        for number, each in enumerate(rest, len(kept) + 1):
            with located(f"Message {number}"):
                groups.append(_entries(each, name))
        if lines := [entry for group in groups for entry in group]:
            perceived = iter(self._perceived(name, lines))
            for each, group in zip(rest, groups, strict=True):
                kept += self._passed(each, group, [next(perceived) for _ in group], name)
        if not kept:
            raise SallyanneError(
                f'{name} witnessed none of these messages. Name them in a message\'s "witnesses",'
                f' or put them in the scene with "set": {{"joins": ["{name}"]}}.'
            )
        return kept

    def _perceived(self, name: str, lines: list[Entry]) -> list[str | None]:
        """All characters share one reading. But one whom the log never brings in has been
        listening all along, and needs a reading with them in its cast."""
        own, count, start = self._logs.nearest(lines, (name,))
        # Once they have spoken, no later line can change which of the two it is.
        if own is None or not any(_speaks(entry, name) for entry in own.given[: start + count]):
            with self._logs.story(lines, ()) as (reading, start):
                if self._strict or _is_brought_in(reading, name):
                    return self._words(reading, start, name)
        with self._logs.story(lines, (name,)) as (reading, start):
            return self._words(reading, start, name)

    def _words(self, reading: Reading, start: int, name: str) -> list[str | None]:
        """For each line from an index on: its own text, the part that they had, or None."""
        for note in {note for note in reading.notes if note.startswith(OFFLINE)} - self._warned:
            self._warned.add(note)
            logging.getLogger("sallyanne").warning("warning: %s", note)
        if (person := _person(reading, name)) is None:
            return [None] * (len(reading.entries) - start)
        parts, found = Parts(reading), list[str | None]()
        for number, entry in enumerate(reading.entries[start:], start + 1):
            seen, speaker = parts.seen(number, [person]), reading.line(number).speaker
            if not (seen.parts and seen.missed):
                found.append(entry.text if seen.parts else None)
            else:
                heading = f"{speaker}: " if speaker and not entry.message else ""
                found.append(heading + in_words(seen, speaker, reading))
        return found

    def _passed(
        self, given: Message, group: list[Entry], words: list[str | None], name: str
    ) -> Iterator[Message]:
        given = {key: value for key, value in given.items() if key.strip().lower() not in _OURS}
        is_whole = words == [entry.text for entry in group]
        is_result = messages.kind_of(group[0].message or {"role": "user"}) == "result"
        if is_whole and (is_result or all(_speaks(entry, name) for entry in group)):
            yield given
        elif is_whole and any(words):
            yield messages.shared(given, strict=self._strict)
        elif any(words):
            heading = {key: given[key] for key in ("role", "name") if key in given}
            yield heading | {"content": "\n".join(filter(None, words))}


def _is_opening(first: Message) -> bool:
    """A system message with a name or an audience may be another character's card."""
    is_stated = any(
        value and key.strip().lower() in ("name", *_OURS) for key, value in first.items()
    )
    return first.get("role") in ("system", "developer") and not is_stated


def _entries(given: Message, character: str) -> list[Entry]:
    """One line, or one for each turn if the content is headed "Name:"."""
    role, name = given.get("role"), given.get("name")
    is_own = role == "assistant" and not name
    entry = message(given | {"name": character} if is_own else given)
    if entry.message is None or messages.calls_in(entry.message) or messages.results_in(given):
        return [entry]
    content = entry.message.get("content")
    if not entry.text and isinstance(content, list):
        return [replace(entry, text="(shows something)", read=False)]
    first = turn(entry.text) if role in ("user", "assistant") else None
    if first is None or (name and first.speaker != entry.speaker):
        return [entry]
    turns = list[str]()
    for line in split(content) if isinstance(content, str) and "\n" in content else [entry.text]:
        if turn(line) or not turns:
            turns.append(line)
        else:
            turns[-1] += f" {line}"  # A whisper's second paragraph is no narration.
    witnesses = entry.witnesses
    if witnesses is None and entry.message.get("channel"):
        witnesses = (str(entry.message["channel"]),)
    found = [Entry(text, witnesses=witnesses) for text in turns or [entry.text]]
    return [replace(found[0], setting=entry.setting), *found[1:]]


def _speaks(entry: Entry, name: str) -> bool:
    line = said(entry.text, entry.message)
    return line.kind == "turn" and (line.speaker or "").casefold() == name.casefold()


def _person(reading: Reading, name: str) -> str | None:
    try:
        return identified(reading, [name])[0]
    except SallyanneError:
        return None


def _is_brought_in(reading: Reading, name: str) -> bool:
    """Whether the log says when they are there: it names them before they speak, they speak at
    its opening, or they arrive as they first speak."""
    if (person := _person(reading, name)) is None:
        return False
    mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    earlier = 0
    for number, entry in enumerate(reading.entries, 1):
        line = reading.line(number)
        if _speaks(entry, person):
            arrives = (isinstance(e, Arrive) and e.person == person for e in line.events)
            return earlier < 2 or any(arrives)
        is_read = any(told.is_read for told in line.told)
        stated = entry.setting.people() if entry.setting else ()
        if (is_read and mention.search(entry.text)) or person in stated:
            return True
        earlier += is_read
    return False
