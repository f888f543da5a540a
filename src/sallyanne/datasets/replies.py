"""Score a language model's free reply by the names in it, with no model to judge."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from sallyanne.answers import Answer
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.items import Item
from sallyanne.english.sentences import tidy
from sallyanne.english.words import key, singular
from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, read_lines, shown
from sallyanne.stories.story import reading_of

Verdict = Literal["right", "wrong", "names nothing"]
_KEYS = ("reply", "prediction", "response", "output", "completion", "answer")
_FINAL = re.compile(r"</think>|\banswer(?: is\b|\W{0,3}:)", re.I)
_CLAUSE = re.compile(r"[.;,!?\n(]|\b(?:but|because|since|although)\b", re.I)
_DENIAL = re.compile(r"\b(?:not|never|t|nor|neither|instead of|rather than|no longer)\b")
_HEDGE = re.compile(r"\b(?:or|either)\b")
_NO_IDEA = re.compile(r"\b(?:(?:not|t) (?:\w+ )?(?:know|tell|sure)|no idea|no belief|unknown)\b")


def judge(reply: str, label: str | None, rivals: Iterable[str]) -> Verdict:
    """Right if it names the label and no rival, leaving aside the names that it rules out."""
    text = _FINAL.split(tidy(reply.replace("\n", ". ")))[-1]
    if label is not None and key(label) in ("yes", "no"):
        said = re.findall(r"\b(?:yes|no)\b(?! (?:idea|one|longer|way))", text.lower())
        is_hedged = not said or re.search(r"yes (or|and) no|no or yes", text.lower())
        return (
            "names nothing"
            if not said
            else "right"
            if said[0] == key(label) and not is_hedged
            else "wrong"
        )
    names = {_plain(key(name)) for name in (*rivals, *filter(None, [label]))}
    affirmed, denied = set[str](), set[str]()
    for clause in map(_plain, _CLAUSE.split(text)):
        denial = _DENIAL.search(clause)
        for start, name in _named(clause, names):
            is_denied = denial is not None and denial.start() < start
            (denied if is_denied else affirmed).add(name)
            if not is_denied and _HEDGE.search(clause) and not _HEDGE.search(name):
                affirmed.add("something else")
    has_no_idea = _NO_IDEA.search(" ".join(re.findall(r"\w+", text.lower())))
    if not (affirmed or denied or has_no_idea):
        return "names nothing"
    if label is None:
        return "right" if has_no_idea and not affirmed else "wrong"
    return "right" if affirmed == {_plain(key(label))} else "wrong"


def rivals(item: Item) -> list[str]:
    """The choices, or else the story's other names that could answer the question."""
    if item.choices:
        return list(item.choices)
    story = Tracker().story(item)
    names, asked = reading_of(story).names, f" {_plain(item.question)} "
    kind = names.kind(item.answer or "") or "thing"
    return [name for name in names.all(kind) if f" {_plain(key(name))} " not in asked]


def _plain(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.casefold())
    return " ".join(map(singular, words))


def _named(clause: str, names: set[str]) -> Iterator[tuple[int, str]]:
    """Longer names first, so that "red box" does not also name the box."""
    for name in sorted(names, key=lambda name: (-len(name), name)):
        for found in re.finditer(rf"(?<!\S){re.escape(name)}(?!\S)", clause) if name else ():
            yield found.start(), name
            clause = clause[: found.start()] + "#" * len(name) + clause[found.end() :]


class Replies:
    """Somebody's predictions: JSON Lines matched by "id" or in order, or one reply a line."""

    def __init__(self, path: Path, rules: Tracker) -> None:
        self._source, self._rules = shown(path), rules
        self._by_id: dict[str, str] = {}
        lines = list(read_lines(path))
        is_json = next(filter(str.strip, lines), "").lstrip().startswith(("{", "[{")) or lines[
            :1
        ] == ["["]
        self._in_order = list(self._parse(lines)) if is_json else lines
        while not is_json and self._in_order and not self._in_order[-1].strip():
            self._in_order.pop()
        self._used = 0
        self.name_nothing = 0

    def _parse(self, lines: Sequence[str]) -> Iterator[str]:
        is_array = next(filter(str.strip, lines)).lstrip().startswith("[")
        for at, line in enumerate(["\n".join(lines)] if is_array else lines, 1):
            with located(f"{self._source}, line {at}"):
                parsed = parse_json(line) if line.strip() else []
                for row in parsed if isinstance(parsed, list) else [parsed]:
                    data = (
                        {k.strip().lower(): v for k, v in row.items()}
                        if isinstance(row, dict)
                        else {}
                    )
                    if (name := next((name for name in _KEYS if name in data), None)) is None:
                        raise SallyanneError(
                            'a row needs a "reply", as in {"id": "a1", "reply": "tin"}.'
                        )
                    no_reply = "" if data.get("status") == "unreadable" else "unknown"
                    reply = no_reply if data[name] is None else str(data[name])
                    if "id" in data and self._by_id.setdefault(str(data["id"]), reply) != reply:
                        raise SallyanneError(
                            f"there are two replies for the id {data['id']!r}. Keep one."
                        )
                    yield reply

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        """A right reply stands as the label, and any other as itself."""
        return [self._answer(item) for item in items]

    def _answer(self, item: Item) -> Answer:
        self._used += 1
        by_id = self._by_id and item.id is not None
        reply = (
            self._by_id.get(str(item.id))
            if by_id
            else "".join(self._in_order[self._used - 1 : self._used])
        )
        if reply is None or (not by_id and self._used > len(self._in_order)):
            which = f"the id {item.id!r}" if by_id else f"question {self._used}"
            raise SallyanneError(f"{self._source} has no reply for {which}. Give one for each.")
        verdict, rules = judge(reply, item.answer, rivals(item)), self._rules.rules_for(item)
        self.name_nothing += verdict == "names nothing"
        if verdict == "right":
            return Answer(
                answer=item.answer,
                status="answered" if item.answer else "unknown",
                rules=rules,
                why=reply,
            )
        return Answer(answer=f"({verdict})", status="answered", rules=rules, why=reply)

    def check_all_used(self) -> None:
        if len(self._in_order) > self._used and not self._by_id:
            raise SallyanneError(
                f"{self._source} has {len(self._in_order)} replies for {self._used} questions. Give"
                ' one a line, or JSON Lines with an "id".'
            )
