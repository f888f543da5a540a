"""Find where each noun phrase of a sentence begins, and which of them belong together."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sallyanne.english.words import DETERMINERS, GRAMMAR
from sallyanne.prose import lexicon
from sallyanne.prose.encoder import Array
from sallyanne.prose.frames import (
    PEOPLE,
    PRONOUNS,
    SORTS,
    Mention,
)
from sallyanne.prose.head import Head, Scores

_NOUNS = {*PRONOUNS, *lexicon.EVERYONE, *lexicon.NOBODY, *lexicon.HERE, *lexicon.OUTSIDE, "shall"}
_NOT_IN_NAMES = GRAMMAR - {"other", "a", "one", "near", "next", "by", "inside", "outside", "off"}
_NO_START = DETERMINERS - {"a"} | {"s", "own"}
_LIST_JOINT = re.compile(
    r",? ?(and|&|with|along with|as well as|followed by|then)? ?"
    rf"(?:{'|'.join(DETERMINERS)}|\w+ ' s)?"
)
_SORTS_OF_ROLE = {"who": PEOPLE, "at": ("room", "thing", "surface"), "is": ("state",)}
_IS_A = re.compile(r"(,|is|was) (an?|the|his|her|\w+ ' s)( \w+){0,2}")
_THING_ROLES = ("what", "in", "on", "says")


class Mentions:
    def __init__(
        self, head: Head, scores: Scores, words: Sequence[re.Match[str]], start: int
    ) -> None:
        self._head, self._scores, self._words, self._start = head, scores, words, start
        self._texts = [word[0] for word in words]
        self.extended: dict[int, int] = {}
        """For the last word of a name that we have lengthened, the word at which it had ended."""
        self._lists: dict[int, int] = {}
        """For each word that ends a member of a list, the word that ends the list."""

    def find(self, heads: dict[int, str]) -> dict[int, Mention]:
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

    def end(self, word: int, heads: dict[int, str], triggers: dict[int, str]) -> int:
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

    def in_one_list(self, others: Sequence[Mention], head: int) -> bool:
        mine = self._lists.get(head)
        return mine is not None and any(
            self._lists.get(m.position - self._start) == mine for m in others
        )

    def _is_lettered(self, word: int) -> bool:
        noun, letter, after = [*self._texts[word : word + 3], "", "", ""][:3]
        is_letter = re.fullmatch(r"[A-HJ-Z]|\d{1,2}", letter) is not None and after not in (
            ":",
            "o",
        )
        is_person = SORTS[int(self._scores.sort[word].argmax())] in PEOPLE
        return is_letter and noun[1:].isalpha() and noun.lower() not in GRAMMAR and not is_person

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
        if (noun := self.extended.get(head)) is not None:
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
