"""JSON Lines that are parsed into columns hold what Python's own parser finds in them."""

import json
from unittest import mock

import pyarrow.json
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from goldboard.core.json_columns import uniform_table

VALUES = st.one_of(
    st.integers(-(2**70), 2**70),
    st.booleans(),
    st.none(),
    st.floats(),
    st.text(st.characters(codec=None), max_size=5),
    st.sampled_from(["2020-01-01", "007", "{", [1]]),
)


def spelled(value):
    return value if isinstance(value, str) else json.dumps(value)


def table_of(rows, rows_in=lambda line: None):
    return uniform_table("\n".join(map(json.dumps, rows)).encode(), 100, rows_in)


@given(st.lists(st.dictionaries(st.sampled_from("ab"), VALUES), min_size=1, max_size=3))
@example([{"a": "x"}, {"a": "\udc00"}])
@example([{"a": 1}, {"a": 1.5}])
@example([{"a": "1"}, {"a": 1.0}])
def test_the_columns_hold_each_value_as_it_is_written_or_are_not_used(rows):
    if table := table_of(rows):
        found = {name: table[name].strings() for name in table.names}
        assert found == {key: [spelled(row[key]) for row in rows] for row in rows for key in row}


def test_a_usual_file_is_parsed_into_columns():
    table = table_of([{"idx": 0, "label": "2020-01-01"}, {"label": "é", "idx": 1}])
    assert [each.strings() for each in table.columns] == [["0", "1"], ["2020-01-01", "é"]]


def answers_in(line):
    return [answer for question in line["passage"]["questions"] for answer in question["answers"]]


def passage(*questions):
    own = [{"idx": 1000 + at, "answers": answers} for at, answers in enumerate(questions)]
    return {"title": "A title", "passage": {"questions": own}}


def answer(idx):
    return {"idx": idx, "label": "true"}


def test_nested_rows_are_parsed_into_columns_with_their_lines():
    lines = [passage([answer(5), answer(3)], []), passage(), passage([answer(9)], [answer(1)])]
    table = table_of(lines, answers_in)
    assert (table["idx"].strings(), table.lines.tolist()) == (["5", "3", "9", "1"], [1, 1, 3, 3])


@pytest.mark.parametrize(
    "odd",
    [
        *(passage(None), passage([None]), passage([{"idx": 2}]), passage([answer("2")])),
        *(passage([answer(2) | {"gold": "false"}]), {"title": "no passage"}, answer(2)),
    ],
)
def test_a_line_of_another_shape_is_left_to_the_slower_parser(odd):
    assert table_of([passage([answer(1)]), passage([answer(2)])], answers_in)
    assert table_of([passage([answer(1)]), odd], answers_in) is None


def test_a_line_of_many_empty_rows_is_not_parsed_whatever_the_limit_on_rows():
    with mock.patch.object(pyarrow.json, "read_json", wraps=pyarrow.json.read_json) as parsed:
        assert uniform_table(b'{"idx": 0}\n' + b"{}" * 10_000, 10**9, lambda line: None) is None
    assert not parsed.called
