"""List what a program can rely on, a line each.

With a release on the path, `python tests/interface.py` prints the file that `test_released` checks.
"""

import asyncio
import contextlib
import hashlib
import inspect
import io
import tempfile
from pathlib import Path

import click

import sallyanne
from sallyanne.cli import _sallyanne, main
from sallyanne.integrations.mcp_server import server
from sallyanne.models.trained import Model

EVENTS = "Arrive Leave Place Move Take Look SetState Label Claim Believe Sleep Wake Aside"
GENERATED = [
    *("tomi", "tomi --no-distractors", "tomi --locations", "tom-babi", "tom-babi --hard"),
    *("false-belief", "false-belief --episodes 3 --shuffle-observers"),
    *("nested --order 3", "nested --rules hitom", "rooms", "rooms --rules tomi"),
]


def python():
    public = {name: getattr(sallyanne, name) for name in sallyanne.__all__}
    public |= {f"events.{name}": getattr(sallyanne.events, name) for name in EVENTS.split()}
    public |= {f"Model.{name}": getattr(Model, name) for name in ("load", "ask", "inspect")}
    for owner in ("Story", "Store", "Answer"):
        members = inspect.getmembers(public[owner])
        public |= {f"{owner}.{name}": each for name, each in members if name[0] != "_"}
    for name, each in public.items():
        yield name
        if callable(each) and each is not sallyanne.SallyanneError:
            for at, given in enumerate(inspect.signature(each).parameters.values()):
                yield f"{name}({given.name})"
                if given.kind is not given.KEYWORD_ONLY:
                    yield f"{name}({given.name}) is argument {at}"
                if given.default is not given.empty:
                    yield f"{name}({given.name}) may be left out"


def flags(command, path):
    yield from (f"{path} {flag}" for p in command.params for flag in p.opts + p.secondary_opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from flags(command.get_command(context, name), f"{path} {name}")


def tools():
    with sallyanne.Store(":memory:") as store:
        for tool in asyncio.run(server(store).list_tools()):
            yield from (f"tool {tool.name}({name})" for name in tool.input_schema["properties"])
            yield f"tool {tool.name} requires {tool.input_schema['required']}"


def generated(folder):
    for kind in GENERATED:
        arguments = f"generate {kind} --stories 30 --seed 7"
        try:
            with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
                main([*arguments.split(), "-o", str(path := folder / "data.jsonl")])
        except SystemExit as end:
            assert not end.code
        yield f"{arguments} gives {hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"


def everything(folder):
    return [*python(), *flags(_sallyanne, "sallyanne"), *tools(), *generated(folder)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(*everything(Path(scratch)), sep="\n")
