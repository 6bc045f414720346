"""An upgrade writes into each stored benchmark the old defaults that its scores relied on."""

import gzip
import sqlite3
from pathlib import Path

from goldboard.spec.file import parse_spec, stored_spec
from tests.support import toy
from tests.support.plugins import install_metrics

TASKS = """
[[tasks]]
name = "price"
kind = "regression"
range = [0, 9]
metrics = ["rmse", "mse", "rmsle"]

[[tasks]]
name = "topics"
kind = "multi_label"
metrics = ["jaccard"]
[tasks.sizes]
test = 9

[[tasks]]
name = "summary"
kind = "generation"
metrics = ["rougeL", "rougeLsum"]
"""


def test_a_stored_benchmark_keeps_its_plug_ins_its_decimals_and_its_empty_sets(new_site):
    site = new_site("sqlite")
    released = Path(__file__).parent / "fixtures/schema-0005/goldboard.db.gz"
    path = site.write("data/goldboard.db", gzip.decompress(released.read_bytes()))
    with sqlite3.connect(path) as database:
        database.execute("update benchmarks set source = source || ? where slug = 'kept'", [TASKS])
    install_metrics(site, "def mse(gold, predicted):\n    return 1\n", "mse")

    assert site.start("benchmark", "list").wait() == 0

    [(source,)] = database.execute("select source from benchmarks where slug = 'kept'")
    database.close()
    stored, new = stored_spec(source), parse_spec(toy.source(tasks=TASKS.split("\n\n")[0]))
    assert stored.task("price").plugin_metrics == ("mse",)
    assert stored.task("summary").plugin_metrics == ("rougeLsum",)
    assert stored.task("topics").empty_score == 0
    assert stored.decimals_of("price", "rmse") == stored.decimals < 3
    assert stored.decimals_of("price", "rmsle") == new.decimals_of("price", "rmse") == 3
