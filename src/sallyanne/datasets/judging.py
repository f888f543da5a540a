"""Score a language model's free reply by the answers that it names, with no model to judge.

What follows "answer:" or a LaTeX box comes first. Otherwise the reply is cut into clauses, and
those that conclude outrank those that only reason or retell. A <think> block, or a name that is
ruled out, does not count. Which answer a reply gives never depends on the label.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from sallyanne.datasets import labels
from sallyanne.english.sentences import tidy
from sallyanne.english.words import key, singular

Verdict = Literal["right", "wrong", "names nothing"]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_REASONING = re.compile(r"(?is)^.*</think(?:ing)?>|<think(?:ing)?>.*$")
_FINAL = re.compile(r"(?i)<answer>|\\boxed|\banswer(?: is\b| would be\b|\W{0,3}:)")
_LETTER = re.compile(
    r"(?<![\w'-])(?:(?![AI] (?!(?:is|or|and|because|since|seems)\b)[a-z])[A-Z]|(?<=\()[a-z](?=\)))"
    r"(?![\w'-]|\.\w)"
)
_MARK_ALONE = re.compile(
    r"(?i)^\W*([a-z]|\d\d?)(?:\W*$|[.):] (?!.* 2[.):] ))|(?:option|choice) (\w\d?)\b"
)
_ASIDE = "because|since|although|though|before|after|while|whereas|when|unaware|given|as|despite"
_CONCLUSION = "so|therefore|thus|hence|consequently"
_CLAUSE = re.compile(
    rf"(?i)[;,(]|(?=\b(?:but|{_ASIDE}|{_CONCLUSION})\b)|\band\b(?! (?:in |the )*#)"
)
_IS_ASIDE, _CONCLUDES = _words(_ASIDE), _words(_CONCLUSION)
_RETELLS = _words("moved?|moves|put|puts|placed|hid|transferred|saw|see|originally|initially")
_OF_BELIEF = _words(r"(?:look|search|check|think|believ|expect|assum)\w*")
_OF_REALITY = _words("really|actually|in reality|in fact")
_DENIAL = _words("not|never|t|nor|neither|instead of|rather than|no longer|cannot")
_REJECTS = _words("is (?:wrong|incorrect|not (?:right|correct|it))")
_EITHER, _MAYBE = _words("or|either"), _words("also|maybe|perhaps|possibly|might|could")
_BARE = re.compile(r"(?i)(?:\W|\d|\b(?:the|an?|in|on|and|option|choice)\b)*")
_NO_IDEA = _words(
    r"(?:not|t|cannot) (?:\w+ ){0,2}(?:know|tell|say|sure|aware|determined?)"
    r"|no (?:idea|belief|way (?:of|to) know\w*)|unknown|unaware|unsure|not enough information"
)
_YES_OR_NO = re.compile(
    r"(?i)(?:^\W*(?=\w+ (?:he|she|it|they)\b)(yes|no)\b)"
    r"|\b(yes|no|true|false)\b(?=\W*$|\s*[^\w\s]| (?:or|and|because)\b)"
)


class _Mention(NamedTuple):
    name: str
    clause: str
    is_denied: bool
    is_aside: bool
    concludes: bool


def judge(
    reply: str,
    label: str | None,
    rivals: Iterable[str],
    choices: Sequence[str] = (),
    question: str = "",
) -> Verdict:
    """Right if the reply gives the label and no rival. A refusal names nothing.

    A letter or a number stands for one of the `choices`. The `question` says whether a belief or
    the truth is wanted, when a reply gives both.
    """
    text = tidy(_REASONING.sub("", reply).strip().replace("\n", ". ").replace("_", " "))
    names = [*choices, *rivals, *filter(None, [label])]
    final = _FINAL.split(text)[-1]
    opening = re.split(r"(?<=\w\w[.!?]) ", final.lstrip(" .:*"))[0]
    for part in (opening, final, text) if final != text else (text,):
        given = _given(part, names, choices, question)
        if given is not None:
            return "right" if label is not None and given == {labels.plain(label)} else "wrong"
        if _NO_IDEA.search(" ".join(re.findall(r"\w+", part))):
            return "right" if label is None or _NO_IDEA.search(key(label)) else "names nothing"
    return "names nothing"


def stems(text: str) -> str:
    return " ".join(map(singular, re.findall(r"[^\W_]+", text.casefold())))


def _given(
    text: str, names: Sequence[str], choices: Sequence[str], question: str
) -> set[str] | None:
    """The answers that a text gives, or None if it offers none and rules none out."""
    spoken: set[str] = set()
    if any(map(labels.is_yes_or_no, names)) and not any(" " in key(c) for c in choices):
        spoken, names = _yes_or_no(text), choices
        if spoken:
            return spoken
    marked = _marked(text, names, choices, question)
    mentions = list(_mentions(marked, names))
    if _NO_IDEA.search(marked):
        mentions = [m for m in mentions if not (m.is_aside or m.is_denied)]
    if not mentions:
        return None
    denied = {m.name for m in mentions if m.is_denied and not m.is_aside}
    stated = [m for m in mentions if not m.is_denied]
    if denied and all(m.is_aside for m in stated):
        left = set(map(labels.plain, choices)) - denied
        return left if len(left) == 1 else {m.name for m in stated} - denied
    stated = _narrowed(stated, lambda m: not m.is_aside, lambda m: m.concludes)
    if any(_EITHER.search(m.clause) for m in stated):
        return set()
    if not any(_MAYBE.search(m.clause) for m in stated):
        stated = _narrowed(stated, *_tests_of_relevance(question))
    return {m.name for m in stated}


def _yes_or_no(text: str) -> set[str]:
    said = [labels.plain(found[1] or found[2]) for found in _YES_OR_NO.finditer(text)]
    if re.search(r"(?i)\b(yes|no|true|false),? (or|and) (yes|no|true|false)\b", text):
        return {"yes", "no"}
    return set(said[:1] if _YES_OR_NO.match(text.lstrip("*\"' ")) else said[-1:])


def _marked(text: str, names: Sequence[str], choices: Sequence[str], question: str) -> str:
    """The text with `#n` for each mention of name n. Longer names go first: "red box", "box"."""
    text = text.replace("#", " ")
    words = list(re.finditer(r"[^\W_]+", text))
    said = [stems(word[0]) for word in words]
    spans: list[tuple[int, int, int]] = []
    for wording, number in sorted(_wordings(names, choices), key=lambda its: -len(its[0])):
        for at in range(len(said) - len(wording) + 1) if wording else ():
            if said[at] == wording[0] and said[at : at + len(wording)] == wording:
                spans.append((words[at].start(), words[at + len(wording) - 1].end(), number))
                said[at : at + len(wording)] = [""] * len(wording)
    marks = [(m[0], m.span()) for m in _LETTER.finditer(text) if not _is_name(m[0], question)]
    marks += [(m[1] or m[2], m.span(m.lastindex or 0)) for m in _MARK_ALONE.finditer(text)]
    has_numbers = any(re.search(r"\d", choice) for choice in choices)
    for mark, (start, end) in marks:
        number = int(mark) - 1 if mark.isdecimal() else ord(mark[0].upper()[0]) - ord("A")
        is_free = not any(first < end and start < last for first, last, _ in spans)
        if is_free and 0 <= number < len(choices) and not (has_numbers and mark.isdecimal()):
            spans.append((start, end, number))
    for start, end, number in sorted(spans, reverse=True):
        text = f"{text[:start]}#{number}{text[end:]}"
    return text


def _is_name(letter: str, question: str) -> bool:
    return f" {letter} " in re.sub(r"\W", " ", f"{question} ")


def _wordings(names: Sequence[str], choices: Sequence[str]) -> Iterator[tuple[list[str], int]]:
    """Choices that are sentences may be given without the opening that they share."""
    columns = zip(*(stems(choice).split() for choice in choices), strict=False)
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
    for number, name in enumerate(names):
        yield stems(key(name) if labels.is_yes_or_no(name) else labels.plain(name)).split(), number
        if number < len(choices) and shared > 1:
            yield stems(name).split()[shared:], number


def _mentions(marked: str, names: Sequence[str]) -> Iterator[_Mention]:
    for sentence in re.split(r"[.!?]", marked):
        concludes = False
        for clause in map(str.strip, _CLAUSE.split(sentence)):
            concludes |= _CONCLUDES.match(clause) is not None
            is_retold = _RETELLS.search(clause) and not _OF_BELIEF.search(clause)
            is_aside = bool(_IS_ASIDE.match(clause) or is_retold)
            for found in re.finditer(r"#(\d+)", clause):
                before = clause[: found.start()]
                is_left = is_aside and before.endswith(("from ", "from the "))
                is_denied = bool(_DENIAL.search(before) or _REJECTS.search(clause) or is_left)
                name = labels.plain(names[int(found[1])])
                yield _Mention(name, clause, is_denied, is_aside, concludes)


def _tests_of_relevance(question: str) -> list[Callable[[_Mention], object]]:
    of_belief = not question or _OF_BELIEF.search(question) is not None
    person = re.search(r"(?<= )[A-Z]\w+", question)
    return [
        lambda m: not (_OF_REALITY if of_belief else _OF_BELIEF).search(m.clause),
        lambda m: _BARE.fullmatch(m.clause) or (of_belief and _OF_BELIEF.search(m.clause)),
        lambda m: _BARE.fullmatch(m.clause) or (person and m.clause.startswith(person[0])),
    ]


def _narrowed(mentions: list[_Mention], *tests: Callable[[_Mention], object]) -> list[_Mention]:
    """Each test in turn keeps the mentions that pass it, unless none does."""
    for test in tests:
        mentions = list(filter(test, mentions)) or mentions
    return mentions
