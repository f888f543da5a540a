"""The frame of a question: whose mind, what about it, and when. It needs no story.

"Who does Ann think does not know the code?" has the chain (Ann,), asks who knows, and is negated.
What names the fact, here "the code", is left as a phrase for a reader to make out.
"""

import re
from functools import lru_cache
from typing import NamedTuple, cast

from sallyanne.english.patterns import Match, match
from sallyanne.english.sentences import tidy
from sallyanne.minds.questions import Asks

_CONTRACTED = re.compile(r"^(where|what|who|when)'s ", re.IGNORECASE)
_VIEWPOINT = re.compile(r"from (.{1,60}?)'s? (?:perspective|point of view),? (.+)", re.IGNORECASE)
_STEM = re.compile(r"(.+) (?:in|inside|on) the[ _]*", re.IGNORECASE)
_ABOUT = re.compile(r"^(?:about|of|as to) ", re.IGNORECASE)
_OPEN = re.compile(r"(?:where|what|who|whom|whose|which|when|how|whether|if|in|at|on) ", re.I)
_STATES = re.compile(
    r"^that .|\b(?:is|are|was|were|has|had|does|did|holds|contains|costs|starts|begins)(?:n't)? ",
    re.IGNORECASE,
)
_TWISTED = re.compile(
    r"^\w+n't|\b(?:besides|except|other than|apart from|doubts?|fails? to|failed to)\b"
    r"|(?:n't|\bnot|\bnever)(?: \w+)? (?:know|knew|think|believe|reali[sz]e|expect|aware)\b"
    r"|^(?:who|where|what|which)\b.*(?:n't|\bnot|\bnever)\b",
    re.IGNORECASE,
)
_NO_FACT = ("so", "it", "that", "this", "the truth", "anything")


class Frame(NamedTuple):
    chain: tuple[str, ...]
    """The people as the question writes them, who may be "she" or "the nurse"."""
    phrase: str | None
    """What names the fact: "where the key is", "is the lamp on", "that it rained", "the code".
    None if the question leaves it to the story."""
    asks: Asks = "value"
    negated: bool = False
    other: str | None = None
    time: Match | None = None
    """A form of `[times]` in `patterns.toml`."""
    missed: bool = False
    """Whether it asks what the chain missed, and so of no one fact."""


@lru_cache(maxsize=1 << 14)
def frame_of(text: str) -> Frame:
    """Whatever is not recognised as a frame stays in the phrase."""
    body = _CONTRACTED.sub(r"\1 is ", tidy(text).rstrip("?.! "))
    if time := match("times", body):
        body = time.text["rest"]
    opening, chain = "", list[str]()
    if viewpoint := _VIEWPOINT.fullmatch(body):
        chain, body = [viewpoint[1]], viewpoint[2]
    outer = len(chain)
    if "?" not in text and (stem := _STEM.fullmatch(body)):
        opening, body = "where", stem[1]
    while thinker := match("thinkers" if chain[outer:] or opening else "first_thinker", body):
        chain.append(thinker.text["who"])
        opening, body = thinker.text.get("opening", opening).strip(), thinker.text["tail"].strip()
    clause = f"{opening} {body}".strip()
    form = match("frames", clause)
    if form is None:
        return Frame(tuple(chain), clause, time=time)
    slots, kind = form.text, form.kind.replace("_", " ")
    chain += [slots["who"]] if "who" in slots else []
    phrase = _ABOUT.sub("", slots.get("tail", "").strip())
    if kind == "look":
        phrase = f"{slots['whither'].strip()} {slots.get('rest', 'it')} is"
    if kind.endswith("knows") and is_statement(phrase):
        kind += " that"
    if not chain and kind in ("why", "believes"):
        return Frame((), clause, time=time)
    return Frame(
        tuple(chain),
        None if phrase.lower() in ("", *_NO_FACT) else phrase,
        cast(Asks, "value" if kind in ("look", "missed", "believes") else kind),
        bool(slots.get("no")) != bool(slots.get("lacks")),
        slots.get("other"),
        time,
        kind == "missed",
    )


def is_twisted(frame: Frame) -> bool:
    """Whether its phrase holds a negation or an exception that no frame has taken in. To pass
    over that would be to answer another question."""
    phrase = frame.phrase or ""
    has_lie = frame.asks.endswith(("knows", "that")) and re.search(r"\bl(?:ied|ying)\b", phrase)
    return bool(has_lie or _TWISTED.search(phrase))


def is_open(phrase: str) -> bool:
    """Whether it asks for a value, as "where the key is" does."""
    return bool(_OPEN.match(phrase))


def is_statement(phrase: str) -> bool:
    """Whether it says that something is so, rather than leave open what is."""
    return bool(_STATES.search(phrase)) and not is_open(phrase)
