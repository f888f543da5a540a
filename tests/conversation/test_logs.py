"""Other programs' logs. The specimens are our own, in their layouts, and model-labelled."""

import json
import runpy
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

import sallyanne
from sallyanne import Story
from sallyanne.english.sentences import split
from sallyanne.stories.opening import open_story

HERE = Path(__file__).parent
SCORING = runpy.run_path(HERE.parents[1] / "benchmarks" / "conversations.py")
CASES = SCORING["rows"](HERE / "perspectives" / "cases.jsonl")
IN_WORDS = (
    *("thought-in-prose", "whisper-dialogue-tag", "murmur-", "exit-underscore", "out-of-earshot"),
    *("bid-", "zoom.vtt", "meeting.srt", "teams.vtt", "otter", "transcript-"),
)
"""Here a thought, a whisper or an exit is in ordinary words, which only a model can read."""
CAST = ["Mara", "Odo", "Wren"]


def having(story, word):
    return {name for name in story.people if word in str(story.perspective(name))}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['file']}-{case['as']}")
def test_cases(case):
    if case["file"].startswith(IN_WORDS):
        story = open_story(HERE / "perspectives" / case["file"], None, "patterns")
        assert case["as"] in story.people
        assert all(text in " ".join(story.sentences) for text in case["hidden"] + case["seen"])
    else:
        assert SCORING["faults"](case, HERE / "perspectives", "patterns") == []


@pytest.mark.parametrize("cast", [(), CAST])
@pytest.mark.parametrize("path", sorted((HERE / "logs").iterdir()), ids=lambda path: path.name)
def test_wren_comes_late_and_odo_goes_early(path, cast, tmp_path):
    open_story(path, None, "patterns", cast).save(tmp_path / "saved.jsonl")
    story = sallyanne.load(tmp_path / "saved.jsonl")
    assert set(story.people) - {"+44 7700 900123"} == set(CAST)
    found = [having(story, word) & set(CAST) for word in ("heron", "egret", "stork")]
    assert found == [{"Mara", "Odo"}, set(CAST), {"Mara", "Wren"}]
    assert having(story, "crane") <= {"Mara"}


def test_every_command_opens_a_log(run, tmp_path):
    path = HERE / "perspectives" / "whatsapp-removed-member.txt"
    for name, *rest in (
        ("ask", "Does Wren know about the bike?"),
        ("read", "--json"),
        ("view", "-o", tmp_path / "page.html"),
        ("perspective", "--as", "Odo"),
    ):
        assert (done := run(name, path, *rest, "--reader", "patterns")).status == 0
    assert done.out.endswith("Mara: The gift is a bike and it is hidden in my garage\nOdo: Great\n")


def test_a_goodbye_in_a_messaging_app_is_no_exit_and_a_silent_member_can_be_named(fake):
    log = "1/5/26, 18:00 - Bob: bye\n1/5/26, 18:01 - Ann: heron"
    assert having(sallyanne.read(log, cast=["Cy"]), "heron") == {"Ann", "Bob", "Cy"}


@pytest.mark.parametrize(
    "text",
    [
        "ACT I\n(ÉLISE and TOM sit.)\nÉLISE: Salt?\nTOM: No. (He exits.)\nÉLISE: A heron.\nBO: Oh.",
        "ÉLISE. Salt?\nTOM. No.\n[Exit TOM]\nÉLISE. (whispering) A heron.\nBO. Oh.",
        "Enter Élise, Tom and Bo.\nTom: Salt?\nExeunt all but Élise and Bo.\nNarrator: A heron.",
        "INT. HALL\n\nTOM\nSalt?\n\nEXT. YARD\n\nBo listens.\n\nÉLISE\nA heron, not Tom.",
    ],
)
def test_scripts_in_other_styles(text):
    story = sallyanne.read(text, reader="patterns")
    assert having(story, "heron") == set(story.people) - {"Tom"} == {"Élise", "Bo"}


@pytest.mark.parametrize("form", ["{}", "**{}**", "0:0:1.0 --> 0:0:2.0\n{}"])
def test_a_bare_name_above_the_words(form):
    text = "".join(f"{form.format(name)}\nHello,\nall.\n" for name in ("Ann", "Bo Li", "Ann"))
    assert split(text) == ("Ann: Hello, all.", "Bo Li: Hello, all.", "Ann: Hello, all.")


def test_two_accounts_of_one_name_are_two_people():
    log = [
        {"ts": "1", "user": user, "user_profile": {"real_name": "Sam"}, "text": "Hi"}
        for user in ("U1", "U2")
    ]
    assert Story(log, reader="patterns").people == ("Sam", "Sam (U2)")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("WEBVTT\n\n00:00.000 --> 00:01.000\nHello all.\n", "find no speaker"),
        ("WEBVTT\n\n00:00.000 --> later\nAnn: Hello all.\n", "damaged"),
        ("1/5/26, 18:00 - Ann added Bob\n", "find no speaker"),
        ('[{"ts": "soon", "user": "U1", "text": "Hi"}]', "Slack export with a missing or damaged"),
        ('{"chats": {"list": []}}', "many chats"),
        ('{"chat_metadata": {}}', "find no speaker"),
        ('[{"who": "Ann", "said": "Hi"}]', "message 1: A message needs"),
        ("hello all\nhello again\n", "find no speaker"),
    ],
)
def test_a_log_that_cannot_be_used_is_an_error(run, write, content, message):
    path = write("log.txt", content)
    done = run("perspective", path, "--as", "Ann", "--cast", "Ann", "--reader", "patterns")
    assert done.status == 2 and message in done.err and "log.txt" in done.err


@pytest.mark.parametrize(
    "text",
    [
        "CHAPTER ONE\nAnn left.\n\nCHAPTER TWO\nBob left.\n\nTHE END\nThey met.",
        "The train left at 10:30\nThe bus left at 11:00\nAnn took it.",
        "INT. KITCHEN - DAY\n\nAnn put the key in the tin.",
        "Ann: Enter the code.\nBob: Which?\nAnn: This.",
        "[2026-05-01 10:00] Ann: Hello.\n[2026-05-01 10:01] Bob: Bye.",
    ],
)
def test_what_only_looks_like_a_log_is_plain_text(text):
    assert sallyanne.read(text, reader="patterns").sentences == split(text)


class Model(BaseModel, extra="allow"):
    """Like an SDK's message."""


@dataclass
class ArenaMessage:
    agent_name: str
    content: str
    visible_to: object = "all"


def by_buyer(**raw):
    return SimpleNamespace(agent=SimpleNamespace(name="buyer"), raw_item=Model(**raw))


CALL = {"id": "c", "name": "budget", "arguments": "heron"}
TRACES = {
    "openai": [
        {"role": "assistant", "name": "buyer", "tool_calls": [Model(id="c")], "content": None},
        Model(role="tool", tool_call_id="c", content="heron"),
        {"choices": [{"message": {"role": "assistant", "name": "buyer", "content": "Too high."}}]},
    ],
    "agents": [
        by_buyer(type="reasoning", summary=[{"text": "heron"}]),
        by_buyer(type="function_call", call_id="c", name="budget", arguments="heron"),
        by_buyer(type="function_call_output", call_id="c", output="heron"),
        by_buyer(role="assistant", content=[{"type": "output_text", "text": "Too high."}]),
    ],
    "langchain": [
        Model(type="system", name="buyer", content="You like heron."),
        {"type": "ai", "data": {"name": "buyer", "content": "", "tool_calls": [CALL]}},
        {"lc": 1, "id": ["ToolMessage"], "kwargs": {"tool_call_id": "c", "content": "heron"}},
        Model(type="ai", name="buyer", content=["Too high."], response_metadata={"x": "heron"}),
    ],
    "autogen": [
        Model(type="ToolCallRequestEvent", source="buyer", content=[CALL]),
        Model(source="buyer", content=[{"call_id": "c", "content": "heron"}]),
        Model(type="MemoryQueryEvent", source="buyer", content=[{"content": "heron"}]),
        Model(type="HandoffMessage", source="buyer", content="Too high.", context=["heron"]),
    ],
    "chatarena": [ArenaMessage("buyer", "heron", ["buyer"]), ArenaMessage("buyer", "Too high.")],
    "sillytavern": [
        {"name": "buyer", "is_system": True, "mes": "heron"},
        {"name": "buyer", "mes": "Too high.", "extra": {"memory": "heron"}, "swipes": ["heron"]},
    ],
}


@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_an_agents_workings_stay_its_own(trace, tmp_path):
    live = Story(cast=["buyer", "seller"], reader="patterns")
    for item in trace:
        live.add(item)
    live.save(tmp_path / "s.jsonl")
    whole = Story(trace, cast=live.cast, reader="patterns")
    for story in (live, whole, sallyanne.load(tmp_path / "s.jsonl")):
        assert (having(story, "heron"), having(story, "Too high")) == ({"buyer"}, set(live.cast))
        assert json.dumps(story.perspective("seller"))


def test_reasoning_before_a_handoff_is_not_the_next_agents():
    items = [
        {"type": "reasoning", "summary": [{"text": "heron"}]},
        {"type": "function_call", "call_id": "c", "name": "transfer_to_seller"},
        {"type": "function_call_output", "call_id": "c", "output": "ok"},
        {"role": "assistant", "name": "seller", "content": "Hello."},
    ]
    assert having(Story(items, reader="patterns"), "heron") == {"assistant"}
