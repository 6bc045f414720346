"""What the report finds, on systems whose differences are known."""

import numpy as np
import pytest
from scipy.stats import binomtest, rankdata

from goldboard.analysis.significance import significance
from goldboard.analysis.similarity import shared_errors
from goldboard.core.rows import placed
from goldboard.demo.random_answers import random_answers
from tests.analysis.contests import changed, classified, honest_systems, on_one_task, report_on
from tests.kinds.test_contract import ROWS, Example
from tests.support.grading import KINDS_WITH_ROWS

ZEROS = np.zeros(1000, int)


def wrong_on(*spans):
    answers = ZEROS.copy()
    for start, stop in spans:
        answers[start:stop] = 1
    return answers


def clusters(*systems):
    return [each.cluster for each in on_one_task(ZEROS, systems).systems]


@pytest.mark.parametrize(
    ("only_a", "only_b"), [(0, 4), (0, 7), (10, 18), (10, 26), (100, 120), (100, 140)]
)
def test_two_systems_are_parted_when_the_exact_sign_test_parts_them(only_a, only_b):
    a, b = wrong_on((0, only_a), (800, 1000)), wrong_on((only_a, only_a + only_b), (800, 1000))
    assert clusters(a, b) == [1, 1 + (binomtest(only_a, only_a + only_b).pvalue < 0.05)]


def test_a_line_needs_all_above_to_beat_all_below_and_more_pairs_raise_the_bar():
    best, worse = wrong_on((0, 10)), wrong_on((10, 36))
    assert clusters(best, worse) == [1, 2]
    equals = (wrong_on((start, start + 200)) for start in (100, 300, 500, 700))
    assert clusters(best, worse, *equals) == [1, 1, 2, 2, 2, 2]
    # The first beats the third, and the second lies between them.
    assert clusters(best, wrong_on((100, 120)), wrong_on((200, 232))) == [1, 1, 1]


def test_holms_correction_and_the_ranks_over_resamples():
    draws = np.random.default_rng(0).normal(size=(3, 20_000))
    scores = np.array([6.0, 3, 0])
    found = significance(np.arange(1, 4), scores, scores[:, None] + draws, np.full((3, 3), 10**12))
    # Each difference deviates by √2. In the normal table, 3 has p = 0.0339 and 6 has 0.000022.
    assert found.p_values[[0, 1, 0], [1, 2, 2]] == pytest.approx(
        [0.0678, 0.0678, 0.000066], rel=0.2
    )
    ranks = rankdata(-(scores[:, None] + draws), axis=0)
    assert found.rank_counts.tolist() == [[sum(own == n) for n in (1, 2, 3)] for own in ranks]


def test_mean_rank_can_name_another_winner_and_a_partial_system_has_no_rank():
    errors = {"steady": (100, 100, 400), "spiky": (110, 110, 100), "partial": (5,)}
    answers = {
        name: {task: wrong_on((0, count)) for task, count in zip("abc", own, strict=False)}
        for name, own in errors.items()
    }
    systems = classified(dict.fromkeys("abc", ZEROS), answers).summary.systems
    assert [(x.name, x.rank, x.mean_rank) for x in systems] == [
        ("spiky", 1, pytest.approx(5 / 3, abs=1e-3)),
        ("steady", 2, pytest.approx(4 / 3, abs=1e-3)),
        ("partial", None, None),
    ]


def test_a_tie_is_not_called_a_win():
    def words(*errors):
        own = {task: wrong_on((0, count)) for task, count in zip("ab", errors, strict=True)}
        even = dict.fromkeys("ab", wrong_on((0, 200)))
        [chapter] = classified(dict.fromkeys("ab", ZEROS), {"Own": own, "Even": even}).chapters
        return " ".join(each for section in chapter.sections for each in section.paragraphs)

    assert "Own would share the first place by mean rank." in words(100, 250)
    assert "Own and Even share the first place." in words(100, 300)
    assert "Own wins under mean rank, and with any one task left out." in words(100, 150)


def test_shared_errors_are_counted_as_a_loop_counts_them():
    codes = np.random.default_rng(0).integers(4, size=(5, 200)).astype(np.uint16)
    expected = [[sum((a == b) & (a > 0)) for b in codes] for a in codes]
    assert shared_errors(codes).tolist() == expected


def test_flipped_labels_head_the_list_and_only_the_copy_is_flagged():
    random = np.random.default_rng(1)
    truth = random.integers(3, size=2000)
    gold, flipped = changed(random, truth, 0.02, 3)
    honest = honest_systems(random, truth, [0.88] * 10, 0.4, 3)
    found = on_one_task(gold, [*honest, changed(random, honest[3], 0.005, 3)[0]], classes=3)
    head = [row for row in found.suspect_rows[: len(flipped)] if row["id"] in flipped]
    assert len(head) >= 0.7 * len(flipped)
    assert all(row["consensus"] == str(truth[row["id"]]) for row in head)
    assert [set(each["systems"]) for each in found.similar] == [{"s3", "s10"}]


def test_copies_are_found_without_others_to_compare_and_lazy_systems_are_no_copies():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=1000)
    one, other = honest_systems(random, truth, [0.85, 0.85], 0.7)
    assert len(on_one_task(truth, [one, one]).similar) == 1
    assert len(on_one_task(truth, [one, one, one, other]).similar) == 3
    lazy = [ZEROS, ZEROS, *(changed(random, ZEROS, 0.01)[0] for _ in range(2))]
    assert on_one_task(truth, [one, other, *lazy]).similar == []


@pytest.mark.usefixtures("plugins")
@pytest.mark.parametrize("kind", KINDS_WITH_ROWS)
def test_every_kind_gets_its_clusters_and_its_copy_flagged(kind):
    example, random = Example(kind), np.random.default_rng(1)

    def knowing(rows):
        guesses = random_answers(example.task, ROWS, random)
        return {"it": placed(example.perfect.take(rows), rows, guesses)}

    weak = knowing(np.arange(3))
    strong = {name: knowing(np.arange(ROWS - 2)) for name in "abc"}
    systems = strong | {"weak": weak, "copy": weak}
    found = report_on(example.spec, {"it": example.key()}, systems).summary
    assert [each.cluster for each in found.systems] == [1, 1, 1, 2, 2]
    assert ["weak", "copy"] in [each["systems"] for each in found.similar]
    assert {row["id"] for row in found.suspect_rows} <= {ROWS - 2, ROWS - 1}
    assert any("Many texts can be right" in each for each in found.left_out) == (
        kind == "generation"
    )
