"""One line of a story as it was given: a sentence, a turn, a chat message, or typed events."""

from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace

from sallyanne import limits
from sallyanne.conversation import logs, messages
from sallyanne.conversation.logs.agents import converted, plain
from sallyanne.conversation.messages import EXAMPLE, Message, people
from sallyanne.conversation.settings import Setting, setting_of
from sallyanne.english.sentences import split
from sallyanne.errors import SallyanneError
from sallyanne.files import located
from sallyanne.minds.checking import checked
from sallyanne.minds.events import Event
from sallyanne.minds.play import without_collections
from sallyanne.reader.parts import Part

Addition = str | Message | Event


@dataclass(frozen=True, slots=True)
class Estimate:
    """What a reader made of a line. It is kept with the line, so that no model need run again."""

    parts: tuple[Part, ...]
    people: tuple[str, ...] = ()
    is_stale: bool = False
    """Whether to read it again. It stands until then, and if no reader can be had."""
    corrected: tuple[str, ...] = ()
    """Which of "events" and "witnesses" a user has changed. It is then never read again."""


@dataclass(slots=True, unsafe_hash=True)
class Entry:
    """Never changed once made. To freeze it would slow a story of a million events."""

    text: str = ""
    """The sentence or the turn. For a message, its content."""
    message: Message | None = None
    events: tuple[Event, ...] | None = None
    """What it tells of, if that is given and so needs no reading."""
    witnesses: tuple[str, ...] | None = None
    read: bool = True
    unread: bool = False
    """Whether given events are only somebody's best guess."""
    continues: bool = False
    """Whether it was added together with the line before."""
    setting: Setting | None = None
    """What the host states from this line on."""
    estimate: Estimate | None = None
    damage: tuple[str, str] | None = None
    """For a stored row that cannot be used: what is wrong, and the row itself."""

    @property
    def speaker(self) -> str | None:
        return messages.speaker_of(self.message) if self.message else None

    def __str__(self) -> str:
        if self.message:
            return f"{self.speaker}: {self.text}"
        return str(self.setting) if self.setting and not self.text else self.text


def entries(
    item: Addition,
    witnesses: Iterable[str] | None = None,
    read: bool = True,
    known: Collection[str] = (),
) -> list[Entry]:
    """`known` are the story's people, any of whom may have a comma in their name."""
    given = None if witnesses is None else people(witnesses, "witnesses", known)
    if isinstance(item, Event):
        return [Entry(events=(checked(item, known),), witnesses=given)]
    if isinstance(item := plain(item), Mapping):
        first, *rest = [message(m, known, given, read) for m in converted(item)] or [
            Entry(events=())
        ]
        return [first, *(replace(entry, continues=True) for entry in rest)]
    if not isinstance(item, str):
        raise SallyanneError(
            f"A {type(item).__name__} cannot be part of a story. Give text, an event, or a message"
            f" such as {EXAMPLE}."
        )
    if not (lines := split(item)):
        raise SallyanneError("The text is empty. Give at least one sentence.")
    return [Entry(text, None, None, given, read, continues=n > 0) for n, text in enumerate(lines)]


def message(
    given: Message,
    known: Container[str] = (),
    witnesses: tuple[str, ...] | None = None,
    read: bool = True,
) -> Entry:
    """Keys may come in any case. The audience and `set` are ours, and are taken out of it."""
    data = messages.copied(given)
    audience = messages.pop_audience(data, known)
    setting = setting_of(data.pop("set"), known) if isinstance(data.get("set"), Mapping) else None
    if setting and "content" not in data and "tool_calls" not in data:
        return Entry(events=(), setting=setting)
    text, audience = messages.checked_text(data), audience if witnesses is None else witnesses
    return Entry(text, data, None, audience, read, setting=setting)


def check_leavers(entry: Entry, cast: Collection[str], known: Collection[str]) -> None:
    """A misspelt name would leave its owner in the room, to hear what follows."""
    if (setting := entry.setting) is None:
        return
    stated = {*cast, entry.speaker, *setting.joins, *(setting.scene or ())}
    for name in setting.leaves:
        if name not in stated and name not in known:
            raise SallyanneError(
                f"The story has nobody called {name!r} who could leave. Check the spelling against"
                f' {", ".join([*known][:8])}, or bring them in with "joins".'
            )


def from_text(text: str, cast: Iterable[str] = ()) -> list[Entry]:
    """Prose, a transcript, or another program's log."""
    limits.check(len(text), limits.STORY, "The story", "characters", "Cut it into parts.")
    if (found := logs.from_text(text, cast := tuple(cast))) is None:
        return [Entry(sentence) for sentence in split(text)]
    return from_items(found, cast)


@without_collections()
def from_items(
    items: Iterable[object], cast: Iterable[str] = (), source: str | None = None
) -> list[Entry]:
    """Text, messages and events. Events that name the same line share it."""
    with located(source) if source else nullcontext():
        items = logs.from_list(list(items), cast := tuple(cast))
    what = f"{source}, message" if source else "Item"
    names = (each.get("name") for each in items if isinstance(each, dict))
    known = {*cast, *(name for name in names if isinstance(name, str))}
    limits.check(len(known), limits.CAST, "The story", "people", "Cut it into parts.")
    found: list[Entry] = []
    size = 0
    for number, item in enumerate(items, 1):
        try:
            if isinstance(item, Event):
                _place(checked(item, known), found)
                continue
            found += (new := entries(item, known=known))
        except SallyanneError as error:
            raise SallyanneError(f"{what} {number}: {error}") from None
        size += sum(len(entry.text) for entry in new)
        limits.check(size, limits.STORY, "The story", "characters", "Cut it into parts.")
    return found


def _place(event: Event, found: list[Entry]) -> None:
    if not event.line or event.line == len(found) + 1:
        found.append(Entry("", None, (event,)))
    elif event.line > len(found):
        limits.check(event.line, limits.STORY, "The story", "lines", 'Correct the event\'s "line".')
        found += [*[Entry(events=())] * (event.line - len(found) - 1), Entry(events=(event,))]
    elif event.line == len(found) and found[-1].events is not None:
        found[-1] = replace(found[-1], events=(*found[-1].events, event))
    else:
        raise SallyanneError("This event goes back to an earlier line. Keep them in order.")
