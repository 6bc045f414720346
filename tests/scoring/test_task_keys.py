"""The keys that any task may have: average_over, rescale, and a column of a shared file."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import goldboard
from goldboard.organising.benchmark.drafting.draft import draft_benchmark
from tests.support import toy

BINARY = 'kind = "classification"\nclasses = [0, 1]\n'
AVERAGED = f"""
[[tasks]]
name = "answer"
{BINARY}metrics = ["accuracy", "f1_macro"]
tags = ["subject"]
average_over = "subject"
"""
COLUMNS = f"""
[[tasks]]
name = "toxic"
{BINARY}metrics = ["accuracy"]
label_column = "toxic"
rescale = [50, 100]

[[tasks]]
name = "stars"
kind = "regression"
range = [1, 5]
metrics = ["mae"]
label_column = "Rating"
rescale = [4, 0]
"""
GOLD = "id,text,toxic,Rating\n0,a b,1,1\n1,c d,0,5\n2,e f,1,3\n3,g h,0,3\n"


@pytest.mark.parametrize("rows", [300, 5000])
def test_each_metric_is_the_mean_over_the_slices_in_scores_intervals_and_tests(tmp_path, rows):
    draw = np.random.default_rng(0)
    gold = pd.DataFrame({"id": range(rows), "label": draw.integers(2, size=rows)})
    gold["subject"] = np.where(gold.id % 6, "large", "small")
    is_right = draw.random(rows) < np.where(gold.id % 6, 0.9, 0.5)
    a = np.where(is_right, gold.label, 1 - gold.label)
    parts = [np.flatnonzero(gold.subject == name) for name in ("large", "small")]
    (spec := tmp_path / "toy.toml").write_text(toy.source(tasks=AVERAGED))

    metrics = goldboard.score(spec, {"answer": a}, {"answer": gold}).tasks["answer"].metrics
    f1 = np.mean([f1_score(gold.label[at], a[at], average="macro") for at in parts])
    accuracy = np.mean([is_right[at].mean() for at in parts])
    assert [each.value for each in metrics.values()] == pytest.approx([100 * accuracy, 100 * f1])
    error = np.sqrt(sum(is_right[at].var() / len(at) for at in parts)) / 2
    assert metrics["accuracy"].high - metrics["accuracy"].low == pytest.approx(
        392 * error, rel=0.15
    )
    if rows < 1000:
        b = np.where(gold.id % 6, a, gold.label)
        found = goldboard.compare(spec, {"answer": a}, {"answer": b}, {"answer": gold}).overall
        assert (found.a, found.p_value < 0.01) == (pytest.approx(50 * (accuracy + f1)), True)


@pytest.mark.one_database
def test_rows_without_the_tag_are_refused_at_the_load_and_at_an_edit(site):
    toy.host(site)
    edit = toy.source(tasks=toy.TASK + 'tags = ["subject"]\naverage_over = "subject"')
    refusal = site.refused("benchmark", "update", "toy", site.write("toy.toml", edit), "--yes")
    assert "rows without a tag under subject" in refusal
    site.ok("benchmark", "add", site.write("new.toml", toy.source(tasks=AVERAGED)), "--slug", "new")
    labels = site.write("gold.csv", "id,label,subject\n0,1,x\n1,0,\n")
    assert "leaves out 1 row" in site.refused("labels", "load", "new", labels)


@pytest.mark.one_database
def test_tasks_share_one_file_and_rescaled_scores_share_an_overall_score(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=COLUMNS)))
    site.ok("labels", "load", "toy", site.write("solution.csv", GOLD))
    ada, sent = site.user("ada"), "rating;TOXIC;id\n2;1;0\n4;0;1\n4;1;2\n2;1;3\n"
    for name in ("submission.csv", "toxic_run.csv"):
        entry = ada.submit("toy", {name: sent}, public=True)
        scores = [each["score"]["value"] for each in entry["tasks"].values()]
        assert (scores, entry["overall"]["value"], entry["warnings"]) == ([50, 75], 62.5, [])
    assert entry["tasks"]["stars"]["metrics"]["mae"]["value"] == 1
    assert "rescaled" in ada.pages.text("/benchmarks/toy/about")
    assert list(ada.submit("toy", {"run.csv": "id,toxic\n0,1\n1,1\n2,1\n3,1"})["tasks"]) == [
        "toxic"
    ]

    beside_the_gold = GOLD.replace("\n", ",1,1\n").replace("g,1,1", "g,toxic_pred,rating_pred")
    refusal = ada.upload("toy", {"submission.csv": beside_the_gold}).json()["problems"][0]
    assert "only the ids and the columns toxic and Rating" in refusal["message"]

    spec, gold = site.folder / "toy.toml", site.folder / "solution.csv"
    found = goldboard.compare(
        spec, site.write("a/run.csv", sent), site.write("b/run.csv", GOLD), gold
    )
    assert (found.tasks["stars"].difference.value, found.overall.b) == (-25, 100)
    with site.serve() as server, goldboard.Client(server.url, ada.token) as client:
        entry = client.submit("toy", site.folder / "a", name="From a folder")
    assert (entry.overall.value, len(entry.files)) == (62.5, 1)


def test_a_draft_makes_a_task_of_each_column_if_asked(tmp_path):
    rows = (f"{n},{n / 8},{(n * 3) % 20 / 4}" for n in range(20))
    (gold := tmp_path / "emotions.csv").write_text("\n".join(["id,Valence,Arousal", *rows]))
    draft = draft_benchmark([gold], "emotions", {"emotions.label_column": "all"})
    second_rows = [(row.task, row.label) for row in draft.first_rows if row.id == "1"]
    assert second_rows == [("valence", "0.125"), ("arousal", "0.75")]
