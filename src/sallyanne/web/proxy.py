"""An OpenAI-compatible proxy, which passes on only what one character witnessed."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

import httpx
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Path
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response, StreamingResponse

from sallyanne.errors import SallyanneError
from sallyanne.web import shapes
from sallyanne.web.chats import Chats

KEY = "SALLYANNE_UPSTREAM_KEY"
_PASSED = ("content-type", "retry-after", "x-request-id", "x-ratelimit-", "x-should-retry")
_PATIENCE = httpx.Timeout(600, connect=10)
Character = Annotated[str, Path(examples=["Bo"])]


class Upstream:
    """The operator's chat API. None of a caller's headers reach it, so our token cannot."""

    def __init__(self, url: str, key: str = "") -> None:
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host or base.query or base.userinfo:
            raise SallyanneError(
                "--upstream is the base URL of a chat API, such as http://localhost:8080/v1."
                f" Any key goes in {KEY}."
            )
        path = base.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        headers = {"Content-Type": "application/json"}
        self.client = httpx.AsyncClient(
            base_url=base.copy_with(path=path),
            headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=_PATIENCE,
            limits=httpx.Limits(max_connections=None),
        )

    async def relay(self, method: str, path: str, body: str | None = None) -> Response:
        """Its reply, with its status, and each piece as soon as it comes."""
        request = self.client.build_request(method, path, content=body)
        try:
            reply = await self.client.send(request, stream=True)
        except httpx.HTTPError as error:
            status = 504 if isinstance(error, httpx.TimeoutException) else 502
            raise HTTPException(status, _silence(error)) from None
        headers = {k: v for k, v in reply.headers.items() if k.startswith(_PASSED)}
        return StreamingResponse(_pieces(reply), reply.status_code, headers)


async def _pieces(reply: httpx.Response) -> AsyncIterator[bytes]:
    try:
        async for piece in reply.aiter_bytes():
            yield piece
    except httpx.HTTPError as error:
        # The status has gone. This is how a stream fails, and it spoils any other body.
        yield f"\n\ndata: {json.dumps({'error': {'message': _silence(error)}})}\n\n".encode()
    finally:
        await reply.aclose()


def _silence(error: httpx.HTTPError) -> str:
    return f"The upstream did not answer ({type(error).__name__}). Check it, and --upstream."


def routes(upstream: Upstream | None, *, strict: bool) -> APIRouter:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        if upstream is not None:
            await upstream.client.aclose()

    async def named() -> Upstream:
        if upstream is None:
            raise HTTPException(404, "This server is no proxy. Start it with --upstream URL.")
        return upstream

    router, chats = APIRouter(prefix="/as/{name}/v1", lifespan=lifespan), Chats(strict=strict)

    @router.post("/chat/completions")
    async def chat_completions(
        name: Character, body: shapes.Chat, to: Annotated[Upstream, Depends(named)]
    ) -> Response:
        """Remove what the character did not witness, and pass on the rest to the upstream."""
        messages = await run_in_threadpool(chats.witnessed, name, body.messages)
        sent = json.dumps(dict(body) | {"messages": messages})
        return await to.relay("POST", "chat/completions", sent)

    @router.get("/models")
    async def models(name: Character, to: Annotated[Upstream, Depends(named)]) -> Response:
        """The upstream's models, which chat front ends ask for as they connect."""
        return await to.relay("GET", "models")

    return router
