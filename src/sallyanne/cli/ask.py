"""`sallyanne ask`"""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from sallyanne.answers import Answer
from sallyanne.cli import options
from sallyanne.cli.terminal import complain, marked_story, print_json, safe, styled
from sallyanne.datasets.items import Item
from sallyanne.english.sentences import split
from sallyanne.errors import SallyanneError
from sallyanne.files import read_text, shown

_MOST_WARNINGS = 10


@click.command("ask")
@click.argument("story", type=options.PATH, required=False)
@click.argument("question", required=False)
@click.option(
    "--batch", type=options.PATH, metavar="FILE", help="Answer each JSON Lines row. - streams."
)
@options.as_json
@options.rules
@options.model
@options.device
def command(
    story: Path | None,
    question: str | None,
    batch: Path | None,
    as_json: bool,
    rules: str | None,
    model: Path | None,
    device: str,
) -> int:
    """Answer a question about a story.

    STORY is a text file, or - for standard input.
    """
    if batch is not None and story is None:
        from sallyanne.cli.batch import answer_rows

        return answer_rows(batch, model, rules, device)
    if batch is not None or story is None or question is None:
        raise SallyanneError(
            "Give a story and a question, as in: sallyanne ask story.txt 'Where is the key?'."
            " Or give only --batch FILE."
        )
    if not (sentences := split(read_text(story))):
        raise SallyanneError(f"{shown(story)} holds no sentences. Write the story into it.")
    item = Item(sentences=sentences, question=question)
    answer = options.answerer(model, rules, None, device, retells=True).answer([item])[0]
    if as_json:
        print_json(answer.to_dict())
    elif answer.error is None:
        print(_with_evidence(sentences, answer) if sys.stdout.isatty() else safe(str(answer)))
    _warn(shown(story), sentences, answer)
    if answer.error is not None:
        complain("error", answer.error)
    return int(answer.error is not None)


def _warn(source: str, sentences: Sequence[str], answer: Answer) -> None:
    unread = [f"line {n}: could not read {sentences[n - 1][:200]!r}" for n in answer.unread]
    warnings = [*unread, *answer.warnings]
    for warning in warnings[:_MOST_WARNINGS]:
        complain("warning", f"{source}: {warning}")
    if more := warnings[_MOST_WARNINGS:]:
        complain("warning", f"{source}: {len(more)} more. --json lists them all.")
    if unread:
        complain(
            "warning", "Unread lines may change the answer. Reword them as in docs/english.md."
        )


def _with_evidence(sentences: Sequence[str], answer: Answer) -> str:
    verdict = styled(safe(answer.answer or "Doesn't know"), None)
    why = f"{safe(answer.why or '')} ({answer.rules} rules)"
    return "\n".join([*marked_story(sentences, answer), "", verdict, why])
