"""The figures in docs/report.md: `pytest -m simulation -s -n 0 tests/analysis`."""

import numpy as np
import pytest

from tests.analysis.contests import changed, honest_systems, on_one_task

pytestmark = pytest.mark.simulation


@pytest.mark.parametrize(
    ("systems", "rows", "metric", "contests"),
    [
        (2, 30, "accuracy", 2000),
        (2, 300, "accuracy", 2000),
        (2, 300, "f1_macro", 2000),
        (3, 300, "accuracy", 500),
        (10, 300, "accuracy", 300),
    ],
)
def test_among_equal_systems_a_line_is_drawn_in_at_most_5_of_100_contests(
    systems, rows, metric, contests
):
    random, lines = np.random.default_rng(0), 0
    for seed in range(contests):
        truth, chance = random.integers(2, size=rows), random.beta(0.5, 3, rows)
        answers = [truth ^ (random.random(rows) < chance) for _ in range(systems)]
        lines += on_one_task(truth, answers, metric=metric, seed=seed).systems[-1].cluster > 1
    print(f"{systems} equal systems, {rows} rows, {metric}: a line in {lines / contests:.1%}")
    assert lines <= 0.05 * contests


# Between two classes, a row on which all fail looks just like a flipped one.
@pytest.mark.parametrize(
    ("shared", "classes", "least"), [(0, 2, 0.7), (0.3, 2, 0.7), (0.5, 5, 0.7), (0.5, 2, 0.6)]
)
def test_flipped_labels_head_the_list(shared, classes, least):
    random, shares = np.random.default_rng(0), []
    for _ in range(20):
        truth = random.integers(classes, size=3000)
        gold, flipped = changed(random, truth, 0.02, classes)
        systems = honest_systems(random, truth, random.uniform(0.86, 0.89, 10), shared, classes)
        head = on_one_task(gold, systems, classes=classes).suspect_rows[: len(flipped)]
        shares.append(len(flipped & {row["id"] for row in head}) / len(flipped))
    print(f"Hardness {shared}, {classes} classes: {np.mean(shares):.0%} of the flips head the list")
    assert np.mean(shares) >= least


@pytest.mark.parametrize("shared", [0, 0.5, 0.8, 0.95])
@pytest.mark.parametrize(("systems", "spread"), [(4, 0.01), (10, 0.01), (10, 0.1)])
def test_a_copy_is_flagged_and_honest_systems_are_not(shared, systems, spread):
    random, found, wronged = np.random.default_rng(0), 0, 0
    for _ in range(50):
        truth = random.integers(2, size=2000)
        honest = honest_systems(
            random, truth, 0.86 + random.uniform(-spread, spread, systems), shared
        )
        copy, _ = changed(random, honest[0], 0.005)
        pairs = [set(each["systems"]) for each in on_one_task(truth, [*honest, copy]).similar]
        found += {"s0", f"s{systems}"} in pairs
        wronged += any(each != {"s0", f"s{systems}"} for each in pairs)
    print(
        f"Hardness {shared}, {systems} systems ± {spread}: {found} of 50 copies, {wronged} wronged"
    )
    assert (found, wronged) == (50, 0)
