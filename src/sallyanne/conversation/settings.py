"""What a host states once, to hold for the lines that follow."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from sallyanne.conversation.messages import people
from sallyanne.english.words import listed
from sallyanne.errors import SallyanneError

SENSES = ("deaf", "blind", "invisible")
Groups = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Setting:
    scene: tuple[str, ...] | None = None
    """Exactly who is there."""
    joins: tuple[str, ...] = ()
    leaves: tuple[str, ...] = ()
    channels: Groups = field(default_factory=dict)
    """The members of each."""
    senses: Groups = field(default_factory=dict)
    """For each person, which of `SENSES` they are."""
    languages: Groups = field(default_factory=dict)
    """Those who understand each."""

    def people(self) -> Iterator[str]:
        yield from (*(self.scene or ()), *self.joins, *self.leaves, *self.senses)
        for group in (*self.channels.values(), *self.languages.values()):
            yield from group

    def to_json(self) -> dict[str, Any]:
        values = asdict(self).items()
        return {key: value for key, value in values if value or (key, value) == ("scene", ())}

    def presence(self) -> str:
        """Who comes and goes, in words."""
        said = [f"{name} comes in." for name in self.joins] + [f"{n} leaves." for n in self.leaves]
        if self.scene is not None:
            verb = "are" if self.scene[1:] else "is"
            said.insert(0, f"{listed(self.scene) or 'Nobody'} {verb} here, and nobody else.")
        return " ".join(said)

    def __str__(self) -> str:
        said = [self.presence()]
        said += [f"In {name}: {listed(who) or 'nobody'}." for name, who in self.channels.items()]
        said += [f"{name} is {listed(how) or 'as usual'}." for name, how in self.senses.items()]
        said += [f"{n} is known to {listed(who) or 'nobody'}." for n, who in self.languages.items()]
        return f"({' '.join(filter(None, said))})"


def setting_of(data: object, known: Container[str] = ()) -> Setting:
    keys = [each.name for each in fields(Setting)]
    given = {k: v for k, v in data.items() if v is not None} if isinstance(data, Mapping) else {}
    if not given or given.keys() - keys:
        raise SallyanneError(
            f'"set" takes one or more of {", ".join(keys)}, as in {{"scene": ["Ann", "Bo"]}}.'
        )
    values: dict[str, Any] = {}
    for key, value in given.items():
        if key in ("scene", "joins", "leaves"):
            values[key] = people(value, f'"{key}"', known)
        elif isinstance(value, Mapping):
            values[key] = {
                people([name], f'A key of "{key}"')[0]: people(each, f'"{name}" in "{key}"', known)
                for name, each in value.items()
            }
        else:
            raise SallyanneError(f'"{key}" maps names to lists, as in {{"wolves": ["Ann", "Bo"]}}.')
    for senses in values.get("senses", {}).values():
        if strange := [sense for sense in senses if sense not in SENSES]:
            raise SallyanneError(f"There is no sense {strange[0]!r}. Use {', '.join(SENSES)}.")
    return Setting(**values)
