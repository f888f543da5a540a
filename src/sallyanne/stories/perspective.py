"""Cut a story down to what one person, or a chain, perceived."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sallyanne.english.writer import write_event
from sallyanne.errors import SallyanneError, UnreadableError
from sallyanne.minds.events import Arrive, Event, Label, Leave, Move, Place, SetState, Take
from sallyanne.minds.staging import Step, plain
from sallyanne.minds.witnesses import Chain, Moment
from sallyanne.stories.entries import Addition, Message
from sallyanne.stories.reading import Reading

_BACKSTAGE = re.compile("reason|think|thought|tool|function", re.IGNORECASE)


class Seen(NamedTuple):
    """What a chain perceived of one line."""

    line: int
    parts: list[str | Event]
    """The line's own words where all that they tell of was perceived, or else the events."""
    is_whole: bool


class Parts:
    """Each line's parts, with the steps that they tell of. A part that is in doubt has none."""

    def __init__(self, reading: Reading) -> None:
        self._reading, play = reading, reading.play
        self._steps: defaultdict[int, dict[int, list[tuple[Step, Moment]]]] = defaultdict(dict)
        told = reading.prose and reading.prose.scene.lines
        unread = set() if told else set(reading.unread)
        for step, moment in play.steps():
            if step.cause is None or step.line in unread:
                continue
            part = 0
            if told:
                line = told[step.line - 1]
                index = next(n for n, event in enumerate(line.events) if event is step.cause)
                if (part := line.part_of[index]) < 0 or part in line.doubtful:
                    continue
                if part in line.inner and isinstance(step.action, Place | SetState | Label):
                    continue  # "Knowing that the wine was poisoned" shows nobody the wine.
            self._steps[step.line].setdefault(part, []).append((step, moment))

    def witnesses(self, line: int) -> tuple[str, ...]:
        cast, people = self._reading.play.history.cast, 0
        if self._is_for_all(line):
            return tuple(cast.bits)
        for steps in self._steps[line].values():
            for _, moment in steps:
                people |= moment.witnesses
        if prose := self._reading.prose:
            people |= cast.bits.get(prose.scene.lines[line - 1].speaker or "", 0)
        return cast.names(people)

    def seen(self, line: int, chain: Chain) -> Seen:
        prose = self._reading.prose
        texts = prose.scene.lines[line - 1].parts if prose else [self._reading.text(line)]
        is_own = prose is not None and chain.people == (prose.scene.lines[line - 1].speaker,)
        if is_own or self._is_for_all(line):
            return Seen(line, [*texts], True)
        parts: list[str | Event] = []
        whole = 0
        for part, steps in sorted(self._steps[line].items()):
            if all(chain.covers(moment) for moment in _essential(steps)):
                parts += filter(None, texts[part : part + 1])
                whole += 1
            else:
                parts += _outwardly([step for step, moment in steps if chain.covers(moment)])
        return Seen(line, parts, whole == len(texts) > 0)

    def _is_for_all(self, line: int) -> bool:
        prose = self._reading.prose
        return prose is not None and prose.scene.lines[line - 1].is_for_all


def witnesses(reading: Reading) -> list[tuple[str, ...]]:
    return list(map(Parts(reading).witnesses, range(1, len(reading.entries) + 1)))


def chain_of(reading: Reading, names: Sequence[str]) -> Chain:
    """A stranger is an error, so that a misspelt name does not pass for someone who saw nothing."""
    cast = reading.play.history.cast
    try:
        people = [reading.names.find(name, "person") for name in names]
    except UnreadableError as error:
        raise SallyanneError(f"{error} To add someone, name them in the cast.") from None
    cast.extend(people)
    return Chain(cast, people)


def perspective(reading: Reading, names: Sequence[str]) -> Iterator[tuple[int, Addition]]:
    if not names:
        raise SallyanneError("Whose perspective? Name a person.")
    chain, parts = chain_of(reading, names), Parts(reading)
    people = reading.play.history.cast.bits
    for line, entry in enumerate(reading.entries, 1):
        seen = parts.seen(line, chain)
        if entry.events is not None and not entry.text:
            events = entry.events if seen.is_whole else seen.parts
            yield from ((line, _public(e)) for e in events if isinstance(e, Event))
        elif seen.is_whole and entry.message:
            speaker = reading.prose and reading.prose.scene.lines[line - 1].speaker
            is_own = not speaker or chain.people == (speaker,)
            yield line, copy.deepcopy(dict(entry.message) if is_own else _spoken(entry.message))
        elif seen.is_whole:
            yield line, entry.text
        elif seen.parts:
            speaker = reading.prose and reading.prose.scene.lines[line - 1].speaker
            form = "({})" if speaker else "{}"
            text = " ".join(
                part if isinstance(part, str) else form.format(write_event(part, people))
                for part in seen.parts
            )
            if entry.message:
                kept = {key: entry.message[key] for key in ("role", "name") if key in entry.message}
                yield line, {**kept, "content": text}
            else:
                yield line, f"{speaker}: {text}" if speaker else text


def _spoken(message: Message) -> dict[str, Any]:
    """A message without the model's reasoning and tool calls, which only its speaker has."""
    kept = {key: value for key, value in message.items() if not _BACKSTAGE.search(key)}
    if isinstance(content := kept.get("content"), list):
        kept["content"] = [part for part in content if not _BACKSTAGE.search(str(part.get("type")))]
    return kept


def _essential(steps: Sequence[tuple[Step, Moment]]) -> Iterator[Moment]:
    """To perceive "Ann and Bo came in" is to see the last of them come, and "left" the first go.
    Nobody needs to have seen them leave wherever they came from."""
    for index, (step, moment) in enumerate(steps):
        action = step.action
        others = steps[:index] if isinstance(action, Leave) else steps[index + 1 :]
        is_joint = isinstance(action, Arrive | Leave) and any(
            type(other.action) is type(action) and other.room == step.room for other, _ in others
        )
        if not is_joint and not (isinstance(action, Leave) and not isinstance(step.cause, Leave)):
            yield moment


def _outwardly(steps: Sequence[Step]) -> list[Event]:
    """Steps as events, without what only the story's own words add to them."""
    events: list[Event] = []
    for step in steps:
        action = _public(step.action)
        if isinstance(action, Arrive | Leave):
            action = type(action)(action.person, step.room or None)
        elif isinstance(action, Move) and action.container:
            action = replace(action, container=plain(action.container))
        is_told = type(action) is type(step.cause) or isinstance(action, Arrive | Leave | Take)
        events += [action] if is_told or len(steps) == 1 else []
    return events


def _public(event: Event) -> Event:
    """Nobody perceives who else was watching in secret."""
    return replace(event, secret=(), distracted=()) if event.secret or event.distracted else event
