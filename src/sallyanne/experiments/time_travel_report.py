"""The 2021 paper's tables and figure, with its numbers beside ours."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sallyanne.experiments.common import spread, table, write_report
from sallyanne.experiments.sweep import Json
from sallyanne.experiments.time_travel import HEADLINE
from sallyanne.models.vocabulary import tokens

_COLUMNS = ("all", "memory", "reality", "first_order", "second_order")
_TITLES = ("All", "Memory", "Reality", "First order", "Second order")
_NOT_GIVEN = (None,) * len(_COLUMNS)
# Tables 5 and 6 of the paper, in the order of the columns.
_PAPER: dict[tuple[str, str], tuple[int | None, ...]] = {
    ("entnet", "overall"): (90, 100, 100, 87, 84),
    ("entnet", "true_belief"): (87, None, None, 92, 79),
    ("entnet", "false_belief"): (83, None, None, 68, 89),
    ("heuristic-time-travel", "overall"): (93, 100, 100, 91, 87),
    ("heuristic-time-travel", "true_belief"): (86, None, None, 91, 78),
    ("heuristic-time-travel", "false_belief"): (94, None, None, 94, 95),
    ("learned-time-travel", "overall"): (92, 100, 100, 92, 85),
    ("learned-time-travel", "true_belief"): (85, None, None, 91, 75),
    ("learned-time-travel", "false_belief"): (95, None, None, 98, 94),
    ("memory-updater", "overall"): (90, 100, 100, 86, 85),
}
_PAPER_COUNTS = {"true": (1571, 958), "false": (424, 1036)}
_ROWS = ("overall", "true_belief", "false_belief")


def write(folder: Path, results: Json) -> Path:
    return write_report(folder, results, _parts(results), {"figure-4-gates.png": _gates(results)})


def _parts(results: Json) -> Iterator[str]:
    models = results["models"]
    train, validation, test = results["sizes"]
    yield "# Textual Time Travel (Arodi and Cheung, 2021), reproduced"
    if results["quick"]:
        yield "**A quick run: too few epochs to compare with the paper.**"
    yield (
        f"Data: {results['data']} ({train:,} training, {validation:,} validation and {test:,} test"
        f" questions). Recipe: {results['recipe']}. Seeds: {len(models['entnet'])}, with the epoch"
        " chosen on validation data. Figures are test accuracy in %, as mean ± standard deviation"
        " over seeds, with the paper's in brackets. The exact tracker scores"
        f" {results['tracker']['accuracy']:.2%}."
    )
    if results["recipe"] == "fast":
        yield (
            "**Unless a table says otherwise, the figures are by our recipe, not the paper's.**"
            " Ours swaps names in training."
        )
    yield "## Table 5: time travel against EntNet"
    yield _scores(models, HEADLINE, _ROWS)
    if results["paper_recipe"]:
        yield from _side_by_side(results)
    yield "## Wilcoxon signed-rank test against EntNet"
    yield "Two-tailed, on each question's accuracy over the seeds. The paper has p < 1e-7 for both."
    yield table(
        ("Model", "Gain in points", "p, by question", "p, by story"),
        [
            (model, f"{100 * t['gain']:+.1f}", f"{t['by_question']:.1e}", f"{t['by_story']:.1e}")
            for model, t in results["wilcoxon"].items()
        ],
    )
    yield "## Table 6: the memory updater without time travel"
    yield _scores(models, ("entnet", "memory-updater"), _ROWS[:1])
    yield "## Section 5.1: the four baselines"
    yield (
        "The paper gives numbers for EntNet alone, and says that it did best, overall and on false"
        " beliefs. `multi-observer` is told who witnessed each sentence."
    )
    yield _scores(models, ("memn2n", "multi-observer", "relnet", "entnet"), _ROWS[::2])
    yield "## Table 11: questions in the test data"
    counts = results["questions"]
    yield table(
        ("Belief", *_TITLES[3:]),
        [
            (
                belief,
                *(
                    f"{counts.get(f'{belief}/{k}', 0)} ({n})"
                    for k, n in zip(_COLUMNS[3:], paper, strict=True)
                ),
            )
            for belief, paper in _PAPER_COUNTS.items()
        ],
    )
    yield "## Section 7.4: convoluted stories"
    yield (
        "Belief questions on stories in which people are in several rooms when the thing is placed,"
        " so that only a later line shows its room. The paper gives no numbers."
    )
    groups = results["convoluted"]
    yield table(
        (
            "Model",
            *(
                f"{name.title()}, {group['questions']:,} questions"
                for name, group in groups.items()
            ),
        ),
        [
            (model, *(spread(group["accuracy"][model]) for group in groups.values()))
            for model in models
        ],
    )
    yield from _probes(results)
    yield "## Every run"
    yield table(
        ("Model", "Parameters", "Epochs run", "Test accuracy of each seed"),
        [
            (
                model,
                f"{runs[0]['parameters']:,}",
                ", ".join(str(len(run["validation"])) for run in runs),
                ", ".join(f"{100 * run['test']['accuracy']:.2f}" for run in runs),
            )
            for model, runs in models.items()
        ],
    )
    for name, title, note in (
        ("search", "the search", "The fast recipe batches stories."),
        ("paper_search", "a random sample of the search", "By the paper's recipe."),
    ):
        if results[name]:
            yield f"## Appendix B: {title}"
            yield f"One seed each, best first on validation data. {note}"
            ranked = sorted(
                results[name], key=lambda r: (r["settings"]["model"], -max(r["validation"]))
            )
            header = ("Model", "Hops", "Batch", "Rate", "Encoder", "Epochs", "Validation", "Test")
            yield table(header, map(_tried, ranked))


def _side_by_side(results: Json) -> Iterator[str]:
    def cell(runs: list[Json], row: str) -> str:
        scores = [run["test"]["table"][row].get("all") for run in runs]
        return "-" if None in scores else spread([score["accuracy"] for score in scores])

    theirs = {
        m: [r for r in results["paper_recipe"] if r["settings"]["model"] == m] for m in HEADLINE
    }
    yield "## The paper, their recipe here, and ours"
    yield table(
        (
            "Model",
            "Questions",
            "Paper",
            "Their recipe here",
            "Our recipe" if results["recipe"] == "fast" else "The runs above",
        ),
        [
            (
                model,
                row.replace("_", " "),
                _PAPER[model, row][0],
                cell(runs, row),
                cell(results["models"][model], row),
            )
            for model, runs in theirs.items()
            for row in _ROWS
        ],
    )
    yield "Their recipe, each run on one core. The paper trains for 200 epochs."
    yield table(
        ("Model", "Seed", "Epochs", "Best epoch", "Last training loss", "Minutes"),
        [
            (
                model,
                run["settings"]["seed"],
                len(run["validation"]),
                max((share, n) for n, share in enumerate(run["validation"], 1))[1],
                f"{run['last_loss']:.4f}",
                f"{run['seconds'] / 60:.0f}",
            )
            for model, runs in theirs.items()
            for run in runs
        ],
    )


def _scores(models: Json, names: tuple[str, ...], rows: tuple[str, ...]) -> str:
    def cell(model: str, row: str, column: str, paper: int | None) -> str:
        scores = [run["test"]["table"][row].get(column) for run in models[model]]
        if None in scores:
            return "-"
        return spread([score["accuracy"] for score in scores]) + (f" ({paper})" if paper else "")

    lines = []
    for model in names:
        for row in rows:
            paper = zip(_COLUMNS, _PAPER.get((model, row), _NOT_GIVEN), strict=True)
            lines.append(
                (model, row.replace("_", " "), *(cell(model, row, *pair) for pair in paper))
            )
    return table(("Model", "Questions", *_TITLES), lines)


def _tried(run: Json) -> tuple[object, ...]:
    settings = run["settings"]
    chosen = (settings[name] for name in ("model", "hops", "batch_size", "rate"))
    encoder = "GloVe" if run["glove"] else settings["encoder"]
    scores = (spread([share]) for share in (max(run["validation"]), run["test"]["accuracy"]))
    return *chosen, encoder, len(run["validation"]), *scores


def _probes(results: Json) -> Iterator[str]:
    example, learned = results["example"], results["models"]["learned-time-travel"][0]
    lines = [f"{number}. {sentence}" for number, sentence in enumerate(example["story"], 1)]
    yield "## Figure 4: gate activations"
    yield (
        "The memory updater of seed 0 on one story. Outlined cells are those whose sentence"
        " names the key. The paper finds those gates open, and some unrelated ones too."
    )
    yield "![Gate activations](figure-4-gates.png)"
    trace = learned["location_trace"]
    yield "## Table 4: a location trace"
    columns = ("Sentence", f"Predicted location of {trace['person']}", "True location")
    yield table(columns, zip(lines, trace["predicted"], trace["true"], strict=True))
    yield (
        f'Asked "{example["question"]}", the learned model of seed 0 goes back to line'
        f" {trace['line']} and answers {trace['answer']}. The label is {example['label']}."
    )
    yield "## Table 7: the location question, put about a thing"
    yield (
        "In the paper the first wording gets a person's location, because training only ever puts"
        " it about people, and the second gets the container once the thing is placed."
    )
    probe = learned["thing_probe"]
    yield table(("After the sentence", *probe), zip(lines, *probe.values(), strict=True))


def _gates(results: Json) -> Figure:
    story, gates = results["example"]["story"], results["models"]["memory-updater"][0]["gates"]
    figure = Figure(figsize=(9, 1.6 + 0.4 * len(story)), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(
        list(zip(*gates.values(), strict=True)), cmap="Blues", vmin=0, vmax=1, aspect="auto"
    )
    axes.set_xticks(range(len(gates)), list(gates), rotation=40, ha="right")
    axes.set_yticks(range(len(story)), story, parse_math=False)
    axes.set(xlabel="Key of the memory cell", title="Gates of the memory updater")
    for y, sentence in enumerate(story):
        for x, word in enumerate(gates):
            if word in tokens(sentence):
                corner = (x - 0.44, y - 0.44)
                axes.add_patch(Rectangle(corner, 0.88, 0.88, fill=False, color="darkorange", lw=2))
    figure.colorbar(image, label="Gate (outlined: the sentence names the key)")
    return figure
