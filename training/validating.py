"""Put the held-out stories' questions to the package itself, and fit its confidence to them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from scipy.optimize import minimize

import sallyanne
from sallyanne.answers.prose_answers import weigh
from sallyanne.english.words import key
from sallyanne.errors import UnreadableError
from sallyanne.reader.chances import log_odds
from sallyanne.stories.story import reading_of
from training.marks import MENTION, MarkedQuestion, MarkedStory


@dataclass(frozen=True)
class Trial:
    story: MarkedStory
    question: MarkedQuestion
    said: str
    is_right: bool
    form: str = "unreadable"
    chance: float = 0.0


def trials(stories: Sequence[MarkedStory]) -> Iterator[Trial]:
    for story in stories:
        reading = reading_of(sallyanne.read(story.text))
        for question in story.questions:
            choices = Random(question.text).sample(
                [*question.choices.values()], len(question.choices)
            )
            try:
                found, form, chance, _ = weigh(reading, MENTION.sub("", question.text), choices)
            except UnreadableError as error:
                yield Trial(story, question, str(error), False)
            else:
                yield Trial(
                    story, question, str(found), _is_right(question, str(found)), form, chance
                )


def _is_right(question: MarkedQuestion, said: str) -> bool:
    """An open answer may have more or fewer words than its label, if it fits no rival value."""
    if question.choices:
        return said == question.choices[question.answer]
    values = {question.answer, *(mark.value for mark in question.topic.marks)}
    same = {value for value in values if key(value) == key(said)}
    words = set(key(said).split())
    near = {v for v in values if (its := set(key(v).split())) and (its <= words or words <= its)}
    return (same or near) == {question.answer}


def accuracies(done: Sequence[Trial]) -> dict[str, float]:
    """Percent right in each file, and in all."""
    groups = defaultdict(list)
    for trial in done:
        for name in (trial.story.source, "all"):
            groups[name].append(trial.is_right)
    return {name: round(100 * float(np.mean(rights)), 1) for name, rights in sorted(groups.items())}


def calibration(done: Sequence[Trial]) -> dict[str, list[float]]:
    """Platt's slope and bias for each form of question that has enough trials."""
    forms = defaultdict(list)
    for trial in done:
        forms[trial.form].append(trial)
    forms.pop("unreadable", None)
    return {form: _platt(each) for form, each in forms.items() if len(each) >= 100}


def _platt(done: Sequence[Trial]) -> list[float]:
    odds = np.array([log_odds(trial.chance) for trial in done])
    signs = np.array([1 if trial.is_right else -1 for trial in done])
    best = minimize(lambda x: np.logaddexp(0, -signs * (x[0] * odds + x[1])).sum(), [1.0, 0.0])
    return [round(float(each), 3) for each in best.x]
