"""Above resampling.MOST_DRAWS units, resamples draw bundles of them."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats

from goldboard.scoring import resampling
from tests.support.grading import graded, task_of
from tests.support.oracles import oracle

ROWS = 6000


def noisy(kind):
    random = np.random.default_rng(0)
    if kind == "regression":
        gold = random.exponential(size=ROWS).round(1)
        return gold, (gold + random.normal(size=ROWS)).round(1), None
    gold = random.integers(2, size=3 * ROWS)
    slips = np.repeat(random.random(ROWS) < 0.3, 3) & (random.random(3 * ROWS) < 0.8)
    return gold, np.where(slips, 1 - gold, gold), np.arange(3 * ROWS) // 3


@pytest.mark.parametrize(
    ("kind", "metrics"),
    [
        ("regression", ["pearson", "spearman"]),
        ("regression", ["rmse", "mae"]),
        ("multi_answer", ["f1a", "em", "mcc"]),
    ],
)
def test_bundles_give_the_scores_and_intervals_that_single_units_give(kind, metrics, monkeypatch):
    task, (gold, predicted, questions) = task_of(kind, metrics), noisy(kind)
    bundled = graded(task, gold, predicted, questions).metrics
    monkeypatch.setattr(resampling, "MOST_DRAWS", ROWS)
    for name, single in graded(task, gold, predicted, questions).metrics.items():
        scale = 1 if name in ("rmse", "mae") else 100
        expected = scale * oracle(name, gold, predicted, units=questions)
        assert bundled[name].value == pytest.approx(expected, abs=1e-7)
        ends, width = (bundled[name].low, bundled[name].high), single.high - single.low
        assert ends == pytest.approx((single.low, single.high), abs=0.1 * width)


def test_spearmans_interval_on_many_rows_agrees_with_scipy():
    gold, predicted, _ = noisy("regression")
    figure = graded(task_of("regression", ["spearman"]), gold, predicted).score

    def spearman(x, y, axis):
        return stats.pearsonr(*(stats.rankdata(each, axis=axis) for each in (x, y)), axis=axis)[0]

    options = {"paired": True, "method": "percentile", "n_resamples": 1000, "rng": 1, "batch": 100}
    low, high = stats.bootstrap((gold, predicted), spearman, **options).confidence_interval
    assert (figure.low, figure.high) == pytest.approx(
        (100 * low, 100 * high), abs=10 * (high - low)
    )


@pytest.mark.parametrize(("sign", "expected"), [(1, 100), (-1, -100), (0, 0)])
def test_a_perfect_or_constant_answer_has_no_spread_on_many_rows(sign, expected):
    gold = noisy("regression")[0]
    figure = graded(task_of("regression", ["spearman"]), gold, sign * gold).score
    assert (figure.low, figure.value, figure.high) == pytest.approx((expected,) * 3, abs=1e-3)


def test_pairs_of_many_classes_take_little_memory():
    gold, predicted = np.random.default_rng(0).integers(200, size=(2, 10_000))
    task = task_of("classification", ["gender_parity", "f1_macro"], classes=200)
    tracemalloc.start()
    result = graded(task, gold, predicted)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
    assert result.metrics["f1_macro"].value == pytest.approx(
        100 * oracle("f1_macro", gold, predicted, 200)
    )
