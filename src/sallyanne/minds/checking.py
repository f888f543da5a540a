"""Check an event where it enters, so that all that follows can trust its fields."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields, replace
from functools import cache
from typing import Any, TypeVar

from sallyanne.errors import SallyanneError
from sallyanne.minds import events
from sallyanne.minds.events import Claim, Event, Fact, Place, SetState

Kind = TypeVar("Kind", bound=Event)
_Check = Callable[[Any, Collection[str]], object]
_KINDS = {getattr(events, name) for name in events.__all__} - {Event}
_WAYS = ("enters", "goes", "is", "returns", "stays")


def checked(event: Kind, people: Collection[str] = ()) -> Kind:
    """The event with each group of names as a tuple, or a `SallyanneError` that names the field.

    `people` are the names known so far, which matter only to a lone string with a comma in it.
    """
    for field, default, check in _plan(type(event)):  # type: ignore[arg-type]
        value = getattr(event, field)
        if value is default or (check is _name and type(value) is str and value.strip()):
            continue
        try:
            fixed = check(value, people)
        except SallyanneError as error:
            raise SallyanneError(f'"{field}" of {type(event).__name__}: {error}') from None
        if fixed is not value:
            event = replace(event, **{field: fixed})  # type: ignore[arg-type]
    return event


def names(value: Any, people: Collection[str] = ()) -> tuple[str, ...]:
    """A group of names as a tuple. A lone string is one name."""
    if isinstance(value, str):
        if "," in value and value not in people:
            raise SallyanneError(f"{value!r} is nobody's name. Give several names as a list.")
        return (_name(value, people),)
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise _wrong(value, "a list of names")
    group = tuple(value)
    for name in group:
        _name(name, people)
    return tuple(sorted(group)) if isinstance(value, set | frozenset) else group


def _wrong(value: object, wanted: str) -> SallyanneError:
    return SallyanneError(f"it is {repr(value)[:80]}. Give {wanted}.")


def _must(test: Callable[[Any], object], wanted: str) -> _Check:
    def check(value: Any, people: Collection[str]) -> object:
        if not test(value):
            raise _wrong(value, wanted)
        return value

    return check


def _name(value: Any, people: Collection[str]) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _wrong(value, "a name, as text that is not blank")
    return value


def _pairs(value: Any, people: Collection[str]) -> object:
    given = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given):
        raise _wrong(value, "a list of pairs of names")
    return tuple(names(pair, people) for pair in given)


def _content(value: Any, people: Collection[str]) -> object:
    if not isinstance(value, Place | SetState | Fact):
        raise _wrong(value, "a Place, a SetState or a Fact")
    return checked(value, people)


def _or_none(check: _Check) -> _Check:
    return lambda value, people: None if value is None else check(value, people)


_CHECKS: dict[str, _Check] = {
    **dict.fromkeys(("person", "thing", "container", "room", "topic", "state", "says"), _name),
    **dict.fromkeys(("secret", "distracted", "onlookers", "witnesses"), names),
    **dict.fromkeys(("to", "doubted_by", "illegible_to", "people"), names),
    **dict.fromkeys(
        ("on", "only", "inside", "value", "denies"),
        _must(lambda value: isinstance(value, bool), "True or False"),
    ),
    "line": _must(lambda value: type(value) is int and value >= 0, "a whole number from 0"),
    "how": _must(lambda value: value in _WAYS, f"one of {', '.join(_WAYS)}"),
    "text": _must(lambda value: isinstance(value, str), "text"),
    "noticed": _pairs,
    "content": _content,
}
_EXCEPTIONS = {(Fact, "value"): _or_none(_name), (Claim, "content"): _or_none(_content)}


@cache
def _plan(kind: type[Event]) -> list[tuple[str, object, _Check]]:
    if kind not in _KINDS:
        raise SallyanneError(f"{kind.__name__} is no kind of event. Use one of sallyanne.events.")
    return [
        (field.name, field.default, _EXCEPTIONS.get((kind, field.name)) or _CHECKS[field.name])
        for field in fields(kind)
    ]
