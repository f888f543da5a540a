"""`make reader`: rebuild the learned reader's weights from the phrasing files."""

import sys
from pathlib import Path
from typing import Any

import click
import torch

from sallyanne.errors import SallyanneError
from sallyanne.prose import head
from sallyanne.teaching.examples import Corpus
from sallyanne.teaching.training import Recipe, train, validate


@click.command()
@click.argument("phrasings", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--output", "-o", type=click.Path(path_type=Path), default=head.SHIPPED)
@click.option("--steps", type=click.IntRange(1), default=Recipe.steps, show_default=True)
@click.option("--batch", type=click.IntRange(1), default=Recipe.batch, show_default=True)
@click.option("--rate", type=click.FloatRange(0), default=Recipe.rate, show_default=True)
@click.option(
    "--start", type=click.Path(exists=True, path_type=Path), help="Weights to go on from."
)
@click.option(
    "--stress",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="A file of phrasings to draw more often.",
)
@click.option("--seed", type=int, default=Recipe.seed, show_default=True)
@click.option("--hold-out", is_flag=True, help="Keep a tenth of the lines back, and score on them.")
def main(
    phrasings: Path, output: Path, hold_out: bool, stress: tuple[Path, ...], **settings: Any
) -> None:
    """Train the reader on a folder of PHRASINGS, on a GPU if there is one."""

    def report(step: int, loss: float) -> None:
        print(f"step {step} of {settings['steps']}: loss {loss:.4f}", file=sys.stderr)

    try:
        corpus = Corpus(phrasings, False if hold_out else None, stress)
        torch.set_flush_denormal(True)
        device = "cuda" if torch.cuda.is_available() else "cpu"
        tagger = train(corpus, Recipe(**settings), device, report)
        head.save(output, tagger.arrays())
        if hold_out:
            print(validate(tagger, Corpus(phrasings, held_out=True)))
    except SallyanneError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
