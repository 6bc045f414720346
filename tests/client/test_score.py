import pytest

import goldboard
from tests.client.commands import as_json, ok, refused, run
from tests.support import toy
from tests.support.files import write
from tests.support.real_data import DATA, needs_real_data, table

EXPECTED = table("expected.tsv")
KINDS = """
[[tasks]]
name = "alike"
kind = "regression"
range = [0, 5]
metrics = ["pearson"]

[[tasks]]
name = "cloze"
kind = "text"
metrics = ["em"]
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "toy.toml": toy.source(tasks=toy.TASK + KINDS),
        "gold/answer.tsv": toy.table(toy.LABELS, "label"),
        "a/answer.tsv": toy.table(toy.answers(98)),
        "b/answer.tsv": toy.table(toy.answers(91)),
    }
    return write(tmp_path, files)


@needs_real_data
@pytest.mark.parametrize("name", list(dict.fromkeys(row["submission"] for row in EXPECTED)) or [""])
def test_a_real_submission_gets_its_expected_scores(name):
    spec = name.partition("/")[0]
    scores = as_json("score", spec, DATA / "submissions" / name, "--labels", DATA / f"{spec}-test")
    assert list(scores) == ["overall", "tasks", "warnings", "read_as"]
    for row in (row for row in EXPECTED if row["submission"] == name):
        figure = scores["overall"]
        if row["task"] != "overall":
            figure = scores["tasks"][row["task"]]["metrics"][row["metric"]]
        assert figure["value"] == pytest.approx(float(row["value"]), abs=1e-6), row
        assert figure["low"] <= figure["value"] <= figure["high"]


@needs_real_data
def test_the_table_has_the_diagnostic_slices():
    predictions, labels = DATA / "submissions/glue/crlf/AX.tsv", DATA / "glue-test/AX.tsv"
    lines = ok("score", "glue", predictions, "--labels", labels).out.splitlines()
    printed = [" ".join(line.split()) for line in lines]
    for row in table("expected-slices.tsv"):
        assert f"{row['slice']} {row['rows']} {float(row['mcc']):.2f}" in printed


def test_scoring_needs_no_database(folder):
    before = set(folder.iterdir())
    rows = ok("score", "toy.toml", "a", "--labels", "gold").out.splitlines()
    assert rows[1].split()[:2] == ["answer", "98.00"]
    assert set(folder.iterdir()) == before


def test_wrong_rows_are_listed_for_every_kind(folder):
    files = {
        "gold/alike.tsv": toy.table([1.2, 3, 5], "label"),
        "a/alike.tsv": toy.table([2.2, 1.5, 4.5]),
        "gold/cloze.jsonl": '{"id":"x","label":["Oslo","Bergen"]}\n{"id":"y","label":"Rome"}',
        "a/cloze.tsv": "id\tprediction\nx\tParis\ny\tthe rome\n",
    }
    write(folder, files)
    command = ("score", "toy.toml", "a", "--labels", "gold", "--wrong")
    assert ok(*command).out.splitlines() == [
        "task\tid\tlabel\tprediction",
        "answer\t98\tno\tyes",
        "answer\t99\tyes\tno",
        "alike\t1\t3.0\t1.5",
        "cloze\tx\tOslo | Bergen\tParis",
    ]
    last = {"task": "cloze", "id": "x", "label": ["Oslo", "Bergen"], "prediction": "Paris"}
    assert as_json(*command)["wrong"][-1] == last


def test_labels_and_predictions_may_number_the_classes_differently(folder):
    files = {
        "gold/answer.tsv": toy.table((int(each == "yes") for each in toy.LABELS), "label"),
        "a/answer.tsv": toy.table(int(each == "no") for each in toy.answers(98)),
    }
    write(folder, files)
    command = ("score", "toy.toml", "a", "--labels", "gold", "--label-order", "yes,no")
    assert as_json(*command)["tasks"]["answer"]["score"]["value"] == 2
    assert as_json(*command, "--gold-order", "no,yes")["tasks"]["answer"]["score"]["value"] == 98


def test_mistakes_get_a_message_that_names_the_cause(folder):
    write(folder, {"c/alike.tsv": toy.table([1, 2]), "d/answer.tsv": toy.table(["yes", "nope"])})
    command = ("score", "toy.toml", "--labels", "gold")
    assert "The labels are for answer" in refused(*command, "c")
    assert 'd/answer.tsv:3: "nope"' in refused(*command, "d")
    assert "Cannot read nowhere" in refused(*command, "nowhere")


def test_compare_tests_two_sets_of_predictions(folder):
    command = ("compare", "toy.toml", "a", "b", "--labels", "gold")
    result = as_json(*command)["tasks"]["answer"]
    # They differ on seven rows, and A is right on all: 2 of 128 ways are as lopsided.
    assert result["p_value"] == 2 / 128
    assert (result["a"], result["b"], result["difference"]["value"]) == pytest.approx((98, 91, 7))
    row = ok(*command).out.splitlines()[-1].split()
    assert row[:4] + row[-2:] == ["answer", "98.00", "91.00", "+7.00", "0.0156", "A"]
    same = as_json("compare", "toy.toml", "a", "a", "--labels", "gold")
    assert same["tasks"]["answer"]["p_value"] == 1


def test_where_lower_is_better_the_smaller_error_wins(folder):
    files = {
        "toy.toml": toy.source(tasks=KINDS.partition('["pearson"]')[0] + '["mae"]'),
        "x/alike.tsv": toy.table([1] * 8, "label"),
        "y/alike.tsv": toy.table([3] * 8),
        "z/alike.tsv": toy.table([2] * 8),
    }
    write(folder, files)
    assert ok("compare", "toy.toml", "y", "z", "--labels", "x").out.split()[-1] == "B"


@pytest.mark.parametrize(
    "arguments",
    ["toy.toml a b", "toy.toml a b --labels gold --holdout", "toy.toml --entries x y", ""],
)
def test_compare_has_two_forms_and_no_mixture(folder, arguments):
    assert run("compare", *arguments.split()).code == 2


@pytest.mark.parametrize(
    "keys",
    [
        'kind = "text"\nmetrics = ["em"]',
        'kind = "classification"\nclasses = ["no", "yes"]\nmetrics = ["accuracy"]',
    ],
)
def test_the_gold_in_a_file_with_the_tasks_name_is_not_scored_beside_predictions(tmp_path, keys):
    files = {"answer.csv": "id,label\n1,yes\n2,no\n", "mine.csv": "id,prediction\n1,no\n2,no\n"}
    run = write(tmp_path / "run", files)
    spec = toy.source(tasks=f'[[tasks]]\nname = "answer"\n{keys}')
    spec = write(tmp_path, {"toy.toml": spec}) / "toy.toml"
    with pytest.raises(goldboard.Refusal, match=r"run/answer.csv, run/mine.csv"):
        goldboard.score(spec, run, labels=run / "answer.csv")
    assert goldboard.score(spec, run / "answer.csv", labels=run / "answer.csv").overall.value == 100


def test_the_gold_beside_answers_in_another_spelling_is_refused(tmp_path):
    files = {"toy.toml": toy.source(), "gold.csv": "id,label\n1,yes\n2,no\n3,no\n"}
    files |= {"mine.csv": "id,label,bert\n1,yes,A\n2,no,B\n3,no,A\n"}
    spec, gold, mine = (write(tmp_path, files) / name for name in files)
    with pytest.raises(goldboard.Refusal, match='Both "label" and "bert"'):
        goldboard.score(spec, mine, labels=gold)
    assert goldboard.score(spec, mine, labels=mine).overall.value == 100  # where it is an input
