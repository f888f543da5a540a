"""Who believes what, to any depth, with the line that each belief rests on."""

from importlib import import_module
from typing import TYPE_CHECKING

from sallyanne.answers.reply import Answer
from sallyanne.errors import SallyanneError
from sallyanne.minds import events
from sallyanne.minds.rules import Rules
from sallyanne.stories.story import Story, read

if TYPE_CHECKING:
    from sallyanne.stories.opening import load
    from sallyanne.stories.store import Store
    from sallyanne.web.page import view

__all__ = ["Answer", "Rules", "SallyanneError", "Store", "Story", "events", "load", "read", "view"]
__version__ = "0.1.0"
_LATE = {
    "Store": "sallyanne.stories.store",
    "load": "sallyanne.stories.opening",
    "view": "sallyanne.web.page",
}


def __getattr__(name: str) -> object:
    """These load on first use, so that the command starts quickly."""
    if name not in _LATE:
        raise AttributeError(f"module 'sallyanne' has no attribute {name!r}")
    return getattr(import_module(_LATE[name]), name)
