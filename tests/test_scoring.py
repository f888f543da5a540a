import pytest

from sallyanne.datasets.scoring import tally


def test_independent_questions_get_the_wilson_interval():
    score = tally((story, story < 81) for story in range(263))
    assert score.interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_asking_the_same_thing_again_does_not_narrow_the_interval():
    once = [(story, story % 4 > 0) for story in range(100)]
    assert tally(once * 6).interval == pytest.approx(tally(once).interval)


def test_a_perfect_score_still_has_an_interval():
    low, high = tally((story, True) for story in range(10)).interval
    assert (low, high) == pytest.approx((0.7225, 1), abs=1e-4)
