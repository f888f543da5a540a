"""`sallyanne leaks`"""

from dataclasses import asdict
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, print_json, safe, warn
from sallyanne.files import shown
from sallyanne.stories.opening import open_story


@click.command("leaks")
@options.story_file
@click.argument("draft")
@click.option("--as", "speaker", required=True, metavar="NAME", help="Who would say it.")
@options.as_json
@options.cast
@options.strict
def command(
    story: Path, draft: str, speaker: str, as_json: bool, cast: tuple[str, ...], strict: bool
) -> int:
    """Check a draft reply for what its speaker never learned.

    DRAFT is the text itself. Prints the missed lines that it relies on, and exits 1 if any.
    """
    told = open_story(story, None, None, cast, strict)
    leaks = told.leaks(draft, speaker=speaker)
    if as_json:
        print_json({"leaks": [asdict(leak) for leak in leaks]})
    elif leaks:
        print("\n".join(safe(f"line {n.line} ({n.score:.2f}): {n.text}") for n in leaks))
    else:
        complain("note", "No leak was found.")
    warn(shown(story), (), (), told.warnings)
    return int(bool(leaks))
