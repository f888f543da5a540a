"""The HTTP application: a thin layer over the library."""

from collections.abc import Iterable

from fastapi import FastAPI
from fastapi.responses import HTMLResponse

from sallyanne import __version__
from sallyanne.answers.reply import Answer
from sallyanne.datasets.layouts import OURS
from sallyanne.datasets.rows import to_items
from sallyanne.readings.entries import Entry
from sallyanne.stories import reading_json
from sallyanne.stories.opening import parse_story
from sallyanne.stories.store import Store
from sallyanne.stories.story import of_entries, reading_of
from sallyanne.web import page, proxy, shapes, stories
from sallyanne.web.guard import Guard
from sallyanne.web.replies import Json, Problem, explain_errors
from sallyanne.web.timeline import timeline


def application(
    store: Store,
    *,
    upstream: proxy.Upstream | None = None,
    strict: bool = False,
    token: str = "",
    hosts: Iterable[str] = (),
) -> FastAPI:
    """`hosts` are the names, beside loopback's, by which clients may call it."""
    app = FastAPI(
        title="sallyanne",
        summary="Who believes what, to any depth, with the line that each belief rests on.",
        version=__version__,
        docs_url=None,  # These two pages would fetch their scripts from another site.
        redoc_url=None,
        default_response_class=Json,
        responses={"4XX": {"model": Problem, "description": "The cause and the remedy"}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Guard, token=token, hosts=hosts)
    explain_errors(app)
    html, policy = page.playground()

    @app.get("/", response_class=HTMLResponse, include_in_schema=False)
    async def playground() -> HTMLResponse:
        headers = {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"}
        return HTMLResponse(html, headers=headers)

    @app.post("/v1/ask", response_model=Answer)
    def ask_once(body: shapes.Row) -> Json:
        """Answer a question about a story, of which nothing is kept."""
        (item,) = to_items(dict(body), "The body", 1, OURS)
        story = of_entries(item.entries or [*map(Entry, item.sentences)], item.rules or "everyday")
        return Json(story.ask(item.question, choices=item.choices).to_dict())

    @app.post("/v1/view")
    def view(body: shapes.Sketch) -> Json:
        """What the playground draws, whose shape may change, and the reading to correct."""
        story = parse_story(body.story, "The story", body.rules)
        reading = reading_of(story)
        for question in body.questions[:-1]:
            reading.note(question)
        shown = timeline(reading, body.questions[-1:], most=1)
        return Json({"timeline": shown, "reading": reading_json.dump(story)})

    app.include_router(stories.routes(store, strict=strict))
    app.include_router(proxy.routes(upstream, strict=strict))
    return app
