import asyncio
import json
import socket
import threading

import httpx
import openai
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, StreamingResponse
from serving import running

from sallyanne import SallyanneError
from sallyanne.web.chats import Chats
from sallyanne.web.proxy import Upstream

pytest_plugins = ["serving"]


def say(name, content, **more):
    return {"role": "user", "name": name, "content": content, **more}


PROMPT = {"role": "system", "content": "Play the ferryman.\n\nBe brief."}
TAVERN = [
    PROMPT,
    say("Sefa", "Evening, Bram. Evening, Lio."),
    {"role": "assistant", "content": "I must run, bye."},
    {"role": "user", "content": "Sefa: The ferry sails at dawn."},
    {"role": "assistant", "content": "I am back."},
    say("Bram", "Hush.", witnesses=["Sefa"]),
    say("Bram", "Any   news?", to=["Lio"]),
]
LIOS = [*TAVERN[:3], TAVERN[4], say("Bram", "Any   news?")]


@pytest.fixture
def upstream():
    """A chat API that records its requests, and ends a stream only when it is told to."""
    app = FastAPI()
    app.state.got, app.state.go_on = [], threading.Event()

    async def chunks():
        for word in ("No", " idea"):
            yield f"data: {json.dumps({'choices': [{'delta': {'content': word}}]})}\n\n"
            assert await asyncio.to_thread(app.state.go_on.wait, 30)
        yield "data: [DONE]\n\n"

    @app.post("/v1/chat/completions")
    async def complete(request: Request):
        app.state.got.append((request.headers, body := await request.json()))
        if body["model"] == "busy":
            return JSONResponse({"error": {"message": "Slow down."}}, 429, {"Retry-After": "7"})
        if body.get("stream"):
            return StreamingResponse(chunks(), media_type="text/event-stream")
        return {"choices": [{"message": {"role": "assistant", "content": "No idea"}}]}

    @app.get("/v1/models")
    async def models():
        return {"data": [{"id": "small"}]}

    with running(app) as app.state.url:
        yield app.state


@pytest.mark.parametrize("key", ["theirs", ""])
def test_the_openai_client_works_through_it(serve, upstream, key):
    url = serve(upstream=Upstream(f"{upstream.url}/v1", key), token="ours")
    with openai.OpenAI(base_url=f"{url}/as/Lio/v1", api_key="ours", max_retries=0) as client:
        create = client.chat.completions.create
        reply = create(model="small", messages=TAVERN, temperature=0.5)
        assert reply.choices[0].message.content == "No idea"
        headers, body = upstream.got[0]
        assert body == {"model": "small", "messages": LIOS, "temperature": 0.5}
        assert headers.get("authorization") == ("Bearer theirs" if key else None)
        assert "ours" not in str(headers)

        words = []
        for chunk in create(model="small", messages=TAVERN, stream=True):
            words.append(chunk.choices[0].delta.content)
            upstream.go_on.set()
        assert words == ["No", " idea"]

        with pytest.raises(openai.RateLimitError, match="Slow down") as refused:
            create(model="busy", messages=TAVERN)
        assert refused.value.response.headers["Retry-After"] == "7"
        assert [model.id for model in client.models.list()] == ["small"]


def test_an_upstream_that_is_down_gives_502(serve):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = serve(upstream=Upstream(f"http://127.0.0.1:{silent.getsockname()[1]}"))
        reply = httpx.post(f"{url}/as/Lio/v1/chat/completions", json={"messages": TAVERN})
    assert reply.status_code == 502 and "--upstream" in reply.json()["error"]["message"]


def witnessed(name, messages, *, strict=False):
    return [each["content"] for each in Chats(strict=strict).witnessed(name, messages)]


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "user", "content": "Hello?"}],
        [PROMPT, say("Ann", "One."), say("Bob", "Two."), say("Ann", "Three.")],
        [say("Ann", "One."), say("Bob", "Two."), {"role": "assistant", "content": "Three."}],
        [say("Ann", [{"type": "image_url", "image_url": {"url": "data:,"}}])],
        [
            {"role": "user", "content": "What time is it?"},
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function"}]},
            {"role": "tool", "tool_call_id": "1", "content": "Noon."},
            {"role": "assistant", "content": "<think>Be brief.</think> Noon."},
        ],
    ],
)
def test_a_chat_with_no_secrets_goes_on_unchanged(fake, messages):
    assert Chats(strict=False).witnessed("Cy", messages) == messages


@pytest.mark.parametrize(
    "secret",
    [
        {"role": "system", "name": "Bram", "content": "You hide the gold."},
        {"role": "user", "content": "Bram (whispering to Sefa): Listen.\n\nI hide the gold."},
        {"role": "user", "content": "Bram: Hello.\nSefa -> Bram: The gold!\nBram: Well."},
        {"role": "user", "content": "Bram: The gold!", "witnesses": ["Sefa"]},
        {"role": "assistant", "content": "Bram: <think>\nPlan: the gold.\n</think> Hello."},
        say("Bram", "Bram -> Sefa: The gold!"),
        say("Bram", "Hello.", reasoning_content="The gold!"),
        say("Bram", "Hello.", tool_calls=[{"id": "1", "function": {"name": "gold"}}]),
    ],
)
def test_what_is_anothers_is_removed(fake, secret):
    chats, opening = Chats(strict=False), [say("Sefa", "Hello, Bram and Lio."), say("Lio", "Hi.")]
    for log in ([*opening, secret], [secret, *opening]):
        assert "gold" not in str(chats.witnessed("Lio", log))
        assert "gold" in str(chats.witnessed("Bram", log))


def test_someone_who_is_brought_in_later_has_nothing_from_before(fake):
    log = [say("Ann", "One."), say("Bob", "Two."), say("Ann", "Three.", set={"joins": ["Cy"]})]
    assert witnessed("Cy", log) == ["Three."]


def test_strict_passes_on_only_what_is_stated(fake):
    log = [PROMPT, say("Ann", "One."), say("Ann", "Two.", witnesses=["Cy"])]
    assert witnessed("Cy", log, strict=True) == [PROMPT["content"], "Two."]
    with pytest.raises(SallyanneError, match="Cy witnessed none"):
        witnessed("Cy", log[1:2], strict=True)


def test_no_message_is_read_again_as_a_log_grows_slides_or_forks(fake):
    chats = Chats(strict=False)
    log = [say("Sefa", "Hello, Bram and Lio."), say("Lio", "I must go, bye.")]
    log += [say("Sefa" if n % 2 else "Bram", f"Secret {n}.") for n in range(40)]
    chats.witnessed("Lio", log)
    fake.calls.clear()
    assert len(chats.witnessed("Bram", log)) == len(log) and fake.calls == []
    back = say("Lio", "I am back.")
    for later in ([*log, back], [*log[:30], back], [*log[10:], back, say("Bram", "Oh.")]):
        assert "Secret" not in str(chats.witnessed("Lio", later))
        assert 0 < sum(map(len, fake.calls)) <= 6  # A new line is read with a few before it.
        fake.calls.clear()
