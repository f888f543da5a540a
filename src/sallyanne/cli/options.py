"""Options that several commands share."""

from pathlib import Path
from typing import get_args

import click

from sallyanne.datasets.answering import Answerer, Tracker
from sallyanne.errors import SallyanneError
from sallyanne.minds.rules import PRESETS
from sallyanne.readings.reading import Reader

PATH = click.Path(path_type=Path, readable=False)
data_file = click.argument("file", type=PATH)
columns = click.option(
    "--columns",
    metavar="ROLE=NAME,...",
    help="For a table in a layout of its own, as in story=text,question=query,answer=gold.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
rules = click.option(
    "--rules",
    type=click.Choice(list(PRESETS)),
    help="What people perceive and trust. By default what the file implies, or else everyday.",
)
model = click.option(
    "--model",
    type=PATH,
    metavar="NAME|DIR",
    help="In place of the tracker: witness-net, heuristic-time-travel, learned-time-travel, or a"
    " folder from 'train'.",
)
reader = click.option(
    "--reader",
    type=click.Choice(get_args(Reader)),
    help="auto: patterns, then the learned reader. llm: the server in SALLYANNE_LLM_URL.",
)
story_file = click.argument("story", type=PATH)
cast = click.option(
    "--cast",
    metavar="NAMES",
    default="",
    callback=lambda _, __, names: tuple(filter(None, map(str.strip, names.split(",")))),
    help="People who are there from the first line, with commas between.",
)
strict = click.option(
    "--strict",
    is_flag=True,
    help="A line reaches only those who are named for it, or are in the cast, scene or channel.",
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
store = click.option(
    "--store",
    type=PATH,
    metavar="FILE",
    help="Keep the stories here. By default they end with the server.",
)
device = click.option("--device", default="cpu", help="Where a model runs: cpu, cuda or mps.")
seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", show_default=True
)
recipe = click.option(
    "--recipe",
    type=click.Choice(["fast", "paper"]),
    default="fast",
    help="Our fast settings (the default), or the paper's own.",
)
folder = click.option(
    "--output", "-o", type=PATH, required=True, metavar="DIR", help="The folder to write to."
)


def answerer(
    model: Path | None,
    rules: str | None,
    implied: str | None,
    device: str,
    reader: Reader | None,
    *,
    retells: bool,
) -> Answerer:
    """A folder of the given name comes before a shipped model."""
    if model is None:
        return Tracker(rules, implied, reader or "auto")
    if reader == "llm":
        raise SallyanneError("A network reads the story itself. Leave out --reader or --model.")
    from sallyanne.models.shipped import SHIPPED, Shipped
    from sallyanne.models.trained import Model

    if str(model) in SHIPPED and not model.is_dir():
        return Shipped(str(model), rules, implied, device, retells=retells)
    return Model.load(model, device=device).under(rules, implied)


def assignments(texts: tuple[str, ...]) -> dict[str, object]:
    """The values of `--set NAME=VALUE`."""
    pairs = [text.partition("=") for text in texts]
    if bad := [name for name, equals, _ in pairs if not equals]:
        raise SallyanneError(f"--set {bad[0]} has no value. Write it as --set {bad[0]}=VALUE.")
    return {name.strip().replace("-", "_"): value.strip() for name, _, value in pairs}


def check_not_input(output: Path, data: Path) -> None:
    """Refuse to write over a data file or its trace."""
    inputs = (data, data.parent / f"{data.stem}.trace")
    if any(output.exists() and path.exists() and output.samefile(path) for path in inputs):
        raise SallyanneError(f"{output} is an input, and would be overwritten. Use another name.")
