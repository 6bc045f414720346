"""Real outputs for benchmarks that need further keys get their official scores."""

from itertools import groupby

import pytest

import goldboard
from tests.support.real_data import DATA, needs_real_data, table

pytestmark = [needs_real_data, pytest.mark.one_database]

EXPECTED = table("new-benchmarks/expected.tsv")


@pytest.mark.parametrize("benchmark", sorted({row["benchmark"] for row in EXPECTED}))
def test_each_output_gets_its_official_score_offline_and_hosted(site, benchmark):
    folder = DATA / "new-benchmarks" / benchmark
    spec = site.write("own.toml", (folder / "benchmark.toml").read_text())
    site.ok("benchmark", "add", spec, "--slug", "toy")
    site.ok("labels", "load", "toy", folder / "gold")
    organiser = site.organiser("toy")
    rows = sorted((x for x in EXPECTED if x["benchmark"] == benchmark), key=lambda x: x["system"])
    for system, own in groupby(rows, lambda row: row["system"]):
        path = folder / "systems" / system
        files = {each.name: each.read_bytes() for each in (path, *path.glob("*")) if each.is_file()}
        offline = goldboard.score(spec, path, folder / "gold").tasks
        hosted = organiser.submit("toy", files)["tasks"]
        for row in own:
            figure = offline[row["task"]].metrics[row["metric"]]
            assert figure.value == pytest.approx(float(row["value"]), abs=float(row["tolerance"]))
            shown = hosted[row["task"]]["metrics"][row["metric"]]["value"]
            assert shown in (round(figure.value, decimals) for decimals in range(1, 5))
