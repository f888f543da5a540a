"""Fill the slots of a phrasing with names and noun phrases from the word lists."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

_PHRASE_LISTS = ("openers", "closers", "asides", "verbs")
_PRONOUNS = {
    "woman": ("she", "her", "her"),
    "man": ("he", "him", "his"),
    "group": ("they", "them", "their"),
    "I": ("I", "me", "my"),
    "you": ("you", "you", "your"),
}
_GENDERS = {"woman": "women", "man": "men"}
_PARTS = ("handled", "rimmed", "topped", "lined", "bound", "plated", "coloured", "framed", "edged")
_OWNERS = ("her", "her", "his", "his", "my", "their", "our", "her", "his", "her own", "his own")
SORTS = {"s": "surface", "t": "surface", "w": "state", "G": "group"}
SORTS |= dict.fromkeys("rqp", "room") | dict.fromkeys("ABCD", "person")


@dataclass
class Referent:
    """Whom or what one letter stands for."""

    phrase: str
    """With its determiner. Empty for someone who is only ever a pronoun."""
    sort: str
    pronouns: tuple[str, str, str] = ("it", "it", "its")
    also: str = ""
    """A second name for it, as in "her brother Tom"."""
    members: tuple["Referent", ...] = ()


class Fillers:
    def __init__(self, folder: Path) -> None:
        self.lists = {
            path.stem: [
                entry.strip()
                for entry in re.split(
                    "\n" if path.stem in _PHRASE_LISTS else "[,\n]", path.read_text("utf-8")
                )
                if entry.strip()
            ]
            for path in sorted(folder.glob("*.txt"))
        }
        self._past = {entry.split()[0]: entry.split()[1] for entry in self.lists["verbs"]}

    def inflect(self, verb: str, tense: str) -> str:
        """In the `past`, the `present`, or with no ending, as a learner may leave it."""
        verb = verb.lower()
        if verb in ("be", "have"):
            return {"be": ("was", "is"), "have": ("had", "has")}[verb][tense != "past"]
        stem = verb[:-1] + "ie" if re.search("[^aeiou]y$", verb) else verb
        if tense == "past":
            return self._past.get(verb) or stem.removesuffix("e") + "ed"
        if tense == "present":
            return stem + ("es" if re.search("(s|sh|ch|x|z|[^o]o)$", stem) else "s")
        return verb

    def pick(self, rng: Random, name: str) -> str:
        return rng.choice(self.lists[name])

    def referent(self, rng: Random, letter: str) -> Referent:
        if letter == "G" or (letter == "A" and rng.random() < 0.04):
            return self._group(rng)
        if letter.isupper():
            return self._person(rng)
        if letter in "mn":
            return Referent(self.pick(rng, "things" if rng.random() < 0.2 else "stuff"), "thing")
        if letter == "p" and rng.random() < 0.8:
            return Referent(self.pick(rng, "destinations"), "room")
        if letter in "rqp":
            general = rng.random() < 0.08
            noun = rng.choice(("room", "room", "house")) if general else self.pick(rng, "rooms")
            return Referent(f"{self._determiner(rng, 0.08)} {noun}", "room")
        return self._object(rng, letter)

    def literal(self, rng: Random, letter: str, phrase: str) -> Referent:
        sort, head = SORTS.get(letter, "thing"), phrase.split()[-1].lower()
        if not letter.isupper():
            return Referent(phrase, sort)
        for key, forms in _PRONOUNS.items():
            if head in map(str.lower, forms):
                return Referent(phrase, key if key in (*_GENDERS, "group") else sort, forms)
        for gender, plural in _GENDERS.items():
            names = (name for kind in ("", "roles-", "kin-") for name in self.lists[kind + plural])
            if head in map(str.lower, names):
                return Referent(phrase, gender, _PRONOUNS[gender])
        return Referent(phrase, sort, _PRONOUNS[sort if letter == "G" else rng.choice([*_GENDERS])])

    def _object(self, rng: Random, letter: str) -> Referent:
        source = "surfaces" if letter in "st" else "containers" if letter in "cde" else "things"
        if source == "things":
            source = rng.choices(("things", "plurals", "stuff", "containers"), (66, 16, 10, 8))[0]
        elif source == "containers":
            source = rng.choices(("containers", "things", "surfaces", "rooms"), (89, 4, 4, 3))[0]
        noun = self.pick(rng, source)
        if source == "rooms":
            return Referent(f"the {noun}", "room")
        for chance in (0.25, 0.04):
            if rng.random() < chance:
                noun = f"{self.pick(rng, 'adjectives')} {noun}"
        roll = rng.random()
        if roll < 0.02:
            noun = noun.replace(" ", "_")
        elif roll < 0.04:
            noun = f"{noun} {rng.choice('ABKMXYZ123')}"
        elif roll > 0.93 and source in ("things", "plurals", "containers"):
            noun = (
                f"{self.pick(rng, rng.choice(('things', 'stuff'))).split()[-1]} {noun.split()[-1]}"
            )
        elif roll > 0.91:
            material = self.pick(rng, "adjectives").split()[-1]
            noun = f"{material}-{rng.choice(_PARTS)} {noun}"
        elif roll < 0.08 and letter in "xyz":
            measure = rng.choice(("pair", "set", "bar", "piece", "bunch", "slice", "pack", "bag"))
            noun = f"{measure} of {self.pick(rng, 'stuff')}"
        many = source in ("plurals", "stuff") and noun.endswith("s")
        return Referent(
            f"{self._determiner(rng, 0.25)} {noun}",
            "surface" if source == "surfaces" else "thing",
            _PRONOUNS["group"] if many else ("it", "it", "its"),
        )

    def _determiner(self, rng: Random, owned: float) -> str:
        if rng.random() >= owned:
            return "the" if rng.random() < 0.9 else "a"
        owner = self.pick(rng, rng.choice(("women", "men")))
        return rng.choice(_OWNERS) if rng.random() < 0.8 else f"{owner}'s"

    def _person(self, rng: Random) -> Referent:
        gender = rng.choice([*_GENDERS])
        plural, pronouns = _GENDERS[gender], _PRONOUNS[gender]
        name = self.pick(rng, plural)
        style = rng.choices(
            ("name", "unisex", "surname", "role", "kin", "both", "pronoun", "I", "letter"),
            (50, 6, 6, 13, 7, 4, 10, 3, 1),
        )[0]
        match style:
            case "unisex":
                return Referent(self.pick(rng, "unisex"), "person", pronouns)
            case "letter":
                return Referent(rng.choice("ABCDPQ"), "person", pronouns)
            case "surname":
                titles = ("Mrs.", "Ms", "Aunt", "Miss") if gender == "woman" else ("Mr.", "Uncle")
                first = rng.choice((name, name, *titles, "Dr.", "Captain"))
                sort = "person" if first in ("Dr.", "Captain") else gender
                return Referent(f"{first} {self.pick(rng, 'surnames')}", sort, pronouns)
            case "role" | "kin" | "both":
                source = "roles" if style == "role" else "kin"
                gendered = rng.random() < (0.3 if style == "role" else 0.75)
                noun = self.pick(rng, f"{source}-{plural}" if gendered else source)
                owner = self._determiner(rng, 0 if style == "role" else 1)
                phrase = noun if style == "kin" and rng.random() < 0.3 else f"{owner} {noun}"
                sort = gender if gendered or style == "both" else "person"
                return Referent(phrase, sort, pronouns, name if style == "both" else "")
            case "pronoun":
                return Referent("", gender, pronouns)
            case "I":
                return Referent("", "person", _PRONOUNS["I"])
        return Referent(name, gender, pronouns)

    def _group(self, rng: Random) -> Referent:
        roll, they = rng.random(), _PRONOUNS["group"]
        if roll < 0.5:
            people = tuple(self._person(rng) for _ in range(rng.choice((2, 2, 2, 3, 4))))
            return Referent("", "group", they, members=people)
        if roll < 0.75:
            return Referent("", "group", they if rng.random() < 0.85 else ("we", "us", "our"))
        everyone = ("everyone", "everybody", "both", "the others", "the two", "the pair")
        phrase = rng.choice(everyone) if roll < 0.85 else f"the {self.pick(rng, 'groups')}"
        return Referent(phrase, "group", they)
