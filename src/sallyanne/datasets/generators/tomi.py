"""ToMi (Le et al., 2019), without the wrong labels that Appendix A of the 2021 paper describes."""

import random
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from sallyanne.datasets import locations
from sallyanne.datasets.generators.common import (
    CONTAINERS,
    FEELINGS,
    PEOPLE,
    ROOMS,
    THINGS,
    Oracle,
    setting,
)
from sallyanne.datasets.items import Belief, Item
from sallyanne.english.writer import write_event
from sallyanne.minds.events import Arrive, Event, Leave, Move, Place
from sallyanne.minds.questions import AfterLine

# The steps have the names that a `.trace` file gives them. Agent 0 moves the thing, agent 1 comes
# and goes, and agent 2 is a distractor. Names are filled in last, so the tracker need only label
# each plot once.
_EVENTS: dict[str, Event] = {
    "enter_agent_0": Arrive("{a}", "{main}"),
    "enter_agent_1": Arrive("{b}", "{main}"),
    "place": Place("{thing}", "{first}"),
    "agent_0_moves_obj": Move("{a}", "{thing}", "{second}"),
    "agent_0_exits": Leave("{a}", "{main}"),
    "agent_1_exits": Leave("{b}", "{main}"),
    "agent_1_reenters_loc": Arrive("{b}", "{main}"),
    "agent_1_reenters_alt_loc": Arrive("{b}", "{other}"),
    "agent_2_enters": Arrive("{c}", "{main}"),
    "agent_2_exits": Leave("{c}", "{main}"),
    "agent_2_enters alt": Arrive("{c}", "{other}"),
    "agent_2_exits alt": Leave("{c}", "{other}"),
}
_SENTENCES = {step: write_event(event) for step, event in _EVENTS.items()}
_MOVE, _GO, _MOVER_GOES = "agent_0_moves_obj", "agent_1_exits", "agent_0_exits"
_BACK, _AWAY = "agent_1_reenters_loc", "agent_1_reenters_alt_loc"
# Each type's plots, each repeated to give it about its share of the corrected ToMi.
_TYPES: dict[str, list[tuple[str, ...]]] = {
    "true_belief": [
        *[(_MOVE, _GO)] * 8,
        *[(_GO, _BACK, _MOVE), (_GO, _MOVE, _BACK)] * 2,
        (_MOVE, _GO, _BACK),
        (_MOVE, _GO, _AWAY),
    ],
    "false_belief": [*[(_GO, _MOVE)] * 6, (_GO, _MOVE, _AWAY), (_GO, _AWAY, _MOVE)],
    "second_order_false_belief": [
        (*middle, _MOVER_GOES, end)
        for middle in ((_MOVE, _GO), (_GO, _MOVE))
        for end in (_BACK, _AWAY)
    ],
}
_QUESTIONS = {
    "memory": None,
    "first_order_0": ("{a}",),
    "second_order_0": ("{a}", "{b}"),
    "reality": (),
    "first_order_1": ("{b}",),
    "second_order_1": ("{b}", "{a}"),
}


@dataclass(frozen=True)
class Tomi:
    """ToMi, corrected: three story types, six questions a story."""

    kind: ClassVar[str] = "tomi"
    rules: ClassVar[str] = "tomi"

    distractors: bool = setting(True, "A bystander and asides.")
    locations: bool = setting(False, "Add location questions, asked mid-story.")

    def story(self, chance: random.Random, index: int, name: str) -> list[Item]:
        story_type = tuple(_TYPES)[index % len(_TYPES)]
        entrances = chance.choice(((0, 1), (1, 0)))
        plot = [
            *(f"enter_agent_{n}" for n in entrances),
            "place",
            *chance.choice(_TYPES[story_type]),
        ]
        if self.distractors:
            _add_bystander(plot, chance)
        people = chance.sample(PEOPLE, 3)
        words = (*people, *chance.sample(ROOMS, 2), *chance.sample(CONTAINERS, 2))
        names = dict(zip(("a", "b", "c", "main", "other", "first", "second"), words, strict=True))
        names["thing"] = chance.choice(THINGS)

        told = [_SENTENCES[step].format_map(names) for step in plot]
        lines = told.copy()
        for _ in range(chance.randrange(3) if self.distractors else 0):
            aside = (
                f"{chance.choice(people)} {chance.choice(FEELINGS)} the {chance.choice(THINGS)}."
            )
            lines.insert(chance.randint(0, len(lines)), aside)
        sentences = tuple(lines)
        steps, questions = _labelled(tuple(plot))
        rows = [(sentences, *row) for row in questions]
        if self.locations:
            cut = chance.randint(1, len(lines))
            done = sum(line in told for line in lines[:cut])
            rows += [(sentences[:cut], *row) for row in _locations(tuple(plot), done)]
        return [
            Item(
                id=f"{name}-{number}",
                sentences=story,
                question=question.format_map(names),
                answer=answer.format_map(names),
                rules=self.rules,
                belief=belief,
                extra={"trace": f"{steps},{kind},{story_type}"},
            )
            for number, (story, kind, question, answer, belief) in enumerate(rows)
        ]


def _add_bystander(plot: list[str], chance: random.Random) -> None:
    where, position = chance.choice(("", " alt")), -1
    for step in ("agent_2_enters", "agent_2_exits")[: chance.randrange(3)]:
        position = chance.randint(position + 1, len(plot))
        plot.insert(position, step + where)


Row = tuple[str, str, str, Belief | None]


@cache
def _labelled(plot: tuple[str, ...]) -> tuple[str, list[Row]]:
    oracle = Oracle([_EVENTS[step] for step in plot], Tomi.rules)
    rows = []
    for kind, chain in _QUESTIONS.items():
        question, answer, belief = oracle.ask("{thing}", chain)
        assert answer is not None
        mark = {None: "", "true": "_no_tom", "false": "_tom"}[belief]
        rows.append((kind + mark, question, answer, belief))
    return ",".join(step.split()[0] for step in plot if step != "place"), rows


def _locations(plot: tuple[str, ...], done: int) -> list[Row]:
    """A location question for each person who has arrived in the first `done` steps."""
    events = [_EVENTS[step] for step in plot]
    oracle = Oracle(events, Tomi.rules)
    people = dict.fromkeys(event.person for event in events[:done] if isinstance(event, Arrive))
    rooms = {person: oracle.where(person, (), AfterLine(done)) for person in people}
    return [
        ("location", f"{locations.QUESTION} {person}?", locations.write_label(room, "{main}"), None)
        for person, room in rooms.items()
    ]
