"""Make new marked stories out of old ones."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Any

from training.marks import MENTION, MarkedQuestion, MarkedStory, Topic

_LEANS = re.compile(r"^(?:\S+ ){0,3}(?:s?he|they|her|his)\b|\b(?:it|them|this)\b", re.IGNORECASE)
"""A sentence that leans on the one before, so that nothing may come between them."""
_ASIDE = re.compile(
    r"whisper|murmur|mutter|mouth|hiss|quiet|softly|private|aside|breath|\b(?:ear|low|only|DM)\b"
    r"|[(*\[]to |lean|lower|text|note|signs",
    re.IGNORECASE,
)


def renamed(story: MarkedStory, names: Mapping[str, Sequence[str]], rng: Random) -> MarkedStory:
    """Each first name whose pronouns are known gives way to another. `names` is by pronoun."""
    text, new_names = " ".join(part.text for part in story.parts), dict[str, str]()
    for number, name in enumerate(story.people, 1):
        for pronouns, others in names.items():
            fits = name in others or re.search(rf"\b(?:{pronouns})\^{number}\b", text)
            new = rng.choice(others)
            is_free = new not in text and new not in new_names.values()
            if fits and is_free and re.fullmatch("[A-Z][a-z]+", name):
                new_names[name] = new
    return _recast(story, new_names)


def overheard(story: MarkedStory, name: str) -> MarkedStory:
    """A chat with one more person, who is there throughout and is never named.

    A host's cast often has such people. They miss what is said aside, or that only one witnesses.
    """
    parts, is_aside = [], False
    for part, before in zip(story.parts, [story.parts[0], *story.parts], strict=False):
        is_narrow = len(part.open) < len(story.people)
        is_reply = is_aside and part.open == before.open
        is_aside = is_narrow and bool(_ASIDE.search(part.text) or len(part.open) < 2)
        heard = part.open if is_aside or is_reply else part.open | {name}
        parts.append(replace(part, open=heard))
    return replace(story, people=[*story.people, name], parts=parts)


def spliced(story: MarkedStory, other: MarkedStory, rng: Random) -> MarkedStory:
    """The story, with the parts and a question of another's topic strewn in it.

    Most stories have one topic, and from those alone the network learns to ignore the question.
    Nobody knows who witnessed the strewn parts, so they are `unmarked`.
    """
    if len(other.people) > len(story.people) or not other.questions:
        return story
    other = _recast(other, dict(zip(other.people, story.people, strict=False)))
    question = rng.choice(other.questions)
    taken = sorted({mark.part for mark in question.topic.marks})
    pairs = enumerate(pairwise(part.text for part in story.parts), 1)
    gaps = [0, len(story.parts), *(n for n, (a, b) in pairs if _ends(a) and not _LEANS.search(b))]
    order = [(n + 0.5, story, n) for n in range(len(story.parts))]
    order += zip(sorted(rng.choices(gaps, k=len(taken))), [other] * len(taken), taken, strict=True)
    order.sort(key=lambda each: each[0])
    places = {(source is story, index): at for at, (_, source, index) in enumerate(order)}

    def moved(asked: MarkedQuestion, is_own: bool) -> MarkedQuestion:
        marks = tuple(replace(m, part=places[is_own, m.part]) for m in asked.topic.marks)
        return replace(
            asked, text=MENTION.sub("", asked.text), topic=Topic(asked.topic.text, marks)
        )

    parts = []
    for _, source, index in order:
        part = source.parts[index]
        text = MENTION.sub("", part.text)
        if source is other:
            text = text[0].upper() + (text[1:] if _ends(text) else text[1:].rstrip(",;: ") + ".")
        parts.append(replace(part, text=text, events=(), idle=False, unmarked=source is other))
    questions = [moved(asked, True) for asked in story.questions] + [moved(question, False)]
    return replace(story, parts=parts, questions=questions, drafts=[])


def _ends(text: str) -> bool:
    return MENTION.sub("", text).rstrip("\"')*").endswith((".", "!", "?"))


def _recast(story: MarkedStory, names: dict[str, str]) -> MarkedStory:
    if not names:
        return story
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names, key=len)[::-1]))})\b")
    recast: MarkedStory = _swapped(story, lambda text: pattern.sub(lambda m: names[m[0]], text))
    return recast


def _swapped(value: Any, swap: Callable[[str], str]) -> Any:
    """A copy in which every string has gone through `swap`."""
    if isinstance(value, str):
        return swap(value)
    if isinstance(value, dict):
        return {swap(key): _swapped(each, swap) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(_swapped(each, swap) for each in value)
    return replace(value, **_swapped(vars(value), swap)) if hasattr(value, "__dict__") else value
