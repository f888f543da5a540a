import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

STORY = """Mina and Theo are in the shed.
Mina put the key in the tin.
Mina left.
Theo moved the key to the sack.
Mina came back.
"""
QUESTION = "Where will Mina look for the key?"
ROW = {"story": STORY, "question": QUESTION}


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_ask_prints_the_bare_answer_to_a_pipe(run, write):
    result = run("ask", write("s.txt", STORY), QUESTION)
    assert (result.status, result.out, result.err) == (0, "tin\n", "")


def test_ask_reads_standard_input_and_prints_json(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(STORY.encode())))
    reply = run("ask", "-", QUESTION, "--json", "--rules", "tomi").json
    del reply["why"]
    expected = {"answer": "sack", "status": "answered", "line": 5, "missed": [], "unread": []}
    assert reply == expected | {"rules": "tomi", "confidence": 1.0}


def test_at_a_terminal_the_evidence_is_marked_and_escape_codes_are_not_obeyed(
    run, write, monkeypatch
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    result = run("ask", write("s.txt", STORY + "[bold]\x1b[2J"), QUESTION, "--reader", "patterns")
    assert "> 2  Mina put the key in the tin.  <- the answer rests on this" in result.out
    assert "x 4  Theo moved the key to the sack.  <- missed" in result.out
    assert "? 6  [bold]\\x1b[2J  <- unread" in result.out
    assert "Mina last saw it at line 2" in result.out
    assert "\x1b" not in result.out + result.err


def test_an_unread_sentence_only_warns(run, write):
    result = run("ask", write("s.txt", STORY + "Das Wetter war schrecklich."), QUESTION)
    assert (result.status, result.out) == (0, "tin\n")
    assert "s.txt: line 6: not sure how to read 'Das Wetter war schrecklich.'" in result.err


def test_an_unreadable_question_exits_with_1(run, write):
    result = run("ask", write("s.txt", STORY), "Where will Mena look for the key?")
    assert (result.status, result.out) == (1, "")
    assert "Did you mean 'Mina'?" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask"], "Give a story and a question"),
        (["ask", "nowhere.txt", QUESTION], "nowhere.txt: there is no such file"),
        (["ask", ".", QUESTION], "is a folder"),
        (["ask", "--batch", "nowhere.jsonl"], "no such file"),
        (["ask", "a", "b", "--rules", "tommy"], "'tommy' is not one of"),
    ],
)
def test_an_unusable_call_exits_with_2(run, arguments, message):
    result = run(*arguments)
    assert result.status == 2 and message in result.err


def test_batch_answers_every_row_in_order_and_keeps_its_keys(run, write):
    rows = [
        json.dumps(ROW | {"id": 7, "source": "mine", "answer": "sack"}),
        "{broken",
        json.dumps(ROW | {"rules": "tomi", "choices": ["The Tin", "The Sack"]}),
    ]
    result = run("ask", "--batch", write("b.jsonl", "\n".join(rows)))
    first, broken, last = result.rows
    assert (first["id"], first["source"], first["label"], first["answer"]) == (
        7,
        "mine",
        "sack",
        "tin",
    )
    assert broken["status"] == "unreadable" and "b.jsonl, line 2" in broken["error"]
    assert (last["answer"], last["rules"], result.status) == ("The Sack", "tomi", 1)


def test_batch_gives_back_a_row_as_it_came_even_if_it_is_unusable(run, write):
    rows = [{"id": 1, "story": "# Title\nMina left."}, ROW | {"label": "mine", "answer": "tin"}]
    first, second = run("ask", "--batch", write("b.jsonl", rows)).rows
    assert first.items() >= (rows[0] | {"status": "unreadable"}).items()
    assert second.items() >= rows[1].items()


def test_rules_on_the_command_line_override_a_rows(run, write):
    path = write("b.jsonl", [ROW | {"rules": "tomi"}])
    assert run("ask", "--batch", path, "--rules", "everyday").rows[0]["answer"] == "tin"


def test_batch_answers_each_row_of_a_stream_before_the_next_arrives():
    command = [sys.executable, "-m", "sallyanne", "ask", "--batch", "-"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for rules, expected in ("everyday", "tin"), ("tomi", "sack"):
            print(json.dumps(ROW | {"rules": rules}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["answer"] == expected
    assert process.returncode == 0


@pytest.fixture
def labelled(write):
    questions = {
        "Where was the key at the beginning?": "tin",
        "Where is the key really?": "the Sack",
        QUESTION: "tin",
        "Where will Theo look for the key?": "sack",
        "Where does Theo think Mina thinks the key is?": "sack",
    }
    rows = [{"story": STORY, "question": q, "answer": a} for q, a in questions.items()]
    unknown = {"story": "Mina put the key in the tin. Uma is in the yard.", "answer": None}
    return write("d.jsonl", [*rows, unknown | {"question": "Where will Uma look for the key?"}])


def test_eval_scores_each_kind_of_question_and_whole_stories(run, labelled, tmp_path):
    report = run("eval", labelled, "--json", "--predictions", tmp_path / "p.jsonl").json
    counts = {
        row: {kind: (cell["correct"], cell["total"]) for kind, cell in cells.items()}
        for row, cells in report["table"].items()
    }
    assert counts == {
        "overall": {
            "all": (5, 6),
            "memory": (1, 1),
            "reality": (1, 1),
            "first_order": (3, 3),
            "second_order": (0, 1),
        },
        "true_belief": {"all": (1, 2), "first_order": (1, 1), "second_order": (0, 1)},
        "false_belief": {"all": (2, 2), "first_order": (2, 2)},
    }
    assert (report["joint"]["correct"], report["joint"]["total"]) == (1, 2)
    rows = [json.loads(line) for line in (tmp_path / "p.jsonl").read_text().splitlines()]
    assert [row["correct"] for row in rows] == [True] * 4 + [False, True]


def test_eval_prints_a_table(run, labelled):
    out = run("eval", labelled).out
    assert all(text in out for text in ("Memory", "Second order", "False belief", "5 of 6 = 83.33"))


def test_eval_counts_an_unreadable_question_as_wrong_even_if_the_label_is_null(run, write):
    result = run("eval", write("d.jsonl", [ROW | {"question": "Why?", "answer": None}]), "--json")
    assert (result.status, result.json["correct"], result.json["unreadable"]) == (1, 0, 1)


def test_predictions_never_overwrite_the_data(run, labelled):
    before = labelled.read_text()
    assert run("eval", labelled, "--predictions", labelled).status == 2
    assert labelled.read_text() == before


def test_ask_loads_nothing_heavy(write):
    code = """import sys; from sallyanne.cli import main
try: main(sys.argv[1:])
finally: print([name for name in ("torch", "numpy", "pydantic", "rich") if name in sys.modules])"""
    assert python(code, "ask", write("s.txt", STORY), QUESTION).stdout == "tin\n[]\n"


def test_a_missing_extra_is_named_with_its_remedy(write):
    code = "import sys; sys.modules.update(torch=None, safetensors=None); from sallyanne.cli import main; main()"  # noqa: E501
    result = python(code, "ask", write("s.txt", STORY), QUESTION, "--model", "x")
    assert result.returncode == 2
    assert "pip install '.[neural]'" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("to_file", [False, True])
def test_a_full_disk_gives_one_line(write, to_file):
    story = write("s.txt", "Ann put the key in the tin.")
    arguments = ["view", story, "-o", "/dev/full"] if to_file else ["read", story]
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "sallyanne", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert "No space left" in done.stderr


def test_a_closed_pipe_is_told_apart_from_a_finding(write):
    command = [sys.executable, "-m", "sallyanne", "read", write("s.txt", "Ann left. " * 5000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
