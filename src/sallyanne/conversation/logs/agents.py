"""One message of a chat SDK or an agent framework, as an object or as a dict."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

from sallyanne.conversation.logs.records import Record
from sallyanne.conversation.messages import OURS, Message
from sallyanne.minds.events import Event

_LANGCHAIN = {"human": "user", "ai": "assistant", "chat": "user"}
_LANGCHAIN |= {role: role for role in ("system", "tool", "function")}
_KEPT = OURS | {"tool_calls", "tool_call_id"}


def with_authors(items: list[Any]) -> list[Any]:
    """OpenAI's reasoning and tool calls name no author. They lead up to that author's message."""
    found, author = [], None
    for item in map(plain, reversed(items)):
        if isinstance(item, Mapping) and _is_step(item):
            is_handoff = str(item.get("name")).startswith("transfer_to_")
            author = None if is_handoff else author
            item = {"agent": author, **item}
        elif isinstance(item, Mapping):
            author = item.get("name") if item.get("role") == "assistant" else None
        found.append(item)
    return found[::-1]


def plain(item: Any) -> Any:
    """An SDK's object as a dict. Anything else is left as it is."""
    if isinstance(item, str | Mapping | Event):
        return item
    if hasattr(item, "raw_item") and hasattr(item, "agent"):
        raw = dict(plain(item.raw_item))
        return raw | {"name" if "role" in raw else "agent": item.agent.name}
    if hasattr(item, "model_dump"):
        data = item.model_dump(exclude_none=True)
        return {"content": None, **data} if "role" in data else data
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    return item


def converted(given: Message) -> list[Message]:
    """Ours is OpenAI's chat message, so that one stays as it is, as does any that is unknown."""
    for key in ("tool_calls", "content"):
        if isinstance(given.get(key), list):
            given = {**given, key: [*map(plain, given[key])]}
    if "role" in given and "content" in given:
        return [given]
    kind = str(given.get("type"))
    if "mes" in given or "chat_metadata" in given or "character_name" in given:
        return _sillytavern(given)
    if "agent_name" in given:
        return [{"role": "user", **_ours(given), "name": given["agent_name"]}]
    if "source" in given or kind in ("SystemMessage", "FunctionExecutionResultMessage"):
        return _autogen(given, kind)
    if "lc" in given or _langchain_role(kind):
        return _langchain(given)
    if _is_step(given):
        return [_openai_step(given, kind)]
    inner = [choice.get("message") for choice in _dicts(given.get("choices"))[:1]]
    inner += with_authors(_dicts(given.get("output")))
    return [message for each in _dicts(inner) for message in converted(each)] or [given]


def _ours(given: Message) -> Record:
    """Without the keys that we do not know, which hold reasoning, summaries and rejected drafts."""
    return {key: value for key, value in given.items() if key in _KEPT and value not in (None, [])}


def _dicts(value: object) -> list[Any]:
    return [each for each in value if isinstance(each, Mapping)] if isinstance(value, list) else []


def _text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(filter(None, map(_text, value)))
    if isinstance(value, Mapping) and "text" in value:
        return _text(value["text"])
    return value if isinstance(value, str) else json.dumps(value, default=str) if value else ""


def _call(id_: object, call: Message) -> Record:
    function = {"name": call.get("name"), "arguments": _text(call.get("arguments"))}
    return {"id": id_, "type": "function", "function": function}


def _sillytavern(given: Message) -> list[Message]:
    if "mes" not in given:
        return []  # The header.
    extra: Message = next(iter(_dicts([given.get("extra")])), {})
    role = "user" if given.get("is_user") else "assistant"
    message = {**_ours(given), "role": role, "content": given["mes"]}
    if extra.get("reasoning"):
        message["reasoning"] = extra["reasoning"]
    if given.get("is_system") is True:
        message["is_system"] = True
    elif extra.get("type") == "narrator":
        message |= {"role": "system", "name": "Narrator"}
    return [message]


def _langchain_role(kind: str) -> str | None:
    return _LANGCHAIN.get(kind.removesuffix("Chunk").removesuffix("Message").lower())


def _langchain(given: Message) -> list[Message]:
    """Flat, as `messages_to_dict` wraps it, or as `dumpd` does."""
    data = next(iter(_dicts([given.get("data"), given.get("kwargs")])), given)
    kinds = (data.get("type"), given.get("type"), *_text(given.get("id")).split()[-1:])
    role = next(filter(None, (_langchain_role(str(kind)) for kind in kinds)), "user")
    more: Message = next(iter(_dicts([data.get("additional_kwargs")])), {})
    message = {"content": "", "role": role, **_ours(more), **_ours(data)}
    if isinstance(parts := message["content"], list):
        message["content"] = [
            {"type": "text", "text": p} if isinstance(p, str) else p for p in parts
        ]
    if more.get("reasoning_content"):
        message["reasoning_content"] = more["reasoning_content"]
    return [message]


def _autogen(given: Message, kind: str) -> list[Message]:
    """Its events are an agent's own workings. Only its messages are sent to the others."""
    content, calls = given.get("content"), _dicts(given.get("content"))
    if calls and all("call_id" in call for call in calls):
        return [
            {"role": "tool", "tool_call_id": call["call_id"], "content": _text(call.get("content"))}
            for call in calls
        ]
    role = "system" if kind == "SystemMessage" else "assistant"
    message = {**_ours(given), "role": role, "name": given.get("source") or role}
    if calls and all("arguments" in call for call in calls):
        return [message | {"content": None, "tool_calls": [_call(c.get("id"), c) for c in calls]}]
    if kind == "MultiModalMessage" and isinstance(content, list):
        content = [part for part in content if isinstance(part, str)]
    is_own = kind.endswith("Event") or kind == "ToolCallSummaryMessage"
    return [message | {"content": _text(content)} | ({"type": "thought"} if is_own else {})]


def _is_step(item: Message) -> bool:
    kind = str(item.get("type"))
    is_step = kind == "reasoning" or kind.endswith(("_call", "_output")) or kind.startswith("mcp_")
    return is_step and "role" not in item


def _openai_step(given: Message, kind: str) -> Message:
    """An item of the Responses API or the Agents SDK that is not a message."""
    id_ = given.get("call_id") or given.get("id")
    if kind.endswith("_output"):
        return {"role": "tool", "tool_call_id": id_, "content": _text(given.get("output"))}
    message = {"role": "assistant"} | ({"name": given["agent"]} if given.get("agent") else {})
    if kind == "reasoning":
        thought = _text([given.get("summary"), given.get("content")])
        return message | {"type": "reasoning", "content": thought}
    return {**message, "content": None, "tool_calls": [_call(id_, {"name": kind, **given})]}
