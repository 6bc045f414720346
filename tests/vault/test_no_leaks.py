"""Marker strings as gold answers: they may turn up in a backup, and nowhere else."""

import io
import zipfile

import pytest

from tests.support import toy
from tests.support.organising import waiting_fix
from tests.support.plugins import install_metrics
from tests.support.routes import every_route, filled_in

pytestmark = pytest.mark.one_database

MARKER = "goldmarker"
TASK = '[[tasks]]\nname = "cloze"\nkind = "text"\nmetrics = ["token_f1", "touchy"]'
PLUGIN = """
import warnings

def touchy(gold, predicted):
    if "explode" in predicted:
        raise ValueError(f"cannot compare {gold.tolist()}")
    if "grumble" in predicted:
        warnings.warn(f"odd labels {gold.tolist()}")
    return 0.5
"""


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return b"".join(archive.read(name) for name in archive.namelist())


@pytest.mark.slow
def test_no_gold_answer_is_in_any_response_log_export_or_archive(site):
    install_metrics(site, PLUGIN, "touchy")
    site.env["GOLDBOARD_METRICS_TOKEN"] = "metrics"
    site.ok("user", "add", "admin", "--admin")
    owner, admin = site.user("owner"), site.person("admin", "--organiser")
    seen = []

    def run(*arguments):
        process = site.start(*arguments)
        seen.extend(process.communicate())
        assert process.returncode == 0, seen[-1]

    def labels(suffix):
        return {"cloze.tsv": toy.table([f"{MARKER}{row}{suffix}" for row in range(40)], "label")}

    def load(suffix):
        run("labels", "load", "toy", site.write_folder("gold", labels(suffix)), "--yes")

    run(
        "benchmark",
        "add",
        site.write("toy.toml", toy.source(phase="holdout_share = 0.5", tasks=TASK)),
    )
    load("")
    with site.serve() as server:
        owner, admin = owner.on(server), admin.on(server)
        replies = [
            owner.upload("toy", {"cloze.tsv": toy.table(answers)}, route, public=True)
            for answers in (["guess"] * 40, ["grumble"] * 40, ["explode"] * 40, ["short"] * 39)
            for route in ("submissions", "check")
        ]
        assert [reply.status_code for reply in replies] == [201, 200, 201, 200, 500, 200, 422, 422]
        assert replies[4].json()["code"] == "grading_failed"
        assert len(owner.get("/submissions")) == 2
        exploding = {"cloze.tsv": toy.table(["explode"] * 40)}
        replies.append(owner.pages.post("/benchmarks/toy/submit", exploding, name="By the form"))

        load(" fixed")
        fixes = [
            admin.send("POST", "/benchmarks/toy/labels", labels(" twice")),
            admin.send("POST", "/benchmarks/toy/labels", labels(" twice"), confirm="true"),
            admin.send("POST", "/benchmarks/toy/labels/restore", task="cloze", revision=1),
            admin.send("POST", "/benchmarks/toy/files", labels(" twice")),
            admin.pages.post("/organise/toy/labels", labels(" in the form")),
        ]
        assert [reply.status_code for reply in fixes] == [409, 200, 409, 422, 200]
        replies += [*fixes, admin.pages.get(waiting_fix(admin, labels(" in the form")))]
        closed = toy.source(phase=f"holdout_share = 0.5\ncloses = {toy.in_days(0)}", tasks=TASK)
        run("benchmark", "update", "toy", site.write("toy.toml", closed))
        run("phase", "reveal", "toy", "--yes")
        for method, pattern in every_route(site.client.app):
            path = filled_in(pattern, slug="toy", id=replies[0].json()["id"])
            if method == "GET":
                replies.append(admin.pages.request("GET", path, headers=admin.headers))
        replies.append(server.client.get("/metrics", headers={"Authorization": "Bearer metrics"}))
        seen.append(unzipped(owner.request("GET", "/benchmarks/toy/sample.zip").content))
    run("export", "toy", "--uploads", site.folder / "uploads.zip")
    run("archive", site.folder / "archive")
    run("audit")

    seen += [reply.content + str(reply.headers).encode() for reply in replies]
    seen += [path.read_bytes() for path in (site.folder / "archive").rglob("*") if path.is_file()]
    seen += [unzipped((site.folder / "uploads.zip").read_bytes()), server.log.encode()]
    assert "Grading cloze failed: ValueError at extra_metrics.py:6 in touchy" in server.log
    assert [each for each in seen if MARKER.encode() in each] == []
