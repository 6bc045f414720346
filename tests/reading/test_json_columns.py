"""JSON Lines that are parsed into columns hold what Python's own parser finds in them."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from goldboard.reading.expectation import Expectation
from goldboard.reading.formats.json_text import plain_lines_table
from tests.reading.cast import refusal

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


def table_of(rows):
    return plain_lines_table("\n".join(map(json.dumps, rows)).encode(), Expectation([]))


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


@pytest.mark.parametrize("layout", ["{0}\n{0}\n", "[{0}, {0}]", "[\n  {0},\n  {0}\n]"])
def test_a_row_with_two_values_for_one_key_is_refused(layout):
    row = '{"idx": 0, "label": "neutral", "label": "entailment"}'
    [problem] = refusal({"NLI.json": layout.format(row)}).problems
    assert problem.message == 'The key "label" comes twice. Keep one of them.'
