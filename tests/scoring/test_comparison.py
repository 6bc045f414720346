"""The paired test against SciPy's, with scikit-learn's and SciPy's metrics as the statistic."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats
from sklearn import metrics

from goldboard.core.errors import Refusal
from goldboard.core.rows import Labels, Rows
from goldboard.kinds.classification.task import Classification
from goldboard.kinds.metric import Metric
from goldboard.kinds.probability.task import Probability
from goldboard.scoring.comparison import compare
from goldboard.scoring.grading import PreparedLabels
from goldboard.scoring.measuring import Measured
from goldboard.spec.benchmark import BenchmarkSpec

CLASSES = {"kind": "classification", "classes": ["a", "b", "c"]}
NUMBERS = {"kind": "regression", "range": [0, 5]}


def compared(tasks, sides, *, questions=None, selected=None, **options):
    """`sides` holds each task's (gold, a, b)."""
    named = [{"name": f"t{number}", **task} for number, task in enumerate(tasks)]
    spec = BenchmarkSpec.model_validate({"slug": "s", "title": "S", "tasks": named})
    keys, a, b = {}, {}, {}
    for task, (gold, of_a, of_b) in zip(spec.tasks, sides, strict=False):
        labels = Labels(Rows(np.arange(len(gold)), questions), pa.array(gold))
        keys[task.name] = PreparedLabels(
            task, labels, labels.scored if selected is None else selected, seed=0
        )
        a[task.name], b[task.name] = pa.array(of_a), pa.array(of_b)
    return compare(spec, keys, a, b, **options)


def classes(rows, seed, count=3, right=(0.7, 0.6)):
    random = np.random.default_rng(seed)
    gold = random.integers(count, size=rows)
    guesses = (
        np.where(random.random(rows) < share, gold, random.integers(count, size=rows))
        for share in right
    )
    return [each.astype(np.int16) for each in (gold, *guesses)]


def numbers(rows, seed):
    random = np.random.default_rng(seed)
    gold = random.uniform(0, 5, rows).round(1)
    return gold, *((gold + random.normal(0, noise, rows)).round(1) for noise in (1, 1.2))


def scipy_test(score, a, b, resamples=np.inf):
    """Permutes only the units where A and B differ: the others cannot change the statistic."""
    differs = np.flatnonzero((a != b).reshape(len(a), -1).any(axis=1))
    both = np.concatenate([a, b])

    def statistic(*chosen):
        sides = [a.copy(), b.copy()]
        for side, places in zip(sides, chosen, strict=True):
            side[differs] = both[places.astype(int)]
        return round(score(sides[0].ravel()) - score(sides[1].ravel()), 10)

    return stats.permutation_test(
        (differs, differs + len(a)),
        statistic,
        permutation_type="samples",
        n_resamples=resamples,
        vectorized=False,
        rng=0,
    )


def assert_agrees(ours, theirs, p_tolerance=1e-12):
    assert ours.difference.value == pytest.approx(theirs.statistic, abs=1e-8)
    assert ours.p_value == pytest.approx(theirs.pvalue, abs=p_tolerance)


@pytest.mark.parametrize(
    ("task", "sides", "metric"),
    [
        (CLASSES | {"metrics": ["accuracy"]}, classes(14, 2), metrics.accuracy_score),
        (CLASSES | {"metrics": ["mcc"]}, classes(14, 2), metrics.matthews_corrcoef),
        (NUMBERS | {"metrics": ["pearson"]}, numbers(7, 3), lambda *x: stats.pearsonr(*x)[0]),
        (NUMBERS | {"metrics": ["spearman"]}, numbers(7, 4), lambda *x: stats.spearmanr(*x)[0]),
        (NUMBERS | {"metrics": ["mae"]}, numbers(7, 5), lambda g, p: abs(g - p).mean() / 100),
    ],
    ids=lambda each: each["metrics"][0] if isinstance(each, dict) else "",
)
def test_few_differences_give_scipys_exact_p_value(task, sides, metric):
    gold, a, b = sides
    theirs = scipy_test(lambda predicted: 100 * metric(gold, predicted), a, b)
    assert_agrees(compared([task], [sides]).overall, theirs)


def test_many_differences_give_scipys_p_value_within_sampling_error():
    gold, a, b = sides = classes(400, 1, count=2)
    task = {
        "kind": "classification",
        "classes": [0, 1],
        "positive": 1,
        "metrics": ["f1", "accuracy"],
    }

    def score(predicted):
        f1 = 2 * (gold & predicted).sum() / (gold.sum() + predicted.sum())
        return 50 * (f1 + (gold == predicted).mean())

    theirs = scipy_test(score, a, b, 9999)
    assert 0.005 < theirs.pvalue < 0.9
    assert_agrees(compared([task], [sides]).overall, theirs, p_tolerance=0.025)


def test_a_questions_answers_change_sides_together():
    gold, a, b = sides = classes(32, 6, count=2, right=(0.8, 0.2))

    def score(predicted):
        return 100 * (gold == predicted).reshape(-1, 4).all(axis=1).mean()

    task = {"kind": "multi_answer", "metrics": ["em"]}
    ours = compared([task], [sides], questions=np.arange(32) // 4).overall
    assert_agrees(ours, scipy_test(score, a.reshape(-1, 4), b.reshape(-1, 4)))


def test_a_pairs_rows_change_sides_together():
    _, a, b = sides = classes(18, 7, count=2, right=(0.5, 0.2))
    task = CLASSES | {"pairs": True, "metrics": ["gender_parity"]}
    theirs = scipy_test(
        lambda predicted: 100 * (predicted[::2] == predicted[1::2]).mean(),
        a.reshape(-1, 2),
        b.reshape(-1, 2),
    )
    assert_agrees(compared([task], [sides]).overall, theirs)


def test_texts_are_compared_by_their_overlap():
    gold = np.fromiter([("Paris",)] * 6, object)
    a = np.array(["paris", "The Paris", "Paris", "Paris", "Paris", "Rome"], object)
    b = np.array(["Rome", "Rome", "Oslo", "Oslo", "paris", "Paris"], object)
    ours = compared([{"kind": "text", "metrics": ["em"]}], [(gold, a, b)]).overall
    assert ours.difference.value == pytest.approx(50)
    assert ours.p_value == pytest.approx(stats.binomtest(4, 5).pvalue)


@pytest.mark.parametrize(("rows", "resamples", "tolerance"), [(7, np.inf, 1e-12), (60, 9999, 0.03)])
def test_the_overall_test_weighs_groups_and_leaves_diagnostics_out(rows, resamples, tolerance):
    task = CLASSES | {"metrics": ["accuracy"]}
    tasks = [task, task | {"group": "g"}, task | {"group": "g"}, task | {"diagnostic": True}]
    sides = [classes(rows, seed) for seed in range(4)]
    gold, a, b = (np.concatenate(each) for each in zip(*sides[:3], strict=True))

    def score(predicted):
        return (gold == predicted).reshape(3, -1).mean(axis=1) @ [50, 25, 25]

    assert_agrees(compared(tasks, sides).overall, scipy_test(score, a, b, resamples), tolerance)


def test_the_interval_is_scipys_paired_bootstrap():
    gold, a, b = sides = classes(2000, 8)
    theirs = stats.bootstrap(
        (100.0 * (a == gold) - 100.0 * (b == gold),), np.mean, method="percentile", rng=0
    ).confidence_interval
    ours = compared([CLASSES | {"metrics": ["accuracy"]}], [sides]).overall.difference
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.4)


def test_identical_predictions_give_a_p_value_of_one():
    tasks = [CLASSES | {"metrics": ["mcc"]}, NUMBERS | {"metrics": ["pearson", "spearman"]}]
    sides = [(gold, a, a.copy()) for gold, a, _ in (classes(500, 9), numbers(200, 9))]
    result = compared(tasks, sides)
    for each in (result.overall, *result.tasks.values()):
        assert each.p_value == 1
        assert each.difference.model_dump() == {"value": 0, "low": 0, "high": 0}


def test_a_sampled_p_value_is_never_zero():
    sides = classes(500, 10, right=(1, 0))
    result = compared([CLASSES | {"metrics": ["accuracy"]}], [sides], permutations=999)
    assert result.overall.p_value == 1 / 1000


def test_only_the_selected_rows_count():
    gold, a, b = sides = classes(40, 11)
    selected = np.arange(40) % 3 == 0
    ours = compared([CLASSES | {"metrics": ["accuracy"]}], [sides], selected=selected).overall
    theirs = scipy_test(lambda p: 100 * (p == gold[selected]).mean(), a[selected], b[selected])
    assert_agrees(ours, theirs)


def test_a_plug_in_metric_is_permuted_like_a_built_in_one(monkeypatch):
    plugin = Metric("share", "Share", lambda g, p: (g == p).mean(), is_plugin=True)
    monkeypatch.setitem(Classification.built_in_metrics, "share", plugin)
    gold, a, b = sides = classes(14, 2)
    theirs = scipy_test(lambda predicted: 100 * (gold == predicted).mean(), a, b)
    assert_agrees(compared([CLASSES | {"metrics": ["share"]}], [sides]).overall, theirs)


def test_a_missing_task_leaves_no_overall_result():
    tasks = [CLASSES | {"metrics": ["accuracy"]}] * 2
    result = compared(tasks, [classes(20, 12)])
    assert (result.overall, list(result.tasks)) == (None, ["t0"])
    with pytest.raises(Refusal, match="no task in common"):
        compared(tasks, [])


def _forecasts(rows, count, seed):
    """Return labels and two sides' probabilities, in tenths so that many tie."""
    random = np.random.default_rng(seed)
    sides = (random.multinomial(10, [1 / count] * count, rows) / 10 for _ in "ab")
    return (np.arange(rows) % count).astype(np.int16), *sides


def _auc_task(count):
    return {"kind": "probability", "classes": list("abc")[:count], "metrics": ["auc"]}


@pytest.mark.parametrize("count", [2, 3])
def test_the_shortcut_for_roc_auc_gives_scipys_exact_p_value(count):
    gold, a, b = _forecasts(7, count, 1)

    def score(predicted):
        by_class = enumerate(predicted.reshape(-1, count).T)
        return 100 * np.mean([metrics.roc_auc_score(gold == at, each) for at, each in by_class])

    ours = compared([_auc_task(count)], [(gold, a.tolist(), b.tolist())]).overall
    assert_agrees(ours, scipy_test(score, a, b))


def test_roc_auc_is_not_scored_anew_for_each_permutation(monkeypatch):
    gold, a, b = _forecasts(300, 2, 2)
    arguments = [_auc_task(2)], [(gold, a.tolist(), b.tolist())]
    with mock.patch.object(Measured, "under", autospec=True, side_effect=Measured.under) as scored:
        quick = compared(*arguments)
    assert sum(call.args[1].matrix.shape[1] for call in scored.call_args_list) < 3000

    plain = replace(Probability.built_in_metrics["auc"], slopes=None)
    monkeypatch.setitem(Probability.built_in_metrics, "auc", plain)
    assert 0.01 < quick.overall.p_value < 0.99
    assert compared(*arguments) == quick
