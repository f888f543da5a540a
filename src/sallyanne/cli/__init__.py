"""The `sallyanne` command: thin commands over the library, one module each."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

import click

from sallyanne import __version__
from sallyanne.cli.terminal import complain
from sallyanne.errors import SallyanneError

_MODULES = {
    "ask": "ask",
    "read": "read",
    "perspective": "perspective",
    "leaks": "leaks",
    "view": "view",
    "serve": "serve",
    "eval": "evaluate",
    "compare": "compare",
    "audit": "audit",
    "generate": "generate",
    "train": "train",
    "reproduce": "reproduce",
    "export": "export",
    "mcp": "mcp",
}
_EXTRAS = {
    **dict.fromkeys(("torch", "onnx", "safetensors", "matplotlib", "scipy"), "neural"),
    **dict.fromkeys(("dask", "distributed"), "cluster"),
    **dict.fromkeys(("fastapi", "starlette", "uvicorn", "httpx"), "serve"),
    "openai": "llm",
    "mcp": "mcp",
}


class _Commands(click.Group):
    """Imports a command only when it is called, so that `ask` starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = import_module(f"sallyanne.cli.{_MODULES[cmd_name]}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError as error:  # Click would take it, and exit 1 as for a leak.
            raise OSError(None, error.strerror) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="sallyanne %(version)s")
def _sallyanne() -> None:
    """Who believes what, to any depth, with the line that each belief rests on."""


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # We make many small objects and next to no cycles.
    if sys.stdout is None:
        complain("error", "The output is closed. To discard it, send it to /dev/null.")
        sys.exit(2)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _sallyanne.main(arguments, prog_name="sallyanne", standalone_mode=False)
        sys.stdout.flush()
        gc.freeze()  # Spares a last search of all our objects on the way out.
        sys.exit(status or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(130)
    except SallyanneError as error:
        complain("error", str(error))
        sys.exit(2)
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        install = f"{sys.executable} -m pip install '.[{extra}]'"
        complain("error", f"This needs the {extra} extra. In sallyanne's folder, run: {install}")
        sys.exit(2)
    except OSError as error:
        # Without this, Python tries to flush again on the way out and prints a traceback.
        with suppress(OSError):
            try:
                sys.stdout.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error.__cause__ or error, BrokenPipeError):
            sys.exit(141)  # As for any command whose reader has had enough.
        where, remedy = error.filename or "the output", "Check the disk and the path."
        with suppress(OSError):
            complain("error", f"Cannot use {where} ({error.strerror or error}). {remedy}")
        sys.exit(2)
