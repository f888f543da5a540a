"""Have the tracker label a draft, choose its questions, and write it in the marked format."""

import re
from collections import defaultdict
from itertools import pairwise, product
from typing import NamedTuple

from sallyanne.minds.events import SetState
from sallyanne.minds.findings import find
from sallyanne.minds.play import Play
from sallyanne.minds.questions import Question
from sallyanne.minds.rules import Rules
from training.composing.draft import Draft, Topic, names
from training.composing.phrasings import beats
from training.composing.wording import Filler, Person

_RULES = Rules("composed", trust="always")
UNKNOWN = "unknown"
_STEM = r"[^?.]$|_|\.\."
Chain = tuple[Person, ...]


class Audience(NamedTuple):
    witnesses: frozenset[str]
    apparent: frozenset[str]


def marked(draft: Draft, name: str) -> str | None:
    """The story, or None if it is dull or its marks cannot express what the tracker finds."""
    play = Play([part.events for part in draft.parts], _RULES)
    audiences = _audiences(play)
    if not _misleads(draft, audiences) and draft.chance(0.9):
        return None
    questions: dict[int, list[str]] = defaultdict(list)
    asked: set[tuple[int, Chain | None]] = set()
    while len(asked) < 3:
        index = draft.rng.randrange(len(draft.topics))
        topic = draft.topics[index]
        chain = _chain(draft, topic, audiences)
        if (index, chain) in asked or _beat(topic, chain) not in beats():
            continue
        if chain is None and topic.marks[0].by:  # A label does not say how things began.
            continue
        is_blank = chain and len(chain) > 1 and _derived(topic, chain, audiences) == UNKNOWN
        if is_blank and (topic.kind == "contents" or draft.chance(0.5)):
            continue
        asked.add((index, chain))
        for depth in range(len(chain) + 1) if chain is not None else ():
            start = (chain or ())[:depth]
            if _tracked(play, topic, start) != _derived(topic, start, audiences):
                return None
        questions[index].append(_question(draft, topic, chain, audiences))

    lines = [f"= {name}", f"people: {', '.join(names(draft.people))}"]
    start_of_line = "/ " if draft.chance(0.6 if draft.narrator.plain else 0.15) else ""
    for number, part in enumerate(draft.parts, 1):
        text = (start_of_line if number > 1 else "") + part.sentence.text
        lines.append(f"{number} {text} | {_witnesses(draft, audiences[number])}")
    for number, part in enumerate(draft.parts, 1):
        lines += [f"! {number} {event}" for event in part.sentence.events or ["idle"] * part.idle]
    for index, topic in enumerate(draft.topics):
        marks = (f"{m.part} {m.value}" + (f" by {m.by}" if m.by else "") for m in topic.marks)
        if questions[index]:
            lines += [f"@ {topic.phrase}: {'; '.join(marks)}", *questions[index]]
    return "\n".join(lines) + "\n"


def _audiences(play: Play) -> dict[int, Audience]:
    real: dict[int, int] = defaultdict(int)
    apparent: dict[int, int] = defaultdict(int)
    for _, moment in play.steps():
        real[moment.line] |= moment.witnesses
        apparent[moment.line] |= moment.apparent
    named = play.history.cast.names
    return {n: Audience(frozenset(named(real[n])), frozenset(named(apparent[n]))) for n in real}


def _witnesses(draft: Draft, audience: Audience) -> str:
    signs = {(True, True): "", (True, False): "~", (False, True): "!"}
    kinds = {n: (n in audience.witnesses, n in audience.apparent) for n in names(draft.people)}
    return ", ".join(signs[kind] + name for name, kind in kinds.items() if any(kind)) or "-"


def _tracked(play: Play, topic: Topic, chain: Chain) -> str:
    value = find(play.history, Question(topic.fact, names(chain))).value
    if isinstance(value, SetState):
        return value.state
    return ", ".join(value) if isinstance(value, tuple) else str(value or UNKNOWN)


def _derived(topic: Topic, chain: Chain, audiences: dict[int, Audience]) -> str:
    """The value of the latest mark that the chain covers and accepts."""
    people = names(chain)
    for mark in reversed(topic.marks):
        witnesses, apparent = audiences[mark.part]
        covered = witnesses.issuperset(people[:1]) and apparent.issuperset(people[1:])
        if covered and (mark.by is None or set(people) - {mark.by}):
            return mark.value
    return UNKNOWN


def _misleads(draft: Draft, audiences: dict[int, Audience]) -> bool:
    """Whether anyone ends with a false belief of the first or second order."""
    return any(
        _derived(topic, chain, audiences) not in (UNKNOWN, _derived(topic, (), audiences))
        for topic in draft.topics
        for chain in product(draft.people, repeat=2)
    )


def _chain(draft: Draft, topic: Topic, audiences: dict[int, Audience]) -> Chain | None:
    """Whose mind to ask about, so that no place is a good guess. None asks about the start."""
    rng = draft.rng
    order = rng.choices((None, 0, 1, 2, 3), (6, 9, 48, 30, 7))[0]
    if not order:
        return None if order is None else ()
    by_value: dict[str, list[Chain]] = defaultdict(list)
    for chain in product(draft.people, repeat=order):
        if all(a != b for a, b in pairwise(chain)):
            by_value[_derived(topic, chain, audiences)].append(chain)
    weights = {
        topic.marks[0].value: 1,
        _derived(topic, (), audiences): 1.2,
        UNKNOWN: 0.3 / order,
    }
    value = rng.choices(list(by_value), [weights.get(value, 2) for value in by_value])[0]
    return rng.choice(by_value[value])


def _beat(topic: Topic, chain: Chain | None) -> str:
    return f"{topic.kind} {'first' if chain is None else len(chain)}"


def _question(
    draft: Draft, topic: Topic, chain: Chain | None, audiences: dict[int, Audience]
) -> str:
    rng, beat = draft.rng, _beat(topic, chain)
    answer = topic.marks[0].value if chain is None else _derived(topic, chain, audiences)
    values = list(dict.fromkeys(mark.value for mark in topic.marks))
    who = "first" if chain is None else ", ".join(names(chain)) or "-"
    slots: dict[str, Filler] = topic.slots | dict(zip("ABC", chain or (), strict=False))
    form = rng.choices(("", "yes", "knows", "unaware"), (76, 12, 10, 2))[0]
    outer = _derived(topic, (chain or ())[:-1], audiences)
    # A yes or no about a belief that may be right by luck, or that is missing, could be disputed.
    is_clear = len(values) > 1 and outer != UNKNOWN and not (topic.avoid and form == "yes")
    if form in ("knows", "unaware") and topic.kind == "state":
        is_clear &= len(topic.marks) == 2
    if f"{beat} {form}" in beats() and is_clear and (answer != UNKNOWN or len(chain or ()) == 1):
        others = [value for value in values if value != answer]
        guess = answer if answer != UNKNOWN and draft.chance(0.5) else rng.choice(others)
        value = guess if form == "yes" else outer
        yes_if = [v for v in [*values, UNKNOWN] if v != value] if form == "unaware" else [value]
        text = draft.narrator.ask(f"{beat} {form}", topic.avoid and r"in \{v", v=value, **slots)
        return f"? {text} | {who} | {'yes' if answer in yes_if else 'no'} | if {'; '.join(yes_if)}"

    rng.shuffle(values)
    avoid = "|".join(filter(None, (topic.avoid, _STEM if answer == UNKNOWN else "")))
    text = draft.narrator.ask(beat, avoid, v=values[0], u=values[-1], **slots)
    if len(values) < 2 or not draft.chance(0.43):
        return f"? {text} | {who} | {answer}"
    bare = "bare" in slots or re.search(_STEM, text)
    article = "" if bare else rng.choice(("", "the ", "The "))
    choices = {value: article + value for value in values}
    if answer == UNKNOWN or draft.chance(0.1):
        choices[UNKNOWN] = rng.choice(("no idea", "There is no way to tell", "does not know"))
    kept = [answer, *[value for value in choices if value != answer][:3]]
    rng.shuffle(kept)
    return f"? {text} | {who} | {answer} | {'; '.join(f'{v} = {choices[v]}' for v in kept)}"
