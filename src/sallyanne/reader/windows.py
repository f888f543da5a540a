"""As much text as the network takes in one pass, as arrays. Training builds the same ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sallyanne.reader import encoder
from sallyanne.reader.clauses import cut
from sallyanne.reader.encoder import Array
from sallyanne.reader.parts import Passage
from sallyanne.reader.people import FIRST_PERSON, named

LONGEST = 480
"""The most tokens of a story in one window."""


class Clause(NamedTuple):
    passage: int
    start: int
    end: int
    """Both count characters of the passage's text."""


class Tokens:
    def __init__(self, text: str) -> None:
        self.text = text
        self.ids, self.spans = encoder.tokenize(text)

    def over(self, start: int, end: int) -> Array:
        """[tokens], 1 for those that lie on these characters."""
        return ((self.spans[:, 1] > start) & (self.spans[:, 0] < end)).astype(np.float32)

    def words(self, first: int, last: int) -> str:
        """The text from one token to another, in whole words."""
        text, start, end = self.text, int(self.spans[first, 0]), int(self.spans[last, 1])
        start += text[start : start + 1].isspace()
        while start and text[start - 1 : start + 1].replace("_", "").isalnum():
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].replace("_", "").isalnum():
            end += 1
        return text[start:end].strip(' ,;:"')

    def names(self, people: Sequence[str]) -> Array:
        """[tokens, people], 1 where a token names that person."""
        found = np.zeros((len(self.ids), len(people)), np.float32)
        for start, end, person in named(self.text, people):
            found[:, person] += self.over(start, end)
        return found.clip(max=1)


class Window(Tokens):
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.starts: list[int] = []
        """Where each passage's own words start in the text, after any speaker's name."""
        text = ""
        for passage in passages:
            text += " " * bool(text) + (f"{passage.speaker}: " if passage.speaker else "")
            self.starts.append(len(text))
            text += passage.text
        super().__init__(text)
        self.clauses = [Clause(n, *span) for n, p in enumerate(passages) for span in cut(p.text)]
        ends = [self.starts[clause.passage] + clause.end for clause in self.clauses]
        self.clause_of = np.searchsorted(ends, self.spans[:, 1]).clip(max=len(ends) - 1)
        self.members = (self.clause_of == np.arange(len(ends))[:, None]).astype(np.float32)
        """[clauses, tokens]"""
        self.members[:, [0, -1]] = 0

    def names(self, people: Sequence[str]) -> Array:
        """In a turn, "I" is the speaker."""
        found = super().names(people)
        for start, passage in zip(self.starts, self.passages, strict=True):
            if passage.speaker and passage.speaker in people:
                mine = np.eye(len(people), dtype=np.float32)[people.index(passage.speaker)]
                found[self.over(start - len(passage.speaker) - 2, start - 2) > 0] = mine
                for word in FIRST_PERSON.finditer(passage.text):
                    found[self.over(start + word.start(), start + word.end()) > 0] = mine
        return found

    def facts(self, people: Sequence[str], cast: Sequence[str], given: Array) -> Array:
        """[people, clauses, 6], what is known without the network.

        `given` is [people, clauses]: 1 for a known witness, -1 for someone known to be none.
        """
        speakers = [self.passages[clause.passage].speaker for clause in self.clauses]
        columns = (
            given > 0,
            given < 0,
            [[speaker == person for speaker in speakers] for person in people],
            [[person in cast] for person in people],
            [speaker is not None for speaker in speakers],
            [clause.start == 0 for clause in self.clauses],
        )
        return np.stack(np.broadcast_arrays(*columns), -1).astype(np.float32)


class Query(Tokens):
    """A question with its choices, a topic, or a draft reply."""

    def __init__(self, text: str, choices: Sequence[str] = ()) -> None:
        super().__init__(" | ".join([text, *choices]))
        ends = np.cumsum([len(each) + 3 for each in (text, *choices)]) - 3
        self.members = np.stack(
            [self.over(end - len(t), end) for t, end in zip((text, *choices), ends, strict=True)]
        )
        """[1 + choices, tokens]"""

    @classmethod
    def topic(cls, text: str) -> "Query":
        return cls(f"Topic: {text}")

    @classmethod
    def draft(cls, text: str) -> "Query":
        return cls(f"Reply: {text}")


def joined(window: Window, query: Query, people: Sequence[str]) -> dict[str, np.ndarray]:
    """The inputs of the pass that has the story and then the query."""
    ours, theirs = encoder.stems(window.ids), encoder.stems(query.ids)
    same = (ours[:, None] == theirs).astype(np.float32)  # [story tokens, query tokens]
    shared = (query.members @ same.T).clip(max=1)  # [1 + choices, story tokens]
    return {
        "sides": np.concatenate([shared[0] + 2 * shared[1:].any(0), 4 + same.any(0)]).astype(int),
        "names": np.concatenate([window.names(people), query.names(people)]),
        "clauses": np.pad(window.members, ((0, 0), (0, len(theirs)))),
        "asked": np.pad(query.members, ((0, 0), (len(ours), 0))),
        "shared": np.pad(shared, ((0, 0), (0, len(theirs)))),
    }
