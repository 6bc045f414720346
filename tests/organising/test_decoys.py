"""One task's ids may be just the rows that have some class in another, as in SemEval's EDOS."""

import io
import zipfile
from random import Random

import pytest

import goldboard
from tests.support import toy

pytestmark = pytest.mark.one_database

DETAIL = toy.TASK.replace("answer", "detail").replace('"no", "yes"', '"mild", "harsh"')
POSITIVE = [row for row, label in enumerate(toy.LABELS) if label == "yes"]


def details(ids):
    return "id,label\n" + "".join(f"{row},{Random(row).choice(['mild', 'harsh'])}\n" for row in ids)


def host(site, more=""):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=toy.TASK + DETAIL + more)))
    return site.write("gold/answer.tsv", toy.table(toy.LABELS, "label"))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_load_warns_whichever_task_comes_second(site, order):
    files = host(site), site.write("gold/detail.csv", details(POSITIVE))
    first, second = (site.cli("labels", "load", "toy", files[at]).err for at in order)
    assert "give those labels" not in first
    assert 'The ids of detail are the rows of answer that are "yes"' in second
    assert 'ids_from = "answer"' in second


def test_the_update_that_adds_ids_from_takes_the_telling_ids_away(site):
    site.ok("labels", "load", "toy", host(site), site.write("detail.csv", details(POSITIVE)))
    cured = site.write("toy.toml", toy.source(tasks=f'{toy.TASK}{DETAIL}ids_from = "answer"'))
    site.ok("benchmark", "update", "toy", cured, "--yes")
    assert [task["open"] for task in site.visitor.get("/benchmarks/toy")["tasks"]] == [True, False]


def test_any_other_part_of_the_ids_is_no_cause_for_a_warning(site):
    host(site)
    site.write("gold/detail.csv", details(Random(0).sample(range(100), 50)))
    assert "give those labels" not in site.cli("labels", "load", "toy", site.folder / "gold").err


def test_with_ids_from_every_id_is_asked_for_and_only_the_own_are_scored(site):
    answer, detail = (
        host(site, 'ids_from = "answer"'),
        site.write("gold/detail.csv", details(POSITIVE)),
    )
    assert "Load those labels first" in site.refused("labels", "load", "toy", detail)
    loaded = site.cli("labels", "load", "toy", answer, detail)
    assert loaded.code == 0 and "give those labels" not in loaded.err

    sample = zipfile.ZipFile(
        io.BytesIO(site.visitor.request("GET", "/benchmarks/toy/sample.zip").content)
    )
    assert len(sample.read("detail.tsv").splitlines()) == 1 + toy.ROWS
    owner = site.user("owner")
    assert owner.upload("toy", {"detail.csv": details(POSITIVE)}, "check").status_code == 422
    whole = site.write("sent/detail.csv", details(range(toy.ROWS)))
    entry = owner.submit("toy", {"detail.csv": whole.read_bytes()})
    offline = goldboard.score(site.folder / "toy.toml", whole, site.folder / "gold")
    assert entry["tasks"]["detail"]["score"]["value"] == offline.tasks["detail"].score.value == 100
