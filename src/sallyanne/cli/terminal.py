"""Write to the terminal. The user's text stays text: no markup, and no escape codes."""

import json
import os
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from sallyanne.answers.reply import Answer

if TYPE_CHECKING:
    from rich.progress import Progress

_MOST_WARNINGS = 10
_WHOLE_STORY = 40
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def complain(level: str, message: str) -> None:
    print(f"{level}: {safe(message)}", file=sys.stderr)


def warn(
    source: str, sentences: Sequence[str], unread: Sequence[int], notes: Sequence[str]
) -> None:
    warnings = [
        *notes,
        *(f"line {n}: not sure how to read {sentences[n - 1][:200]!r}" for n in unread),
    ]
    for warning in warnings[:_MOST_WARNINGS]:
        complain("warning", f"{source}: {warning}")
    if more := warnings[_MOST_WARNINGS:]:
        complain("warning", f"{source}: {len(more)} more. --json lists them all.")
    if unread:
        complain("note", "'sallyanne read' shows what was made of each line, to correct or reword.")


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def progress_bar() -> "Progress":
    """A bar on standard error, shown only at a terminal. Tasks have a `note` field."""
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        refresh_per_second=2,
        transient=True,
    )


def marked_story(sentences: Sequence[str], answer: Answer) -> list[str]:
    """The story with its evidence marked. A long one is cut down to the lines around the marks."""
    marks = dict.fromkeys(answer.unread, ("?", "unread", "yellow"))
    marks |= dict.fromkeys(answer.missed, ("x", "missed", "red"))
    if answer.line is not None:
        marks[answer.line] = (">", "the answer rests on this", "green")
    lines: Sequence[int] = range(1, len(sentences) + 1)
    if len(sentences) > _WHOLE_STORY:
        near = {n + step for n in (answer.line or 1, *answer.missed[:10]) for step in (-1, 0, 1)}
        lines = [n for n in lines if n in near]
    rows, width = [], len(str(len(sentences)))
    for before, line in zip((0, *lines), lines, strict=False):
        if line > before + 1:
            rows.append("  ...")
        text = f"{line:>{width}}  {safe(sentences[line - 1])}"
        if line in marks:
            sign, note, colour = marks[line]
            rows.append(styled(f"{sign} {text}  <- {note}", colour))
        else:
            rows.append(f"  {text}")
    return rows


def styled(text: str, colour: str | None) -> str:
    """In a colour, or else bold."""
    if os.environ.get("NO_COLOR") or not sys.stdout.isatty():
        return text
    return click.style(text, fg=colour, bold=colour is None)
