"""Work out whom each mention of a person means."""

from collections.abc import Callable, Collection

from sallyanne.english.names import Names
from sallyanne.prose import lexicon
from sallyanne.prose.frames import PRONOUNS, Mention
from sallyanne.prose.spelling import Index, Salience, head, stems

NARRATOR = "I"
_LEANS = {"woman": 1, "man": -1}
_GENDERS = {"she": "woman", "he": "man", "her": "woman", "his": "man"}

Preference = Callable[[str], float]
"""How well each person would fit the event that a pronoun is part of."""


def _anyone(name: str) -> float:
    return 0.0


class People:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.salience = Salience()
        self._index = Index()
        self._leans: dict[str, list[float]] = {}
        """The sum and the count of the signs of each person's gender, as in `Mention.lean`."""
        self._roles: dict[str, tuple[str, str]] = {}
        """For "her daughter", the word "daughter" and whose she is."""
        self._surely_gendered: set[str] = set()
        self._group: tuple[str, ...] = ()
        self._we: tuple[str, ...] = ()
        for name in names.all("person"):
            self.meet(name)

    def meet(self, name: str, weight: float = 0.0) -> str:
        name = self.names.learn(name, "person")
        self._index.add(name, name)
        self.salience.mention(name, weight)
        return name

    def together(self, people: tuple[str, ...]) -> None:
        if len(people) > 1:
            self._group = people

    def known(self, mention: Mention) -> str | None:
        """The person of that name or role, if the story has one."""
        text = mention.text
        if found := self._index.exact(text):
            return found
        if head(text) in lexicon.NARRATOR and NARRATOR in self.names:
            return NARRATOR
        head_word = text.rpartition(" ")[2]
        overlapping = {
            name
            for spelling, name in self._index.overlapping(text)
            if self._suits(name, mention.sort) or (text.istitle() and spelling.istitle())
            if text.istitle() or spelling.istitle() or stems(text)[-1] == stems(spelling)[-1]
            if "-" not in head_word or "-" in spelling  # The sous-chef is not the chef.
        }
        if overlapping and mention.determiner not in ("a", "an", "another"):
            return max(sorted(overlapping), key=self.salience.__getitem__)
        return self._index.misspelled(text) or self._by_relation(mention)

    def named(self, mention: Mention, alias: Mention | None = None) -> str:
        """Meet someone by name or role. An `alias` is the other half of "her brother Tom"."""
        both = [mention] if alias is None else [mention, alias]
        both.sort(key=lambda each: not each.text.istitle() or bool(each.determiner))
        name = next(filter(None, map(self.known, both)), None)
        name = name or (None if alias else self.described(mention)) or self.meet(both[0].text)
        for each in both:
            if head(each.text) not in lexicon.ANYONE:
                self._index.add(each.text, name)
            self._note(name, each.lean, 3 if each.text.islower() else 1)
            if each.text.islower() and abs(each.lean) > 0.9:
                self._surely_gendered.add(name)
            if owner := self.owner(each.determiner, but=name):
                self._roles.setdefault(name, (_usual(each.text), owner))
        return name

    def described(self, mention: Mention) -> str | None:
        """ "The boy" is one whom the story has named."""
        if mention.determiner != "the" or head(mention.text) not in lexicon.ANYONE:
            return None
        return self._best(mention.sort, lambda who: 0 if who.istitle() else -9)[0]

    def groups(self) -> list[str]:
        """The likes of "the twins", who act as one, the most salient first."""
        ranked = sorted(self.salience, key=self.salience.__getitem__, reverse=True)
        return [name for name in ranked if name.islower() and name.endswith(("s", "en"))]

    def owner(self, determiner: str, but: str | None = None, near: str | None = None) -> str | None:
        """Whose it is, for "her", "my" or "Ann's"."""
        if determiner.endswith("'s"):
            return self._index.exact(determiner[:-2])
        if determiner == "my":
            return NARRATOR
        if determiner not in _GENDERS:
            return None
        fit = {but: -9.0, near: 3.0}
        return self._best(_GENDERS[determiner], lambda name: fit.get(name, 0.0))[0]

    def pronoun(self, mention: Mention, fit: Preference = _anyone) -> tuple[str | None, float]:
        """Whom "he" or "she" means, and by what margin."""
        return self._best(_GENDERS.get(PRONOUNS[mention.text.lower()], "person"), fit)

    def confirm(self, name: str, mention: Mention) -> None:
        """A pronoun tells us the gender of a name that we could not place."""
        if gender := _GENDERS.get(PRONOUNS.get(mention.text.lower(), "")):
            self._note(name, _LEANS[gender], 2)

    def has_gender(self, name: str) -> bool:
        return name in self._leans

    def _note(self, name: str, lean: float, weight: int) -> None:
        if abs(lean) > 0.2:
            total = self._leans.setdefault(name, [0.0, 0.0])
            total[:] = total[0] + weight * lean, total[1] + weight

    def _agreement(self, name: str, gender: str) -> float:
        total, count = self._leans.get(name, (0.0, 1.0))
        return _LEANS.get(gender, 0) * total / count

    def several(self, mention: Mention, present: Collection[str]) -> tuple[str, ...]:
        """Whom "they", "we", "everyone" or "the two sisters" means. Empty if they are new."""
        meaning = PRONOUNS.get(mention.text.lower())
        ranked = sorted(self.salience, key=self.salience.__getitem__, reverse=True)
        if head(mention.text) in lexicon.EVERYONE:
            return tuple(present)
        if meaning == "we":
            if NARRATOR in self._group or not self._we:
                others = self._group if NARRATOR in self._group else ranked
                self._we = (self.meet(NARRATOR), *[name for name in others if name != NARRATOR][:2])
            return self._we
        return self.group(mention)

    def group(self, mention: Mention) -> tuple[str, ...]:
        ranked = sorted(self.salience, key=self.salience.__getitem__, reverse=True)
        ranked.sort(key=lambda name: not name.istitle() and name != NARRATOR)
        two = tuple([name for name in ranked if name != NARRATOR or len(ranked) < 3][:2])
        if count := lexicon.COUNTS.get(head(mention.text)):
            return tuple(ranked[:count]) if len(ranked) >= count else ()
        if mention.is_pronoun or not lexicon.COUPLES.isdisjoint(mention.text.lower().split()):
            return self._group or tuple(self.groups()[:1]) or (two if two[1:] else ())
        if self.known(mention) or mention.determiner != "the":
            return ()
        return self._group or (two if two[1:] and all(name.istitle() for name in two) else ())

    def _best(self, gender: str, fit: Preference) -> tuple[str | None, float]:
        scores = sorted(
            (
                (self.salience[name] + fit(name) + self._gender_score(name, gender), -order, name)
                for order, name in enumerate(self.salience)
                if name != NARRATOR
            ),
            reverse=True,
        )
        if not scores or scores[0][0] < -4:
            return None, 0.0
        return scores[0][2], scores[0][0] - scores[1][0] if scores[1:] else 9.0

    def _gender_score(self, name: str, gender: str) -> float:
        """The tagger's guess at a name's gender counts for much, but can be outweighed."""
        agreement = self._agreement(name, gender)
        weight = 7.0 if name in self._surely_gendered else 3.5
        return weight * agreement if agreement < -0.1 else 0.25 * (agreement - (gender in _LEANS))

    def _suits(self, name: str, sort: str) -> bool:
        return self._agreement(name, sort) > -0.5

    def _by_relation(self, mention: Mention) -> str | None:
        for name, (role, owner) in self._roles.items():
            is_theirs = self.owner(mention.determiner, near=name) == name
            is_opposite = _usual(mention.text) in lexicon.OPPOSITES.get(role, ())
            if is_opposite and is_theirs and self._suits(owner, mention.sort):
                return owner
        return None


def _usual(role: str) -> str:
    return str(lexicon.USUAL.get(head(role), head(role)))
