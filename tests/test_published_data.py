"""The figures in docs/results.md, on data sets that have to be fetched separately."""

import pytest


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
