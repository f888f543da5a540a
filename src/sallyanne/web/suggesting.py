"""Questions with something to show, the false beliefs first."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from sallyanne.english.frames import frame_of
from sallyanne.english.words import is_plural
from sallyanne.english.writer import write_state
from sallyanne.minds.events import SetState
from sallyanne.minds.findings import find
from sallyanne.minds.history import History
from sallyanne.minds.questions import Contents, Fact, Question, Topic, Where
from sallyanne.minds.staging import plain

_MOST, _PAIRED, _FOR_EACH = 8, 4, 3
Rank = tuple[bool, bool, int]


def suggested(history: History, people: Sequence[str], facts: Sequence[Fact]) -> list[str]:
    found = [each for fact in facts for each in _about(history, people, fact)]
    for name in people:
        if missed := find(history, Question(None, (name,))).missed:
            found.append(((True, True, -len(missed)), f"What did {_the(name)} miss?"))
    ordered = (text for _, text in sorted(found, key=lambda each: each[0]))
    return list(dict.fromkeys(ordered))[:_MOST]


def follow_ups(question: str) -> list[str]:
    """What people ask next, having asked what someone thinks."""
    frame = frame_of(question)
    first, *rest = (frame.phrase or "-").split()
    # The frame of "look for the keys" is "where the keys is", which is no phrase to repeat.
    is_verbatim = bool(rest) and question.rstrip("?. ").endswith(rest[-1])
    is_open = first.lower().startswith(("wh", "how"))
    if not (frame.chain and frame.asks == "value" and is_open and is_verbatim):
        return []
    return [f"Who is wrong about {first.lower()} {' '.join(rest)}?"]


def _about(history: History, people: Sequence[str], fact: Fact) -> Iterator[tuple[Rank, str]]:
    """The lowest rank comes first: mistakes, and then the truth about what they concern."""
    real = find(history, Question(fact)).value
    mistaken, right = list[tuple[str, ...]](), list[tuple[str, ...]]()
    for chain in (*((name,) for name in people), *permutations(people[:_PAIRED], 2)):
        if (value := find(history, Question(fact, chain)).value) is not None:
            (right if real in (None, value) else mistaken).append(chain)
    for chain in mistaken[:_FOR_EACH]:
        yield (False, False, len(chain)), _worded(fact, chain)
    for chain in [()] * (real is not None) + right[:1]:
        yield (True, not mistaken, 1 + len(chain)), _worded(fact, chain)


def _worded(fact: Fact, chain: tuple[str, ...]) -> str:
    thing = _the(plain(fact.thing))
    be = "are" if thing.startswith("the ") and is_plural(thing) else "is"
    first, *later = [*map(_the, chain)] or [""]
    does = "do" if first in ("I", "you") else "does"
    thinks = "".join(f"{name} think{'s' * (name not in ('I', 'you'))} " for name in later)
    thinks = f"{does} {first} think {thinks}" if chain else ""
    if isinstance(fact, Contents):
        return f"What {thinks}is in {thing}?"
    if isinstance(fact, SetState):
        state = write_state(fact.state, True)
        text = f"{thinks}{thing} {be} {state}?" if chain else f"{be} {thing} {state}?"
        return text[0].upper() + text[1:]
    word = "What" if isinstance(fact, Topic) else "Where"
    if not chain:
        return f"{word} {be} {thing}{' really' * isinstance(fact, Where)}?"
    return f"{word} {thinks}{thing} {be}?"


def _the(name: str) -> str:
    """ "The driver" and "the TV", but "Ann", "user_1" and "Bo's hat"."""
    first = name.split()[0]
    is_bare = first.istitle() or first.endswith("'s") or first in ("I", "you", "the")
    return name if is_bare or not first[-1].isalpha() else f"the {name}"
