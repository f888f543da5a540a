"""What one person heard and missed, indexed by word, so that a search costs the same in a story
of any length."""

from collections import defaultdict
from itertools import islice
from weakref import WeakKeyDictionary

from sallyanne.minds.play import Play
from sallyanne.reader.overlap import content
from sallyanne.reader.parts import Passage
from sallyanne.readings.lines import Line
from sallyanne.readings.perceiving import Parts, Seen
from sallyanne.readings.reading import Reading

_LATEST = 100


class Shelf:
    """Passages by the number of their line. They come and go at the end only."""

    def __init__(self) -> None:
        self._passages: dict[int, Passage] = {}
        self._having = defaultdict[str, list[int]](list)

    def add(self, number: int, passage: Passage) -> None:
        if passage.text:
            self._passages[number] = passage
            for word in content(passage.text):
                self._having[word].append(number)

    def cut(self, length: int) -> None:
        while next(reversed(self._passages), 0) > length:
            for word in content(self._passages.popitem()[1].text):
                self._having[word].pop()

    def near(self, text: str) -> dict[int, Passage]:
        """The latest passages, and the latest that have each word of the text."""
        numbers = set(islice(reversed(self._passages), _LATEST))
        numbers.update(*(self._having.get(word, [])[-_LATEST:] for word in content(text)))
        return {number: self._passages[number] for number in sorted(numbers)}


class Recollection:
    def __init__(self, person: str) -> None:
        self.known, self.missed, self._chain = Shelf(), Shelf(), (person,)
        self._lines: list[Line] = []
        self._tracked: dict[int, Seen] = {}
        """The lines whose witnesses are the tracker's to say, which a later line may change."""
        self._play: Play | None = None

    def update(self, reading: Reading) -> None:
        parts = Parts(reading)
        kept = self._still_true(reading, parts)
        del self._lines[kept:]
        self.known.cut(kept)
        self.missed.cut(kept)
        while next(reversed(self._tracked), 0) > kept:
            self._tracked.popitem()
        for number in range(kept + 1, len(reading.entries) + 1):
            line, seen = reading.line(number), parts.seen(number, self._chain)
            heard = " ".join(part for part in seen.parts if isinstance(part, str))
            self.known.add(number, Passage(heard, line.speaker))
            self.missed.add(number, Passage(" ".join(seen.missed).strip(), line.speaker))
            if any(told.causes is not None for told in line.told):
                self._tracked[number] = seen
            self._lines.append(line)
        self._play = reading.play if self._tracked else None

    def _still_true(self, reading: Reading, parts: Parts) -> int:
        """How many lines are as they were. A reading makes anew every line from a change on."""
        kept = min(len(self._lines), len(reading.entries))
        while kept and self._lines[kept - 1] is not reading.line(kept):
            kept -= 1
        if self._tracked and reading.play is not self._play:
            for number, seen in self._tracked.items():
                if number <= kept and parts.seen(number, self._chain) != seen:
                    return number - 1
        return kept


_KEPT: WeakKeyDictionary[Reading, dict[str, Recollection]] = WeakKeyDictionary()


def recollection(reading: Reading, person: str) -> Recollection:
    """It is kept only once it is whole, in case the update is interrupted."""
    kept = _KEPT.setdefault(reading, {})
    found = kept.pop(person, None) or Recollection(person)
    found.update(reading)
    kept[person] = found
    return found
