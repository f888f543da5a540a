"""`sallyanne serve`"""

import os
import socket
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.errors import SallyanneError


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    show_default=True,
    help="0 takes any that is free.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any but loopback needs a bearer token in SALLYANNE_TOKEN.",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="Another name by which clients reach this machine.",
)
@options.store
@click.option(
    "--upstream",
    metavar="URL",
    help="The base URL of a chat API to be a proxy for. Its key is in SALLYANNE_UPSTREAM_KEY.",
)
@options.strict
def command(
    port: int,
    host: str,
    names: tuple[str, ...],
    store: Path | None,
    upstream: str | None,
    strict: bool,
) -> None:
    """Serve the playground and the HTTP API."""
    import uvicorn

    from sallyanne.stories.store import Store
    from sallyanne.web.guard import TOKEN, is_loopback
    from sallyanne.web.proxy import KEY, Upstream
    from sallyanne.web.server import application

    token = _secret(TOKEN)
    if not token and not is_loopback(host):
        raise SallyanneError(
            f"Others could reach --host {host}. Set {TOKEN} to a secret that they must send as a"
            " bearer token, or leave out --host."
        )
    chat = Upstream(upstream, _secret(KEY)) if upstream is not None else None
    with _listening(host, port) as listener, Store(store or ":memory:") as stories:
        app = application(stories, upstream=chat, strict=strict, token=token, hosts=(host, *names))
        address = f"[{host}]" if ":" in host else host
        print(f"Open http://{address}:{listener.getsockname()[1]} (Ctrl-C stops it)", flush=True)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5)
        uvicorn.Server(config).run([listener])


def _secret(variable: str) -> str:
    secret = os.environ.get(variable, "").strip()
    if not (secret.isascii() and secret.isprintable()):
        raise SallyanneError(f"{variable} cannot go in a header. Use only printable ASCII.")
    return secret


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise SallyanneError(
            f"Cannot listen on {host}, port {port} ({reason}). Give another --port or --host."
        ) from None
    # Its connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
