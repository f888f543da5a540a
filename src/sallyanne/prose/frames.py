"""What the tagger finds in one sentence. `phrasings/README.md` says what each label means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Register = Literal["story", "question", "speech"]

# The network's outputs are in these orders. The first of each but the flags means "none".
KINDS = (
    *("", "enter", "back", "go", "here", "away", "sleep", "wake"),
    *("put", "carry", "take", "be", "see", "read", "look", "shut", "blind", "label", "state"),
    *("say", "call", "reveal", "think", "watch", "spy", "miss", "busy", "sneak"),
    *("where", "room", "inside", "atop", "how", "company", "know", "knowers", "missed"),
    *("first", "now", "before", "after"),
    *("unlettered", "distrust", "odd", "right", "wrong", "doer", "moved"),
)
ROLES = ("", "who", "what", "in", "on", "to", "from", "at", "says", "is")
FLAGS = ("early", "late", "said", "thought", "hidden")
SORTS = ("", "woman", "man", "person", "group", "thing", "surface", "room", "state")
PEOPLE = ("woman", "man", "person", "group")
LONGEST_MENTION = 8
PRONOUNS = {
    word: meaning
    for meaning, forms in {
        "she": "she her herself hers shes",
        "he": "he him his himself hes",
        "they": "they them their themselves both",
        "it": "it its itself this that one ones there",
        "I": "i me my myself im",
        "we": "we us our ourselves",
        "you": "you your yourself u",
    }.items()
    for word in forms.split()
}

WORD = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*|\S")


@dataclass(frozen=True, slots=True)
class Mention:
    """A noun phrase or a pronoun."""

    text: str
    sort: str
    position: int = 0
    determiner: str = ""
    """What came before the text: "the", "a", "her", "Ann's", or nothing."""
    same_as: "Mention | None" = None
    """Another mention in the sentence of the same person or thing."""
    joined: bool = False
    """Whether it is part of a list, as in "Ann and Bob"."""
    quoted: bool = False
    lean: float = 0.0
    """From -1 for surely a man to 1 for surely a woman."""

    @property
    def is_person(self) -> bool:
        return self.sort in PEOPLE

    @property
    def is_pronoun(self) -> bool:
        return self.text.lower() in PRONOUNS


@dataclass(frozen=True, slots=True)
class Frame:
    """One event, or one part of a question, before we know whom its pronouns mean."""

    kind: str
    roles: Mapping[str, tuple[Mention, ...]] = field(default_factory=dict)
    flags: frozenset[str] = frozenset()
    word: str = ""
    position: int = 0

    def all(self, role: str) -> tuple[Mention, ...]:
        return self.roles.get(role, ())

    def one(self, *roles: str) -> Mention | None:
        """The filler of the first of these roles that has one."""
        return next((self.roles[role][0] for role in roles if role in self.roles), None)


@dataclass(frozen=True, slots=True)
class Tagged:
    frames: tuple[Frame, ...] = ()
    """In the order of the sentence."""
    mentions: tuple[Mention, ...] = ()
    confidence: float = 1.0
    """The probability of the least certain decision."""
    text: str = ""

    @property
    def has_quote(self) -> bool:
        return '"' in self.text or bool(re.search(r"(^|\s)'\w[^']{0,500}[,.!?]'", self.text))
