"""Two real benchmarks that need scorers of their own get their published scores."""

import csv

import pytest

from tests.support import scorers, toy
from tests.support.files import zipped
from tests.support.real_data import DATA, needs_real_data
from tests.support.scorers import ended, needs_sandbox

pytestmark = [needs_sandbox, needs_real_data, pytest.mark.one_database, pytest.mark.slow]

FOLDER = DATA / "new-benchmarks"
MORPHEMES = """
def morpheme_f1(sums):
    right, wanted, sent = sums
    return 2 * right / (wanted + sent)

def longest_common(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        above, row = row, [0]
        for at, y in enumerate(b):
            row.append(above[at] + 1 if x == y else max(above[at + 1], row[at]))
    return row[-1]

def count(gold, predicted):
    for pair in zip(gold, predicted):
        wanted, sent = (str(each).replace("@@", "").split(" ") for each in pair)
        yield longest_common(wanted, sent), len(wanted), len(sent)

morpheme_f1.row_statistics = count
"""


def published(benchmark):
    with (FOLDER / "expected-own-scorer.tsv").open() as file:
        return [
            row for row in csv.DictReader(file, delimiter="\t") if row["benchmark"] == benchmark
        ]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def scored(person, benchmark, system, **fields):
    reply = person.upload(
        "toy", {system: (FOLDER / benchmark / "systems" / system).read_bytes()}, **fields
    )
    assert reply.status_code in (201, 202), reply.text
    return ended(person, reply.json()["id"])


def test_sigmorphon_by_a_file_of_metrics(site):
    task = '[[tasks]]\nname = "ces"\nkind = "custom"\nprogram = "morphemes.py"\n'
    task += 'metrics = ["morpheme_f1"]'
    source = toy.source(tasks=task, top="decimals = 2", phase="")
    files = {"toy.zip": zipped({"benchmark.toml": source, "morphemes.py": MORPHEMES})}
    organiser = scorers.host(site, files, files_in(FOLDER / "sigmorphon22/gold"))
    entries = {}
    for row in published("sigmorphon22"):
        entry = scored(organiser, "sigmorphon22", row["system"])
        figure = entries[entry["id"]] = entry["overall"]
        assert figure["low"] < figure["value"] == float(row["value"]) < figure["high"]
    assert len(entries) == 7

    halved = toy.source(tasks=task, top="decimals = 2", phase="holdout_share = 0.5")
    site.ok("benchmark", "update", "toy", site.write("toy.toml", halved), "--yes")
    for entry_id, whole in entries.items():
        live = organiser.get(f"/submissions/{entry_id}")["overall"]
        assert live["high"] - live["low"] > whole["high"] - whole["low"]
        assert live["value"] == pytest.approx(whole["value"], abs=3)


def test_coco_by_a_program_on_pycocotools(site):
    files = scorers.with_program(toy.source(tasks=scorers.DETECTION_TASK), scorers.DETECTION)
    organiser = scorers.host(site, files, files_in(FOLDER / "coco100/gold"))
    rows = published("coco100")
    entries = {each: scored(organiser, "coco100", each) for each in {row["system"] for row in rows}}
    for row in rows:
        found = entries[row["system"]]["tasks"]["files"]["metrics"][row["metric"]]["value"]
        assert found == pytest.approx(float(row["value"]), abs=float(row["tolerance"]))
    assert len(rows) == 6
