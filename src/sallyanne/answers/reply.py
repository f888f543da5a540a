"""The reply to a question, from the tracker or from a model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Literal

from sallyanne.english.explain import explain
from sallyanne.english.words import GRAMMAR, key, listed, singular, state
from sallyanne.english.writer import write_state
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import SetState
from sallyanne.minds.findings import Finding, find, outer_places
from sallyanne.minds.history import History
from sallyanne.minds.questions import Proposition, Question, Where


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    answer: str | None = None
    """The story's own words without an article, one of the choices, "yes", "no", or None."""
    status: Literal["answered", "unknown", "unreadable"]
    """`unknown`: that person has no belief. `unreadable`: see `error`."""
    confidence: float = 1.0
    """The chance that the story and the question were read rightly. 0 if `unreadable`."""
    line: int | None = None
    """The sentence that time travel went back to, from 1."""
    missed: tuple[int, ...] = ()
    """Later changes that the people asked about did not share."""
    unread: tuple[int, ...] = ()
    """Sentences that could not be understood."""
    rules: str
    why: str | None = None
    warnings: tuple[str, ...] = ()
    """Events that could not have happened as told, each with its line."""
    error: str | None = None

    def __post_init__(self) -> None:
        if self.status == "unreadable":
            object.__setattr__(self, "confidence", 0.0)

    def __str__(self) -> str:
        return self.answer or self.status

    def to_dict(self) -> dict[str, object]:
        """The reply as JSON would hold it."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in values.items()
            if value or name not in ("why", "warnings", "error")
        }


def answer(
    history: History,
    question: Question,
    text: Callable[[int], str],
    choices: Sequence[str] | None = None,
) -> Answer:
    """The one route from a question to its answer, whoever read the story and the question.

    `text` gives the words of a line. Raises `UnreadableError` if no choice fits, or if the question
    asks the reason for a belief that is not held.
    """
    finding = find(history, question)
    said = _words(question, finding, text)
    if said is not None and choices:
        said = choose((said, *outer_places(history, question)), choices)
    return replied(said, question, finding, history)


def replied(said: str | None, question: Question, finding: Finding, history: History) -> Answer:
    """A finding that has been put into words, with its evidence."""
    return Answer(
        answer=said,
        status="unknown" if said is None else "answered",
        line=finding.line,
        missed=finding.missed,
        rules=history.rules.name,
        why=explain(question, finding),
    )


def _words(question: Question, finding: Finding, text: Callable[[int], str]) -> str | None:
    value, asks, fact = finding.value, question.asks, question.fact
    if fact is None and asks == "value":
        return " ".join(map(text, finding.missed)) or "nothing"
    if asks == "why" and isinstance(fact, Proposition) and value is not True:
        raise UnreadableError(f"{' thinks '.join(question.chain)} does not think so. Ask whether.")
    if asks in ("why", "how learned", "when learned"):
        if value is None or finding.line is None:
            return None
        return f"line {finding.line}" if asks == "when learned" else text(finding.line)
    if asks == "who lied to whom" and finding.tellings:
        lies = (f"{lie.speaker} to {listed(lie.hearers) or 'nobody'}" for lie in finding.tellings)
        return "; ".join(dict.fromkeys(lies))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        of_people = asks != "value" or isinstance(fact, Where) or getattr(fact, "people", False)
        return listed(value) or ("nobody" if of_people else "nothing")
    return write_state(value.state, value.value) if isinstance(value, SetState) else value


def choose(answers: Iterable[str], choices: Sequence[str]) -> str:
    """The choice that matches the first of these answers to match any."""
    answers = list(answers)
    for matches in (_is_spelled_as, _is_short_for, _overlaps):
        for answer in answers:
            fitting = [choice for choice in choices if matches(choice, answer)]
            if len({key(choice) for choice in fitting}) == 1:
                return fitting[0]
    raise UnreadableError(
        f"The answer, {answers[0]!r}, is none of the choices. Add it, or leave the choices out."
    )


def named_choice(answer: str, choices: Sequence[str]) -> str | None:
    """The one choice that is the answer, give or take an article, a preposition or an adjective."""
    for matches in (_is_spelled_as, _is_short_for):
        if len(fitting := [choice for choice in choices if matches(choice, answer)]) == 1:
            return fitting[0]
    return None


def _is_spelled_as(choice: str, answer: str) -> bool:
    return key(choice) == key(answer)


def _is_short_for(choice: str, answer: str) -> bool:
    """Whether they differ in number, or the choice lacks only a preposition or an adjective."""
    theirs, ours = _stems(choice), _stems(answer)
    same_state = state(key(choice)) is not None and state(key(choice)) == state(key(answer))
    return same_state or (bool(theirs) and theirs == ours[-len(theirs) :])


def _overlaps(choice: str, answer: str) -> bool:
    theirs, ours = set(_stems(choice)), set(_stems(answer))
    return bool(theirs and ours) and (theirs <= ours or ours <= theirs)


def _stems(text: str) -> list[str]:
    return [singular(word) for word in key(text).split() if word not in GRAMMAR or word == "not"]
