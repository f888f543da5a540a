"""All that the host and the markup settle about who perceives a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sallyanne.conversation import messages, senses
from sallyanne.conversation.messages import NARRATORS, Kind, Message
from sallyanne.conversation.scene import Scene
from sallyanne.conversation.voices import Voice, addressed, voiced
from sallyanne.english import markup
from sallyanne.english.sentences import sentences
from sallyanne.english.turns import Stretch, turn

_INSTRUCTS = re.compile(r"\byour?\b", re.I)
_BRIEFS = re.compile(r"([^,]{1,60}), you", re.I)


class Said(NamedTuple):
    kind: Kind
    speaker: str | None
    """None for narration with no narrator."""
    text: str
    manner: str = ""
    message: Message | None = None


class Piece(NamedTuple):
    """As much of a line as has one audience, as far as can be told without reading it."""

    text: str
    audience: tuple[str, ...] | None = None
    """Exactly who perceives it, with the speaker. None leaves that to a reader or to the scene."""
    barred: frozenset[str] = frozenset()
    """Those whose senses keep it from them."""
    is_story: bool = True
    """False for markup, cards and tools' results, which are never read."""
    is_unclear: bool = False
    """Whether it is marked as private, but not plainly for whom."""
    is_for_all: bool = False
    """Whether it also reaches people whom the story has yet to meet."""


class Cut(NamedTuple):
    pieces: list[Piece]
    speaker: str | None = None
    """Who says it, or whose card or tool it is."""
    notes: tuple[str, ...] = ()


def said(text: str, message: Message | None) -> Said:
    if message is not None:
        return Said(messages.kind_of(message), messages.speaker_of(message), text, "", message)
    if (spoken := turn(text)) is None:
        return Said("narration", None, text)
    kind: Kind = "narration" if spoken.speaker.lower() in NARRATORS else "turn"
    return Said(kind, spoken.speaker, spoken.content, spoken.manner)


def narrated(line: Said) -> Iterator[Piece]:
    """A narrator's words go sentence by sentence."""
    for span in markup.spans(line.text):
        if span.is_hidden:
            yield Piece(span.text, (), is_story=False)
        else:
            yield from map(Piece, sentences(span.text) if line.speaker else [span.text])


def cut(line: Said, witnesses: tuple[str, ...] | None, scene: Scene) -> Cut:
    """The scene meets whoever the line names, and notes who has spoken."""
    notes: list[str] = []
    is_for_all = witnesses is not None and messages.is_everyone(witnesses, scene.people)
    speaker = None if line.kind == "narration" else _owner(line, scene, notes)
    own = () if speaker is None else (speaker,)
    scene.meet(own)
    stated = _stated(line, witnesses, scene, notes)
    is_for_all &= not scene.has_cast
    if line.message is not None and speaker is not None and line.kind != "result":
        for call in messages.calls_in(line.message):
            scene.put(scene.callers, call, speaker)
            scene.put(scene.callers, "", speaker)
    if line.kind == "narration":
        stated = _briefed(line, scene) if stated is None else stated
        if stated is None and _is_prompt(line, scene):
            return Cut([Piece(line.text, tuple(scene.people), is_story=False, is_for_all=True)])
        blind = frozenset(scene.who_are("blind"))
        pieces = [
            Piece(piece.text, stated, blind, is_for_all=is_for_all) if piece.is_story else piece
            for piece in narrated(line)
        ]
        for index, piece in enumerate(pieces if line.speaker else ()):
            if piece.is_story and (setting := senses.stated(piece.text, scene)):
                scene.apply(setting)
                pieces[index] = piece._replace(is_story=False)
    elif line.kind != "turn" or speaker is None or not line.text:
        audience = own if line.kind == "backstage" else _joined(own, stated or ())
        pieces = [Piece(line.text, audience, is_story=False)]
    else:
        pieces = _spoken(line, speaker, stated, is_for_all, scene)
        scene.speak(speaker)
    if scene.strict and any(piece.is_unclear for piece in pieces):
        notes.append(f"I cannot tell what is private in it, so only {speaker} has it")
        pieces = [Piece(piece.text, own, is_story=piece.is_story) for piece in pieces]
    if scene.strict and any(piece.audience is None for piece in pieces) and scene.is_first_unset():
        notes.append("it reaches nobody. In strict mode, give a cast, a scene or witnesses")
    return Cut(pieces, speaker, tuple(notes))


def _owner(line: Said, scene: Scene, notes: list[str]) -> str | None:
    name = line.speaker or ""
    if line.message is None:  # A transcript may have "SEFA" for Sefa.
        same = (person for person in scene.people if person.casefold() == name.casefold())
        return name if name in scene.people else next(same, name)
    if line.kind != "result":
        return name
    ids = messages.results_in(line.message)
    owners = {scene.callers.get(call) for call in ids or [""]}
    if not ids and owners == {None} and not scene.strict:
        owners = {scene.latest["speaker"]}
    if len(owners) > 1 or None in owners:
        notes.append("I cannot tell whose tool call this answers, so nobody has it")
        return None
    return owners.pop()


def _stated(
    line: Said, names: tuple[str, ...] | None, scene: Scene, notes: list[str]
) -> tuple[str, ...] | None:
    """The people whom the host has named, in person or by their channel."""
    channel = line.message and line.message.get("channel")
    if names is None and channel is not None and (scene.channels or scene.strict):
        if not isinstance(channel, str) or channel not in scene.channels:
            notes.append(f"there is no channel {channel!r}, so only its speaker has it")
            return ()
        return scene.channels[channel]
    return None if names is None else named(names, scene, notes)


def named(names: tuple[str, ...], scene: Scene, notes: list[str]) -> tuple[str, ...]:
    """The people in an audience, which may name channels, or everyone."""
    if messages.is_everyone(names, scene.people):
        return tuple(scene.people)
    if any(name not in scene.people for name in names):
        groups = ((n,) if n in scene.people else scene.channels.get(n, (n,)) for n in names)
        names = _joined(*groups)
        strangers = [name for name in names if name not in scene.people and scene.has_cast]
        notes += [f"the witness {name} is not in the cast" for name in strangers]
        scene.meet(names)
    return names


def _briefed(line: Said, scene: Scene) -> tuple[str, ...] | None:
    """A narrator's "Bo, you are the spy" is for Bo, and so is "Narrator (privately to Bo)"."""
    for _, voice in voiced("", line.manner, strict=scene.strict):
        if voice.marker is not None:
            scene.meet(people := addressed(voice.marker, "", scene) or ())
            return people
    found = _BRIEFS.match(line.text) if line.speaker else None
    return (person,) if found and (person := scene.find(found[1])) else None


def _is_prompt(line: Said, scene: Scene) -> bool:
    """ "You are the innkeeper", before anyone has spoken, instructs a model and is no event."""
    is_system = line.speaker is not None and line.speaker.lower() != "narrator"
    is_plain = is_system and not any(span.is_hidden for span in markup.spans(line.text))
    return is_plain and not scene.latest["turns"] and bool(_INSTRUCTS.search(line.text))


def _spoken(
    line: Said, speaker: str, stated: tuple[str, ...] | None, is_for_all: bool, scene: Scene
) -> list[Piece]:
    stretches = voiced(line.text, line.manner, strict=scene.strict)
    pieces, own = [], (speaker,)
    barring = _barring(line, speaker, stretches, scene) if stated is None else None
    keyed = zip(stretches, barring or [frozenset[str]()] * len(stretches), strict=True)
    for (voice, barred), group in groupby(keyed, lambda each: (each[0][1], each[1])):
        text = " ".join(stretch.text for (stretch, _), _ in group)
        if voice.kind in ("thought", "hidden"):
            pieces.append(Piece(text, own, is_story=voice.kind == "thought"))
        elif voice.marker is None or (
            stated is not None and not scene.strict and voice.kind != "sent"
        ):
            audience = None if stated is None else _joined(own, stated)
            is_suspect = scene.strict and markup.form("suspect").search(text) is not None
            pieces += _unforged(Piece(text, audience, barred, True, is_suspect, is_for_all))
        else:
            pieces.append(_whispered(Piece(text, stated, barred), voice.marker, speaker, scene))
    if scene.partners.get(speaker):
        scene.put(scene.partners, speaker, "")
    return pieces


def _unforged(piece: Piece) -> list[Piece]:
    """A speaker cannot send someone out of the room by writing "Narrator: Lio leaves"."""
    if ":" not in piece.text or not (label := markup.form("forged").search(piece.text)):
        return [piece]
    own = piece._replace(text=piece.text[: label.start()].strip())
    return [own] * bool(own.text) + [
        piece._replace(text=piece.text[label.start() :], is_story=False)
    ]


def _whispered(piece: Piece, marker: re.Match[str], speaker: str, scene: Scene) -> Piece:
    if (people := addressed(marker, speaker, scene)) is None:
        return piece._replace(is_unclear=True)
    if piece.audience is not None:
        people = tuple(person for person in people if person in piece.audience)
    elif scene.is_closed:
        people = tuple(person for person in people if scene.allows(person, None))
    scene.meet(people)
    for person in people:
        scene.put(scene.partners, person, speaker)
    return Piece(piece.text, _joined([speaker], [p for p in people if p not in piece.barred]))


def _barring(
    line: Said, speaker: str, stretches: Sequence[tuple[Stretch, Voice]], scene: Scene
) -> list[frozenset[str]] | None:
    """For each stretch, those who cannot hear or understand it, or cannot see it done."""
    if not (scene.senses or scene.languages):
        return None
    understood = {name.lower(): who for name, who in scene.languages.items()}
    language = str(line.message and line.message.get("language")).lower()
    found = []
    for stretch, voice in stretches:
        switch = markup.form("language").fullmatch(stretch.direction or "")
        language = switch["language"].lower() if switch else language
        if stretch.direction is None or switch or voice.marker is not None:
            who = understood.get(language, scene.people)
            barred = {*scene.who_are("deaf"), *(p for p in scene.people if p not in who)}
        else:
            barred = set(scene.unseeing(speaker))
        found.append(frozenset(barred - {speaker}))
    return found


def _joined(*groups: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([name for group in groups for name in group]))
