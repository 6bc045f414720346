"""One set of laws over every metric of the kinds whose answer is a class, a number or a word."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldboard.kinds.registry import KINDS
from goldboard.kinds.replies.samples import SAMPLE_METRICS
from tests.support.grading import graded, task_of
from tests.support.oracles import oracle, text_oracle

every_metric = pytest.mark.parametrize(
    ("name", "kind"),
    [
        (name, kind)
        for kind in ("classification", "regression", "multi_answer", "text")
        for name in KINDS[kind].built_in_metrics
        if name not in SAMPLE_METRICS  # which test_replies.py holds to their definitions
    ],
)

NUMBERS = st.integers(0, 5).map(float) | st.integers(0, 5000).map(lambda value: value / 1000)
WORDS = ["the", "A", "an", "New", "york", "York's", "York,", "café", "-", "", "the’s", "x.y"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)


@st.composite
def cases(draw, name, kind):
    """Small, so that empty classes, ties and constant columns come up often."""
    classes = draw(st.integers(2, 5)) if kind == "classification" else 2
    rows = draw(st.integers(1, 12)) * (2 if name == "gender_parity" else 1)
    predicted = {"regression": NUMBERS, "text": TEXTS}.get(kind, st.integers(0, classes - 1))
    gold = st.lists(TEXTS, min_size=1, max_size=3).map(tuple) if kind == "text" else predicted

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    questions = column(st.integers(0, 4)) if kind == "multi_answer" else None
    return task_of(kind, [name], classes), column(gold), column(predicted), questions


@every_metric
@settings(max_examples=30)
@given(data=st.data())
def test_a_metric_agrees_with_its_oracle(name, kind, data):
    task, gold, predicted, questions = data.draw(cases(name, kind))
    if kind == "text":
        expected = np.mean(list(map(text_oracle, gold, predicted)), axis=0)[int(name == "em")]
    else:
        units = questions or [row // 2 for row in range(len(gold))]
        expected = oracle(name, gold, predicted, len(getattr(task, "classes", ())), units)
    scale = 1 if name in ("rmse", "mae", "mse", "rmsle", "mae_macro") else 100

    figure = graded(task, gold, predicted, questions).metrics[name]

    assert figure.value == pytest.approx(scale * expected, abs=1e-7)
    assert (
        (-np.inf if name == "r2" else -100.001)
        <= figure.low
        <= figure.value
        <= figure.high
        <= 100.001
    )


@every_metric
@settings(max_examples=5)
@given(data=st.data())
def test_the_order_of_rows_does_not_matter(name, kind, data):
    task, gold, predicted, questions = data.draw(cases(name, kind))
    forwards = graded(task, gold, predicted, questions).score.value
    backwards = graded(task, gold[::-1], predicted[::-1], questions and questions[::-1])
    assert backwards.score.value == pytest.approx(forwards, abs=1e-9)


@every_metric
def test_the_perfect_answer_gets_the_best_score(name, kind):
    predicted = ["x", "x", "y z", "y z"] if kind == "text" else [0, 0, 1, 1]
    gold = [(text,) for text in predicted] if kind == "text" else predicted
    questions = [0, 0, 0, 1] if kind == "multi_answer" else None
    best = 100 if KINDS[kind].built_in_metrics[name].higher_is_better else 0
    assert graded(task_of(kind, [name]), gold, predicted, questions).score.value == pytest.approx(
        best
    )


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("mcc", "classification", 0),
        ("kappa", "classification", 0),
        ("f1", "classification", 0),
        ("gender_parity", "classification", 100),
        ("pearson", "regression", 0),
        ("spearman", "regression", 0),
    ],
)
def test_a_constant_answer_has_no_spread(name, kind, expected):
    score = graded(task_of(kind, [name]), [0, 1, 1, 0, 1, 0], [0] * 6).score
    assert (score.low, score.value, score.high) == (expected,) * 3


@pytest.mark.parametrize(
    "name", ["f1_macro", "f1_micro", "f1_weighted", "precision_macro", "recall_macro"]
)
def test_scored_classes_limit_an_average(name):
    gold, predicted = np.random.default_rng(0).integers(4, size=(2, 50))
    task = task_of("classification", [name], 4, scored_classes=["3", "1"])
    expected = oracle(name, gold, predicted, 4, scored=[1, 3])
    assert graded(task, gold, predicted).score.value == pytest.approx(100 * expected)


def test_a_class_that_never_occurs_counts_as_zero_in_macro_f1():
    result = graded(task_of("classification", ["f1_macro"], classes=4), [0, 1], [0, 1])
    assert result.score.value == 50


def test_hundreds_of_classes_are_scored_like_a_few():
    random = np.random.default_rng(0)
    gold = random.integers(400, size=2000)
    predicted = np.where(random.random(2000) < 0.7, gold, random.integers(400, size=2000))
    names = ["accuracy", "f1_macro", "kappa_quadratic"]
    result = graded(task_of("classification", names, 400), gold, predicted)
    for name in names:
        assert result.metrics[name].value == pytest.approx(100 * oracle(name, gold, predicted, 400))
