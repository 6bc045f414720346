from random import Random

import pytest

from tests.reading.cast import SPEC, codes, load, load_problems, only
from tests.support.files import json_lines

PAIRS = only("Spam", pairs=True)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["10", "9.0", "-2"], [-2, 9, 10]),
        (["q10", "q9", "a"], ["a", "q9", "q10"]),
        (["8", "7", "007"], ["007", "7", "8"]),
    ],
)
def test_ids_are_sorted_naturally_with_their_labels(tmp_path, ids, expected):
    content = "id,label\n" + "".join(f"{id_},{n}\n" for n, id_ in enumerate(ids))
    labels = load(tmp_path, {"Sim.csv": content}).labels["Sim"]
    assert (labels.rows.ids.tolist(), labels.answers.tolist()) == (expected, [2, 1, 0])


def test_a_text_label_is_a_string_or_a_list(tmp_path):
    content = json_lines({"id": 0, "label": "Jose\u0301"}, {"id": 1, "label": ["x", "(b) c"]})
    answers = load(tmp_path, {"QA.jsonl": content}).labels["QA"].answers
    assert answers.tolist() == [["José"], ["x", "(b) c"]]


def test_tags_become_slices_of_the_sorted_rows(tmp_path):
    spec = only("Spam", diagnostic=True, tags=("Word Sense", "Logic"))
    content = "id\tlabel\tlogic\tword_sense\n2\t1\tOr; And\t\n0\t0\tOr\tPun\n1\t0\t\t\n"
    slices = load(tmp_path, {"Spam.tsv": content}, spec).labels["Spam"].slices
    assert [(name, rows.tolist()) for name, rows in slices.items()] == [
        ("Word Sense", [0]),
        ("Word Sense/Pun", [0]),
        ("Logic", [0, 2]),
        ("Logic/And", [2]),
        ("Logic/Or", [0, 2]),
    ]


def test_a_flat_table_gives_questions_and_usage(tmp_path):
    content = "id,question_id,label,Usage\n2,b,1,Private\n0,a,0,public\n1,a,1,Public\n"
    labels = load(tmp_path, {"Multi.csv": content}).labels["Multi"]
    assert labels.rows.questions.tolist() == ["a", "a", "b"]
    assert labels.held_out.tolist() == [False, False, True]


def test_questions_numbered_afresh_in_each_passage_stay_apart(tmp_path):
    passages = (
        {"idx": n, "passage": {"questions": [{"idx": 0, "answers": [{"idx": n, "label": 1}]}]}}
        for n in range(2)
    )
    rows = load(tmp_path, {"Multi.jsonl": json_lines(*passages)}).labels["Multi"].rows
    assert len(set(rows.questions)) == 2


@pytest.mark.parametrize(
    ("spec", "name", "content", "expected"),
    [
        (SPEC, "Spam", "id,label\n1,0\n1.0,1\n", ("duplicate_id", 3)),
        (SPEC, "Spam", "id,label\n1,0\n,1\n", ("missing_ids", 3)),
        (SPEC, "Spam", "id,label,usage\n1,0,public\n2,1,secret\n", ("bad_usage", 3)),
        (SPEC, "Multi", "id,label\n1,0\n", ("missing_column", 2)),
        (SPEC, "Multi", "id,question,label,usage\n1,a,0,public\n2,a,1,private\n", ("bad_usage", 3)),
        (PAIRS, "Spam", "id,label,usage\n2,0,public\n3,1,private\n", ("bad_usage", 3)),
        (PAIRS, "Spam", "id,label\n0,0\n1,1\n3,1\n", ("broken_pair", 4)),
        (PAIRS, "Spam", "id,label\na,0\nb,1\n", ("broken_pair", 2)),
    ],
)
def test_rows_that_break_a_rule_between_them_are_refused(tmp_path, spec, name, content, expected):
    (problem,) = load_problems(tmp_path, {f"{name}.csv": content}, spec=spec)
    assert (problem.code, problem.line) == expected


@pytest.mark.parametrize(
    ("task", "labels"),
    [("Spam", [0] * 20 + [1] * 20), ("Spam", [0, 1] * 20), ("Sim", [n / 10 for n in range(40)])],
)
def test_labels_that_follow_the_ids_are_warned_of_until_shuffled(tmp_path, task, labels):
    def warnings(labels):
        content = "id,label\n" + "".join(f"{id_},{v}\n" for id_, v in enumerate(labels))
        return codes(load(tmp_path, {f"{task}.csv": content}).warnings)

    assert warnings(labels) == ["labels_follow_ids"]
    assert warnings(Random(0).sample(labels, len(labels))) == []


def test_a_column_of_predictions_serves_as_labels_where_no_other_does(tmp_path):
    reading = load(tmp_path, {"Spam.csv": "id,prediction,note\n0,1,x\n"})
    assert reading.labels["Spam"].answers.tolist() == [1]
    reading = load(tmp_path, {"Spam.csv": "id,prediction,label\n0,1,0\n"})
    assert (reading.labels["Spam"].answers.tolist(), reading.warnings) == ([0], [])


def test_a_damaged_last_id_in_an_exported_table_is_refused(tmp_path):
    rows = (f"{{'question': 0, 'answer': {n}}}\t1\n" for n in range(500))
    content = "idx\tlabel\n" + "".join(rows) + "oops\t1"
    found = load_problems(tmp_path, {"Multi.tsv": content})
    assert (found[0].code, found[0].line) == ("missing_ids", 502)
