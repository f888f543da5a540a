"""A stage direction says how the next words are spoken, or what someone does."""

import re
from dataclasses import dataclass

from sallyanne.english.sentences import sentences
from sallyanne.english.words import GRAMMAR
from sallyanne.minds.events import Aside
from sallyanne.prose import lexicon
from sallyanne.prose.frames import WORD, Mention
from sallyanne.prose.reader import ProseReader

_KEPT_FROM = re.compile(r"\b(?:of|from|so|without|while)\b.*")
_DOES_MORE = re.compile(r"\b(?:and|while|as|then)\b")


@dataclass
class Voice:
    """How the speaker is speaking just now."""

    speaker: str
    partner: tuple[str, ...]
    """Whom a whisper is for if it names nobody."""
    read: bool
    addressed: tuple[str, ...] = ()
    is_private: bool = False
    is_lying: bool = False
    leaving: tuple[str, ...] = ()
    """Those who go once the turn is over."""

    @property
    def to(self) -> tuple[str, ...]:
        return (self.addressed or (self.speaker,)) if self.is_private else ()


def direct(reader: ProseReader, voice: Voice, text: str, direction: str) -> None:
    scene, words = reader.scene, set(WORD.findall(direction.lower()))
    voice.is_lying |= not lexicon.LYING.isdisjoint(words)
    is_told = "that" in words or '"' in direction or ":" in direction
    addressed = () if is_told else _addressed(reader, direction, voice.speaker)
    is_hushed = not is_told and bool(words & lexicon.HUSHED or (words & lexicon.SOFT and addressed))
    is_to_oneself = words & lexicon.ONESELF and len(words) < 5 and "to" in words
    if words <= lexicon.TO_ONESELF or is_to_oneself:
        voice.is_private, voice.addressed = True, ()
    elif is_hushed:
        voice.is_private = True
        voice.addressed = addressed or (() if "aside" in words else voice.partner)
    elif words & lexicon.CHANNELS and len(words) < 4 and not words & lexicon.ALOUD:
        voice.is_private, voice.addressed = True, ()
        reader.notes.append(f"line {scene.line}: I do not know who is in {text}. Give witnesses")
    elif (words & lexicon.ALOUD and len(words) < 5) or direction.lower().startswith("to "):
        voice.is_private, voice.addressed = False, addressed
    else:
        return _act(reader, voice, text, direction)
    scene.add_part(text)
    scene.emit(Aside(witnesses=(voice.speaker, *voice.to) if voice.is_private else None))
    if is_hushed and voice.read and len(addressed) < 2 and _DOES_MORE.search(direction):
        _act(reader, voice, "", direction)


def _act(reader: ProseReader, voice: Voice, text: str, direction: str) -> None:
    scene, line = reader.scene, reader.scene.lines[-1]
    words = WORD.findall(direction.lower())
    is_musing = direction.startswith("thinks this:") or (
        not lexicon.MUSING.isdisjoint(words)
        and not {"i", "she", "he", "they"}.isdisjoint(words[:4])
    )
    if is_musing or not voice.read:
        scene.add_part(text)
        is_inner = is_musing or not lexicon.INNER.isdisjoint(words)
        return scene.emit(Aside(witnesses=(voice.speaker,) if is_inner else None))
    reader.people.meet(voice.speaker, 1.3)
    start, before = len(line.parts), len(line.events)
    for sentence in sentences(_with_subject(reader, direction, voice.speaker)):
        reader.narrate(sentence, voice.speaker)
    told = line.parts[start:]
    line.parts[start:] = [f"({part})" if text and told[1:] else text for part in told]
    if len(told) == 1 and (lexicon.HUSHED | lexicon.SOFT).isdisjoint(words):
        line.doubtful.discard(start)  # Whatever it means, it is done in front of the room.
    # In "Lio (leaving): Bye", the words come before the door shuts.
    if line.events[before:] and scene.went_off.get(voice.speaker) == scene.line:
        voice.leaving = (voice.speaker,)


def _with_subject(reader: ProseReader, direction: str, speaker: str) -> str:
    first = "".join(direction.split()[:1])
    is_name = reader.names.kind(first) == "person" or not first.endswith(("s", "ing", "ly"))
    if first.lower() in ("i", "she", "he", "they", "the", "a", "an") or (
        first.istitle() and is_name
    ):
        return direction
    return f"{speaker} {'is ' * first.endswith('ing')}{direction[:1].lower()}{direction[1:]}"


def _addressed(reader: ProseReader, direction: str, speaker: str) -> tuple[str, ...]:
    """The people in "texts Bo" or "whispers to Bo and Cy, away from Di", but for Di."""
    people, names = reader.people, []
    rest = _KEPT_FROM.sub("", direction).partition(" ")[2]
    for phrase in re.findall(r"[A-Z][\w.-]*(?: [A-Z\d][\w-]*)*|[\w-]+", rest):
        is_title = phrase[0].isupper() and phrase.lower() not in GRAMMAR | lexicon.EVERYONE
        if is_title or reader.names.kind(phrase) == "person":
            names.append(people.known(Mention(phrase.rstrip("."), "person")) or phrase.rstrip("."))
    is_speech = direction.lower().startswith("to ") or (lexicon.HUSHED | lexicon.SOFT) & {
        *WORD.findall(direction.lower())
    }
    return tuple(
        people.meet(name) for name in dict.fromkeys(names) if is_speech and name != speaker
    )
