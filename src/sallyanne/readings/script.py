"""The lines of a story that has turns, prose or a host's statements, kept up to date."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sallyanne.conversation.scene import Scene
from sallyanne.english.words import bears
from sallyanne.errors import OFFLINE, ReaderUnavailableError
from sallyanne.minds.events import Event
from sallyanne.reader.overlap import content
from sallyanne.reader.parts import Passage
from sallyanne.readings.editing import LOOK_BACK, stale
from sallyanne.readings.entries import Entry
from sallyanne.readings.estimating import estimates, shown
from sallyanne.readings.lines import Line, Teller, is_unsure
from sallyanne.readings.patterned import Patterned

_REACH = 12
"""How many lines from a change are read again, and then more while their witnesses change."""
_CONTEXT, _FURTHEST = 40, 400
"""How many passages the reader is shown from before, and how many lines back they are sought."""
_BY_RULES = (
    f"{OFFLINE} A turn reaches everyone in the scene, as exits, whispers and thoughts are found"
    " only where they are plainly marked."
)


class _Mark(NamedTuple):
    """The scene before a line."""

    changes: int
    people: int
    turns: int


class Script:
    """It is exact while all that the patterns cannot read is idle. From the first line that is
    not, the whole story is estimated."""

    def __init__(
        self, entries: list[Entry], cast: Sequence[str], *, strict: bool, reader: str
    ) -> None:
        self._entries, self._cast = entries, cast
        self._is_learned = reader != "patterns"
        self.scene = Scene(cast, strict=strict)
        self.lines: list[Line] = []
        self.events: list[list[Event]] = []
        self.revised = 0
        """The index of the first line whose events have changed since this was last reset."""
        self.estimated: set[int] = set()
        """The indexes of the entries that have been given a new estimate, for a store to keep."""
        self._marks: list[_Mark] = []
        self._unread: list[int] = []
        self._noted: list[int] = []
        self._readable: list[int] = []
        self._pending: list[int] = []
        self._missing: str | None = None
        self._begin(None)

    @property
    def is_exact(self) -> bool:
        return self._decisive is None

    @property
    def unread(self) -> list[int]:
        return [index + 1 for index in self._unread]

    @property
    def notes(self) -> list[str]:
        lines = self.lines
        notes = [f"line {n + 1}: {note}" for n in self._noted for note in lines[n].notes]
        if self._missing and self._pending:
            return [self._missing, *notes]
        return [_BY_RULES, *notes] if any(lines[n].speaker for n in self._pending) else notes

    def update(self, start: int) -> None:
        """Catch up with the entries, of which those from `start` on are new."""
        self._fold(start)
        try:
            if self._is_learned and self._pending and self.is_exact:
                self._try()
            if self._is_learned:
                self._read_pending()
        except ReaderUnavailableError as error:
            self._missing, self._is_learned = str(error), False
            self._begin(None)
            self._fold(0)

    @property
    def _first(self) -> int:
        """The index of the first line that is read, before which it matters not who reads."""
        return self._readable[0] if self._readable else len(self.lines)

    def _begin(self, decisive: int | None) -> None:
        """`decisive` is the index of the line that makes the story an estimated one."""
        self._decisive, is_estimated = decisive, decisive is not None
        self.patterned = Patterned(self._cast, skips=self._is_learned, is_estimated=is_estimated)
        self._teller = Teller(self.scene, self.patterned, is_estimated=is_estimated)

    def _fold(self, start: int, *, decides: bool = True) -> None:
        if start and self.lines[start - 1].speaker and not self._marks[start - 1].turns:
            start -= 1  # The line after the opening one says who heard that.
        if decides and self._decisive is not None and start <= self._decisive:
            self._begin(None)
            start = min(start, self._first)
        entries, scene = self._entries, self.scene
        self._rewind(start := self.patterned.update(entries, start))
        for index in range(start, len(entries)):
            self._marks.append(_Mark(scene.mark, len(scene.people), scene.latest["turns"]))
            self.lines.append(line := self._teller.line(entries, index))
            if self._decisive is None and _is_decisive(line):
                self._begin(index)
                return self._fold(min(index, self._first), decides=False)
            self._file(index, line)
        if len(self.events) > len(entries):
            del self.events[len(entries) :]
            self.revised = min(self.revised, len(entries))
        return None

    def _rewind(self, start: int) -> None:
        if start < len(self.lines):
            self.scene.rewind(self._marks[start].changes)
            del self.lines[start:], self._marks[start:]
            for indexes in (self._unread, self._noted, self._readable, self._pending):
                del indexes[bisect_left(indexes, start) :]

    def _file(self, index: int, line: Line) -> None:
        if self.events[index : index + 1] != [line.events]:
            self.events[index : index + 1] = [line.events]
            self.revised = min(self.revised, index)
        if line.is_unread:
            self._unread.append(index)
        if line.notes:
            self._noted.append(index)
        if any(told.is_read for told in line.told):
            self._readable.append(index)
            is_wanted = line.needs_reader or self._decisive is not None
            if is_wanted and (not line.estimate or line.estimate.is_stale):
                self._pending.append(index)

    def _try(self) -> None:
        """Find out whether the story can stay exact. A few odd sentences in a long one are read
        alone, and anything else in its context, which will then not need reading twice."""
        pending, size = list(self._pending), len(self.lines)
        unrelated = self._unrelated(pending)
        is_long = size - self._first > _CONTEXT + 2 * len(pending)
        if is_long and not any(self.lines[n].speaker for n in pending):
            self._read(pending, [])
            self._pass_over(unrelated)
            return self._fold(pending[0])
        self._begin(size)
        self._fold(self._first, decides=False)
        self._read_pending(decides=False)
        self._pass_over(unrelated)
        return self._fold(self._first)

    def _unrelated(self, pending: list[int]) -> list[int]:
        """These lines, if all are narration that has no word for anyone or anything in the rest.
        The reader's doubt about the weather is then no reason to estimate the whole story."""
        reader, lines = self.patterned.reader, self.lines
        texts = [self._entries[index].text for index in pending]
        if reader is None or any(lines[n].speaker for n in pending) or any(map(bears, texts)):
            return []
        rest = (str(entry) for n, entry in enumerate(self._entries) if not lines[n].needs_reader)
        known = content(" ".join(self.scene.people)).union(*map(content, rest))
        return pending if all(known.isdisjoint(content(text)) for text in texts) else []

    def _pass_over(self, indexes: list[int]) -> None:
        for index in indexes:
            entry = self._entries[index]
            if (found := entry.estimate) and not (
                found.people or any(p.events or is_unsure(p) for p in found.parts)
            ):
                parts = tuple(replace(part, idle=True) for part in found.parts)
                self._entries[index] = replace(entry, estimate=replace(found, parts=parts))
                self.estimated.add(index)

    def _read_pending(self, *, decides: bool = True) -> None:
        """Read each run of lines that wait, with those around it."""
        reach = _REACH
        while self._pending and not self.is_exact:
            first = last = self._pending[0]
            for index in self._pending:
                if self._place(index) > self._place(last) + _CONTEXT:
                    break
                last = index
            place, start = self._place(last), max(first - LOOK_BACK, 0)
            reached = self._readable[place : place + reach][-LOOK_BACK:]
            beyond, old = self._readable[place + reach :][:1], self._audiences(reached)
            self._read(range(start, reached[-1] + 1), self._before(start))
            self._fold(start, decides=decides)
            for index in beyond if old != self._audiences(reached) else ():
                self._entries[index] = stale(self._entries[index])
                self._fold(index, decides=decides)
                reach *= 2

    def _place(self, index: int) -> int:
        return bisect_left(self._readable, index)

    def _audiences(self, indexes: Iterable[int]) -> list[set[str]]:
        lines = (self.lines[index] for index in indexes)
        return [
            {p for t in n.told for part in t.passage.parts for p in part.witnesses} for n in lines
        ]

    def _before(self, start: int) -> list[Passage]:
        found: list[Passage] = []
        for index in range(start - 1, max(start - _FURTHEST, -1), -1):
            found[:0] = [passage for passage, _ in shown(self._entries[index], self.lines[index])]
            if len(found) >= _CONTEXT:
                break
        return found

    def _read(self, indexes: Sequence[int], before: list[Passage]) -> None:
        entries, known = self._entries, islice(self.scene.people, self._marks[indexes[0]].people)
        lines = [(entries[index], self.lines[index]) for index in indexes]
        found = estimates(lines, before, known, self._cast)
        for index, estimate in zip(indexes, found, strict=True):
            if estimate not in (None, entries[index].estimate):
                entries[index] = replace(entries[index], estimate=estimate)
                self.estimated.add(index)


def _is_decisive(line: Line) -> bool:
    if line.estimate is None or not line.needs_reader:
        return False
    return line.speaker is not None or not all(part.idle for part in line.estimate.parts)
