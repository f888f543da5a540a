"""`sallyanne train`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, progress_bar
from sallyanne.datasets.items import digest
from sallyanne.datasets.loading import load
from sallyanne.errors import SallyanneError
from sallyanne.files import make_folder
from sallyanne.models import settings

if TYPE_CHECKING:
    from sallyanne.models.checkpoint import Run
    from sallyanne.models.trainer import Trainer


@click.command("train", epilog="\n  ".join(["\b\nModels:", *settings.MODELS]))
@click.argument("model")
@click.option("--train", "train_file", type=options.PATH, required=True, help="Learn from this.")
@click.option("--val", type=options.PATH, required=True, help="Keep the best epoch on this.")
@options.folder
@options.seed
@click.option(
    "--recipe",
    type=click.Choice(["fast", "paper", "babi"]),
    default="fast",
    help="Our fast settings (the default), the paper's own, or memn2n's for bAbI.",
)
@click.option("--epochs", type=int, help="In place of the recipe's.")
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="Change any setting.")
@options.rules
@options.device
def command(
    model: str,
    train_file: Path,
    val: Path,
    output: Path,
    seed: int,
    recipe: str,
    epochs: int | None,
    changes: tuple[str, ...],
    rules: str | None,
    device: str,
) -> None:
    """Train one of the papers' models.

    After an interruption, the same command carries on from the last whole epoch.
    """
    chosen = {"seed": seed, **({} if epochs is None else {"epochs": epochs})}
    wanted = settings.recipe(model, recipe, **chosen | options.assignments(changes))
    training, validation = load(train_file), load(val)
    implied = {item.rules or training.rules or "everyday" for item in training.items}
    if rules is None and len(implied) > 1:
        mix = " and ".join(sorted(implied))
        raise SallyanneError(f"{train_file} mixes the rules {mix}. Choose one with --rules.")

    from sallyanne.models import checkpoint
    from sallyanne.models.trained import find_device
    from sallyanne.models.trainer import Trainer

    make_folder(output)
    data = digest((*training.items, *validation.items))
    run = checkpoint.Run(settings=wanted, rules=rules or implied.pop(), data=data)
    if (output / checkpoint.CONFIG).exists():
        config = checkpoint.load(output)[1]
        checkpoint.check_same(output, config, run)
        complain("note", f"{output} already holds this run, finished.")
    else:
        trainer = Trainer(wanted, training.items, validation.items, find_device(device))
        checkpoint.resume(output, run, trainer)
        _fit(trainer, run, output)
        config = checkpoint.save(output, run, trainer)
    accuracy = config.history[config.best_epoch - 1].accuracy
    best = f"epoch {config.best_epoch} of {len(config.history)}"
    print(f"{output}: {model}, {accuracy:.2%} on the validation data ({best}).")


def _fit(trainer: "Trainer", run: "Run", output: Path) -> None:
    from sallyanne.models.checkpoint import save_progress

    done, total = len(trainer.history), run.settings.epochs
    if done:
        complain("note", f"Resuming after epoch {done}.")
    save_progress(output, run, trainer)
    try:
        with progress_bar() as bar:
            task = bar.add_task(run.settings.model, total=total, completed=done, note="")
            for epoch in trainer.epochs():
                save_progress(output, run, trainer)
                note = f"loss {epoch.loss:.3f}, validation {epoch.accuracy:.2%}"
                bar.update(task, advance=1, note=note)
                if bar.disable:
                    print(f"epoch {len(trainer.history)}/{total}: {note}", file=sys.stderr)
    except KeyboardInterrupt:
        complain("note", "Interrupted. Run the same command to carry on.")
        raise
