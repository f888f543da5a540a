"""Word one beat of a story: fill a phrasing's slots, and mark its mentions and events."""

import re
from dataclasses import dataclass
from random import Random

from training.composing.phrasings import beats, choose, inflect, words

ROLES = {
    "arrive": ("who", "to"),
    "leave": ("who", "to"),
    "sleep": ("who",),
    "wake": ("who",),
    "place": ("what", "to"),
    "move": ("who", "what", "to"),
    "take": ("who", "what"),
    "look": ("who", "what"),
    "label": ("what", "to"),
    "state": ("who", "what", "to"),
    "claim": ("who", "what", "to"),
}
_PRONOUNS = {
    "women": {"he": "she", "him": "her", "his": "her", "self": "herself"},
    "men": {"he": "he", "him": "him", "his": "his", "self": "himself"},
}
_SLOT = re.compile(r"\{(\w+)(?:\.(\w+))?\}")
_MARK = re.compile(r"\[([^]:]*): ([^]]*)\]")
_TRIGGER = "\0"
_BARE = {"m", "n", "p", "w"}
"""The slots that take no determiner."""


@dataclass(frozen=True, slots=True)
class Person:
    name: str
    gender: str
    number: int
    """Their position in the story's list of people, from 1."""


Filler = Person | tuple[Person, ...] | str


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    events: tuple[str, ...]
    """Each as `TRIGGER: KIND ROLES`."""


class Narrator:
    """Keeps one tense and style, and remembers enough to use pronouns and articles."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.plain = rng.random() < 0.25
        self.past = rng.random() < 0.72
        self._pronouns = rng.choice((0, 0, 0.4) if self.plain else (0.4, 0.8, 1))
        self._known: set[Filler] = set()
        self._previous: list[Filler] = []
        self._used: set[str] = set()

    def tell(self, beat: str, *, later: bool = False, **slots: Filler) -> Sentence:
        """With `later`, the sentence may open with a word such as "Then"."""
        line = self._pick(beat, slots, fixed_tense=self.past)
        if later and line.startswith("{A} ") and self.rng.random() < (0.08 if self.plain else 0.3):
            is_timed = re.search(
                r"later|then|after|soon|finally|eventually|again|last|while|had |was ", line
            )
            line = (
                line if is_timed else f"{self.rng.choice(words('times'))} {line}".replace(";", ",")
            )
        labels = [label for _, label in _MARK.findall(line)]
        text = self._fill(_MARK.sub(rf"{_TRIGGER}\1", line), slots)
        events = (
            f"{trigger}: {_event(label, slots)}"
            for trigger, label in zip(_triggers(text), labels, strict=True)
        )
        return Sentence(text.replace(_TRIGGER, ""), tuple(events))

    def ask(self, beat: str, avoid: str, **slots: Filler) -> str:
        """A question that stands alone, and does not match the pattern `avoid`."""
        self._previous = []
        self._known.update(slots.values())
        line = self._pick(beat, slots, fixed_tense=True, avoid=avoid)
        return self._fill(line, slots, _BARE | ({"v", "u"} if "bare" in slots else set()))

    def _pick(self, beat: str, slots: dict[str, Filler], fixed_tense: bool, avoid: str = "") -> str:
        plain = beats().get(f"{beat}, plainly", [])
        lines = beats()[beat] + plain
        if self.plain:
            lines = plain or [line for line in lines if "~" in line] or lines
        for attempt in range(200):
            whole = self.rng.choice(lines if attempt < 50 else beats()[beat])
            if not (fixed_tense or re.search("~|{verb}", whole)) or (
                whole in self._used and attempt < 5
            ):
                continue
            line = choose(whole, self.rng)
            if not (avoid and re.search(avoid, line)) and self._fits(line, slots):
                self._used.update(() if self.plain else (whole,))
                return line
        raise LookupError(f"No line under '## {beat}' fits {slots}. Add one.")

    def _fits(self, line: str, slots: dict[str, Filler]) -> bool:
        return all(
            letter in slots and not (form == "a" and slots[letter] in self._known)
            for letter, form in _SLOT.findall(line)
        )

    def _fill(self, line: str, slots: dict[str, Filler], bare: set[str] = _BARE) -> str:
        line = line.replace("{verb}", str(slots.get("verb")))
        line = re.sub(r"(\{G\}[^~]*?)(\w+)~", lambda m: m[1] + self._verb(m[2], True), line)
        line = re.sub(r"(\w+)~", lambda m: self._verb(m[1], False), line)
        named = [slots[letter] for letter, _ in _SLOT.findall(line)]
        seen: list[Filler] = []

        def fill(slot: re.Match[str]) -> str:
            filler, form = slots[slot[1]], slot[2]
            before, after = line[: slot.start()], line[slot.end() :]
            if isinstance(filler, Person):
                phrase = self._person(filler, form, named, seen, before, after)
            elif isinstance(filler, tuple):
                phrase = self._group(filler)
            elif slot[1] in bare or form == "bare":
                phrase = filler
            else:
                phrase = self._thing(slot[1], filler, form, seen, before, after)
            seen.extend(filler if isinstance(filler, tuple) else [filler])
            self._known.add(filler)
            return phrase

        text = " ".join(_SLOT.sub(fill, line).split()).replace("can not", "cannot")
        text = re.sub(r" (?=[,;?!]|\.(?!\.))", "", text)
        self._previous = seen
        return re.sub(r'(^\W*|: ")(\w)', lambda m: m[1] + m[2].upper(), text)

    def _verb(self, verb: str, plural: bool) -> str:
        return inflect(verb, past=self.past, plural=plural)

    def _person(
        self,
        person: Person,
        form: str | None,
        named: list[Filler],
        seen: list[Filler],
        before: str,
        after: str,
    ) -> str:
        def is_alone_in(fillers: list[Filler]) -> bool:
            return {f for f in fillers if isinstance(f, Person) and f.gender == person.gender} == {
                person
            }

        if form is None:
            if not (is_alone_in(self._previous) and is_alone_in([*named, person])) or seen.count(
                person
            ):
                return person.name
            if self.rng.random() >= self._pronouns or re.match(",| and", after):
                return person.name
            is_crowded = len({f for f in self._previous if isinstance(f, Person)}) > 2
            if after.startswith("'s") or is_crowded:
                return person.name
            if (
                re.search(r"(^|, |\b(Then|Soon|While|while|as|and|that|but) )$", before)
                and after[0] == " "
            ):
                form = "he"
            elif re.search(r"\b(to|by|of|from|told|tells) $", before.replace(_TRIGGER, "")):
                form = "him"
            else:
                return person.name
        elif form in ("he", "him") and not is_alone_in(seen or self._previous):
            return person.name
        return f"{_PRONOUNS[person.gender][form]}^{person.number}"

    def _group(self, group: tuple[Person, ...]) -> str:
        before = {filler for filler in self._previous if isinstance(filler, Person)}
        if before == set(group) and self.rng.random() < self._pronouns:
            return "they^" + "".join(str(person.number) for person in group)
        return ", ".join(person.name for person in group[:-1]) + f" and {group[-1].name}"

    def _thing(
        self, letter: str, noun: str, form: str | None, seen: list[Filler], before: str, after: str
    ) -> str:
        if form == "it":
            return "it"
        article = "an" if re.match("[aeio]|u[mr]", noun) else "a"
        if form == "a":
            return f"{article} {noun}"
        people = [filler for filler in seen if isinstance(filler, Person)]
        if letter == "x" and len(people) == 1 and re.search(rf"{_TRIGGER}\w+ $", before):
            is_object = re.match(r" (to|in|into|from|out of) ", after)
            if noun in self._previous and is_object and self.rng.random() < self._pronouns / 2:
                return "it"
            if noun not in self._known and not self.plain and self.rng.random() < 0.3:
                return f"{_PRONOUNS[people[0].gender]['his']}^{people[0].number} {noun}"
        is_new = letter in "xc" and noun not in self._known and not self.plain
        return f"{article if is_new and self.rng.random() < 0.4 else 'the'} {noun}"


def _triggers(text: str) -> list[str]:
    """Each marked word, with its number if the sentence has had that word before."""
    triggers = []
    for found in re.finditer(rf"{_TRIGGER}([\w-]+)", text):
        earlier = re.findall(r"[\w-]+", text[: found.start()].lower()).count(found[1].lower())
        triggers.append(f"{found[1]}#{earlier + 1}" if earlier else found[1])
    return triggers


def _event(label: str, slots: dict[str, Filler]) -> str:
    kind, *letters = label.split()
    flags = [letters.pop()] if letters[-1] == "on" else []
    roles = [role for role in ROLES[kind] if role != "who" or letters[0][0].isupper()]
    values = (", ".join(_names(slots[one]) for one in each.split(",")) for each in letters)
    pairs = [f"{role}={value}" for role, value in zip(roles, values, strict=False)]
    return f"{kind} {'; '.join(pairs + flags)}"


def _names(filler: Filler) -> str:
    if isinstance(filler, tuple):
        return ", ".join(person.name for person in filler)
    return filler.name if isinstance(filler, Person) else filler
