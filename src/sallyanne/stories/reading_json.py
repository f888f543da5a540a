"""What `sallyanne read --json` writes: each line beside its events, for a user to correct."""

from typing import Any

from sallyanne.errors import SallyanneError
from sallyanne.files import located
from sallyanne.minds.rules import Rules
from sallyanne.stories import saving
from sallyanne.stories.entries import Entry
from sallyanne.stories.event_json import to_json
from sallyanne.stories.story import Story, reading_of

KEY, VERSION = "sallyanne_reading", 1


def dump(story: Story) -> dict[str, Any]:
    reading, unread, rules = reading_of(story), set(story.unread), story.rules
    lines = [
        {
            "line": number,
            "text": text,
            "events": list(map(to_json, reading.lines[number - 1])),
            "witnesses": list(witnesses),
            "inferred": list(witnesses),
            "unread": number in unread,
        }
        for number, (text, witnesses) in enumerate(
            zip(story.sentences, story.witnesses(), strict=True), 1
        )
    ]
    named = saving.rules_json(rules)
    return {KEY: VERSION, "rules": named, "lines": lines}


def parse(data: dict[str, Any], source: str) -> tuple[Rules, list[Entry]]:
    """Witnesses count as given only where the user has made them differ from those inferred."""
    with located(source):
        saving.check_version(data.get(KEY), VERSION, "reading")
        rules = saving.rules_of(data.get("rules", "everyday"))
        if not isinstance(lines := data.get("lines"), list) or not lines:
            raise SallyanneError("\"lines\" must be a list of lines. Run 'sallyanne read' again.")
    entries = []
    for number, line in enumerate(lines, 1):
        with located(f"{source}, line {number} of the story"):
            if isinstance(line, dict):
                line = {"events": []} | {name.strip().lower(): each for name, each in line.items()}
                if line.get("witnesses") == line.get("inferred"):
                    line["witnesses"] = None
            entries.append(saving.entry(line))
    return rules, entries
