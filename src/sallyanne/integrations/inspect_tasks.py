"""Tasks, solvers and a scorer for Inspect, which finds them through an entry point."""

import logging
from collections.abc import Sequence
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    NOANSWER,
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    accuracy,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver

from sallyanne.answers import asking
from sallyanne.datasets import generators
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.items import Item
from sallyanne.datasets.judging import judge
from sallyanne.datasets.replies import rivals
from sallyanne.errors import SallyanneError, UnreadableError
from sallyanne.files import parse_json
from sallyanne.integrations.prompts import NO_BELIEF, prompt, to_ask
from sallyanne.readings.entries import Entry, message
from sallyanne.stories import saving
from sallyanne.stories.story import Story, of_entries, reading_of


@task
def generated(kind: str = "tomi", stories: int = 100, seed: int = 0) -> Task:
    """Fresh stories from one of the generators."""
    if kind not in generators.KINDS:
        raise SallyanneError(
            f"There is no kind {kind!r}. Use one of {', '.join(generators.KINDS)}."
        )
    generator = generators.KINDS[kind]()
    return _task(list(generators.generate(generator, stories, seed)), Tracker(generator.rules))


@task
def from_file(file: str, rules: str | None = None, columns: str | list[str] | None = None) -> Task:
    """Any labelled data file."""
    # Inspect's command line makes a list of any value with a comma in it.
    dataset, notes = to_ask(Path(file), ",".join(columns) if isinstance(columns, list) else columns)
    for note in notes:
        logging.getLogger(__name__).warning(note)
    return _task(dataset.items, Tracker(rules, dataset.rules))


def _task(items: Sequence[Item], rules: Tracker) -> Task:
    stories: dict[tuple[str, ...], int] = {}
    may_not_know = any(item.answer is None for item in items)
    samples = [
        Sample(
            input=prompt(item.sentences, item.question, item.choices, may_not_know),
            target=item.answer or NO_BELIEF,
            metadata={
                "id": item.id,
                "story": stories.setdefault(item.sentences, len(stories)),
                "lines": [
                    saving.dump(entry) for entry in item.entries or map(Entry, item.sentences)
                ],
                "question": item.question,
                "choices": list(item.choices),
                "rules": rules.rules_for(item),
                "rivals": rivals(item),
                "may_not_know": may_not_know,
                "has_belief": item.answer is not None,
            },
        )
        for item in items
    ]
    return Task(MemoryDataset(samples), solver=generate(), scorer=names())


def _story(state: TaskState) -> Story:
    entries = [saving.entry(parse_json(line)) for line in state.metadata["lines"]]
    return of_entries(entries, state.metadata["rules"])


@solver
def perspective() -> Solver:
    """Cut the story to what the person asked about perceived, and then ask the model."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        story, question = _story(state), state.metadata["question"]
        try:
            person = asking.understand(reading_of(story), question, []).chain[:1]
        except UnreadableError:
            person = ()
        state.metadata["perspective"] = "".join(person)
        if person:
            seen = [
                x if isinstance(x, str) else str(message(x)) for x in story.perspective(*person)
            ]
            state.user_prompt.text = prompt(
                seen, question, state.metadata["choices"], state.metadata["may_not_know"]
            )
        return await generate(state)

    return solve


@solver
def tracker() -> Solver:
    """Answer with the exact tracker, and call no model."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        answer = _story(state).ask(state.metadata["question"], choices=state.metadata["choices"])
        text = NO_BELIEF if answer.status == "unknown" else answer.answer or ""
        state.output = ModelOutput.from_content("sallyanne/tracker", text)
        state.messages.append(state.output.message)
        return state

    return solve


@metric(scores="unreduced")
def names_nothing() -> Metric:
    """The share of replies, in every epoch, that refuse or name no answer. They count as wrong."""

    def share(scores: list[SampleScore]) -> float:
        return sum(bool((s.score.metadata or {}).get("names_nothing")) for s in scores) / max(
            len(scores), 1
        )

    return share


@scorer(metrics=[accuracy(), stderr(cluster="story"), names_nothing()])
def names() -> Scorer:
    """Right if the reply names the label and no rival."""

    async def score(state: TaskState, target: Target) -> Score:
        reply, about = state.output.completion, state.metadata
        label = target.text if about["has_belief"] else None
        verdict = judge(reply, label, about["rivals"], about["choices"], about["question"])
        value = {"right": CORRECT, "wrong": INCORRECT, "names nothing": NOANSWER}[verdict]
        return Score(value=value, answer=reply, metadata={"names_nothing": value == NOANSWER})

    return score
