"""`sallyanne reproduce`"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, progress_bar
from sallyanne.errors import SallyanneError
from sallyanne.files import make_folder

if TYPE_CHECKING:
    from sallyanne.experiments.sweep import Sweep

_SHARED = (
    options.folder,
    click.option("--quick", is_flag=True, help="One seed and little training: under two minutes."),
    click.option("--seeds", type=click.IntRange(1), metavar="N", help="Runs of each condition."),
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes: one a core."),
    options.scheduler,
)


def _shared(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_SHARED):
        function = option(function)
    return function


@click.group("reproduce", subcommand_metavar="WHAT [OPTIONS]")
def command() -> None:
    """Make a paper's tables and figures, or ours.

    After an interruption, the same command carries on with the runs that are left.
    """


@command.command("time-travel")
@_shared
@options.recipe
@click.option(
    "--data",
    type=options.PATH,
    metavar="DIR",
    help="ToMi's three files, in place of generated ones.",
)
@click.option("--search", is_flag=True, help="Also run Appendix B's search: 72 more runs.")
@click.option("--glove", type=options.PATH, metavar="FILE", help="Add GloVe to the search.")
@click.option(
    "--paper-seeds",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Also run EntNet and both time-travel models by the paper's recipe, N times each.",
)
@click.option(
    "--paper-sample",
    type=click.IntRange(0, 72),
    default=0,
    metavar="N",
    help="Also run N random points of the search by the paper's recipe.",
)
@click.option(
    "--paper-epochs",
    type=click.IntRange(1),
    default=200,
    metavar="N",
    help="Stop the runs of --paper-sample after N epochs, not 200.",
)
def time_travel(
    output: Path,
    quick: bool,
    seeds: int | None,
    recipe: str,
    jobs: int | None,
    scheduler: str | None,
    data: Path | None,
    search: bool,
    glove: Path | None,
    paper_seeds: int,
    paper_sample: int,
    paper_epochs: int,
) -> None:
    """Textual Time Travel (Arodi and Cheung, 2021)."""
    from sallyanne.experiments.time_travel import PaperRuns, reproduce
    from sallyanne.experiments.time_travel_report import write

    if glove is not None and not search:
        raise SallyanneError("--glove is one of the encoders that --search tries. Add --search.")
    with _sweep(output, jobs, scheduler) as sweep:
        results = reproduce(
            sweep,
            folder=data,
            quick=quick,
            seeds=seeds,
            recipe_name=recipe,
            search=search,
            glove_file=glove,
            paper=PaperRuns(paper_seeds, paper_sample, paper_epochs),
        )
    print(write(output, results))


@command.command("false-belief")
@_shared
@options.recipe
@click.option(
    "--sample", type=click.IntRange(1, 1200), metavar="N", help="Points of the paper's grid."
)
@click.option("--full-grid", is_flag=True, help="All 1,200 points of the grid, with every seed.")
@click.option("--figure-2", is_flag=True, help="Stories as the paper prints them, at one point.")
@click.option("--data", hidden=True)
def false_belief(
    output: Path,
    quick: bool,
    seeds: int | None,
    recipe: str,
    jobs: int | None,
    scheduler: str | None,
    sample: int | None,
    full_grid: bool,
    figure_2: bool,
    data: str | None,
) -> None:
    """Memory networks on the false-belief task (Grant et al., 2017)."""
    from sallyanne.experiments.false_belief import SAMPLE, reproduce
    from sallyanne.experiments.false_belief_report import write

    if data is not None:
        raise SallyanneError("This paper's data is made anew for each run. Leave out --data.")
    if (sample is not None) + full_grid + figure_2 > 1:
        raise SallyanneError("Choose one of --sample, --full-grid and --figure-2.")
    with _sweep(output, jobs, scheduler) as sweep:
        results = reproduce(
            sweep,
            quick=quick,
            seeds=seeds,
            recipe_name=recipe,
            sample=None if full_grid else sample or SAMPLE,
            figure_2=figure_2,
        )
    print(write(output, results))


@command.command("witness-net")
@_shared
@click.option("--data", type=options.PATH, metavar="DIR", help="Also train on ToMi's three files.")
def witness_net(
    output: Path,
    quick: bool,
    seeds: int | None,
    jobs: int | None,
    scheduler: str | None,
    data: Path | None,
) -> None:
    """How far each network generalises, and what witness-net learns."""
    from sallyanne.experiments.witness_net import reproduce
    from sallyanne.experiments.witness_net_report import write

    with _sweep(output, jobs, scheduler) as sweep:
        results = reproduce(sweep, folder=data, quick=quick, seeds=seeds)
    print(write(output, results))


@command.command("weights")
@options.folder
def weights(output: Path) -> None:
    """Train the models that come with the package."""
    from joblib import Parallel, delayed

    from sallyanne.experiments.weights import rebuild
    from sallyanne.models.shipped import SHIPPED

    make_folder(output)
    calls = [
        delayed(rebuild)(model, rules, output) for model in SHIPPED for rules in SHIPPED[model]
    ]
    for line in Parallel(-1, return_as="generator")(calls):
        print(line, flush=True)


@contextmanager
def _sweep(output: Path, jobs: int | None, scheduler: str | None) -> Iterator["Sweep"]:
    from sallyanne.experiments.sweep import Sweep

    make_folder(output)
    with progress_bar() as bar:
        task = bar.add_task("runs", total=None, note="")

        def progress(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if bar.disable and (done % max(1, total // 20) == 0 or done == total):
                print(f"{done}/{total} runs done", file=sys.stderr)

        try:
            yield Sweep(output / "runs", jobs or -1, scheduler, progress)
        except KeyboardInterrupt:
            complain("note", "Interrupted. Run the same command to carry on.")
            raise
