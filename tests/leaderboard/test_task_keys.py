"""`ranked_by`, `weight`, `decimals` and signatures, wherever a score is shown."""

import pytest

from tests.support import subtasks, toy
from tests.support.subtasks import files

pytestmark = pytest.mark.one_database

TASKS = """
[[tasks]]
name = "A"
kind = "classification"
classes = ["no", "yes"]
metrics = ["accuracy"]
weight = 3
decimals = 2

[[tasks]]
name = "size"
kind = "regression"
range = [0, 50]
metrics = ["mse", "pearson"]
ranked_by = ["pearson"]
"""
REPORTED = """system,task,metric,value,source
Humans,A,accuracy,90,A study
Humans,size,pearson,50,A study
"""


def test_the_site_shows_each_number_as_the_file_asks_and_says_what_makes_the_score(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=TASKS)))
    gold = {"A.tsv": toy.LABELS[:40], "size.tsv": range(40)}
    gold = {name: subtasks.labels(values, holds_out=False) for name, values in gold.items()}
    site.ok("labels", "load", "toy", site.write_folder("gold", gold))
    site.ok("reference", "import", "toy", site.write("references.csv", REPORTED))
    entry = site.user("owner").submit("toy", files(A=8, size=0.25), name="Mine", public=True)
    visitor = site.visitor

    board = visitor.board("toy")
    assert (entry["overall"]["value"], board["references"][0]["overall"]["value"]) == (85, 80)
    for each in (entry, board["rows"][0]):
        assert each["tasks"]["A"]["signatures"] == {"accuracy": "accuracy|version:1"}
    assert "<code>accuracy|version:1</code>" in visitor.pages.text(f"/submissions/{entry['id']}")

    latex = visitor.request("GET", "/benchmarks/toy/leaderboard.tex").text
    assert "Mine & owner & 85.0 & 80.00 & 0.062/100.0" in latex
    assert "80.0 & 90.00 & --/50.0" in latex
    assert "The score of size counts only pearson." in latex
    assert '<span class="muted">0.062</span><i>/</i>100.0' in visitor.pages.text("/benchmarks/toy")
    assert "<td>0.062<small>" in visitor.pages.text("/benchmarks/toy?task=size")
    assert "(3 × A + size) / 4" in visitor.pages.text("/benchmarks/toy/about")

    a, size = visitor.get("/benchmarks/toy")["tasks"]
    assert (a["weight"], a["decimals"], size["ranked_by"]) == (3, 2, ["pearson"])
    assert [each["decimals"] for each in size["metrics"]] == [3, 1]

    only_mse = site.write("references.csv", REPORTED.replace("pearson", "mse"))
    assert "Humans has no pearson for size" in site.refused("reference", "import", "toy", only_mse)
