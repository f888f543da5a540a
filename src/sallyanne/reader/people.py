"""Where a text names each person. Pronouns and descriptions are left to the network."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

FIRST_PERSON = re.compile(r"\b(?:I|i|[Mm]e|[Mm]y|[Mm]yself|[Ii]m)\b")
_NARRATED = {"I": FIRST_PERSON, "you": re.compile(r"\b[Yy]ou(?:r|rself)?\b")}
_OWNER = re.compile(r"^(?:(?:the|an?|his|her|their|my|our|your|its) |.*'s )+(?=\S)", re.I)
_TITLE = re.compile(
    r"(?:Mrs?|Ms|Miss|Dr|Doctor|Sir|Lady|Lord|Aunt|Uncle|Captain|Professor|Old|Little|The)\.?"
)
_QUOTED = re.compile(r'"[^"]*"')


def core(mention: str) -> str:
    """A person's name in the story: "guard" for "the guard", and "I" for "me"."""
    pronoun = next((name for name, forms in _NARRATED.items() if forms.fullmatch(mention)), None)
    return pronoun or _OWNER.sub("", mention).removesuffix("'s")


def is_new(name: str, people: Sequence[str]) -> bool:
    """ "Ruth" and "Grandma Ruth" are one person, but "Mr Pell" and "Mrs Pell" are two."""
    words = set(name.lower().split())
    others = (set(core(person).lower().split()) for person in people)
    return not any(words <= other or other <= words for other in others)


def named(text: str, people: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """The start and end of each name in the text, and whose it is."""
    names = [core(person) for person in people]
    uses = Counter(word for name in names for word in name.split())
    for person, name in enumerate(names):
        if name in _NARRATED:
            unquoted = _QUOTED.sub(lambda quote: " " * len(quote[0]), text)
            yield from ((*found.span(), person) for found in _NARRATED[name].finditer(unquoted))
            continue
        own = [w for w in name.split() if uses[w] == 1 and w.istitle() and not _TITLE.fullmatch(w)]
        forms = "|".join(map(re.escape, dict.fromkeys([name, *own])))
        # Where a text has capitals, they tell Mark from a mark.
        ignores_case = name.islower() or (text[1:].islower() and name not in ("Will", "May"))
        for found in re.finditer(rf"(?<!\w)(?:{forms})(?!\w)", text, re.I if ignores_case else 0):
            yield *found.span(), person
