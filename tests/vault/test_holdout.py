import numpy as np
import pytest

from goldboard.core.rows import Labels, Rows
from goldboard.vault.preparing import held_out_rows
from tests.support import toy
from tests.support.grading import task_of

pytestmark = pytest.mark.one_database("postgres")

IDS = np.arange(6000)


def drawn(task, rows, secret=b"one"):
    return held_out_rows(
        task,
        Labels(rows, np.zeros(len(rows.ids), np.int16)),
        0.3,
        secret,
        task.name,
        is_default=False,
    )


def test_the_share_is_drawn_by_the_secret_and_survives_dropped_ids():
    task = task_of("classification", ["accuracy"])
    held_out = drawn(task, Rows(IDS))
    assert held_out.mean() == pytest.approx(0.3, abs=0.02)
    assert np.array_equal(drawn(task, Rows(IDS[100:])), held_out[100:])
    assert (drawn(task, Rows(IDS), b"another") != held_out).mean() == pytest.approx(0.42, abs=0.03)


@pytest.mark.parametrize(
    ("task", "rows", "size"),
    [
        (task_of("multi_answer", ["em"]), Rows(IDS, IDS // 5), 5),
        (task_of("classification", ["gender_parity"]), Rows(IDS), 2),
    ],
)
def test_a_question_or_a_pair_is_held_out_together(task, rows, size):
    assert set(drawn(task, rows).reshape(-1, size).sum(axis=1)) == {0, size}


def test_live_and_held_out_scores_part_the_rows_between_them(site):
    source = "decimals = 6\n" + toy.source(phase="holdout_share = 0.5\n#closes")
    site.ok("benchmark", "add", site.write("toy.toml", source))
    site.ok("labels", "load", "toy", site.write("answer.tsv", toy.table(toy.LABELS, "label")))
    for row in range(16):
        answers = [toy.OTHER[label] if at == row else label for at, label in enumerate(toy.LABELS)]
        site.user(f"team {row}").submit("toy", {"answer.tsv": toy.table(answers)}, public=True)
    site.ok(
        "benchmark",
        "update",
        "toy",
        site.write("toy.toml", source.replace("#closes", f"closes = {toy.in_days(0)}")),
    )
    site.ok("phase", "reveal", "toy", "--yes")

    # One wrong row costs 100 / rows in the part that holds it, and nothing in the other.
    losses = [
        (100 - row["overall"]["value"], 100 - row["holdout"]["overall"]["value"])
        for row in site.visitor.board("toy")["rows"]
    ]
    assert all((live == 0) != (held_out == 0) for live, held_out in losses)
    sizes = [100 / loss for loss in np.max(losses, axis=0) if loss]
    assert len(sizes) == 1 or sum(sizes) == pytest.approx(100, abs=0.001)


def test_labels_that_leave_a_part_empty_or_a_task_without_one_are_refused(site):
    site.ok(
        "benchmark",
        "add",
        site.write("toy.toml", toy.source() + toy.TASK.replace("answer", "second")),
    )
    all_public = site.write(
        "a/answer.tsv", toy.table(["no\tpublic", "yes\tpublic"], "label\tusage")
    )
    mixed = {
        "answer.tsv": toy.table(["no\tpublic", "yes\tprivate"], "label\tusage"),
        "second.tsv": toy.table(["no", "yes"], "label"),
    }
    assert "no held-out rows" in site.refused("labels", "load", "toy", all_public)
    assert "usage column, but not second" in site.refused(
        "labels", "load", "toy", site.write_folder("b", mixed)
    )
