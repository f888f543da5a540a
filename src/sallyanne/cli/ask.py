"""`sallyanne ask`"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from sallyanne.answers.reply import Answer
from sallyanne.cli import options
from sallyanne.cli.terminal import complain, marked_story, print_json, safe, styled, warn
from sallyanne.datasets.items import Item
from sallyanne.errors import SallyanneError
from sallyanne.files import shown
from sallyanne.readings.reading import Reader
from sallyanne.stories.opening import open_story


@click.command("ask")
@click.argument("story", type=options.PATH, required=False)
@click.argument("question", required=False)
@click.option(
    "--batch", type=options.PATH, metavar="FILE", help="Answer each JSON Lines row. - streams."
)
@options.columns
@options.as_json
@options.rules
@options.reader
@options.cast
@options.strict
@options.model
@options.device
def command(
    story: Path | None,
    question: str | None,
    batch: Path | None,
    columns: str | None,
    as_json: bool,
    rules: str | None,
    reader: Reader | None,
    cast: tuple[str, ...],
    strict: bool,
    model: Path | None,
    device: str,
) -> int:
    """Answer a question about a story.

    STORY is prose, a transcript, JSON messages, a saved story or what 'read' wrote. - is
    standard input.
    """
    if batch is not None and story is None:
        from sallyanne.cli.batch import answer_rows

        return answer_rows(batch, model, rules, device, reader, columns)
    if columns is not None:
        raise SallyanneError("--columns describes the file of --batch. Leave it out.")
    if batch is not None or story is None or question is None:
        raise SallyanneError(
            "Give a story and a question, as in: sallyanne ask story.txt 'Where is the key?'."
            " Or give only --batch FILE."
        )
    if str(story).count(" ") > 2 and not os.path.exists(story):  # noqa: PTH110
        raise SallyanneError(
            f"There is no file {str(story)[:60]!r}. Name the story's file first, or - to read it"
            " from standard input, and then the question."
        )
    told = open_story(story, rules, reader, cast, strict)
    sentences = told.sentences
    if model is None:
        answer = told.ask(question)
    else:
        network = options.answerer(model, rules, None, device, reader, retells=True)
        answer = network.answer([Item(sentences=sentences, question=question)])[0]
    if as_json:
        print_json(answer.to_dict())
    elif answer.error is None:
        print(_with_evidence(sentences, answer) if sys.stdout.isatty() else safe(str(answer)))
    warn(shown(story), sentences, answer.unread, answer.warnings)
    if answer.error is not None:
        complain("error", answer.error)
    return int(answer.error is not None)


def _with_evidence(sentences: Sequence[str], answer: Answer) -> str:
    verdict = styled(safe(answer.answer or "Doesn't know"), None)
    why = f"{safe(answer.why or '')} ({answer.rules} rules)"
    return "\n".join([*marked_story(sentences, answer), "", verdict, why])
