"""Benchmarks as they are published. Each layout turns one of its rows into rows of ours."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sallyanne.datasets import labels
from sallyanne.english.sentences import sentences
from sallyanne.errors import SallyanneError

Row = dict[str, Any]
ROLES = ("story", "question", "input", "answer", "index", "number", "choices", "id", "rules")
_HEADING = re.compile(r"(?im)(?:^|(?<=[.!?] ))(story|context|question|q|choices|options|answer|a):")


class Layout(NamedTuple):
    columns: frozenset[str]
    """A row with all of these has this layout."""
    convert: Callable[[Row], Iterable[Row]]
    labels: tuple[str, ...] = ()
    """Where a label can be corrected: the first of these columns that a row has."""


def column(name: str) -> str:
    """A column's name as layouts write it. ToMBench puts a Chinese name on the line above."""
    return name.strip().rpartition("\n")[2].strip().lower()


def _one_text(row: Row) -> Iterator[Row]:
    """Story and question in one text or chat, as in Inspect, OpenAI's evals and BIG-bench."""
    text = row["input"]
    if isinstance(text, list):
        text = [message["content"] for message in text if message["role"] == "user"][-1]
    if isinstance(text, list):
        text = "\n".join(part["text"] for part in text)
    found = {"story": text} if "question" in row else _parted(text)
    for name in ("target", "output", "answer"):
        if name in row:
            label = row[name]
            found.setdefault("answer", label[0] if isinstance(label, list) else label)
    yield found


def _parted(text: str) -> Row:
    """The question is the last that the text asks, or else its last sentence."""
    end = text.rfind("?") + 1
    rest, choices = labels.lettered(text[end:])
    first, *pieces = _HEADING.split(text[:end] if end else rest)
    headed = dict(zip(map(str.lower, pieces[::2]), pieces[1::2], strict=True))
    story = headed.get("story") or headed.get("context") or first
    question = headed.get("question") or headed.get("q") or ""
    if not (question.strip() and story.strip()):
        above, _, line = (question or story).strip().rpartition("\n")
        *told, question = [*sentences(line)] or [""]
        story = f"{above}\n{' '.join(told)}"
    if not story.strip():
        raise SallyanneError('"input" needs a story and then a question.')
    parts: Row = {"story": story.strip(), "question": question.strip()}
    return parts | ({"choices": choices} if choices else {})


def _balanced_tomi(row: Row) -> Iterator[Row]:
    mark = re.search("(_no)?_tom$", row["question_type"])
    belief = mark and ("true" if mark[1] else "false")
    yield {"choices": row["containers"], "rules": row.get("rules", "tomi"), "belief": belief}


def _bigtom(row: Row) -> Iterator[Row]:
    yield {"answer": row["right"], "choices": [row["right"], row["wrong"]]}


def _fantom_table(row: Row) -> Iterator[Row]:
    yield {"story": row["context"], "choices": row["answer_choices"], "answer": row["gt_answer"]}


def _tombench(row: Row) -> Iterator[Row]:
    options = (row.get(f"option-{letter}") for letter in "abcd")
    choices = [re.sub(r"^[A-D]\. ", "", str(each).strip()) for each in options if each is not None]
    yield {"choices": choices}


def _tomchallenges(row: Row) -> Iterator[Row]:
    yield {
        "story": row.get("story") or row["prompt"],
        "answer": row["short_answer"].removesuffix("."),
        "choices": labels.lettered(row["mc_prompt"])[1],
        "belief": None,  # Its column of that name is about the story, not the question.
    }


def _trott(row: Row) -> Iterator[Row]:
    yield {
        "story": row["passage_hr"],
        "question": row["critical_q"],
        "answer": row["critical_a"],
        "choices": [row["start"], row["end"]],
    }


def _adv_csfb(row: Row) -> Iterator[Row]:
    """A transfer has three prompts. Contents have none in the file, so we put two questions."""
    story = re.sub(r"\[(\w+)]", lambda slot: row.get(slot[1], slot[0]), row["txt"])
    story = " ".join(story.split())
    if "q1" in row:
        asked = {row["q1"]: "truth", row["q2"]: "belief", row["q3"]: "belief"}
    else:
        asked = {
            f"What is in the {row['ctr']}?": "truth",
            f"What does {_last_person(story)} believe is in the {row['ctr']}?": "belief",
        }
    for question, about in asked.items():
        answer, choices = row[row[about]], [row["o1"], row["o2"]]
        yield {"story": story, "question": question, "choices": choices, "answer": answer}


def _last_person(story: str) -> str:
    """The first person of the last sentence to have one. A name has a capital in mid-sentence."""
    names = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", story)
    pronouns = {"he": "he", "him": "he", "she": "she", "her": "she"}
    for sentence in reversed([*sentences(story)]):
        for word in re.findall(r"\w+", sentence):
            if word.lower() in pronouns or word in names:
                return pronouns.get(word.lower(), str(word))
    raise SallyanneError('"txt" has nobody whose belief could be asked about.')


def _layout(columns: str, convert: Callable[[Row], Iterable[Row]], *labels: str) -> Layout:
    return Layout(frozenset(columns.split()), convert, labels)


OURS = _layout("story question", lambda row: [{}], "answer")
BIGTOM = ["story", "question", "right", "wrong"]
"""Its files have no header, so these names are ours."""
_LAYOUTS = (
    _layout("story question containers question_type", _balanced_tomi, "answer"),
    _layout("story question option-a option-b", _tombench, "answer"),
    _layout(" ".join(BIGTOM), _bigtom),
    _layout("question short_answer mc_prompt", _tomchallenges),
    OURS,
    _layout("context question answer_choices gt_answer", _fantom_table, "gt_answer"),
    _layout("passage_hr critical_q critical_a start end", _trott, "critical_a"),
    _layout("txt o1 o2 truth belief", _adv_csfb),
    _layout("input", _one_text, "target", "output", "answer"),
)


def find(names: Collection[str], chosen: Layout | None = None) -> Layout | None:
    """The layout that has these columns: the `chosen` one, or else any that we know."""
    present = set(map(column, names))
    return next((x for x in ([chosen] if chosen else _LAYOUTS) if x.columns <= present), None)


def chosen(text: str) -> Layout:
    """The layout that `--columns story=text,question=query,choices=a+b` describes."""
    pairs = (pair.partition("=") for pair in text.split(","))
    roles = {role.strip().lower(): list(map(column, name.split("+"))) for role, _, name in pairs}
    for role, names in roles.items():
        if role not in ROLES or not all(names):
            raise SallyanneError(
                f"--columns cannot use {role!r}. Write ROLE=COLUMN, with commas between, as in"
                f" story=text,question=query. The roles are {', '.join(ROLES)}."
            )
    unnamed = () if "input" in roles else OURS.columns - set(roles)
    needed = frozenset([*unnamed, *(name for names in roles.values() for name in names)])
    label = next((roles[role] for role in ("answer", "index", "number") if role in roles), None)
    return Layout(needed, lambda row: [_by_roles(roles, row)], tuple(label or OURS.labels))


def _by_roles(roles: Mapping[str, list[str]], row: Row) -> Row:
    found: Row = {}
    for role, names in roles.items():
        if not names[1:]:
            found |= {role: row[names[0]]} if names[0] in row or role in ROLES[:3] else {}
        else:
            cells = [str(row[name]) for name in names if row.get(name) not in (None, "")]
            found[role] = cells if role == "choices" else "\n".join(cells)
    if "input" in found:
        found = next(_one_text({"input": found.pop("input")})) | found
    for role, first in (("index", 0), ("number", 1)):
        if (number := found.pop(role, None)) not in (None, ""):
            if not 0 <= (place := int(float(number)) - first) < 26:
                raise SallyanneError(f"no choice has the {role} {number}. It counts from {first}.")
            found["answer"] = f"({chr(ord('A') + place)})"
    return found
