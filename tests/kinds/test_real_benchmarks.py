"""Real systems' outputs for ten benchmarks, against what each field's own tool gives."""

from functools import lru_cache
from itertools import groupby

import pytest

from goldboard.client.offline import OwnLabels
from tests.support.real_data import DATA, needs_real_data, table

pytestmark = needs_real_data

EXPECTED = {
    system: list(rows)
    for system, rows in groupby(
        table("benchmarks/expected.tsv"), lambda row: (row["benchmark"], row["system"])
    )
}


@lru_cache(maxsize=1)
def labels_of(folder):
    return OwnLabels(folder / "benchmark.toml", folder / "gold")


@pytest.mark.parametrize(("benchmark", "system"), EXPECTED)
def test_a_real_output_scores_as_in_its_fields_own_tool(benchmark, system):
    folder = DATA / "benchmarks" / benchmark
    gold = labels_of(folder)
    result = gold.score(gold.read(folder / "systems" / system, None))
    for row in EXPECTED[benchmark, system]:
        is_overall = row["task"] == "overall"
        figure = result.overall if is_overall else result.tasks[row["task"]].metrics[row["metric"]]
        assert figure.value == pytest.approx(float(row["value"]), abs=1e-4), row
        assert figure.low < figure.value < figure.high
