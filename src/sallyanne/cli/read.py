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
from sallyanne.minds.events import Aside, Claim, Event
from sallyanne.stories import reading_json
from sallyanne.stories.opening import open_story
from sallyanne.stories.story import Reader, Story, reading_of


@click.command("read")
@options.story_file
@options.as_json
@options.rules
@options.reader
@options.cast
def command(
    story: Path, as_json: bool, rules: str | None, reader: Reader | None, cast: tuple[str, ...]
) -> None:
    """Show each line beside its events and witnesses.

    Correct what --json prints, and give that to any command in place of the story.
    """
    told = open_story(story, rules, reader, cast)
    print(_as_json(told) if as_json else "\n".join(_rows(told)))
    warn(shown(story), (), (), told.warnings)


def _as_json(story: Story) -> str:
    """One event a line, which is easier to correct than one value a line."""
    data = reading_json.dump(story)
    blocks = []
    for line in data.pop("lines"):
        fields = {name: json.dumps(value) for name, value in line.items()}
        events = ",".join(f"\n    {json.dumps(event)}" for event in line["events"])
        fields["events"] = f"[{events}\n   ]" if events else "[]"
        blocks.append(
            "  {" + ",\n   ".join(f'"{name}": {text}' for name, text in fields.items()) + "}"
        )
    return json.dumps(data)[:-1] + ', "lines": [\n' + ",\n".join(blocks) + "\n]}"


def _rows(story: Story) -> Iterator[str]:
    unread, width, people = set(story.unread), len(str(len(story))), story.people
    lines = zip(story.sentences, reading_of(story).lines, story.witnesses(), strict=True)
    for number, (text, events, witnesses) in enumerate(lines, 1):
        row = f"{number:>{width}}  {safe(text)}"
        yield styled(f"{row}  <- unread", "yellow") if number in unread else row
        indent = " " * (width + 4)
        for event in events:
            if not isinstance(event, Aside):
                yield safe(f"{indent}{'?' if number in unread else '-'} {_event(event, people)}")
        if witnesses or number not in unread:
            yield safe(f"{indent}witnesses: {listed(witnesses) or 'nobody'}")


def _event(event: Event, people: tuple[str, ...]) -> str:
    text = re.sub(
        r" the (?=(work|home|school|town|lunch|elsewhere)\.)", " ", write_event(event, people)
    )
    if isinstance(event, Claim) and event.content is None:
        text = f"{event.person} spoke{f' privately to {listed(event.to)}' if event.to else ''}."
    secret = [person for person in event.secret if person not in event.distracted]
    notes = [f"{listed(secret)} in secret"] * bool(secret)
    notes += [f"missed by {listed(event.distracted)}"] * bool(event.distracted)
    return f"{text} ({'; '.join(notes)})" if notes else text
