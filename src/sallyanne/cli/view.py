"""`sallyanne view`"""

from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, safe, warn
from sallyanne.files import STDIN, shown
from sallyanne.readings.reading import Reader
from sallyanne.stories.opening import open_story
from sallyanne.web.page import view


@click.command("view")
@options.story_file
@click.option("--output", "-o", type=options.PATH, required=True, metavar="PAGE.html")
@click.option(
    "--question", "-q", "questions", multiple=True, help="One to offer. By default we pick some."
)
@options.rules
@options.reader
@options.cast
@options.strict
@options.model
def command(
    story: Path,
    output: Path,
    questions: tuple[str, ...],
    rules: str | None,
    reader: Reader | None,
    cast: tuple[str, ...],
    strict: bool,
    model: Path | None,
) -> int:
    """Write a page that shows who saw and believes what, at each line."""
    options.check_not_input(output, story)
    told = open_story(story, rules, reader, cast, strict)
    title = "Who believes what" + ("" if story == STDIN else f": {story.name}")
    view(told, questions, model=model, title=title).save(output)
    warn(shown(story), told.sentences, told.unread, told.warnings)
    print(safe(f"Open {output} in a browser."))
    errors = [(text, error) for text in questions if (error := told.ask(text).error)]
    for text, error in errors:
        complain("error", f"{text[:200]!r}: {error}")
    return int(bool(errors))
