"""Score a file of somebody's replies."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sallyanne.answers.reply import Answer
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.items import Item
from sallyanne.datasets.judging import judge, stems
from sallyanne.english.words import key
from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, read_lines, shown
from sallyanne.stories.story import reading_of

_KEYS = ("reply", "prediction", "response", "output", "completion", "answer")


def rivals(item: Item) -> list[str]:
    """The choices, or else the story's other names that could answer the question."""
    if item.choices:
        return list(item.choices)
    story = Tracker().story(item)
    names, asked = reading_of(story).names, f" {stems(item.question)} "
    kind = names.kind(item.answer or "") or "thing"
    return [name for name in names.all(kind) if f" {stems(key(name))} " not in asked]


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
        if reply is None and not item.labelled:
            reply = ""
        if reply is None or (not by_id and self._used > len(self._in_order)):
            which = f"the id {item.id!r}" if by_id else f"question {self._used}"
            raise SallyanneError(f"{self._source} has no reply for {which}. Give one for each.")
        verdict = judge(reply, item.answer, rivals(item), item.choices, item.question)
        rules = self._rules.rules_for(item)
        self.name_nothing += item.labelled and verdict == "names nothing"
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
