"""Check a draft reply against what its speaker never learned."""

from dataclasses import dataclass

from sallyanne import limits
from sallyanne.answers.perspective import identified
from sallyanne.english.sentences import tidy
from sallyanne.errors import ReaderUnavailableError, SallyanneError
from sallyanne.readings.reading import Reading
from sallyanne.readings.recollecting import recollection


@dataclass(frozen=True, slots=True)
class Leak:
    line: int
    text: str
    """The whole line, of which the speaker missed at least a part."""
    score: float
    """From 0 to 1: how likely it is that the draft relies on it."""


def leaks(reading: Reading, draft: str, speaker: str) -> list[Leak]:
    if not isinstance(draft, str) or not draft.strip():
        raise SallyanneError("The draft is empty. Give the words that are to be checked.")
    limits.check(len(draft), limits.LINE, "The draft", "characters", "Break it up.")
    draft, recalled = tidy(draft), recollection(reading, *identified(reading, [speaker]))
    missed, known = recalled.missed.near(draft), recalled.known.near(draft)
    if not missed:
        return []
    if not reading.is_learned:
        raise SallyanneError("Only the learned reader can check a draft. Use the auto reader.")
    from sallyanne.reader.leaks import relied_on

    try:
        found = relied_on(draft, missed, known)
    except ReaderUnavailableError as error:
        raise SallyanneError(f"The draft was not checked. {error.args[0]}") from None
    return [Leak(n, reading.text(n), round(score, 2)) for n, score in sorted(found.items())]
