"""Read the turns of a conversation: who is there, who hears what, and what is claimed."""

import re
from dataclasses import dataclass

from sallyanne.english.sentences import sentences
from sallyanne.english.turns import Stretch, stretches
from sallyanne.english.words import GRAMMAR
from sallyanne.minds.events import Arrive, Aside, Place, SetState
from sallyanne.prose import lexicon
from sallyanne.prose.frames import WORD, Frame, Mention, Tagged
from sallyanne.prose.reader import SURE, ProseReader

_ADDRESSEES = re.compile(r"\b(?:to|at|with) ((?:the )?[\w' &,-]+)|([\w-]+)'s ear", re.I)
_PARTING = 3
"""For how many lines after someone leaves a goodbye is still meant for them."""


@dataclass
class _Voice:
    """How the speaker is speaking just now."""

    speaker: str
    addressed: tuple[str, ...] = ()
    is_private: bool = False
    is_lying: bool = False
    leaving: tuple[str, ...] = ()
    """Those who go once the turn is over."""

    @property
    def to(self) -> tuple[str, ...]:
        return (self.addressed or (self.speaker,)) if self.is_private else ()


class Conversation:
    def __init__(self, reader: ProseReader) -> None:
        self._reader, self._scene = reader, reader.scene
        self._speakers: dict[str, int] = {}
        """The line at which each last spoke, the latest last."""

    @property
    def last_speaker(self) -> str | None:
        return next(reversed(self._speakers), None)

    def turn(self, name: str, manner: str, content: str, *, remote: bool, read: bool) -> str:
        """With `remote`, the audience is given, so speaking brings nobody back."""
        scene = self._scene
        scene.is_live = True
        voice = _Voice(speaker := self._reader.people.meet(name, 1.3))
        scene.lines[-1].speaker = speaker
        if speaker not in scene.rooms:
            self._join(speaker, content if read else "")
        parts = [Stretch(f"({manner})", manner)] * bool(manner)
        if not read:
            scene.add_part(content)
            self._say(voice, [], remote)
        elif self._is_narrated(name, content):
            for sentence in sentences(content):
                self._reader.narrate(sentence)
        else:
            for text, direction in [*parts, *stretches(content)]:
                if direction is None:
                    self._speak(voice, text, remote)
                else:
                    self._direct(voice, text, direction)
        for person in voice.leaving:
            scene.depart(person, None, None, unsaid=True)
        self._speakers.pop(speaker, None)
        self._speakers[speaker] = scene.line
        return speaker

    def _join(self, speaker: str, content: str) -> None:
        """Whoever answers the opening line heard it, unless they say that they have just come."""
        scene = self._scene
        if len(self._speakers) == 1 and scene.line - 1 in self._speakers.values():
            tagged = self._reader.tag(content[:200], "speech") if content else None
            if not tagged or all(frame.kind not in ("enter", "back") for frame in tagged.frames):
                return scene.backdate(scene.line - 1, Arrive(speaker))
        scene.emit(Arrive(speaker), unsaid=True)

    def _is_narrated(self, name: str, content: str) -> bool:
        """Role-play is often told in the third person, with the words in quotation marks."""
        outside = re.sub(r'"[^"]*"', "", content).strip()
        subject = rf"{re.escape(name)}|S?[Hh]e" if '"' in content else re.escape(name)
        return re.match(rf"(?:{subject}) (?!here\b|speaking\b)[a-z]", outside) is not None

    def _direct(self, voice: _Voice, text: str, direction: str) -> None:
        """A direction says how the next words are spoken, or what someone does."""
        scene, words = self._scene, set(WORD.findall(direction.lower()))
        addressed = self._addressed(direction, voice.speaker)
        voice.is_lying |= not lexicon.LYING.isdisjoint(words)
        is_told = "that" in words or '"' in direction or ":" in direction
        is_hushed = words & lexicon.HUSHED or (words & lexicon.SOFT and addressed)
        if words <= lexicon.TO_ONESELF or (
            words & lexicon.ONESELF and len(words) < 5 and "to" in words
        ):
            voice.is_private, voice.addressed = True, ()
        elif is_hushed and not is_told:
            others = tuple(name for name in self._speakers if name != voice.speaker)
            is_solo = "aside" in words and not addressed
            voice.is_private, voice.addressed = True, () if is_solo else addressed or others[-1:]
        elif words & lexicon.ALOUD or direction.lower().startswith("to "):
            voice.is_private, voice.addressed = False, addressed
            for person in addressed:
                self._spoken_to(person)
        elif direction.startswith("thinks this:"):
            scene.add_part(text)
            return scene.emit(Aside(witnesses=(voice.speaker,)))
        else:
            return self._act(voice, text, direction)
        scene.add_part(text)
        scene.emit(Aside(witnesses=(voice.speaker, *voice.to) if voice.is_private else None))
        does_more = is_hushed and re.search(r"\b(?:and|while|as|then)\b", direction)
        if does_more and len(addressed) < 2:
            self._act(voice, "", direction)

    def _act(self, voice: _Voice, text: str, direction: str) -> None:
        scene, people = self._scene, self._reader.people
        first, line = direction.split()[0] if direction.split() else "", scene.lines[-1]
        has_subject = first.lower() in ("she", "he", "they", "the", "a", "an") or first == "I"
        has_subject |= first.istitle() and (
            people.names.kind(first) == "person" or not first.endswith(("s", "ing", "ly"))
        )
        if not has_subject:
            verb = "is " * first.endswith("ing")
            direction = f"{voice.speaker} {verb}{direction[:1].lower()}{direction[1:]}"
        people.meet(voice.speaker, 1.3)
        start, before = len(line.parts), len(line.events)
        for sentence in sentences(direction):
            self._reader.narrate(sentence, voice.speaker)
        told = line.parts[start:]
        line.parts[start:] = [f"({part})" if text and told[1:] else text for part in told]
        # In "Lio (leaving): Bye", the words come before the door shuts.
        if line.events[before:] and scene.went_off.get(voice.speaker) == scene.line:
            voice.leaving = (voice.speaker,)

    def _addressed(self, direction: str, speaker: str) -> tuple[str, ...]:
        people, found = self._reader.people, _ADDRESSEES.search(direction)
        names = []
        for phrase in re.split(r",| and |&", found[1] or found[2]) if found else ():
            words = [word for word in phrase.split() if word.lower() not in ("the", "only")]
            name = " ".join(word for word in words if word[0].isupper()) or " ".join(words[:1])
            known = people.known(Mention(name, "person")) if name else None
            if known or (name.istitle() and name.lower() not in lexicon.EVERYONE):
                names.append(known or people.meet(name))
        return tuple(name for name in dict.fromkeys(names) if name != speaker)

    def _speak(self, voice: _Voice, text: str, remote: bool) -> None:
        reader, scene = self._reader, self._scene
        scene.add_part(text)
        facts: list[Place | SetState] = []
        came_back = False
        for sentence in sentences(text.strip('"') if text.count('"') == 2 else text):
            tagged = reader.tag(sentence, "speech")
            if tagged is None or tagged.confidence < SURE:
                reader.unread[scene.line] = None
            if tagged is None:
                continue
            called = self._called(sentence, tagged, voice.speaker)
            for person in called if not (voice.is_private or remote) else ():
                self._spoken_to(person)
            others = voice.addressed or called or self._others(voice.speaker)
            narration = reader.referents(tagged, voice.speaker, others)
            moves = [frame for frame in tagged.frames if frame.kind in ("go", "back", "enter")]
            for frame in moves if not voice.is_private else ():
                people = narration.referents.people(frame) or (voice.speaker,) * (
                    not frame.all("who")
                )
                self._move(voice, frame, people, sentence)
                came_back |= frame.kind != "go"
            facts += reader.talk.facts(tagged.frames, narration) if sentence[-1] != "?" else []
            narration.referents.close()
        just_left = scene.line - scene.went_off.get(voice.speaker, -9) <= _PARTING
        if just_left and scene.is_away(voice.speaker) and not came_back and _is_farewell(text):
            voice.leaving = (voice.speaker,)
        self._say(voice, facts, remote)

    def _move(self, voice: _Voice, frame: Frame, people: tuple[str, ...], sentence: str) -> None:
        scene = self._scene
        if frame.kind != "go":
            for person in people:
                if person not in scene.rooms or scene.is_away(person):
                    scene.emit(Arrive(person), unsaid=True)
            voice.leaving = tuple(person for person in voice.leaving if person not in people)
            return
        someone_left = any(
            scene.line - line <= _PARTING and person != voice.speaker
            for person, line in scene.went_off.items()
        )
        is_reply = someone_left and not frame.all("who") and frame.word.lower() in lexicon.FAREWELLS
        if not is_reply and not sentence.endswith("?"):
            voice.leaving = tuple(dict.fromkeys((*voice.leaving, *people)))

    def _say(self, voice: _Voice, facts: list[Place | SetState], remote: bool) -> None:
        scene = self._scene
        if scene.rooms.get(voice.speaker) is None and not (voice.is_private or remote):
            scene.emit(Arrive(voice.speaker), unsaid=True)
        if not voice.is_lying:
            self._reader.talk.take_at_their_word(voice.speaker, facts)
        self._reader.talk.say(voice.speaker, voice.to, facts)

    def _spoken_to(self, person: str) -> None:
        if person not in self._scene.rooms:
            self._scene.emit(Arrive(person), unsaid=True)

    def _others(self, speaker: str) -> tuple[str, ...]:
        """Whom "you" means when nobody is named: the last of the others to speak."""
        others = (name for name in reversed(self._speakers) if name != speaker)
        return tuple(filter(None, [next((n for n in others if not self._scene.is_away(n)), None)]))

    def _called(self, sentence: str, tagged: Tagged, speaker: str) -> tuple[str, ...]:
        """The people whom a sentence calls by name, as in "Hi, Kit" or "Kit, come here"."""
        people, called = self._reader.people, []
        names = [
            m for m in tagged.mentions if m.text.istitle() and not (m.is_pronoun or m.determiner)
        ]
        names = [m for m in names if m.is_person or people.names.kind(m.text) == "person"]
        greeting = "|".join(lexicon.GREETINGS)
        if names and not any(m in frame.all("who") for frame in tagged.frames for m in names[:1]):
            one = "|".join(re.escape(mention.text) for mention in names)
            form = rf"(^|, |\b(?i:{greeting}) |@)((?:(?:{one})(?:,? and |, )?)+)(?:([,!?:])|\.?$)"
            for found in re.finditer(form, sentence):
                is_aside = found[1] == ", " and found[3] == "," and found.start() > 12
                is_answer = not found[1] and found[3] in (None, "?")  # "Who did it?" "Moss."
                called += re.findall(one, found[2]) if not (is_aside or is_answer) else []
        known = (people.known(Mention(name, "person")) or people.meet(name) for name in called)
        return tuple(name for name in dict.fromkeys(known) if name != speaker)


def _is_farewell(text: str) -> bool:
    words = WORD.findall(text.lower())
    return not lexicon.FAREWELLS.isdisjoint(words) or len(set(words) - GRAMMAR) <= 3
