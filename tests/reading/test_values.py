import json

import pytest

from tests.reading.cast import GLUE, codes, only, problems, read, values
from tests.support.files import json_lines


def column(*cells):
    return "id\tpred\n" + "".join(f"{id_}\t{cell}\n" for id_, cell in enumerate(cells))


def objects(*cells):
    return json_lines(*({"idx": id_, "label": cell} for id_, cell in enumerate(cells)))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("Spam.tsv", column("1", '"1"', "1.0", "0.000e+00"), [1, 1, 1, 0]),
        ("Spam.tsv", column("ham", "SPAM", "True", "false"), [0, 1, 1, 0]),
        ("Spam.jsonl", objects(1, "0", 1.0, False), [1, 0, 1, 0]),
        ("Flag.jsonl", objects(True, "True", 1, "FALSE"), [1, 1, 1, 0]),
        ("Sim.tsv", column("1", "2.5e0", ".5", "+4."), [1, 2.5, 0.5, 4]),
        ("QA.jsonl", objects("Jose\u0301", "", None, 1990), ["José", "", "", "1990"]),
        ("QA.jsonl", objects("a\0b", "c\nd", "e\ud83d", " f "), ["a b", "c d", "e\ufffd", "f"]),
        ("QA.tsv", column('"Al" Y', "", "NA", "a, b"), ['"Al" Y', "", "NA", "a, b"]),
        ("QA.txt", "Paris, TX\n\nRome, GA\nlabel\n", ["Paris, TX", "", "Rome, GA", "label"]),
        ("QA.txt", "answer\na\nb\nc\nd\n", ["a", "b", "c", "d"]),
    ],
)
def test_a_value_is_read_however_it_is_spelled(name, content, expected):
    assert values(name, content) == expected


@pytest.mark.parametrize(
    ("cell", "says"),
    [
        ("entails", 'nearest is "entailment"'),
        ("-1", "hidden label"),
        ("", "An empty value"),
        ("0.93", "probability"),
        ("3", '"3" is not a class'),
    ],
)
def test_an_unknown_label_is_refused_with_the_classes(cell, says):
    (problem,) = problems("NLI.tsv", column("neutral", cell, "neutral", "neutral"))
    assert (problem.code, problem.file, problem.line) == ("unknown_label", "NLI.tsv", 3)
    assert "entailment, neutral or contradiction" in problem.message
    assert says in problem.message


def test_integers_for_named_classes_need_an_order():
    (problem,) = problems("NLI.tsv", column(0, 1, 2, 0))
    assert problem.code == "ambiguous_label"
    assert "label_order" in problem.message
    assert "reverse (contradiction, neutral, entailment)" in problem.message


@pytest.mark.parametrize(
    ("order", "expected"),
    [("Reverse", [2, 1, 0, 2]), ("neutral, entailment,contradiction", [1, 0, 2, 1])],
)
def test_an_order_is_a_name_or_a_list(order, expected):
    assert values("NLI.tsv", column(0, 1, 2.0, 0), label_order=order) == expected


def test_a_list_applies_only_to_the_tasks_whose_classes_it_names():
    files = dict.fromkeys(["RTE.tsv", "WNLI.tsv"], column(0, 1, 1, 1))
    found = read(files, spec=GLUE, label_order="entailment,not_entailment").predictions
    assert found["RTE"].tolist() == found["WNLI"].tolist() == [0, 1, 1, 1]


def test_classes_that_are_numbers_are_names_until_an_order_is_given():
    spec = only("Spam", classes=("1", "2", "3"), spellings={})
    assert values("a.tsv", column(1, 2, 2.0, 1), spec=spec) == [0, 1, 1, 0]
    assert values("a.tsv", column(1, 2, 0, 1), spec=spec, label_order="1,2,3") == [1, 2, 0, 1]


@pytest.mark.parametrize("order", ["hugging", "neutral,entailment", "neutral,neutral,neutral"])
def test_an_order_that_fits_no_task_is_refused(order):
    found = problems("Spam.tsv", column(0, 1, 1, 0), label_order=order)
    assert codes(found) == ["bad_label_order"]


@pytest.mark.parametrize("cell", ["nan", "inf", "-Infinity", "high", "", "1_0", "1e999"])
def test_what_is_not_a_number_is_refused(cell):
    (problem,) = problems("Sim.tsv", column(1, 2, cell, 3))
    assert (problem.code, problem.line) == ("not_a_number", 4)


def test_a_value_near_the_range_is_kept_unclipped_with_a_warning():
    reading = read({"Sim.tsv": column(1, -5, 10, 5.2)})
    assert reading.predictions["Sim"].tolist() == [1, -5, 10, 5.2]
    assert (reading.warnings[0].code, reading.warnings[0].line) == ("out_of_range", 3)


def test_a_value_more_than_the_ranges_width_outside_it_is_refused():
    (problem,) = problems("Sim.tsv", column(1, 2, 10.01, 3))
    assert problem.code == "out_of_range"
    assert "0 to 5" in problem.message


def test_a_text_prediction_is_one_string():
    assert codes(problems("QA.jsonl", objects("a", ["b", "c"], "d", "e"))) == ["unknown_label"]


def test_a_quoted_value_or_name_is_short_and_fit_to_store():
    (problem,) = problems("a\0\udc80/NLI.jsonl", objects("\0\ud800" * 9999, *["neutral"] * 3))
    stored = json.dumps([problem.file, problem.message], ensure_ascii=False).encode()
    assert len(stored) < 400
    assert b"\\u00" not in stored


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("Spam.tsv", column("[1]", "['ham']", "[[1.0]]", "LABEL_0"), [1, 0, 1, 0]),
        ("Spam.tsv", column(*["{'label': 'LABEL_1', 'score': 0.9}"] * 4), [1] * 4),
        ("Spam.jsonl", objects([1], {"score": 1, "label": "ham"}, [{"label": 1}], 0), [1, 0, 1, 0]),
        ("Sim.jsonl", objects([1.5], [[2]], 3, "[4.25]"), [1.5, 2, 3, 4.25]),
        (
            "QA.jsonl",
            objects(["a"], {"answer": "b", "score": 1}, "[c]", [[4]]),
            ["a", "b", "[c]", "4"],
        ),
        ("QA.tsv", column("é".encode(), b"it's", b"a\nb", ""), ["é", "it's", "a b", ""]),
        ("QA.tsv", column("b'x'", "y", "z", "w"), ["b'x'", "y", "z", "w"]),
    ],
)
def test_a_wrapped_answer_is_read_as_what_it_holds(name, content, expected):
    assert values(name, content) == expected


@pytest.mark.parametrize(
    ("task", "cell"), [("Spam", "[1,0]"), ("Sim", "[1,5]"), ("Sim", "['1,5']")]
)
def test_a_list_of_two_is_no_number_with_a_decimal_comma(task, cell):
    assert [each.line for each in problems(f"{task}.tsv", column(1, cell, 1, 0))] == [3]


def test_a_pipelines_numbered_label_counts_from_zero():
    cells = column("LABEL_1", "LABEL_2", "LABEL_1", "LABEL_2")
    stars = only("Spam", classes=("1", "2", "3"), spellings={})
    assert codes(problems("a.tsv", cells, spec=stars)) == ["ambiguous_label"]
    assert codes(problems("NLI.tsv", cells)) == ["ambiguous_label"]
    assert values("NLI.tsv", cells, label_order="reverse") == [1, 0, 1, 0]
