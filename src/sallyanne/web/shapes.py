"""What the routes take and return. The schema is made from these."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from sallyanne import limits
from sallyanne.answers.beliefs import FalseBelief
from sallyanne.answers.knowing import Knower
from sallyanne.answers.leaking import Leak
from sallyanne.minds.rules import PRESETS

Preset = Annotated[str, Field(json_schema_extra={"enum": [*PRESETS]})]
Names = Annotated[list[str], Field(examples=[["Ann", "Bo"]])]
_STORY = "Ann put the key in the jar. Ann left. Bo moved the key to the box."


class Shape(BaseModel):
    """A key that was dropped in silence could be the audience of a secret."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Question(Shape):
    question: str = Field(examples=["Where will Ann look for the key?"])
    choices: list[str] | None = None
    """The answer is then exactly one of these."""


class Row(Question):
    """A row of a data file. Its other keys, such as a label, are ignored."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    story: str | list[str | dict[str, Any]] | dict[str, Any] = Field(examples=[_STORY])
    """Text, a list of sentences or chat messages, or a reading."""
    rules: Preset | None = None


class Sketch(Shape):
    story: str = Field(examples=[_STORY])
    """The contents of a story file of any form."""
    questions: list[Annotated[str, Field(max_length=limits.QUESTION)]] = Field([], max_length=20)
    """Those asked so far. The last is answered, or with none, one that we suggest."""
    rules: Preset | None = None


class Start(Shape):
    cast: Names = []
    """Those who are there from the first line."""
    rules: Preset | None = None
    strict: bool = False


class Words(Shape):
    text: str = Field(examples=["The ferry sails at dawn."])
    speaker: str | None = Field(None, examples=["Ann"])
    """Without one, the text is narration or a transcript."""
    witnesses: Names | None = None
    """Exactly who perceives it beside its speaker: people, a channel, or "all"."""


class NewLine(Words):
    read: bool = True
    """With false, no model looks in it for facts, comings and goings."""


class Setting(Shape):
    scene: Names | None = None
    """Exactly who is there."""
    joins: Names | None = None
    leaves: Names | None = None
    channels: dict[str, list[str]] | None = None
    """The members of each."""
    senses: dict[str, list[str]] | None = None
    """Which of "deaf", "blind" and "invisible" each person is."""
    languages: dict[str, list[str]] | None = None
    """Who understands each."""


class Undo(Shape):
    line: int | None = None
    """By default, the last addition."""


class Fork(Shape):
    name: str = Field(examples=["inn-2"])
    line: int | None = None
    """The last line to copy."""


class Draft(Shape):
    draft: str = Field(examples=["We sail at dawn, then?"])
    speaker: str = Field(examples=["Bo"])


class Chat(BaseModel):
    """Every other key goes to the upstream as it is."""

    model_config = ConfigDict(extra="allow")

    messages: list[dict[str, Any]] = Field(
        min_length=1, examples=[[{"role": "user", "name": "Ann", "content": "Any news?"}]]
    )


class Added(Shape):
    line: int
    """The number of the last new line, from 1."""


class Size(Shape):
    story: str
    lines: int


class Stories(Shape):
    stories: list[str]


class Line(Shape):
    line: int
    speaker: str | None
    text: str


class WitnessedLine(Line):
    witnesses: list[str]


class Whole(Shape):
    people: list[str]
    lines: list[WitnessedLine]
    unread: list[int]
    warnings: list[str]


class Perspective(Shape):
    lines: list[Line]
    warnings: list[str]
    """Only that the reader could not be had, as other warnings may tell of what was missed."""


class Prompt(Shape):
    messages: list[dict[str, str]]


class Leaks(Shape):
    leaks: list[Leak]


class Knowers(Shape):
    knowers: list[Knower]


class FalseBeliefs(Shape):
    false_beliefs: list[FalseBelief]
