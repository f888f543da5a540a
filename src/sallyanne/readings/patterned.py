"""The patterns' reading of those sentences of a story that no model has read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sallyanne.conversation.audiences import narrated, said
from sallyanne.conversation.voices import voiced
from sallyanne.english.names import Kind, Names
from sallyanne.english.patterns import match_sentence
from sallyanne.english.reader import PatternReader
from sallyanne.english.sentences import sentences
from sallyanne.english.turns import Stretch, direction
from sallyanne.minds.events import Event, handled, people_in
from sallyanne.readings.entries import Entry


class Patterned:
    """With `skips`, a model will read whatever fits no form, so the patterns never meet it."""

    def __init__(self, cast: Sequence[str], *, skips: bool, is_estimated: bool) -> None:
        self._cast, self._skips, self._is_estimated = cast, skips, is_estimated
        self.reader: PatternReader | None = None
        self._sentences: list[str] = []
        self._lines: list[int] = []
        """The index of each sentence's entry."""
        self._at: dict[tuple[int, str], int] = {}
        self._unread: set[int] = set()

    def update(self, entries: Sequence[Entry], start: int) -> int:
        """Take in the entries from `start` on. Returns the first whose events may have changed."""
        reader, kept = self.reader, len(self._lines)
        while self._lines and self._lines[-1] >= start:
            self._at.pop((self._lines.pop(), self._sentences.pop()), None)
        stands, old = len(self._lines) == kept, len(self._lines)
        for index in range(start, len(entries)):
            for sentence in self._wanted(entries[index]):
                self._at[index, sentence] = len(self._lines)
                self._lines.append(index)
                self._sentences.append(sentence)
        if reader is None and not self._lines:
            return start
        if reader is not None and stands:
            _learn(reader.names, entries[start:])
            stands = all(map(reader.add, self._sentences[old:]))
        if reader is None or not stands:
            names = _learn(Names.of(self._cast, (), ()), entries)
            self.reader = PatternReader(self._sentences, names) if self._lines else None
            self._unread = set(self.reader.unread if self.reader else ())
            return min([start, *self._lines[:1]])
        self._unread.update(reader.unread[len(self._unread) :])
        revised, reader.revised = reader.revised, None
        return start if revised is None else min(start, self._lines[revised - 1])

    def events(self, index: int, sentence: str) -> list[Event] | None:
        """None if the patterns have not read it."""
        at = self._at.get((index, sentence))
        if at is None or self.reader is None or at + 1 in self._unread:
            return None
        return [replace(event, line=index + 1) for event in self.reader.lines[at]]

    def _wanted(self, entry: Entry) -> Iterator[str]:
        if entry.events is not None or not entry.read or (self._skips and self._is_estimated):
            return
        estimate, line = entry.estimate, said(entry.text, entry.message)
        if estimate and (self._is_estimated or estimate.corrected):
            return
        if line.kind == "narration":
            skips = self._skips or estimate is not None
            texts = (bare(piece.text) for piece in narrated(line) if piece.is_story)
            yield from (text for text in texts if not skips or match_sentence(text))
        elif line.kind == "turn" and not self._skips:
            for stretch, voice in voiced(line.text, line.manner, strict=False):
                if voice.kind in ("open", "hushed"):
                    yield from filter(match_sentence, clauses(line.speaker or "", stretch))


def bare(sentence: str) -> str:
    return direction(sentence) or sentence


def clauses(speaker: str, stretch: Stretch) -> list[str]:
    """A stretch of a turn, as narration."""
    if (action := stretch.direction) is not None:
        return [f"{speaker} {action}" if action[:1].islower() else action]
    return [f"{speaker} said that {text}" for text in sentences(stretch.text.strip('"'))]


def _learn(names: Names, entries: Iterable[Entry]) -> Names:
    """The names that a program has given are spelled, and are of the kind, that it says."""
    for entry in entries:
        found: list[tuple[str | None, Kind]] = [(entry.speaker, "person")]
        for event in entry.events or ():
            found += [(person, "person") for person in people_in(event)]
            found += [(getattr(event, "room", None), "room"), (handled(event), "thing")]
            found += [(getattr(event, "container", None), "thing")]
        for name, kind in found[bool(entry.message and said("", entry.message).kind != "turn") :]:
            if name:
                names.learn(name, kind)
    return names
