"""Who perceived each part of each line, whichever reader it came from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from sallyanne.english.markup import spans
from sallyanne.minds.events import Arrive, Event, Leave, Move, Take
from sallyanne.minds.staging import Step, plain
from sallyanne.minds.witnesses import Cast, Chain, DisputedMoment, Moment
from sallyanne.reader.parts import Part, Passage
from sallyanne.readings.lines import Told
from sallyanne.readings.reading import Reading

_JOINT = re.compile(r"^(?:and|but|then|while) (?:then )?|[,;:]$")
Steps = list[tuple[Step, Moment]]


class Seen(NamedTuple):
    """What a chain perceived of one line."""

    parts: list[str | Event]
    """The words of each part that it covers. Of others, such events as it covers."""
    missed: list[str]
    """The words of the other parts."""


class Parts:
    """Who perceived each part of each line. The tracker runs only if some line is left to it."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._people = reading, reading.people
        self._cast = Cast(self._people)

    @cached_property
    def _steps(self) -> defaultdict[int, Steps]:
        steps = defaultdict[int, Steps](list)
        for step, moment in self._reading.play.steps():
            if step.cause is not None:
                steps[step.line].append((step, moment))
        return steps

    def _caused(self, number: int, told: Told) -> Steps:
        events = self._reading.lines[number - 1]
        causes = {id(events[index]) for index in told.causes or ()}
        return (
            [each for each in self._steps[number] if id(each[0].cause) in causes] if causes else []
        )

    def passages(self, number: int) -> list[Passage]:
        line, found = self._reading.line(number), []
        for told in line.told:
            passage = told.passage
            if told.causes is not None:
                passage = replace(passage, parts=(self._as_tracked(number, told),))
            elif told.is_for_all:
                parts = tuple(replace(part, witnesses=self._people) for part in passage.parts)
                passage = replace(passage, audience=self._people, parts=parts)
            found.append(passage)
        return found

    def _as_tracked(self, number: int, told: Told) -> Part:
        moments = list(_essential(self._caused(number, told)))
        real = apparent = -1 if moments else 0
        for moment in moments:
            real, apparent = real & moment.witnesses, apparent & moment.apparent
        names = self._reading.play.history.cast.names
        return replace(
            told.passage.parts[0],
            witnesses=names(real & apparent),
            secret=names(real & ~apparent),
            distracted=names(apparent & ~real),
        )

    def witnesses(self, number: int) -> tuple[str, ...]:
        """Those who perceived some part of a line."""
        line, people = self._reading.line(number), set[str | None]()
        people.add(line.speaker)
        for told in line.told:
            if told.is_for_all:
                return self._people
            for part in told.passage.parts if told.causes is None else ():
                people.update(part.witnesses, part.secret)
            for _, moment in self._caused(number, told):
                people.update(self._reading.play.history.cast.names(moment.witnesses))
        return tuple(person for person in self._people if person in people)

    def covers(self, chain: Sequence[str], part: Part) -> bool:
        if len(chain) == 1:
            return chain[0] in part.witnesses or chain[0] in part.secret
        group = self._cast.group
        open_ = group(part.witnesses)
        moment = DisputedMoment(
            0, 0, open_ | group(part.secret), apparent=open_ | group(part.distracted)
        )
        return Chain(self._cast, chain).covers(moment)

    def seen(self, number: int, chain: Sequence[str]) -> Seen:
        line, seen = self._reading.line(number), Seen([], [])
        is_own = len(chain) == 1 and chain[0] == line.speaker
        for told in line.told:
            if is_own or told.is_for_all:
                seen.parts.append(told.passage.text)
            elif told.causes is None:
                parts = told.passage.parts
                missed = [part.text for part in parts if not self.covers(chain, part)]
                seen.missed.extend(missed)
                if not missed:
                    seen.parts.append(told.passage.text)
                elif parts[len(missed) :]:
                    runs = groupby(parts, lambda part: self.covers(chain, part))
                    seen.parts.extend(_sentence(run) for is_seen, run in runs if is_seen)
            else:
                steps = self._caused(number, told)
                covers = Chain(self._reading.play.history.cast, chain).covers
                if steps and all(map(covers, _essential(steps))):
                    seen.parts.append(told.passage.text)
                else:
                    seen.parts.extend(_outwardly([step for step, at in steps if covers(at)]))
                    seen.missed.append(told.passage.text)
        return seen


def witnesses(reading: Reading) -> list[tuple[str, ...]]:
    return list(map(Parts(reading).witnesses, range(1, len(reading.entries) + 1)))


def passages_of(reading: Reading) -> list[tuple[int, Passage]]:
    """Every line's passages, each with its line's number and its final parts."""
    parts, numbers = Parts(reading), range(1, len(reading.entries) + 1)
    every = ((n, each) for n in numbers for each in parts.passages(n))
    return [(n, each) for n, each in every if each.audience != () or not _is_comment(each)]


def _is_comment(passage: Passage) -> bool:
    return any(span.is_hidden for span in spans(passage.text))


def _sentence(parts: Iterable[Part]) -> str:
    """Clauses without the marks that joined them to one that was missed."""
    text = _JOINT.sub("", " ".join(part.text for part in parts))
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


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
        action = public(step.action)
        if isinstance(action, Arrive | Leave):
            action = type(action)(action.person, step.room or None)
        elif isinstance(action, Move) and action.container:
            action = replace(action, container=plain(action.container))
        is_told = type(action) is type(step.cause) or isinstance(action, Arrive | Leave | Take)
        events += [action] if is_told or len(steps) == 1 else []
    return events


def public(event: Event) -> Event:
    """Nobody perceives who else was watching in secret."""
    return replace(event, secret=(), distracted=()) if event.secret or event.distracted else event
