"""One line of a story as it was given: a sentence, a turn, a chat message, or typed events."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sallyanne import limits
from sallyanne.english.sentences import split, tidy
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Event

Message = Mapping[str, Any]
Addition = str | Message | Event
AUDIENCE_KEYS = ("witnesses", "audience", "to")
_EXAMPLE = '{"role": "user", "name": "Ann", "content": "Hello."}'


@dataclass(frozen=True, slots=True)
class Entry:
    text: str = ""
    """The sentence or the turn. For a message, its content."""
    message: Message | None = None
    events: tuple[Event, ...] | None = None
    """What it tells of, if that is given and so needs no reading."""
    witnesses: tuple[str, ...] | None = None
    read: bool = True
    unread: bool = False
    """Whether given events are only somebody's best guess."""
    continues: bool = False
    """Whether it was added together with the line before."""

    @property
    def speaker(self) -> str | None:
        return self.message and (self.message.get("name") or self.message.get("role"))  # type: ignore[return-value]

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.message else self.text


def entries(
    item: Addition, witnesses: Iterable[str] | None = None, read: bool = True
) -> list[Entry]:
    given = None if witnesses is None else people(witnesses, "witnesses")
    if isinstance(item, Event):
        return [Entry(events=(item,), witnesses=given)]
    if isinstance(item, Mapping):
        entry = message(item)
        if given is None and read:
            return [entry]
        return [replace(entry, witnesses=entry.witnesses if given is None else given, read=read)]
    if not isinstance(item, str):
        raise SallyanneError(
            f"A {type(item).__name__} cannot be part of a story. Give text, an event, or a message"
            f" such as {_EXAMPLE}."
        )
    if not (lines := split(item)):
        raise SallyanneError("The text is empty. Give at least one sentence.")
    return [Entry(text, None, None, given, read, continues=n > 0) for n, text in enumerate(lines)]


def message(given: Message) -> Entry:
    """Keys may come in any case. The audience is ours, and is kept out of the stored message."""
    if not all(isinstance(key, str) for key in given):
        raise SallyanneError(f"A message's keys are text, as in {_EXAMPLE}.")
    ours = ("role", "name", "content", *AUDIENCE_KEYS)
    data = {
        key.strip().lower() if key.strip().lower() in ours else key: (
            value if isinstance(value, str) else copy.deepcopy(value)
        )
        for key, value in given.items()
    }
    audiences = [data.pop(key) for key in AUDIENCE_KEYS if key in data]
    audience = next((names for names in audiences if names is not None), None)
    speaker = data.get("name") or data.get("role")
    if (
        not isinstance(speaker, str)
        or not speaker.strip()
        or not ("content" in data or "tool_calls" in data)
    ):
        raise SallyanneError(
            f'A message needs "content", and a "name" or a "role", as in {_EXAMPLE}.'
        )
    text = _content(data.get("content"))
    limits.check(len(text), limits.LINE, "The message", "characters", "Break it up.")
    return Entry(text, data, witnesses=None if audience is None else people(audience, "witnesses"))


def people(names: object, what: str) -> tuple[str, ...]:
    """One name, or a list of them."""
    found = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if not all(isinstance(name, str) and name.strip() for name in found):
        raise SallyanneError(f'{what} must be a list of names, such as ["Ann", "Bo"].')
    return tuple(dict.fromkeys(tidy(str(name)) for name in found))


def _content(content: object) -> str:
    """The text of a message, which chat APIs also let be a list of parts, or nothing."""
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        content = " ".join(
            str(part.get("text", "")) for part in content if "text" in str(part.get("type", "text"))
        )
    if content is not None and not isinstance(content, str):
        raise SallyanneError(f'A message\'s "content" must be text, as in {_EXAMPLE}.')
    return tidy(content or "")
