"""Who is on stage, by a script's headings, entrances and exits."""

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from sallyanne.conversation.logs.records import Record, is_name, listed_in, narration, speech
from sallyanne.conversation.messages import NARRATORS
from sallyanne.english.markup import form
from sallyanne.english.sentences import sentences, tidy


class Cue(NamedTuple):
    kind: Literal["scene", "direction", "speech", "voice", "more"]
    """A `voice` is a voice-over, and `more` goes on with the last speech."""
    text: str
    name: str = ""


def staged(cues: list[Cue], cast: Collection[str]) -> list[Record]:
    """A scene holds those who speak in it or whom its directions show there."""
    cues = _joined(cues)
    directions = [cue.text for cue in cues if cue.kind == "direction"]
    found = [cue.name for cue in cues if cue.name] + [n for d in directions for n in _subjects(d)]
    names = {name.lower(): name.title() if name.isupper() else name for name in reversed(found)}
    names |= {name.lower(): name for name in cast}
    stage = _Stage(names)
    moves = (form(how).search(text) for text in directions for how in ("entrance", "exit"))
    if any(moves) or any(cue.kind == "scene" for cue in cues):
        stage.open()
    for cue in cues:
        if cue.kind == "scene":
            stage.open()
        elif cue.kind == "direction":
            stage.direct(cue.text)
        else:
            stage.speak(names[cue.name.lower()], cue.text, is_heard=cue.kind == "speech")
    return stage.records


def _joined(cues: list[Cue]) -> list[Cue]:
    """Whole speeches, and directions by the sentence."""
    found: list[Cue] = []
    last = Cue("speech", "")
    for cue in cues:
        if cue.name.lower() in NARRATORS:
            cue, last = Cue("direction", cue.text), cue
        if cue.kind == "direction":
            found += [Cue("direction", each) for each in sentences(tidy(cue.text))]
        elif cue.kind == "more" and found and found[-1].name:
            found[-1] = found[-1]._replace(text=f"{found[-1].text} {cue.text}")
        elif cue.kind == "more":
            is_said = last.name and last.name.lower() not in NARRATORS
            found.append(
                last._replace(text=cue.text) if is_said else cue._replace(kind="direction")
            )
        else:
            found.append(last := cue)
    return found


def _subjects(direction: str) -> Iterator[str]:
    """Those whom a direction shows to be people, though they may never speak."""
    found = form("stage_list").match(direction) or form("stage_subject").match(direction)
    return filter(is_name, listed_in(found["who"].strip(" .")) if found else ())


class _Stage:
    def __init__(self, names: dict[str, str]) -> None:
        self.records: list[Record] = []
        self._names = names
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "$^"
        self._name = re.compile(rf"(?<!\w)(?:{either})(?!\w|'s)", re.I)
        self._opening: list[str] = []
        """Those who turn out to have been there since the scene began."""
        self._is_on: dict[str, bool] = {}
        self._speaker: str | None = None

    def open(self) -> None:
        if not self.records or self.records[-1] != {"set": {"scene": []}}:
            self._opening, self._is_on = [], {}
            self.records.append({"set": {"scene": self._opening}})

    def speak(self, name: str, words: str, *, is_heard: bool) -> None:
        record = speech(name, tidy(words))
        manner = re.match(r"\([^()]*", record["content"])
        if is_heard or (manner and form("heard_afar").search(manner[0])):
            self._show(name)
            self._move([name], "joins")
        else:
            record["witnesses"] = []
        self._speaker = name
        self.records.append(record)

    def direct(self, text: str) -> None:
        joins, leaves, is_cleared = [], [], False
        subjects: list[str] = []
        for clause in form("stage_clause").split(text):
            named = self._named(form("stage_absent").sub("", clause))
            moving = form("entrance").search(clause) or form("exit").search(clause)
            before = self._named(clause[: moving.start()]) if moving else named[:1]
            subjects = named if moving and not moving.start() else before or subjects
            if moving and moving.re is form("entrance"):
                joins += named or subjects
                continue
            for name in named:
                self._show(name)
            if moving and (not before and form("exeunt").match(clause.strip())):
                staying = named if re.search("(?i)but|except|manet", clause) else []
                leaves += [name for name in self._is_on if name not in staying]
                is_cleared = not staying
            elif moving:
                leaves += subjects or filter(None, [self._speaker])
        self._move(joins, "joins")
        self.records.append(narration(text))
        self._move(leaves, "leaves")
        if is_cleared:
            self.open()

    def _named(self, text: str) -> list[str]:
        found = (name for name in self._name.findall(text) if not name.islower())
        return [self._names[name.lower()] for name in found if name.lower() in self._names]

    def _show(self, name: str) -> None:
        if name not in self._is_on:
            self._is_on[name] = True
            self._opening.append(name)

    def _move(self, names: list[str], how: Literal["joins", "leaves"]) -> None:
        is_on = how == "joins"
        if moved := [name for name in names if self._is_on.get(name, False) != is_on]:
            self._is_on |= dict.fromkeys(moved, is_on)
            self.records.append({"set": {how: moved}})
