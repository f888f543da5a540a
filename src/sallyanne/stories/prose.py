"""Hand each entry to the reader of narration or of conversation."""

import re

from sallyanne.english.sentences import sentences
from sallyanne.english.turns import direction, turn
from sallyanne.minds.events import Arrive, Aside
from sallyanne.prose import lexicon
from sallyanne.prose.conversation import Conversation
from sallyanne.prose.reader import ProseReader
from sallyanne.stories.entries import Entry

_INSTRUCTS = re.compile(r"\byour?\b", re.I)


class EntryReader:
    def __init__(self, cast: tuple[str, ...], *, learned: bool) -> None:
        self.reader = ProseReader(learned=learned)
        self._conversation = Conversation(self.reader)
        self._spoken = 0
        """The last line that was somebody's words."""
        self._cast = [self.reader.people.meet(name) for name in cast]

    def read(self, entry: Entry) -> None:
        reader, scene = self.reader, self.reader.scene
        reader.begin()
        for person in self._cast if scene.line == 1 else ():
            scene.emit(Arrive(person, None, "stays"), unsaid=True)
        witnesses = self._checked(entry.witnesses)
        speaker, manner, text = entry.speaker, "", entry.text
        role = entry.message and entry.message.get("role")
        if entry.message is None and (spoken := turn(text)):
            _, speaker, manner, text = spoken
        if entry.events is not None:
            reader.given(entry.events, entry.text)
            if entry.unread:
                reader.doubt()
        elif role in ("tool", "function") or not text:
            # A tool call and its result are the caller's own business.
            caller = (
                speaker if not text and role == "assistant" else self._conversation.last_speaker
            )
            if caller is not None and not text and role == "assistant":
                self._conversation.turn(caller, "", "", remote=True, read=False)
            else:
                reader.given([Aside()], text)
            witnesses = witnesses or tuple(filter(None, [caller]))
        elif speaker is None or speaker.lower() in lexicon.NARRATORS:
            self._narrate(entry, text, speaker)
        else:
            remote, self._spoken = witnesses is not None, scene.line
            speaker = self._conversation.turn(speaker, manner, text, remote=remote, read=entry.read)
            witnesses = witnesses if witnesses is None else (speaker, *witnesses)
        reader.end()
        if witnesses is None and entry.events is None and scene.is_live:
            witnesses = self._implied_audience(speaker, text)
        if witnesses is not None:
            reader.override(witnesses)

    def _checked(self, witnesses: tuple[str, ...] | None) -> tuple[str, ...] | None:
        reader = self.reader
        for name in witnesses or ():
            if reader.names.kind(name) != "person" and name.lower() in ("all", "everyone"):
                return tuple(reader.names.all("person"))
            if self._cast and reader.names.kind(name) != "person":
                reader.notes.append(
                    f"line {reader.scene.line}: the witness {name} is not in the cast"
                )
        return witnesses

    def _implied_audience(self, speaker: str | None, text: str) -> tuple[str, ...] | None:
        """The second line of a whisper is whispered too, and "Bo, you are the spy" is for Bo."""
        reader, scene = self.reader, self.reader.scene
        if speaker is not None:
            name, _, rest = text.partition(", ")
            is_briefing = speaker.lower() in lexicon.NARRATORS and rest.lower().startswith("you")
            return (name,) if is_briefing and reader.names.kind(name) == "person" else None
        is_eventless = all(isinstance(event, Aside) for event in scene.events[-1])
        follows_turn = self._spoken == scene.line - 1 and direction(text) is None
        if is_eventless and follows_turn and reader.talk.last_audience:
            self._spoken = scene.line
            return reader.talk.last_audience
        return None

    def _narrate(self, entry: Entry, text: str, speaker: str | None) -> None:
        reader, line = self.reader, self.reader.scene.lines[-1]
        is_prompt = speaker and speaker.lower() != "narrator" and _INSTRUCTS.search(text)
        if is_prompt and not reader.scene.is_live and entry.witnesses is None:
            line.is_for_all = True  # "You are the innkeeper" instructs a model, and is no event.
        if line.is_for_all or not entry.read:
            return reader.given([Aside()], text)
        line.speaker = speaker
        for sentence in sentences(direction(text) or text):
            reader.narrate(sentence)
