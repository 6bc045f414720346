"""Each metric as scikit-learn, SciPy or its plain definition gives it, from 0 to 1."""

import re
import string
import warnings
from collections import Counter, defaultdict
from functools import partial

import krippendorff
import numpy as np
from scipy import stats
from sklearn import metrics


def oracle(metric, gold, predicted, classes=2, units=None, scored=None):
    """Classes are indices, and 1 is the positive one. An undefined value counts as 0."""
    labels = scored or list(range(classes))

    def averaged(function, average, labels=labels):
        return partial(function, labels=labels, average=average, zero_division=0)

    def alpha(g, p):
        level = "interval" if isinstance(g[0], float) else "nominal"
        is_constant = len({*g, *p}) == 1
        return 0 if is_constant else krippendorff.alpha([g, p], level_of_measurement=level)

    def mae_macro(g, p):
        return np.mean([np.mean(each) for each in _by_unit(np.abs(np.subtract(g, p)), g)])

    formulas = {
        "accuracy": metrics.accuracy_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "f1": averaged(metrics.f1_score, "macro", [1]),
        "precision": averaged(metrics.precision_score, "macro", [1]),
        "recall": averaged(metrics.recall_score, "macro", [1]),
        "precision_macro": averaged(metrics.precision_score, "macro"),
        "recall_macro": averaged(metrics.recall_score, "macro"),
        "f1_micro": averaged(metrics.f1_score, "micro"),
        "krippendorff_alpha": alpha,
        "kendall": lambda g, p: stats.kendalltau(g, p).statistic if len(g) > 1 else 0,
        "mse": metrics.mean_squared_error,
        "rmsle": metrics.root_mean_squared_log_error,
        # scikit-learn has none for one row, and rounding noise for the variance of a constant.
        "r2": lambda g, p: metrics.r2_score(g, p) if len(set(g)) > 1 else list(g) == list(p),
        "mae_macro": mae_macro,
        "f1a": lambda g, p: metrics.f1_score(g, p, zero_division=0),
        "f1_macro": averaged(metrics.f1_score, "macro"),
        "f1_weighted": averaged(metrics.f1_score, "weighted"),
        "mcc": metrics.matthews_corrcoef,
        "kappa": lambda g, p: metrics.cohen_kappa_score(g, p, labels=labels),
        "kappa_quadratic": lambda g, p: metrics.cohen_kappa_score(
            g, p, labels=labels, weights="quadratic"
        ),
        "pearson": lambda g, p: stats.pearsonr(g, p).statistic if len(g) > 1 else 0,
        "spearman": lambda g, p: stats.spearmanr(g, p).statistic,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "em": lambda g, p: np.mean([all(u) for u in _by_unit(np.equal(g, p), units)]),
        "gender_parity": lambda _, p: np.mean([len(set(u)) == 1 for u in _by_unit(p, units)]),
    }
    with warnings.catch_warnings(action="ignore"):
        return float(np.nan_to_num(formulas[metric](gold, predicted)))


def text_oracle(answers, prediction):
    """One query's (token F1, exact match)."""

    def words(text):
        plain = "".join(each for each in text.lower() if each not in string.punctuation)
        return re.sub(r"\b(a|an|the)\b", " ", plain).split()

    def f1(answer):
        shared = sum((Counter(words(answer)) & Counter(words(prediction))).values())
        if shared == 0:
            return 0
        precision, recall = shared / len(words(prediction)), shared / len(words(answer))
        return 2 * precision * recall / (precision + recall)

    is_exact = any(words(answer) == words(prediction) for answer in answers)
    return max(map(f1, answers)), float(is_exact and prediction.strip() != "")


def _by_unit(values, units):
    grouped = defaultdict(list)
    for unit, value in zip(units, values, strict=True):
        grouped[unit].append(value)
    return grouped.values()
