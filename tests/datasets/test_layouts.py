"""One story of our own, in the layout of each published benchmark."""

import csv
import io
import json

import pytest

import sallyanne
from sallyanne.datasets.loading import load

LINES = ["Una entered the shed.", "Rex entered the shed.", "The awl is in the tin."]
LINES += ["Una exited the shed.", "Rex moved the awl to the sack."]
STORY, LOOK = " ".join(LINES), "Where will Una look for the awl?"
RIGHT, WRONG = "Una will try the tin.", "Una will try the sack."


def table(row):
    csv.writer(text := io.StringIO()).writerows([row, row.values()])
    return text.getvalue()


FILES = {
    "bigtom.csv": f"{STORY};{LOOK};{RIGHT};{WRONG}\n",
    "fantom.csv": table(
        {"context": STORY, "question": LOOK, "answer_choices": [WRONG, RIGHT], "gt_answer": RIGHT}
    ),
    "tombench.jsonl": [
        {"STORY": STORY, "QUESTION": LOOK, "OPTION-A": "Sack", "OPTION-B": "B. Tin"}
        | {"OPTION-C": float("nan"), "答案\nANSWER": "B"}
    ],
    "tomchallenges.csv": table(
        {"": 0, "prompt": STORY, "question": LOOK, "answer": RIGHT, "short_answer": "tin."}
        | {"mc_prompt": f"Pick A or B.\n{STORY} {LOOK}\n\nA. sack\nB. tin\nAnswer:"}
    ),
    "trott.csv": table(
        {"start": "tin", "end": "sack", "passage_hr": STORY}
        | {"critical_q": "Una thinks the awl is in the", "critical_a": "tin"}
    ),
    "balanced.jsonl": [
        {"story": " ".join(["Rex likes the fig", *LINES]), "question": LOOK, "answer": "tin"}
        | {"containers": ["sack", "tin"], "question_type": "first_order_0_tom"}
    ],
    "inspect.jsonl": [
        {"input": [{"role": "user", "content": f"{STORY} {LOOK}"}], "target": ["tin"]}
    ],
    "output.csv": table({"input": f"{STORY}\n{LOOK}", "output": "the tin"}),
    "stem.jsonl": [{"input": f"{STORY} Una thinks the awl is in the", "target": "tin"}],
    "prompt.jsonl": [
        {
            "input": f"Be brief.\nStory: {STORY}\nQuestion: {LOOK}\n(A) sack (B) tin\nAnswer:",
            "target": "B",
        }
    ],
    "pandas.csv": table(
        {"STORY": STORY, "QUESTION": LOOK, "CHOICES": ["sack", "tin"], "ANSWER": "tin"}
    ),
    "numpy.csv": table(
        {"story": STORY, "question": LOOK, "choices": "['sack' 'tin']", "answer": "B"}
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_command_opens_it(run, write, tmp_path, name):
    path = write(name, FILES[name])
    assert run("eval", path, "--json", "--predictions", tmp_path / "p.csv").json["accuracy"] == 1
    assert run("compare", tmp_path / "p.csv", tmp_path / "p.csv").status == 0
    assert run("audit", path).status == 0
    (row,) = run("ask", "--batch", path).rows
    assert "tin" in row["answer"].lower() and "label" in row
    assert len({key.lower() for key in row}) == len(row)
    assert run("export", path, "--to", "lm-eval", "-o", tmp_path / "tasks").status == 0


def test_no_row_of_a_table_without_a_header_is_taken_for_a_title(write):
    text = FILES["bigtom.csv"].replace(f"{RIGHT};{WRONG}", "tin;sack") + FILES["bigtom.csv"]
    assert [item.answer for item in load(write("a.csv", text)).items] == ["tin", RIGHT]


def test_the_balanced_tomi_has_its_rules_and_marks(write):
    (item,) = load(write("a.jsonl", FILES["balanced.jsonl"])).items
    assert (item.rules, item.belief, len(item.sentences)) == ("tomi", "false", 6)


def test_adv_csfb_has_several_questions_a_row(write):
    contents = {
        "txt": "A [ctr] of [o1] says [o2]. Rex shows it to Una.\n  Una nods at him.",
        "ctr": "tin",
    }
    transfer = {"txt": STORY, "q1": "It is", "q2": "Una thinks it is", "q3": "Una will try"}
    shared = {"o1": "tacks", "o2": "mints", "truth": "o1", "belief": "o2"}
    items = load(write("a.jsonl", [contents | shared, transfer | shared])).items
    assert [item.answer for item in items] == ["tacks", "mints", "tacks", "mints", "mints"]
    assert items[1].question == "What does Una believe is in the tin?"
    assert items[1].sentences[0] == "A tin of tacks says mints."


def test_opentom_opens_by_file_or_by_folder(run, write, tmp_path):
    def asked(**answers):
        end = "by the end of the story?"
        rows = [
            {"question": f"From Una's perspective, {q} {end}", "answer": a}
            for a, q in answers.items()
        ]
        return json.dumps({"7": rows})

    write("meta_data.json", json.dumps({"7": {"narrative": STORY}}))
    fine = write("fine.json", asked(tin="where does Rex think the awl is located precisely"))
    write("coarse.json", asked(Yes="is the awl in its initial location"))
    assert run("eval", fine, "--json").json["correct"] == 1
    groups = run("eval", tmp_path, "--by", "file", "--json").json["by"]["file"]
    assert {name: score["correct"] for name, score in groups.items()} == {"coarse": 1, "fine": 1}
    write("meta_data.json", "{}")
    assert "no narrative for '7'" in run("eval", fine).err


def test_any_other_table_opens_with_columns(run, write, tmp_path):
    row = {"Tale": STORY, "Query": LOOK, "x": "sack", "y": "tin", "Gold": "A"}
    columns = ["--columns", "story=tale,question=Query,choices=x+y,answer=gold"]
    for path in (write("a.csv", table(row)), write("a.jsonl", [row])):
        assert "--columns story=" in run("eval", path).err
        assert run("ask", "--batch", path, *columns).rows[0]["answer"] == "tin"
        run("audit", path, *columns, "--fix", out := tmp_path / f"b{path.suffix}")
        assert run("eval", out, *columns, "--json").json["accuracy"] == 1
        assert "text" in run("eval", path, "--columns", "story=text,question=query").err
    assert "The roles are" in run("eval", path, "--columns", "tale=story").err


def test_whether_a_thing_is_in_its_first_place_is_asked_of_prose_in_two_steps(fake, monkeypatch):
    def place(reading, text, choices, really):
        answer = "sack" if "Bob" in text else "tin"
        return sallyanne.Answer(answer=answer, status="answered", rules="everyday")

    monkeypatch.setattr("sallyanne.answers.prose_answers.ask", place)
    story = sallyanne.read("Ann put the awl in the tin; Ann left. Bob slips the awl into the sack.")
    asked = "From {}'s perspective, is the awl in its initial location?"
    assert [story.ask(asked.format(name)).answer for name in ("Ann", "Bob")] == ["yes", "no"]
