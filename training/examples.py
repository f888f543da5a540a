"""Lay a marked story out as the reader will see it, and carry the marks over by position."""

import re
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from sallyanne.english.sentences import sentences, tidy
from sallyanne.english.turns import turn
from sallyanne.reader.encoder import Array, Indexes
from sallyanne.reader.labels import KINDS, MANNERS, ROLES, STANCES
from sallyanne.reader.parts import Passage
from sallyanne.reader.people import core, named
from sallyanne.reader.windows import LONGEST, Query, Tokens, Window
from training.marks import MENTION, Mark, MarkedPart, MarkedQuestion, MarkedStory

_UNMARKED_WEIGHT = 0.3
"""The witnesses of a part that no topic marks are less certain, and matter less."""
Spans = list[tuple[int, int]]


@dataclass
class Marked:
    """Text, with the part that each character is of and the people whom it means."""

    text: str
    parts: list[int]
    meant: list[str]
    speaker: str | None = None

    def __getitem__(self, span: slice) -> "Marked":
        return Marked(self.text[span], self.parts[span], self.meant[span], self.speaker)

    def __add__(self, other: "Marked") -> "Marked":
        parts, meant = self.parts + other.parts[:1] + other.parts, [*self.meant, "", *other.meant]
        return Marked(f"{self.text} {other.text}", parts, meant, self.speaker)


def unmark(text: str, part: int = 0) -> Marked:
    pieces = MENTION.split(tidy(text))
    meant: list[str] = []
    for words, digits in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        head = len(re.split(r"\W", words.removesuffix("'s"))[-1]) + 2 * words.endswith("'s")
        meant += [""] * (len(words) - head) + [digits] * head
    return Marked("".join(pieces[::2]), [part] * len(meant), meant)


def lines(story: MarkedStory) -> list[Marked]:
    """The story's turns, and its sentences of narration."""
    paragraphs: list[Marked] = []
    for index, part in enumerate(story.parts):
        marked = unmark(part.text, index)
        if paragraphs and not part.new_line:
            paragraphs[-1] += marked
        else:
            paragraphs.append(marked)
    speakers = {core(person).lower(): person for person in story.people}
    found = []
    for paragraph in paragraphs:
        spoken = turn(paragraph.text)
        if spoken and spoken.speaker.lower() in speakers:
            words = paragraph[len(spoken.heading) :]
            if spoken.manner:
                words = unmark(f"({spoken.manner})", words.parts[0]) + words
            found.append(replace(words, speaker=core(speakers[spoken.speaker.lower()])))
            continue
        at = len("Narrator: ") * paragraph.text.startswith("Narrator: ")
        for sentence in sentences(paragraph.text[at:]):
            at = paragraph.text.index(sentence, at) + len(sentence)
            found.append(paragraph[at - len(sentence) : at])
    return found


@dataclass
class Target:
    """What one part gives a query's topic."""

    clauses: list[int]
    """One of these says it."""
    spans: Spans
    manner: int = -1
    speaker: int | None = None
    doubters: tuple[int, ...] = ()
    value: str = ""


@dataclass
class Asked:
    query: Query
    targets: list[Target]
    question: MarkedQuestion | None = None
    chain: tuple[int, ...] = ()
    mentions: Array | None = None


class Example:
    def __init__(self, story: MarkedStory, start: int = 0) -> None:
        """The window opens at line `start`."""
        self.story, self.people = story, [core(person) for person in story.people]
        kept = lines(story)[start:]
        while len((window := Window([Passage(m.text, m.speaker) for m in kept])).ids) > LONGEST:
            kept = kept[: len(kept) * 9 // 10]
        self.window = window
        parts, meant = np.full(len(window.text), -1), [""] * len(window.text)
        for at, line in zip(window.starts, kept, strict=True):
            parts[at : at + len(line.text)], meant[at : at + len(line.text)] = (
                line.parts,
                line.meant,
            )
        self._part_of = parts[window.spans[:, 1] - 1]
        self._part_of[[0, -1]] = -1
        middles = (window.starts[n] + (a + b) // 2 for n, a, b in window.clauses)
        self.parts = [int(parts[middle]) for middle in middles]
        """The marked part that each clause is of."""
        self.has_mentions = any(meant)
        self.mentions = self._mentions(window, meant)

    def _mentions(self, tokens: Tokens, meant: list[str]) -> Array:
        found = np.zeros((len(tokens.ids), len(self.people)), np.float32)
        for index, end in enumerate(tokens.spans[:, 1]):
            found[index, [int(digit) - 1 for digit in meant[end - 1] * bool(end)]] = 1
        return found

    def person_tags(self) -> Indexes:
        """0 outside a name, 1 at its first token and 2 at the others."""
        tags = np.zeros(len(self.window.ids), np.int64)
        for start, end, _ in named(self.window.text, self.people):
            over = self.window.over(start, end).nonzero()[0]
            tags[over], tags[over[:1]] = 2, 1
        return tags

    def stances(self) -> Indexes:
        """[people, clauses]"""
        parts = [self.story.parts[index] for index in self.parts]
        return np.array([[_stance(part, name) for part in parts] for name in self.story.people])

    def weights(self) -> Array:
        """[clauses]"""
        marked = {mark.part for asked in self.story.questions for mark in asked.topic.marks}
        is_chat = any(passage.speaker for passage in self.window.passages)
        rest = 2 * _UNMARKED_WEIGHT if is_chat else _UNMARKED_WEIGHT
        weights = [1 if part in marked else rest for part in self.parts]
        return np.where([self.story.parts[n].unmarked for n in self.parts], 0, weights).astype("f")

    def idle(self) -> Array:
        """[clauses]: 1, 0, or -1 where the marks do not say."""
        has_idle = any(part.idle or part.events for part in self.story.parts)
        idle = [self.story.parts[index].idle for index in self.parts]
        return np.array(idle if has_idle else np.where(self.weights() == 1, 0, -1), np.float32)

    def events(self) -> list[tuple[int, int, list[int], list[Spans], bool]]:
        """Each one's token, kind, people, the spans of each role, and whether it is "on"."""
        found = []
        for index, part in enumerate(self.story.parts):
            for event in part.events:
                triggers = [s for s in self._spans(event.trigger) if self._part_of[s[0]] == index]
                if triggers[event.occurrence :] and event.kind in KINDS:
                    names = [name.strip() for name in event.roles.get("who", "").split(",")]
                    who = [self.story.people.index(name) for name in names if name]
                    roles = [self._nearest(event.roles.get(role), index) for role in ROLES]
                    token, kind = triggers[event.occurrence][0], KINDS.index(event.kind)
                    found.append((token, kind, who, roles, "on" in event.roles))
        return found

    def ask(self, question: MarkedQuestion, rng: Random) -> Asked:
        choices = rng.sample([*question.choices.items()], len(question.choices))
        question, marked = replace(question, choices=dict(choices)), unmark(question.text)
        if rng.random() < 0.04:
            marked.text = marked.text.lower().rstrip("?")
        query = Query(marked.text, [tidy(choice) for _, choice in choices])
        mentions = self._mentions(query, marked.meant + [""] * len(query.text))
        chain = tuple(map(self.story.people.index, question.chain))
        targets = self._targets(question.topic.marks[:: -1 if question.first else 1])
        return Asked(query, targets, question, chain, mentions if self.has_mentions else None)

    def ask_topic(self, question: MarkedQuestion) -> Asked:
        return Asked(Query.topic(tidy(question.topic.text)), self._targets(question.topic.marks))

    def ask_draft(self, text: str, parts: list[int]) -> Asked:
        groups = ([n for n, part in enumerate(self.parts) if part == index] for index in parts)
        return Asked(Query.draft(unmark(text).text), [Target(g, []) for g in groups if g])

    def _targets(self, marks: tuple[Mark, ...]) -> list[Target]:
        """Where one clause has two marks, the later one counts."""
        found, people = {}, self.story.people
        for mark in marks:
            spans = [] if mark.value == "?" else self._nearest(mark.value, mark.part)
            own = [first for first, _ in spans if self._part_of[first] == mark.part]
            clauses = sorted({int(self.window.clause_of[token]) for token in own})
            clauses = clauses or [n for n, part in enumerate(self.parts) if part == mark.part]
            clauses = clauses or sorted({*self.window.clause_of[self._part_of == mark.part]})
            manner = {None: "fact", "-": "sign"}.get(mark.speaker, "claim")
            found[tuple(clauses)] = Target(
                clauses,
                spans,
                MANNERS.index("gone" if mark.value == "?" else manner),
                people.index(mark.speaker) if mark.speaker in people else None,
                tuple(map(people.index, mark.doubters)),
                "unknown" if mark.value == "?" else mark.value,
            )
        return [target for target in found.values() if target.clauses]

    def _nearest(self, words: str | None, part: int) -> Spans:
        """Where they stand in that part, or else anywhere. No words point to the first token."""
        if not words:
            return [(0, 0)]
        spans = self._spans(words) or self._spans(core(words))
        return [span for span in spans if self._part_of[span[0]] == part] or spans

    def _spans(self, words: str) -> Spans:
        pattern, text = re.escape(tidy(words)), self.window.text
        found = [*re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.I)]
        overs = (self.window.over(*m.span()) for m in found or re.finditer(pattern, text, re.I))
        return [(int(over.argmax()), int(over.nonzero()[0][-1])) for over in overs if over.any()]


def _stance(part: MarkedPart, person: str) -> int:
    spotted = person in part.secret and bool(part.open) and part.open <= part.secret[person]
    if person in part.open or spotted:
        return STANCES.index("open")
    hidden = "secret" if person in part.secret else "distracted" * (person in part.supposed)
    return STANCES.index(hidden or "absent")
