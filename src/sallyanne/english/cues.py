"""Rule out most regular expressions by a text's words, which spares compiling and trying them."""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_

_LOOSE = re.compile(r"\{\w+\}|\\.|\[[^]]*\]|[a-z](?=[?*])")
_INNERMOST = re.compile(r"\(([^()]*)\)([?*{]?)")
_CUE = re.compile(r"[a-z/]+")


class Sieve:
    """Each cue has a bit. A form needs all of its own, and a word supplies those that it holds."""

    def __init__(self, forms: Sequence[str]) -> None:
        bits: dict[str, int] = {}
        self._needs = [
            sum({bits.setdefault(cue, 1 << len(bits)) for cue in _cues(form)}) for form in forms
        ]
        self._bits: dict[str, int] = {}
        for cue, bit in bits.items():
            for letters in cue.split("/"):
                self._bits[letters] = self._bits.get(letters, 0) | bit
        self._supplied = lru_cache(1 << 12)(self._supply)
        self._met = lru_cache(1 << 10)(self._meet)

    def __call__(self, text: str) -> list[int]:
        """The indexes of the forms that may fit."""
        return self._met(reduce(or_, map(self._supplied, text.lower().split()), 0))

    def _supply(self, word: str) -> int:
        return reduce(or_, map(self._bits.__getitem__, filter(word.__contains__, self._bits)), 0)

    def _meet(self, supplied: int) -> list[int]:
        return [index for index, needs in enumerate(self._needs) if needs & supplied == needs]


def _cues(form: str) -> list[str]:
    """Runs of letters that any match holds. "went/goe" means one or the other."""
    form, groups = _LOOSE.sub(" ", form).replace("(?:", "("), 1
    while groups:
        form, groups = _INNERMOST.subn(_either, form)
    return [] if "|" in form else _CUE.findall(form)


def _either(group: re.Match[str]) -> str:
    if group[2] or group[1].startswith("?"):
        return " "
    best = [max(_CUE.findall(each), key=_rarity, default="") for each in group[1].split("|")]
    return f" {'/'.join(best)} " if all(best) else " "


def _rarity(cue: str) -> int:
    return 0 if cue == "the" else min(map(len, cue.split("/")))
