"""`sallyanne mcp`"""

from pathlib import Path

import click

from sallyanne.cli import options


@click.command("mcp")
@options.store
@options.strict
def command(store: Path | None, strict: bool) -> None:
    """Serve stories to an assistant, over standard input and output."""
    from sallyanne.integrations.mcp_server import server
    from sallyanne.stories.store import Store

    with Store(store or ":memory:") as stories:
        server(stories, strict=strict).run("stdio")
