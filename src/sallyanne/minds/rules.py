"""The assumptions on which benchmarks disagree, as data."""

from dataclasses import dataclass
from typing import Literal

from sallyanne.errors import SallyanneError


@dataclass(frozen=True, slots=True)
class Rules:
    """What people perceive and whom they trust."""

    name: str
    see_inside: bool = False
    """Whether every container shows its contents, or only the open and transparent ones."""
    trust: Literal["wary", "later-leaver", "always"] = "wary"
    """When a hearer believes a claim. `docs/meaning.md` defines each."""
    broadcast: bool = False
    """Whether what is said aloud reaches everyone, or only the speaker's room."""


EVERYDAY = Rules("everyday")
PRESETS = {
    rules.name: rules
    for rules in (
        EVERYDAY,
        Rules("tomi", see_inside=True),
        Rules("hitom", see_inside=True, trust="later-leaver", broadcast=True),
        Rules("exploretom", trust="always"),
    )
}


def preset(rules: str | Rules) -> Rules:
    """The rules of that name."""
    if isinstance(rules, Rules):
        return rules
    if rules not in PRESETS:
        raise SallyanneError(f"There are no rules called {rules!r}. Use {', '.join(PRESETS)}.")
    return PRESETS[rules]
