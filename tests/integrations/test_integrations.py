import asyncio
import json
import runpy
import sys

import inspect_ai
import pytest
import yaml
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from mcp import Client, StdioServerParameters, stdio_client

from sallyanne import Store
from sallyanne.integrations import inspect_tasks
from sallyanne.integrations.lm_eval import process_results
from sallyanne.integrations.mcp_server import server

STORY = "Mina put the key in the tin. Mina left. Theo moved the key to the sack."
ROWS = [
    {"id": "a", "story": STORY, "question": "Where will Mina look for the key?", "answer": "tin"},
    {"id": "b", "story": STORY, "question": "Where is the key?", "answer": "sack"},
]


def test_the_mcp_server_with_the_real_client(tmp_path):
    arguments = ["-m", "sallyanne", "mcp", "--store", str(tmp_path / "s.db")]

    async def session(*calls):
        command = StdioServerParameters(command=sys.executable, args=arguments)
        async with Client(stdio_client(command)) as client:
            return [await client.call_tool(name, {"story": "s", **given}) for name, given in calls]

    look = ("ask", {"question": "Where will Mina look for the key?"})
    missing, added, asked, seen, _, undone = asyncio.run(
        session(
            look,
            ("add", {"text": STORY}),
            look,
            ("perspective", {"person": "Mina"}),
            ("add", {"text": "Mina came back."}),
            ("undo", {}),
        )
    )
    assert missing.is_error and "There is no story 's'" in missing.content[0].text
    assert added.structured_content == {"line": 3, "unread": []}
    assert asked.structured_content["answer"] == "tin"
    assert seen.structured_content["lines"] == ["Mina put the key in the tin.", "Mina left."]
    assert seen.structured_content["false_beliefs"][0]["actual"] == "sack"
    assert undone.structured_content == {"lines": 3}
    assert asyncio.run(session(look))[0].structured_content["missed"] == [3]


def test_the_mcp_server_keeps_secrets():
    async def session(*calls):
        with Store(":memory:") as store:
            async with Client(server(store)) as client:
                tools = (await client.list_tools()).tools
                return tools, [await client.call_tool(n, {"story": "s", **a}) for n, a in calls]

    def add(text, **more):
        return "add", {"speaker": "Ann", "text": text, "read": False, **more}

    tools, (*_, typo, run_together, _, _, bos, cys, forked) = asyncio.run(
        session(
            add("heron", to=["Bo"], cast=["Ann", "Bo", "Cy"]),
            add("egret", audience="Cy"),
            add("stork", visible=["Bo"]),
            add("crane", to="Bo, Cy"),
            ("fork", {"name": "t", "line": 1}),
            ("edit", {"line": 1, "speaker": "Ann", "text": "ibis"}),
            ("prompt", {"person": "Bo"}),
            ("prompt", {"person": "Cy"}),
            ("prompt", {"person": "Bo", "story": "t"}),
        )
    )
    assert typo.is_error and "has no 'visible'" in typo.content[0].text and run_together.is_error
    heard = [[m["content"] for m in r.structured_content["messages"]] for r in (bos, cys, forked)]
    assert heard == [["Ann: ibis"], ["Ann: egret"], ["Ann: heron"]]
    assert {t.name for t in tools if t.annotations.destructive_hint} == {"undo", "edit"}
    assert {t.name for t in tools if not t.annotations.read_only_hint} == {
        *("add", "set", "undo", "edit", "fork")
    }


def last_place(messages, *_):
    """A model that names the last place in its prompt."""
    story = messages[-1].text.partition("Question:")[0]
    output = ModelOutput.from_content("mock", max(["tin", "sack"], key=story.rfind))
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


@pytest.mark.parametrize(
    ("solver", "accuracy"),
    [(None, 0.5), (inspect_tasks.perspective, 1), (inspect_tasks.tracker, 1)],
)
def test_inspect_finds_the_task_and_runs_each_solver(write, tmp_path, solver, accuracy):
    (log,) = inspect_ai.eval(
        "sallyanne/from_file",
        task_args={"file": str(write("d.jsonl", ROWS))},
        model=get_model("mockllm/model", custom_outputs=last_place),
        solver=solver and solver(),
        log_dir=str(tmp_path),
        display="none",
    )
    assert log.results.scores[0].metrics["accuracy"].value == accuracy


def test_inspect_counts_the_refusals_of_every_epoch_and_takes_letters(write, tmp_path):
    outputs = [ModelOutput.from_content("mock", text) for text in ("B", "No idea.", "B", "B")]
    for output in outputs:
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    row = {"tale": STORY, "question": "Where is the key?", "a": "tin", "b": "sack", "answer": "B"}
    (log,) = inspect_ai.eval(
        "sallyanne/from_file",
        task_args={"file": str(write("d.jsonl", [row])), "columns": ["story=tale", "choices=a+b"]},
        model=get_model("mockllm/model", custom_outputs=outputs),
        epochs=4,
        log_dir=str(tmp_path),
        display="none",
    )
    metrics = {name: its.value for s in log.results.scores for name, its in s.metrics.items()}
    assert (metrics["accuracy"], metrics["names_nothing"]) == (0.75, 0.25)


def test_export_shuffles_choices_whose_order_gives_the_label_away(run, write, tmp_path):
    data = write(
        "d.jsonl", [ROWS[0] | {"choices": ["tin", "sack"]}] * 20 + [ROWS[0] | {"answer": ""}]
    )
    result = run("export", data, "--to", "lm-eval", "-o", tmp_path / "tasks")
    rows = list(
        map(json.loads, (tmp_path / "tasks" / "sallyanne_d.jsonl").read_text().splitlines())
    )
    assert "shuffled" in result.err and "1 row with no label" in result.err
    assert (len(rows), {row["target"] for row in rows}) == (20, {0, 1})
    for row in rows:
        letter = "AB"[row["target"]]
        assert f"{letter}. tin" in row["prompt"] and process_results(row, [letter])["acc"] == 1


def test_export_to_lm_eval(run, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("export", write("my data.jsonl", ROWS), "--to", "lm-eval", "-o", "tasks")
    assert "sallyanne_my_data_choice,sallyanne_my_data_generate" in result.out
    for kind, output in (("choice", "multiple_choice"), ("generate", "generate_until")):
        text = (tmp_path / "tasks" / f"sallyanne_my_data_{kind}.yaml").read_text()
        task = yaml.safe_load(text.replace("!function ", ""))
        assert task["output_type"] == output
        assert task["dataset_kwargs"]["data_files"]["test"] == str(
            tmp_path / "tasks" / "sallyanne_my_data.jsonl"
        )
    first = json.loads((tmp_path / "tasks" / "sallyanne_my_data.jsonl").read_text().split("\n")[0])
    assert (first["options"], first["target"]) == (["sack", "tin"], 1)
    assert runpy.run_path("tasks/sallyanne_scoring.py")["process_results"] is process_results
    assert process_results(first, [" the tin"]) == {"acc": 1, "names_nothing": 0}
