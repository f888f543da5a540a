"""The routes under `/v1/stories`: a store's stories, for hosts in any language."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated
from weakref import WeakValueDictionary

from fastapi import APIRouter, Depends, HTTPException, Path, Query
from fastapi.concurrency import run_in_threadpool

from sallyanne.answers.perspective import perspective as perceived
from sallyanne.answers.reply import Answer
from sallyanne.english.writer import write_event
from sallyanne.errors import OFFLINE
from sallyanne.minds.events import Event
from sallyanne.readings.entries import Addition, entries, message
from sallyanne.readings.perceiving import Parts
from sallyanne.stories.store import Store
from sallyanne.stories.story import Story, reading_of
from sallyanne.web import shapes
from sallyanne.web.committing import Committer
from sallyanne.web.replies import Json

Name = Annotated[str, Path(examples=["inn"])]
Person = Annotated[str, Query(alias="as", examples=["Bo"])]
Chain = Annotated[
    list[str],
    Query(alias="as", description="Twice: the second's, as the first sees it.", examples=[["Bo"]]),
]


def routes(store: Store, *, strict: bool) -> APIRouter:
    """With `strict`, every story that they start is strict."""
    turns, committer = WeakValueDictionary[str, asyncio.Lock](), Committer(store)

    async def turn(name: Name) -> AsyncIterator[None]:
        """A story serves one request at a time. Those that wait for it hold no thread."""
        async with turns.setdefault(name, asyncio.Lock()):
            yield

    def found(name: str) -> Story:
        if name not in store.names():
            raise HTTPException(404, f"There is no story {name!r}. Add a line to it first.")
        return store.story(name, strict=strict)

    def keep(name: str, story: Story) -> shapes.Size:
        if name in store.names():
            raise HTTPException(409, f"There is a story {name!r}. Delete it, or use another name.")
        return shapes.Size(story=name, lines=len(store.keep(name, story)))

    every = APIRouter(prefix="/v1/stories")
    one = APIRouter(prefix="/{name}", dependencies=[Depends(turn, scope="function")])

    @every.get("")
    def list_stories() -> shapes.Stories:
        return shapes.Stories(stories=store.names())

    @every.post("/{name}/lines", response_model=shapes.Added)
    async def add(name: Name, body: shapes.NewLine) -> Json:
        """Add a line, starting the story if need be. It is on the disk before the reply is sent."""
        item = _item(body)

        def write(*, has_turn: bool = False) -> int | None:
            entries(item, body.witnesses)  # A refused line is to start no story.
            story = store.story(name, strict=strict)
            # To add only writes, and so waits for no reading, unless a language model reads.
            if has_turn or story.reader != "llm":
                return story.add(item, witnesses=body.witnesses, read=body.read)
            return None

        if (line := await committer.commit(write)) is None:
            async with asynccontextmanager(turn)(name):
                line = await run_in_threadpool(write, has_turn=True)
        return Json({"line": line})

    @one.put("", status_code=201)
    def start(name: Name, body: shapes.Start) -> shapes.Size:
        """Start a story that needs a cast or other rules. Any other starts with its first line."""
        rules = body.rules or "everyday"
        return keep(name, Story(rules=rules, cast=body.cast, strict=strict or body.strict))

    @one.get("")
    def whole(name: Name) -> shapes.Whole:
        """The host's view: every line, with those who perceived some part of it."""
        reading = reading_of(found(name))
        parts = Parts(reading)
        lines = [
            shapes.WitnessedLine(
                line=number,
                speaker=entry.speaker,
                text=entry.text if entry.message else reading.text(number),
                witnesses=list(parts.witnesses(number)),
            )
            for number, entry in enumerate(reading.entries, 1)
        ]
        people, unread = list(reading.people), list(reading.unread)
        return shapes.Whole(people=people, lines=lines, unread=unread, warnings=reading.notes)

    @one.delete("", status_code=204)
    def delete(name: Name) -> None:
        if name not in store.names():
            found(name)
        store.delete(name)

    @one.put("/lines/{line}")
    def edit(name: Name, line: int, body: shapes.Words) -> shapes.Size:
        """Put other words in a line's place. Its audience stays unless another is given."""
        (story := found(name)).edit(line, _item(body), witnesses=body.witnesses)
        return shapes.Size(story=name, lines=len(story))

    @one.post("/set")
    def state(name: Name, body: shapes.Setting) -> shapes.Added:
        """State what holds from now on, in a line that nobody perceives."""
        entries(item := {"set": body.model_dump()})
        return shapes.Added(line=store.story(name, strict=strict).add(item))

    @one.post("/undo")
    def undo(name: Name, body: shapes.Undo | None = None) -> shapes.Size:
        """Take back the last addition, or one line. Later lines move up."""
        (story := found(name)).undo(body.line if body else None)
        return shapes.Size(story=name, lines=len(story))

    @one.post("/fork", status_code=201)
    def fork(name: Name, body: shapes.Fork) -> shapes.Size:
        """Copy the story to a new name. The two then go their own ways."""
        return keep(body.name, found(name).fork(body.line))

    @one.post("/ask", response_model=Answer)
    def ask(name: Name, body: shapes.Question) -> Json:
        return Json(found(name).ask(body.question, choices=body.choices).to_dict())

    @one.get("/perspective")
    def perspective(name: Name, chain: Chain) -> shapes.Perspective:
        """The lines, or the parts of them, that a person perceived."""
        reading = reading_of(found(name))
        return shapes.Perspective(
            lines=[_line(n, item, reading.people) for n, item in perceived(reading, chain)],
            warnings=[note for note in reading.notes if note.startswith(OFFLINE)],
        )

    @one.get("/prompt")
    def prompt(name: Name, person: Person, budget: int | None = None) -> shapes.Prompt:
        """A perspective as messages for a model that is to play them, in `budget` tokens."""
        return shapes.Prompt(messages=found(name).prompt(person, budget=budget))

    @one.post("/leaks")
    def leaks(name: Name, body: shapes.Draft) -> shapes.Leaks:
        """The lines that a draft reply relies on although its speaker missed them."""
        return shapes.Leaks(leaks=found(name).leaks(body.draft, speaker=body.speaker))

    @one.get("/who-knows")
    def who_knows(name: Name, topic: str | None = None, line: int | None = None) -> shapes.Knowers:
        """Who perceived a topic or a line, and from whom they first had it."""
        if (topic is None) == (line is None):
            raise HTTPException(422, "Give one of the two, as in ?topic=the+ferry or ?line=3.")
        return shapes.Knowers(knowers=found(name).who_knows(topic or "" if line is None else line))

    @one.get("/false-beliefs")
    def false_beliefs(name: Name, chain: Chain) -> shapes.FalseBeliefs:
        """The host's view of what a person is wrong about. It holds the truth."""
        return shapes.FalseBeliefs(false_beliefs=found(name).false_beliefs(*chain))

    every.include_router(one)
    return every


def _item(words: shapes.Words) -> Addition:
    if words.speaker is None:
        return words.text
    if not words.speaker.strip():
        raise HTTPException(422, '"speaker" is empty. Give a name, or leave it out for narration.')
    return {"role": "user", "name": words.speaker, "content": words.text}


def _line(number: int, item: Addition, people: tuple[str, ...]) -> shapes.Line:
    if isinstance(item, Event | str):
        text = item if isinstance(item, str) else write_event(item, people)
        return shapes.Line(line=number, speaker=None, text=text)
    entry = message(item)
    return shapes.Line(line=number, speaker=entry.speaker, text=entry.text)
