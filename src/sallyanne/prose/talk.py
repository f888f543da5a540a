"""Turn what is said and thought in a sentence into claims and stated beliefs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sallyanne.minds.events import Believe, Claim, Move, Place, SetState
from sallyanne.prose import lexicon
from sallyanne.prose.frames import Frame
from sallyanne.prose.narration import Narration
from sallyanne.prose.scene import Scene
from sallyanne.prose.things import Things
from sallyanne.prose.witnessing import Witnessing

_HUSHED = ("whisper", "mutter", "text", "messag", "email")
_TELLING = ("tell", "told", "text", "messag", "email", "inform")
_LOUD = ("call", "shout", "yell")
_CALL_LASTS = 3
"""For how many lines a call goes on without a word from either party."""


class Talk:
    def __init__(self, things: Things, scene: Scene, witnessing: Witnessing) -> None:
        self._things, self._scene, self._witnessing = things, scene, witnessing
        self._parties: tuple[str, ...] = ()
        self._last_word = 0
        self.last_speaker: str | None = None
        self.last_audience: tuple[str, ...] | None = None
        """The parties to the last thing said, if it was private."""

    def happen(
        self,
        frame: Frame,
        content: Sequence[Frame],
        narration: Narration,
        quoted: Callable[[str], list[Place | SetState]],
        *,
        is_bare: bool,
    ) -> None:
        referents, scene = narration.referents, self._scene
        people, hearers = referents.people(frame), referents.people(frame, "to")
        if people and hearers and (frame.kind == "reveal" or (frame.kind == "say" and is_bare)):
            heard, change = self._last_heard(people[0]), self._witnessing.last_change()
            if heard is not None and (change is None or change.line < heard.line):
                scene.lines[-1].passes_on = heard.line
                return self.say(people[0], hearers, [heard.content] if heard.content else [])  # type: ignore[list-item]
            if frame.kind == "say" and not content and frame.word.lower().startswith(_TELLING):
                return self._reveal(people[0], hearers)
        if frame.kind == "think":
            facts = self.facts(content, narration)
            for person, fact in ((person, fact) for person in people for fact in facts):
                scene.emit(Believe(person, fact))
        elif frame.kind == "call":
            called = tuple(person for person in hearers if person not in people)
            self._parties, self._last_word = (
                (*people, *(called or self._absentee(people))),
                scene.line,
            )
        elif frame.kind == "reveal":
            self._reveal(people[0] if people else None, hearers)
        elif speaker := people[0] if people else self.last_speaker if content else None:
            for partner in people[1:]:
                scene.be_present(partner, None)
            self._replies(speaker)
            facts = self.facts(content, narration) or quoted(speaker)
            if frame.word.lower() not in lexicon.LYING:
                self.take_at_their_word(speaker, facts)
            self.say(speaker, self._hearers(speaker, hearers, frame), facts)
            if any(
                f.kind == "go" and referents.people(f) == (speaker,) and f.all("who")[0].quoted
                for f in content
            ):
                scene.depart(speaker, None, None, unsaid=True)
        else:
            narration.is_incomplete |= bool(content)

    def _replies(self, speaker: str) -> None:
        """Whoever answers what was just said aloud heard it, wherever we took them to be."""
        scene = self._scene
        for index, event in enumerate(
            scene.events[-2] if scene.is_away(speaker) and scene.line > 1 else ()
        ):
            if isinstance(event, Claim) and event.content and not (event.to or scene.is_live):
                scene.amend(
                    scene.line - 1, index, replace(event, onlookers=(*event.onlookers, speaker))
                )

    def take_at_their_word(self, speaker: str, facts: Sequence[Place | SetState]) -> None:
        """The first to speak of a thing that the story has never shown believes what they say."""
        for fact in facts:
            is_shown = self._scene.has_seen(fact.thing) or fact.thing in self._scene.rooms
            if not is_shown and self._things.first_time(("said", fact.thing)):
                self._scene.emit(Believe(speaker, fact), unsaid=True)

    def say(self, speaker: str, to: tuple[str, ...], facts: Sequence[Place | SetState]) -> None:
        self.last_speaker, self.last_audience = speaker, (speaker, *to) if to else None
        told: Sequence[Place | SetState | None] = facts
        for fact in told or [None]:
            self._scene.emit(Claim(speaker, fact, to, line=self._scene.line))

    def _last_heard(self, person: str) -> Claim | None:
        """The last thing that someone was told, in private if they ever were."""
        scene = self._scene
        claims = [e for n, _, e in scene.latest() if isinstance(e, Claim) and n < scene.line]
        told = [claim for claim in claims if person in (*claim.to, *(claim.witnesses or ()))]
        return next((claim for claim in told or claims if told or not claim.to), None)

    def _absentee(self, but: Sequence[str]) -> tuple[str, ...]:
        """Whom a call or a shout is for, if it names nobody: the last to have gone."""
        scene = self._scene
        gone = [person for person in scene.went_off if scene.is_away(person) and person not in but]
        return tuple(sorted(gone, key=scene.went_off.__getitem__)[-1:])

    def _hearers(self, speaker: str, named: tuple[str, ...], frame: Frame) -> tuple[str, ...]:
        """Empty for the whole room."""
        scene = self._scene
        hearers = tuple(person for person in named if person != speaker)
        if speaker in self._parties and scene.line - self._last_word <= _CALL_LASTS:
            self._last_word = scene.line
            return hearers or tuple(p for p in self._parties if p != speaker) or (speaker,)
        if hearers:
            return hearers
        if frame.word.lower().startswith(_LOUD) and not scene.company(speaker):
            return self._absentee((speaker,))
        is_gone = speaker in scene.rooms and scene.rooms[speaker] is None
        if frame.word.lower().startswith("whisper") and len(scene.company(speaker)) == 1:
            return scene.company(speaker)
        return (speaker,) if is_gone or frame.word.lower().startswith(_HUSHED) else ()

    def _reveal(self, speaker: str | None, hearers: tuple[str, ...]) -> None:
        """ "She told him what she had done" tells of the latest change."""
        change, scene = self._witnessing.last_change(), self._scene
        if isinstance(change, Move | Place):
            fact: Place | SetState = Place(change.thing, change.container, change.room, change.on)
        elif change is not None:
            fact = SetState(change.thing, change.state, change.value)
        else:
            return self.say(speaker, hearers, []) if speaker else None
        if speaker is None:
            for hearer in hearers:
                scene.emit(Believe(hearer, fact))
        else:
            self.say(speaker, self._hearers(speaker, hearers, Frame("reveal")), [fact])

    def facts(self, content: Sequence[Frame], narration: Narration) -> list[Place | SetState]:
        facts: dict[str, Place | SetState] = {}
        for frame in content:
            if frame.kind == "state":
                facts |= {f"{s.thing}/{s.state}": s for s in narration.states(frame)}
            elif frame.kind in ("be", "put", "carry", "see"):
                things = narration.items(frame)
                if (target := narration.target(frame, things)) and any(target):
                    for thing in things:
                        is_filling = frame.kind == "be" and self._things.items.get(thing, 0) < 2
                        only = is_filling and len(things) == 1 and not target.on
                        facts[thing] = Place(thing, *target, only=only and bool(target.container))
                        self._things.used(thing, target.container, target.on)
            elif frame.kind in ("here", "away") and (target := narration.target(frame)):
                for person in narration.referents.people(frame) if target.room else ():
                    facts[person] = Place(person, None, target.room)
        return list(facts.values())
