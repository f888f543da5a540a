"""The word lists of `words.toml`."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())


USUAL = {word: group.split()[0] for group in _LISTS["relatives"] for word in group.split()}
OPPOSITES = {
    word: frozenset(theirs.split())
    for pair in _LISTS["opposites"]
    for mine, theirs in (pair, pair[::-1])
    for word in mine.split()
}
ANYONE, EVERYONE, NOBODY = _words("anyone"), _words("everyone"), _words("nobody")
NARRATOR = _words("narrator")
ANYTHING, ANY_CONTAINER, LABELS = _words("anything"), _words("any_container"), _words("labels")
HERE, OUTSIDE, CUPBOARDS = _words("here"), _words("outside"), _words("cupboards")
CLEAR, CLOUDY, STAYING = _words("clear"), _words("cloudy"), _words("staying")
INNER, HUSHED = _words("inner"), _words("hushed")
SOFT, ALOUD = _words("soft"), _words("aloud")
ONESELF, TO_ONESELF = _words("oneself"), _words("to_oneself")
GREETINGS, FAREWELLS, NARRATORS = _words("greetings"), _words("farewells"), _words("narrators")
COUPLES, PASSING = _words("couples"), _words("passing")
PACKAGING, PACKAGED = _words("packaging"), _words("packaged")
LYING, LATER = _words("lying"), _words("later")
COUNTS: dict[str, int] = _LISTS["counts"]
ELSEWHERE = _words("elsewhere")
UNREAL = _words("unreal") | INNER
WALK_IN = _words("walk_in")
BELIEVING = _words("believing")
CHANNELS, MUSING = _words("channels"), _words("musing")
INTERJECTIONS = _words("interjections") | GREETINGS
ERRANDS = _words("errands")
