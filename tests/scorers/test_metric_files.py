"""A file of metrics keeps all that a built-in metric has."""

import pytest

import goldboard
from tests.support import scorers, toy
from tests.support.files import json_lines, zipped
from tests.support.organising import wait_for
from tests.support.scorers import needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.one_database]

METRICS = """
import numpy as np
print("started")

def by_sums(sums):
    return sums[0] / sums[1]

by_sums.row_statistics = lambda gold, predicted: ((a == b, 1) for a, b in zip(gold, predicted))
by_sums.title = "Share of sums"

def errors(gold, predicted):
    return np.mean(gold != predicted)

errors.higher_is_better, errors.scale = False, 100
"""
TASK = toy.TASK.replace('["accuracy"]', '["accuracy", "by_sums", "errors"]') + (
    'ranked_by = ["by_sums"]\nprogram = "mine.py"\ntags = ["half"]\nslices_before_reveal = true\n'
)


def gold(kept=toy.ROWS):
    rows = enumerate(toy.answers(kept))
    return {
        "answer.jsonl": json_lines(*({"id": n, "label": x, "half": f"h{n % 2}"} for n, x in rows))
    }


def packed(source, metrics=METRICS):
    return {"toy.zip": zipped({"toy/benchmark.toml": source, "toy/mine.py": metrics})}


def assert_agree(result):
    """All three metrics are accuracy, on the same resamples."""
    for part in (result, *result["slices"].values()):
        built_in, own, errors = part["metrics"].values()
        assert own == built_in
        assert built_in["low"] < built_in["value"] < built_in["high"]
        assert errors["high"] == pytest.approx(100 - built_in["low"], abs=0.11)
    assert len(result["slices"]) == 2


def test_intervals_slices_held_out_rows_fixes_and_the_paired_test_all_work(site):
    phase = f"holdout_share = 0.5\ncloses = {toy.in_days(1)}"
    organiser = scorers.host(site, packed(toy.source(phase=phase, tasks=TASK)), gold())
    ada = site.user("ada")
    first, second = (ada.submit("toy", toy.files(right), public=True) for right in (70, 40))
    assert_agree(first["tasks"]["answer"])
    assert organiser.get(f"/submissions/{first['id']}")["log"] == "started\n"
    assert "Share of sums" in ada.pages.text("/benchmarks/toy/about")
    assert "0.0100  A" in site.ok(
        "compare", "--entries", first["id"], second["id"], "--permutations", "99"
    )

    site.ok("labels", "load", "toy", site.write_folder("fix", gold(85)), "--yes")
    closed = toy.source(phase=phase.replace(phase.split()[-1], toy.in_days(0)), tasks=TASK)
    site.ok("benchmark", "update", "toy", site.write("toy.toml", closed), "--yes")
    site.ok("phase", "reveal", "toy", "--yes")
    final = ada.get(f"/submissions/{first['id']}")
    assert final["overall"]["value"] > first["overall"]["value"]
    assert_agree(final["holdout"]["tasks"]["answer"])


def test_a_host_adds_metrics_to_a_task_in_the_browser(site):
    toy.host(site)
    organiser, ada = site.organiser("toy"), site.user("ada")
    ada.submit("toy", toy.files(70), public=True)

    def send(metrics, text=METRICS):
        return organiser.pages.post(
            "/organise/toy/scorers", {"mine.py": text}, task="answer", metrics=metrics
        )

    assert "has no function" in send("absent").text
    assert "Did you mean" in send("errors", METRICS + "errors.titel = 'x'").text
    assert "SyntaxError" in send("errors", "def (").text
    assert "needs the module pandas" in send("errors", "import pandas").text
    change = send("errors").headers["location"]
    wait_for(organiser, change, "1 would change")
    organiser.pages.post(f"{change}/confirm")
    wait_for(ada, "/benchmarks/toy", "30.0")
    assert ada.get("/benchmarks/toy")["higher_is_better"] is False

    edited = site.ok("benchmark", "show", "toy", "--toml").replace('["errors"]', '["by_sums"]')
    site.ok("benchmark", "update", "toy", site.write("toy.toml", edited), "--yes")
    assert ada.board("toy")["rows"][0]["overall"]["value"] == 70


def test_a_prediction_is_checked_before_the_scorer_has_a_label(site):
    metrics = (
        METRICS
        + """
def check(prediction):
    if not isinstance(prediction, list):
        raise ValueError("Give a list.")

by_sums.check_prediction = check
"""
    )
    task = '[[tasks]]\nname = "lists"\nkind = "custom"\nprogram = "mine.py"\nmetrics = ["by_sums"]'

    def rows(*values):
        return {"lists.jsonl": json_lines(*({"id": n, "label": x} for n, x in enumerate(values)))}

    scorers.host(site, packed(toy.source(tasks=task), metrics), rows([1], [2, 3]))
    ada = site.user("ada")
    assert 'lists, id \\"1\\": Give a list.' in ada.upload("toy", rows([1], 5)).text
    assert ada.submit("toy", rows([1], [2]))["overall"]["value"] == 50


def test_the_same_file_scores_offline_without_a_sandbox(site, monkeypatch):
    monkeypatch.setattr("goldboard.scorers.session.sandbox_fault", lambda: "there is none")
    site.write("mine.py", METRICS)
    source, labels = (
        site.write("toy.toml", toy.source(tasks=TASK)),
        site.write_folder("gold", gold()),
    )
    result = goldboard.score(source, {"answer": toy.answers(70)}, labels)
    assert result.overall.value == pytest.approx(70)
    assert_agree(result.model_dump()["tasks"]["answer"])


@pytest.mark.parametrize("package", ["-e .", "x @ https://localhost/x.whl", "../x", "x.whl"])
def test_packages_are_names_alone(site, package):
    source = toy.source(tasks=f'{TASK}packages = ["{package}"]')
    assert "names with optional versions" in site.refused(
        "benchmark", "add", site.write("b.toml", source)
    )
