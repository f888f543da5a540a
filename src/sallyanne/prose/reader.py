"""Read a story one line at a time, with the patterns where they suffice and else the tagger."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile
from typing import Any

from sallyanne.english.builder import Builder
from sallyanne.english.names import Names
from sallyanne.english.patterns import Match, match_sentence
from sallyanne.english.sentences import sentences
from sallyanne.english.words import GRAMMAR
from sallyanne.errors import ReaderUnavailableError
from sallyanne.minds.events import (
    Arrive,
    Aside,
    Claim,
    Event,
    Label,
    Leave,
    Move,
    Place,
    SetState,
    Take,
    handled,
    people_in,
    witnessed_by,
)
from sallyanne.prose import lexicon
from sallyanne.prose.frames import WORD, Frame, Register, Tagged
from sallyanne.prose.happening import happen
from sallyanne.prose.narration import Narration
from sallyanne.prose.parts import cut
from sallyanne.prose.people import People
from sallyanne.prose.referents import Referents
from sallyanne.prose.scene import Scene
from sallyanne.prose.talk import Talk
from sallyanne.prose.things import Things
from sallyanne.prose.witnessing import Manner, Witnessing

SURE = 0.7
"""A sentence with any decision less probable than this is listed as unread."""
_QUOTATION = re.compile(r'"([^"]+)"\.?')
_ANOTHER_TIME = re.compile(
    r"(?:\w+,? ){0,3}(?:(?:next|following|that|in the|during the) (?:morning|day|night|evening|"
    r"afternoon|week)|overnight|at night|on \w+day|(?:hours?|days?|weeks?) later)\b",
    re.IGNORECASE,
)
_CONJUNCTIONS = frozenset(
    ("and", "but", "then", "so", "as", "while", "when", "before", "after", ";")
)
_UNSEEN = re.compile(r"(?<!\bit )(?<!\bthem )\balone\b|telling (?:no one|nobody|anyone)")
_TALK = ("say", "call", "reveal", "think")
_REMARKS = ("watch", "spy", "miss", "busy", "sneak")
_PLAIN_FORMS = ("enter", "leave", "move", "go", "aside", "claim", "believe", "witnesses")


class ProseReader:
    def __init__(self, *, learned: bool = True) -> None:
        self.names = Names()
        self.scene = Scene()
        self.people, self.things = People(self.names), Things(self.names)
        self.notes: list[str] = []
        """Warnings about the reading."""
        self.witnessing = Witnessing(self.scene, self.notes)
        self.talk = Talk(self.things, self.scene, self.witnessing)
        self.unread: dict[int, None] = {}
        self._learned = learned
        self._builder = Builder(self.names)
        self._remarks: list[tuple[Manner, str]] = []
        self._recaps = False

    def begin(self) -> None:
        self.scene.begin()
        self._remarks, self._recaps = [], False

    def end(self) -> None:
        self.witnessing.close_line(self._remarks, recaps=self._recaps)

    def tag(self, text: str, register: Register) -> Tagged | None:
        """None if there is no tagger to ask."""
        if not self._learned:
            return None
        from sallyanne.prose.tagger import tag  # NumPy and ONNX Runtime are slow to import.

        try:
            return tag(text, register)
        except ReaderUnavailableError as error:
            self._learned = False
            self.notes.append(str(error))
            return None

    def doubt(self, first: int = 0) -> None:
        """The last line's parts, from this one on, may have been misread."""
        line = self.scene.lines[-1]
        self.unread[self.scene.line] = None
        line.doubtful.update(range(first, len(line.parts)))

    def referents(
        self,
        tagged: Tagged,
        speaker: str | None,
        hearers: tuple[str, ...],
        narrator: str | None = None,
    ) -> Narration:
        referents = Referents(tagged, self.people, self.things, self.scene, self.witnessing)
        referents.speaker, referents.hearers = speaker, hearers
        referents.narrator = narrator
        referents.settle()
        self.notes += [f"line {self.scene.line}: {call}" for call in referents.close_calls]
        return Narration(referents, self.things, self.scene, self.witnessing, tagged.text)

    def given(self, events: Iterable[Event], text: str) -> None:
        """Events that need no reading."""
        self.scene.add_part(text)
        self.people.salience.fade()
        self.things.salience.fade()
        for event in map(self._respelled, events):
            self._meet(event)
            self.scene.emit(event)
            if isinstance(event, Leave) or (isinstance(event, Arrive) and event.how == "goes"):
                self.scene.went_off[event.person] = self.scene.line

    def _respelled(self, event: Event) -> Event:
        """ "the Key" in a given event is the story's key."""
        parts = {
            part: getattr(event, part, None) for part in ("person", "thing", "container", "room")
        }
        known = {part: self.names.spelling(name) for part, name in parts.items() if name}
        changes: dict[str, Any] = {
            p: name for p, name in known.items() if name not in (None, parts[p])
        }
        return replace(event, **changes) if changes else event

    def narrate(self, sentence: str, narrator: str | None = None) -> None:
        """In someone's own stage directions, they are the "I"."""
        first = len(self.scene.lines[-1].parts)
        self.things.hear(sentence)
        if (quote := _QUOTATION.fullmatch(sentence)) and self._learned:
            return self._overhear(sentence, quote[1])
        form = match_sentence(sentence)
        if form and self._is_plain(form) and self._by_pattern(form, sentence):
            return
        tagged = self.tag(sentence, "story")
        is_sure = tagged is not None and tagged.confidence >= SURE
        is_idiom = tagged is not None and form is not None and form.kind in ("leave", "take")
        if form and not is_sure and not is_idiom and self._by_pattern(form, sentence):
            return
        if tagged is None:
            self.scene.add_part(sentence)
            self.scene.emit(Aside())
            return self.doubt(first)
        narration = self.referents(tagged, None, (), narrator)
        if _ANOTHER_TIME.match(sentence) and not self.scene.is_live and self.things.items:
            named = narration.referents.everyone()
            self.witnessing.expect_absent([p for p in self.scene.present() if p not in named])
        self._play(sentence, tagged, narration)
        puts = [frame for frame in tagged.frames if frame.kind == "put" and frame.all("who")]
        if puts and _UNSEEN.search(sentence):
            doers = narration.referents.people(puts[-1])
            self.witnessing.expect_absent([p for p in self.scene.present() if p not in doers])
        narration.referents.close()
        self._remarks += narration.remarks
        self._recaps |= narration.recaps
        if narration.is_incomplete or not is_sure or self._may_move(sentence, tagged):
            self.doubt(first)

    def _may_move(self, sentence: str, tagged: Tagged) -> bool:
        """Whether "the key into the jar" stands there with no event, and no word to say why."""
        words = WORD.findall(sentence.lower())
        if tagged.frames or tagged.has_quote or not lexicon.UNREAL.isdisjoint(words):
            return False
        things = [m for m in tagged.mentions if not m.is_person]
        return any(
            self.things.known(thing) in self.things.items
            and {"in", "into", "onto", "to", "under"} & {*words[thing.position : place.position]}
            for thing, place in pairwise(things)
        )

    def _overhear(self, sentence: str, words: str) -> None:
        """Speech with no speaker named is taken to be from whoever spoke last."""
        speaker = self.talk.last_speaker or next(iter(self.people.salience), None)
        self.scene.add_part(sentence)
        facts = self._quoted(words, speaker) if speaker else []
        if speaker is None or not facts:
            return self.scene.emit(Aside((), sentence, witnesses=self.talk.last_audience))
        self.talk.take_at_their_word(speaker, facts)
        self.talk.say(speaker, (self.talk.last_audience or ())[1:], facts)

    def _quoted(self, words: str, speaker: str) -> list[Place | SetState]:
        """What a quotation claims, read one sentence at a time."""
        facts = []
        for said in sentences(words):
            tagged = self.tag(said, "speech")
            if (
                tagged
                and not said.endswith("?")
                and {"be", "put"} & {f.kind for f in tagged.frames}
            ):
                facts += self.talk.facts(tagged.frames, self.referents(tagged, speaker, ()))
        return facts

    def _play(self, sentence: str, tagged: Tagged, narration: Narration) -> None:
        scene, referents = self.scene, narration.referents
        real = _real(sentence, tagged.frames)
        quoted = [frame for frame in tagged.frames if frame not in real]
        if quoted and not any(frame.kind in ("say", "think") for frame in real):
            real.append(Frame("say" if "said" in quoted[0].flags else "think"))
        named, line = referents.everyone(), scene.lines[-1]
        told = [frame for frame in real if frame.kind not in _REMARKS and frame.word]
        parts = cut(
            sentence, told, lambda frame: referents.person(frame) or next(iter(named), None)
        )
        first = len(line.parts)
        for part in parts:
            scene.add_part(part.text)
        for frame in sorted(real, key=lambda frame: _time(frame, real, referents)):
            scene.part = first + max(sum(part.start <= frame.position for part in parts) - 1, 0)
            if frame.kind in _TALK:
                content = [each for each in quoted if _teller(each, real) is frame]
                words = "" if quoted else " ".join(_QUOTATION.findall(sentence))
                self.talk.happen(
                    frame,
                    content,
                    narration,
                    partial(self._quoted, words),
                    is_bare=_is_bare(frame, tagged),
                )
            elif not self._is_background(frame, real, narration):
                happen(narration, frame)
        for scene.part, part in enumerate(parts, first):
            line.inner.update([scene.part] * part.is_inner)
            if part.is_inner or scene.part not in line.part_of:
                thinker = next((name for name in named if name in part.text), None) or "".join(
                    named[:1]
                )
                alone = tuple(filter(None, [thinker])) if part.is_inner else None
                scene.emit(Aside(named, part.text, witnesses=alone))

    def _is_background(self, away: Frame, frames: Sequence[Frame], narration: Narration) -> bool:
        """Whether it only looks back, as on an absence that has ended."""
        if away.kind == "go":
            people = narration.referents.people(away)
            finds = (f for f in frames if f.kind == "see" and f.position > away.position)
            is_new = all(person not in self.scene.rooms for person in people)
            return is_new and any(narration.referents.people(f) == people for f in finds)
        if away.kind == "miss":  # "Bo, who has not seen it, is told" misses none of the telling.
            later = (f for f in frames if f.kind == "say" and f.position > away.position)
            referents = narration.referents
            return any(referents.people(f, "to") == referents.people(away) for f in later)
        if away.kind != "away":
            return False
        people = narration.referents.people(away)
        is_back = all(p in self.scene.went_off and not self.scene.is_away(p) for p in people)
        return is_back and not any(f.kind == "put" and f.one("in", "on", "to") for f in frames)

    def _is_plain(self, form: Match) -> bool:
        """A pattern cannot tell a new person from a new thing, so it keeps to known names."""
        names = [name for slot, group in form.names.items() if slot != "topic" for name in group]
        is_known = all(name.text in self.names and not name.owned for name in names)
        is_known &= all(self.names.kind(name.text) == "room" for name in form.names.get("room", ()))
        return form.kind in _PLAIN_FORMS and is_known

    def _by_pattern(self, form: Match, sentence: str) -> bool:
        if form.kind == "witnesses":
            manners: dict[Manner, str] = {"spy": "secret", "miss": "distracted"}
            for manner, slot in manners.items():
                people = map(self.people.meet, self._builder.group(form, slot))
                self._remarks += [(manner, person) for person in people]
            self.scene.add_part(sentence)
            return True
        if not (events := self._builder.events(form, self.scene.line, sentence)):
            return False
        self.people.salience.fade()
        self.things.salience.fade()
        self.scene.add_part(sentence)
        for event in events:
            self._meet(event)
            self.scene.act(event) if handled(event) else self.scene.emit(event)
        self.people.together(tuple(who for event in events for who in people_in(event)[:1]))
        return True

    def _meet(self, event: Event) -> None:
        for order, person in enumerate(people_in(event)):
            self.people.meet(person, 0.5 if order else 1.0)
        told = getattr(event, "content", None) or event
        if room := getattr(told, "room", None):
            self.things.enter(room)
        for name in (handled(told), getattr(told, "container", None), getattr(told, "says", None)):
            if name and self.names.kind(name) != "person":
                self.things.salience.mention(self.things.meet(name), 0.7)
        if isinstance(event, Move | Place | Take):
            container = getattr(event, "container", None)
            is_person = container is not None and self.names.kind(container) == "person"
            self.things.used(
                event.thing, None if is_person else container, getattr(event, "on", False)
            )
        elif isinstance(event, Label):
            self.things.labelled[event.container] = None

    def override(self, witnesses: tuple[str, ...]) -> None:
        """The caller knows who perceived the last line."""
        witnesses = tuple(map(self.people.meet, witnesses))
        line = self.scene.lines[-1]
        line.doubtful.clear()
        for index, event in enumerate(line.events):
            if line.part_of[index] >= 0 and not _is_thought(event):
                line.events[index] = witnessed_by(event, witnesses)


def _real(sentence: str, frames: Sequence[Frame]) -> list[Frame]:
    """The frames that are not merely said or thought. The words check the tagger's flags."""
    words = WORD.findall(sentence.lower())
    thinking = [frame.position for frame in frames if frame.kind == "think"]
    thinking += [index for index, word in enumerate(words) if word in lexicon.BELIEVING]
    unreal = {"said", "thought"} if thinking or lexicon.INNER & {*words} else {"said"}
    start = min(thinking, default=len(words))
    end = next((n for n in range(start, len(words)) if words[n] in ("but", ";")), len(words))
    return [
        frame
        for frame in frames
        if not frame.flags & unreal and not _is_reported(frame, frames, words)
        if frame.kind != "be" or not start < frame.position < end or "hidden" in frame.flags
    ]


def _is_reported(frame: Frame, frames: Sequence[Frame], words: Sequence[str]) -> bool:
    """Whether a fact follows "told her" with nothing between to make it an event of its own."""
    saying = [f.position for f in frames if f.kind == "say" and f.position < frame.position]
    if frame.kind not in ("be", "put", "state") or not saying or frame.word.endswith("ing"):
        return False
    between = words[saying[-1] : frame.position]
    return "," not in between and not _CONJUNCTIONS.intersection(between)


def _is_bare(say: Frame, tagged: Tagged) -> bool:
    """Whether its clause has only to whom someone speaks, and nothing of what is said."""
    known = lexicon.HUSHED | lexicon.SOFT | GRAMMAR
    known |= {word for m in tagged.mentions if m.is_person for word in m.text.lower().split()}
    rest = WORD.findall(tagged.text.lower())[say.position + 1 :]
    clause = takewhile(lambda word: word not in (",", "and"), rest)
    return not tagged.has_quote and all(word in known or not word.isalpha() for word in clause)


def _is_thought(event: Event) -> bool:
    if isinstance(event, Aside):
        return event.witnesses is not None and len(event.witnesses) < 2
    return isinstance(event, Claim) and event.to == (event.person,)


def _time(frame: Frame, frames: Sequence[Frame], referents: Referents) -> int:
    """Nobody puts a thing away here after they have gone, whatever the tenses suggest."""
    puts = (f for f in frames if f.kind == "put" and f.position < frame.position and not f.flags)
    if frame.kind == "go" and any(referents.people(put) == referents.people(frame) for put in puts):
        return 0
    return ("late" in frame.flags) - ("early" in frame.flags)


def _teller(content: Frame, frames: Sequence[Frame]) -> Frame:
    """The nearest frame that could have this for its content."""
    wanted = "think" if "thought" in content.flags else "say"
    tellers = [frame for frame in frames if frame.kind in ("say", "think")]
    return min(tellers, key=lambda f: (f.kind != wanted, abs(f.position - content.position)))
