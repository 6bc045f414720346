"""From the real data to a place on the board, for both presets."""

import pytest

from goldboard.spec.file import PRESETS, load_spec
from tests.client import downloads
from tests.client.commands import as_json, ok
from tests.support.real_data import DATA, needs_real_data

pytestmark = [needs_real_data, pytest.mark.slow, pytest.mark.one_database]

MODELS = ("majority", "tfidf")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baselines")
    for slug, lay_out in (("glue", downloads.glue), ("superglue", downloads.superglue)):
        lay_out(folder / slug)
        for model in MODELS:
            output = ("--output", folder / f"{slug}-{model}.zip")
            ok("baseline", slug, folder / slug, *output, "--model", model, "--split", "dev")
    return folder


@pytest.mark.parametrize("slug", PRESETS)
def test_both_baselines_are_scored_on_every_task(live, folder, slug):
    live.site.ok("benchmark", "add", slug)
    diagnostics = [DATA / "glue-test/AX.tsv"] if slug == "glue" else []
    live.site.ok("labels", "load", slug, folder / slug, *diagnostics)
    me = live.entrant()
    majority, tfidf = (
        as_json("submit", slug, folder / f"{slug}-{model}.zip", "--name", model, "--public", **me)
        for model in MODELS
    )

    def gain(task):
        return tfidf["tasks"][task]["score"]["value"] - majority["tasks"][task]["score"]["value"]

    assert list(majority["tasks"]) == list(tfidf["tasks"]) == list(load_spec(slug).tasks_by_name)
    least = (
        {"SST-2": 0, "QNLI": 10, "STS-B": 50} if slug == "glue" else {"MultiRC": 10, "ReCoRD": 0}
    )
    for task, points in least.items():
        assert gain(task) > points, task
    assert [row["name"] for row in as_json("board", slug, **me)["rows"]] == ["tfidf"]


@pytest.mark.parametrize(
    ("slug", "tasks"), [("glue", "MRPC AX"), ("superglue", "CB COPA WSC AX-b AX-g")]
)
def test_the_official_unlabelled_test_files_are_answered(folder, slug, tasks):
    output = folder / "test.zip"
    notes = ok("baseline", slug, folder / slug, "--output", output, "--model", "majority").err
    files = (path for path in (DATA / f"{slug}-test").iterdir() if path.stem in tasks.split())
    scores = as_json("score", slug, output, *(f"--labels={path}" for path in files))
    assert list(scores["tasks"]) == tasks.split()
    assert "Skipped RTE: there is no test file." in notes
