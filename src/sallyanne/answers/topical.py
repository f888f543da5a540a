"""The history of one topic of a story in prose.

Prose has no fixed list of topics, so a question supplies one. The reader finds the parts that give
it a value, and those become events with the witnesses that the story already has.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sallyanne.answers.reconciling import LIKELY, reconciled
from sallyanne.errors import UnreadableError
from sallyanne.minds import events
from sallyanne.minds.findings import Finding
from sallyanne.minds.play import Play
from sallyanne.reader import witnessing
from sallyanne.reader.bearings import Asked, Bearing, bearings
from sallyanne.reader.chances import landings
from sallyanne.reader.parts import Part, Passage, part_at
from sallyanne.reader.windows import Query
from sallyanne.readings.perceiving import passages_of
from sallyanne.readings.reading import Reading

LEAST = 0.1
"""If no part is `LIKELY` to bear, the best one need only pass this."""
_GRANTED = 0.1


class Thread:
    """`lines` and `parts` lie beside `bearings`, which has the unlikely ones too."""

    def __init__(
        self, reading: Reading, query: Query, name: str, extras: Sequence[str] = ()
    ) -> None:
        """`extras` are named in the story, but were not taken for people until this question."""
        self.name, self._reading, self.people = name, reading, (*reading.people, *extras)
        if not (numbered := passages_of(reading)):
            raise UnreadableError("The story has no words yet. Add a line to it.")
        passages = [each for _, each in numbered]
        passages = _following(extras, passages, reading.people) if extras else passages
        self.asked: Asked = bearings(query, passages, self.people)
        self.story = [part for each in passages for part in each.parts]
        self.granted: dict[int, Part] = {}
        self.bearings = reconciled(self.asked.bearings, passages, name)
        self.lines = [numbered[each.passage][0] for each in self.bearings]
        self.parts = [passages[each.passage].parts[each.part] for each in self.bearings]

    def taken(self, least: float = LEAST) -> list[int]:
        """The indexes of the bearings that the tracker is given."""
        best = max((each.chance for each in self.bearings), default=0)
        bar = max(least, min(LIKELY, best))
        return [index for index, each in enumerate(self.bearings) if each.chance >= bar]

    def play(self, taken: Sequence[int]) -> Play:
        lines: list[list[events.Event]] = [[] for _ in self._reading.entries]
        lines[0].append(events.Aside(self.people, witnesses=()))
        for n in taken:
            part = self.granted.get(n, self.parts[n])
            lines[self.lines[n] - 1].append(_event(self.name, self.bearings[n], part))
        return Play(lines, self._reading.rules)

    def proposition(self) -> events.Fact:
        """What a yes-or-no query says. The values that make it true become one."""
        true = [each for each in self.bearings if each.outcome.yes > 0.5]
        value = max(true, key=lambda each: each.chance).value if true else self.name
        self.bearings = [replace(b, value=value) if b in true else b for b in self.bearings]
        return events.Fact(self.name, value)

    def grant(self, chain: Sequence[str], chances: Sequence[float], taken: Sequence[int]) -> None:
        """To ask what someone believes is evidence that they have a belief. So a chain that has
        none is given a part that it may well have witnessed, or else a sign, which stays up for
        whoever comes by. The doubt of that still counts."""
        likeliest = max(taken, key=chances.__getitem__)
        signs = [n for n in taken if self.bearings[n].manner == "sign"]
        for best in [likeliest] if chances[likeliest] >= _GRANTED else signs[-1:]:
            part = self.parts[best]
            secret = {*part.secret} - {*chain[1:]}
            added = [name for name in chain if name not in (*part.witnesses, *secret)]
            distracted = tuple(name for name in part.distracted if name not in chain)
            self.granted[best] = Part(part.text, (*part.witnesses, *added), (*secret,), distracted)

    def take_signs_as_true(self) -> None:
        """What a story never shows is as its signs say, as the `hearsay` rule has it of labels."""
        for index, each in enumerate(self.bearings):
            self.bearings[index] = replace(each, manner="fact") if each.manner == "sign" else each

    def landing(self, finding: Finding, taken: Sequence[int]) -> int | None:
        """The index of the bearing that the tracker went back to."""
        on_line = [n for n in taken if self.lines[n] == finding.line]
        same = [n for n in on_line if self.bearings[n].held == finding.value]
        return (same or on_line)[-1] if on_line else None

    def chances(self, chain: Sequence[str], *, first: bool, until: int | None) -> list[float]:
        """That the chain's belief rests on each bearing, given all the reader's doubts."""
        count = sum(until is None or line <= until for line in self.lines)
        found = landings(self.bearings[:count], self.parts, chain, first=first)
        return found + [0.0] * (len(self.lines) - count)


def topic_play(reading: Reading, question: str) -> Play:
    """The facts and claims that bear on a question, under a topic that is the question itself."""
    thread = Thread(reading, Query(question), question)
    return thread.play(thread.taken())


def _following(
    extras: Sequence[str], passages: Sequence[Passage], people: Sequence[str]
) -> list[Passage]:
    """With some more people among the witnesses. Everyone else stays as they were."""
    found, again = [], witnessing.read(passages, people=[*people, *extras])
    for old, new in zip(passages, again, strict=True):
        parts, offset = [], 0
        for part in old.parts:
            theirs, offset = new.parts[part_at(new, offset)], offset + len(part.text) + 1
            seen = tuple(name for name in extras if name in (*theirs.witnesses, *theirs.secret))
            doubts = {**part.doubts, **{name: theirs.doubts.get(name, 0) for name in extras}}
            parts.append(replace(part, witnesses=part.witnesses + seen, doubts=doubts))
        found.append(replace(old, parts=tuple(parts)))
    return found


def _event(topic: str, bearing: Bearing, part: Part) -> events.Event:
    who: dict[str, Any] = {"secret": part.secret, "distracted": part.distracted}
    who["witnesses"] = (*part.witnesses, *part.distracted)
    fact = events.Fact(topic, bearing.held)
    if bearing.manner == "claim" and bearing.speaker:
        doubters = tuple(name for name in bearing.doubters if name != bearing.speaker)
        return events.Claim(bearing.speaker, fact, doubted_by=doubters, **who)
    if bearing.manner in ("claim", "sign"):
        return events.Sign(fact, bearing.doubters, **who)
    return replace(fact, **who)
