"""Turn the network's scores for one sentence into frames and mentions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from sallyanne.english.words import DETERMINERS, GRAMMAR
from sallyanne.errors import ReaderUnavailableError
from sallyanne.prose import encoder, lexicon
from sallyanne.prose.encoder import Array
from sallyanne.prose.frames import (
    FLAGS,
    KINDS,
    PEOPLE,
    PRONOUNS,
    ROLES,
    SORTS,
    WORD,
    Frame,
    Mention,
    Register,
    Tagged,
)
from sallyanne.prose.head import Head, Scores

_MOST_WORDS = 70
_NEARBY = 3
_NOUNS = {*PRONOUNS, *lexicon.EVERYONE, *lexicon.NOBODY, *lexicon.HERE, *lexicon.OUTSIDE, "shall"}
_NOT_IN_NAMES = GRAMMAR - {"other", "a", "one", "near", "next", "by", "inside", "outside", "off"}
_NO_START = DETERMINERS - {"a"} | {"s", "own"}
_LIST_JOINT = re.compile(
    rf",? ?(and|&|with|along with|as well as|followed by|then)? ?(?:{'|'.join(DETERMINERS)}|\w+ ' s)?"
)
_SORTS_OF_ROLE = {"who": PEOPLE, "at": ("room", "thing", "surface"), "is": ("state",)}
_IS_A = re.compile(r"(,|is|was) (an?|the|his|her|\w+ ' s)( \w+){0,2}")
_ON = frozenset(
    ("on", "onto", "upon", "atop", "top", "over", "across", "beside", "by", "against", "at")
)
_THING_ROLES = ("what", "in", "on", "says")
_PLACE_ROLES = [ROLES.index(role) for role in ("in", "on", "to")]


@cache
def _loaded() -> Head | ReaderUnavailableError:
    """A failure is kept too, so that a download is tried once and not for every sentence."""
    try:
        encoder.pieces()
        return Head()
    except ReaderUnavailableError as error:
        return error


@lru_cache(maxsize=1 << 14)
def tag(sentence: str, register: Register = "story") -> Tagged:
    if isinstance(head := _loaded(), ReaderUnavailableError):
        raise ReaderUnavailableError(*head.args)
    words = list(WORD.finditer(sentence))
    parts = [_Sentence(head, words, *span, register).tagged() for span in _clauses(words)]
    return Tagged(
        tuple(frame for part in parts for frame in part.frames),
        tuple(mention for part in parts for mention in part.mentions),
        min((part.confidence for part in parts), default=1.0),
        '"' in sentence or bool(re.search(r"(^|\s)'\w.*[,.!?]'", sentence)),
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
        self._lists: dict[int, int] = {}
        """For each word that ends a member of a list, the word that ends the list."""
        self._extended: dict[int, int] = {}
        """For the last word of a name that we have lengthened, the word at which it had ended."""
        self._scores: Scores = head.words(ids, starts[1:])
        # The network has never met another language, and would find that nothing happens in it.
        lengths = [end - start for start, end in pairwise([*starts[1:], len(ids) - 1])]
        plain = [n for n, text in zip(lengths, self._texts, strict=True) if _is_plain(text)]
        is_foreign = len(plain) > 2 and sum(n > 1 for n in plain) > 0.45 * len(plain)
        is_foreign &= (
            sum(text.lower() in GRAMMAR for text in self._texts if text[1:]) < len(plain) / 6
        )
        is_foreign |= len(plain) > 1 and min(plain) > 1 and sum(plain) > 2.4 * len(plain)
        is_foreign |= not all(text.isprintable() for text in self._texts)
        is_foreign |= not any(re.search("[a-zA-Z]", text) for text in self._texts)
        self._confidence = 0.0 if is_foreign else 1.0

    def tagged(self) -> Tagged:
        triggers = self._triggers()
        states, sorts = self._scores.states, self._scores.sort
        shares = list(self._head.roles(states, [*triggers])) if triggers else []
        filled = [self._fillers(each) for each in shares]
        heads = {int(word): "" for word in np.flatnonzero(sorts[:, 0] < 0.5)}
        for kind, fillers in zip(triggers.values(), filled, strict=True):
            heads |= {
                w: "at" if (kind, role) == ("go", "to") else role for w, role in fillers.items()
            }
        for word in list(heads):
            if (end := self._end(word, heads, triggers)) > word:
                role = heads.pop(word)
                heads[end], self._extended[end] = heads.get(end) or role, word
                for fillers in (fillers for fillers in filled if word in fillers):
                    fillers.setdefault(end, fillers.pop(word))
        mentions = self._mentions(dict(sorted(heads.items())))
        frames = []
        for (word, kind), fillers in zip(triggers.items(), filled, strict=True):
            roles: dict[str, tuple[Mention, ...]] = {}
            for head, role in fillers.items():
                if head in mentions and (role not in roles or self._in_one_list(roles[role], head)):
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

    def _end(self, word: int, heads: dict[int, str], triggers: dict[int, str]) -> int:
        """The last word of "box A" or "ball of red wool", if the network stopped at the first."""
        if self._is_lettered(word):
            return word + 1
        end = word + 1
        if (
            heads.get(word) == "what"
            and self._texts[end : end + 1] == ["of"]
            and end not in triggers
        ):
            while end < min(word + 4, len(self._texts) - 1) and end + 1 not in triggers:
                text = self._texts[end + 1]
                if not text.isalpha() or text.lower() in GRAMMAR or heads.get(end + 1):
                    break
                end += 1
        return end if end > word + 1 else word

    def _is_lettered(self, word: int) -> bool:
        noun, letter, after = [*self._texts[word : word + 3], "", "", ""][:3]
        is_letter = re.fullmatch(r"[A-HJ-Z]|\d{1,2}", letter) is not None and after not in (
            ":",
            "o",
        )
        is_person = SORTS[int(self._scores.sort[word].argmax())] in PEOPLE
        return is_letter and noun[1:].isalpha() and noun.lower() not in GRAMMAR and not is_person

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

    def _fillers(self, shares: Array) -> dict[int, str]:
        """The role of each word that has one, the surest first."""
        found = {}
        for word in sorted(np.flatnonzero(shares[:, 0] < 0.7), key=lambda word: shares[word, 0]):
            role = 1 + int(shares[word, 1:].argmax())
            same = _PLACE_ROLES if role in _PLACE_ROLES else [role]
            vote = float(shares[word, same].sum())
            is_best = shares[word, role] == shares[:, role].max()
            if is_best:
                self._doubt(vote)
            if vote > (0.3 if is_best else 0.5):
                is_on = not _ON.isdisjoint(text.lower() for text in self._texts[:word])
                found[int(word)] = "to" if ROLES[role] == "on" and not is_on else ROLES[role]
        return found

    def _in_one_list(self, others: Sequence[Mention], head: int) -> bool:
        mine = self._lists.get(head)
        return mine is not None and any(
            self._lists.get(m.position - self._start) == mine for m in others
        )

    def _doubt(self, vote: float) -> None:
        self._confidence = min(self._confidence, max(vote, 1 - vote))

    def _mentions(self, heads: dict[int, str]) -> dict[int, Mention]:
        found: dict[int, Mention] = {}
        covered, firsts = len(self._texts), {}
        for head, role in reversed(heads.items()):
            if (head >= covered and not role) or not self._texts[head][0].isalnum():
                continue  # It lies within a longer mention.
            word = self._texts[head].lower()
            is_noun = word in _NOUNS or (head > 0 and self._texts[head - 1].lower() == "the")
            if self._texts[head] in ("s", "a", "an") or (
                word in GRAMMAR and word[1:] and not is_noun and role != "is"
            ):
                continue
            covered, found[head] = self._mention(head, role)
            firsts[head] = covered
        found = dict(sorted(found.items()))
        self._find_lists(found, firsts)
        if len(found) > 1:
            links = self._head.links(self._scores.states, [*found])[:, [*found]]
            self._link(found, (links + links.T) / 2)
            self._appose(found, firsts)
        return found

    def _appose(self, found: dict[int, Mention], firsts: dict[int, int]) -> None:
        """ "Her father, Anselm," and "Anselm was a fisherman" each give one person two names."""
        for earlier, later in pairwise([head for head in found if not found[head].is_pronoun]):
            first, second = found[earlier], found[later]
            between = " ".join(self._texts[earlier + 1 : firsts[later]]).lower()
            if not (first.is_person and second.is_person) or "group" in (first.sort, second.sort):
                continue
            is_closed = self._texts[later + 1 : later + 2] in ([","], ["."], ["who"])
            if first.text.islower() and second.text.istitle():
                is_same = between in ("", "named", "called") or (between == "," and is_closed)
            else:
                is_same = (
                    first.text.istitle()
                    and second.text.islower()
                    and bool(_IS_A.fullmatch(between))
                )
                is_same &= is_closed or between[:1] != ","
            if is_same and not (second.joined or second.same_as):
                found[later] = replace(second, same_as=first)

    def _find_lists(self, found: dict[int, Mention], firsts: dict[int, int]) -> None:
        """Mentions with only commas, determiners and an "and" between them are a list."""
        for earlier, later in reversed(list(pairwise(found))):
            between = " ".join(self._texts[earlier + 1 : firsts[later]]).lower()
            joint = _LIST_JOINT.fullmatch(between)
            is_alike = found[earlier].is_person == found[later].is_person
            if joint and is_alike and (joint[1] or (between and later in self._lists)):
                self._lists[earlier] = self._lists.setdefault(later, later)
        for head in self._lists:
            found[head] = replace(found[head], joined=True)

    def _mention(self, head: int, role: str) -> tuple[int, Mention]:
        texts, scores = self._texts, self._scores
        allowed = _SORTS_OF_ROLE.get(role, SORTS[1:])
        if role in _THING_ROLES and texts[head].islower() and texts[head] not in PRONOUNS:
            allowed = _SORTS_OF_ROLE["at"]  # Saffron and ginger are names too.
        sort = max(allowed, key=lambda name: scores.sort[head, SORTS.index(name)])
        line = self._words[0].string
        quoted = line.count('"', 0, self._words[head].start()) % 2 == 1
        is_stand_in = texts[head].lower() in ("one", "ones") and scores.length[head].argmax() > 0
        if texts[head].lower() in PRONOUNS and not is_stand_in:
            return head, Mention(texts[head], sort, self._start + head, quoted=quoted)
        first = max(head - int(scores.length[head].argmax()), 0)
        if (noun := self._extended.get(head)) is not None:
            first = max(noun - int(scores.length[noun].argmax()), 0)
        first = max([first, *(n + 1 for n in range(first, head) if texts[n] in _NOT_IN_NAMES)])
        while first < head and (not texts[first][0].isalnum() or texts[first].lower() in _NO_START):
            first += 1
        text = re.sub(
            r"\"|(?<= )'|'(?= )", "", line[self._words[first].start() : self._words[head].end()]
        )
        woman, man = (float(scores.sort[head, SORTS.index(name)]) for name in ("woman", "man"))
        mention = Mention(text, sort, self._start + head, self._determiner(first), quoted=quoted)
        return first, replace(mention, lean=woman - man)

    def _determiner(self, first: int) -> str:
        before = self._texts[max(first - 4, 0) : first]
        if before[-1:] == ["own"]:
            before.pop()
        if before[-2:] == ["'", "s"] and before[:-2]:
            return f"{before[-3]}'s"
        word = before[-1].lower() if before else ""
        return word if word in DETERMINERS or word == "another" else ""

    def _link(self, found: dict[int, Mention], links: Array) -> None:
        """Tie a pronoun to a noun, and the second name in "her brother Tom" to the first."""
        heads = list(found)
        for index, head in enumerate(heads):
            mention = found[head]
            options = [
                (links[index, other], -abs(index - other), at)
                for other, at in enumerate(heads)
                if at != head and not found[at].is_pronoun
                if found[at].is_person == mention.is_person
                if mention.is_pronoun or (mention.is_person and 0 < head - at < 5)
            ]
            if options and (best := max(options))[0] > 0.5:
                found[head] = replace(mention, same_as=found[best[2]])


def _is_plain(word: str) -> bool:
    return word.isalpha() and not word.istitle()
