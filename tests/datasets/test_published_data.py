"""The figures in docs/results.md, on data sets that have to be fetched separately."""

import json

import pytest

from sallyanne.datasets.loading import load


@pytest.mark.parametrize(
    ("file", "options", "correct", "total"),
    [
        ("tomi-corrected/test.txt", [], 5984, 5994),
        ("tom-babi/easy-noise-test.txt", ["--rules", "tomi"], 1200, 1200),
        ("hi-tom/consistent.json", [], 590, 590),
        ("exploretom/stories.jsonl", [], 2269, 2270),
        ("babi/qa1_single-supporting-fact_test.txt", [], 1000, 1000),
        ("babi/qa2_two-supporting-facts_test.txt", [], 1000, 1000),
        ("babi/qa3_three-supporting-facts_test.txt", [], 1000, 1000),
    ],
)
def test_the_tracker(run, published, file, options, correct, total):
    report = run("eval", published / file, "--json", *options).json
    assert (report["correct"], report["total"], report["with_unread"]) == (correct, total, 0)


@pytest.mark.parametrize(
    ("file", "fault", "count"),
    [
        ("tomi-original/test.txt", "wrong", 464),
        ("tomi-corrected/test.txt", "wrong", 10),
        ("hi-tom/first-release.json", "contradictions", 138),
    ],
)
def test_the_audit(run, published, file, fault, count):
    assert len(run("audit", published / file, "--json").json[fault]) == count


def test_every_specimen_opens_and_its_lettered_labels_are_right(run, write, published, offline):
    offline()
    for path in (published / "as-published").iterdir():
        replies = [
            f"Answer: {'ABCD'[item.choices.index(item.answer)]}" if item.choices else item.answer
            for item in load(path).items
        ]
        report = run("eval", path, "--replies", write("r.txt", "\n".join(replies)), "--json").json
        assert report["accuracy"] == 1, path.name


def test_fix_mends_the_original_tomi(run, published, tmp_path):
    run("audit", published / "tomi-original" / "test.txt", "--fix", tmp_path / "a.txt")
    assert json.loads(run("eval", tmp_path / "a.txt", "--json").out)["accuracy"] == 1
