import http.client
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from serving import running

import sallyanne
from sallyanne import limits
from sallyanne.web.server import application

pytest_plugins = ["serving"]
STORY = "Ann put the key in the jar. Ann left. Bo moved the key to the box."
LOOK = "Where will Ann look for the key?"
EXAMPLES = settings().max_examples // 20
INN = "/v1/stories/inn"


@pytest.fixture
def client(serve):
    with httpx.Client(base_url=serve()) as client:
        yield client


def refusal(reply):
    return reply.status_code, reply.json()["error"]["message"]


def heard(client, person, story=INN):
    lines = client.get(f"{story}/perspective", params={"as": person}).json()["lines"]
    return [line["text"] for line in lines]


def test_a_row_gets_the_reply_of_the_command(client, run, write):
    row = {"story": STORY, "question": LOOK, "id": 7}
    assert (
        client.post("/v1/ask", json=row).json()
        == run("ask", write("s.txt", STORY), LOOK, "--json").json
    )
    reply = client.post("/v1/ask", json=row | {"choices": ["The jar", "The box"], "rules": "tomi"})
    assert (reply.json()["answer"], reply.json()["rules"]) == ("The jar", "tomi")


def test_a_live_story(client):
    client.put(INN, json={"cast": ["Sefa", "Bram", "Lio"]})
    client.post(f"{INN}/set", json={"channels": {"crew": ["Sefa", "Bram"]}})
    secret = {"speaker": "Sefa", "text": "The ferry sails.", "witnesses": ["crew"], "read": False}
    assert client.post(f"{INN}/lines", json=secret).json() == {"line": 2}
    client.post(f"{INN}/lines", json={"speaker": "Bram", "text": "<think>Hush.</think> Hello."})
    assert client.get(f"{INN}/perspective?as=Lio").json() == {
        "lines": [{"line": 3, "speaker": "Bram", "text": "Hello."}],
        "warnings": [],
    }
    assert client.get(f"{INN}/prompt?as=Lio").json()["messages"] == [
        {"role": "user", "name": "Bram", "content": "Bram: Hello."}
    ]
    knowers = client.get(f"{INN}/who-knows?line=2").json()["knowers"]
    assert [(k["person"], k["source"]) for k in knowers] == [("Sefa", None), ("Bram", "Sefa")]

    assert client.post(f"{INN}/fork", json={"name": "copy"}).status_code == 201
    assert client.post(f"{INN}/fork", json={"name": "copy"}).status_code == 409
    client.put(f"{INN}/lines/2", json={"speaker": "Sefa", "text": "The barge sails."})
    assert client.post(f"{INN}/undo").json() == {"story": "inn", "lines": 2}
    assert (heard(client, "Bram"), heard(client, "Lio")) == (["The barge sails."], [])
    assert client.get(INN).json()["lines"][1]["witnesses"] == ["Sefa", "Bram"]
    assert heard(client, "Bram", "/v1/stories/copy")[0] == "The ferry sails."
    assert client.delete(INN).status_code == 204
    assert client.get("/v1/stories").json() == {"stories": ["copy"]}


def test_questions_on_a_live_story(client, monkeypatch):
    monkeypatch.setattr("sallyanne.reader.leaks.relied_on", lambda *_: {3: 0.9})
    client.post(f"{INN}/lines", json={"text": STORY})
    assert client.post(f"{INN}/ask", json={"question": LOOK}).json()["answer"] == "jar"
    (belief,) = client.get(f"{INN}/false-beliefs?as=Ann").json()["false_beliefs"]
    assert (belief["believed"], belief["actual"]) == ("jar", "box")
    leaks = client.post(f"{INN}/leaks", json={"draft": "It is in the box.", "speaker": "Ann"})
    assert leaks.json() == {
        "leaks": [{"line": 3, "text": "Bo moved the key to the box.", "score": 0.9}]
    }


def test_strict_stories_reach_only_those_named(serve):
    with httpx.Client(base_url=serve(strict=True)) as client:
        client.post(f"{INN}/lines", json={"speaker": "Ann", "text": "One.", "witnesses": ["Bob"]})
        client.post(f"{INN}/lines", json={"speaker": "Bob", "text": "Two."})
        assert heard(client, "Ann") == ["One."]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        (f"{INN}/lines", b'{"text": "Hush.", "to": ["Bo"]}', 422, 'no key "to"'),
        (f"{INN}/lines", b'{"text": "Hush.", "witnesses": "Ann, Bo"}', 422, "valid list"),
        (f"{INN}/lines", b'{"text": " "}', 422, "is empty"),
        (f"{INN}/lines", b'{"speaker": "Ann"}', 422, 'lacks "text"'),
        (f"{INN}/lines", b'{"text": ', 422, "not valid JSON"),
        (f"{INN}/lines", b'{"text": "caf\xe9"}', 400, "UTF-8"),
        (f"{INN}/ask", b'{"question": "Who?"}', 404, "no story 'inn'"),
        ("/v1/ask", b'{"story": "Hi.", "question": "Who?", "rules": "mine"}', 422, "everyday"),
        ("/v1/asks", b"{}", 404, "/openapi.json"),
        ("/as/Bo/v1/chat/completions", b"{}", 404, "--upstream"),
    ],
)
def test_a_bad_request_is_told_why_and_changes_nothing(client, path, body, status, cause):
    found = refusal(client.post(path, content=body, headers={"Content-Type": "application/json"}))
    assert found[0] == status and cause in found[1]
    assert client.get("/v1/stories").json() == {"stories": []}


def test_an_empty_story_can_be_asked_anything(client):
    client.put(INN, json={})
    assert client.post(f"{INN}/ask", json={"question": "So?"}).json()["status"] == "unreadable"
    assert "no line 0" in refusal(client.get(f"{INN}/who-knows?line=0"))[1]
    assert client.post(f"{INN}/undo").status_code == 422


def test_half_an_emoji_spoils_nothing(client):
    body, headers = (
        b'{"speaker": "Ann", "text": "Hi \\ud83d"}',
        {"Content-Type": "application/json"},
    )
    assert client.post(f"{INN}/lines", content=body, headers=headers).status_code == 200
    assert heard(client, "Ann") == ["Hi \ud83d"]


def test_only_the_operators_own_clients_get_in(serve):
    url = serve(token="sesame", hosts=["Inn.test"])

    def status(**headers):
        headers = {"Authorization": "Bearer sesame"} | headers
        return httpx.get(f"{url}/v1/stories", headers=headers).status_code

    assert (
        status() == status(Origin=url) == status(Host="inn.test:80") == status(Host="[::1]") == 200
    )
    assert status(Authorization="Bearer wrong") == status(Authorization="sesame") == 401
    assert status(Origin="http://other.test") == status(Origin="null") == 403
    assert status(Origin="http://127.0.0.1:1") == status(Host="other.test") == 403
    assert "default-src 'none'" in httpx.get(url).headers["Content-Security-Policy"]


def test_a_large_body_is_refused_before_it_is_sent_or_as_it_comes(client, monkeypatch):
    with closing(http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=30)) as to:
        to.request("POST", "/v1/ask", headers={"Content-Length": str(limits.BODY + 1)})
        assert to.getresponse().status == 413
    monkeypatch.setattr(limits, "BODY", 100)
    status, message = refusal(client.post("/v1/ask", content=iter([b" " * 60] * 2)))
    assert status == 413 and "limit" in message


def test_a_slow_reading_holds_up_no_other_story(client, fake, monkeypatch):
    started, finish = threading.Event(), threading.Event()

    def slow(*given, **named):
        started.set()
        assert finish.wait(60)
        return fake(*given, **named)

    monkeypatch.setattr("sallyanne.reader.witnessing.read", slow)
    client.post(f"{INN}/lines", json={"speaker": "Ann", "text": "Hello."})
    with ThreadPoolExecutor(50) as pool:  # More than the server has threads.
        waiting = [
            pool.submit(client.get, f"{INN}/perspective?as=Ann", timeout=60) for _ in range(50)
        ]
        try:
            assert started.wait(60)
            assert client.post("/v1/stories/other/lines", json={"text": STORY}).status_code == 200
            assert (
                client.post("/v1/ask", json={"story": STORY, "question": LOOK}).status_code == 200
            )
            assert not any(each.done() for each in waiting)
        finally:
            finish.set()
    assert {each.result().status_code for each in waiting} == {200}


def test_lines_that_come_together_keep_their_numbers_and_a_refused_one_spoils_none(client):
    def add(n):
        line = {"speaker": "Ann", "text": f"{n}", "witnesses": ["Bob" * (n % 5 > 0)], "read": False}
        return client.post(f"{INN}/lines", json=line).json().get("line")

    with ThreadPoolExecutor(16) as pool:
        numbers = list(pool.map(add, range(100)))
    kept = heard(client, "Bob")
    assert len(kept) == 80
    assert [number and kept[number - 1] for number in numbers] == [
        f"{n}" if n % 5 else None for n in range(100)
    ]


def test_a_line_that_the_disk_refuses_is_not_acknowledged():
    with sallyanne.Store(":memory:") as store, running(application(store)) as url:
        store._db.execute("PRAGMA max_page_count = 8")
        line = {"speaker": "Ann", "text": "word " * 10_000}
        status, message = refusal(httpx.post(f"{url}{INN}/lines", json=line))
        assert status == 503 and "disk" in message and store.names() == []
        assert httpx.post(f"{url}{INN}/lines", json={"text": "Hi."}).json() == {"line": 1}


def test_the_command_keeps_what_it_acknowledged_when_it_is_killed(tmp_path):
    path = tmp_path / "stories.db"
    command = [sys.executable, "-m", "sallyanne", "serve", "--port", "0", "--store", path]
    env = os.environ | {"SALLYANNE_TOKEN": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            url = server.stdout.readline().split()[1]
            httpx.post(f"{url}{INN}/lines", json={"text": STORY}, timeout=60).raise_for_status()
        finally:
            server.kill()
    with sallyanne.Store(path) as store:
        assert store.story("inn").ask(LOOK).answer == "jar"


def test_the_command_refuses_what_cannot_work(run, monkeypatch):
    monkeypatch.delenv("SALLYANNE_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in run("serve", "--port", taken.getsockname()[1]).err
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It listened."))
    assert "SALLYANNE_TOKEN" in run("serve", "--host", "0.0.0.0").err
    assert "base URL" in run("serve", "--upstream", "localhost:8080").err


def test_no_request_that_schemathesis_makes_gets_a_500(serve, offline):
    offline()
    url = serve()
    schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
    with httpx.Client(base_url=url) as client:
        for operation in (result.ok() for result in schema.get_all_operations()):
            client.delete(INN)
            client.post(f"{INN}/lines", json={"text": f"{STORY}\nBo: Hello."})

            cases = st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode])

            @settings(max_examples=EXAMPLES)
            @given(cases, st.booleans())
            def check(case, is_known):
                if is_known and case.path_parameters:
                    case.path_parameters["name"] = "inn"
                assert case.call().status_code < 500

            check()
