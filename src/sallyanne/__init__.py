"""Who believes what, to any depth, with the line that each belief rests on."""

from sallyanne.answers import Answer
from sallyanne.errors import SallyanneError
from sallyanne.minds import events
from sallyanne.minds.rules import Rules
from sallyanne.story import Story, read

__all__ = ["Answer", "Rules", "SallyanneError", "Story", "events", "read"]
__version__ = "0.1.0"
