import json

import pytest

STORY = "Mina and Theo are in the shed. Mina put the key in the tin. Mina left. Theo moved the key to the sack."  # noqa: E501
RIGHT = {"story": STORY, "question": "Where will Mina look for the key?", "answer": "tin"}
WRONG = RIGHT | {"answer": "sack", "note": "kept"}


def test_a_clean_file_exits_with_0(run, write):
    result = run("audit", write("a.jsonl", [RIGHT]), "--json")
    assert (result.status, result.json["items"], result.json["wrong"]) == (0, 1, [])


def test_a_wrong_label_comes_with_its_evidence_and_a_contradiction_with_the_right_label(run, write):
    path = write("a.jsonl", [RIGHT, WRONG])
    result = run("audit", path, "--json")
    (fault,) = result.json["wrong"]
    expected = {"index": 1, "label": "sack", "expected": "tin", "line": 2, "missed": [4]}
    assert result.status == 1 and fault.items() >= expected.items()
    assert result.json["contradictions"] == [
        {"indices": [0, 1], "labels": ["tin", "sack"], "expected": "tin"}
    ]
    text = run("audit", path).out
    assert "1 wrong, first order: the label is the real answer" in text
    assert (
        "x 4  Theo moved the key to the sack." in text and "the everyday rules give 'tin'" in text
    )


def test_faults_of_the_choices(run, write):
    rows = [
        RIGHT | {"choices": ["the tin", "The tin.", "sack"]},
        RIGHT | {"choices": ["mill", "sack"]},
    ]
    report = run("audit", write("a.jsonl", rows), "--json").json
    assert report["duplicate_choices"] == [{"index": 0, "choices": ["the tin", "The tin."]}]
    assert ([fault["index"] for fault in report["label_not_a_choice"]], report["wrong"]) == (
        [1],
        [],
    )


def test_what_cannot_be_read_or_decided_is_not_called_wrong_or_fixed(run, write, tmp_path):
    rows = [
        WRONG | {"story": f"{STORY} Das Wetter war schrecklich."},
        WRONG | {"question": "Why?"},
        WRONG | {"story": "Theo put the key in the tin. Mina is in the yard."},
        WRONG | {"story": f"{STORY} Mina left."},
    ]
    path = write("a.jsonl", rows)
    report = run("audit", path, "--json", "--fix", tmp_path / "b.jsonl").json
    found = {
        kind: [f["index"] for f in report[kind]] for kind in ("wrong", "unreadable", "undecidable")
    }
    assert found == {"wrong": [], "unreadable": [0, 1], "undecidable": [2, 3]}
    assert (tmp_path / "b.jsonl").read_text() == path.read_text()


def test_the_best_preset_and_the_shortcuts(run, write):
    rows = [
        WRONG | {"story": f"{STORY} Mina came back."},
        RIGHT,
        RIGHT | {"story": f"{STORY} Theo left."},
    ]
    report = run("audit", write("a.jsonl", rows), "--json").json
    assert (report["rules"], report["best_rules"], report["fits"]["tomi"]) == (
        "everyday",
        "tomi",
        1,
    )
    expected = {"reality": 1 / 3, "first place": 2 / 3, "last place": 1 / 3, "chance": 1 / 2}
    assert report["shortcuts"] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_fix_changes_only_the_label_of_a_json_row(run, write, tmp_path, name):
    def text(*rows):
        lines = "".join(f"{json.dumps(row)}\n\n" for row in rows)
        return lines if name.endswith("l") else json.dumps({"data": rows}, indent=1) + "\n"

    path, fixed = write(name, text(RIGHT, WRONG)), tmp_path / f"fixed-{name}"
    assert run("audit", path, "--fix", fixed).status == 1
    assert fixed.read_text() == text(RIGHT, WRONG | {"answer": "tin"})
    assert path.read_text() == text(RIGHT, WRONG)


def test_fix_restores_a_spoiled_tomi_file_and_its_trace(run, tmp_path):
    good, bad, fixed = (tmp_path / f"{name}.txt" for name in ("good", "bad", "fixed"))
    run("generate", "tomi", "--stories", 2, "-o", good)
    before, _, _ = good.read_text().rpartition("?\t")
    bad.write_text(f"{before}?\tmoon\t1\n")
    trace = good.with_suffix(".trace").read_text()
    assert trace.endswith("1_tom,false_belief\n")
    bad.with_suffix(".trace").write_text(
        trace.removesuffix("_tom,false_belief\n") + "_no_tom,false_belief\n"
    )
    run("audit", bad, "--fix", fixed)
    assert (fixed.read_text(), fixed.with_suffix(".trace").read_text()) == (good.read_text(), trace)


def test_fix_never_touches_the_original(run, write, tmp_path):
    path = write("a.jsonl", [WRONG])
    (link := tmp_path / "link.jsonl").symlink_to(path)
    assert [run("audit", path, "--fix", out).status for out in (path, link)] == [2, 2]
    assert json.loads(path.read_text()) == WRONG


def test_other_words_for_the_right_answer_are_not_called_wrong(run, write):
    story = "Mina put the key in the red tin."
    rows = [
        {"story": story, "question": "Where is the key?", "answer": label}
        for label in ("in the red tin", "tin")
    ]
    rows.append({"story": story, "question": "Is the key in the red tin?", "answer": "TRUE"})
    report = run("audit", write("a.jsonl", rows), "--json").json
    assert (report["wrong"], [fault["index"] for fault in report["undecidable"]]) == ([], [1])
