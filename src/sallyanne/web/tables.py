"""Each person's belief, and their idea of each other's, listed at the lines where it changes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from sallyanne.answers import listing
from sallyanne.minds.events import SEE_THROUGH, Arrive, Leave, Sleep, Wake, handled
from sallyanne.minds.findings import find
from sallyanne.minds.play import Play
from sallyanne.minds.questions import AfterLine, Contents, Fact, Question, Topic, Where
from sallyanne.minds.staging import plain
from sallyanne.minds.witnesses import Chain, Moment

Json = dict[str, Any]


class Beliefs:
    """Asks the tracker again only where a line could have changed an answer."""

    def __init__(self, play: Play, people: Sequence[str], facts: Sequence[Fact]) -> None:
        self._history, self._facts = play.history, facts
        cast, numbers = self._history.cast, range(len(people))
        indices = [(), *((n,) for n in numbers), *permutations(numbers, 2)]
        self._chains = {".".join(map(str, c)): Chain(cast, [people[n] for n in c]) for c in indices}
        self._moments: defaultdict[int, list[Moment]] = defaultdict(list)
        self._named: defaultdict[int, set[str | None]] = defaultdict(set)
        for step, moment in play.steps():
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
        return listing.words(fact, find(self._history, question))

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
