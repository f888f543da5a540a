"""Read the turns of a conversation: who is there, who hears what, and what is claimed."""

import re

from sallyanne.english.sentences import sentences
from sallyanne.english.turns import Stretch, stretches
from sallyanne.minds.events import Arrive, Aside, Leave, Place, SetState
from sallyanne.prose import lexicon
from sallyanne.prose.directions import Voice, direct
from sallyanne.prose.frames import WORD, Frame, Mention, Tagged
from sallyanne.prose.reader import SURE, ProseReader

_OPENER = re.compile(r"([A-Z][a-z]+), (come|join|sit)?")
"""The tagger may miss a name that stands alone before an order."""
_APPOSED = re.compile(r" (?:of|who|my|our|the|an?) [^,]{1,30},")
_PARTING = 3
"""For how many lines after someone leaves a goodbye is still meant for them."""


class Conversation:
    def __init__(self, reader: ProseReader) -> None:
        self._reader, self._scene = reader, reader.scene
        self._speakers: dict[str, int] = {}
        """The line at which each last spoke, the latest last."""
        self._whispers: dict[str, tuple[str, int]] = {}
        """Who last spoke to each in private, and at which line."""
        self._last_called: tuple[int, tuple[str, ...]] = 0, ()

    @property
    def last_speaker(self) -> str | None:
        return next(reversed(self._speakers), None)

    def turn(self, name: str, manner: str, content: str, *, remote: bool, read: bool) -> str:
        """With `remote`, the audience is given, so speaking brings nobody back."""
        scene = self._scene
        scene.is_live = True
        speaker = scene.lines[-1].speaker = self._reader.people.meet(name, 1.3)
        whisperer, when = self._whispers.get(speaker, ("", -9))
        partner = (whisperer,) if scene.line - when <= _PARTING else self._others(speaker)
        voice = Voice(speaker, partner, read)
        if speaker not in scene.rooms:
            self._join(speaker, content if read else "")
        elif self._last_called == (scene.line - 1, (speaker,)) and self._just_left(speaker):
            scene.backdate(scene.line - 1, Arrive(speaker))  # "Wait, Lio!" caught them at the door.
            voice.leaving = (speaker,) * _is_farewell(content)
        if read and self._is_narrated(name, content):
            for sentence in sentences(content):
                self._reader.narrate(sentence)
        else:
            parts = [Stretch(f"({manner})", manner)] * bool(manner) + stretches(content)
            for text, direction in parts or [Stretch("")]:
                if direction is None:
                    self._speak(voice, text, remote)
                else:
                    direct(self._reader, voice, text, direction)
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

    def _speak(self, voice: Voice, text: str, remote: bool) -> None:
        reader, scene = self._reader, self._scene
        scene.add_part(text)
        facts: list[Place | SetState] = []
        came_back = False
        for person in voice.addressed if not voice.is_private else ():
            self._spoken_to(person)
        words = text.strip('"') if text.count('"') == 2 and text[0] == '"' else text
        for sentence in sentences(words) if voice.read else ():
            tagged = reader.tag(sentence, "speech")
            if tagged is None or tagged.confidence < SURE:
                reader.unread[scene.line] = None
            if tagged is None:
                continue
            called = self._called(sentence, tagged, voice.speaker)
            for person in called if not (voice.is_private or remote) else ():
                self._spoken_to(person)
            self._last_called = (scene.line, called) if called else self._last_called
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
        if self._just_left(voice.speaker) and not came_back and _is_farewell(text):
            voice.leaving = (voice.speaker,)
        self._say(voice, facts, remote)

    def _just_left(self, person: str) -> bool:
        scene = self._scene
        return scene.line - scene.went_off.get(person, -9) <= _PARTING and scene.is_away(person)

    def _was_away(self, person: str) -> None:
        """We had missed it: someone who says that they are back left after they last spoke."""
        scene, last = self._scene, self._speakers.get(person, 0)
        for line, index, event in scene.latest():
            if line < last or (line == scene.line and getattr(event, "person", None) == person):
                break
            if isinstance(event, Arrive) and event.person == person:
                if last == 0 and scene.lines[line - 1].part_of[index] < 0:
                    scene.amend(line, index, Aside((person,), line=line))
                    scene.rooms[person] = None
                return
        if 0 < last < scene.line - 1 and scene.went_off.get(person, 0) < last:
            scene.backdate(last + 1, Leave(person))

    def _move(self, voice: Voice, frame: Frame, people: tuple[str, ...], sentence: str) -> None:
        scene = self._scene
        if frame.kind != "go":
            if voice.speaker in people and not scene.is_away(voice.speaker):
                self._was_away(voice.speaker)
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
        is_retold = any(mention.quoted for mention in frame.all("who"))
        if not (is_reply or is_retold or (sentence.endswith("?") and "," not in sentence)):
            voice.leaving = tuple(dict.fromkeys((*voice.leaving, *people)))

    def _say(self, voice: Voice, facts: list[Place | SetState], remote: bool) -> None:
        scene = self._scene
        if scene.rooms.get(voice.speaker) is None and not (voice.is_private or remote):
            scene.emit(Arrive(voice.speaker), unsaid=True)
        self._whispers |= dict.fromkeys(voice.to, (voice.speaker, scene.line))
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
        opener = _OPENER.match(sentence)
        if opener and not names and (people.names.kind(opener[1]) == "person" or opener[2]):
            names = [Mention(opener[1], "person")] * (
                opener[1].lower() not in lexicon.INTERJECTIONS
            )
        greeting = "|".join(lexicon.GREETINGS)
        if names and not any(m in frame.all("who") for frame in tagged.frames for m in names[:1]):
            one = "|".join(re.escape(mention.text) for mention in names)
            form = rf"(^|, |\b(?i:{greeting}) |@)((?:(?:{one})(?:,? and |, )?)+)(?:([,!?:])|\.?$)"
            for found in re.finditer(form, sentence):
                is_aside = found[1] == ", " and found[3] == "," and found.start() > 12
                is_aside |= not found[1] and _APPOSED.match(sentence, found.end()) is not None
                is_answer = not found[1] and found[3] in (None, "?")  # "Who did it?" "Moss."
                called += re.findall(one, found[2]) if not (is_aside or is_answer) else []
        known = (people.known(Mention(name, "person")) or people.meet(name) for name in called)
        return tuple(name for name in dict.fromkeys(known) if name != speaker)


def _is_farewell(text: str) -> bool:
    words = WORD.findall(text.lower())
    is_thanks = "thanks" in words and len(words) < 5
    return is_thanks or (not lexicon.FAREWELLS.isdisjoint(words) and "?" not in words)
