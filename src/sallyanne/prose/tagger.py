"""Turn the network's scores for one sentence into frames and mentions."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise

import numpy as np
from threadpoolctl import ThreadpoolController

from sallyanne.english.words import GRAMMAR
from sallyanne.errors import ReaderUnavailableError
from sallyanne.prose import encoder
from sallyanne.prose.encoder import Array
from sallyanne.prose.frames import (
    FLAGS,
    KINDS,
    ROLES,
    WORD,
    Frame,
    Mention,
    Register,
    Tagged,
)
from sallyanne.prose.head import Head, Scores
from sallyanne.prose.mentions import Mentions

_MOST_WORDS = 70
_NEARBY = 3
_ON = frozenset(
    ("on", "onto", "upon", "atop", "top", "over", "across", "beside", "by", "against", "at")
)
_PLACE_ROLES = [ROLES.index(role) for role in ("in", "on", "to")]


# Our matrices are small. On a busy machine, threads that wait for each other cost ten times more.
_one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


@cache
def _loaded() -> Head | ReaderUnavailableError:
    """A failure is kept too, so that a download is tried once and not for every sentence."""
    try:
        encoder.pieces()
        with _one_thread():
            return Head()
    except ReaderUnavailableError as error:
        return error


@lru_cache(maxsize=1 << 14)
def tag(sentence: str, register: Register = "story") -> Tagged:
    if isinstance(head := _loaded(), ReaderUnavailableError):
        raise ReaderUnavailableError(*head.args)
    words = list(WORD.finditer(sentence))
    with _one_thread():
        parts = [_Sentence(head, words, *span, register).tagged() for span in _clauses(words)]
    return Tagged(
        tuple(frame for part in parts for frame in part.frames),
        tuple(mention for part in parts for mention in part.mentions),
        min((part.confidence for part in parts), default=1.0),
        sentence,
    )


def _clauses(words: Sequence[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Cut a sentence that is longer than any in training, at punctuation where there is some."""
    cuts = [0]
    while len(words) - cuts[-1] > _MOST_WORDS:
        window = range(cuts[-1] + _MOST_WORDS - 1, cuts[-1] + _MOST_WORDS // 3, -1)
        breaks = (n for marks in (".;:", ",") for n in window if words[n][0] in marks)
        cuts.append(next(breaks, window[0]) + 1)
    return pairwise([*cuts, len(words)] if words else [])


class _Sentence:
    def __init__(
        self, head: Head, words: Sequence[re.Match[str]], start: int, end: int, register: Register
    ) -> None:
        self._head, self._words, self._start = head, words[start:end], start
        self._texts = [word[0] for word in self._words]
        ids, starts = encoder.pieces()([register, *self._texts])
        self._scores: Scores = head.words(ids, starts[1:])
        self._mentions = Mentions(head, self._scores, self._words, start)
        lengths = [end - start for start, end in pairwise([*starts[1:], len(ids) - 1])]
        self._confidence = 0.0 if _is_foreign(self._texts, lengths) else 1.0

    def tagged(self) -> Tagged:
        triggers = self._triggers()
        states, sorts = self._scores.states, self._scores.sort
        shares = list(self._head.roles(states, [*triggers])) if triggers else []
        filled = list(map(self._fillers, shares, triggers.values()))
        heads = {int(word): "" for word in np.flatnonzero(sorts[:, 0] < 0.5)}
        for kind, fillers in zip(triggers.values(), filled, strict=True):
            heads |= {
                w: "at" if (kind, role) == ("go", "to") else role for w, role in fillers.items()
            }
        for word in list(heads):
            if (end := self._mentions.end(word, heads, triggers)) > word:
                role = heads.pop(word)
                heads[end], self._mentions.extended[end] = heads.get(end) or role, word
                for fillers in (fillers for fillers in filled if word in fillers):
                    fillers.setdefault(end, fillers.pop(word))
        mentions = self._mentions.find(dict(sorted(heads.items())))
        frames = []
        for (word, kind), fillers in zip(triggers.items(), filled, strict=True):
            roles: dict[str, tuple[Mention, ...]] = {}
            for head, role in fillers.items():
                if head in mentions and (
                    role not in roles or self._mentions.in_one_list(roles[role], head)
                ):
                    roles[role] = (*roles.get(role, ()), mentions[head])
            roles = {
                role: tuple(sorted(ms, key=lambda m: m.position)) for role, ms in roles.items()
            }
            flags = frozenset(FLAGS[n] for n in np.flatnonzero(self._scores.flags[word] > 0.5))
            if (
                kind == "go"
                and "to" in roles
                and any(not m.is_pronoun for m in roles.get("what", ()))
            ):
                kind = "put"  # One leaves a bag in the study without leaving.
            frames.append(Frame(kind, roles, flags, self._texts[word], self._start + word))
        return Tagged(tuple(frames), tuple(mentions.values()), self._confidence)

    def _triggers(self) -> dict[int, str]:
        """Which word carries an event is a matter of taste, so near neighbours pool their votes."""
        shares = self._scores.kind.copy()
        shares[:, 0] = 0
        found = {}
        while (share := shares.sum(1)).max() > 0.15:
            word = int(share.argmax())
            kind, vote = int(shares[word].argmax()), float(share[word])
            shares[word] = 0
            near = shares[max(word - _NEARBY, 0) : word + _NEARBY + 1, kind]
            vote += float(near[near < 0.6].sum())
            near[near < 0.6] = 0
            self._doubt(vote)
            if vote > 0.5:
                found[word] = KINDS[kind]
        return dict(sorted(found.items()))

    def _fillers(self, shares: Array, kind: str) -> dict[int, str]:
        """The role of each word that has one, the surest first."""
        found = {}
        for word in sorted(np.flatnonzero(shares[:, 0] < 0.7), key=lambda word: shares[word, 0]):
            role = 1 + int(shares[word, 1:].argmax())
            same = _PLACE_ROLES if role in _PLACE_ROLES else [role]
            vote = float(shares[word, same].sum())
            is_best = shares[word, role] == shares[:, role].max()
            is_detail = ROLES[role] in ("at", "from") or (kind, ROLES[role]) == ("go", "to")
            if is_best and not is_detail:
                self._doubt(vote)
            if vote > (0.3 if is_best else 0.5):
                is_on = not _ON.isdisjoint(text.lower() for text in self._texts[:word])
                found[int(word)] = "to" if ROLES[role] == "on" and not is_on else ROLES[role]
        return found

    def _doubt(self, vote: float) -> None:
        self._confidence = min(self._confidence, max(vote, 1 - vote))


def _is_foreign(words: Sequence[str], pieces: Sequence[int]) -> bool:
    """The network has never met another language, and would find that nothing happens in it.

    Such text has few of our small words, and its other words fall into many pieces.
    """
    if not all(map(str.isprintable, words)) or not any(re.search("[a-zA-Z]", w) for w in words):
        return True
    later = [
        (word, count) for word, count in zip(words[1:], pieces[1:], strict=True) if word.isalpha()
    ]
    plain = [count for word, count in later if not word.istitle()]
    small = sum(word.lower() in GRAMMAR for word in words if word[1:])
    if len(plain) > 2 and sum(count > 1 for count in plain) > 0.45 * len(plain):
        return small < len(plain) / 6
    is_long = sum(count for _, count in later) > 2.2 * len(later) and sum(plain) > 2.2 * len(plain)
    return not small and ((len(plain) > 1 and is_long) or sum(plain) - 1 > len(plain) > 4)
