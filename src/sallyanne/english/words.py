"""The word lists, and how two spellings of a name are compared."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


_WORDS = load("words.toml")
GRAMMAR = frozenset(_WORDS["grammar"].split())
NOT_ADVERBS = frozenset(_WORDS["not_adverbs"].split())
IDIOMS = frozenset(_WORDS["idioms"].split())
SURFACES = frozenset(_WORDS["surfaces"].split())
DETERMINERS = frozenset(_WORDS["determiners"].split())
TITLES = frozenset(_WORDS["titles"].split())
NOT_SPEAKERS = frozenset(_WORDS["not_speakers"].split())
SPEAKING = frozenset(_WORDS["speaking"].split())
BEARING = frozenset(_WORDS["bearing"].split())
ROOMS = frozenset(room.strip() for room in _WORDS["rooms"].split(","))
STATES: dict[str, tuple[str, bool]] = {
    word: (state, value) for word, (state, value) in _WORDS["states"].items()
}
CHANGES = {verb: word for word, verbs in _WORDS["changes"].items() for verb in verbs.split()}
VALUES: dict[str, str] = _WORDS["values"]
CURRENCIES: dict[str, str] = _WORDS["currencies"]
MARKS: list[str] = _WORDS["marks"]["all"]


@lru_cache(maxsize=1 << 14)
def key(name: str) -> str:
    """A name without its case, article, punctuation or underscores."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(words[1:] if words[1:] and words[0] in DETERMINERS else words) or name.strip()


def bears(sentence: str) -> bool:
    """Whether it may bear on a story's people or things without naming any of them, as any
    text may that is not plainly English."""
    words = re.findall(r"\w+", sentence.lower())
    return '"' in sentence or GRAMMAR.isdisjoint(words) or not BEARING.isdisjoint(words)


def listed(names: Sequence[str]) -> str:
    """ "Ann", "Ann and Bob", "Ann, Bob and Cy"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def singular(word: str) -> str:
    """Enough of a name to compare it with its plural. It need not be a word itself."""
    # A stemmer goes too far for names: it would credit the reply "jarful" for the label "jar".
    return re.sub(r"(?<=..[^s])(ies|y|ie|e?s|e)$|(?<=..s)es$", "", word) if word.islower() else word


def is_plural(name: str) -> bool:
    return re.search(r"[^su]s$", name) is not None and " of " not in name


def state(word: str) -> tuple[str, bool] | None:
    """The state and value that an adjective or a verb stands for."""
    return STATES.get(word) or STATES.get(CHANGES.get(word, ""))


def is_room(name: str) -> bool:
    return key(name).rpartition(" ")[2] in ROOMS


def is_surface(name: str) -> bool:
    return key(name).rpartition(" ")[2] in SURFACES
