"""`sallyanne export`"""

import shlex
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import safe
from sallyanne.integrations.lm_eval import export


@click.command("export")
@options.data_file
@click.option("--to", type=click.Choice(["lm-eval"]), required=True, expose_value=False)
@options.folder
def command(file: Path, output: Path) -> None:
    """Write a data file as tasks for lm-evaluation-harness."""
    tasks = ",".join(export(file, output))
    folder = shlex.quote(str(output.resolve()))
    model = "--model hf --model_args pretrained=MODEL"
    print(safe(f"lm_eval --include_path {folder} --tasks {tasks} {model}"))
