"""Match text against the forms in `patterns.toml`."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from sallyanne.english import topics, words
from sallyanne.english.cues import Sieve

_FORMS = words.load("patterns.toml")
# If "and" could be a word of a name, a long list could be split in exponentially many ways.
_WORD = r"(?!and )[^\W_][\w'-]*+\.?+"
_PHRASE = rf"\"?{_WORD}(?: {_WORD}){{0,4}}?\"?"
_LIST = rf"{_PHRASE}(?:(?:,? and |, ){_PHRASE})*?"
_OWNER = rf" (?:of|for|to) the {_PHRASE}"
_VALUE = r'"[^"]{1,60}"|(?!(?:in|the|an?|at|on|not|now) )[^ "]+(?: [^ "]+){0,2}?'
_LONGEST = 2000
"""Longer text fits no form but by a fluke, and would be slow to try."""
_SINGLE = ("person", "thing", "container", "room", "source", "place", "subject", "topic", "seen")
_SEVERAL = ("people", "to", "secret", "distracted", "subjects")
_NAME_SLOTS = frozenset(_SINGLE + _SEVERAL)
_PLACES = ("container", "room", "source", "place")
_SLOTS = {
    **dict.fromkeys(_SINGLE, _PHRASE),
    **dict.fromkeys(_SEVERAL, _LIST),
    **dict.fromkeys(("fact", "rest", "event"), ".+?"),
    "prep": "(?:back )?(?:in|inside|into|on|onto|to|at|with)",
    "state": f"(?:not )?(?:{'|'.join(words.STATES)})",
    "change": "|".join(words.CHANGES),
    "mark": "|".join(words.MARKS),
    "number": r"\d{1,9}",
    "who": _PHRASE,
    "other": _PHRASE,
    "about": rf"(?:the|{_WORD}(?<='s)) {_WORD}(?: {_WORD}){{0,2}}?(?:{_OWNER})??",
    "value": _VALUE,
    "old": _VALUE,
    "tail": "(?: .+)?",
    **_FORMS["slots"],
}
_SLOT = re.compile(r"\{(\w+)\}")
_PRONOUNS = ("he", "she", "they", "him", "her", "them", "i", "me", "you")
_LINKS = re.compile(
    r"(?:(?:and )?then|later|next|meanwhile|finally|afterwards?|after that)[,:]? "
    r"|(?:story|scene|setting|context|setup|background|situation|scenario|premise): ",
    re.I,
)


class Name(NamedTuple):
    text: str
    bare: bool
    """Whether it came without an article, as people's names do."""
    owned: bool
    """Whether it came with "his" or "her", so that two people may each have one."""


class Match(NamedTuple):
    kind: str
    names: dict[str, tuple[Name, ...]]
    text: dict[str, str]
    """The slots that hold no names."""


@lru_cache(maxsize=1 << 14)
def match(table: str, text: str) -> Match | None:
    """The first form of a table that fits the text."""
    if len(text) > _LONGEST and table not in ("first_thinker", "thinkers", "times"):
        return None
    forms, sieve = _forms(table)
    for index in sieve(text):
        kind, form = forms[index]
        if found := _compiled(form).fullmatch(text):
            result = Match(kind, {}, {})
            for slot, value in found.groupdict().items():
                if value is None:
                    continue
                if slot not in _NAME_SLOTS:
                    result.text[slot] = value
                elif names := _names(slot, value):
                    result.names[slot] = names
                else:
                    break
            else:
                if not result.text or _is_sound(result.text):
                    return result
    return None


def _is_sound(slots: dict[str, str]) -> bool:
    for slot in ("who", "other"):
        if slot in slots and not (slots[slot].lower() in _PRONOUNS or _names(slot, slots[slot])):
            return False
    if "about" not in slots or slots.keys().isdisjoint(("value", "changed")):
        return True
    values = [slots.get("value"), *([slots["old"]] if "old" in slots else [])]
    link = slots.get("link", "").strip().lower() or slots.get("shifted", "")
    return all(topics.is_plain(slots["about"], value, link) for value in values)


@lru_cache(maxsize=1 << 15)
def match_sentence(sentence: str) -> Match | None:
    if sentence.endswith("?"):
        return None
    text = sentence.rstrip(".! ")
    if text.endswith(('."', '!"')):
        text = text[:-2] + '"'
    link = _LINKS.match(text)
    text = text[link.end() :] if link else text
    if (manner := match("manners", text)) and (form := match("sentences", manner.text["event"])):
        return Match(form.kind, form.names | manner.names, form.text | manner.text)
    return match("sentences", text)


@cache
def _forms(table: str) -> tuple[list[tuple[str, str]], Sieve]:
    def expand(form: str) -> str:
        return re.sub(r"<(\w+)>", lambda verb: f"({expand(_FORMS['verbs'][verb[1]])})", form)

    def spelled(slot: re.Match[str]) -> str:
        return f"({_FORMS['slots'][slot[1]]})" if slot[1] in _FORMS["slots"] else slot[0]

    forms = [(kind, expand(form)) for kind, forms in _FORMS[table].items() for form in forms]
    return forms, Sieve([_SLOT.sub(spelled, form) for _, form in forms])


@cache
def _compiled(form: str) -> re.Pattern[str]:
    filled = _SLOT.sub(lambda slot: f"(?P<{slot[1]}>{_SLOTS[slot[1]]})", form)
    return re.compile(filled, re.IGNORECASE)


@lru_cache(maxsize=1 << 14)
def _names(slot: str, text: str) -> tuple[Name, ...]:
    """The names in a slot, or none if any of them is more than a name."""
    names = []
    for phrase in re.split(r",? and |, ", text, flags=re.IGNORECASE):
        parts = phrase.strip('"').split()
        bare = len(parts) == 1 or parts[0].lower() not in words.DETERMINERS
        owned = not bare and parts[0].lower() in ("his", "her")
        parts = parts if bare else parts[1:]
        # "In trouble" and "to bed" name no place.
        is_idiom = slot in _PLACES and bare and phrase.islower() and not words.is_room(phrase)
        # "A bus" and "the bath" are things. "Took a bus" and "took a bath" move nothing.
        is_idiom |= parts[-1:] != [] and parts[-1] in words.IDIOMS and phrase[:4].lower() != "the "
        if is_idiom or not _is_name(parts, bare):
            return ()
        names.append(Name(" ".join(parts), bare, owned))
    return tuple(names) if slot in _SEVERAL or len(names) == 1 else ()


def _is_name(parts: list[str], bare: bool) -> bool:
    if not parts or "of" in (parts[0], parts[-1]):
        return False
    if parts[1:] and (parts[-1] in words.STATES or parts[-1] in ("empty", "full")):
        return False  # "Left the box open."
    for index, word in enumerate(parts):
        lowered = word.lower()
        initial = bare and len(parts) == 1 and word == "A"
        if lowered in words.GRAMMAR and not initial:
            return False
        is_adverb = lowered.endswith("ly") and lowered not in words.NOT_ADVERBS
        if is_adverb and len(parts) > 1 and (word.islower() if index else bare):
            return False
    # "Mary Jane" is a name, and so is "Mary's bag". "Mary tried" is not.
    proper = bare and parts[0][0].isupper() and "'" not in parts[0]
    return not proper or all(word[0].isupper() or word.isdigit() for word in parts)
