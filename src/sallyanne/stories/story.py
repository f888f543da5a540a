"""The one object that every part shares: a story, which can be added to and asked at any time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from sallyanne.answers import asking
from sallyanne.answers.reply import Answer
from sallyanne.conversation.messages import Message, people
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Event
from sallyanne.minds.rules import EVERYDAY, Rules, preset
from sallyanne.readings import editing
from sallyanne.readings.editing import Change, check_line
from sallyanne.readings.entries import (
    Addition,
    Entry,
    check_leavers,
    entries,
    from_items,
    from_text,
)
from sallyanne.readings.reading import Reader, Reading

if TYPE_CHECKING:
    from sallyanne.answers.beliefs import FalseBelief
    from sallyanne.answers.knowing import Knower
    from sallyanne.answers.leaking import Leak


class Story:
    """A story that can say who believes what. Start it empty, from events, or with `read`.

    `cast` names people who are there from the first line. With `strict`, a line reaches only those
    whom the host has named or put in its scene or channel. Lines are counted from 1.
    """

    def __init__(
        self,
        items: Iterable[Addition] = (),
        *,
        rules: str | Rules = EVERYDAY,
        reader: Reader = "auto",
        cast: Iterable[str] = (),
        strict: bool = False,
    ) -> None:
        if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
            raise SallyanneError(
                "Story takes a list of lines or messages. For one text, use sallyanne.read."
            )
        if reader not in get_args(Reader):
            raise SallyanneError(f"There is no reader {reader!r}. Use auto, patterns or llm.")
        self.rules, self.reader, self.cast = preset(rules), reader, people(cast, "cast")
        self.strict = bool(strict)
        is_empty = isinstance(items, tuple) and not items
        self._start(() if is_empty else self._by_llm(from_items(items, self.cast)))

    def _start(self, given: Sequence[Entry]) -> None:
        reader, strict = self.reader, self.strict
        self._reading = Reading(given, self.rules, self.cast, reader=reader, strict=strict)

    def _by_llm(self, given: list[Entry], before: int | None = 0) -> list[Entry]:
        """`before` is how many of the story's lines come ahead of these. None is all."""
        if self.reader != "llm":
            return given
        from sallyanne.readings.llm_lines import with_events

        return with_events(given, [] if before == 0 else self._current().entries[:before])

    # A stored story does these three through its file.
    def _current(self) -> Reading:
        return self._reading

    def _append(self, new: Sequence[Entry]) -> int:
        self._reading.splice(len(self._reading.entries), new)
        return len(self._reading.entries)

    def _rewrite(self, change: Callable[[Sequence[Entry]], Change]) -> None:
        self._reading.splice(*change(self._reading.entries))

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
        return self._current().people

    @property
    def unread(self) -> tuple[int, ...]:
        """The lines that could not be understood, or only with doubt."""
        return self._current().unread

    @property
    def warnings(self) -> tuple[str, ...]:
        """What had to be assumed, such as for an event that could not have happened as told."""
        reading = self._current()
        return (*map(str, reading.play.staging.problems), *reading.notes)

    def witnesses(self) -> list[tuple[str, ...]]:
        """For each line, the people who perceived some part of it."""
        from sallyanne.readings.perceiving import witnesses

        return witnesses(self._current())

    def ask(self, question: str, *, choices: Sequence[str] | None = None) -> Answer:
        """Answer a question. One that cannot be read gets the status `unreadable`."""
        if not isinstance(question, str) or (
            choices and not all(isinstance(c, str) for c in choices)
        ):
            raise SallyanneError("A question and each of its choices must be text.")
        reading = self._current()
        answer = asking.ask(reading, question, choices, really=False)
        if answer.error is None:
            reading.note(question)
        return answer

    def add(
        self, item: Addition, *, witnesses: Iterable[str] | None = None, read: bool = True
    ) -> int:
        """Add text, a chat message or an event, and return the number of its last line.

        `witnesses` names the people or the channel that perceive it, beside whoever speaks or
        acts. Without `read`, its words are not searched for facts, comings and goings.
        """
        return self._append(self._by_llm(self._entries(item, witnesses, read), None))

    def _entries(self, item: Addition, witnesses: Iterable[str] | None, read: bool) -> list[Entry]:
        new = entries(item, witnesses, read, known := _Known(self))
        for entry in new if self.cast else ():
            check_leavers(entry, self.cast, known)
        return new

    def set(
        self,
        *,
        scene: Iterable[str] | None = None,
        joins: Iterable[str] | None = None,
        leaves: Iterable[str] | None = None,
        channels: Mapping[str, Iterable[str]] | None = None,
        senses: Mapping[str, Iterable[str]] | None = None,
        languages: Mapping[str, Iterable[str]] | None = None,
    ) -> int:
        """State what holds from now on, in a line that nobody perceives, and return its number.

        `scene` is exactly who is there. `channels` gives the members of each, `senses` which of
        "deaf", "blind" and "invisible" each person is, and `languages` who understands each.
        """
        given = {"scene": scene, "joins": joins, "leaves": leaves, "channels": channels}
        return self.add({"set": given | {"senses": senses, "languages": languages}})

    def undo(self, line: int | None = None) -> None:
        """Take back the last addition, or one line. Later lines move up."""
        self._rewrite(lambda old: editing.undone(old, line))

    def edit(self, line: int, item: Addition, *, witnesses: Iterable[str] | None = None) -> None:
        """Put something else in a line's place. Its audience stays unless another is given, and
        so does `read=False`."""
        check_line(line, len(self))
        read = self._current().entries[line - 1].read
        new = self._by_llm(self._entries(item, witnesses, read), line - 1)
        self._rewrite(lambda old: editing.edited(old, line, new))

    def reread(self) -> None:
        """Have the reader read the whole story again, but for the lines that a user corrected."""
        self._rewrite(lambda old: (0, [editing.stale(entry) for entry in old]))
        self._current().restart()

    def fork(self, line: int | None = None) -> "Story":
        """A copy, up to and with that line, that goes its own way."""
        if line is not None and line != 0:
            check_line(line, len(self))
        given = self._current().entries
        start, rest = editing.cut_off(given, len(given) if line is None else line)
        return of_entries([*given[:start], *rest], self.rules, self.reader, self.cast, self.strict)

    def perspective(self, *chain: str) -> list[Any]:
        """The lines that a person perceived, each as it was given: text, a message or an event.

        With more names, those that the first takes the second to have perceived, and so on.
        """
        from sallyanne.answers.perspective import perspective

        return [item for _, item in perspective(self._current(), chain)]

    def prompt(
        self, name: str, *, budget: int | None = None, count: Callable[[str], int] | None = None
    ) -> list[dict[str, str]]:
        """What a character perceived, as messages for a chat model that is to play them.

        `budget` is in tokens, which `count` counts in a text. By default they are estimated.
        """
        from sallyanne.answers.prompting import prompt

        return prompt(self._current(), name, budget, count)

    def leaks(self, draft: str, *, speaker: str) -> "list[Leak]":
        """The lines that a draft reply relies on although its speaker missed them."""
        from sallyanne.answers.leaking import leaks

        return leaks(self._current(), draft, speaker)

    def who_knows(self, topic: str | int, *, according_to: Iterable[str] = ()) -> "list[Knower]":
        """Who perceived a line, or any line on a topic, and from whom they first had it."""
        from sallyanne.answers.knowing import who_knows

        return who_knows(self._current(), topic, people(according_to, "according_to"))

    def false_beliefs(self, *chain: str) -> "list[FalseBelief]":
        """A person's beliefs about things that are untrue or out of date.

        With more names, those of the last person, as the ones before see it.
        """
        from sallyanne.answers.beliefs import false_beliefs

        return false_beliefs(self._current(), chain)

    def save(self, path: str | Path) -> None:
        """Write the story as JSON Lines, whole or not at all. `load` reads it."""
        from sallyanne.stories.saving import save

        save(self._current(), Path(path))


class _Known:
    """A story's people, who are looked up only if a name is in doubt."""

    def __init__(self, story: Story) -> None:
        self._story = story

    def __contains__(self, name: object) -> bool:
        return name in self._story.people

    def __iter__(self) -> Iterator[str]:
        return iter(self._story.people)

    def __len__(self) -> int:
        return len(self._story.people)


def read(
    story: str | Iterable[Message],
    *,
    rules: str | Rules = EVERYDAY,
    reader: Reader = "auto",
    cast: Iterable[str] = (),
    strict: bool = False,
) -> Story:
    """Read prose, a transcript, an exported log, or a list of chat messages."""
    if not isinstance(story, str):
        return Story(story, rules=rules, reader=reader, cast=cast, strict=strict)
    if not (found := from_text(story, cast := people(cast, "cast"))):
        raise SallyanneError("The story is empty. Give it at least one sentence.")
    return of_entries(found, rules, reader, cast, strict)


def of_entries(
    given: Sequence[Entry],
    rules: str | Rules,
    reader: Reader = "auto",
    cast: Iterable[str] = (),
    strict: bool = False,
) -> Story:
    story = Story(rules=rules, reader=reader, cast=cast, strict=strict)
    story._start(story._by_llm(list(given)))
    return story


def reading_of(story: Story) -> Reading:
    """A story's insides, for the rest of the package."""
    return story._current()
