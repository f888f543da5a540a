"""Who believes what, to any depth, with the line that each belief rests on."""

from sallyanne.answers import Answer
from sallyanne.errors import SallyanneError
from sallyanne.minds import events
from sallyanne.minds.rules import Rules
from sallyanne.stories.story import Story, load, read

__all__ = ["Answer", "Rules", "SallyanneError", "Story", "events", "load", "read"]
__version__ = "0.1.0"
