"""`sallyanne export`"""

import shlex
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, safe
from sallyanne.integrations.lm_eval import export
from sallyanne.integrations.prompts import to_ask


@click.command("export")
@options.data_file
@click.option("--to", type=click.Choice(["lm-eval"]), required=True, expose_value=False)
@options.folder
@options.columns
def command(file: Path, output: Path, columns: str | None) -> None:
    """Write a data file as tasks for lm-evaluation-harness."""
    dataset, notes = to_ask(file, columns)
    tasks = ",".join(export(dataset.items, file, output))
    for note in notes:
        complain("warning", note)
    folder = shlex.quote(str(output.resolve()))
    model = "--model hf --model_args pretrained=MODEL"
    print(safe(f"lm_eval --include_path {folder} --tasks {tasks} {model}"))
