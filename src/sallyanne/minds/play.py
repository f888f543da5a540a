"""A story's history, kept up to date as lines are added."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sallyanne.minds.events import Event
from sallyanne.minds.rules import Rules
from sallyanne.minds.staging import Staging, Step
from sallyanne.minds.tracker import Tracker
from sallyanne.minds.witnesses import Moment

Lines = Sequence[Sequence[Event]]
"""The events of each line of a story."""


class Play:
    """A new line costs the same in a story of any length, unless it changes the past."""

    def __init__(self, lines: Lines, rules: Rules) -> None:
        with without_collections():
            numbers = (number for number, line in enumerate(lines, 1) for _ in line)
            self.staging = Staging([event for line in lines for event in line], numbers)
            self._tracker = Tracker(rules)
            self._tracker.follow(self.staging)
        self.history = self._tracker.history
        self.length = len(lines)

    def extend(self, lines: Lines) -> bool:
        """Play the lines past `length`. False if one changes the past, which spoils this play."""
        for index in range(self.length, len(lines)):
            if not all(self.staging.add(event, index + 1) for event in lines[index]):
                return False
        self._tracker.follow(self.staging)
        self.length = len(lines)
        return True

    def steps(self) -> Iterator[tuple[Step, Moment]]:
        return zip(self.staging.steps(again=True), self.history.moments, strict=True)


@contextmanager
def without_collections() -> Iterator[None]:
    """A history has no garbage, and searching it again and again as it grows is slow."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
