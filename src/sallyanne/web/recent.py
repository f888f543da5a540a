"""The stories of the latest chat logs. A chat API is sent the whole log with every request."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sallyanne.minds.rules import EVERYDAY
from sallyanne.readings.editing import cut_off
from sallyanne.readings.entries import Entry
from sallyanne.readings.reading import Reading

_KEPT = 64
_SWIPE = 4
"""A request that drops up to this many lines from a log's end rewrites it. Any other forks it."""
_OVERLAP = 8
"""A request that starts with this many lines from within a log is that log, less its start."""


class Log:
    def __init__(self, cast: tuple[str, ...], strict: bool) -> None:
        self.given: list[Entry] = []
        """The lines as they came, before any was read."""
        self.reading = Reading([], EVERYDAY, cast, strict=strict)
        self.lock = threading.Lock()

    def overlap(self, new: Sequence[Entry]) -> tuple[int, int]:
        """How many of the new lines it already has, and the index at which they start."""
        given, best = self.given, (0, 0)
        for start in (n for n, entry in enumerate(given) if entry == new[0]):
            most = min(len(given) - start, len(new))
            if most <= best[0]:
                break
            count = next((n for n in range(most) if given[start + n] != new[n]), most)
            if count > best[0] and (count >= _OVERLAP or not start):
                best = count, start
        return best

    def follow(self, new: Sequence[Entry]) -> int:
        """Make it end with these lines, and return the index of the first."""
        count, start = self.overlap(new)
        if start + count < len(self.given):
            self.reading.splice(*cut_off(self.reading.entries, start + count))
        if new[count:]:
            self.reading.splice(start + count, new[count:])
        self.given = [*self.given[:start], *new]
        return start


class Logs:
    def __init__(self, *, strict: bool) -> None:
        self._strict, self._lock = strict, threading.Lock()
        self._logs = deque[Log](maxlen=_KEPT)

    def nearest(self, new: Sequence[Entry], cast: tuple[str, ...]) -> tuple[Log | None, int, int]:
        """The log that has most of these lines, and its overlap with them."""
        with self._lock:
            logs = [log for log in reversed(self._logs) if log.reading.cast == cast]
        found = ((log, *log.overlap(new)) for log in logs)
        return max([(None, 0, 0), *found], key=lambda each: (each[1], -each[2]))

    @contextmanager
    def story(self, new: Sequence[Entry], cast: tuple[str, ...]) -> Iterator[tuple[Reading, int]]:
        """A reading that ends with these lines, for this thread alone, and the first's index."""
        log, count, start = self.nearest(new, cast)
        if log is None or len(log.given) - start - count > min(count, _SWIPE):
            original, log = log, Log(cast, self._strict)
            if original is not None:
                with original.lock:
                    log.given = original.given
                    log.reading.splice(0, original.reading.entries)
        with self._lock:
            with suppress(ValueError):
                self._logs.remove(log)
            self._logs.append(log)
        with log.lock:
            yield log.reading, log.follow(new)
