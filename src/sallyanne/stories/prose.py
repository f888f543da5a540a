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
        self._cast = [self.reader.people.meet(name) for name in cast]

    def read(self, entry: Entry) -> None:
        reader, scene = self.reader, self.reader.scene
        reader.begin()
        for person in self._cast if scene.line == 1 else ():
            scene.emit(Arrive(person, None, "stays"), unsaid=True)
        witnesses = entry.witnesses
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
            remote = witnesses is not None
            speaker = self._conversation.turn(speaker, manner, text, remote=remote, read=entry.read)
            witnesses = witnesses if witnesses is None else (speaker, *witnesses)
        reader.end()
        if witnesses is not None:
            reader.override(witnesses)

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
