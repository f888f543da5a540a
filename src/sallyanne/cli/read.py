"""`sallyanne read`"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import safe, styled, warn
from sallyanne.english.words import listed
from sallyanne.english.writer import write_event
from sallyanne.files import shown
from sallyanne.minds.events import Aside, Believe, Claim, Event
from sallyanne.reader.parts import Part
from sallyanne.readings.perceiving import Parts
from sallyanne.readings.reading import Reader
from sallyanne.stories import reading_json
from sallyanne.stories.opening import open_story
from sallyanne.stories.story import Story, reading_of


@click.command("read")
@options.story_file
@options.as_json
@options.rules
@options.reader
@options.cast
@options.strict
def command(
    story: Path,
    as_json: bool,
    rules: str | None,
    reader: Reader | None,
    cast: tuple[str, ...],
    strict: bool,
) -> None:
    """Show each line beside its events and witnesses.

    Correct what --json prints, and give that to any command in place of the story.
    """
    told = open_story(story, rules, reader, cast, strict)
    print(_as_json(told) if as_json else "\n".join(_rows(told)))
    warn(shown(story), (), (), told.warnings)


def _as_json(story: Story) -> str:
    """One event or part a line, which is easier to correct than one value a line."""
    data = reading_json.dump(story)
    blocks = []
    for line in data.pop("lines"):
        fields = {name: json.dumps(value) for name, value in line.items()}
        for name in ("events", "parts"):
            each = ",".join(f"\n    {json.dumps(value)}" for value in line[name])
            fields[name] = f"[{each}\n   ]" if each else "[]"
        blocks.append(
            "  {" + ",\n   ".join(f'"{name}": {text}' for name, text in fields.items()) + "}"
        )
    return json.dumps(data)[:-1] + ', "lines": [\n' + ",\n".join(blocks) + "\n]}"


def _rows(story: Story) -> Iterator[str]:
    unread, width, people = set(story.unread), len(str(len(story))), story.people
    parts = Parts(reading_of(story))
    for number, text in enumerate(story.sentences, 1):
        row = f"{number:>{width}}  {safe(text)}"
        yield styled(f"{row}  <- unread", "yellow") if number in unread else row
        indent, sign = " " * (width + 4), "?" if number in unread else "-"
        told = [part for passage in parts.passages(number) for part in passage.parts]
        is_even = len({(part.witnesses, part.secret, part.distracted) for part in told}) < 2
        for part in told:
            for event in part.events:
                if not isinstance(event, Aside):
                    yield safe(f"{indent}{sign} {_event(event, part, people)}")
            if not is_even:
                who = listed((*part.witnesses, *part.secret)) or "nobody"
                yield safe(f"{indent}{part.text[:60]!r}: {who}")
        if (witnesses := parts.witnesses(number)) or number not in unread:
            yield safe(f"{indent}witnesses: {listed(witnesses) or 'nobody'}")


def _event(event: Event, part: Part, people: tuple[str, ...]) -> str:
    text = re.sub(
        r" the (?=(work|home|school|town|lunch|elsewhere)\.)", " ", write_event(event, people)
    )
    if isinstance(event, Claim) and event.content is None:
        text = f"{event.person} spoke{f' privately to {listed(event.to)}' if event.to else ''}."
    missing = event.distracted or part.distracted
    secret = [person for person in event.secret or part.secret if person not in missing]
    notes = [f"{listed(secret)} in secret"] * bool(secret and not isinstance(event, Believe))
    notes += [f"missed by {listed(missing)}"] * bool(missing)
    return f"{text} ({'; '.join(notes)})" if notes else text
