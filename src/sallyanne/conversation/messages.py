"""Chat messages: what a host has stated in one, and how much of it others may be given."""

import copy
from collections.abc import Container, Iterable, Mapping
from typing import Any, Literal

from sallyanne import limits
from sallyanne.english.markup import form
from sallyanne.english.sentences import tidy
from sallyanne.errors import SallyanneError

Message = Mapping[str, Any]
Kind = Literal["turn", "narration", "card", "result", "backstage"]
EXAMPLE = '{"role": "user", "name": "Ann", "content": "Hello."}'
AUDIENCE_KEYS = ("witnesses", "audience", "to", "visible_to", "send_to", "restricted_to")
EVERYONE = frozenset(("all", "everyone", "<all>", "*"))
NARRATORS = frozenset(("narrator", "system", "developer"))
_HOSTS = NARRATORS | {"gm", "dm", "game master", "dungeon master", "storyteller", "world", "game"}
_HOSTS |= {"host", "moderator", "referee", "announcer", "environment", "scene", "rules"}
OURS = frozenset(("role", "name", "content", "channel", "language", "set", *AUDIENCE_KEYS))
_NOBODY = ("<none>", "<self>")
_PART_KEYS = ("type", "text", "image_url")


def people(names: object, what: str, known: Container[str] = ()) -> tuple[str, ...]:
    """One name, or a list of them. A lone string with a comma must be a `known` name."""
    is_lone = isinstance(names, str | bytes | Mapping) or not isinstance(names, Iterable)
    found: list[Any] = [names] if is_lone else list(names)  # type: ignore[call-overload]
    tidied = [tidy(name) if isinstance(name, str) else "" for name in found]
    if not all(tidied):
        raise SallyanneError(f'{what} must be a list of names, such as ["Ann", "Bo"].')
    if is_lone and "," in tidied[0] and tidied[0] not in known:
        listed = ", ".join(f'"{name.strip()}"' for name in tidied[0].split(",")[:5])
        raise SallyanneError(f"{what} is one string with a comma. Give a list, as in [{listed}].")
    limits.check(len(tidied), limits.CAST, what, "people", "Cut the story into parts.")
    return tuple(dict.fromkeys(tidied))


def copied(given: Message) -> dict[str, Any]:
    """A copy, with our own keys in lower case."""
    if not all(isinstance(key, str) for key in given):
        raise SallyanneError(f"A message's keys are text, as in {EXAMPLE}.")
    try:
        return {
            key.strip().lower() if key.strip().lower() in OURS else key: (
                value if isinstance(value, str) else copy.deepcopy(value)
            )
            for key, value in given.items()
        }
    except (RecursionError, TypeError, copy.Error) as error:
        raise SallyanneError(f"A message cannot be copied ({error}). Give plain data.") from None


def pop_audience(data: dict[str, Any], known: Container[str]) -> tuple[str, ...] | None:
    """Takes the audience keys out of a message. Whoever is to hear it must be in all of them."""
    audience = None
    for key in AUDIENCE_KEYS:
        value = data.pop(key, None)
        # Frameworks write an empty string for "no restriction".
        if value is None or (value == "" and key != "witnesses"):
            continue
        names = tuple(name for name in people(value, f'"{key}"', known) if name not in _NOBODY)
        if audience is None or is_everyone(audience):
            audience = names
        elif not is_everyone(names):
            audience = tuple(name for name in audience if name in names)
    return audience


def is_everyone(audience: Iterable[str], known: Container[str] = ()) -> bool:
    return any(name.lower() in EVERYONE and name not in known for name in audience)


def checked_text(message: Message) -> str:
    """The content, which chat APIs also let be a list of parts, or nothing."""
    speaker, content = message.get("name") or message.get("role"), message.get("content")
    if not (isinstance(speaker, str) and tidy(speaker)) or not (
        "content" in message or "tool_calls" in message
    ):
        raise SallyanneError(
            f'A message needs "content", and a "name" or a "role", as in {EXAMPLE}.'
        )
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        content = " ".join(str(part.get("text") or "") for part in content if _is_words(part))
    if content is not None and not isinstance(content, str):
        raise SallyanneError(f'A message\'s "content" must be text, as in {EXAMPLE}.')
    limits.check(len(content or ""), limits.LINE, "The message", "characters", "Break it up.")
    return tidy(content or "")


def speaker_of(message: Message) -> str:
    return tidy(message.get("name") or message["role"])


def kind_of(message: Message) -> Kind:
    """A `card` is one character's system message, and a `result` is a tool's."""
    role, name = str(message.get("role")).lower(), speaker_of(message).lower()
    if role in ("tool", "function") or results_in(message):
        return "result"
    if role in NARRATORS:
        return "narration" if name.replace("_", " ") in _HOSTS else "card"
    # SillyTavern marks a message that is hidden from the prompt as a system one.
    is_own = "type" in message and form("own_type").search(str(message["type"]))
    if is_own or message.get("is_system") is True:
        return "backstage"
    return "narration" if name in NARRATORS else "turn"


def is_card(message: Message, people: Container[str]) -> bool:
    """Whether a system message that is named like a narrator's is a character's after all."""
    name = speaker_of(message)
    return name in people and name.lower() not in NARRATORS


def calls_in(message: Message) -> list[str]:
    """The ids of the tool calls that a message makes. A call with none has the empty id."""
    calls = [*_parts(message.get("tool_calls")), *_parts([message.get("function_call")])]
    calls += [part for part in _parts(message.get("content")) if part.get("type") == "tool_use"]
    return [str(call.get("id") or call.get("call_id") or "") for call in calls]


def results_in(message: Message) -> list[str]:
    """The ids of the tool calls that a message answers."""
    parts = _parts(message.get("content"))
    ids = [message.get("tool_call_id")]
    if all(part.get("type") == "tool_result" for part in parts):
        ids += [part.get("tool_use_id") for part in parts]
    return [str(each) for each in ids if each is not None]


def shared(message: Message, *, strict: bool) -> dict[str, Any]:
    """A message without what only its author has: reasoning, tool calls and rejected drafts.

    With `strict`, nothing is kept but what is known to be public.
    """
    if not strict:
        return dict(_scrubbed(message))
    kept = {key: message[key] for key in ("role", "name", "content") if key in message}
    if isinstance(content := kept.get("content"), list):
        parts = [part for part in content if _is_words(part) or part.get("type") == "image_url"]
        kept["content"] = [{key: p[key] for key in _PART_KEYS if key in p} for p in parts]
    return copy.deepcopy(kept)


def _scrubbed(value: Any) -> Any:
    if isinstance(value, Mapping):
        private = form("backstage").search
        return {key: _scrubbed(each) for key, each in value.items() if not private(str(key))}
    if isinstance(value, list | tuple):
        return [_scrubbed(v) for v in value if not (isinstance(v, Mapping) and _is_backstage(v))]
    return copy.deepcopy(value)


def _is_backstage(part: Message) -> bool:
    return bool(form("backstage").search(str(part.get("type", ""))) or part.get("thought") is True)


def _is_words(part: Message) -> bool:
    return "text" in str(part.get("type", "text")) and not _is_backstage(part)


def _parts(value: object) -> list[Message]:
    return [part for part in value if isinstance(part, Mapping)] if isinstance(value, list) else []
