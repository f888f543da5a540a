"""Other programs' logs, as our messages. A log's contents say whose it is."""

from collections.abc import Collection
from typing import Any

from sallyanne.conversation.logs import agents, apps, meetings, plays
from sallyanne.conversation.logs.records import Record
from sallyanne.errors import SallyanneError

_TEXTS = {
    "a WebVTT or SRT file": meetings.captions,
    "a WhatsApp export": apps.whatsapp,
    "a Zoom chat": meetings.zoom_chat,
    "a transcript": meetings.headed,
    "a screenplay": plays.fountain,
    "a play": plays.stage_play,
}
_LISTS = {
    "a Slack export": apps.slack,
    "a Discord export": apps.discord,
    "a Telegram export": apps.telegram,
}


def from_text(text: str, cast: Collection[str]) -> list[Record] | None:
    """None if the text is no log. `cast` are people whom the log itself may not mention."""
    for what, parse in _TEXTS.items():
        if (found := parse(text, cast)) is not None:
            return _spoken(found, what)
    return None


def from_list(items: list[Any], cast: Collection[str]) -> list[Any]:
    """What only a whole list of messages can say: who is in a chat, and whose a tool call is."""
    if items and all(isinstance(item, dict) for item in items):
        for what, parse in _LISTS.items():
            try:
                found = parse(items, cast)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise SallyanneError(
                    f"This is {what} with a missing or damaged field ({error}). Export it again."
                ) from None
            if found is not None:
                return _spoken(found, what)
    return agents.with_authors(items)


def _spoken(records: list[Record], what: str) -> list[Record]:
    if not any(record.get("role") == "user" for record in records):
        raise SallyanneError(
            f"This is {what} in which I find no speaker. Export it with the speakers' names, or"
            " put 'Name:' before each one's words."
        )
    return records
