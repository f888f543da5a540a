"""Work out which thing, container or room each mention means."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from sallyanne.english import words
from sallyanne.english.names import Names
from sallyanne.prose import lexicon
from sallyanne.prose.frames import PRONOUNS, Mention
from sallyanne.prose.spelling import Index, Salience, head, stems

Use = Literal["item", "container", "destination", "any"]
"""What a sentence does with a thing: moves it, looks at it as a container, or puts things in it."""


def _anything(name: str) -> float:
    return 0.0


class Things:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.salience = Salience()
        self.items: dict[str, int] = {}
        """The things that have been put somewhere, with how often. The latest comes last."""
        self.containers: dict[str, None] = {}
        self.portions: set[str] = set()
        """The likes of "a packet of seeds", which say how much rather than where."""
        self.surfaces: set[str] = set()
        self.labelled: dict[str, None] = {}
        self._index, self._rooms = Index(), Index()
        self._owners: dict[str, str] = {}
        self._sentences = 0
        self._first_heard: dict[str, int] = {}
        self._guess: tuple[str, int] | None = None
        self._described: set[object] = set()
        for name in names.all("thing"):
            self.meet(name)
        for name in names.all("room"):
            self._rooms.add(name, name)

    def meet(self, name: str) -> str:
        name = self.names.learn(name, "thing")
        self._index.add(name, name)
        return name

    def hear(self, sentence: str) -> None:
        self._sentences += 1
        for stem in stems(sentence.lower()):
            self._first_heard.setdefault(stem, self._sentences)

    def guessed(self, name: str) -> None:
        """An "it" has been given a place, and this is only our guess at what it is."""
        self._guess = self._guess or (name, self._sentences)

    def guess_for(self, name: str) -> str | None:
        """The guess, if this thing has no place yet and had come up by the time of the "it"."""
        if self._guess is None or name in self.items or name in self.containers:
            return None
        guess, sentence = self._guess
        was_there = self._first_heard.get(stems(name)[-1], sentence + 1) <= sentence
        return guess if (was_there or guess == "it") and guess in self.items else None

    def corrects(self, name: str) -> str | None:
        """The wrong guess that this thing takes the place of, if it does."""
        guess = self.guess_for(name)
        if guess is not None:
            self.items[name] = self.items.pop(guess)
            self.salience.mention(guess, -9)
        if self._guess and (guess or name == self._guess[0]):
            self._guess = None
        return guess

    def first_time(self, description: object) -> bool:
        is_new = description not in self._described
        self._described.add(description)
        return is_new

    def used(self, item: str | None, container: str | None, on: bool = False) -> None:
        if on and container is not None:
            self.surfaces.add(container)
        if item is not None:
            self.items[self.meet(item)] = self.items.pop(item, 0) + 1
            self.salience.mention(item, 0.3)
        if container is not None:
            self.containers.pop(container, None)
            self.containers[self.meet(container)] = None

    def known(self, mention: Mention, use: Use = "any") -> str | None:
        text = mention.text
        if found := self._index.exact(text):
            return found
        is_new = mention.determiner in ("a", "an", "another") and use != "any"
        fitting = [] if is_new else self._overlapping(text, use)
        if fitting:
            return max(fitting, key=lambda name: (name in self.items, self.salience[name]))
        first, _, rest = text.partition(" ")
        if rest and first.lower() in lexicon.PASSING and not is_new:
            shorter = self.known(replace(mention, text=rest), use)
            if shorter and not (
                use == "destination" and first.lower() in ("open", "closed", "little")
            ):
                return shorter
        if use == "item" and not is_new and len(text) > 3:  # "The berry" is the strawberry.
            longer = (item for item in list(self.items)[:-9:-1] if item.endswith(text))
            return next(longer, None) or self._index.misspelled(text)
        return self._index.misspelled(text)

    def several(self, mention: Mention) -> list[str]:
        """The containers that "both" or "the drawers" means."""
        lately = [name for name in list(self.containers)[-8:] if name not in self.surfaces]
        noun = head(mention.text)
        if PRONOUNS.get(noun) == "they" or noun == "containers":
            return lately[-2:]
        return [n for n in lately if words.is_plural(noun) and stems(n)[-1] == stems(noun)[-1]]

    def main_item(self) -> str | None:
        """The thing that has been moved most, and of those the latest."""
        lately = reversed(list(self.items)[-12:])
        return max(lately, key=lambda n: (n not in self.containers, self.items[n]), default=None)

    def _overlapping(self, text: str, use: Use) -> list[str]:
        found = []
        for spelling, name in self._index.overlapping(text):
            same_head = stems(text)[-1] == stems(spelling)[-1]
            is_longer = len(stems(text)) > len(stems(spelling))
            # "The cookie jar" is not the cookie, and "the red box" may not be the box.
            if use == "destination":
                fits = not is_longer and (name in self.containers or name not in self.items)
                fits &= same_head or name in self.containers
            elif use == "container":
                fits = same_head or (name in self.containers and not is_longer)
            else:
                is_item = name in self.items or (use == "any" and not is_longer)
                fits = same_head or (is_item and name not in self.containers)
            if fits:
                found.append(name)
        return found

    def named(self, mention: Mention, use: Use, owner: str | None = None) -> str:
        text, noun = mention.text, head(mention.text)
        if noun in ("one", "ones") and self.containers:
            text = text.removesuffix(noun) + head(next(reversed(self.containers)))
            mention = Mention(text, mention.sort, determiner=mention.determiner)
        name = self.known(mention, use)
        is_definite = mention.determiner not in ("", "a", "an", "another", "some")
        if name is None and is_definite:
            is_vague = noun in lexicon.ANY_CONTAINER | lexicon.LABELS
            if is_vague and self.labelled and use != "destination":
                name = next(reversed(self.labelled))
            elif (use == "item" and noun in lexicon.ANYTHING and self.items) or (
                use == "container" and noun in lexicon.ANY_CONTAINER | lexicon.LABELS
            ):
                name = self.pronoun(Mention("it", "thing"), use)
        is_another = use == "destination" and name in self.containers
        if name and is_another and owner and self._owners.get(name, owner) != owner:
            name = self.meet(_theirs(name, owner))
        elif name and is_another and mention.determiner == "another":
            name = self.meet(f"other {name}")
        name = name or self.meet(text)
        if owner:
            self._owners.setdefault(name, owner)
        return name

    def owned(self, text: str, owner: str | None) -> str | None:
        """That person's own, where two people each have one."""
        return owner and self._index.exact(_theirs(text, owner))

    def known_room(self, text: str) -> str | None:
        return self._rooms.exact(text)

    def pronoun(
        self, mention: Mention, use: Use, fit: Callable[[str], float] = _anything
    ) -> str | None:
        many = PRONOUNS.get(mention.text.lower()) == "they"

        def score(name: str) -> float:
            is_container = name in self.containers
            total = self.salience[name] + fit(name) - 0.8 * (words.is_plural(name) != many)
            total -= 2.5 * (name in self.surfaces and use != "destination")
            if use == "item":
                return total + 1.2 * (name in self.items and not is_container) - is_container
            is_item = name in self.items and not is_container
            return total if use == "any" else total + 1.0 * is_container - 1.0 * is_item

        lately = [*self.salience, *list(self.items)[-4:], *list(self.containers)[-4:]]
        best = max(lately, key=score, default=None)
        return best if best is not None and score(best) > -4 else None

    def is_room(self, mention: Mention, *, for_people: bool) -> bool:
        """Whether a place is one that people are in, rather than a container."""
        if mention.is_pronoun:
            return False
        if self._rooms.exact(mention.text):
            return True
        if self._index.exact(mention.text) in self.containers:
            return for_people and mention.sort == "room"
        if for_people and head(mention.text) in lexicon.WALK_IN:
            return True
        if words.is_room(mention.text) or head(mention.text) in lexicon.HERE:
            return True
        return mention.sort == "room" and (
            for_people or head(mention.text) not in lexicon.CUPBOARDS
        )

    def room(self, mention: Mention) -> str | None:
        """The room's name, or None for "the room", which is wherever the scene is."""
        text = mention.text
        if found := self._rooms.exact(text):
            return found
        if mention.is_pronoun or words.key(text) in lexicon.HERE | lexicon.OUTSIDE:
            return None
        same = [
            name
            for spelling, name in self._rooms.overlapping(text)
            if stems(spelling)[-1] == stems(text)[-1] and head(text) != "room"
        ]
        return same[-1] if len(set(same)) == 1 else self._rooms.misspelled(text) or self.enter(text)

    def enter(self, room: str) -> str:
        room = self.names.learn(room, "room")
        self._rooms.add(room, room)
        return room


def _theirs(name: str, owner: str) -> str:
    return f"narrator's {name}" if owner == "I" else f"{owner}'s {name}"
