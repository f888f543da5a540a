"""What stories leave unsaid, and what benchmarks disagree on, as data."""

from dataclasses import dataclass, replace
from typing import Literal

from sallyanne.errors import SallyanneError

_VISIBLE = "on lit broken clean wet peeled painted red green blue yellow"


@dataclass(frozen=True, slots=True)
class Rules:
    """What people perceive and whom they trust."""

    name: str
    see_inside: bool = False
    """Whether every container shows its contents, or only the open and transparent ones."""
    trust: Literal["eyes", "wary", "later-leaver", "always"] = "eyes"
    """When a hearer believes a claim.

    - wary: unless they can see otherwise, or it is merely what they took the speaker to believe
      before a change that they saw.
    - eyes: as wary, and not if they saw otherwise and have stayed with the thing, awake, or spied
      on it. For a topic, the speaker must have stayed too. A true claim is still believed.
    - later-leaver: if the speaker left the latest scene after them, or they were not in it. Claims
      reach (hearer,) and (hearer, speaker) on that condition, and (speaker, hearer) always.
    """
    broadcast: bool = False
    """Whether what is said aloud reaches everyone, or only the speaker's room."""
    visible: tuple[str, ...] = tuple(_VISIBLE.split())
    """The states that show whenever their thing does, beside `open` and `transparent`."""
    hearsay: bool = True
    """Whether a speaker with nothing else to go by means what they say, and what the story never
    shows is as its speakers believe, or as its label says."""
    known_start: bool = True
    """Whether those who were there all along knew how a fact began, once someone changes it."""
    roll_call: bool = True
    """Whether someone whom the story left out of a room's company was there unnoticed."""
    lasting: bool = True
    """Whether a missed arrival or exit stays unnoticed, or the lapse is over at once."""


EVERYDAY = Rules("everyday")
_LITERAL = Rules("", trust="wary", hearsay=False, known_start=False, roll_call=False)
PRESETS = {
    rules.name: rules
    for rules in (
        EVERYDAY,
        replace(_LITERAL, name="tomi", see_inside=True),
        replace(_LITERAL, name="hitom", see_inside=True, trust="later-leaver", broadcast=True),
        replace(_LITERAL, name="exploretom", trust="always", visible=(), lasting=False),
    )
}
FIRST_EVERYDAY = replace(_LITERAL, name="everyday-1", visible=(), lasting=False)
"""`everyday` as first released. Generators label by it, so that a seed keeps its labels."""


def preset(rules: str | Rules) -> Rules:
    """The rules of that name."""
    if isinstance(rules, Rules):
        return rules
    if rules == FIRST_EVERYDAY.name:
        return FIRST_EVERYDAY
    if rules not in PRESETS:
        raise SallyanneError(f"There are no rules called {rules!r}. Use {', '.join(PRESETS)}.")
    return PRESETS[rules]
