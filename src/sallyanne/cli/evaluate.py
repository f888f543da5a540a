"""`sallyanne eval`"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import click

from sallyanne.answers import Answer
from sallyanne.cli import options
from sallyanne.cli.batch import CHUNK, batched, reply
from sallyanne.cli.terminal import complain, print_json
from sallyanne.datasets import loading
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.items import Item, where
from sallyanne.datasets.scoring import Report, Score, Scorer, is_correct
from sallyanne.datasets.writing import row_writer
from sallyanne.english.words import counted
from sallyanne.errors import OFFLINE, SallyanneError
from sallyanne.files import replacing, shown
from sallyanne.stories.story import Reader


@click.command("eval")
@options.data_file
@options.as_json
@click.option(
    "--predictions", type=options.PATH, metavar="OUT", help="Write each one, as .jsonl or .csv."
)
@click.option(
    "--replies", type=options.PATH, metavar="FILE", help="Score these, such as a language model's."
)
@options.rules
@options.reader
@options.model
@options.device
def command(
    file: Path,
    as_json: bool,
    predictions: Path | None,
    replies: Path | None,
    rules: str | None,
    reader: Reader | None,
    model: Path | None,
    device: str,
) -> int:
    """Score the tracker, a model or a file of replies against a file's labels.

    FILE is bAbI-style text, JSON Lines, a JSON array or CSV.
    """
    if predictions is not None:
        options.check_not_input(predictions, file)
        options.check_not_input(predictions, replies or file)
    if replies is not None and model is not None:
        raise SallyanneError("Score --replies or a --model, not both.")
    parsed, given = loading.parse(file), None
    if replies is not None:
        from sallyanne.datasets.replies import Replies

        given = Replies(replies, Tracker(rules, parsed.rules))
    answerer = given or options.answerer(model, rules, parsed.rules, device, reader, retells=False)
    scorer, troubles = Scorer(reader or "auto"), dict[str, str]()
    with _predictions(predictions) as write:
        for chunk in batched(loading.labelled(file, parsed), CHUNK):
            for item, answer in zip(chunk, answerer.answer(chunk), strict=True):
                scorer.add(item, answer, correct := is_correct(item, answer))
                write(item, answer, correct)
                if answer.unread:
                    troubles.setdefault("unread", item.sentences[answer.unread[0] - 1][:200])
                    troubles |= {w[: len(OFFLINE)]: w for w in answer.warnings if OFFLINE in w}
                if answer.error:
                    troubles.setdefault("error", f"{where(parsed.format, item)}: {answer.error}")
        if given is not None:
            given.check_all_used()

    report = scorer.report()
    if as_json:
        print_json(report.to_dict() | ({"name_nothing": given.name_nothing} if given else {}))
    else:
        _print_table(report)
        if given is not None:
            print(f"Replies that name nothing, counted as wrong: {given.name_nothing:,}")
    if OFFLINE in troubles:
        complain("warning", troubles[OFFLINE])
    if report.with_unread:
        count = f"sentences were unread for {counted(report.with_unread, 'question')}"
        complain("warning", f"{shown(file)}: {count}, such as {troubles['unread']!r}.")
    if report.unreadable:
        count = f"{counted(report.unreadable, 'question')} unreadable, and so wrong"
        complain("error", f"{shown(file)}: {count}. {troubles['error']}")
    return int(report.unreadable > 0)


@contextmanager
def _predictions(path: Path | None) -> Iterator[Callable[[Item, Answer, bool], object]]:
    if path is None:
        yield lambda *_: None
        return
    written, index = row_writer(path, ("why", "warnings", "error")), count()
    with replacing(path) as scratch, scratch.open("wb") as file:
        yield lambda item, answer, correct: file.write(
            written({"index": next(index), **reply(item, answer), "correct": correct}).encode(
                errors="backslashreplace"
            )
        )


def _print_table(report: Report) -> None:
    columns = list(report.table["overall"])
    rows = [["", *map(_title, columns)]]
    for name, scores in report.table.items():
        if scores:
            cells = [scores.get(column) for column in columns]
            rows.append([_title(name), *(_percent(cell) if cell else "-" for cell in cells)])
            rows.append(["", *(_interval(cell) if cell else "" for cell in cells)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for label, *texts in rows:
        print("  ".join([label.ljust(widths[0]), *map(str.rjust, texts, widths[1:])]).rstrip())
    print(f"\nQuestions right:     {_line(report.overall)}")
    print(f"Whole stories right: {_line(report.joint)}")
    print(f"Accuracy in %, with 95% intervals. Rules: {', '.join(report.rules)}.")


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _percent(score: Score) -> str:
    return f"{100 * score.accuracy:.2f}"


def _line(score: Score) -> str:
    return f"{score.correct:,} of {score.total:,} = {_percent(score)} ({_interval(score)})"


def _interval(score: Score) -> str:
    return "-".join(f"{100 * bound:.1f}".replace("100.0", "100") for bound in score.interval)
