"""Events as JSON objects: a `kind`, and the fields that differ from their defaults."""

import re
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

from sallyanne.errors import SallyanneError
from sallyanne.minds import events
from sallyanne.minds.events import Event

KINDS: dict[str, type[Event]] = {
    re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower(): getattr(events, name)
    for name in events.__all__
    if name != "Event"
}
_NAMES = {cls: kind for kind, cls in KINDS.items()}


def to_json(event: Event) -> dict[str, object]:
    data: dict[str, object] = {"kind": _NAMES[type(event)]}
    for field in sorted(fields(event), key=lambda field: bool(field.kw_only)):
        value = getattr(event, field.name)
        if field.name != "line" and (field.default is MISSING or value != field.default):
            value = to_json(value) if isinstance(value, Event) else value
            data[field.name] = list(value) if isinstance(value, tuple) else value
    return data


def from_json(data: object) -> Event:
    from pydantic import ValidationError  # It takes a tenth of a second to import.

    if not isinstance(data, dict):
        raise SallyanneError('an event is an object, such as {"kind": "leave", "person": "Ann"}.')
    given = {str(name).strip().lower(): value for name, value in data.items()}
    kind = given.pop("kind", None)
    if not isinstance(kind, str) or (cls := KINDS.get(kind.strip().lower())) is None:
        raise SallyanneError(f"there is no kind of event {kind!r}. Use one of {', '.join(KINDS)}.")
    known = [field.name for field in fields(cls) if field.name != "line"]
    if strange := given.keys() - known:
        raise SallyanneError(f'"{kind}" has no "{min(strange)}". It has {", ".join(known)}.')
    if given.get("content") is not None:
        given["content"] = from_json(given["content"])
    try:
        event: Event = _adapter(_NAMES[cls]).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise SallyanneError(f'"{first["loc"][0]}" of "{kind}": {first["msg"].lower()}.') from None
    if any(not name.strip() for name in (*events.people_in(event), events.handled(event) or "-")):
        raise SallyanneError(f'"{kind}" has an empty name. Fill it in.')
    return event


@cache
def _adapter(kind: str) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(KINDS[kind])
