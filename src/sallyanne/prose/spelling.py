"""Find the name that a noun phrase means, when it is not spelled quite the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from sallyanne.english.words import key, singular
from sallyanne.prose.lexicon import USUAL


@lru_cache(maxsize=1 << 14)
def stems(name: str) -> tuple[str, ...]:
    """Its words, without accents, plurals or doubled letters, and with "mum" as "mother"."""
    plain = unicodedata.normalize("NFKD", key(name) if " " in name else name.lower())
    words = re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))
    words = [singular(USUAL.get(word, word)) for word in words if word != "of"]
    return tuple(re.sub(r"(\D)\1", r"\1", w) if len(w) > 3 else w for w in words) or (name,)


def head(name: str) -> str:
    """Its last word."""
    return key(name).rpartition(" ")[2]


class Index:
    """Names, by the words in them."""

    def __init__(self) -> None:
        self._exact: dict[tuple[str, ...], str] = {}
        self._with_word: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def add(self, spelling: str, name: str) -> None:
        self._exact.setdefault(stems(spelling), name)
        for stem in stems(spelling):
            self._with_word[stem][spelling] = name

    def exact(self, text: str) -> str | None:
        return self._exact.get(stems(text))

    def overlapping(self, text: str) -> Iterator[tuple[str, str]]:
        """The spellings, with their names, that hold all its words or are held in it."""
        words = set(stems(text))
        sharing = {k: v for stem in stems(text) for k, v in self._with_word.get(stem, {}).items()}
        for spelling, name in sharing.items():
            if words <= set(stems(spelling)) or words >= set(stems(spelling)):
                yield spelling, name

    def misspelled(self, text: str) -> str | None:
        """A name with two neighbouring letters swapped. Ella and Bella are two people."""
        mine = " ".join(stems(text))
        swaps = (mine[:n] + mine[n + 1] + mine[n] + mine[n + 2 :] for n in range(1, len(mine) - 1))
        found = (self._exact.get(tuple(swap.split())) for swap in swaps if len(mine) > 4)
        return next(filter(None, found), None)


class Salience:
    """How much each name is in the reader's mind. A mention fades by the sentence."""

    _FADE = 0.55
    _KEPT = 24

    def __init__(self) -> None:
        self._scores: dict[str, float] = {}

    def __getitem__(self, name: str) -> float:
        return self._scores.get(name, 0.0)

    def __iter__(self) -> Iterator[str]:
        """The names that were mentioned last, the latest first."""
        return reversed(self._scores)

    def mention(self, name: str, weight: float) -> None:
        self._scores[name] = min(self._scores.pop(name, 0.0) + weight, 1.3 * max(weight, 1.0))
        if len(self._scores) > self._KEPT:
            del self._scores[next(iter(self._scores))]

    def fade(self) -> None:
        for name in self._scores:
            self._scores[name] *= self._FADE
