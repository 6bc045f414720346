"""A scorer that misbehaves fails alone, with a clear message, while the site answers."""

import json
from textwrap import dedent

import psutil
import pytest

from goldboard.core.errors import ScoringFailed
from goldboard.core.settings import MIB, Settings
from goldboard.kinds.program.task import Program
from goldboard.scorers.session import ScorerSession
from tests.support import scorers, toy
from tests.support.scorers import METADATA, SECRET, ended, needs_sandbox, scoring

pytestmark = needs_sandbox

SMALL = {
    "GOLDBOARD_MAX_SCORER_DISK_BYTES": str(20 * MIB),
    "GOLDBOARD_MAX_SCORER_MEMORY_BYTES": str(2000 * MIB),
}
MISDEEDS = {
    "read": ("open({private!r})", "stopped with FileNotFoundError"),
    "call": ("import urllib.request as u; u.urlopen({url!r}, timeout=5)", "stopped with URLError"),
    "write": ("open('/usr/lib/mine', 'w')", "stopped with OSError"),
    "fork": ("import os\nwhile True:\n try: os.fork()\n except OSError: pass", "128 processes"),
    "fill": (
        "for n in range(10**6): open(f'/tmp/{{n}}', 'wb').write(bytes(2**20)).real",
        "20 MiB of disk",
    ),
    "grow": ("kept = bytearray(3 * 2**30)", "2,000 MiB of memory"),
    "loop": ("while True: pass", "time limit of 4 seconds"),
    "print": ("while True: print('x' * 2**20)", "64 MiB of output"),
    "link": (
        "import os; os.symlink('/app/input/ref/truth.txt', '/app/output/scores.json')",
        "a link",
    ),
}


def run(script, upload=None, reference=None, metadata=METADATA, **keys):
    task = Program(
        name="files", kind="program", program="scorer", metrics=("a", "b"), ranked_by=("a",), **keys
    )
    files = {"metadata": metadata.encode(), "score.py": dedent(script).encode()}
    with ScorerSession({"scorer": files}, Settings()) as session:
        scores = session.run_program(task, reference or {}, upload or {})
    return scores, session.runs[0]


@pytest.mark.one_database
@pytest.mark.slow
def test_each_misdeed_fails_alone_while_the_site_answers(site):
    site.env |= SMALL
    script = "import sys\nexec(open('/app/input/res/deed.txt').read())\n" + scoring({"accuracy": 1})
    source = toy.source(tasks=scorers.program_task("timeout_seconds = 4"))
    site.ok(
        "benchmark", "add", site.write("toy.zip", scorers.with_program(source, script)["toy.zip"])
    )
    site.ok("labels", "load", "toy", site.write_folder("gold", scorers.TRUTH))
    with site.serve() as server:
        ada = site.user("ada").on(server)
        places = {"private": str(site.folder / "data/goldboard.db"), "url": f"{server.url}/healthz"}
        for name, (deed, words) in MISDEEDS.items():
            reply = ada.upload("toy", {"deed.txt": deed.format(**places)}, name=name)
            if reply.status_code == 202:
                ended(ada, reply.json()["id"])
            entry = ada.get("/submissions")[0]
            assert (entry["name"], entry["state"]) == (name, "failed")
            assert words in entry["failure"]
            assert SECRET not in reply.text
            assert server.client.get("/benchmarks/toy").status_code == 200
        assert ada.submit("toy", {"deed.txt": "pass"})["overall"]["value"] == 1
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert [each for each in family if each.name() == "bwrap"] == []


def test_a_scorer_sees_nothing_of_the_site(monkeypatch):
    monkeypatch.setenv("GOLDBOARD_DATABASE_URL", f"postgresql://{SECRET}@db/site")
    _, seen = run(
        """
        import glob, json, os, socket
        others = ""
        for path in glob.glob("/proc/[0-9]*/environ"):
            try: others += open(path).read()
            except OSError: pass
        print(json.dumps({
            "variables": str(os.environ) + others,
            "processes": len(glob.glob("/proc/[0-9]*")),
            "top": sorted(os.listdir("/")),
            "links": [name for _, name in socket.if_nameindex()],
            "cwd": os.getcwd(),
        }))
        open("mine", "w").close()
        open("/app/output/scores.txt", "w").write("a: 1")
        """
    )
    facts = json.loads(seen.log)
    assert SECRET not in facts["variables"]
    assert (facts["processes"], facts["cwd"]) == (3, "/app/program")
    assert not {"var", "srv", "run", "mnt", "sys"} & set(facts["top"])
    assert "eth0" not in facts["links"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("scores.json", '{"a": 0.5, "b": "7", "c": 1}', {"a": 0.5, "b": 7}),
        ("scores.json", '{"a": 2, "b": NaN}', {"a": 2}),
        ("scores.txt", "A title\r\na: 0.25\r\nb:1e-3\r\nwhen: 12:30", {"a": 0.25, "b": 0.001}),
        ("scores.txt", '{"a": 0.5, "b": 1e-3}', {"a": 0.5, "b": 0.001}),
        ("scores.txt", "a: 0.9\nrare class:\n  a: 0.1\n  b: 2\n", {"a": 0.9, "b": 2}),
    ],
)
def test_scores_are_read_from_either_file(name, text, expected):
    assert run(f"open('/app/output/{name}', 'w').write({text!r})")[0] == expected


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("pass", "wrote neither scores.json nor scores.txt"),
        (scoring({"b": 1}), "no finite score for a"),
        (scoring({"a": float("inf")}), "no finite score for a"),
        (scoring({"a": 1}) + "raise SystemExit(3)", "stopped with an error"),
        (f"raise KeyError('{SECRET}')", "stopped with KeyError"),
        ("open('/app/input/res/answer.txt')", '"answer.txt", which is missing from the upload'),
        (
            "import pycocotools",
            "needs the module pycocotools. An organiser must add it to the task's `packages`",
        ),
        ("print 'scores'", "Python 2"),
    ],
)
def test_a_failure_is_named_without_what_was_printed(script, words):
    with pytest.raises(ScoringFailed, match=words) as failure:
        run(script)
    assert SECRET not in str(failure.value)


@pytest.mark.parametrize(
    ("upload", "reference", "expected"),
    [
        ({"run/a.txt": b"", "run/metadata": b"command: false"}, {"t": b""}, ["a.txt", "metadata"]),
        ({"en/a.txt": b""}, {"en/a.txt": b""}, ["en"]),
    ],
)
def test_a_lone_folder_is_dropped_unless_the_reference_has_it_too(upload, reference, expected):
    script = "import os, sys; print(sorted(os.listdir(sys.argv[1])))\n" + scoring({"a": 1})
    _, seen = run(script, upload, reference, "command: python3 score.py $predictions")
    assert seen.log.strip() == str(expected)


@pytest.mark.one_database
def test_without_a_sandbox_no_scorer_is_taken_or_run(site, tmp_path):
    organiser = scorers.host_program(site)
    site.open.close()
    site.env["PATH"] = str(tmp_path)
    with site.serve() as server:
        again = toy.source(tasks=scorers.program_task()).replace('"toy"', '"other"')
        refused = organiser.on(server).send("POST", "/benchmarks", scorers.with_program(again))
        assert refused.status_code == 422
        assert "must install bubblewrap" in refused.text
        failed = organiser.on(server).upload("toy", scorers.answers(4))
        assert (failed.status_code, "needs a sandbox" in failed.text) == (422, True)
