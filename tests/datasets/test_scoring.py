import json

import pytest
from scipy import stats

from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.comparing import paired
from sallyanne.datasets.generators import Tomi, generate
from sallyanne.datasets.scoring import answered, tally


def test_reading_stories_in_groups_keeps_each_item_with_its_answer():
    items = list(generate(Tomi(), 70, "groups"))
    items += items[:3]
    outcomes = answered(Tracker("tomi"), items, "auto")
    assert [(item, answer.answer) for item, answer, _ in outcomes] == [(i, i.answer) for i in items]


def test_independent_questions_get_the_wilson_interval():
    score = tally((story, story < 81) for story in range(263))
    assert score.interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_asking_the_same_thing_again_does_not_narrow_the_interval():
    once = [(story, story % 4 > 0) for story in range(100)]
    assert tally(once * 6).interval == pytest.approx(tally(once).interval)


def test_a_perfect_score_still_has_an_interval():
    low, high = tally((story, True) for story in range(10)).interval
    assert (low, high) == pytest.approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize(("only_a", "only_b"), [(3, 12), (7, 7), (0, 0), (2900, 3100)])
def test_with_one_question_a_story_the_comparison_is_mcnemars_test(only_a, only_b):
    pairs = [(True, False)] * only_a + [(False, True)] * only_b + [(True, True)] * 5
    found = paired([(story, *pair) for story, pair in enumerate(pairs)])
    expected = stats.binomtest(only_a, only_a + only_b).pvalue if only_a else 1
    assert (found.only_a, found.only_b) == (only_a, only_b)
    assert found.p == pytest.approx(expected, rel=0.05 if only_a > 100 else 1e-9)


def test_asking_the_same_thing_again_does_not_sharpen_a_comparison():
    once = [(story, story % 4 > 1, story % 5 > 0) for story in range(100)]
    gaps = [b - a for _, a, b in once]
    expected = stats.norm.interval(0.95, sum(gaps) / 100, stats.sem(gaps))
    assert paired(once * 6).interval == pytest.approx(expected, abs=1e-6)
    assert paired(once * 6).p == pytest.approx(paired(once).p)


@pytest.fixture
def data(write):
    rows = [
        {"story": f"{name} put the key in the tin.", "question": "Where is the key?"}
        | {"answer": "tin", "Level": level}
        for name, level in (("Ann", 10), ("Bo", 2), ("Cy", 2), ("Di", None))
    ]
    return write("d.jsonl", rows)


def test_eval_by_a_column(run, write, data):
    command = ["eval", data, "--replies", write("r.txt", "tin\ntin\nbag\nbag"), "--by", "level"]
    groups = run(*command, "--json").json["by"]["level"]
    counts = [(value, score["correct"], score["total"]) for value, score in groups.items()]
    assert counts == [("2", 1, 2), ("10", 1, 1), ("(blank)", 0, 1)]
    assert "1 of 2 = 50.00" in run(*command).out
    assert "Use one of story, question, answer, level" in run("eval", data, "--by", "lvl").err


def test_eval_by_the_types_in_a_trace(run, tmp_path):
    run("generate", "tomi", "--stories", 3, "-o", tmp_path / "a.txt")
    groups = run("eval", tmp_path / "a.txt", "--by", "story_type", "--json").json["by"]
    assert [score["total"] for score in groups["story_type"].values()] == [6, 6, 6]


def test_compare_pairs_the_questions_whatever_their_order_and_format(run, write, data, tmp_path):
    a, b = tmp_path / "a.csv", tmp_path / "b.jsonl"
    run("eval", data, "--replies", write("r.txt", "tin\nbag\nbag\nbag"), "--predictions", a)
    run("eval", data, "--predictions", b)
    lines = b.read_text().splitlines()
    b.write_text("\n".join(reversed(lines)))
    found = run("compare", a, b, "--json").json
    assert (found["difference"], found["only_a"], found["only_b"], found["p"]) == (0.75, 0, 3, 0.25)
    assert "B - A: +75.00 points" in run("compare", a, b).out
    assert (
        "1 of 4 questions that the other"
        in run("compare", a, write("c.jsonl", "\n".join(lines[1:]))).err
    )
    assert "Make it with eval --predictions" in run("compare", a, data).err


def test_the_notebook_runs(request, capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    notebook = json.loads((request.path.parents[2] / "examples" / "benchmarks.ipynb").read_text())
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert "B: 360 of 360" in capsys.readouterr().out
