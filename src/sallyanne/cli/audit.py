"""`sallyanne audit`"""

from collections.abc import Iterator
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, marked_story, print_json, safe
from sallyanne.datasets.audit import Audit, Fault, audit
from sallyanne.datasets.fixing import write_fixed
from sallyanne.datasets.items import Dataset
from sallyanne.datasets.loading import load
from sallyanne.english.words import counted
from sallyanne.errors import SallyanneError
from sallyanne.files import STDIN

_EXAMPLES = 3


@click.command("audit")
@options.data_file
@options.as_json
@click.option(
    "--fix", type=options.PATH, metavar="OUT", help="Write a copy with wrong labels corrected."
)
@options.rules
@options.columns
def command(
    file: Path, as_json: bool, fix: Path | None, rules: str | None, columns: str | None
) -> int:
    """Find a file's wrong, contradictory and unanswerable items.

    FILE is bAbI-style text, JSON Lines, a JSON array, CSV or a published benchmark.

    The keys of --json:

    \b
    wrong, patterns     The whole story was read exactly and gives another answer. Each
                        has its index from 0, label, expected, story, evidence and rules.
    undecidable         The story gives no answer or is impossible, only the learned reader
                        disagrees, or the label may be the answer in another form.
    missing             The label is blank.
    unreadable          Not confirmed, and the question or a sentence was not read.
    contradictions      One story and question with different labels.
    duplicate_choices, label_not_a_choice
    fits, best_rules    The share of labels that each preset gives.
    shortcuts           What reality scores, the first and last place named with the
                        thing, and chance among the choices or else those places.

    --fix writes UTF-8 in the same format, with any trace and manifest, and never over FILE. With
    nothing to mend the copy has the same bytes. A label is left, with a warning, if the choices
    lack the answer or no one cell holds it. The rules are those of --rules or the file, or else the
    preset that gives the most labels; a label stands if any preset that fits as well gives it.
    """
    if fix is not None and (file == STDIN or file.is_dir()):
        raise SallyanneError("--fix copies a file. Name one, or save the input as one first.")
    if fix is not None:
        options.check_not_input(fix, file)
        options.check_not_input(fix.parent / f"{fix.stem}.trace", file)
    dataset = load(file, columns, blanks=True)
    report = audit(dataset, rules, fit=fix is not None)
    if fix is not None:
        mended = len(write_fixed(file, dataset, report.wrong, fix, columns))
        count = counted(mended, "label")
        complain("note", f"{fix} has {count} corrected, by the {report.rules} rules.")
        if left := len(report.wrong) - mended:
            reason = "the choices lack the answer, or the label is not in one cell"
            complain("warning", f"{counted(left, 'wrong label')} left: {reason}.")
    if as_json:
        print_json(report.to_dict())
    else:
        print("\n".join(_describe(report, dataset)))
    return int(not report.is_clean)


def _describe(report: Audit, dataset: Dataset) -> Iterator[str]:
    def where(index: int) -> str:
        return dataset.where(dataset.items[index])

    findings = {
        "Missing labels": list(map(where, report.missing)),
        "Contradictions": [
            f"{', '.join(map(where, c.indices))}: labelled {c.labels}, expected {c.expected!r}"
            for c in report.contradictions
        ],
        "Duplicate choices": [f"{where(c.index)}: {c.choices}" for c in report.duplicate_choices],
        "Label not a choice": [f"{where(c.index)}: {c.choices}" for c in report.label_not_a_choice],
        "Undecidable": [f"{where(fault.index)}: {fault.pattern}" for fault in report.undecidable],
        "Unreadable": [f"{where(fault.index)}: {fault.pattern}" for fault in report.unreadable],
    }
    for rank, (pattern, count) in enumerate(report.patterns.items()):
        yield f"{count:,} wrong, {pattern}"
        if rank < _EXAMPLES:
            fault = next(fault for fault in report.wrong if fault.pattern == pattern)
            yield from _example(fault, where(fault.index))
    for title, lines in findings.items():
        if lines:
            yield f"{title}:"
            yield from (f"  {safe(line)}" for line in lines[:_EXAMPLES])
            yield (
                f"  and {len(lines) - _EXAMPLES:,} more (see --json)\n" if lines[_EXAMPLES:] else ""
            )

    yield f"\n{counted(report.items, 'item')} under the {report.rules} rules"
    yield f"  {'Wrong labels':<20}{len(report.wrong):>7,}"
    yield from (f"  {title:<20}{len(lines):>7,}" for title, lines in findings.items())
    yield f"Labels that each preset gives: {_shares(report.fits)}"
    hint = "" if report.best_rules == report.rules else f". Try --rules {report.best_rules}"
    yield f"Best fit: {report.best_rules}{hint}"
    yield f"Shortcuts: {_shares(report.shortcuts)}"


def _example(fault: Fault, where: str) -> Iterator[str]:
    item, answer = fault.item, fault.answer
    yield f"  {where}: {safe(item.question)}"
    yield from (f"  {line}" for line in marked_story(item.sentences, answer))
    yield safe(f"  Labelled {item.answer!r}, but the {answer.rules} rules give {answer.answer!r}.")
    yield safe(f"  {answer.why}\n")


def _shares(shares: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
