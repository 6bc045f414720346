"""Intervals against SciPy's bootstrap, and against the truth in a simulation."""

import numpy as np
import pytest
from scipy import stats

from goldboard.scoring import resampling
from goldboard.scoring.overall import overall_figure
from goldboard.spec.benchmark import BenchmarkSpec
from tests.support.grading import as_answers, graded, key_of, task_of
from tests.support.oracles import text_oracle

UNITS = 600
TRIALS = 1000


def noisy_classes(random, rows, accuracy):
    gold = (random.random(rows) < 0.4).astype(int)
    return gold, np.where(random.random(rows) < accuracy, gold, 1 - gold)


def noisy_numbers(random, rows, correlation):
    gold, noise = random.normal(size=(2, rows))
    return gold, correlation * gold + np.sqrt(1 - correlation**2) * noise


def assert_agrees_with_scipy(figure, columns, statistic, scale=100):
    """Each side draws its own resamples, so the ends differ by a little of the width."""
    expected = stats.bootstrap(
        columns, statistic, paired=True, method="percentile", n_resamples=4000, rng=1
    ).confidence_interval
    low, high = scale * expected.low, scale * expected.high
    assert (figure.low, figure.high) == pytest.approx((low, high), abs=0.08 * (high - low))


def f1(gold, predicted, axis=-1):
    return 2 * (gold * predicted).sum(axis) / (gold + predicted).sum(axis)


def mean(values, axis=-1):
    return values.mean(axis)


def pearson(gold, predicted, axis=-1):
    return stats.pearsonr(gold, predicted, axis=axis).statistic


def test_classification_intervals_agree_with_scipy():
    gold, predicted = noisy_classes(np.random.default_rng(0), UNITS, 0.8)
    result = graded(task_of("classification", ["accuracy", "f1", "mcc"]), gold, predicted)

    def task_score(gold, predicted, axis=-1):
        return (mean(gold == predicted) + f1(gold, predicted) + pearson(gold, predicted)) / 3

    assert_agrees_with_scipy(result.metrics["accuracy"], (gold == predicted,), mean)
    assert_agrees_with_scipy(result.metrics["f1"], (gold, predicted), f1)
    assert_agrees_with_scipy(result.metrics["mcc"], (gold, predicted), pearson)
    assert_agrees_with_scipy(result.score, (gold, predicted), task_score)


@pytest.mark.parametrize("block_cells", [resampling.BLOCK_CELLS, 100_000])
def test_regression_intervals_agree_with_scipy(block_cells, monkeypatch):
    monkeypatch.setattr(resampling, "BLOCK_CELLS", block_cells)
    gold, predicted = noisy_numbers(np.random.default_rng(0), UNITS, 0.8)
    columns = gold.round(1), predicted.round(2)
    result = graded(task_of("regression", ["pearson", "spearman"]), *columns)
    errors = graded(task_of("regression", ["mae"]), *columns)

    def spearman(gold, predicted, axis=-1):
        return pearson(stats.rankdata(gold, axis=axis), stats.rankdata(predicted, axis=axis))

    assert_agrees_with_scipy(result.metrics["pearson"], columns, pearson)
    assert_agrees_with_scipy(result.metrics["spearman"], columns, spearman)
    assert_agrees_with_scipy(errors.score, (abs(columns[0] - columns[1]),), mean, scale=1)


def test_answers_are_resampled_by_question():
    random = np.random.default_rng(0)
    gold = random.integers(2, size=(UNITS, 5))
    # A question is all right or all wrong, so resampling answers would be far too narrow.
    predicted = np.where(random.random((UNITS, 1)) < 0.7, gold, 1 - gold)
    questions = np.repeat(np.arange(UNITS), 5)
    result = graded(
        task_of("multi_answer", ["f1a", "em"]), gold.ravel(), predicted.ravel(), questions
    )

    def pooled_f1(hits, positives, axis=-1):
        return 2 * hits.sum(axis) / positives.sum(axis)

    sums = (gold * predicted).sum(1), (gold + predicted).sum(1)
    assert_agrees_with_scipy(result.metrics["f1a"], sums, pooled_f1)
    assert_agrees_with_scipy(result.metrics["em"], ((gold == predicted).all(1),), mean)


def test_pairs_are_resampled_together():
    random = np.random.default_rng(0)
    gold, predicted = (each.repeat(2) for each in noisy_classes(random, UNITS, 0.7))
    predicted = np.where(random.random(2 * UNITS) < 0.05, 1 - predicted, predicted)
    result = graded(task_of("classification", ["gender_parity", "accuracy"]), gold, predicted)

    by_pair = (gold == predicted).reshape(-1, 2).mean(1)
    assert_agrees_with_scipy(result.metrics["accuracy"], (by_pair,), mean)
    assert_agrees_with_scipy(
        result.metrics["gender_parity"], (predicted[::2] == predicted[1::2],), mean
    )


def test_text_intervals_agree_with_scipy():
    random = np.random.default_rng(0)
    gold = [("new york city",)] * UNITS
    predicted = random.choice(["New York City", "york", "new york", "boston"], UNITS).tolist()
    result = graded(task_of("text", ["token_f1", "em"]), gold, predicted)

    overlaps, matches = np.array(list(map(text_oracle, gold, predicted))).T
    assert_agrees_with_scipy(result.metrics["token_f1"], (overlaps,), mean)
    assert_agrees_with_scipy(result.metrics["em"], (matches,), mean)


def test_the_overall_interval_agrees_with_resampling_every_task():
    random = np.random.default_rng(0)
    task = task_of("classification", ["accuracy"])
    groups = {"a": None, "b1": "b", "b2": "b"}
    tasks = [
        task.model_copy(update={"name": name, "group": group}) for name, group in groups.items()
    ]
    data = {
        name: noisy_classes(random, rows, 0.8)
        for name, rows in zip(groups, (300, 900, 500), strict=True)
    }
    grades = {
        name: key_of(task, gold).grade(as_answers(task, p)) for name, (gold, p) in data.items()
    }

    overall = overall_figure(BenchmarkSpec(slug="x", title="x", tasks=tasks), grades)

    def statistic(a, b1, b2, axis=-1):
        return 100 * (mean(a) + (mean(b1) + mean(b2)) / 2) / 2

    hits = [gold == predicted for gold, predicted in data.values()]
    expected = stats.bootstrap(hits, statistic, method="percentile", rng=1).confidence_interval
    assert (overall.low, overall.high) == pytest.approx(tuple(expected), abs=0.3)


def coverage(kind, metric, rows, level):
    """The share of simulated test sets whose interval holds the true score."""
    random = np.random.default_rng(0)
    task, truth, questions = task_of(kind, [metric]), level, None
    if metric == "f1":
        truth = 0.8 * level / (0.8 * level + 1 - level)
    if metric == "spearman":
        truth = 6 / np.pi * np.arcsin(level / 2)
    if kind == "multi_answer":
        rows, questions = rows * 2, np.arange(rows * 2) // 2
    covered = 0
    for seed in range(TRIALS):
        if kind == "regression":
            gold, predicted = noisy_numbers(random, rows, level)
        else:
            gold, predicted = noisy_classes(
                random, rows, level ** (0.5 if kind == "multi_answer" else 1)
            )
        if kind == "text":
            gold, predicted = [(str(each),) for each in gold], list(map(str, predicted))
        score = graded(task, gold, predicted, questions, seed).score
        covered += score.low <= 100 * truth <= score.high
    return 100 * covered / TRIALS


@pytest.mark.parametrize(
    ("kind", "metric", "rows", "level"),
    [
        ("classification", "accuracy", 500, 0.7),
        ("classification", "accuracy", 500, 0.95),
        ("classification", "accuracy", 3000, 0.95),
        ("classification", "f1", 500, 0.95),
        ("regression", "pearson", 500, 0.95),
        ("regression", "spearman", 500, 0.85),
        ("multi_answer", "em", 500, 0.8),
        ("text", "em", 500, 0.9),
    ],
)
@pytest.mark.simulation
def test_intervals_cover_the_true_score_about_95_times_in_100(kind, metric, rows, level):
    assert 93 <= coverage(kind, metric, rows, level) <= 97


@pytest.mark.simulation
def test_coverage_is_lower_on_a_tiny_task():
    assert coverage("classification", "accuracy", 30, 0.95) < 90
