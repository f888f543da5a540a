"""Read marked stories, and check each written answer against the marks. See README.md."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

MENTION = re.compile(r"\^(\d+)")


@dataclass(frozen=True)
class Happening:
    trigger: str
    occurrence: int
    kind: str
    roles: dict[str, str]


@dataclass(frozen=True)
class MarkedPart:
    text: str
    """With its marks of mentions."""
    new_line: bool
    open: frozenset[str]
    supposed: frozenset[str]
    secret: dict[str, set[str]]
    """Each secret watcher, with those who saw them watch."""
    events: tuple[Happening, ...] = ()
    idle: bool = False
    unmarked: bool = False
    """Whether its witnesses are not to be learned from."""

    def covers(self, chain: list[str]) -> bool:
        for depth, person in enumerate(chain):
            if person in self.secret:
                if not set(chain[:depth]) <= self.secret[person] | {person}:
                    return False
            elif person not in self.open and not (depth and person in self.supposed):
                return False
        return True


@dataclass(frozen=True)
class Mark:
    part: int
    value: str
    speaker: str | None = None
    doubters: frozenset[str] = frozenset()

    def accepted(self, chain: list[str]) -> bool:
        if self.speaker is None:
            return bool(chain) or self.value != "?"
        return bool(chain) and chain[-1] not in self.doubters and set(chain) != {self.speaker}


@dataclass(frozen=True)
class Topic:
    text: str = ""
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class MarkedQuestion:
    text: str
    chain: list[str]
    first: bool
    answer: str
    topic: Topic
    yes_if: list[str]
    choices: dict[str, str]


@dataclass
class MarkedStory:
    name: str
    people: list[str] = field(default_factory=list)
    parts: list[MarkedPart] = field(default_factory=list)
    questions: list[MarkedQuestion] = field(default_factory=list)
    drafts: list[tuple[str, list[int]]] = field(default_factory=list)
    """Replies, each with the parts that it relies on."""
    source: str = ""

    @property
    def text(self) -> str:
        text = "".join(("\n" if part.new_line else " ") + part.text for part in self.parts)
        return MENTION.sub("", text).strip()

    def derive(self, question: MarkedQuestion) -> str:
        chain, marks = question.chain, question.topic.marks
        taken = [m.value for m in marks if self.parts[m.part].covers(chain) and m.accepted(chain)]
        value = taken[0 if question.first else -1].replace("?", "unknown") if taken else "unknown"
        return ("yes" if value in question.yes_if else "no") if question.yes_if else value


def load(path: Path, faults: list[str]) -> list[MarkedStory]:
    return parse(path.read_text(encoding="utf-8"), path.stem, faults)


def parse(text: str, source: str, faults: list[str]) -> list[MarkedStory]:
    """Return the sound stories, and add a line to `faults` for each fault."""
    stories: dict[str, MarkedStory] = {}
    story, topic, faulty = MarkedStory(""), Topic(), set()
    for number, line in enumerate(text.splitlines(), 1):
        try:
            if line.startswith("= "):
                name, _, like = line[2:].strip().partition(" like ")
                twin = stories.get(like, MarkedStory(""))
                story = stories[name] = MarkedStory(name, twin.people, [*twin.parts], source=source)
                topic = topic if like else Topic()
            elif line.startswith("people:"):
                story.people = _split(line[7:], ",")
            elif line.startswith("@"):
                topic = Topic()  # If this line is faulty, the topic before must not stand in.
                topic = _topic(story, line)
            elif line.startswith("?"):
                story.questions.append(_question(story, line, topic))
            elif line.startswith("!"):
                _happening(story, line)
            elif line.startswith(">"):
                draft, _, parts = line[1:].rpartition("|")
                relied = [_index(story, n) for n in _split(parts, ",") if n != "-"]
                story.drafts.append((draft.strip(), relied))
            elif line.strip():
                _part(story, line)
        except ValueError as error:
            faults.append(f"{source}:{number} ({story.name}): {error}")
            faulty.add(story.name)
    return [story for name, story in stories.items() if name not in faulty and story.parts]


def _split(text: str, separator: str) -> list[str]:
    return [item.strip() for item in text.split(separator) if item.strip()]


def _people(story: MarkedStory, names: str) -> list[str]:
    if strangers := [name for name in _split(names, ",") if name not in story.people]:
        raise ValueError(f"{strangers[0]!r} is not among the people")
    return _split(names, ",")


def _index(story: MarkedStory, number: str) -> int:
    if not 0 < int(number) <= len(story.parts):
        raise ValueError(f"there is no part {number}")
    return int(number) - 1


def _mentioning(story: MarkedStory, text: str) -> str:
    if any(not 0 < int(digit) <= len(story.people) for digit in "".join(MENTION.findall(text))):
        raise ValueError("a ^ names nobody among the people")
    return text.strip()


def _part(story: MarkedStory, line: str) -> None:
    number, _, rest = line.partition(" ")
    text, bar, witnesses = rest.rpartition("|")
    if not bar or not text.strip() or not 0 < int(number) <= len(story.parts) + 1:
        raise ValueError("a part needs its number, its text, and | before its witnesses")
    seen, supposed, secret = [], [], dict[str, set[str]]()
    for name in map(str.strip, re.split(r",(?![^(]*\))", witnesses)):
        if name.startswith("~"):
            watcher, _, seen_by = name[1:].rstrip(")").partition("(")
            secret |= {each: set(_people(story, seen_by)) for each in _people(story, watcher)}
        elif name.startswith("!"):
            supposed += _people(story, name[1:])
        elif name != "-":
            seen += _people(story, name)
    own = _mentioning(story, text.removeprefix("/ "))
    part = MarkedPart(own, text.startswith("/ "), frozenset(seen), frozenset(supposed), secret)
    story.parts[int(number) - 1 : int(number)] = [part]


def _happening(story: MarkedStory, line: str) -> None:
    found = re.fullmatch(r"! (\d+) (?:idle|(\S+?)(?:#(\d))?: (\w+) ?(.*))", line.strip())
    if not found:
        raise ValueError("cannot read the event")
    part = story.parts[index := _index(story, found[1])]
    if not found[2]:
        story.parts[index] = replace(part, idle=True)
        return
    roles = dict(role.partition("=")[::2] for role in _split(found[5], ";"))
    _people(story, roles.get("who", ""))
    if found[2] not in MENTION.sub("", part.text):
        raise ValueError(f"part {found[1]} has no word {found[2]!r}")
    event = Happening(found[2], int(found[3] or 1) - 1, found[4], roles)
    story.parts[index] = replace(part, events=(*part.events, event))


def _topic(story: MarkedStory, line: str) -> Topic:
    text, _, items = line[1:].partition(": ")
    speakers, marks = "|".join(map(re.escape, [*story.people, "-"])), []
    for item in _split(items, ";"):
        found = re.fullmatch(rf"(\d+) (.+?)(?: by ({speakers})(?: not (.+))?)?", item)
        if not found:
            raise ValueError(f"cannot read the mark {item!r}")
        if found[2] != "?" and found[2].lower() not in story.text.lower():
            raise ValueError(f"the value {found[2]!r} is not in the story's words")
        doubters = frozenset(_people(story, found[4] or ""))
        marks.append(Mark(_index(story, found[1]), found[2], found[3], doubters))
    return Topic(MENTION.sub("", text).strip(), tuple(marks))


def _question(story: MarkedStory, line: str, topic: Topic) -> MarkedQuestion:
    text, chain, answer, extra = [*_split(line[1:], "|"), ""][:4]
    yes_if = _split(extra[3:], ";") if extra.startswith("if ") else []
    choices = {} if yes_if else dict(item.partition(" = ")[::2] for item in _split(extra, ";"))
    people = [] if chain in ("-", "first") else _people(story, chain)
    text = _mentioning(story, text)
    question = MarkedQuestion(text, people, chain == "first", answer, topic, yes_if, choices)
    if any(mark.part >= len(story.parts) for mark in topic.marks):
        raise ValueError("the topic in force names a part that this story lacks")
    if not topic.marks or not all(choices.values()) or (choices and answer not in choices):
        raise ValueError("a question needs a topic above it, and its answer among any choices")
    if set(yes_if) - {mark.value for mark in topic.marks} - {"unknown"}:
        raise ValueError("'if' names a value that no mark has")
    if story.derive(question) != answer:
        raise ValueError(f"the marks give {story.derive(question)!r}, not {answer!r}")
    return question
