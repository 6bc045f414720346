"""score --runs."""

import csv

import pytest

from tests.client.commands import as_json, ok, refused, run
from tests.client.conftest import SECOND_TASK
from tests.support import toy
from tests.support.files import write

COMMAND = "score", "toy.toml", "--labels", "gold", "--runs"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"toy.toml": toy.source(tasks=toy.TASK + SECOND_TASK.replace("second", "a_b"))}
    for task, scores in (("answer", (70, 80, 90)), ("a_b", (60, 60, 66))):
        files[f"gold/{task}.tsv"] = toy.table(toy.LABELS, "label")
        for name, right in zip("abc", scores, strict=True):
            files[f"{name}/{task}.tsv"] = toy.table(toy.answers(right))
    return write(tmp_path, files)


def test_the_mean_and_the_samples_deviation_in_each_form():
    assert [line.split() for line in ok(*COMMAND, *"abc").out.splitlines()] == [
        ["Task", "Metric", "Mean", "SD", "Min", "Max", "Runs"],
        ["answer", "accuracy", "80.00", "10.00", "70.00", "90.00", "3"],
        ["a_b", "accuracy", "62.00", "3.46", "60.00", "66.00", "3"],
        ["Overall", "score", "71.00", "6.56", "65.00", "78.00", "3"],
    ]
    overall = list(csv.DictReader(ok(*COMMAND, *"abc", "--csv").out.splitlines()))[-1]
    assert float(overall["sd"]) == pytest.approx(43**0.5)
    assert as_json(*COMMAND, *"abc")["overall"]["values"] == pytest.approx([65, 70, 78])
    latex = ok(*COMMAND, *"abc", "--latex").out
    assert r" & Overall & answer & a\_b \\" in latex
    assert r"71.0$_{\pm 6.6}$ & 80.0$_{\pm 10.0}$ & 62.0$_{\pm 3.5}$ \\" in latex


def test_a_run_that_lacks_a_task_counts_for_nothing_there_and_is_named(folder):
    (folder / "c/a_b.tsv").unlink()
    found = as_json(*COMMAND, *"abc")
    assert (found["overall"], found["tasks"]["a_b"]["score"]["values"]) == (None, [60, 60])
    latex = ok(*COMMAND, *"abc", "--latex")
    assert "The mean of a_b is without c" in latex.err
    assert r"over 3 runs. a\_b has 2." in latex.out


def test_a_repeated_or_faulty_run_is_named(folder):
    assert run(*COMMAND, *"aa").code == 2
    write(folder, {f"copy/{each.name}": each.read_text() for each in folder.glob("a/*")})
    assert "a and copy have the same predictions" in ok(*COMMAND, "a", "copy").err
    write(folder, {"b/answer.tsv": toy.table(["maybe"] * 100)})
    assert refused(*COMMAND, *"ab").startswith("b: This run cannot be scored")
