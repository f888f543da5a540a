import csv
import json
import random

import pytest

from sallyanne.datasets.generators import Tomi, generate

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


def test_what_cannot_be_read_or_decided_is_not_called_wrong_or_fixed(run, write, tmp_path, offline):
    offline()
    rows = [
        WRONG | {"story": f"{STORY} Das Wetter war schrecklich."},
        WRONG | {"question": "Where is the moon?"},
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


FORMS = {
    "name": lambda place, choices: {"answer": place},
    "phrase": lambda place, choices: {"answer": f"In the {place}."},
    "capitals": lambda place, choices: {"answer": place.upper()},
    "choice": lambda place, choices: {"answer": place, "choices": choices},
    "letter": lambda place, choices: {"answer": "AB"[choices.index(place)], "choices": choices},
    "bracket": lambda place, choices: {
        "answer": f"({'ab'[choices.index(place)]})",
        "choices": choices,
    },
    "both": lambda place, choices: {
        "answer": f"{'AB'[choices.index(place)]}. {place}",
        "choices": choices,
    },
    "sentence choice": lambda place, choices: {
        "answer": f"It is in the {place}.",
        "choices": [f"It is in the {choice}." for choice in choices],
    },
}
OPAQUE = {
    "from 0": lambda place, choices: {"answer": choices.index(place), "choices": choices},
    "from 1": lambda place, choices: {"answer": choices.index(place) + 1, "choices": choices},
    "bare letter": lambda place, choices: {"answer": "AB"[choices.index(place)]},
    "sentence": lambda place, choices: {"answer": f"Anyone would try the {place} first."},
    "paraphrase": lambda place, choices: {"answer": "where it was last seen"},
}
TRUTHS = [("no", "yes"), ("No", "Yes"), ("FALSE", "TRUE"), (False, True), (0, 1)]


def labelled_in_any_form(seed, spoil):
    """Right rows under the tomi rules, which they do not state, and a copy with some spoiled."""
    chance, right, spoiled = random.Random(seed), [], []
    for item in generate(Tomi(), 12, seed):
        story = " ".join(item.sentences)
        places = [
            line.rstrip(".").split()[-1]
            for line in item.sentences
            if " is in " in line or " moved " in line
        ]
        choices = chance.sample(places, 2)
        other = choices[choices[0] == item.answer]
        row = {"story": story, "question": item.question}
        name = chance.choice([*FORMS, *OPAQUE])
        rows = [row | (FORMS | OPAQUE)[name](place, choices) for place in (item.answer, other)]
        if item.question.endswith("really?"):
            truths, is_there = chance.choice(TRUTHS), choices[0] == item.answer
            row["question"] = f"Is the {item.question.split()[3]} in the {choices[0]}?"
            rows = [row | {"answer": truths[its]} for its in (is_there, not is_there)]
            name = "from 0" if truths[0] is not False and truths[0] == 0 else "name"
        right.append(rows[0])
        spoiled.append(rows[name in FORMS and item.belief is None and chance.random() < spoil])
    return right, spoiled


@pytest.mark.parametrize("seed", range(6))
def test_fix_leaves_right_labels_of_any_form_and_mends_in_kind(run, write, tmp_path, seed):
    right, spoiled = labelled_in_any_form(seed, spoil=0.5)
    table = tmp_path / "right.csv"
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["story", "question", "choices", "answer"])
        writer.writeheader()
        writer.writerows(right)
    clean = write("right.jsonl", right)
    assert spoiled != right
    for path, expected in ((clean, clean), (table, table), (write("b.jsonl", spoiled), clean)):
        run("audit", path, "--fix", tmp_path / "out")
        assert (tmp_path / "out").read_bytes() == expected.read_bytes()


def test_fix_takes_the_rules_that_fit_and_keeps_a_label_that_they_dispute(run, write, tmp_path):
    returned = WRONG | {"story": f"{STORY} Mina came back."}
    for rows in ([returned, RIGHT], [returned, returned | {"answer": "tin"}]):
        result = run("audit", path := write("a.jsonl", rows), "--fix", tmp_path / "b.jsonl")
        assert (tmp_path / "b.jsonl").read_text() == path.read_text(), result.out


def test_the_room_of_the_right_container_is_no_wrong_label(run, write):
    assert (
        run("audit", write("a.jsonl", [RIGHT | {"answer": "shed"}]), "--json").json["wrong"] == []
    )


def test_a_container_that_is_named_like_the_room_can_be_a_wrong_label(run, write):
    row = WRONG | {"story": STORY.replace("sack", "shed box"), "answer": "shed box"}
    assert len(run("audit", write("a.jsonl", [row]), "--json").json["wrong"]) == 1


def test_a_numbered_label_is_used_and_mended_once_its_start_is_known(run, write, tmp_path):
    path = write("a.jsonl", [RIGHT | {"choices": ["sack", "tin"], "answer": n} for n in (1, 0)])
    assert "--columns index=answer" in run("eval", path).err
    assert run("eval", path, "--columns", "index=answer", "--json").json["correct"] == 1
    run("audit", path, "--columns", "index=answer", "--fix", out := tmp_path / "b.jsonl")
    assert [json.loads(line)["answer"] for line in out.read_text().splitlines()] == [1, 1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [RIGHT | {"answer": " "}, RIGHT]),
        (
            "a.csv",
            f"story,question,answer\n{STORY},Where is the key?,\n{STORY},Where is the key?,sack",
        ),
        ("a.txt", "1 The key is in the tin.\n2 Where is it?\t\t1\n3 Where is the key?\ttin\t1"),
    ],
)
def test_a_blank_label_is_reported_and_stops_nothing(run, write, name, content):
    report = run("audit", path := write(name, content), "--json").json
    assert (report["missing"], report["items"], report["wrong"]) == ([0], 1, [])
    scored = run("eval", path, "--json")
    assert (scored.status, scored.json["missing"], scored.json["accuracy"]) == (0, 1, 1)
    assert "label is missing" in scored.err
