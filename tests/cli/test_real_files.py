"""Files as people save them, the stated limits, and damaged input."""

import csv
import io
import json
import signal
import subprocess
import sys
import time

import fuzzing
import pytest

import sallyanne
from sallyanne import limits

LINES = ["Zoë put the key in the tin.", "Zoë left.", "Theo moved the key to the sack."]
STORY, LOOK = "\n".join(LINES), "Where will Zoë look for the key?"
ROWS = [
    {"story": STORY, "question": LOOK, "answer": "tin"},
    {"story": " ".join(LINES), "question": "Where is the key?", "answer": "sack"},
]


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [list(rows[0]), *(row.values() for row in rows)]
    )
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "\r\n\r\n".join(f"{line}  " for line in LINES),
        "The Hidden Key\n" + "\n".join(f"{n}) {line}" for n, line in enumerate(LINES, 1)),
        "A tale\n\n" + "\r".join(f"• {line}" for line in LINES),
    ],
)
def test_a_story_however_it_is_saved(run, write, text, encoding):
    clean = run("ask", write("clean.txt", STORY), LOOK, "--json").json
    assert run("ask", write("s.txt", text.encode(encoding)), LOOK, "--json").json == clean


@pytest.mark.parametrize(
    "text",
    [
        " ".join(LINES).replace("to the sack", "to the sa-\nck"),
        STORY.replace("key", "k\x1fey"),
        "\n".join(f"o\t{line}" for line in LINES),
        STORY.replace("Theo", "~~Zoë came back.~~\nTheo"),
        f"Setup: {LINES[0]}\nLater: {LINES[1]} {LINES[2]}",
        " ".join(LINES).replace("tin. Zoë left", "tin Zoë left the shed"),
    ],
)
def test_the_marks_of_editors_and_a_lost_full_stop_change_no_event(text):
    story = sallyanne.read(text, reader="patterns")
    answers = [story.ask(question).answer for question in (LOOK, "Where is the key?")]
    assert (answers, story.people, story.unread) == (["tin", "sack"], ("Zoë", "Theo"), ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        table(ROWS),
        table(ROWS, ";"),
        table(ROWS, "\t"),
        "My questions;;\r\n;;\r\n"
        + table([{k.title(): v for k, v in r.items()} for r in ROWS], ";")
        + ";;\r\n",
        json.dumps(
            [{k.upper(): v for k, v in row.items()} for row in ROWS], indent=2, ensure_ascii=False
        ),
        "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
        f"A title\n\n1 {LINES[0]}\n2 {LINES[1]}\n3 {LINES[2]} \n"
        f"4 {LOOK}\ttin\n5 Where is the key?\tsack",
    ],
)
def test_a_data_file_however_it_is_saved(run, write, text, encoding):
    path = write("data.txt", text.encode(encoding))
    assert run("eval", path, "--json").json["correct"] == 2
    assert [row["answer"] for row in run("ask", "--batch", path).rows] == ["tin", "sack"]
    assert run("audit", path).status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("story,question,answer\nAnn left, sadly.,Where?,tin\n", "line 2: it has 4 cells for 3"),
        ('story,question,answer\n"Ann left.,Where?,tin\n', "line 2: not valid CSV"),
        ("story,question,answer\nAnn left.,Where?,\n", 'line 2: "answer" is missing'),
        ("story,question,answer,Answer\n", "two columns are called 'answer'"),
        ("text,query\nAnn left.,Where?\n", "no row that names the columns"),
    ],
)
def test_an_ambiguous_table_gets_its_cause_named(run, write, text, message):
    result = run("eval", write("a.csv", text))
    assert result.status == 2 and message in result.err


def test_no_text_that_we_write_to_csv_is_a_formula(run, write, tmp_path):
    rows = [{"id": start + "1+1", **ROWS[0], "answer": "sack"} for start in "=+-@"]
    data = write("a.csv", table(rows, ";"))
    run("eval", data, "--predictions", tmp_path / "p.csv")
    run("audit", data, "--fix", tmp_path / "f.csv")
    for name, delimiter in (("p.csv", ","), ("f.csv", ";")):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            written = list(csv.DictReader(file, delimiter=delimiter))
        assert [(row["id"], row["answer"]) for row in written] == [
            (f"'{r['id']}", "tin") for r in rows
        ]
    assert [row["id"] for row in run("ask", "--batch", tmp_path / "f.csv").rows] == [
        r["id"] for r in rows
    ]


def test_generated_csv_reads_back(run, tmp_path):
    run("generate", "rooms", "--stories", 10, "-o", tmp_path / "a.csv")
    assert run("eval", tmp_path / "a.csv", "--json").json["accuracy"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann left. " * (limits.STORY // 10 + 1), "over 10,000,000 characters"),
        ("Ann left. " + "and " * limits.LINE, "Line 2 has over 100,000 characters"),
        ("[" * 101 + "]" * 101, "over 100 levels"),
        ("\n".join(f"P{n} left." for n in range(limits.CAST + 1)), "over 5,000 people"),
    ],
    ids=["story", "line", "nesting", "cast"],
)
def test_past_a_limit_the_refusal_is_clear(run, write, text, message):
    result = run("ask", write("s.txt", text), "Where is Ann?")
    assert result.status == 2 and message in result.err


def test_too_deep_a_question_is_refused():
    question = f"Where does Theo think {'Zoë thinks Theo thinks ' * 500}the key is?"
    assert "over 1,000 beliefs" in sallyanne.read(STORY).ask(question).error


def command(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "sallyanne", *map(str, arguments)], stderr=subprocess.PIPE, **options
    )


def test_ctrl_c_ends_quietly_and_leaves_no_half_written_file(tmp_path):
    # A shell's background job ignores Ctrl-C, and so would its children.
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    arguments = ("generate", "tomi", "--stories", 10**8, "-o", tmp_path / "a.jsonl")
    with command(*arguments, **heeding) as process:
        while process.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == b""
    assert process.returncode == 130 and list(tmp_path.iterdir()) == []


def test_a_closed_pipe_ends_quietly(write):
    with command(
        "ask", "--batch", write("a.jsonl", ROWS * 2000), stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("name", "target"), fuzzing.targets().items(), ids=lambda x: x if isinstance(x, str) else ""
)
def test_damaged_input_is_read_or_refused(name, target, tmp_path):
    assert "read" in {fuzzing.attempt(target, seed, tmp_path) for seed in range(60)}
