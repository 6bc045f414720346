"""How often an interval holds the true score, which is taken from a very large test set."""

import numpy as np
import pyarrow as pa
import pytest

from goldboard.core.rows import placed
from goldboard.demo.random_answers import as_labels, random_answers
from tests.support.grading import key_of, task_of

pytestmark = [pytest.mark.simulation, pytest.mark.usefixtures("plugins")]

TRIALS, POPULATION = 1000, 60_000
CLASSES = {"classes": ["a", "b", "c"]}


def population(task, random):
    if task.kind == "regression":
        gold = random.integers(6, size=POPULATION).astype(float)
        return pa.array(gold), pa.array((gold + random.normal(size=POPULATION)).clip(0))
    if task.kind == "probability":
        chance = random.beta(2, 3, POPULATION)
        sent = pa.array(np.stack([1 - chance, chance], axis=1).tolist())
        return pa.array(random.random(POPULATION) < chance).cast(pa.int16()), sent
    truth, known = random_answers(task, POPULATION, random), np.arange(0, POPULATION, 2)
    sent = placed(truth.take(known), known, random_answers(task, POPULATION, random))
    return as_labels(task, truth), sent


@pytest.mark.parametrize(
    ("kind", "metrics", "keys", "rows"),
    [
        ("sequence", ["entity_f1", "entity_f1_macro", "token_accuracy"], CLASSES, 500),
        ("multi_label", ["f1_micro", "f1_macro", "f1_samples", "auc"], CLASSES, 500),
        ("probability", ["auc", "average_precision", "log_loss", "brier"], {}, 500),
        ("probability", ["auc", "average_precision"], {}, 6000),
        ("generation", ["bleu", "chrf", "rouge2", "wer"], {}, 500),
        ("ranking", ["map", "mrr", "ndcg@5"], {}, 500),
        ("custom", ["same"], {}, 500),
        ("regression", ["r2", "mae_macro", "krippendorff_alpha", "rmsle", "kendall"], {}, 500),
        ("regression", ["kendall"], {}, 6000),
    ],
)
def test_intervals_cover_the_true_score_about_95_times_in_100(kind, metrics, keys, rows):
    random = np.random.default_rng(0)
    task = task_of(kind, metrics, ranked_by=metrics[:1], **keys)
    gold, sent = population(task, random)
    whole = key_of(task, gold).grader.measured(sent)
    truths, covered = whole.values(), np.zeros(len(metrics))
    for seed in range(TRIALS):
        drawn = random.integers(POPULATION, size=rows)
        key = key_of(task, gold.take(drawn), seed=seed)
        if whole.tally.of_rows:  # so that no text is tokenised a second time
            key.grader.tally = lambda _, drawn=drawn: whole.tally.of_rows(drawn)
        figures = key.grade(sent.take(drawn)).result.metrics.values()
        covered += [f.low <= truth <= f.high for f, truth in zip(figures, truths, strict=True)]
    shares = dict(zip(metrics, (100 * covered / TRIALS).tolist(), strict=True))
    print(kind, rows, shares)
    # The standard error of a share is 0.7, and there are dozens of them.
    assert all(92 <= share <= 97 for share in shares.values()), shares
