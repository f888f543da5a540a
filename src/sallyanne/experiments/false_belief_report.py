"""The 2017 paper's figures, with what it states beside our numbers."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sallyanne.experiments.common import spread, table, write_report
from sallyanne.experiments.false_belief import CONDITIONS, MARKS, MODELS, P_FALSE, STORIES, TESTS
from sallyanne.experiments.sweep import Json

# The paper's results are box plots. These are the outcomes that its text states.
_PAPER = {
    ("memn2n", "BA"): "fails true belief and passes false belief, at any p",
    ("memn2n", "AB"): "passes only the test that is like its training",
    ("memn2n", "AB+BA"): "fails both",
    ("memn2n", "A(B)A"): "median about 55 on both at p = 0.5; one test only at p = 0 or 1",
    ("multi-observer", "BA"): "higher than memn2n",
    ("multi-observer", "AB"): "higher than memn2n",
    ("multi-observer", "AB+BA"): "like A(B)A",
    ("multi-observer", "A(B)A"): "higher than memn2n",
    ("multi-observer", "AB+BA+A(B)A"): "close to 100 on both",
}
_STYLES = {
    "true_belief": ("#56b4e9", "o"),
    "false_belief": ("#e69f00", "^"),
    "late_exit": ("#009e73", "s"),
}
_NAMES = {
    "true_belief": "true-belief test",
    "false_belief": "false-belief test",
    "late_exit": "true belief, exit after the move",
}
_CACHES = ("Oracle", "Anne", "Sally")


def write(folder: Path, results: Json) -> Path:
    runs = results["simulations"]
    figures = {
        "figure-3-memn2n.png": _accuracy(runs, MODELS[0], "Simulation 1: MemN2N"),
        "figure-4-multi-observer.png": _accuracy(
            runs, MODELS[1], "Simulation 2: multiple observers"
        ),
        "figure-5-attention.png": _attention(runs),
        "figure-6-p-false.png": _by_p_false(runs),
    }
    return write_report(folder, results, _parts(results), figures)


def _select(runs: Sequence[Json], **wanted: object) -> list[Json]:
    return [run for run in runs if wanted.items() <= (run | run["settings"]).items()]


def _cell(runs: Sequence[Json]) -> str:
    if not runs:
        return "-"
    shares = [[100 * run[test]["accuracy"] for run in runs] for test in TESTS]
    return " / ".join(f"{statistics.median(s):.0f} ({min(s):.0f}-{max(s):.0f})" for s in shares)


def _parts(results: Json) -> Iterator[str]:
    runs = results["simulations"]
    settings = runs[0]["settings"]
    point = ", ".join(f"{k.replace('_', ' ')} {v}" for k, v in results["point"].items())
    each = len(_select(runs, model=MODELS[0], templates=CONDITIONS[0], p_false=0.5))
    yield "# Memory networks on the false-belief task (Grant et al., 2017), reproduced"
    if results["quick"]:
        yield "**A quick run: too few seeds and examples to compare with the paper.**"
    yield (
        f"Stories: {results['stories']}. Points of the paper's grid: {len(results['grid'])}. Runs"
        f" in each cell: {each}. Recipe: {results['recipe']}, {settings['epochs']} epochs, the best"
        " on validation data of the training condition. All tests are A(B)A stories. Cells give"
        " median accuracy in % (and its range) on the true-belief test / on the false-belief test"
        " / on true beliefs with an exit after the move, which are as long as false ones."
    )
    headings = ("Simulation 1: MemN2N (Figure 3)", "Simulation 2: multiple observers (Figure 4)")
    for number, (model, heading) in enumerate(zip(MODELS, headings, strict=True), 3):
        yield f"## {heading}"
        yield table(
            ("Trained on", *(f"p(false belief) = {p:g}" for p in P_FALSE), "The paper"),
            [
                (
                    templates,
                    *(
                        _cell(_select(runs, model=model, templates=templates, p_false=p))
                        for p in P_FALSE
                    ),
                    _PAPER.get((model, templates), "not stated"),
                )
                for templates in CONDITIONS
            ],
        )
        yield f"![Accuracy of {model}](figure-{number}-{model}.png)"
    yield from _by_examples(runs)
    yield "## Figure 5: attention over the caches"
    yield "Sally is the person asked about. Anne moves the thing."
    yield "![Attention over the caches](figure-5-attention.png)"
    yield "## Figure 6: the effect of p(false belief) on MemN2N"
    yield "In the paper it matters after AB training, and not after BA."
    yield "![Accuracy by p(false belief)](figure-6-p-false.png)"
    yield "## Ablation: what makes the task hard"
    yield f"A(B)A stories at p(false belief) = 0.5; {point}. Seeds: {results['seeds']}."
    yield table(
        ("Stories", *MODELS),
        [
            (its, *(_cell(_select(results["ablation"], model=m, stories=its)) for m in MODELS))
            for its in STORIES
        ],
    )
    yield "## Control: shuffled caches"
    yield (
        "In the paper's data the person asked about always has cache 2. Here `multi-observer` is"
        f" trained on {CONDITIONS[-1]} and tested with the caches in that order, or shuffled,"
        " at the settings of the ablation."
        " With no marks it has Equation 4 alone, which sees neither order nor names."
    )
    yield table(
        ("Caches marked by", "Fixed order", "Shuffled"),
        [
            (
                marks,
                *(
                    _cell(_select(results["shuffled"], marks=marks, shuffle_observers=s))
                    for s in (False, True)
                ),
            )
            for marks in MARKS
        ],
    )


def _by_examples(runs: Sequence[Json]) -> Iterator[str]:
    def cell(**wanted: object) -> str:
        its = _select(runs, p_false=0.5, **wanted)
        return spread(
            [(r["true_belief"]["accuracy"] + r["false_belief"]["accuracy"]) / 2 for r in its]
        )

    columns = list(itertools.product(sorted({run["examples"] for run in runs}), MODELS))
    yield "## By the number of training questions"
    yield (
        "The average of the paper's two tests at p(false belief) = 0.5, as mean ± standard"
        " deviation over runs."
    )
    yield table(
        ("Trained on", *(f"{model}, {size:,}" for size, model in columns)),
        [(c, *(cell(templates=c, examples=n, model=m) for n, m in columns)) for c in CONDITIONS],
    )


def _boxes(axes: Axes, groups: dict[str, list[Json]]) -> None:
    """For each group a box for each test, with every run as a point on it."""
    for offset, test in zip((-0.28, 0, 0.28), TESTS, strict=True):
        colour, marker = _STYLES[test]
        shares = [[run[test]["accuracy"] for run in runs] for runs in groups.values()]
        places = [index + offset for index in range(len(groups))]
        axes.boxplot(
            shares,
            positions=places,
            widths=0.24,
            showfliers=False,
            patch_artist=True,
            boxprops={"facecolor": colour, "alpha": 0.4},
            medianprops={"color": "black"},
        )
        xs = [
            np.linspace(-0.08, 0.08, len(s) + 2)[1:-1] + x
            for x, s in zip(places, shares, strict=True)
        ]
        axes.scatter(
            np.concatenate(xs),
            np.concatenate(shares),
            14,
            colour,
            marker=marker,
            label=_NAMES[test],
            zorder=3,
        )
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set(ylim=(-0.04, 1.04), ylabel="Test accuracy")
    axes.grid(axis="y", alpha=0.3)


def _accuracy(runs: Sequence[Json], model: str, title: str) -> Figure:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    _boxes(axes, {c: _select(runs, model=model, templates=c, p_false=0.5) for c in CONDITIONS})
    axes.set(title=title, xlabel="Training condition, with p(false belief) = 0.5")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def _by_p_false(runs: Sequence[Json]) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, p in zip(figure.subplots(1, len(P_FALSE), sharey=True), P_FALSE, strict=True):
        _boxes(
            axes,
            {c: _select(runs, model=MODELS[0], templates=c, p_false=p) for c in CONDITIONS[:2]},
        )
        axes.set(title=f"p(false belief) = {p:g}", xlabel="Training condition")
        axes.label_outer()
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    return figure


def _attention(runs: Sequence[Json]) -> Figure:
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    for axes, test in zip(figure.subplots(1, len(TESTS), sharey=True), TESTS, strict=True):
        groups = (_select(runs, model=MODELS[1], templates=c, p_false=0.5) for c in CONDITIONS)
        means = [np.mean([np.mean(run[test]["caches"], 0) for run in group], 0) for group in groups]
        image = axes.imshow(means, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for y, x in itertools.product(range(len(CONDITIONS)), range(len(_CACHES))):
            colour = "white" if means[y][x] > 0.6 else "black"
            axes.text(x, y, f"{means[y][x]:.2f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(_CACHES)), _CACHES)
        axes.set_yticks(range(len(CONDITIONS)), CONDITIONS)
        axes.set(title=_NAMES[test].capitalize(), xlabel="Cache")
    figure.colorbar(image, label="Attention, mean of hops and runs")
    figure.supylabel("Training condition", fontsize="medium")
    return figure
