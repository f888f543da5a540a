"""`sallyanne eval`"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, count, islice
from pathlib import Path

import click

from sallyanne.answers.reply import Answer
from sallyanne.cli import options
from sallyanne.cli.batch import CHUNK, batched, reply
from sallyanne.cli.terminal import complain, print_json, safe
from sallyanne.datasets import loading
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.items import Item, columns_of, where
from sallyanne.datasets.layouts import column
from sallyanne.datasets.scoring import Report, Score, Scorer, answered, cell_of, is_correct
from sallyanne.datasets.writing import row_writer
from sallyanne.english.words import counted
from sallyanne.errors import OFFLINE, SallyanneError
from sallyanne.files import replacing, shown
from sallyanne.readings.reading import Reader


@click.command("eval")
@options.data_file
@options.as_json
@click.option(
    "--predictions", type=options.PATH, metavar="OUT", help="Write each one, as .jsonl or .csv."
)
@click.option(
    "--replies", type=options.PATH, metavar="FILE", help="Score these, such as a language model's."
)
@click.option("--by", multiple=True, metavar="COLUMN", help="Also score each value of this column.")
@options.columns
@options.rules
@options.reader
@options.model
@options.device
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes: by default one.")
@options.scheduler
def command(
    file: Path,
    as_json: bool,
    predictions: Path | None,
    replies: Path | None,
    by: tuple[str, ...],
    columns: str | None,
    rules: str | None,
    reader: Reader | None,
    model: Path | None,
    device: str,
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Score the tracker, a model or a file of replies against a file's labels.

    FILE is bAbI-style text, JSON Lines, a JSON array, CSV or a published benchmark.

    Labels match despite case, articles, punctuation and a leading "in", and true is yes. A row with
    no label is left out, and counted under "missing". An unreadable question counts as wrong.

    A belief is true or false by the file's own mark, or else by whether its label is the real
    answer. The "All" cell of those rows pools the belief questions. Intervals are 95% Wilson
    intervals, on the effective sample size under clustering by story. At 0% or 100% that is the
    number of stories. For --by, a ToMi trace gives question_type and story_type.

    --jobs pays on prose; plain stories are quicker in one process. A cluster's workers need the
    same sallyanne, and any --model folder at the same path.
    """
    if predictions is not None:
        options.check_not_input(predictions, file)
        options.check_not_input(predictions, replies or file)
    is_spread = scheduler is not None or (jobs or 1) > 1
    if replies is not None and (model is not None or is_spread):
        raise SallyanneError(
            "--replies are scored as they are. Leave out --model, --jobs and --scheduler."
        )
    parsed, given = loading.parse(file, columns), None
    if replies is not None:
        from sallyanne.datasets.replies import Replies

        given = Replies(replies, Tracker(rules, parsed.rules))
    items = _checked(file, parsed, by)
    make = partial(options.answerer, model, rules, parsed.rules, device, reader, retells=False)
    if is_spread:
        from sallyanne.datasets.workers import spread

        outcomes = spread(make, items, reader or "auto", jobs or -1, scheduler)
    else:
        answerer, chunks = given or make(), batched(items, CHUNK)
        outcomes = (row for chunk in chunks for row in answered(answerer, chunk, reader or "auto"))
    scorer, troubles, blanks = Scorer(by), dict[str, str](), list[str]()
    with _predictions(predictions) as write, closing(outcomes):
        for item, answer, belief in outcomes:
            if not item.labelled:
                blanks.append(where(parsed.format, item).lower())
                write(item, answer, None)
                continue
            scorer.add(item, answer, correct := is_correct(item, answer), belief)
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
        apart = {"name_nothing": given.name_nothing} if given else {}
        print_json(report.to_dict() | {"missing": len(blanks)} | apart)
    else:
        _print_table(report)
        if given is not None:
            print(
                f"Refusals and replies that name nothing, counted as wrong: {given.name_nothing:,}"
            )
    if blanks:
        count = (
            f"the label is missing from {counted(len(blanks), 'row')}, which the score leaves out"
        )
        complain("warning", f"{shown(file)}: {count}. See {blanks[0]}.")
    if OFFLINE in troubles:
        complain("warning", troubles[OFFLINE])
    if report.with_unread:
        count = f"sentences were unread for {counted(report.with_unread, 'question')}"
        complain("warning", f"{shown(file)}: {count}, such as {troubles['unread']!r}.")
    if report.unreadable:
        count = f"{counted(report.unreadable, 'question')} unreadable, and so wrong"
        complain("error", f"{shown(file)}: {count}. {troubles['error']}")
    return int(report.unreadable > 0)


def _checked(file: Path, parsed: loading.Parsed, by: Sequence[str]) -> Iterator[Item]:
    items = loading.sound(file, parsed)
    first = list(islice(items, CHUNK if by else 0))
    for name in by:
        if all(cell_of(item, name) is None for item in first):
            known = ", ".join(filter(None, map(column, columns_of(first[0]))))
            raise SallyanneError(f"{shown(file)} has no column {name!r}. Use one of {known}.")
    for item in chain(first, items):
        if item.choices:
            loading.check_label(file, parsed.format, item)
        yield item


@contextmanager
def _predictions(path: Path | None) -> Iterator[Callable[[Item, Answer, bool | None], object]]:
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
    for name, groups in report.by.items():
        print(f"\nBy {safe(name)}")
        titles = [safe(" ".join(value.split()))[:60] for value in groups]
        width = max(map(len, titles))
        for title, score in zip(titles, groups.values(), strict=True):
            print(f"  {title:<{width}}  {score_line(score)}")
    print(f"\nQuestions right:     {score_line(report.overall)}")
    print(f"Whole stories right: {score_line(report.joint)}")
    print(f"Accuracy in %, with 95% intervals. Rules: {', '.join(report.rules)}.")


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _percent(score: Score) -> str:
    return f"{100 * score.accuracy:.2f}"


def score_line(score: Score) -> str:
    return f"{score.correct:,} of {score.total:,} = {_percent(score)} ({_interval(score)})"


def _interval(score: Score) -> str:
    return "-".join(f"{100 * bound:.1f}".replace("100.0", "100") for bound in score.interval)
