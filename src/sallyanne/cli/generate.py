"""`sallyanne generate`: one subcommand for each kind, whose options are its settings."""

from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from sallyanne import __version__
from sallyanne.cli import options
from sallyanne.datasets.generators import KINDS, generate
from sallyanne.datasets.writing import write_items
from sallyanne.english.words import counted


@click.group("generate", subcommand_metavar="KIND [OPTIONS]")
def command() -> None:
    """Make a data set, labelled by the tracker."""


def _add(kind: str) -> None:
    @command.command(kind, help=KINDS[kind].__doc__, context_settings={"show_default": True})
    @click.option("--stories", type=click.IntRange(1), default=1000, metavar="N", help="How many.")
    @options.seed
    @click.option(
        "--output", "-o", type=options.PATH, required=True, help=".jsonl, .csv, or bAbI-style .txt."
    )
    def make(stories: int, seed: int, output: Path, **settings: Any) -> None:
        generator = KINDS[kind](**settings)
        about = {
            "made_by": f"sallyanne {__version__}",
            "kind": kind,
            "stories": stories,
            "seed": seed,
            "settings": {
                its.name: getattr(generator, its.name)
                for its in fields(generator)
                if not its.metadata["is_late"] or settings[its.name] != its.default
            },
            "rules": generator.rules,
        }
        count = write_items(output, generate(generator, stories, seed), about)
        print(f"{output}: {counted(stories, 'story')}, {counted(count, 'question')}.")

    make.params += map(_option, fields(KINDS[kind]))


def _option(setting: Field[Any]) -> click.Option:
    flag, default = f"--{setting.name.replace('_', '-')}", setting.default
    if isinstance(default, bool):
        flag += f"/--{setting.metadata['opposite'] or f'no-{flag[2:]}'}"
    kind = int if default is None else type(default)
    return click.Option([flag], type=kind, default=default, help=setting.metadata["help"])


for _kind in KINDS:
    _add(_kind)
