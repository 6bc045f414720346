"""A large file is judged by its start, which must not pass for faulty because it is cut."""

import numpy as np
import pandas as pd
import pytest

from goldboard.kinds.rows import Rows
from goldboard.reading.files import NamedFile
from goldboard.reading.starts import faults_at_the_start
from goldboard.spec.file import parse_spec
from tests.reading.cast import LIMITS
from tests.support import toy

ROWS = 30_000
TEXTS = pd.DataFrame({"id": range(ROWS), "prediction": 'One line,\nand "another"\nand more'})
SCORES = pd.DataFrame({"id": range(ROWS), "a": 0.25, "b": 0.75})


def faults(keys, name, content):
    spec = parse_spec(toy.source(tasks=f'[[tasks]]\nname = "it"\n{keys}'))
    files = [NamedFile(name, content.encode())]
    return faults_at_the_start(spec, {"it": Rows(np.arange(ROWS))}, files, None, LIMITS)


@pytest.mark.parametrize("shift", range(0, 30, 10))
def test_a_cell_that_spans_lines_is_not_cut(shift):
    content = "\n" * shift + TEXTS.to_csv(index=False)
    assert faults('kind = "generation"\nmetrics = ["bleu"]', "it.csv", content) == []


def test_json_by_column_is_not_judged_but_json_by_row_is():
    keys = 'kind = "multi_label"\nclasses = ["a", "b"]\nmetrics = ["em"]'
    assert faults(keys, "it.json", SCORES.to_json()) == []
    faulty = SCORES.assign(a=7).to_json(orient="records")
    assert {each.code for each in faults(keys, "it.json", faulty)} == {"out_of_range"}
