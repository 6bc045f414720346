"""Label files whose ids or labels go by names of their own, and rows that are not scored."""

import pytest

from goldboard.spec.writing import sample_zip, write_submission
from tests.reading.cast import GLUE, codes, load, load_problems, only, problems, read, values
from tests.support.files import json_lines

SPAM = only("Spam")


def labels_of(folder, content, spec=SPAM):
    (labels,) = load(folder, {"Spam.csv": content}, spec).labels.values()
    return labels


def score(labels, content, spec=SPAM):
    found = values("Spam.csv", content, rows=labels.rows, spec=spec)
    return sum(a == b for a, b in zip(found, labels.answers.to_pylist(), strict=True))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("PassengerId,Survived", "{id},{v}"),
        ("text,guid,label", "Some words,{id},{v}"),
        ("file,label", "{id},{v}"),
        ("label,file", "{v},{id}"),
        (",file,label", "{n},{id},{v}"),
        ("index,guid,label", "{n},{id},{v}"),
        ("user_id,tweet_id,label", "7,{id},{v}"),
    ],
)
def test_ids_under_another_name_are_found_and_row_numbers_still_serve(tmp_path, header, row):
    gold = {513: 1, 503: 0, 509: 0, 501: 1}
    rows = [row.format(n=n, id=id_, v=gold[id_]) for n, id_ in enumerate(gold)]
    labels = labels_of(tmp_path, "\n".join([header, *rows]))
    assert labels.rows.ids.tolist() == [501, 503, 509, 513]
    for content in (
        "id,pred\n503,0\n501,1\n513,1\n509,0\n",
        "key,pred\n503,0\n501,1\n513,1\n509,0\n",
        "index,pred\n1,0\n0,1\n3,1\n2,0\n",
    ):
        assert score(labels, content) == 4
    assert codes(problems("a.csv", "1\n0\n0\n1\n", rows=labels.rows, spec=SPAM)) == ["missing_ids"]


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nSome words,1\nOther words,0\n",
        "rating,label\n4.5,1\n1.5,0\n",
        "user_id,label\n7,1\n7,0\n",
        "label,#1 ID,#2 ID\n1,7,8\n0,9,6\n",
    ],
)
def test_what_cannot_be_ids_leaves_row_numbers(tmp_path, content):
    assert labels_of(tmp_path, content).rows.ids.tolist() == [0, 1]


@pytest.mark.parametrize("ids", ["BADC", "bbdd", "wxyz"])
def test_the_label_files_own_column_with_other_ids_is_refused(tmp_path, ids):
    rows = labels_of(tmp_path, "guid,label\na,0\nb,1\nc,1\nd,0\n").rows
    content = "guid,pred\n" + "".join(f"{id_},1\n" for id_ in ids)
    assert "missing_ids" in codes(problems("a.csv", content, rows=rows, spec=SPAM))


def test_squads_answers_are_read_from_a_table(tmp_path):
    content = """id,answers\n0,"{'text': array(['Paris', 'it'], dtype=object), 'start': [1]}"\n"""
    assert load(tmp_path, {"QA.csv": content}).labels["QA"].answers.to_pylist() == [["Paris", "it"]]


def test_a_preset_never_guesses(tmp_path):
    labels = load(tmp_path, {"WNLI.csv": "guid,label\nb,1\na,0\n"}, GLUE).labels["WNLI"]
    assert (labels.rows.ids.tolist(), labels.answers.to_pylist()) == ([0, 1], [1, 0])


def test_ids_that_are_the_row_numbers_shuffled_go_by_their_columns_name(tmp_path):
    labels = labels_of(tmp_path, "example_id,label\n2,1\n0,1\n3,0\n1,0\n")
    assert score(labels, "example_id,pred\n0,1\n1,0\n2,1\n3,0\n") == 4
    assert score(labels, "id,pred\n2,1\n0,1\n3,0\n1,0\n") == 4
    assert score(labels, '{"0": 1, "1": 0, "2": 1, "3": 0}') == 4
    found = problems("Spam.csv", "id,pred\n1,0\n0,1\n2,1\n3,0\n", rows=labels.rows, spec=SPAM)
    assert codes(found) == ["ambiguous_column"]
    rows = {"Spam": labels.rows}
    written = write_submission(SPAM, rows, {"Spam": labels.answers})
    assert read({"a.zip": written}, rows=rows, spec=SPAM).predictions["Spam"] == labels.answers


def test_the_keys_name_the_columns_and_end_row_numbers(tmp_path):
    spec = only("Spam", id_column="PMID", label_column="Is Spam")
    labels = labels_of(tmp_path, "id,label,pmid,is_spam\n0,0,b,1\n1,1,a,0\n", spec)
    assert (labels.rows.ids.tolist(), labels.answers.to_pylist()) == (["a", "b"], [0, 1])
    assert codes(problems("a.csv", "1\n0\n", rows=labels.rows, spec=spec)) == ["missing_ids"]
    (problem,) = load_problems(tmp_path, {"Spam.csv": "key,label\na,1\n"}, spec=spec)
    assert 'no column "PMID"' in problem.message


def test_the_keys_may_be_positions(tmp_path):
    labels = labels_of(tmp_path, "1,x,b\n0,y,a\n", only("Spam", id_column=3, label_column=1))
    assert (labels.rows.ids.tolist(), labels.answers.to_pylist()) == (["a", "b"], [0, 1])


def test_a_file_sorted_by_label_is_warned_of_while_its_row_numbers_serve(tmp_path):
    content = "guid,label\n" + "".join(f"g{n * n * 37 % 1009},{n // 20}\n" for n in range(40))
    warnings = load(tmp_path, {"Spam.csv": content}, SPAM).warnings
    assert 'Set id_column = "guid"' in warnings[-1].message
    assert load(tmp_path, {}, only("Spam", id_column="guid")).warnings == []


@pytest.mark.parametrize(
    "content",
    [
        "id,label\n0,1\n1,-\n2,0\n3,-1\n",
        "id,label,usage\n0,1,\n1,,Ignored\n2,0,\n3,what,ignored\n",
        "id,label,usage\n0,1,public\n1,1,ignored\n2,0,private\n3,-1.0,public\n",
    ],
)
def test_rows_that_are_not_scored_are_counted_and_still_asked_for(tmp_path, content):
    reading = load(tmp_path, {"Spam.csv": content}, SPAM)
    labels = reading.labels["Spam"]
    assert labels.scored.tolist() == [True, False, True, False]
    assert labels.answers.filter(labels.scored).to_pylist() == [1, 0]
    assert reading.warnings[0].message.startswith("2 rows of 4 will not be scored")
    rows = {"Spam": labels.rows}
    assert (
        len(read({"a.zip": sample_zip(SPAM, rows)}, rows=rows, spec=SPAM).predictions["Spam"]) == 4
    )
    assert codes(problems("a.csv", "0,1\n2,0\n", rows=rows, spec=SPAM)) == ["missing_ids"]


def test_a_declared_class_is_scored_whatever_it_looks_like(tmp_path):
    spec = only("Spam", classes=("-1", "1"), spellings={"1": ("-",)})
    labels = labels_of(tmp_path, "id,label\n0,-1\n1,-\n", spec)
    assert (labels.scored.all(), labels.answers.to_pylist()) == (True, [0, 1])


def test_half_a_pair_is_not_scored_alone(tmp_path):
    labels = labels_of(tmp_path, "id,label\n0,1\n1,-\n2,0\n3,0\n", only("Spam", pairs=True))
    assert labels.scored.tolist() == [False, False, True, True]


def test_squads_layout_gives_labels(tmp_path):
    qas = [{"id": id_, "answers": [{"text": id_.upper(), "answer_start": 0}]} for id_ in "cb"]
    articles = [{"title": "T", "paragraphs": [{"context": "B C", "qas": [each]}]} for each in qas]
    content = json_lines({"version": "1.1", "data": articles})
    labels = load(tmp_path, {"QA.json": content}).labels["QA"]
    assert (labels.rows.ids.tolist(), labels.answers.to_pylist()) == (["b", "c"], [["B"], ["C"]])


def test_shuffled_ids_inside_another_column_are_not_replaced_by_row_numbers(tmp_path):
    rows = json_lines(*({"meta": {"id": id_}, "label": id_ % 2} for id_ in (2, 0, 3, 1)))
    (problem,) = load_problems(tmp_path, {"Spam.jsonl": rows})
    assert '"meta" seems to have the ids inside it' in problem.message
