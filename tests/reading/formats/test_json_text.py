import json

import numpy as np
import pytest

from goldboard.core.rows import Rows
from tests.reading.cast import NLI_VALUES, codes, problems, values
from tests.support.files import json_lines

NAMES = ["neutral", "entailment", "contradiction", "neutral"]
RECORDS = [{"idx": id_, "label": NAMES[id_]} for id_ in (2, 0, 3, 1)]
FORMS = {
    "lines": json_lines(*RECORDS),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "indented objects": "\n".join(json.dumps(each, indent=2) for each in RECORDS),
    "string ids": json_lines(*({"ID": str(r["idx"]), "Pred": r["label"]} for r in RECORDS)),
    "extra keys": json_lines(*({**r, "prediction": r["label"], "label": -1} for r in RECORDS)),
    "brackets in text": json_lines(*({**r, "text": '\\"' + "[" * 99} for r in RECORDS)),
    "bare array": json.dumps(NAMES),
    "bare lines": json_lines(*NAMES),
}


@pytest.mark.parametrize("extension", ["json", "txt"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_json_gives_the_same_values(form, extension):
    assert values(f"NLI.{extension}", FORMS[form]) == NLI_VALUES


def test_a_long_array_is_read_across_its_blocks():
    numbers = [index % 4999 / 1000 for index in range(40_000)]
    assert values("Sim.json", json.dumps(numbers), rows=Rows(np.arange(40_000))) == numbers


def test_answers_to_questions_are_read_nested_or_flat():
    answers = [{"idx": id_, "label": label} for id_, label in enumerate([1, 0, 0, 1])]
    questions = [{"idx": 1, "answers": answers[2:]}, {"idx": 0, "answers": answers[:2]}]
    exported = [
        {"idx": {"paragraph": 0, "question": 0, "answer": each["idx"]}, "pred": each["label"]}
        for each in answers
    ]
    for records in ([{"idx": 0, "passage": {"questions": questions}}], answers, exported):
        assert values("Multi.jsonl", json_lines(*records)) == [1, 0, 0, 1]


@pytest.mark.parametrize(
    "line",
    ['{"idx": 126-1400-7517, "label": 1}', '{"idx": 1}', "[1, 2]", '{"questions": 3}', "{'a': 1}"],
)
def test_a_bad_line_is_refused_with_a_good_one(line):
    (problem,) = problems("Multi.jsonl", '{"idx": 0, "label": 1}\n' + line)
    assert (problem.code, problem.line) == ("bad_json", 2)
    assert '{"idx": 0, "passage": {"questions": [' in problem.message


@pytest.mark.parametrize("damage", [lambda text: text[:-1], lambda text: text + "[]"])
def test_a_damaged_array_is_refused(damage):
    assert codes(problems("NLI.json", damage(FORMS["array"]))) == ["bad_json"]


def test_a_fault_in_an_indented_array_has_its_line():
    content = FORMS["indented array"].replace('"idx": 0', '"idx": zero')
    assert [each.line for each in problems("NLI.json", content)] == [7]


@pytest.mark.parametrize("above", ["// exported today\n", "```json\n"])
def test_json_under_a_stray_line_is_not_taken_for_text_answers(above):
    (problem,) = problems("QA.txt", above + FORMS["lines"])
    assert (problem.code, problem.line) == ("bad_json", 1)


@pytest.mark.parametrize("layout", ["{0}\n{0}\n", "[{0}, {0}]", "[\n  {0},\n  {0}\n]"])
def test_a_row_with_two_values_for_one_key_is_refused(layout):
    row = '{"idx": 0, "label": "neutral", "label": "entailment"}'
    [problem] = problems("NLI.json", layout.format(row))
    assert problem.message == 'The key "label" comes twice. Keep one of them.'
