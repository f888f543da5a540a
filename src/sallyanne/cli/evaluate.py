"""`sallyanne eval`"""

import json
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, print_json
from sallyanne.datasets.loading import load
from sallyanne.datasets.scoring import Report, Score, is_correct, score
from sallyanne.english.words import counted
from sallyanne.files import shown, write_text


@click.command("eval")
@options.data_file
@options.as_json
@click.option(
    "--predictions", type=options.PATH, metavar="OUT", help="Write each one, as JSON Lines."
)
@options.rules
@options.model
@options.device
def command(
    file: Path,
    as_json: bool,
    predictions: Path | None,
    rules: str | None,
    model: Path | None,
    device: str,
) -> int:
    """Score the tracker or a model against a file's labels.

    FILE is bAbI-style text, JSON Lines or Hi-ToM's JSON.
    """
    if predictions is not None:
        options.check_not_input(predictions, file)
    dataset = load(file)
    items = dataset.items
    answers = options.answerer(model, rules, dataset.rules, device, retells=False).answer(items)
    report = score(items, answers)
    if as_json:
        print_json(report.to_dict())
    else:
        _print_table(report)
    if predictions is not None:
        from sallyanne.cli.batch import reply

        rows = (
            {"index": index, **reply(item, answer), "correct": is_correct(item, answer)}
            for index, (item, answer) in enumerate(zip(items, answers, strict=True))
        )
        write_text(predictions, "".join(f"{json.dumps(row)}\n" for row in rows))

    pairs = list(zip(items, answers, strict=True))
    if report.with_unread:
        item, answer = next(pair for pair in pairs if pair[1].unread)
        example = item.sentences[answer.unread[0] - 1][:200]
        count = f"sentences were unread for {counted(report.with_unread, 'question')}"
        complain("warning", f"{shown(file)}: {count}, such as {example!r}.")
    if report.unreadable:
        item, answer = next(pair for pair in pairs if pair[1].error)
        count = f"{counted(report.unreadable, 'question')} unreadable, and so wrong"
        complain("error", f"{shown(file)}: {count}. {dataset.where(item)}: {answer.error}")
    return int(report.unreadable > 0)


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
