"""The one object that every part shares: a story, which can be added to and asked at any time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from sallyanne.answers import Answer
from sallyanne.english.sentences import split
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Event
from sallyanne.minds.rules import EVERYDAY, Rules, preset
from sallyanne.stories import asking
from sallyanne.stories.entries import Addition, Entry, Message, entries, people
from sallyanne.stories.reading import Reading

if TYPE_CHECKING:
    from sallyanne.stories.beliefs import FalseBelief
    from sallyanne.stories.knowing import Knower

Reader = Literal["auto", "patterns", "llm"]


class Story:
    """A story that can say who believes what. Start it empty, from events, or with `read`.

    `cast` names people who are there from the first line. Lines are counted from 1.
    """

    def __init__(
        self,
        items: Iterable[Addition] = (),
        *,
        rules: str | Rules = EVERYDAY,
        reader: Reader = "auto",
        cast: Iterable[str] = (),
    ) -> None:
        if isinstance(items, str):
            raise SallyanneError("Story takes a list. For one text, use sallyanne.read.")
        if reader not in get_args(Reader):
            raise SallyanneError(f"There is no reader {reader!r}. Use auto, patterns or llm.")
        self.rules, self.reader, self.cast = preset(rules), reader, people(cast, "cast")
        self._start(self._by_llm(_entries(items)))

    def _start(self, given: Sequence[Entry]) -> None:
        self._reading = Reading(given, self.rules, self.cast, learned=self.reader != "patterns")

    def _by_llm(self, given: list[Entry], before: int | None = 0) -> list[Entry]:
        """`before` is how many of the story's lines come ahead of these. None is all."""
        if self.reader != "llm":
            return given
        from sallyanne.stories.llm import with_events

        return with_events(given, [] if before == 0 else self._current().entries[:before])

    # A stored story does these three through its file.
    def _current(self) -> Reading:
        return self._reading

    def _append(self, new: Sequence[Entry]) -> int:
        for entry in new:
            self._reading.add(entry)
        return len(self._reading.entries)

    def _rewrite(self, change: Callable[[Sequence[Entry]], list[Entry]]) -> None:
        self._start(change(self._reading.entries))

    def __len__(self) -> int:
        return len(self._current().entries)

    def __bool__(self) -> bool:
        return True

    @property
    def sentences(self) -> tuple[str, ...]:
        """Line n of the story is `sentences[n - 1]`."""
        reading = self._current()
        return tuple(map(reading.text, range(1, len(reading.entries) + 1)))

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(self._current().events)

    @property
    def people(self) -> tuple[str, ...]:
        """The cast, in order of first mention."""
        return tuple(self._current().play.history.cast.bits)

    @property
    def unread(self) -> tuple[int, ...]:
        """The lines that could not be understood, or only with doubt."""
        return self._current().unread

    @property
    def warnings(self) -> tuple[str, ...]:
        """What had to be assumed, such as for an event that could not have happened as told."""
        prose = self._current().prose
        return (*map(str, self._current().play.staging.problems), *(prose.notes if prose else ()))

    def witnesses(self) -> list[tuple[str, ...]]:
        """For each line, the people who perceived some part of it."""
        from sallyanne.stories.perspective import witnesses

        return witnesses(self._current())

    def ask(self, question: str, *, choices: Sequence[str] | None = None) -> Answer:
        """Answer a question. One that cannot be read gets the status `unreadable`."""
        return asking.ask(self._current(), question, choices, really=False)

    def add(
        self, item: Addition, *, witnesses: Iterable[str] | None = None, read: bool = True
    ) -> int:
        """Add text, a chat message or an event, and return the number of its last line.

        `witnesses` says who perceives it, beside whoever speaks or acts. Without `read`, its
        words are not searched for facts, comings and goings.
        """
        return self._append(self._by_llm(entries(item, witnesses, read), None))

    def undo(self, line: int | None = None) -> None:
        """Take back the last addition, or one line. Later lines move up."""
        self._rewrite(lambda old: _undone(old, line))

    def edit(self, line: int, item: Addition, *, witnesses: Iterable[str] | None = None) -> None:
        """Put something else in a line's place. Witnesses that were given stay, unless replaced."""
        _check_line(line, len(self))
        new = self._by_llm(entries(item, witnesses), line - 1)
        self._rewrite(lambda old: _edited(old, line, new))

    def fork(self, line: int | None = None) -> "Story":
        """A copy, up to and with that line, that goes its own way."""
        if line is not None and line != 0:
            _check_line(line, len(self))
        return of_entries(self._current().entries[:line], self.rules, self.reader, self.cast)

    def perspective(self, *chain: str) -> list[Any]:
        """The lines that a person perceived, each as it was given: text, a message or an event.

        With more names, those that the first takes the second to have perceived, and so on.
        """
        from sallyanne.stories.perspective import perspective

        return [item for _, item in perspective(self._current(), chain)]

    def who_knows(self, topic: str | int, *, according_to: Iterable[str] = ()) -> "list[Knower]":
        """Who perceived a line, or any line on a topic, and from whom they first had it."""
        from sallyanne.stories.knowing import who_knows

        return who_knows(self._current(), topic, people(according_to, "according_to"))

    def false_beliefs(self, *chain: str) -> "list[FalseBelief]":
        """A person's beliefs about things that are untrue or out of date.

        With more names, those of the last person, as the ones before see it.
        """
        from sallyanne.stories.beliefs import false_beliefs

        return false_beliefs(self._current(), chain)

    def save(self, path: str | Path) -> None:
        """Write the story as JSON Lines, whole or not at all. `load` reads it."""
        from sallyanne.stories.saving import save

        save(self, Path(path))


def read(
    story: str | Iterable[Message],
    *,
    rules: str | Rules = EVERYDAY,
    reader: Reader = "auto",
    cast: Iterable[str] = (),
) -> Story:
    """Read prose, a transcript, or a list of chat messages."""
    if not isinstance(story, str):
        return Story(story, rules=rules, reader=reader, cast=cast)
    if not (sentences := split(story)):
        raise SallyanneError("The story is empty. Give it at least one sentence.")
    return of_entries([Entry(text) for text in sentences], rules, reader, cast)


def load(path: str | Path) -> Story:
    """Open a saved story, a text file, a JSON list of messages, or what `sallyanne read` wrote."""
    from sallyanne.stories.opening import open_story

    return open_story(Path(path))


def of_entries(
    given: Sequence[Entry], rules: str | Rules, reader: Reader = "auto", cast: Iterable[str] = ()
) -> Story:
    story = Story(rules=rules, reader=reader, cast=cast)
    story._start(story._by_llm(list(given)))
    return story


def reading_of(story: Story) -> Reading:
    """A story's insides, for the rest of the package."""
    return story._current()


def _undone(given: Sequence[Entry], line: int | None) -> list[Entry]:
    if not given:
        raise SallyanneError("The story is empty, so there is nothing to undo.")
    if line is not None:
        return _edited(given, line, [])
    start = next((n for n in reversed(range(len(given))) if not given[n].continues), 0)
    return list(given[:start])


def _edited(given: Sequence[Entry], line: int, new: list[Entry]) -> list[Entry]:
    _check_line(line, len(given))
    old, later = given[line - 1], list(given[line:])
    new = [e if e.witnesses is not None else replace(e, witnesses=old.witnesses) for e in new]
    if (heir := new or later) and (new or not old.continues):
        heir[0] = replace(heir[0], continues=old.continues)
    return [*given[: line - 1], *new, *later]


def _check_line(line: int, length: int) -> None:
    if not isinstance(line, int) or not 1 <= line <= length:
        raise SallyanneError(f"There is no line {line!r}. The story has lines 1 to {length}.")


def _entries(items: Iterable[Addition]) -> list[Entry]:
    """Events that name the same line share it."""
    found: list[Entry] = []
    for number, item in enumerate(items, 1):
        if not isinstance(item, Event):
            try:
                found += entries(item)
            except SallyanneError as error:
                raise SallyanneError(f"Item {number}: {error}") from None
        elif not item.line or item.line == len(found) + 1:
            found.append(Entry("", None, (item,)))
        elif item.line > len(found):
            found += [*[Entry(events=())] * (item.line - len(found) - 1), Entry(events=(item,))]
        elif item.line == len(found) and found[-1].events is not None:
            found[-1] = Entry(events=(*found[-1].events, item))
        else:
            raise SallyanneError(
                f"Event {number} goes back to an earlier line. Keep them in order."
            )
    return found
