"""Read a story's entries with the cheapest reader that can, and keep its history up to date."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sallyanne import limits
from sallyanne.english.names import Names
from sallyanne.english.reader import PatternReader
from sallyanne.english.turns import direction, turn
from sallyanne.english.writer import write_event
from sallyanne.minds.events import Event, witnessed_by
from sallyanne.minds.play import Play
from sallyanne.minds.rules import Rules
from sallyanne.minds.staging import plain
from sallyanne.stories.entries import Entry

if TYPE_CHECKING:
    from sallyanne.prose.reader import ProseReader
    from sallyanne.stories.prose import EntryReader


class Reading:
    """Typed events need no reader. Benchmark sentences need only the patterns. For all else, and
    as soon as one line is of another sort, the whole story goes to the reader of prose."""

    def __init__(
        self, entries: Sequence[Entry], rules: Rules, cast: tuple[str, ...], *, learned: bool
    ) -> None:
        self.entries, self.rules = list(entries), rules
        self._cast, self.is_learned = cast, learned
        self._prose: EntryReader | None
        self._start()

    def _start(self) -> None:
        entries = self.entries
        self._patterns: PatternReader | None = None
        self._prose = None
        self._context: ProseReader | None = None
        self._play: Play | None = None
        self._names: Names | None = None
        self._unread: Collection[int] = [n for n, entry in enumerate(entries, 1) if entry.unread]
        self.lines: list[list[Event]]
        if not self._cast and all(entry.events is not None and not entry.text for entry in entries):
            self.lines = [_given(entry, n) for n, entry in enumerate(entries, 1)]
            return
        if not self._cast and all(map(_is_sentence, entries)):
            patterns = PatternReader([entry.text for entry in entries])
            if not (patterns.unread and self.is_learned):
                self._patterns, self.lines, self._unread = patterns, patterns.lines, patterns.unread
                return
        from sallyanne.stories import prose  # Templated files start sooner without it.

        self._prose = prose.EntryReader(self._cast, learned=self.is_learned)
        self.lines, self._unread = self._prose.reader.scene.events, self._prose.reader.unread
        for entry in entries:
            self._prose.read(entry)

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self._names = None
        if self._prose is not None:
            self._prose.read(entry)
        elif self._patterns is not None:
            is_read = _is_sentence(entry) and self._patterns.add(entry.text)
            if not is_read or (self._patterns.unread and self.is_learned):
                self._start()
        elif entry.events is None or entry.text or entry.unread:
            self._start()
        else:
            self.lines.append(_given(entry, len(self.entries)))

    @property
    def prose(self) -> "ProseReader | None":
        return None if self._prose is None else self._prose.reader

    @property
    def unread(self) -> tuple[int, ...]:
        return tuple(self._unread)

    @property
    def events(self) -> list[Event]:
        return [event for line in self.lines for event in line]

    @property
    def play(self) -> Play:
        source = self.prose.scene if self.prose else self._patterns
        play, self._play = self._play, None
        if play and source and source.revised is not None and source.revised <= play.length:
            play = None
        if play is None or (play.length < len(self.lines) and not play.extend(self.lines)):
            play = Play(self.lines, self.rules)
        if source is not None:
            source.revised = None
        size = len(play.history.cast.bits)
        limits.check(size, limits.CAST, "The story", "people", "Cut it into parts.")
        self._play = play
        return play

    @property
    def names(self) -> Names:
        if reader := self.prose or self._patterns:
            return reader.names
        if self._names is None:
            history = self.play.history
            rooms, things = history.mentioned()
            self._names = Names.of(history.cast.bits, rooms, map(plain, things))
        return self._names

    def context(self) -> "ProseReader":
        """Whom and what the story has made salient, for the pronouns and guesses of a question."""
        if self.prose is not None:
            return self.prose
        if self._context is None:
            from sallyanne.prose.reader import ProseReader

            self._context = ProseReader(learned=self.is_learned)
        for events in self.lines[self._context.scene.line :]:
            self._context.begin()
            self._context.given(events, "")
        return self._context

    def text(self, line: int) -> str:
        entry = self.entries[line - 1]
        if entry.text or entry.events is None:
            return str(entry)
        people = self.play.history.cast.bits
        return " ".join(write_event(event, people) for event in entry.events)


def _is_sentence(entry: Entry) -> bool:
    is_text = entry.message is None and entry.events is None and entry.read
    return is_text and entry.witnesses is None and not (turn(entry.text) or direction(entry.text))


def _given(entry: Entry, line: int) -> list[Event]:
    events = [e if e.line in (0, line) else replace(e, line=line) for e in entry.events or ()]
    if entry.witnesses is None:
        return events
    return [witnessed_by(event, entry.witnesses) for event in events]
