"""The messages that every kind of log is made into."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from sallyanne.english.sentences import tidy
from sallyanne.english.words import GRAMMAR

Record = dict[str, Any]
_CHAT = "#chat"


def speech(name: str, content: str) -> Record:
    return {"role": "user", "name": tidy(name), "content": content}


def narration(content: str) -> Record:
    return {"role": "system", "name": "Narrator", "content": content}


def notice(*, joins: Iterable[str] = (), leaves: Iterable[str] = ()) -> Record:
    return {"set": {"joins": [*map(tidy, joins)], "leaves": [*map(tidy, leaves)]}}


def listed_in(text: str) -> list[str]:
    return [name for name in re.split(r",? (?:and|&) |, ", text) if name.strip()]


def is_name(text: str) -> bool:
    words = text.split()
    return 0 < len(words) < 5 and all(w[0].isupper() and w.lower() not in GRAMMAR for w in words)


def _were_there(records: list[Record]) -> dict[str, bool]:
    """For each person, whether they were there before the log first has word of them."""
    found: dict[str, bool] = {}
    for record in records:
        if change := record.get("set"):
            found |= {name: False for name in change["joins"] if name not in found}
            found |= {name: True for name in change["leaves"] if name not in found}
        elif record["role"] == "user":
            found.setdefault(record["name"], True)
    return found


def in_meeting(records: list[Record], cast: Collection[str]) -> list[Record]:
    """Someone in the cast who joins later is not there at the start."""
    late = [name for name, was in _were_there(records).items() if name in cast and not was]
    return [notice(leaves=late), *records] if late else records


def in_group(records: list[Record], cast: Collection[str]) -> list[Record]:
    """A messaging app delivers to every member, whether or not they have said goodbye.

    A record with no words only shows that its author is a member.
    """
    everyone = dict.fromkeys(cast, True) | _were_there(records)
    members, found = list[str](), list[Record]()

    def change(joins: list[str], leaves: list[str]) -> None:
        members[:] = [name for name in dict.fromkeys(members + joins) if name not in leaves]
        found.append({"set": {"joins": joins, "leaves": leaves, "channels": {_CHAT: [*members]}}})

    first = [name for name, was in everyone.items() if was]
    change(first, [name for name in cast if not everyone[name]])
    for record in records:
        if "set" in record:
            change(**record["set"])
        elif record["content"].strip():
            if record["name"] not in members:
                change([record["name"]], [])
            found.append(record | {"witnesses": _CHAT})
    return found


class Roster:
    """The name for each account. Two accounts of one name are two people."""

    def __init__(self) -> None:
        self._names: dict[object, str] = {}
        self._taken: set[str] = set()

    def name(self, account: object, name: object = None) -> str:
        if account not in self._names:
            wanted = tidy(str(name or "")) or str(account)
            self._names[account] = f"{wanted} ({account})" if wanted in self._taken else wanted
            self._taken.add(wanted)
        return self._names[account]
