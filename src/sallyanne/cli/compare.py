"""`sallyanne compare`"""

from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.evaluate import score_line
from sallyanne.cli.terminal import complain, print_json, safe
from sallyanne.datasets.comparing import compare
from sallyanne.english.words import counted

_FEW_STORIES = 30


@click.command("compare")
@click.argument("a", type=options.PATH)
@click.argument("b", type=options.PATH)
@options.as_json
def command(a: Path, b: Path, as_json: bool) -> None:
    """Test whether one system is better than another on the same questions.

    A and B are files from 'eval --predictions', or any with a story, a question and "correct".
    Their rows are paired by story and question, and the result is B's accuracy less A's.

    The 95% interval is from the standard error of the paired differences, clustered by story, and
    is too narrow below about 30 stories. p is from a two-sided test that swaps the systems within
    whole stories. It is exact unless they differ on over 5,000 questions, and with one question a
    story it is McNemar's test.
    """
    found = compare(a, b)
    stories = counted(found.stories, "story")
    if as_json:
        print_json(found.to_dict())
    else:
        low, high = (f"{100 * bound:+.2f}" for bound in found.interval)
        print(f"A: {score_line(found.a)}  {safe(str(a))}")
        print(f"B: {score_line(found.b)}  {safe(str(b))}")
        print(f"Right in A only: {found.only_a:,}. In B only: {found.only_b:,}.")
        print(f"B - A: {100 * found.difference:+.2f} points ({low} to {high}), p = {found.p:.2g}")
        print(f"Paired, and clustered by story ({stories}), with 95% intervals.")
    if found.stories < _FEW_STORIES:
        complain("warning", f"With only {stories} the interval is too narrow. Go by p.")
