"""Real systems' outputs for ten benchmarks, against what each field's own tool gives."""

from itertools import groupby

import pytest

import goldboard
from tests.support.real_data import DATA, needs_real_data, table

pytestmark = needs_real_data

EXPECTED = {
    system: list(rows)
    for system, rows in groupby(
        table("benchmarks/expected.tsv"), lambda row: (row["benchmark"], row["system"])
    )
}


@pytest.mark.parametrize(("benchmark", "system"), EXPECTED)
def test_a_real_output_scores_as_in_its_fields_own_tool(benchmark, system):
    folder = DATA / "benchmarks" / benchmark
    result = goldboard.score(
        folder / "benchmark.toml", folder / "systems" / system, folder / "gold"
    )
    for row in EXPECTED[benchmark, system]:
        is_overall = row["task"] == "overall"
        figure = result.overall if is_overall else result.tasks[row["task"]].metrics[row["metric"]]
        assert figure.value == pytest.approx(float(row["value"]), abs=1e-4), row
        assert figure.low < figure.value < figure.high
