"""All that the page shows, as plain data. A belief is listed only at the lines where it changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from sallyanne.english.writer import write_contents, write_where
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import SEE_THROUGH, Arrive, Leave, Sleep, Wake, handled
from sallyanne.minds.findings import find
from sallyanne.minds.history import History
from sallyanne.minds.questions import AfterLine, Contents, Fact, Question, Topic, Where
from sallyanne.minds.staging import plain
from sallyanne.minds.witnesses import Chain, Moment
from sallyanne.stories import asking, beliefs
from sallyanne.stories.perspective import witnesses
from sallyanne.stories.reading import Reading

MOST_PEOPLE, MOST_FACTS, _SUGGESTED = 24, 40, 8
Json = dict[str, Any]


def timeline(reading: Reading, questions: Sequence[str]) -> Json:
    history = reading.play.history
    cast = list(history.cast.bits)
    busiest = sorted(cast, key=lambda name: -len(history.shown.get(name, ())))[:MOST_PEOPLE]
    people = [name for name in cast if name in busiest]
    every = sorted(beliefs.facts(history), key=lambda fact: -len(history.stays.get(fact.thing, ())))
    facts = every[:MOST_FACTS]
    asked = list(questions) or _suggested(reading, people, facts)
    rooms: dict[str, int] = {}
    return {
        "people": people,
        "lines": [reading.text(n + 1) for n in range(len(reading.entries))],
        "unread": reading.unread,
        "rules": reading.rules.name,
        "marks": _marks(reading, people),
        "places": [_places(history, name, rooms) for name in people],
        "rooms": list(rooms),
        "facts": _Beliefs(reading, people, facts).changes(),
        "questions": [_question(reading, text, people, facts) for text in asked],
        "left_out": {"people": len(cast) - len(people), "facts": len(every) - len(facts)},
    }


def _marks(reading: Reading, people: Sequence[str]) -> list[str]:
    """A letter for each person at each line: witnessed, in secret, missed unnoticed, or none."""
    bits = reading.play.history.cast.bits
    secret, distracted = defaultdict[int, int](int), defaultdict[int, int](int)
    for step, moment in reading.play.steps():
        if moment.apparent:  # A stated belief has no audience.
            secret[step.line] |= moment.witnesses & ~moment.apparent
            distracted[step.line] |= moment.apparent & ~moment.witnesses
    return [
        "".join(
            "m"
            if bits[name] & distracted[line]
            else "-"
            if name not in seen
            else "s"
            if bits[name] & secret[line]
            else "w"
            for name in people
        )
        for line, seen in enumerate(witnesses(reading), 1)
    ]


def _places(history: History, person: str, rooms: dict[str, int]) -> list[int]:
    """Pairs of a line and the room that they are in from then on. -1 is none."""
    changes = {
        history.moments[stay.time].line: rooms.setdefault(stay.spot.name, len(rooms))
        if stay.spot
        else -1
        for stay in history.stays.get(person, ())
    }
    return [number for pair in changes.items() for number in pair]


class _Beliefs:
    """Asks the tracker again only where a line could have changed an answer."""

    def __init__(self, reading: Reading, people: Sequence[str], facts: Sequence[Fact]) -> None:
        self._reading, self._history, self._facts = reading, reading.play.history, facts
        cast, numbers = self._history.cast, range(len(people))
        indices = [(), *((n,) for n in numbers), *permutations(numbers, 2)]
        self._chains = {".".join(map(str, c)): Chain(cast, [people[n] for n in c]) for c in indices}
        self._moments: defaultdict[int, list[Moment]] = defaultdict(list)
        self._named: defaultdict[int, set[str | None]] = defaultdict(set)
        for step, moment in reading.play.steps():
            told = getattr(step.action, "content", None) or step.action
            names = {
                handled(told),
                getattr(told, "topic", None),
                getattr(told, "container", None),
            } - {None}
            if isinstance(told, Arrive | Leave | Sleep | Wake):
                names |= {told.person}
            if names:
                self._moments[step.line].append(moment)
                self._named[step.line] |= names

    def changes(self) -> list[Json]:
        covering = {
            line: [key for key, chain in self._chains.items() if any(map(chain.covers, moments))]
            for line, moments in self._moments.items()
        }
        return [self._of(fact, covering) for fact in self._facts]

    def _of(self, fact: Fact, covering: dict[int, list[str]]) -> Json:
        history, related = self._history, self._related(fact)
        in_view = (
            history.rules.see_inside
            or not isinstance(fact, Where)
            or any(
                spot.is_room
                or spot.exposed
                or any((spot.name, s) in history.settings for s in SEE_THROUGH)
                for spot in self._spots(fact.thing)
            )
        )
        values: dict[str | None, int] = {None: 0}
        series: defaultdict[str, list[int]] = defaultdict(list)
        for line, keys in covering.items():
            is_about_it = not related.isdisjoint(self._named[line])
            if not (is_about_it or in_view):
                continue
            for key in keys:
                before = series[key][-1] if key in series else 0
                if is_about_it or (
                    key and before != (series.get("") or [0])[-1]
                ):  # A look only corrects.
                    value = values.setdefault(self._value(fact, key, line), len(values))
                    if value != before:
                        series[key] += line, value
        return {"title": title(fact), "values": list(values), "beliefs": series}

    def _value(self, fact: Fact, key: str, line: int) -> str | None:
        question = Question(fact, self._chains[key].people, AfterLine(line))
        return beliefs.words(fact, find(self._history, question))

    def _spots(self, thing: str) -> set[Any]:
        history = self._history
        said = (report.content for report in history.reports.get((thing, None), ()))
        spots = {stay.spot for stay in history.stays.get(thing, ())}
        return (spots | {history.spot_of(place) for place in said}) - {None}  # type: ignore[arg-type]

    def _related(self, fact: Fact) -> set[str]:
        """The thing, and all else whose handling could show or change the fact."""
        history = self._history
        names = {fact.thing, *history.ever_in.get(fact.thing, ())}
        names |= {
            name
            for name, labels in history.labels.items()
            if any(s.says == fact.thing for s in labels)
        }
        for spot in self._spots(fact.thing):
            looked_in = spot in history.surveyed or any(
                (spot.name, s) in history.settings for s in SEE_THROUGH
            )
            is_shown = (
                looked_in
                or spot.exposed
                or history.rules.see_inside
                or len(history.stays.get(spot.name, ())) > 1
            )
            names |= {spot.name} if is_shown and not spot.is_room else set()
        return names


def title(fact: Fact) -> str:
    thing = plain(fact.thing)
    if isinstance(fact, Topic):
        return thing
    if isinstance(fact, Where | Contents):
        return f"{thing}: {'where' if isinstance(fact, Where) else 'contents'}"
    return f"{thing}: {getattr(fact, 'state', '')} or not"


def _suggested(reading: Reading, people: Sequence[str], facts: Sequence[Fact]) -> list[str]:
    """Questions with something to show: false beliefs first."""
    history, found = reading.play.history, []
    few = people[:6]
    for rank, fact in enumerate(fact for fact in facts[:3] if isinstance(fact, Where | Contents)):
        real = find(history, Question(fact)).value
        for chain in ((), *((name,) for name in few), *permutations(few[:4], 2)):
            if (value := find(history, Question(fact, chain)).value) is not None:
                text = write_where(plain(fact.thing), chain)
                if isinstance(fact, Contents):
                    text = write_contents(plain(fact.thing), chain)
                found.append((rank, bool(chain) and value == real, len(chain) or 3, text))
    return [text for *_, text in sorted(found, key=lambda each: each[:3])[:_SUGGESTED]]


def _question(reading: Reading, text: str, people: Sequence[str], facts: Sequence[Fact]) -> Json:
    answer = asking.ask(reading, text, None, really=False).to_dict()
    try:
        question = asking.understand(reading, text, [])
    except UnreadableError:
        return {"text": text, **answer}
    fact = (
        replace(question.fact, level="place") if isinstance(question.fact, Where) else question.fact
    )
    chain = [people.index(name) for name in question.chain if name in people]
    return {
        "text": text,
        **answer,
        "chain": chain,
        "fact": facts.index(fact) if fact in facts else None,
    }
