"""Which column holds the ids and which the answers. Every file here means the same."""

import numpy as np
import pytest

from goldboard.kinds.rows import Rows
from tests.reading.cast import codes, only, problems, read, values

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
    "pandas' counter beside the ids": table(",row,pred", "{n},{id},{v}"),
    "reset_index's counter beside the ids": table("index,row,pred", "{n},{id},{v}"),
    "a counter named id beside ids": table("id,PassengerId,pred", "{n},{id},{v}"),
    "a shuffled index beside the ids": table(",guid,pred", "{p},{id},{v}"),
    "a shuffled index beside sorted ids": in_order(",id,pred", "{p},{id},{v}"),
    "a rank beside sorted ids": in_order("id,rank,pred", "{id},{p},{v}"),
    "a rank and no ids": in_order("confidence_rank,pred", "{p},{v}"),
    "rows counted from 1": in_order("no,pred", "{n1},{v}"),
    "other ids, in order": in_order("guid,pred", "u{p}x,{v}"),
    "a run's id beside the ids": table("id,example,pred", "run-{n},{id},{v}"),
    "y_pred beside label": table("id,label,y_pred", "{id},{x},{v}"),
    "pred_label beside label": table("id,pred_label,label", "{id},{v},{x}"),
    "output beside label": table("id,label,Output", "{id},{x},{v}"),
    "predictedClass beside label": table("id,label,predictedClass", "{id},{x},{v}"),
    "a probability beside label": table("id,label,pred_prob", "{id},{v},0.{n1}"),
    "y_pred of probabilities beside label": table("id,label,y_pred", "{id},{v},0.{n1}"),
    "y_pred2 beside label": table("id,label,y_pred2", "{id},{x},{v}"),
    "raw_prediction beside label": table("id,label,raw_prediction", "{id},{x},{v}"),
    "the reply that label was taken from": table("id,label,response", "{id},{v},It is {v}"),
    "logits beside label": table("id,label,output", '{id},{v},"[1.5, 0.5]"'),
    "numpy's header": table("# id prediction", "{id} {v}"),
    "R's table, reordered": table("id\tprediction", "{id1}\t{id}\t{v}"),
    "the only column of classes": table("id,text,bert,seconds", "{id},Some words,{v},{n}.5"),
    "pandas' numbers for a header": table("0,1", "{id},{v}"),
    "pandas' numbers and its counter": table(",0,1", "{n},{id},{v}"),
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
        (table("index,id,pred", "{n},{id1},{v}"), "unknown_ids", "1 too high"),
        (table("a_id,b_id,pred", "{p},{id},{v}"), "ambiguous_column", '"a_id" and "b_id"'),
        (table("id,other,pred", "{n},{id},{v}"), "ambiguous_column", '"other" and "id"'),
        (table("id,y_pred,output", "{id},{v},{x}"), "ambiguous_column", '"y_pred" and "output"'),
        (table("id,gold,bert", "{id},{x},{v}"), "ambiguous_column", '"gold" and "bert"'),
        (table("id,label,y_pred", "{id},{x},1"), "ambiguous_label", "label_order"),
        (table("id,label,y_pred", "{id},{x},tensor(1)"), "unknown_label", ".item()"),
        (table("id,pred", "{id},tensor(1, device='cuda:0')"), "bad_row", ".item()"),
        (table("id,pred", "{id},np.int64(1)"), "unknown_label", ".item()"),
        (table("id,pred", "{id},b'{v}'"), "unknown_label", ".decode()"),
        (table("id,pred", '{id},"[0.1, 0.7, 0.2]"'), "unknown_label", "logits"),
        (table("id,y_true,y_prob", "{id},{x},0.{n1}1"), "missing_column", "y_prob"),
        (table("id,label,pred_id", "{id},{x},1"), "ambiguous_label", "label_order"),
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
    content = table("id,pmid,relation,other", "{p},{id},{v},{x}")
    reading = read({"a.csv": content}, rows=NUMBERED, spec=spec)
    assert reading.predictions["NLI"].to_pylist() == MEANT
    assert codes(reading.warnings) == ["column_assumed"]  # "other" holds classes too
    beside = table("PMID,relation,y_pred", "{id},{x},{v}")
    assert values("a.csv", beside, rows=NUMBERED, spec=spec) == MEANT


def test_a_choice_between_columns_is_warned_of():
    (warning, _) = read({"NLI.csv": READ["y_pred beside label"]}, rows=NUMBERED).warnings
    assert '"y_pred" was taken for the predictions, and not "label"' in warning.message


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
        ("0\n1\n1\n0\n1\n", [1, 1, 0, 1]),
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
        "id,question,reply\n2,Why?,c d\n0,Who?,a\n1,How?,b\n3,What?,e\n",
        "qid,reply\n2,c d\n0,a\n1,b\n3,e\n",
        "2 c d\n0 a\n1 b\n3 e\n",
        "id prediction\n2 c d\n0 a\n1 b\n3 e\n",
        '"id" "prediction"\n"1" 2 "c d"\n"2" 0 "a"\n"3" 1 "b"\n"4" 3 "e"\n',
    ],
)
def test_text_answers_are_told_from_their_inputs(content):
    assert values("QA.txt", content) == ["a", "b", "c d", "e"]


def test_the_inputs_alone_are_no_text_answers():
    content = "id,question\n0,Who?\n1,How?\n2,Why?\n3,What?\n"
    assert codes(problems("QA.csv", content)) == ["missing_column"]


def test_label_beside_scores_is_the_prediction_only_if_it_follows_from_them():
    content = "id,label,y_pred\n0,{},0.9\n1,{},0.2\n2,1,0.7\n3,0,0.1\n"
    assert values("Spam.csv", content.format(1, 0)) == [1, 0, 1, 0]
    assert "probabilities" in problems("Spam.csv", content.format(0, 1))[0].message


def test_a_measurement_is_not_taken_for_a_models_output():
    assert values("Sim.csv", "id,label,output_size\n0,1,4\n1,2,4\n2,3,4\n3,4,2\n") == [1, 2, 3, 4]


def test_text_answers_that_start_with_numbers_are_plain_lines():
    meant = [f"{(row * row * 7 + row) % 500} km" for row in range(500)]
    assert values("QA.txt", "\n".join(meant), rows=Rows(np.arange(500))) == meant
