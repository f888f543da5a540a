"""Make labelled sentences from the phrasing files. No two need ever be the same."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple, get_args

from sallyanne.errors import SallyanneError
from sallyanne.prose.frames import WORD, Register
from sallyanne.teaching import phrasings
from sallyanne.teaching.fillers import Fillers, Referent
from sallyanne.teaching.phrasings import Choice, Line, Mark, Slot, Speech

_DETERMINER = re.compile(
    r"(?:.*'s |(?:the|an?|some|his|her|my|their|our|your|its|this|that)(?: own)? )(?=\S)", re.I
)
_BEFORE_SUBJECT = re.compile(
    r"(?:^|[,;:\"]|\b(?:but|while|when|as|then|because|once|so|that|if|will|does|did|would)) ?$",
    re.I,
)
_JOINS = (" and ", ", and ", ", but ", ", then ", "; ", ", ", ", and then ", ", so ", " - ")
_SHARES = {"story": 0.76, "question": 0.15, "speech": 0.09}


class Span(NamedTuple):
    first: int
    last: int
    sort: str
    referent: int


class Trigger(NamedTuple):
    word: int
    kind: str
    flags: frozenset[str]
    roles: tuple[tuple[str, int], ...]
    """Each a role and the referent that fills it."""


class Example(NamedTuple):
    register: Register
    words: list[str]
    spans: list[Span]
    triggers: list[Trigger]


class Corpus:
    """With `held_out`, only the tenth of the lines kept for validation, or only the rest.

    The lines of the files in `stress` make up a fifth of their register's examples.
    """

    def __init__(
        self, folder: Path, held_out: bool | None = None, stress: Sequence[Path] = ()
    ) -> None:
        self.lines: dict[Register, list[Line]] = {}
        for register in get_args(Register):
            paths = sorted((folder / register).glob("*.txt"))
            if not paths:
                raise SallyanneError(f"{folder / register} holds no phrasings. Check the path.")
            self.lines[register] = [
                line
                for path in paths
                for line in phrasings.load(path)
                if held_out in (None, _is_held_out(line))
            ]
            if extra := [
                line for p in stress if p.parent.name == register for line in phrasings.load(p)
            ]:
                self.lines[register] += extra * (len(self.lines[register]) // (4 * len(extra)))
        self.fillers = Fillers(folder / "words")

    def example(self, rng: Random, *, varied: bool = True) -> Example:
        """With `varied`, lines are also joined, padded and roughened."""
        register = rng.choices([*self.lines], [_SHARES[name] for name in self.lines])[0]
        draft = _Draft(self, rng, varied)
        padded = varied and register == "story"
        if padded and rng.random() < 0.2:
            draft.text = self.fillers.pick(rng, "openers") + " "
        cast = draft.write(rng.choice(self.lines[register]), {})
        if varied and register != "question" and rng.random() < 0.25 and len(draft.text) < 130:
            draft.join(rng.choice(self.lines[register]), cast, register)
        if padded and rng.random() < 0.2 and draft.text.endswith("."):
            closer = self.fillers.pick(rng, "closers")
            draft.text = f"{draft.text[:-1]}{' ' * (closer[0] != ',')}{closer.rstrip('.')}."
        return draft.finish(register)


def _is_held_out(line: Line) -> bool:
    text = "".join(part for part in phrasings.parts(line) if isinstance(part, str))
    return zlib.crc32(text.encode()) % 10 == 0


@dataclass
class _Draft:
    """A sentence as it grows, with its labels at character offsets."""

    corpus: Corpus
    rng: Random
    varied: bool
    text: str = ""
    mentions: list[tuple[int, int, str, Referent]] = field(default_factory=list)
    marks: list[tuple[int, Mark, dict[str, Referent], frozenset[str]]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._tense = self.rng.choices(("past", "present", "bare"), (58, 37, 5))[0]

    def write(
        self, line: Line, cast: dict[str, Referent], flags: frozenset[str] = frozenset()
    ) -> dict[str, Referent]:
        slots = [part for part in phrasings.parts(line) if isinstance(part, Slot)]
        for part in slots:
            is_quoted = part.words == "I" and Slot(part.letter) in slots  # '"I did," said {A}.'
            if part.words and part.letter not in cast and not is_quoted:
                words = self._picked(part.words)
                cast[part.letter] = self.corpus.fillers.literal(self.rng, part.letter, words)
        for index, piece in enumerate(line):
            match piece:
                case str():
                    self._text(piece)
                case Choice(options):
                    self.write(self.rng.choice(options), cast, flags)
                case Mark():
                    self._maybe_adverb()
                    self.marks.append((len(self.text), piece, cast, flags))
                    self.write(piece.words, cast, flags)
                case Speech():
                    speech = self.rng.choice(self.corpus.lines["speech"])
                    self.write(speech, {}, frozenset(["said"]))
                case Slot(letter):
                    if letter not in cast:
                        cast[letter] = self.corpus.fillers.referent(self.rng, letter)
                    following = line[index + 1 : index + 2]
                    self._slot(piece, cast[letter], str(following[0] if following else "")[:1])
        return cast

    def join(self, line: Line, before: dict[str, Referent], register: Register) -> None:
        """Add a second clause, which may be about the same person and thing."""
        rng, cast = self.rng, {}
        literal = {p.letter for p in phrasings.parts(line) if isinstance(p, Slot) and p.words}
        for letter in "Ax":
            if letter in before and letter not in literal and rng.random() < 0.5:
                cast[letter] = before[letter]
        self.text = self.text.rstrip(". ")
        if "A" in cast and line[:1] == (Slot("A"),) and rng.random() < 0.7:
            self.text += rng.choice((" and", " and", ", then", ", and then", ", but"))
            line = line[1:]
        else:
            self.text += rng.choice(_JOINS if register == "story" else (", ", " - ", "; "))
        self.write(line, cast)

    def _picked(self, words: str) -> str:
        """A slot's own words, with one option for each choice in them."""
        picked = re.sub(r"\(([^()]*)\)", lambda m: self.rng.choice(m[1].split("|")), words)
        return " ".join(picked.split())

    def _text(self, text: str) -> None:
        first, *rest = text.split("~")
        self.text += first
        for chunk in rest:
            if verb := re.search("[A-Za-z]+$", self.text):
                inflected = self.corpus.fillers.inflect(verb[0], self._tense)
                self.text = self.text[: verb.start()] + inflected
            self.text += chunk

    def _maybe_adverb(self) -> None:
        after_person = self.mentions and self.mentions[-1][2] in ("woman", "man", "person")
        next_to_it = after_person and self.text[self.mentions[-1][1] :] == " "
        if self.varied and next_to_it and self.rng.random() < 0.07:
            self.text += self.corpus.fillers.pick(self.rng, "adverbs") + " "

    def _slot(self, slot: Slot, referent: Referent, following: str) -> None:
        rng, phrase = self.rng, self._picked(slot.words) if slot.words else referent.phrase
        is_subject = bool(_BEFORE_SUBJECT.search(self.text[-12:]))
        known = any(mention[3] is referent for mention in self.mentions)
        form = slot.form
        if form is None and not slot.words and following != "'" and slot.letter not in "mnrqpst":
            chance = 0.6 if known else {"x": 0.15, "c": 0.07}.get(slot.letter, 0)
            if rng.random() < chance or not (phrase or referent.members):
                form = "he" if is_subject else "him"
        if form in ("he", "him", "his", "it"):
            return self._mention(referent.pronouns[{"he": 0, "his": 2}.get(form, 1)], referent)
        if referent.members:
            for number, member in enumerate(referent.members, 1):
                self.text += "" if number == 1 else ", " if referent.members[number:] else " and "
                self._mention(member.phrase or member.pronouns[not is_subject], member)
            return None
        if form in ("a", "bare"):
            noun = _DETERMINER.sub("", phrase, count=1)
            article = "some" if referent.pronouns[0] == "they" else "a"
            phrase = noun if form == "bare" else f"{article} {noun}"
        self._mention(phrase or referent.pronouns[0], referent)
        if referent.also and not known and following != "'":
            comma = rng.choice(("", ","))
            self.text += f"{comma} "
            self._mention(referent.also, referent)
            self.text += comma
        elif (
            self.varied
            and slot.letter in "xy"
            and following == " "
            and not form
            and rng.random() < 0.04
        ):
            self.text += f" {self.corpus.fillers.pick(rng, 'modifiers')}"
        elif self.varied and slot.letter.isupper() and following == " " and rng.random() < 0.05:
            self.text += f", {self.corpus.fillers.pick(rng, 'asides')},"
        return None

    def _mention(self, phrase: str, referent: Referent) -> None:
        determiner = _DETERMINER.match(phrase)
        start = len(self.text) + (determiner.end() if determiner else 0)
        self.text += phrase
        sort = referent.sort
        if sort in ("woman", "man", "person"):
            pronoun = phrase.lower()
            sort = "person" if pronoun == "i" else sort
            sort = "woman" if pronoun in ("she", "her") else sort
            sort = "man" if pronoun in ("he", "him", "his") else sort
        self.mentions.append((start, len(self.text), sort, referent))

    def finish(self, register: Register) -> Example:
        found = self._roughened(list(WORD.finditer(self.text)))
        spans, triggers = [], []
        for start, end, sort, referent in self.mentions:
            if inside := [n for n, w in enumerate(found) if w.end() > start and w.start() < end]:
                spans.append(Span(inside[0], inside[-1], sort, id(referent)))
        for start, mark, cast, flags in self.marks:
            word = next((n for n, word in enumerate(found) if word.end() > start), None)
            roles = tuple(
                (role, id(referent))
                for role, letter in mark.roles
                if letter in cast
                for referent in (cast[letter], *cast[letter].members)
            )
            if word is not None:
                triggers.append(Trigger(word, mark.kind, mark.flags | flags, roles))
        words = [word[0] for word in found]
        if self.varied and self.rng.random() < 0.06:
            index = self.rng.randrange(len(words))
            if len(word_text := words[index]) > 4:
                cut = self.rng.randrange(1, len(word_text) - 1)
                words[index] = word_text[:cut] + word_text[cut + 1 :]
        return Example(register, words, spans, triggers)

    def _roughened(self, words: list[re.Match[str]]) -> list[re.Match[str]]:
        """As people type: without the full stop, the commas or the articles."""
        if not self.varied:
            return words
        dropped = {",": self.rng.random() < 0.08} | dict.fromkeys(".?", self.rng.random() < 0.15)
        dropped |= dict.fromkeys(("the", "a"), self.rng.random() < 0.04)
        return [word for word in words if not dropped.get(word[0])] or words
