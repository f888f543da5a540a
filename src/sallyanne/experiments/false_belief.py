"""Run the simulations of Grant, Nematzadeh and Griffiths (2017)."""

import itertools
import random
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
TESTS: dict[str, Json] = {
    "true_belief": {"p_false": 0.0},
    "false_belief": {"p_false": 1.0},
    "late_exit": {"p_false": 0.0, "late_exit": True},
}
STORIES: dict[str, Json] = {
    "as released": {"as_released": True},
    "without the from clause": {"as_released": True, "from_clause": False},
    "one episode": {"as_released": True, "episodes": 1},
    "as in Figure 2": {},
}
"""The ablation: the released generator, less one thing or another."""
SAMPLE = 14

_FULL_GRID: Json = {
    "memory_size": [5, 10, 20, 50],
    "dimension": [5, 10, 20, 50, 100],
    "hops": [1, 2, 3, 4, 5],
    "tying": ["adjacent", "layerwise"],
    "world": [5, 10, 30],
    "examples": [1000, 10_000],
}
POINT: Json = {
    "memory_size": 20,
    "dimension": 20,
    "hops": 3,
    "tying": "adjacent",
    "world": 30,
    "examples": 1000,
}
"""Where in the grid the controls are run."""
# Stories so short are learned in few epochs. Names are not swapped, as the paper does not.
_FAST: Json = {"epochs": 20, "rename": False, "patience": 0}
_TEST_QUESTIONS = 500


def job(
    point: Json, model: str, recipe_name: str, seed: int, marks: str = "none", **data: object
) -> Json:
    """One run: by default on A(B)A stories as released, half of them false beliefs."""
    changes = {name: value for name, value in point.items() if name not in ("world", "examples")}
    changes |= _FAST if recipe_name == "fast" else {}
    return {
        "settings": recipe(model, recipe_name, **changes, seed=seed, marks=marks).record(),
        "world": point["world"],
        "examples": point["examples"],
        "templates": "A(B)A",
        "p_false": 0.5,
        "stories": "as released",
        "shuffle_observers": False,
        **data,
    }


def train_and_test(job: Json) -> Json:
    settings, examples = Settings.model_validate(job["settings"]), job["examples"]
    shape = {name: job[name] for name in ("world", "shuffle_observers")} | STORIES[job["stories"]]
    generator = FalseBelief(job["templates"], job["p_false"], **shape)
    train = _items(generator, examples, f"train-{settings.seed}")
    validation = _items(generator, examples // 5, f"val-{settings.seed}")
    tests = {
        name: _items(
            FalseBelief("A(B)A", **test, **shape), min(examples // 2, _TEST_QUESTIONS), "test"
        )
        for name, test in TESTS.items()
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


def grid(sample: int | None) -> list[Json]:
    """The paper's grid, or a random sample of it. A larger sample begins with the smaller."""
    points = [
        dict(zip(_FULL_GRID, v, strict=True)) for v in itertools.product(*_FULL_GRID.values())
    ]
    random.Random("grid").shuffle(points)
    return points[:sample]


def reproduce(
    sweep: Sweep,
    *,
    quick: bool = False,
    seeds: int | None = None,
    recipe_name: str = "fast",
    sample: int | None = SAMPLE,
    figure_2: bool = False,
) -> Json:
    """Everything that `results.json` holds. No `sample` means the whole grid, with every seed.

    A sample has one seed a point, and varies p(false belief) only where the paper discusses it.
    """
    count = seeds or (1 if quick else 10 if figure_2 or sample is None else 5)
    point = (
        POINT | ({"world": 10} if quick or figure_2 else {}) | ({"examples": 250} if quick else {})
    )
    stories = "as in Figure 2" if figure_2 else "as released"
    points = [point] if quick or figure_2 else grid(sample)
    is_sampled = sample is not None and not (quick or figure_2)
    seeded = list(enumerate(points) if is_sampled else itertools.product(range(count), points))
    groups = {
        "ablation": [
            job(point, model, recipe_name, seed, stories=its)
            for its, model, seed in itertools.product(STORIES, MODELS, range(count))
        ],
        "shuffled": [
            job(
                point,
                MODELS[1],
                recipe_name,
                seed,
                marks,
                stories=stories,
                templates=CONDITIONS[-1],
                shuffle_observers=shuffle,
            )
            for marks, shuffle, seed in itertools.product(MARKS, (False, True), range(count))
        ],
        "simulations": [
            job(its, model, recipe_name, seed, stories=stories, templates=templates, p_false=p)
            for (seed, its), templates, p, model in itertools.product(
                seeded, CONDITIONS, P_FALSE, MODELS
            )
            if not is_sampled or p == 0.5 or (model == MODELS[0] and "+" not in templates)
        ],
    }
    results = iter(sweep.run(train_and_test, [run for group in groups.values() for run in group]))
    done = {name: [run | next(results) for run in group] for name, group in groups.items()}
    about = {"recipe": recipe_name, "quick": quick, "seeds": count, "stories": stories}
    return {**about, "point": point, "grid": points, **done}
