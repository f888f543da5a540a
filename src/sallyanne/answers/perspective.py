"""Cut a story down to what one person, or a chain, perceived."""

import copy
from collections.abc import Iterator, Sequence

from sallyanne.conversation.messages import shared
from sallyanne.english.names import Names
from sallyanne.english.words import key
from sallyanne.english.writer import write_event
from sallyanne.errors import SallyanneError, UnreadableError
from sallyanne.minds.events import Event
from sallyanne.minds.witnesses import Chain
from sallyanne.readings.entries import Addition
from sallyanne.readings.perceiving import Parts, Seen, public
from sallyanne.readings.reading import Reading


def identified(reading: Reading, names: Sequence[str]) -> tuple[str, ...]:
    """A stranger is an error, so that a misspelt name does not pass for someone who saw nothing."""
    people, found = reading.people, list[str]()
    for name in names:
        if not isinstance(name, str):
            raise SallyanneError(f"A name is text, and {name!r} is not. Give each name by itself.")
        alike = [name] if name in people else [p for p in people if key(p) == key(name)]
        if alike[1:]:
            raise SallyanneError(f"{name!r} could be {' or '.join(alike)}. Say which.")
        try:
            person = alike[0] if alike else Names.of(people, (), ()).find(name, "person")
        except UnreadableError as error:
            raise SallyanneError(f"{error} To add someone, name them in the cast.") from None
        found += [person] * (found[-1:] != [person])
    return tuple(found)


def chain_of(reading: Reading, names: Sequence[str]) -> Chain:
    return Chain(reading.play.history.cast, identified(reading, names))


def perspective(reading: Reading, names: Sequence[str]) -> Iterator[tuple[int, Addition]]:
    if not names:
        raise SallyanneError("Whose perspective? Name a person.")
    chain, parts = identified(reading, names), Parts(reading)
    for number, entry in enumerate(reading.entries, 1):
        seen = parts.seen(number, chain)
        if not seen.parts:
            continue
        speaker = reading.line(number).speaker
        if entry.events is not None and not (entry.text or entry.message):
            events = seen.parts if seen.missed else entry.events
            yield from ((number, public(e)) for e in events if isinstance(e, Event))
        elif entry.message is None:
            words = in_words(seen, speaker, reading) if seen.missed else None
            yield number, entry.text if words is None else f"{speaker}: " * bool(speaker) + words
        elif seen.missed:
            kept = {name: entry.message[name] for name in ("role", "name") if name in entry.message}
            yield number, {**kept, "content": in_words(seen, speaker, reading)}
        elif chain == (speaker,):
            yield number, copy.deepcopy(dict(entry.message))
        elif entry.text or "tool_calls" not in entry.message:
            yield number, shared(entry.message, strict=reading.is_strict)


def in_words(seen: Seen, speaker: str | None, reading: Reading) -> str:
    form = "({})" if speaker else "{}"
    return " ".join(
        part if isinstance(part, str) else form.format(write_event(part, reading.people))
        for part in seen.parts
    )
