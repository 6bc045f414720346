import pytest

from tests.reading.cast import codes, problems, values
from tests.support.files import json_lines

BEST = [1, 0, 0, 1]


def chosen(choices, **more):
    """`target` and the document's label are always the other choice."""
    return [
        {
            "doc_id": row,
            "doc": {"label": 1 - best, "prediction": 1 - best},
            "target": str(1 - best),
            "arguments": {
                f"gen_args_{at}": {"arg_0": "Prompt", "arg_1": f" {choice.format(row)}"}
                for at, choice in enumerate(choices)
            },
            "filtered_resps": [[str(-2.5 if at == best else -10.5), "False"] for at in range(2)],
            "filter": "none",
            **more,
        }
        for row, best in reversed(list(enumerate(BEST)))
    ]


@pytest.mark.parametrize(
    ("choices", "order", "expected"),
    [
        (["spam", "ham"], None, [0, 1, 1, 0]),
        (["First of {}", "Second of {}"], None, BEST),
        (["yes", "no"], "1,0", [0, 1, 1, 0]),
    ],
)
def test_the_likeliest_choice_is_the_answer(choices, order, expected):
    assert values("samples_spam.jsonl", json_lines(*chosen(choices)), label_order=order) == expected


def test_choices_that_are_no_classes_need_an_order():
    (problem,) = problems("Spam.jsonl", json_lines(*chosen(["yes", "no"])))
    assert '"yes" and "no" are not the task\'s classes' in problem.message


def test_a_generated_text_goes_by_its_documents_own_id():
    samples = (
        {"doc_id": row, "doc": {"idx": 3 - row, "answer": "gold"}, "filtered_resps": [text]}
        for row, text in enumerate("dcba")
    )
    assert values("QA.jsonl", json_lines(*samples)) == list("abcd")


def test_several_filters_are_refused_by_name():
    samples = [*chosen("01", filter="strict-match"), *chosen("01", filter="flexible-extract")]
    (problem,) = problems("Spam.jsonl", json_lines(*samples))
    assert '"strict-match" and "flexible-extract"' in problem.message


def test_a_cut_sample_is_refused():
    assert codes(problems("Spam.jsonl", json_lines(*chosen("01"), {"doc_id": 4}))) == ["bad_json"]
