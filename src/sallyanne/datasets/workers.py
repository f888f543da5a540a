"""Spread work over this machine's cores, or over a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from uuid import uuid4
from warnings import catch_warnings

import joblib

from sallyanne.answers.reply import Answer
from sallyanne.datasets.answering import Answerer
from sallyanne.datasets.items import Belief, Item, by_stories
from sallyanne.datasets.scoring import Outcome, answered
from sallyanne.errors import SallyanneError
from sallyanne.readings.reading import Reader

_STORIES_A_TASK = 4
_answerers: dict[str, Answerer] = {}
"""A worker's own, for the latest call of `spread`, so that a model is loaded once."""


@contextmanager
def workers(jobs: int, scheduler: str | None, kept: str = "") -> Iterator[None]:
    """Where joblib runs. -1 `jobs` is one for each core. `kept` says what survives a crash."""
    if scheduler is None:
        try:
            with joblib.parallel_config("loky", n_jobs=jobs):
                yield
        except BrokenExecutor:
            raise SallyanneError(
                f"A worker died, perhaps for want of memory. {kept}Repeat the same command, with"
                " fewer --jobs if need be."
            ) from None
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise SallyanneError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with 'dask"
            " scheduler', or leave out --scheduler to use this machine."
        ) from None
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield


def spread(
    make: Callable[[], Answerer],
    items: Iterable[Item],
    reader: Reader,
    jobs: int,
    scheduler: str | None,
) -> Generator[Outcome, None, None]:
    """The outcomes in order. Neighbours that share a story go to one worker, to be read once."""
    sent: deque[list[Item]] = deque()
    call = uuid4().hex

    def tasks() -> Iterator[object]:
        for stories in by_stories(items, _STORIES_A_TASK):
            sent.append(chunk := [item for story in stories for item in story])
            bare = [replace(item, extra={}) for item in chunk]
            yield joblib.delayed(_answer)(call, make, bare, reader)

    # Joblib warns of the tasks that it cancels when an error stops us early.
    with (
        workers(jobs, scheduler),
        catch_warnings(action="ignore", category=UserWarning),
        closing(joblib.Parallel(return_as="generator")(tasks())) as results,
    ):
        for result in results:
            for item, (answer, belief) in zip(sent.popleft(), result, strict=True):
                yield item, answer, belief


def _answer(
    call: str, make: Callable[[], Answerer], items: list[Item], reader: Reader
) -> list[tuple[Answer, Belief | None]]:
    if (answerer := _answerers.get(call)) is None:
        _answerers.clear()
        answerer = _answerers[call] = make()
    return [(answer, belief) for _, answer, belief in answered(answerer, items, reader)]
