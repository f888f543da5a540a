"""The names of one story: how each is spelled, and whether it is a person, a room or a thing."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from sallyanne.english import words
from sallyanne.errors import UnreadableError
from sallyanne.minds.events import Event, Fact

Kind = Literal["person", "room", "thing"]


class Names:
    """Spellings that differ only in case, underscores or a dropped adjective are one name."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}
        self._kinds: dict[str, Kind] = {}
        self._endings: dict[str, list[str]] = {}
        self._titled: dict[str, list[str]] = {}
        """For "ruth" and for "grandma", the keys like "grandma ruth"."""

    @classmethod
    def of(cls, people: Iterable[str], rooms: Iterable[str], things: Iterable[str]) -> "Names":
        """Names that stand as they are. One that is in two groups counts in the first."""
        names = cls()
        groups: dict[Kind, Iterable[str]] = {"person": people, "room": rooms, "thing": things}
        for kind, group in groups.items():
            for name in filter(None, group):
                if names.learn(name, kind) != name and kind == "person":
                    names._kinds[name] = kind  # "user_1" and "user-1" are two people.
        return names

    def __contains__(self, spelling: str) -> bool:
        return spelling in self._kinds

    def add(self, name: str, kind: Kind) -> str:
        """Learn a name, unless it is known already, and return the story's spelling of it."""
        known = self._spellings.get(words.key(name))
        if known is None and kind == "thing":
            # "The box" after "the red box" is that box.
            longer = [full for full in self._longer(name) if self._kinds[full] == kind]
            known = longer[0] if len(longer) == 1 else None
        if known is None and kind == "person":
            known = self._by_title(words.key(name))
        return known or self.learn(name, kind)

    def respelled(self, event: Event) -> Event:
        """The event, with the story's spelling of each thing."""
        if isinstance(event, Fact):
            return event
        given = {role: getattr(event, role, None) for role in ("thing", "container")}
        new: dict[str, Any] = {
            role: self.add(name, "thing") for role, name in given.items() if name
        }
        if content := getattr(event, "content", None):
            new["content"] = self.respelled(content)
        return replace(event, **new)

    def _by_title(self, key: str) -> str | None:
        """ "Grandma Ruth" is also "Ruth" and "Grandma", unless that could be someone else."""
        title, _, rest = key.partition(" ")
        if rest and title in words.TITLES:
            found = [self._spellings[rest]] if rest in self._spellings else []
            found = [n for n in found if self._kinds[n] == "person" and words.key(n) == rest]
            found = [] if rest in self._titled else found
            for short in (title, rest):
                self._titled.setdefault(short, []).append(key)
        else:
            found = [self._spellings[full] for full in self._titled.get(key, ())]
        if len(found) != 1:
            return None
        self._spellings[key] = found[0]
        return found[0]

    def spelling(self, name: str) -> str | None:
        return self._spellings.get(words.key(name))

    def kind(self, name: str) -> Kind | None:
        return self._kinds.get(name) or self._kinds.get(self._spellings.get(words.key(name), ""))

    def all(self, kind: Kind) -> list[str]:
        return [name for name, its_kind in self._kinds.items() if its_kind == kind]

    def find(self, name: str, kind: Kind | None = None) -> str:
        """The story's spelling of a name from a question."""
        exact = name if name in self._kinds else self._spellings.get(words.key(name))
        if exact and kind in (None, self._kinds[exact]):
            return exact
        found = [] if exact else self._longer(name)
        found = [full for full in found if kind in (None, self._kinds[full])]
        if len(found) == 1:
            return found[0]
        if found:
            raise UnreadableError(f"{name!r} could be {' or '.join(found)}. Say which.")
        raise UnreadableError(self._unknown(name, kind))

    def _unknown(self, name: str, kind: Kind | None) -> str:
        from difflib import get_close_matches

        known = {
            key: full for key, full in self._spellings.items() if kind in (None, self.kind(key))
        }
        missing = f"The story has no {kind or 'person or thing'} called {name!r}."
        if close := get_close_matches(words.key(name), known, n=1):
            return f"{missing} Did you mean {known[close[0]]!r}?"
        some = sorted(known.values())
        more = ", ..." if some[8:] else "."
        return f"{missing} It has {', '.join(some[:8])}{more}" if some else missing

    def _longer(self, name: str) -> list[str]:
        return self._endings.get(words.key(name), [])

    def learn(self, name: str, kind: Kind) -> str:
        """Learn a name as it stands, and return the story's spelling of it."""
        if words.key(name) not in self._spellings:
            self._spellings[words.key(name)] = name
            self._kinds[name] = kind
            parts = name.split()
            for start in range(1, len(parts)):
                self._endings.setdefault(words.key(" ".join(parts[start:])), []).append(name)
        return self._spellings[words.key(name)]
