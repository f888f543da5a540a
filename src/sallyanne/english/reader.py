"""Read a story with the patterns alone."""

from collections.abc import Sequence

from sallyanne.english import noticing, words
from sallyanne.english.builder import SLOT_KINDS, Builder, place_kind
from sallyanne.english.names import Kind, Names
from sallyanne.english.patterns import Match, Name, match_sentence
from sallyanne.minds.events import Event


class PatternReader:
    """Each name takes its kind from the slot, anywhere in the story, that says most about it."""

    def __init__(self, sentences: Sequence[str], names: Names | None = None) -> None:
        self.names = names or Names()
        self.lines: list[list[Event]] = []
        self.unread: list[int] = []
        self.revised: int | None = None
        """The first line whose events were changed after it had been read."""
        self._builder = Builder(self.names)
        self._noticing = noticing.Noticing(self._builder, self.lines)
        self._kinds: dict[str, tuple[int, Kind]] = {}
        self._guessed: set[str] = set()
        """The words of claims and asides, whose meaning a later name may change."""
        self._told = 0
        """The last line that told of events of its own."""
        forms = [match_sentence(sentence) for sentence in sentences]
        self._cast(forms)
        for form, sentence in zip(forms, sentences, strict=True):
            self._read(form, sentence)

    @property
    def events(self) -> list[Event]:
        return [event for line in self.lines for event in line]

    def add(self, sentence: str) -> bool:
        """Read one more. False if it changes what a name meant, which spoils this reader."""
        form = match_sentence(sentence)
        if not self._cast([form]):
            return False
        self._read(form, sentence)
        return True

    def _read(self, form: Match | None, sentence: str) -> None:
        self.lines.append(events := [])
        if form is not None and form.kind in noticing.KINDS:
            if amended := self._noticing.amend(form, self._told):
                self.revised = min(amended, self.revised or amended)
                return
            events += self._noticing.events(form, len(self.lines))
        elif form is not None:
            events += self._builder.events(form, len(self.lines), sentence)
            if "fact" in form.text or "topic" in form.names:
                self._guessed.update(words.key(sentence).split())
        self._noticing.note(events)
        self._told = len(self.lines) if events else 0
        if not events:
            self.unread.append(len(self.lines))

    def _cast(self, forms: Sequence[Match | None]) -> bool:
        """Learn these sentences' names, and say whether the earlier sentences still stand."""
        slots = [
            (form, slot, name)
            for form in forms
            if form is not None
            for slot, group in form.names.items()
            if slot != "topic"
            for name in group
        ]
        kinds, stands = self._kinds, True
        # Places come second, since their kind depends on who or what is said to be in them.
        places = [entry for entry in slots if entry[1] == "place"]
        for form, slot, name in [entry for entry in slots if entry[1] != "place"] + places:
            key, evidence = words.key(name.text), _evidence(form, slot, name, kinds)
            before = kinds.get(key)
            if before == evidence:
                continue
            kinds[key] = min(before or evidence, evidence)
            if self.lines and before is None:
                is_another_room = evidence[1] == "room" and "room" in kinds
                stands &= not is_another_room and key.rpartition(" ")[2] not in self._guessed
            elif before is not None:
                stands &= before[1] == kinds[key][1]
        for text in dict.fromkeys([name.text for _, _, name in slots]):
            self.names.add(text, kinds[words.key(text)][1])
        return stands


def _evidence(
    form: Match, slot: str, name: Name, kinds: dict[str, tuple[int, Kind]]
) -> tuple[int, Kind]:
    """The kind that a slot suggests, and its rank: the lower, the surer."""
    if slot == "thing" and name.bare and name.text.istitle():
        return 4, "thing"  # "Ann took Bob to the garden."
    if kind := SLOT_KINDS.get(slot):
        return int(kind == "thing"), kind
    if slot == "seen":
        return 4, "person"
    if slot == "subjects":
        # "Ella and the assistant" are both people.
        return (3, "person") if any(other.bare for other in form.names[slot]) else (1, "thing")
    if form.kind == "go":
        return 4, "room"
    if slot == "place" and form.kind in ("leave", "be_in") and form.text.get("prep") != "on":
        subjects = form.names.get("people") or form.names.get("subjects", ())
        if any(kinds[words.key(subject.text)][1] == "person" for subject in subjects):
            return 2, "room"
    return 3, place_kind(name)
