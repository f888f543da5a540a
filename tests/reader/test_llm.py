"""The language-model reader, against a server of our own on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import sallyanne

STORY = "Mina stows the key in the tin, then off she pops. Theo rehomes it to the sack."
LOOK = "Where will Mina look for the key?"
FIRST = {
    "line": 1,
    "events": [
        {"kind": "put", "person": "Mina", "thing": "the key", "container": "tin"},
        {"kind": "leave", "person": "Mina"},
    ],
}
SECOND = {
    "line": 2,
    "events": [{"kind": "put", "person": "Theo", "thing": "key", "container": "sack"}],
}
GOOD = json.dumps({"lines": [FIRST, SECOND]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        reply = self.server.replies.pop(0)
        if reply is None:
            return self.server.finished.wait()
        body = {"choices": [{"message": {"content": reply(request) if callable(reply) else reply}}]}
        if isinstance(reply, int | dict):
            body = {"error": "bad key sesame"} if isinstance(reply, int) else {"choices": [reply]}
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Retry-After", "0")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.finished = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("SALLYANNE_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("SALLYANNE_LLM_MODEL", "small")
        monkeypatch.setenv("OPENAI_API_KEY", "for-someone-else")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        yield server
        server.finished.set()
        server.shutdown()


def test_one_call_reads_a_story_and_the_next_time_none(server, run, write):
    server.replies = [f"```json\n{GOOD}\n```"]
    for _ in range(2):
        assert run("ask", write("s.txt", STORY), LOOK, "--reader", "llm").out == "tin\n"
    (request,) = server.requests
    system, user = (message["content"] for message in request["messages"])
    assert json.dumps(request["response_format"]["json_schema"]["schema"]) in system
    assert "rehomes" not in system and json.loads(user)["lines"][1]["line"] == 2
    assert "for-someone-else" not in request["key"]


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ("Sure!", "not a JSON object"),
        (json.dumps({"lines": [FIRST, SECOND | {"line": 9}]}), "there is no line 9"),
        (GOOD.replace("sack", "piano"), "the story has no 'piano'"),
        (json.dumps({"lines": [FIRST]}), "line 2 is missing"),
    ],
)
def test_a_bad_reply_gets_one_repair(server, bad, complaint):
    server.replies = [bad, GOOD]
    assert sallyanne.read(STORY, reader="llm").ask("Where is the key?").answer == "sack"
    assert complaint in server.requests[1]["messages"][-1]["content"]


def test_a_line_that_is_still_wrong_is_unread(server):
    server.replies = [GOOD.replace("sack", "piano")] * 2
    assert sallyanne.read(STORY, reader="llm").unread == (2,)


def test_a_busy_server_is_asked_again(server):
    server.replies = [429, 500, GOOD]
    assert sallyanne.read(STORY, reader="llm").ask(LOOK).answer == "tin"


def test_facts_and_witnesses_are_the_models_and_the_reasoning_ours(server):
    def line(number, value, witnesses):
        event = {"kind": "fact", "topic": "departure", "value": value}
        return {"line": number, "events": [event], "witnesses": witnesses}

    replies = [{"value": "dawn", "reply": "Rise early"}, {"value": "noon", "reply": "Sleep in"}]
    server.replies = [
        json.dumps({"lines": [line(1, "dawn", ["Mina", "Theo"]), line(2, "noon", ["Theo"])]}),
        json.dumps({"topic": "departure", "chain": ["Mina"], "answers": replies}),
    ]
    text = "Mina and Theo were to sail at dawn. Down at the quay he heard it would be noon."
    story = sallyanne.read(text, reader="llm")
    answer = story.ask("What will she do?", choices=["Sleep in", "Rise early"])
    assert (answer.answer, answer.line, answer.missed) == ("Rise early", 1, (2,))
    assert story.witnesses() == [("Mina", "Theo"), ("Theo",)]
    asked = json.loads(server.requests[1]["messages"][1]["content"])
    assert asked["topics"] == {"departure": ["dawn", "noon"]} and "quay" not in str(asked)


def test_a_long_story_goes_in_parts(server):
    def nothing(request):
        lines = json.loads(request["messages"][1]["content"])["lines"]
        return json.dumps({"lines": [{"line": line["line"], "events": []} for line in lines]})

    server.replies = [nothing] * 3
    story = sallyanne.read(" ".join(f"Day {n} dawned." for n in range(100)), reader="llm")
    assert (len(server.requests), story.unread) == (3, ())


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([401], "status 401"),
        ([None], "did not answer in 0.3 s"),
        ([503] * 5, "status 503. Try later"),
        ([{"message": {"content": GOOD[:30]}, "finish_reason": "length"}], "cut its reply off"),
        ([{"message": {"content": None, "refusal": "Not this."}}], "refused to read"),
        (["No.", "No."], "no usable reading"),
    ],
)
def test_a_failure_is_one_message_without_the_key(
    server, run, write, monkeypatch, replies, message
):
    monkeypatch.setenv("SALLYANNE_LLM_KEY", "sesame")
    monkeypatch.setenv("SALLYANNE_LLM_TIMEOUT", "0.3" if replies == [None] else "60")
    server.replies = list(replies)
    result = run("ask", write("s.txt", STORY), LOOK, "--reader", "llm")
    assert result.status == 2 and message in result.err and "sesame" not in result.err


def test_nothing_is_sent_unless_asked(server, run, write, monkeypatch, tmp_path):
    server.replies = [GOOD]
    sallyanne.read(STORY, reader="llm").save(tmp_path / "s.jsonl")
    sallyanne.load(tmp_path / "s.jsonl").add("Mina left.")
    run("ask", write("s.txt", STORY), LOOK)
    assert len(server.requests) == 1
    monkeypatch.delenv("SALLYANNE_LLM_URL")
    assert "Set SALLYANNE_LLM_URL" in run("ask", write("s.txt", STORY), LOOK, "--reader", "llm").err
