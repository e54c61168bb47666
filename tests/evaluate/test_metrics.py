import numpy as np
import pytest

from sketchretrieval.evaluate import metrics


def test_a_worked_example():
    """A class of four, found at ranks 2, 3, 8 and 40."""
    assert metrics.measure(np.array([2, 3, 8, 40]), 4) == pytest.approx(
        {
            "top1": 0,
            "top5": 1,
            "top10": 1,
            "NN": 0,
            "FT": 2 / 4,
            "ST": 3 / 4,
            "E": 2 / (32 / 3 + 4 / 3),
            "DCG": (1 + 0.63093 + 1 / 3 + 0.18790) / (1 + 1 + 0.63093 + 1 / 2),
            "mAP": (1 / 2 + 2 / 3 + 3 / 8 + 4 / 40) / 4,
        },
        abs=1e-5,
    )


def test_a_perfect_ranking_scores_one_and_an_empty_one_nothing():
    assert set(metrics.measure(np.arange(1, 33), 32).values()) == {1}
    for relevant in (0, 3):
        assert set(metrics.measure(np.array([], int), relevant).values()) == {0}
        assert not metrics.precision_curve(np.array([], int), relevant).any()


def test_the_curve_takes_the_best_precision_from_each_recall_on():
    curve = metrics.precision_curve(np.array([2, 3, 8]), 4)
    assert curve == pytest.approx([2 / 3] * 11 + [3 / 8] * 5 + [0] * 5)


def test_intervals():
    assert metrics.interval("top5", np.arange(10) < 8) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    values = np.random.default_rng(1).random(400)
    error = 1.96 * values.std() / 20
    assert metrics.interval("mAP", values) == pytest.approx((values.mean() - error, values.mean() + error), abs=0.004)
