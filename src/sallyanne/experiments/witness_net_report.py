"""The generalisation table, the ablations, and a picture of what witness-net has learned."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from sallyanne.experiments.common import spread, table, write_report
from sallyanne.experiments.sweep import Json
from sallyanne.models.settings import MODELS


def write(folder: Path, results: Json) -> Path:
    figure = _gates(results["shipped"]["everyday"]["example"])
    return write_report(folder, results, _parts(results), {"witness-gates.png": figure})


def _parts(results: Json) -> Iterator[str]:
    groups = results["generalisation"]
    tests = list(groups[MODELS[0]][0])

    def rows(*, ablations: bool) -> Iterator[tuple[str, ...]]:
        for name, runs in groups.items():
            if (name not in MODELS) == ablations or name == "witness-net":
                yield name, *(spread([run[test] for run in runs]) for test in tests)

    yield "# witness-net, and how far each network generalises"
    if results["quick"]:
        yield "**A quick run: too little training to mean much.**"
    yield (
        f"Each model is trained on {results['stories']} generated ToMi stories by its fast recipe."
        f" Seeds: {len(groups[MODELS[0]])}. Figures are accuracy in %, mean ± standard deviation."
        " Words that a model with a fixed vocabulary has not seen get untrained embeddings."
    )
    yield "## Generalisation"
    yield (
        'Each test differs from training in one way. "Distractors" adds asides, "Length" tells'
        " other stories around the one asked about, and the orders are `nested` stories."
    )
    yield table(("Model", *tests), rows(ablations=False))
    yield "## Ablations"
    yield (
        "In turn, these (`--set without=PART`) hold every gate open, track presence but not the"
        " room, average the chain's gates, and weigh all open gates alike."
    )
    yield table(("Model", *tests), rows(ablations=True))
    if given := results.get("given"):
        yield f"## Trained and tested on {given['name']}"
        scores = [
            (n, f"{run['test']:.2%}", f"{run['renamed']:.2%}")
            for n, run in enumerate(given["runs"])
        ]
        yield table(("Seed", "Test", "With every name replaced"), scores)
    yield "## The shipped weights"
    yield table(
        ("Rules", "Test", "Accuracy"),
        [
            (rules, test, spread([score]))
            for rules, its in results["shipped"].items()
            for test, score in its["accuracy"].items()
        ],
    )
    yield "## Learned gates against true witnesses"
    yield "A gate counts as open above 0.5. Every person is counted at every sentence."
    yield table(
        ("Rules", "Gate agrees with the tracker", "Share truly witnessed"),
        [
            (rules, spread([its["agreement"]]), spread([its["witnessed"]]))
            for rules, its in results["shipped"].items()
        ],
    )
    yield "![Learned gates beside true witnesses](witness-gates.png)"


def _gates(example: Json) -> Figure:
    story, people = example["story"], example["gates"]
    figure = Figure(figsize=(10, 1.6 + 0.28 * len(story)), layout="constrained")
    panels = {"learned": "Learned gates", "true": "True witnesses"}
    for axes, (part, title) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        cells = list(zip(*(person[part] for person in people.values()), strict=True))
        image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(people)), list(people), rotation=40, ha="right")
        axes.set_yticks(range(len(story)), story)
        axes.set_title(title)
    figure.colorbar(image, label="Witnessed")
    figure.suptitle(example["question"])
    return figure
