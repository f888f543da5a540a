"""A store's stories as tools for an assistant."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from sallyanne import __version__
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Event
from sallyanne.stories.event_json import to_json
from sallyanne.stories.store import Store
from sallyanne.stories.story import Story

_INSTRUCTIONS = (
    "Tracks who witnessed what in a story or conversation. Add each line as it happens. Before you"
    " speak for a character, get their perspective and use nothing else."
)


def server(store: Store) -> MCPServer:
    app = MCPServer(
        "sallyanne", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    reads, lock = ToolAnnotations(read_only_hint=True), threading.Lock()

    @contextmanager
    def opened(name: str, *, starts: bool = False, **settings: Any) -> Iterator[Story]:
        try:
            with lock:  # Tools run in threads, and a story serves one at a time.
                if not starts and name not in (names := store.names()):
                    raise SallyanneError(
                        f"There is no story {name!r}. Add to it first, or use one of {names[:20]}."
                    )
                yield store.story(name, **settings)
        except SallyanneError as error:  # Only a ToolError's text reaches the client.
            raise ToolError(str(error)) from None

    @app.tool()
    def add(
        story: str,
        text: str,
        speaker: str | None = None,
        witnesses: list[str] | None = None,
        cast: list[str] | None = None,
        rules: Literal["everyday", "tomi", "hitom", "exploretom"] | None = None,
    ) -> dict[str, Any]:
        """Add narration, or a speaker's words, to the story of that name, starting it if need be.

        witnesses: exactly who perceives this, if you know. cast: who is there from the first line
        of a new story. Returns the last line's number, and the new lines that I am unsure of.
        """
        with opened(story, starts=True, rules=rules, cast=cast or ()) as told:
            before = len(told)
            item = text if speaker is None else {"role": "user", "name": speaker, "content": text}
            line = told.add(item, witnesses=witnesses)
            return {"line": line, "unread": [number for number in told.unread if number > before]}

    @app.tool(annotations=reads)
    def ask(story: str, question: str) -> dict[str, Any]:
        """Answer a question such as "Where does Ann think Bo will look for the key?", with the line
        that the answer rests on and the lines that were missed."""
        with opened(story) as told:
            return told.ask(question).to_dict()

    @app.tool(annotations=reads)
    def perspective(
        story: str, person: str, according_to: list[str] | None = None
    ) -> dict[str, Any]:
        """The lines that a person perceived, and their beliefs that are false. With according_to,
        as those people see it."""
        chain = (*(according_to or ()), person)
        with opened(story) as told:
            lines = [to_json(x) if isinstance(x, Event) else x for x in told.perspective(*chain)]
            return {
                "lines": lines,
                "false_beliefs": [asdict(b) for b in told.false_beliefs(*chain)],
            }

    @app.tool(annotations=reads)
    def who_knows(story: str, topic: str | int) -> dict[str, Any]:
        """Who perceived a topic or a line number, at which line, and from whom."""
        with opened(story) as told:
            return {"knowers": [asdict(knower) for knower in told.who_knows(topic)]}

    @app.tool()
    def undo(story: str, line: int | None = None) -> dict[str, Any]:
        """Take back the last addition, or the line of that number. Returns the lines left."""
        with opened(story) as told:
            told.undo(line)
            return {"lines": len(told)}

    return app
