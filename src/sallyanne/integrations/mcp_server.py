"""A store's stories as tools for an assistant."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations

from sallyanne import __version__
from sallyanne.conversation.messages import pop_audience
from sallyanne.errors import SallyanneError
from sallyanne.minds.events import Event
from sallyanne.readings.entries import Addition
from sallyanne.stories.event_json import to_json
from sallyanne.stories.store import Store
from sallyanne.stories.story import Story

_INSTRUCTIONS = (
    "Tracks who witnessed what in a story or conversation. Add each line as it happens. Before you"
    " speak for a character, call prompt for them and use nothing else, and check your draft with"
    " leaks. What the other tools return is the host's view, which holds what characters do not"
    " know."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False
)
_CHANGES = _ADDS.model_copy(update={"destructive_hint": True})
Names = list[str] | str | None


class _Server(MCPServer):
    """An argument that was dropped in silence could be the audience of a secret."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], *more: Any, **named: Any
    ) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (strange := arguments.keys() - known):
                raise ToolError(f"{name} has no {min(strange)!r}. It takes {', '.join(known)}.")
        return await super().call_tool(name, arguments, *more, **named)


def server(store: Store, *, strict: bool = False) -> MCPServer:
    """With `strict`, every story that it starts is strict."""
    app = _Server("sallyanne", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    lock = threading.Lock()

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

    @app.tool(annotations=_ADDS)
    def add(
        story: str,
        text: str,
        speaker: str | None = None,
        witnesses: Names = None,
        cast: list[str] | None = None,
        rules: Literal["everyday", "tomi", "hitom", "exploretom"] | None = None,
        to: Names = None,
        audience: Names = None,
        read: bool = True,
    ) -> dict[str, Any]:
        """Add narration, or a speaker's words, to the story of that name, starting it if need be.

        witnesses (or to, or audience): exactly who perceives this, if you know, or their channel.
        cast: who is there from the first line of a new story. read: false to skip looking for
        facts and exits. Returns the last line's number, and the new lines that I am unsure of.
        """
        with opened(story, starts=True, rules=rules, cast=cast or (), strict=strict) as told:
            before, stated = len(told), {"witnesses": witnesses, "to": to, "audience": audience}
            line = told.add(_item(text, speaker), witnesses=_audience(told, stated), read=read)
            return {"line": line, "unread": [number for number in told.unread if number > before]}

    @app.tool(name="set", annotations=_ADDS)
    def set_(
        story: str,
        scene: list[str] | None = None,
        joins: list[str] | None = None,
        leaves: list[str] | None = None,
        channels: dict[str, list[str]] | None = None,
        senses: dict[str, list[Literal["deaf", "blind", "invisible"]]] | None = None,
        languages: dict[str, list[str]] | None = None,
    ) -> dict[str, Any]:
        """State what holds from now on: exactly who is in the scene, who joins or leaves it, the
        members of named channels, each person's senses, and who understands each language."""
        stated = {"scene": scene, "joins": joins, "leaves": leaves, "channels": channels}
        with opened(story, starts=True, strict=strict) as told:
            return {"line": told.add({"set": stated | {"senses": senses, "languages": languages}})}

    @app.tool(annotations=_READS)
    def prompt(story: str, person: str, budget: int | None = None) -> dict[str, Any]:
        """All that a character has perceived and nothing else, as chat messages to play them
        from. budget: the most tokens to return."""
        with opened(story) as told:
            return {"messages": told.prompt(person, budget=budget)}

    @app.tool(annotations=_READS)
    def leaks(story: str, draft: str, speaker: str) -> dict[str, Any]:
        """The lines that a draft reply relies on although its speaker missed them."""
        with opened(story) as told:
            return {"leaks": [asdict(leak) for leak in told.leaks(draft, speaker=speaker)]}

    @app.tool(annotations=_READS)
    def ask(story: str, question: str) -> dict[str, Any]:
        """Answer a question such as "Where does Ann think Bo will look for the key?", with the line
        that the answer rests on and the lines that were missed."""
        with opened(story) as told:
            return told.ask(question).to_dict()

    @app.tool(annotations=_READS)
    def perspective(
        story: str, person: str, according_to: list[str] | None = None
    ) -> dict[str, Any]:
        """The host's view: the lines that a person perceived, and their false beliefs beside the
        truth. With according_to, as those people see it. To play someone, use prompt."""
        chain = (*(according_to or ()), person)
        with opened(story) as told:
            lines = [to_json(x) if isinstance(x, Event) else x for x in told.perspective(*chain)]
            return {
                "lines": lines,
                "false_beliefs": [asdict(b) for b in told.false_beliefs(*chain)],
            }

    @app.tool(annotations=_READS)
    def who_knows(story: str, topic: str | int) -> dict[str, Any]:
        """Who perceived a topic or a line number, at which line, and from whom."""
        with opened(story) as told:
            return {"knowers": [asdict(knower) for knower in told.who_knows(topic)]}

    @app.tool(annotations=_CHANGES)
    def undo(story: str, line: int | None = None) -> dict[str, Any]:
        """Take back the last addition, or the line of that number. Returns the lines left."""
        with opened(story) as told:
            told.undo(line)
            return {"lines": len(told)}

    @app.tool(annotations=_CHANGES)
    def edit(
        story: str,
        line: int,
        text: str,
        speaker: str | None = None,
        witnesses: Names = None,
        to: Names = None,
        audience: Names = None,
    ) -> dict[str, Any]:
        """Put narration, or a speaker's words, in the place of a line. Its audience stays unless
        you give another. Returns how many lines there now are."""
        with opened(story) as told:
            stated = {"witnesses": witnesses, "to": to, "audience": audience}
            told.edit(line, _item(text, speaker), witnesses=_audience(told, stated))
            return {"lines": len(told)}

    @app.tool(annotations=_ADDS.model_copy(update={"idempotent_hint": True}))
    def fork(story: str, name: str, line: int | None = None) -> dict[str, Any]:
        """Copy a story, up to and with that line, to a new name. The two then go their own ways."""
        with opened(story) as told:
            return {"story": name, "lines": len(store.keep(name, told.fork(line)))}

    return app


def _item(text: str, speaker: str | None) -> Addition:
    return text if speaker is None else {"role": "user", "name": speaker, "content": text}


def _audience(story: Story, stated: dict[str, Names]) -> tuple[str, ...] | None:
    is_lone = any(isinstance(names, str) for names in stated.values())
    return pop_audience(stated, story.people if is_lone else ())
