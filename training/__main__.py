"""Rebuild the reader's weights. See README.md."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from training.shipping import ship
from training.trainer import Recipe, Trainer


@click.command()
@click.option("--folder", type=Path, default="runs/reader", help="Where progress is kept.")
@click.option("--ship/--no-ship", "ships", default=True, help="Put the weights in the package.")
def main(folder: Path, ships: bool, **settings: Any) -> None:
    for line in Trainer(Recipe(**settings), folder).run():
        click.echo(line)
    for line in ship(folder) if ships else ():
        click.echo(line)


for field in fields(Recipe):
    main.params.append(click.Option([f"--{field.name}"], default=field.default, show_default=True))

if __name__ == "__main__":
    main()
