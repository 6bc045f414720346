import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from goldboard.client.reports import system_names
from tests.support import subtasks
from tests.support.files import write
from tests.support.real_data import DATA, needs_real_data
from tests.support.site import run_command

NAME = "=A & $b_1$ <i>"


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


@needs_real_data
def test_on_w_nut_the_first_two_share_a_cluster_and_none_is_flagged(tmp_path):
    folder = DATA / "benchmarks/wnut17"
    runs = sorted(DATA.glob("*benchmarks/wnut17/systems/*"))
    (copy := tmp_path / f"{NAME}.txt").write_bytes((folder / "systems/drexel_cci").read_bytes())
    runs[runs.index(folder / "systems/drexel_cci")] = copy
    out = write(tmp_path / "out", {"notes.txt": "Mine"})
    arguments = [folder / "benchmark.toml", "--runs", *runs, "--labels", folder / "gold"]
    outcome = run_command({}, "report", *arguments, "--baseline", NAME, "--json", "--output", out)

    found = json.loads(outcome.out)
    # The published order and scores.
    first, second, *_, last = found["systems"]
    assert (first["name"], second["name"], last["name"]) == ("uh_ritual", "spinningbytes", NAME)
    assert (round(first["score"], 2), round(second["score"], 2)) == (41.86, 40.78)
    assert first["cluster"] == second["cluster"] < last["cluster"]
    assert found["similar"] == []

    assert rows_of(out / "standings.csv")[-1][:2] == ["7", f"'{NAME} (baseline)"]
    line = r"\midrule" + "\n" + r"7 & =A \& \$b\_1\$ \textless{}i\textgreater{} (baseline)"
    assert line in (out / "standings.tex").read_text()
    assert "<i>" not in (out / "report.html").read_text()
    assert "7. =A & $b_1$" in "".join(ElementTree.parse(out / "standings.svg").getroot().itertext())
    names = {each.name for each in out.iterdir()}
    for ending, twin in ((".svg", ".pdf"), (".tex", ".csv")):
        own = {each.removesuffix(ending) for each in names if each.endswith(ending)} - {"methods"}
        assert len(own) > 3
        assert {each + twin for each in own} <= names
    assert "notes.txt" in names


def test_tasks_that_are_ranked_apart_each_get_their_own_standings(tmp_path):
    gold = {"A.tsv": subtasks.labels(subtasks.toy.LABELS[:40], False)}
    gold["size.tsv"] = subtasks.labels(range(40), False)
    runs = {
        "good": subtasks.files(A=1, size=3),
        "bad": subtasks.files(A=20, size=1),
        "A": subtasks.files(A=2),
    }
    paths = [write(tmp_path / name, files) for name, files in runs.items()]
    spec = write(tmp_path, {"toy.toml": subtasks.source()}) / "toy.toml"
    arguments = ["report", spec, "--runs", *paths, "--labels", write(tmp_path / "gold", gold)]

    systems = json.loads(run_command({}, *arguments, "--json").out)["systems"]

    assert [(x["task"], x["name"], x["score"], x["cluster"]) for x in systems] == [
        ("A", "good", 97.5, 1),
        ("A", "A", 95, 1),
        ("A", "bad", 50, 2),
        ("size", "bad", 1, 1),
        ("size", "good", 3, 2),
    ]
    assert "is a file" in run_command({}, *arguments, "--output", spec).err
    assert 'No system is called "worst"' in run_command({}, *arguments, "--baseline", "worst").err


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("x/a.tsv y/gpt-3.5 b.jsonl.gz", "a gpt-3.5 b"),
        ("a/out.tsv b/out.tsv", "a b"),
        ("r/a/out.tsv r/a/new.tsv r/b/out.tsv", "a/out.tsv a/new.tsv b/out.tsv"),
    ],
)
def test_a_system_is_named_for_as_little_of_its_path_as_tells_it_apart(paths, names):
    assert system_names(list(map(Path, paths.split()))) == names.split()
