from dataclasses import replace

import numpy as np
import pytest

from goldboard.core.rows import Rows
from tests.reading.cast import FOUR, GLUE, NLI, codes, only, problems, read, refusal, values

TEXT_IDS = Rows(np.array(["7", "é1", "q2", "q10"], object))
WITH_A_DROP = replace(FOUR, dropped=np.array([False, True, False, False]))


def spam(*ids):
    return "id,pred\n" + "".join(f"{id_},1\n" for id_ in ids)


def test_rows_are_joined_on_text_ids():
    assert values("Spam.csv", "q10,1\ne\u03011,0\n7,1\nq2,0\n", rows=TEXT_IDS) == [1, 0, 0, 1]


def test_a_float_is_no_integer_among_text_ids():
    found = problems("Spam.csv", spam("7.0", "é1", "q2", "q10"), rows=TEXT_IDS)
    assert codes(found) == ["unknown_ids", "missing_ids"]


def test_rows_are_joined_on_ids_with_gaps():
    rows = Rows(np.array([-3, 5, 2**62, 2**62 + 1]))
    content = f"id,pred\n{2**62 + 1},1\n5,0\n{2**62},0\n-3,1\n"
    assert values("Spam.csv", content, rows=rows) == [1, 0, 0, 1]


def test_ids_that_are_one_too_high_are_named_as_such():
    unknown, missing = problems("Spam.csv", spam(1, 2, 3, 4))
    assert (unknown.code, unknown.line, missing.code) == ("unknown_ids", 5, "missing_ids")
    assert "every id is 1 too high" in unknown.message
    assert "1 id of 4: 0." in missing.message


@pytest.mark.parametrize("content", ["0\tneutral\n1\tneutral\n", "neutral\nneutral\n"])
def test_the_size_of_another_split_is_named_as_such(content):
    (problem,) = problems("NLI.tsv", content)
    assert problem.code == "missing_ids"
    assert "2 rows is the size of the dev split" in problem.message


def test_a_repeated_id_is_refused_with_both_lines():
    first, second, _ = problems("Spam.csv", spam(0, 1, 0, 1))
    assert (first.code, first.line, second.line) == ("duplicate_id", 4, 5)
    assert "line 2 and again on line 4" in first.message


def test_rows_without_ids_go_by_position_with_a_warning():
    reading = read({"Spam.txt": "1\n0\n0\n1\n"}, rows=Rows(np.arange(10, 14)))
    assert reading.predictions["Spam"].tolist() == [1, 0, 0, 1]
    assert codes(reading.warnings) == ["by_position"]


def test_a_task_without_ids_gives_no_such_warning():
    assert read({"Spam.txt": "1\n0\n0\n1\n"}, spec=only("Spam", ids="position")).warnings == []


@pytest.mark.parametrize(
    ("content", "rows", "code"),
    [
        ("1\n0\n0\n", FOUR, "missing_ids"),
        ("1\n1\n0\n0\n1\n", FOUR, "unknown_ids"),
        ("1\n0\n0\n1\n", TEXT_IDS, "missing_ids"),
        ("1\n0\n0\n1\n", Rows(np.array([0, 1, 2, 9])), "missing_ids"),
    ],
)
def test_position_needs_the_right_count_and_consecutive_ids(content, rows, code):
    assert codes(problems("Spam.txt", content, rows=rows)) == [code]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (spam(0, 2, 3), [1, 0, 1, 1]),
        (spam(0, 1, 2, 3), [1, 1, 1, 1]),
        ("1\n1\n1\n", [1, 0, 1, 1]),
        ("1\n1\n1\n0\n", [1, 1, 1, 0]),
    ],
)
def test_a_dropped_row_may_be_answered_or_not(content, expected):
    assert values("Spam.csv", content, rows=WITH_A_DROP) == expected


def test_every_kind_of_problem_in_every_file_is_reported_at_once():
    files = {"NLI.tsv": NLI.replace("3\tneutral", "9\tmaybe"), "Sim.txt": "1\nnan\n99\n2\n"}
    assert {(each.file, each.code) for each in refusal(files).problems} == {
        ("NLI.tsv", "unknown_label"),
        ("NLI.tsv", "unknown_ids"),
        ("NLI.tsv", "missing_ids"),
        ("Sim.txt", "not_a_number"),
        ("Sim.txt", "out_of_range"),
    }


def test_a_million_bad_rows_give_a_short_report():
    content = "id,pred\n" + "".join(f"{id_},x{id_ % 100}\n" for id_ in range(10**6))
    found = problems("Spam.csv", content, rows=Rows(np.arange(10**6)))
    assert len(found) == 3
    assert found[-1].message.endswith("(999,997 more like it)")


def test_constant_predictions_are_warned_of_under_a_correlation():
    reading = read({"Sim.csv": spam(0, 1, 2, 3), "Spam.csv": spam(0, 1, 2, 3)})
    assert [(each.code, each.file) for each in reading.warnings[:-1]] == [
        ("constant_predictions", "Sim.csv")
    ]


@pytest.mark.parametrize(
    ("task", "split", "expected"),
    [("QNLI", "dev", ["split_ambiguous"]), ("QNLI", "test", []), ("RTE", "dev", [])],
)
def test_a_dev_board_warns_where_test_has_the_same_ids(task, split, expected):
    rows = Rows(np.arange(1), split=split)
    reading = read({f"{task}.tsv": "0\tentailment\n"}, spec=GLUE, rows=rows)
    assert codes(reading.warnings) == expected
