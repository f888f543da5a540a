"""Read a story's entries with the cheapest reader that can, and keep its history up to date."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from sallyanne import limits
from sallyanne.conversation.messages import is_everyone
from sallyanne.english.names import Names
from sallyanne.english.reader import PatternReader
from sallyanne.english.turns import direction, turn
from sallyanne.english.writer import write_event
from sallyanne.minds.events import Event, witnessed_by
from sallyanne.minds.play import Lines, Play
from sallyanne.minds.rules import EVERYDAY, Rules
from sallyanne.minds.staging import plain
from sallyanne.reader.overlap import content
from sallyanne.reader.parts import Part, Passage
from sallyanne.readings.entries import Entry

if TYPE_CHECKING:
    from sallyanne.readings.lines import Line
    from sallyanne.readings.script import Script

_ASKED = 20
Reader = Literal["auto", "patterns", "llm"]


class Settings(NamedTuple):
    rules: str | Rules = EVERYDAY
    reader: Reader = "auto"
    cast: tuple[str, ...] = ()
    strict: bool = False


class Reading:
    """Nothing is read until it is needed. Typed events need no reader, and benchmark sentences
    only the patterns. Any other story is a `Script`."""

    def __init__(
        self,
        entries: Sequence[Entry],
        rules: Rules,
        cast: tuple[str, ...],
        *,
        reader: str = "auto",
        strict: bool = False,
    ) -> None:
        self.entries, self.rules, self.cast = list(entries), rules, cast
        self.reader, self.is_learned, self.is_strict = reader, reader != "patterns", strict
        self.asked: list[str] = []
        """The latest questions that the story has been asked, the newest last."""
        self.keep: Callable[[set[int]], None] | None = None
        """Called with the indexes of the entries that a reader has just given an estimate."""
        self.lacks: str | None = None
        """Why a question had to be answered without the learned reader, if one had."""
        self.restart()

    def restart(self) -> None:
        """Forget all that was worked out from the entries."""
        self._changed: int | None = 0
        """The index of the first entry that is new since the last reading."""
        self._lines: Lines = []
        self._typed: list[Sequence[Event]] = []
        self._patterns: PatternReader | None = None
        self._script: Script | None = None
        self._play: Play | None = None
        self._names: Names | None = None

    def splice(self, start: int, new: Sequence[Entry]) -> None:
        """Put these in place of the entries from index `start` on."""
        self.entries[start:] = new
        self._changed = start if self._changed is None else min(start, self._changed)

    def note(self, question: str) -> None:
        self.asked[:] = [*filter(question.__ne__, self.asked), question][-_ASKED:]

    def settle(self) -> None:
        """Read whatever is new."""
        if (start := self._changed) is None:
            return
        try:
            revised = self._without_script(start) if self._script is None else None
            if revised is None:
                revised = self._with_script(start)
        except BaseException:
            self.restart()
            raise
        self._changed = self._names = None
        if self._play is not None and revised < self._play.length:
            self._play = None
        if self._script is not None and self._script.estimated:
            estimated, self._script.estimated = self._script.estimated, set()
            if self.keep is not None:
                self.keep(estimated)

    def _without_script(self, start: int) -> int | None:
        """The index of the first line whose events have changed, or None if it takes a script."""
        new, patterns = self.entries[start:], self._patterns
        if self.cast or self.is_strict:
            return None
        if (patterns is None or not start) and all(map(_is_typed, new)):
            self._typed[start:] = [_given(entry, n) for n, entry in enumerate(new, start + 1)]
            self._lines, self._patterns = self._typed, None
            return start
        if (patterns is None and start) or not all(map(_is_sentence, new)):
            return None
        is_added = patterns is not None and start == len(patterns.lines)
        if patterns is None or not (is_added and all(patterns.add(entry.text) for entry in new)):
            patterns, start = PatternReader([entry.text for entry in self.entries]), 0
        self._patterns, self._lines = patterns, patterns.lines
        revised, patterns.revised = patterns.revised, None
        if patterns.unread and self.is_learned:
            return None
        return start if revised is None else min(start, revised - 1)

    def _with_script(self, start: int) -> int:
        if self._script is None:
            from sallyanne.readings.script import Script  # Templated files start sooner without it.

            strict, reader = self.is_strict, self.reader
            self._script = Script(self.entries, self.cast, strict=strict, reader=reader)
            self._lines, self._patterns, start = self._script.events, None, 0
        self._script.update(start)
        revised, self._script.revised = self._script.revised, len(self.entries)
        return revised

    @property
    def lines(self) -> Lines:
        """The events of each line, as the tracker is given them."""
        self.settle()
        return self._lines

    @property
    def events(self) -> list[Event]:
        return [event for line in self.lines for event in line]

    @property
    def unread(self) -> tuple[int, ...]:
        self.settle()
        source = self._script or self._patterns
        return tuple(source.unread) if source else ()

    @property
    def notes(self) -> list[str]:
        """What the reading had to do without, or to assume."""
        self.settle()
        notes = self._script.notes if self._script else []
        return [self.lacks, *notes] if self.lacks and self.lacks not in notes else notes

    @property
    def exact(self) -> bool:
        """Whether no line was estimated, but for idle ones."""
        self.settle()
        return self._script is None or self._script.is_exact

    @property
    def idle_words(self) -> set[str]:
        """The words of the lines that an exact story passes over."""
        estimates = filter(None, (entry.estimate for entry in self.entries))
        return {w for each in estimates for p in each.parts if p.idle for w in content(p.text)}

    @property
    def people(self) -> tuple[str, ...]:
        """In order of first mention."""
        self.settle()
        return tuple(self._script.scene.people if self._script else self.play.history.cast.bits)

    @property
    def play(self) -> Play:
        lines, play = self.lines, self._play
        if play is not None and play.length == len(lines):
            return play
        self._play = None
        if play is None or not play.extend(lines):
            play = Play(lines, self.rules)
        size = len(play.history.cast.bits)
        limits.check(size, limits.CAST, "The story", "people", "Cut it into parts.")
        self._play = play
        return play

    @property
    def names(self) -> Names:
        self.settle()
        if self._patterns is not None:
            return self._patterns.names
        if self._names is None:
            history = self.play.history
            rooms, things = history.mentioned()
            people, things = list(history.cast.bits), list(map(plain, things))
            if self._script and (patterns := self._script.patterned.reader):
                people += patterns.names.all("person")
                rooms = patterns.names.all("room") + rooms
                things = patterns.names.all("thing") + things
            self._names = Names.of(people, rooms, things)
        return self._names

    def text(self, line: int) -> str:
        entry = self.entries[line - 1]
        if entry.text or not entry.events:
            return str(entry)
        people = self.play.history.cast.bits
        return " ".join(write_event(event, people) for event in entry.events)

    def line(self, number: int) -> "Line":
        """How a line was read. `passages` has the witnesses that are left to the tracker here."""
        self.settle()
        if self._script is not None:
            return self._script.lines[number - 1]
        from sallyanne.readings.lines import Line, Told

        events, text = list(self._lines[number - 1]), self.text(number)
        passage = Passage(text, parts=(Part(text, events=tuple(events)),))
        return Line([Told(passage, range(len(events)))] if text else [], [*events])

    def is_given(self, line: int) -> bool:
        """Whether a line's events were typed or corrected by the user, and so are no estimate."""
        entry = self.entries[line - 1]
        return entry.events is not None or "events" in getattr(entry.estimate, "corrected", ())


def _is_typed(entry: Entry) -> bool:
    if entry.events is None or entry.text or entry.message or entry.unread or entry.setting:
        return False
    return entry.witnesses is None or not is_everyone(entry.witnesses)


def _is_sentence(entry: Entry) -> bool:
    is_text = entry.message is None and entry.events is None and entry.read
    is_plain = is_text and entry.witnesses is None and not (entry.estimate or entry.setting)
    return is_plain and not (turn(entry.text) or direction(entry.text) or "<" in entry.text)


def _given(entry: Entry, line: int) -> Sequence[Event]:
    events = entry.events or ()  # A list of its own for each line would be a tenth of the memory.
    if entry.witnesses is None and len(events) == 1 and events[0].line in (0, line):
        return events
    numbered = [e if e.line in (0, line) else replace(e, line=line) for e in events]
    if entry.witnesses is None:
        return numbered
    return [witnessed_by(event, entry.witnesses) for event in numbered]
