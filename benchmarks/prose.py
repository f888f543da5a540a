"""Score the learned reader on files of stories: python benchmarks/prose.py FILE...

A row has `story`, `question` and `answer`, and perhaps `choices`, `rules`, a `kind`, other right
wordings in `also`, and a tempting answer in `wrong`. Failing to answer counts as wrong.
"""

import json
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import click

import sallyanne
from sallyanne.answers.reply import Answer
from sallyanne.english.words import key
from sallyanne.reader.parts import SURE

read = lru_cache(maxsize=64)(sallyanne.read)


def is_right(row: dict, answer: Answer) -> bool:
    """An open answer may say more than its label, so long as it does not name the wrong one."""
    if row["answer"] is None or answer.answer is None:
        return row["answer"] is None and answer.status == "unknown"
    said, labels = key(answer.answer), [*map(key, [row["answer"], *(row.get("also") or ())])]
    if said in labels or row.get("choices"):
        return said in labels
    wrong = row.get("wrong") or []
    rivals = map(key, [wrong] if isinstance(wrong, str) else wrong)
    has_label = any(f" {label} " in f" {said} " for label in labels)
    return has_label and not any(f" {rival} " in f" {said} " for rival in rivals)


@click.command()
@click.argument("files", nargs=-1, type=Path)
@click.option("--every", default=1, help="Score only every so many rows.")
@click.option("--by", help="Also give the score for each value of this column.")
def main(files: list[Path], every: int, by: str | None) -> None:
    for file in files:
        groups = defaultdict(list)
        for row in map(json.loads, file.read_text("utf-8").splitlines()[::every]):
            text = row["story"] if isinstance(row["story"], str) else "\n".join(row["story"])
            story = read(text, rules=row.get("rules", "everyday"))
            answer = story.ask(row["question"], choices=row.get("choices"))
            right = is_right(row, answer)
            marks = right, not right and answer.confidence >= SURE, answer.status == "unreadable"
            for name in {file.stem, f"  {row[by]}" if by in row else file.stem}:
                groups[name].append(marks)
        for name, rows in sorted(groups.items(), reverse=True):
            right, sure, unread = (100 * sum(each) / len(rows) for each in zip(*rows, strict=True))
            click.echo(
                f"{name:26} {len(rows):4} rows {right:5.1f}% right"
                f" {sure:5.1f}% wrong and sure {unread:5.1f}% unreadable"
            )


if __name__ == "__main__":
    main()
