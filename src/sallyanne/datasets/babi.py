"""bAbI-style text, as used by bAbI, ToM-bAbI and ToMi. `docs/formats.md` has an example.

A `.trace` file has a line for each question. Its second-last field ends in `no_tom` for a true
belief and `tom` for a false one. The last field is the story's type, which is not the same thing.

A location question has the label UNKNOWN, MAINLOCATION(room) or ALTERNATELOCATION(room). A model
is right if it gives the word, and the tracker if it gives the room. The main location is the room
of the first thing placed, and a bystander who is never there gets no such question.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from sallyanne.datasets.items import Belief, Item
from sallyanne.english.sentences import tidy
from sallyanne.errors import SallyanneError
from sallyanne.files import STDIN, read_lines

NO_ANSWER = "<unknown>"
_TITLE_LINES = 10
_LINE = re.compile(r"\s*(\d{1,9})[.)]?\s+([^\t]*)\t?(.*)")
_OBSERVERS = re.compile(r"\s*(?:[1-9]\d{0,3}(?:\s+|$))*")
_UNMARKED: tuple[None, dict[str, str]] = None, {}
_EXAMPLE = "'7 Where is the key?<tab>box'"


def trace_beside(path: Path) -> Path | None:
    trace = path.with_suffix(".trace")
    return trace if path not in (STDIN, trace) and trace.is_file() else None


def parse(lines: Iterable[str], source: str, trace: Path | None = None) -> Iterator[Item]:
    marks = map(_mark, filter(str.strip, read_lines(trace) if trace else ()))
    count = marked = final = title = 0
    sentences: list[str] = []
    observers: list[tuple[int, ...]] = []
    last = 0
    answer: str | None = ""
    for at, line in enumerate(lines, 1):
        if (parts := _parts(line)) is None:
            if not line.strip():
                continue
            if not last and at <= _TITLE_LINES:
                title = title or at
                continue
            at = at if last else title
            raise _unnumbered(source, at)
        final = at
        if parts[0] == 1:
            _check_asked(answer, source, at - 1)
            sentences, observers = [], []
        elif parts[0] != last + 1:
            raise SallyanneError(
                f"{source}, line {at}: it is numbered {parts[0]}, not {last + 1} or 1. Restore the"
                " missing lines or renumber the story."
            )
        last, words, answer, seen = parts
        if answer is None:
            sentences.append(words)
            observers.append(seen)
            continue
        if not (answer or "\t" in line) or not sentences:
            lacks = "an answer after a tab" if sentences else "a story before it"
            raise SallyanneError(f"{source}, line {at}: a question needs {lacks}: {_EXAMPLE}.")
        belief, types = next(marks, _UNMARKED)
        count, marked = count + 1, marked + bool(types)
        yield Item(
            sentences=tuple(sentences),
            question=words,
            answer=None if answer in ("", NO_ANSWER) else answer,
            labelled=bool(answer),
            belief=belief,
            observers=tuple(observers) if any(observers) else None,
            line=at,
            extra=types,
        )
    if title and not last:
        raise _unnumbered(source, title)
    _check_asked(answer, source, final)
    if trace and (marked := marked + sum(1 for _ in marks)) != count:
        raise SallyanneError(
            f"{trace} has {marked} lines for {count} questions. Use the trace that was made with"
            " this file, or move it away."
        )


def _unnumbered(source: str, line: int) -> SallyanneError:
    return SallyanneError(
        f"{source}, line {line}: it does not start with a number. Use bAbI-style lines such as"
        f" '1 Ann entered the hall.' and {_EXAMPLE}, JSON Lines, or CSV."
    )


@lru_cache(maxsize=1024)
def _parts(line: str) -> tuple[int, str, str | None, tuple[int, ...]] | None:
    """A line's number and words, and its answer if it is a question, or else its observers."""
    if (found := _LINE.match(line)) is None:
        return None
    number, words, rest = found.groups()
    if "?" in words or (rest and not _OBSERVERS.fullmatch(rest)):
        return int(number), tidy(words), rest.partition("\t")[0].strip(), ()
    return int(number), tidy(words), None, tuple(map(int, rest.split())) if rest else ()


def _check_asked(answer: str | None, source: str, line: int) -> None:
    if answer is None:
        raise SallyanneError(
            f"{source}, line {line}: a story ends without a question. If the file was cut short,"
            f" fetch it again; otherwise add one, such as {_EXAMPLE}."
        )


def _mark(row: str) -> tuple[Belief | None, dict[str, str]]:
    rest, _, story_type = row.rpartition(",")
    return _types(rest.rpartition(",")[2].strip(), story_type.strip())


@lru_cache(maxsize=256)
def _types(kind: str, story_type: str) -> tuple[Belief | None, dict[str, str]]:
    """The type of the story says nothing of this question."""
    belief: Belief = "true" if kind.endswith("_no_tom") else "false"
    types = {"question_type": kind, "story_type": story_type}
    return belief if kind.endswith("_tom") else None, types


def remarked(row: str, belief: Belief) -> str:
    """A line of a trace with another mark, if it has one."""
    return re.sub(r"(_no)?_tom(?=,[^,]*$)", "_no_tom" if belief == "true" else "_tom", row)


def relabelled(line: str, answer: str) -> str:
    question, _, *rest = line.split("\t")
    return "\t".join([question, answer, *rest])


def write(item: Item) -> str:
    """An item as a story of its own. The last field, for supporting lines, is 1 as in ToMi."""
    lines = [f"{number} {sentence}" for number, sentence in enumerate(item.sentences, 1)]
    if item.observers is not None:
        pairs = zip(lines, item.observers, strict=True)
        lines = [f"{line}\t{' '.join(map(str, seen))}" for line, seen in pairs]
    label = NO_ANSWER if item.answer is None else item.answer
    return "\n".join([*lines, f"{len(lines) + 1} {item.question}\t{label}\t1\n"])
