"""Run the experiments of Textual Time Travel (Arodi and Cheung, 2021)."""

import hashlib
import itertools
import json
import random
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import stats

from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.generators import Tomi, generate
from sallyanne.datasets.items import Item, digest
from sallyanne.datasets.loading import load
from sallyanne.datasets.scoring import belief_of, is_correct, kind_of, score
from sallyanne.errors import SallyanneError, UnreadableError
from sallyanne.experiments import glove, probes
from sallyanne.experiments.common import one_thread
from sallyanne.experiments.sweep import Json, Sweep
from sallyanne.models import checkpoint
from sallyanne.models.entnet import EntNet
from sallyanne.models.retelling import retell
from sallyanne.models.settings import MODELS, RECIPES, Settings, recipe
from sallyanne.models.trained import Model
from sallyanne.models.trainer import Trainer
from sallyanne.models.vocabulary import Vocabulary

COMPARED = tuple(model for model in MODELS if "paper" in RECIPES[model])
TIME_TRAVEL = ("heuristic-time-travel", "learned-time-travel")
HEADLINE = ("entnet", *TIME_TRAVEL)
_SPLITS = ("train", "val", "test")
_STORIES, _QUICK_EPOCHS = 999, 6
_PROBED = ("memory-updater", "learned-time-travel")
# As in the paper's Table 4, someone goes on to another room.
_EXAMPLE = (
    "Gwen entered the loft.",
    "Ivo entered the loft.",
    "The comb is in the jar.",
    "Gwen exited the loft.",
    "Gwen entered the yard.",
    "Ivo moved the comb to the sack.",
)
_ASKED = "Where will Gwen look for the comb?"


@dataclass(frozen=True, slots=True)
class Data:
    train: list[Item]
    validation: list[Item]
    test: list[Item]
    example: Item
    """What the probes look at: our story in the data's words, so that a report quotes no data."""


@dataclass(frozen=True, slots=True)
class PaperRuns:
    """What to run by the paper's own recipe, beside the rest."""

    seeds: int = 0
    sample: int = 0
    """Points of Appendix B's search."""
    epochs: int = 200
    """For each of those points."""


def load_data(folder: Path | None) -> Data:
    if folder is None:
        splits = [list(generate(Tomi(), _STORIES, split)) for split in _SPLITS]
    elif not all((folder / f"{split}.txt").is_file() for split in _SPLITS):
        raise SallyanneError(f"{folder} needs train.txt, val.txt and test.txt, in ToMi's format.")
    else:
        splits = [load(folder / f"{split}.txt").items for split in _SPLITS]
    train, validation, test = splits
    vocabulary = Vocabulary.of(train, validation)
    told = tuple(s for s in _EXAMPLE if "yard" not in s or vocabulary.kinds["room"][1:])
    try:
        example = retell(Item(sentences=told, question=_ASKED), vocabulary).item
    except UnreadableError:
        raise SallyanneError(
            "The training stories need a room, two people, two containers and a thing."
        ) from None
    return Data(train, validation, test, example)


def train_and_test(run: Json, data: Data, vectors: glove.Vectors | None, keep: Path | None) -> Json:
    """Under `keep`, each epoch is saved until the run is done."""
    settings = Settings.model_validate(run["settings"])
    with one_thread():
        trainer = Trainer(settings, data.train, data.validation)
        if run["glove"] and vectors and isinstance(trainer.network, EntNet):
            glove.start_from(trainer.network, vectors)
        if keep is not None:
            _train_resumably(trainer, run, keep)
        model = Model(trainer.finish(), "tomi")
        answers = model.answer(data.test)
        result = {
            "parameters": sum(parameter.numel() for parameter in model.network.parameters()),
            "validation": [epoch.accuracy for epoch in trainer.history],
            "seconds": round(sum(epoch.seconds for epoch in trainer.history), 1),
            "last_loss": trainer.history[-1].loss,
            "test": score(data.test, answers).to_dict(),
            "correct": "".join(str(int(right)) for right in map(is_correct, data.test, answers)),
        }
        if settings.model == "memory-updater":
            result["gates"] = probes.gates(model, data.example)
        if settings.model == "learned-time-travel":
            result["location_trace"] = probes.location_trace(model, data.example)
            result["thing_probe"] = probes.thing_probe(model.network, data.example)
    return result


def _train_resumably(trainer: Trainer, run: Json, keep: Path) -> None:
    folder = keep / hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()[:20]
    about = checkpoint.Run(settings=trainer.settings, rules="tomi", data=run["data"])
    checkpoint.resume(folder, about, trainer)
    for _ in trainer.epochs():
        checkpoint.save_progress(folder, about, trainer)
    shutil.rmtree(folder)


def reproduce(
    sweep: Sweep,
    *,
    folder: Path | None = None,
    quick: bool = False,
    seeds: int | None = None,
    recipe_name: str = "fast",
    search: bool = False,
    glove_file: Path | None = None,
    paper: PaperRuns | None = None,
) -> Json:
    """Everything that `results.json` holds."""
    data = load_data(folder)
    words = Vocabulary.of(data.train, data.validation).words
    vectors = glove.read_vectors(glove_file, words) if glove_file else None
    source = digest((*data.train, *data.validation, *data.test))
    vectors_hash = hashlib.sha256(json.dumps(vectors).encode()).hexdigest()

    def run(
        model: str, name: str = recipe_name, *, use_glove: bool = False, **changes: object
    ) -> Json:
        changes = ({"epochs": _QUICK_EPOCHS} if quick else {}) | changes
        settings = recipe(model, name, **changes).record()
        probed = {"example": data.example.sentences} if model in _PROBED else {}
        return {"settings": settings, "data": source, "glove": use_glove and vectors_hash} | probed

    count = seeds or (1 if quick else 3)
    runs = [run(model, seed=seed) for model in COMPARED for seed in range(count)]
    encoders: list[Json] = [{"encoder": "mask"}, {"encoder": "bag"}]
    if vectors:
        encoders.append({"use_glove": True, "dimension": len(next(iter(vectors.values())))})
    grid = list(itertools.product(TIME_TRAVEL, (1, 3, 5), (8, 16, 32), (0.01, 0.001), encoders))
    tried = [run(m, hops=h, batch_size=b, rate=r, **e) for m, h, b, r, e in grid if search]
    paper = paper or PaperRuns()
    random.Random("search").shuffle(grid)
    theirs = [run(m, "paper", seed=n) for n in range(paper.seeds) for m in reversed(HEADLINE)]
    sampled = [
        run(m, "paper", hops=h, batch_size=b, rate=r, epochs=paper.epochs, **e)
        for m, h, b, r, e in grid[: paper.sample]
    ]
    groups = (theirs, sampled, runs, tried)  # The longest first, so that no core waits at the end.
    keep = None if sweep.scheduler else sweep.folder.resolve().with_name("progress")
    results = iter(sweep.run(train_and_test, [r for g in groups for r in g], data, vectors, keep))
    theirs, sampled, done, tried = ([its | next(results) for its in group] for group in groups)
    by_model = {model: done[n * count : (n + 1) * count] for n, model in enumerate(COMPARED)}
    return {
        "data": "generated" if folder is None else folder.resolve().name,
        "recipe": recipe_name,
        "quick": quick,
        **_analyse(data, by_model),
        "models": {model: list(map(_brief, its)) for model, its in by_model.items()},
        "search": list(map(_brief, tried)),
        "paper_recipe": [_brief(its) | {"seconds": its["seconds"]} for its in theirs],
        "paper_search": list(map(_brief, sampled)),
    }


def _brief(result: Json) -> Json:
    """Without the time, so that the same settings give the same record."""
    return {name: value for name, value in result.items() if name not in ("correct", "seconds")}


def _analyse(data: Data, by_model: dict[str, list[Json]]) -> Json:
    test = data.test
    # seeds by questions
    right = {
        model: np.array([list(map(int, result["correct"])) for result in results])
        for model, results in by_model.items()
    }
    convoluted = np.array(list(map(probes.is_convoluted, test)))
    about_belief = np.array([kind_of(item)[0] > 0 for item in test])
    groups = {"convoluted": convoluted & about_belief, "others": ~convoluted & about_belief}
    counts = Counter((belief_of(item), kind_of(item)[1]) for item in test if kind_of(item)[0] > 0)
    example = data.example
    return {
        "sizes": [len(data.train), len(data.validation), len(test)],
        "tracker": score(test, Tracker("tomi").answer(test)).to_dict(),
        "questions": {f"{belief}/{kind}": count for (belief, kind), count in counts.items()},
        "wilcoxon": {
            model: _wilcoxon(test, (right[model].mean(0) - right["entnet"].mean(0)).tolist())
            for model in TIME_TRAVEL
        },
        "convoluted": {
            name: {
                "questions": int(rows.sum()),
                "accuracy": {model: its[:, rows].mean(1).tolist() for model, its in right.items()},
            }
            for name, rows in groups.items()
            if rows.any()
        },
        "example": {
            "story": example.sentences,
            "question": example.question,
            "label": Tracker("tomi").answer([example])[0].answer,
        },
    }


def _wilcoxon(test: Sequence[Item], gains: list[float]) -> Json:
    """Two-tailed p. Questions on one story are not independent, so it is also given by story."""
    by_story: dict[tuple[str, ...], float] = {}
    for item, gain in zip(test, gains, strict=True):
        by_story[item.sentences] = by_story.get(item.sentences, 0) + gain
    samples = {"by_question": np.round(gains, 9), "by_story": np.round([*by_story.values()], 9)}
    tests = {k: float(stats.wilcoxon(v).pvalue) if v.any() else 1.0 for k, v in samples.items()}
    return {"gain": float(np.mean(gains)), **tests}
