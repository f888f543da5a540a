"""Topics and their values in plain sentences: which are beyond doubt, and how each is spelled."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from sallyanne.english import words
from sallyanne.errors import UnreadableError

Known = Mapping[str, Collection[str | None]]
"""For each topic, its values."""

_ASPECT = re.compile(r"^(?:time|day|date|price|cost) of the | (?:time|day|date|price|cost)$")
_OWNER = re.compile(r" (?:of|for|to) the .*")
_DIGITS = {word: str(n) for n, word in enumerate(words.VALUES["counting"].split("|"))}


@cache
def _sort(name: str) -> re.Pattern[str]:
    form = words.VALUES[name]
    while "<" in form:
        form = re.sub(r"<(\w+)>", lambda part: f"(?:{words.VALUES[part[1]]})", form)
    return re.compile(form, re.IGNORECASE)


def is_a(sort: str, text: str) -> bool:
    """Whether the text fits that entry of `[values]` in `words.toml`."""
    return _sort(sort).fullmatch(text) is not None


def is_time(text: str | None) -> bool:
    """Bare digits may as well be a room or a platform."""
    return text is not None and is_a("moment", text) and not text.isdigit()


def is_plain(topic: str, value: str | None, link: str) -> bool:
    """Whether a sentence that links the two can only be giving the topic that value."""
    name = _OWNER.sub("", topic.lower()).split()[1:]
    if any(word in words.GRAMMAR or is_a("doubtful", word) for word in name):
        return False
    if value is None:
        return is_a("worded", name[-1]) or is_a("counted", name[-1])
    if link:
        return is_a({"at": "clock", "on": "day"}.get(link, "moment"), value)
    if is_a("literal", value):
        return True
    if is_a("named", name[-1]) and value.istitle() and words.key(value) not in words.GRAMMAR:
        return True
    is_word = value.isalnum() and value.lower() not in words.GRAMMAR and not is_a("remark", value)
    return is_word and is_a("worded", name[-1])


def topic_in(known: Known, phrase: str) -> str | None:
    """The topic that a phrase means: "the code" may be the door code, or the code for the safe."""
    wanted = words.key(phrase).removeprefix("new ")
    keys = {topic: words.key(topic) for topic in known}
    for fits in (
        lambda key: key == wanted,
        lambda key: _ASPECT.sub("", key) == wanted or key == _ASPECT.sub("", wanted),
        lambda key: f" {_OWNER.sub('', key)}".endswith(f" {wanted}"),
    ):
        found = [topic for topic, key in keys.items() if fits(key)]
        if found[1:]:
            raise UnreadableError(f"{phrase!r} could be the {' or the '.join(found)}. Say which.")
        if found:
            return found[0]
    return None


def value_in(values: Collection[str | None], text: str) -> str:
    """The story's spelling of a value, so that "8" is "eight", and "5" is "5 pounds"."""
    text = text.strip('"')
    wanted, keys = _key(text), {value: _key(value) for value in values if value}
    same = [value for value, key in keys.items() if key == wanted]
    near = [value for value, key in keys.items() if _lacks_only_a_unit(wanted, key)]
    return same[0] if same else near[0] if len(near) == 1 else text


def _key(value: str) -> list[str]:
    parts = re.findall(r"\d+(?:[.:]\d+)*|[^\W\d]+|[^\w\s.,']", value.casefold().replace(",", ""))
    parts = [_DIGITS.get(part, part.removesuffix(":00")) for part in parts]
    if parts[1:] and parts[0] in words.CURRENCIES:
        parts = [*parts[1:], words.CURRENCIES[parts[0]]]
    return [words.singular(part) for part in parts if part not in ("o", "clock")]


def _lacks_only_a_unit(one: list[str], other: list[str]) -> bool:
    short, long = sorted((one, other), key=len)
    is_number = len(short) == 1 and short[0][0].isdigit()
    return is_number and long[:1] == short and is_a("suffix", "".join(long[1:]))
