"""Run the simulations of Grant, Nematzadeh and Griffiths (2017)."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

import torch

from sallyanne.datasets.generators import FalseBelief, generate
from sallyanne.datasets.items import Item
from sallyanne.experiments.common import one_thread
from sallyanne.experiments.sweep import Json, Sweep
from sallyanne.models.batches import encode
from sallyanne.models.network import Network
from sallyanne.models.settings import Settings, recipe
from sallyanne.models.trainer import Trainer, run
from sallyanne.models.vocabulary import answer_word

CONDITIONS = ("BA", "AB", "AB+BA", "A(B)A", "AB+BA+A(B)A")
P_FALSE = (0.0, 0.5, 1.0)
MODELS = ("memn2n", "multi-observer")
MARKS = ("none", "position", "name")
TESTS = {"true_belief": 0.0, "false_belief": 1.0}

_FULL_GRID: Json = {
    "memory_size": [5, 10, 20, 50],
    "dimension": [5, 10, 20, 50, 100],
    "hops": [1, 2, 3, 4, 5],
    "tying": ["adjacent", "layerwise"],
    "world": [5, 10, 30],
    "examples": [1000, 10_000],
}
_SLICE: Json = {
    "memory_size": [20],
    "dimension": [20],
    "hops": [3],
    "tying": ["adjacent"],
    "world": [10],
    "examples": [1000],
}
# Stories so short are learned in few epochs. Names are not swapped, as the paper does not.
_FAST: Json = {"epochs": 20, "rename": False, "patience": 0}
_EPISODES = 5


def train_and_test(job: Json) -> Json:
    settings, examples = Settings.model_validate(job["settings"]), job["examples"]
    shape = {name: job[name] for name in ("world", "episodes", "shuffle_observers")}
    generator = FalseBelief(job["templates"], job["p_false"], **shape)
    train = _items(generator, examples, f"train-{settings.seed}")
    validation = _items(generator, examples // 5, f"val-{settings.seed}")
    tests = {
        name: _items(FalseBelief("A(B)A", p_false, **shape), examples // 2, "test")
        for name, p_false in TESTS.items()
    }
    # The tests use words, such as "search" and "exited", that some conditions never train on.
    # They need a place in the vocabulary, where they stay as they were drawn.
    unseen = [item for items in tests.values() for item in items]
    with one_thread():
        network = Trainer(settings, train, validation, also_words_of=unseen).finish()
        return {name: _test(network, items) for name, items in tests.items()}


@lru_cache(maxsize=16)
def _items(generator: FalseBelief, questions: int, seed: str) -> list[Item]:
    return list(generate(generator, questions // generator.episodes, seed))


def _test(network: Network, items: list[Item]) -> Json:
    vocabulary = network.vocabulary
    labels = torch.tensor([vocabulary.ids[answer_word(item.answer)] for item in items])
    right, caches = 0, []
    for batch, output in run(network, encode(items, vocabulary, network.settings, network.needs)):
        right += int((output.logits.argmax(-1) == labels[batch.item]).sum())
        if "caches" in output.internals:
            caches.append(output.internals["caches"])
    attention = {"caches": torch.cat(caches).mean(0).tolist()} if caches else {}  # hops by caches
    return {"accuracy": right / len(items), **attention}


def reproduce(
    sweep: Sweep,
    *,
    quick: bool = False,
    seeds: int | None = None,
    recipe_name: str = "fast",
    full_grid: bool = False,
) -> Json:
    """Everything that `results.json` holds."""
    count = seeds or (1 if quick else 10)
    default = _SLICE | ({"examples": [500]} if quick else {})
    grid = _FULL_GRID if full_grid else default
    changes = _FAST if recipe_name == "fast" else {}

    def jobs(grid: Json, model: str, marks: str = "none", **data: object) -> Iterator[Json]:
        for *values, seed in itertools.product(*grid.values(), range(count)):
            point = dict(zip(grid, values, strict=True))
            sizes = {name: point.pop(name) for name in ("world", "examples")}
            settings = recipe(model, recipe_name, **changes, **point, seed=seed, marks=marks)
            usual = {"p_false": 0.5, "episodes": 1, "shuffle_observers": False}
            yield {"settings": settings.model_dump(), **sizes, **usual, **data}

    groups = {
        "simulations": [
            job
            for templates, p_false, model in itertools.product(CONDITIONS, P_FALSE, MODELS)
            for job in jobs(grid, model, templates=templates, p_false=p_false)
        ],
        "shuffled": [
            job
            for marks, shuffle in itertools.product(MARKS, (False, True))
            for job in jobs(
                default, MODELS[1], marks, templates=CONDITIONS[-1], shuffle_observers=shuffle
            )
        ],
        "episodes": [
            job
            for templates, model in itertools.product(CONDITIONS[-2:], MODELS)
            for job in jobs(default, model, templates=templates, episodes=_EPISODES)
        ],
    }
    results = iter(sweep.run(train_and_test, [job for group in groups.values() for job in group]))
    done = {name: [job | next(results) for job in group] for name, group in groups.items()}
    return {"recipe": recipe_name, "quick": quick, "seeds": count, "grid": grid, **done}
