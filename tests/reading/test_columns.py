"""Which column holds the ids and which the answers. Every file here means the same."""

import json
from dataclasses import replace

import numpy as np
import pytest

from goldboard.core.rows import Rows
from tests.reading.cast import FOUR, codes, only, problems, values

COUNT = 60
CLASSES = ["entailment", "neutral", "contradiction"]
MEANT = [(row * row) % 7 % 3 for row in range(COUNT)]
SHUFFLED = [(row * 7 + 3) % COUNT for row in range(COUNT)]
NUMBERED = Rows(np.arange(COUNT))
NAMED = Rows(np.array([f"ex-{row}" for row in range(COUNT)], object))


def table(header, row, order=SHUFFLED):
    """n counts the lines, p is another permutation, v is the prediction and x a wrong class."""
    lines = (
        row.format(
            id=id_,
            n=n,
            n1=n + 1,
            id1=id_ + 1,
            p=(id_ * 11 + 5) % COUNT,
            v=CLASSES[MEANT[id_]],
            x=CLASSES[(MEANT[id_] + 1) % 3],
        )
        for n, id_ in enumerate(order)
    )
    return "\n".join([*filter(None, [header]), *lines])


def in_order(header, row):
    return table(header, row, range(COUNT))


READ = {
    "ids under any name": table("example,prediction", "{id},{v}"),
    "ids after the answers": table("prediction,whatever", "{v},{id}"),
    "no name is known": table("example,bert", "{id},{v}"),
    "a shuffled index beside sorted ids": in_order(",id,pred", "{p},{id},{v}"),
    "a rank beside sorted ids": in_order("id,rank,pred", "{id},{p},{v}"),
    "a rank and no ids": in_order("confidence_rank,pred", "{p},{v}"),
    "rows counted from 1": in_order("no,pred", "{n1},{v}"),
    "ids in another wording, in order": in_order("guid,pred", "test_{id},{v}"),
    "ids in an object, in order": in_order("meta,pred", "{{'id': {id}}},{v}"),
    "a second permutation beside the ids": in_order("id,prediction,pair_id", "{id},{v},{p}"),
    "a fixed name beside other classes": table("id,y_pred,output", "{id},{v},{x}"),
    "a copy of the answers": table("id,label,bert", "{id},{v},{v}"),
    "a pipeline's confidence": table("id,label,score", "{id},{v},0.6{n}"),
    "a run's id beside the ids": table("id,example,pred", "run-{n},{id},{v}"),
    "y_pred beside label": table("id,label,y_pred", "{id},{x},{v}"),
    "pred_label beside label": table("id,pred_label,label", "{id},{v},{x}"),
    "predictedClass beside label": table("id,label,predictedClass", "{id},{x},{v}"),
    "numpy's header": table("# id prediction", "{id} {v}"),
    "R's table, reordered": table("id\tprediction", "{id1}\t{id}\t{v}"),
    "the only column of classes": table("id,text,bert,seconds", "{id},Some words,{v},{n}.5"),
    "pandas' numbers for a header": table("0,1", "{id},{v}"),
    "spaces": table("id prediction", "{id} {v}"),
    "aligned with spaces": table("   id   prediction", "  {id:>3}   {v:>13}"),
    "spaces and no header": table("", "{id}.000e+00 {v}"),
    "R's table": table('"id" "prediction"', '"{n1}" {id} "{v}"'),
    "R's table with tabs and no quotes": table("id\tprediction", "{n1}\t{id}\t{v}"),
    "R's table, named by id": table('"prediction"', '"{id}" "{v}"'),
    "R's vector": in_order('"x"', '"{n1}" "{v}"'),
    "R's CSV": in_order('"","x"', '"{n1}","{v}"'),
}


@pytest.mark.parametrize("form", READ)
def test_the_columns_are_found_by_what_they_hold(form):
    assert values("NLI.csv", READ[form], rows=NUMBERED) == MEANT


@pytest.mark.parametrize(
    "content",
    [
        table("guid,prediction", "ex-{id},{v}"),
        table("index,uid,y_pred", "{n},ex-{id},{v}"),
        table("prediction,id,key", "{v},{p},ex-{id}"),
        table("", "ex-{id} {v}"),
    ],
)
def test_text_ids_are_found_under_any_name(content):
    assert values("NLI.csv", content, rows=NAMED) == MEANT


@pytest.mark.parametrize(
    ("content", "code", "says"),
    [
        (table("row,pred", "{id1},{v}"), "unknown_ids", "1 too high"),
        (table("row,pred", "{id},{v}", [*SHUFFLED[1:], 10]), "duplicate_id", '"10"'),
        (table(",row,pred", "{n},{id1},{v}"), "unknown_ids", "1 too high"),
        (table("a_id,b_id,pred", "{p},{id},{v}"), "ambiguous_column", '"a_id" and "b_id"'),
        (table(",row,pred", "{n},{id},{v}"), "ambiguous_column", 'unnamed column and "row"'),
        (table("index,row,pred", "{n},{id},{v}"), "ambiguous_column", '"index" and "row"'),
        (table("index,id,pred", "{n},{id},{v}"), "ambiguous_column", '"id" and "index"'),
        (table("guid,pred", "test_{id},{v}"), "unknown_ids", 'ids in "guid" (test_3, '),
        (table("meta,pred", "{{'doc_id': {id}}},{v}"), "unknown_ids", 'ids in "meta"'),
        (table("order,pred", "{id},{v}"), "unknown_ids", 'ids in "order"'),
        (table("n,pred", "[{id}],{v}"), "unknown_ids", "[3]"),
        (table("name,pred", "Example {id1},{v}"), "unknown_ids", "Example 4"),
        (table("id,label,label", "{id},{x},{v}"), "ambiguous_column", "Two columns are named"),
        (table("id,label,bert", "{id},{x},{v}"), "ambiguous_column", '"label" and "bert"'),
        (table("id,label,bert", "{id},{x},1"), "ambiguous_column", '"label" and "bert"'),
        (table("id,label,gpt", "{id},{x},It is {v}"), "ambiguous_column", '"label" and "gpt"'),
        (table("id,label,score", "{id},{x},0.{n1}"), "ambiguous_column", 'logits in "score"'),
        (table("id,label,out", '{id},{x},"[1.5, 0.5]"'), "ambiguous_column", 'logits in "out"'),
        (table("id,label,y_pred", "{id},{x},0.{n1}"), "unknown_label", "probability"),
        (table("id,pred,y_pred", "{id},{x},{v}"), "ambiguous_column", '"pred" and "y_pred"'),
        (table("id,gold,bert", "{id},{x},{v}"), "ambiguous_column", '"gold" and "bert"'),
        (table("id,label,y_pred", "{id},{x},1"), "ambiguous_label", "label_order"),
        (table("id,label,y_pred", "{id},{x},tensor(1)"), "unknown_label", ".item()"),
        (table("id,pred", "{id},tensor(1, device='cuda:0')"), "bad_row", ".item()"),
        (table("id,pred", "{id},np.int64(1)"), "unknown_label", ".item()"),
        (table("id,pred", "{id},b'{v}'"), "unknown_label", ".decode()"),
        (table("id,pred", '{id},"[0.1, 0.7, 0.2]"'), "unknown_label", "logits"),
        (table("", "0.{n1}1\t-2.5\t1.25"), "missing_column", "logits"),
        (table("id,a,b,c", "{id},0.{n1}1,0.5,0.25"), "missing_column", "probabilities"),
        (f"```csv\n{table('id,pred', '{id},{v}')}\n```\n", "bad_row", "Markdown fence"),
    ],
    ids=lambda each: each[:20],
)
def test_an_unclear_or_faulty_file_is_refused_with_its_cause(content, code, says):
    problem = problems("NLI.csv", content, rows=NUMBERED)[0]
    assert problem.code == code
    assert says in problem.message


def test_the_tasks_own_names_serve_for_predictions_too():
    spec = only("NLI", id_column="PMID", label_column="relation")
    content = table("id,pmid,relation", "{p},{id},{v}")
    assert values("a.csv", content, rows=NUMBERED, spec=spec) == MEANT
    beside = table("PMID,relation,y_pred", "{id},{x},{v}")
    assert values("a.csv", beside, rows=NUMBERED, spec=spec) == MEANT


def test_the_label_files_name_for_the_ids_decides():
    rows = replace(NUMBERED, id_name="PassengerId")
    assert values("NLI.csv", table("id,PassengerId,pred", "{n},{id},{v}"), rows=rows) == MEANT


@pytest.mark.parametrize("content", [in_order("pred", "{v}"), in_order(",pred", "{n},{v}")])
def test_rows_without_ids_need_labels_that_came_in_order(content):
    (problem,) = problems("NLI.csv", content, rows=replace(NUMBERED, is_reordered=True))
    assert "not in the order of their ids" in problem.message


def test_a_task_that_goes_by_order_passes_no_ids_over():
    options = {"rows": NUMBERED, "spec": only("NLI", ids="position")}
    assert values("a.csv", in_order("id,pred", "{id1},{v}"), **options) == MEANT
    assert codes(problems("a.csv", table("id,pred", "{id},{v}"), **options)) == ["unknown_ids"]


@pytest.mark.parametrize("spelled", ["1.31944E+18", "1,31944E+18", "1319443066295050000"])
def test_ids_that_a_spreadsheet_rounded_are_named_as_such(spelled):
    rows = Rows(np.array([1319443066295053219, 1419443066295053219]))
    content = f"id;pred\n{spelled};1\n1419443066295053219;0\n"
    assert "spreadsheet" in problems("Spam.csv", content, rows=rows)[0].message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0,1\n0,0\n1,1\n2,1\n3,0\n", [0, 1, 1, 0]),
        ("0,1\n1,1\n2,1\n3,0\n", [1, 1, 1, 0]),
        ("0\n1\n1\n0\n", [0, 1, 1, 0]),
    ],
)
def test_a_first_row_of_numbers_is_a_header_only_if_the_rest_fits(content, expected):
    assert values("Spam.csv", content) == expected


def test_decimal_commas_are_not_taken_for_rs_row_names():
    content = "id,pred\n1,1,5\n2,2,5\n3,3,5\n4,0,5\n"
    assert set(codes(problems("Sim.csv", content, rows=Rows(np.arange(1, 5))))) == {"bad_row"}


def test_classes_with_spaces_are_read_from_columns_parted_by_spaces():
    assert values("Mood.txt", "1 très bon\n0 très bon\n3 négatif\n2 très bon\n") == [1, 1, 1, 0]


@pytest.mark.parametrize(
    "content",
    [
        "id,question,model_answer,score\n2,Why?,c d,1\n0,Who?,a,2\n1,How?,b,3\n3,What?,e,4\n",
        "id,answer,generated_text\n2,x,c d\n0,x,a\n1,x,b\n3,x,e\n",
        "qid,reply\n2,c d\n0,a\n1,b\n3,e\n",
        "id prediction\n2 c d\n0 a\n1 b\n3 e\n",
        '"id" "prediction"\n"1" 2 "c d"\n"2" 0 "a"\n"3" 1 "b"\n"4" 3 "e"\n',
    ],
)
def test_text_answers_are_told_from_their_inputs(content):
    assert values("QA.txt", content) == ["a", "b", "c d", "e"]


def test_a_column_of_the_label_file_is_an_input():
    rows = replace(FOUR, input_names=("question",))
    content = "id,question,reply\n2,Why?,c d\n0,Who?,a\n1,How?,b\n3,What?,e\n"
    assert values("QA.csv", content, rows=rows) == ["a", "b", "c d", "e"]
    assert codes(problems("QA.csv", content)) == ["ambiguous_column"]
    content = "id,question\n0,Who?\n1,How?\n2,Why?\n3,What?\n"
    assert codes(problems("QA.csv", content, rows=rows)) == ["missing_column"]


def test_label_beside_scores_is_the_prediction_only_if_it_follows_from_them():
    content = "id,label,score\n0,{},0.9\n1,{},0.2\n2,1,0.7\n3,0,0.1\n"
    assert values("Spam.csv", content.format(1, 0)) == [1, 0, 1, 0]
    assert "probabilities" in problems("Spam.csv", content.format(0, 1))[0].message


def test_label_beside_other_numbers_may_be_the_gold():
    content = "id,label,score\n0,1,4\n1,2,4\n2,3,4\n3,4,2\n"
    assert codes(problems("Sim.csv", content)) == ["ambiguous_column"]


@pytest.mark.parametrize("lines", ["0 May\n1 May\n2 June\n3 July", "0,5\n1,000\n2,500\n3,200"])
def test_lines_that_could_be_one_column_or_two_need_a_header(lines):
    assert "or one answer. Add a header" in problems("QA.txt", lines)[0].message
    assert values("QA.txt", f"prediction\n{lines}") == lines.split("\n")


def test_an_answer_is_never_dropped_to_make_the_count_fit():
    assert codes(problems("Spam.csv", "0\n1\n1\n0\n1\n")) == ["unknown_ids"]
    assert codes(problems("QA.txt", "a\nb\nc\nd\ne\n")) == ["unknown_ids"]


def test_text_answers_that_start_with_numbers_are_plain_lines():
    meant = [f"{(row * row * 7 + row) % 500} km" for row in range(500)]
    assert values("QA.txt", "\n".join(meant), rows=Rows(np.arange(500))) == meant


def test_a_first_0_that_comes_again_is_an_answer_and_no_header():
    assert "missing_ids" not in codes(problems("NLI.txt", "0\n1\n0\n2\n"))


def test_the_gold_under_another_key_of_one_object_is_not_taken_for_the_answers():
    gold = [{"id": at, "label": CLASSES[(each + 1) % 3]} for at, each in enumerate(MEANT)]
    mine = [{"id": at, "label": CLASSES[each]} for at, each in enumerate(MEANT)]
    named = json.dumps({"data": gold, "predictions": mine})
    assert values("NLI.json", named, rows=NUMBERED) == MEANT

    unnamed = json.dumps({"labels": gold, "results": {x["id"]: x["label"] for x in mine}})
    (problem,) = problems("NLI.json", unnamed, rows=NUMBERED)
    assert 'Both "labels" and "results"' in problem.message
