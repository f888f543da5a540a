"""`sallyanne perspective`"""

from dataclasses import asdict
from pathlib import Path

import click

from sallyanne.cli import options
from sallyanne.cli.terminal import complain, print_json, safe, warn
from sallyanne.english.explain import lines
from sallyanne.english.writer import write_event
from sallyanne.errors import SallyanneError
from sallyanne.files import shown
from sallyanne.minds.events import Event
from sallyanne.readings.entries import Addition, message
from sallyanne.readings.reading import Reader
from sallyanne.stories.event_json import to_json
from sallyanne.stories.opening import open_story
from sallyanne.stories.story import Story


@click.command("perspective")
@options.story_file
@click.option(
    "--as",
    "chain",
    multiple=True,
    metavar="NAME",
    help="Whose. Twice: the second's, as the first sees it.",
)
@click.option(
    "--who-knows", "topic", metavar="TOPIC|LINE", help="List who perceived it, and from whom."
)
@click.option(
    "--false-beliefs", is_flag=True, help="List their beliefs that are untrue or out of date."
)
@click.option(
    "--prompt", is_flag=True, help="Give it as messages for a model that is to play them."
)
@click.option("--budget", type=int, metavar="TOKENS", help="Cut the prompt down to this.")
@options.as_json
@options.rules
@options.reader
@options.cast
@options.strict
def command(
    story: Path,
    chain: tuple[str, ...],
    topic: str | None,
    false_beliefs: bool,
    prompt: bool,
    budget: int | None,
    as_json: bool,
    rules: str | None,
    reader: Reader | None,
    cast: tuple[str, ...],
    strict: bool,
) -> None:
    """Show only the lines that a person perceived.

    With --json, messages come out as a list that a chat API takes.
    """
    if not chain and topic is None:
        raise SallyanneError("Name a person, as in: sallyanne perspective story.txt --as Ann")
    told = open_story(story, rules, reader, cast, strict)
    data: list[object]
    if topic is not None:
        knowers = told.who_knows(int(topic) if topic.isdecimal() else topic, according_to=chain)
        data = [asdict(knower) for knower in knowers]
        texts = [
            f"{k.person}: line {k.line}" + f", from {k.source}" * bool(k.source) for k in knowers
        ]
    elif prompt or budget is not None:
        if chain[1:]:
            raise SallyanneError("A prompt is for one person. Give --as once.")
        messages = told.prompt(chain[0], budget=budget)
        data, texts = [*messages], [f"[{each['role']}] {each['content']}" for each in messages]
    elif false_beliefs:
        beliefs = told.false_beliefs(*chain)
        data = [asdict(belief) for belief in beliefs]
        texts = [
            f"{b.about}: believes {b.believed} (line {b.line}), really {b.actual}" for b in beliefs
        ]
    else:
        if not (items := told.perspective(*chain)) and not (strict or any(told.witnesses())):
            raise SallyanneError(
                f"{shown(story)}: I find no speaker, and nobody who perceives anything. Put 'Name:'"
                " before each one's words."
            )
        data = [to_json(item) if isinstance(item, Event) else item for item in items]
        texts = [_text(item, told) for item in items]
    if as_json:
        print_json(data)
    elif texts:
        print(safe("\n".join(texts)))
    else:
        complain("note", "There is nothing to list.")
    warn(shown(story), (), (), told.warnings)
    if told.unread:
        complain(
            "warning",
            f"{shown(story)}: I am unsure of {lines(told.unread)}. Unread narration is left out.",
        )


def _text(item: Addition, story: Story) -> str:
    if isinstance(item, Event):
        return write_event(item, story.people)
    return item if isinstance(item, str) else str(message(item))
