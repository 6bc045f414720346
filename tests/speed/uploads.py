"""One upload against the usual script, and ten times the rows."""

import io
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd

from tests.speed import inputs, usual_scorer
from tests.speed.measuring import memory_mb, ms, report, seconds, upload, upload_seconds
from tests.support import toy
from tests.support.real_data import DATA, submission_files
from tests.support.server import environment
from tests.support.site import Person

ROUNDS, LOADED_ROUNDS = 5, 31
TEXT_ID_ROWS = 400_000


def against_a_loaded_script(site):
    """The script has its imports done and its labels in memory, as the server has."""
    inputs.host(site, "glue")
    labels, content = usual_scorer.load_labels(DATA / "glue-test"), inputs.glue_zip()
    gold, table = inputs.with_text_ids(TEXT_ID_ROWS)
    site.ok("benchmark", "add", site.write("toy.toml", toy.source()))
    site.ok("labels", "load", "toy", site.write("answer.csv", gold))
    frame = pd.read_csv(io.BytesIO(gold))
    with site.serve() as server:
        person = site.user("entrant").on(server)
        _report_loaded(
            "GLUE: the usual script, loaded ÷ an upload",
            lambda: upload(person, "glue", content),
            lambda: usual_scorer.overall("glue", labels, io.BytesIO(content)),
            target=2,
        )
        _report_loaded(
            f"{TEXT_ID_ROWS:,} text ids: pandas, loaded ÷ an upload",
            lambda: person.submit("toy", {"answer.csv": table}),
            lambda: usual_scorer.accuracy(frame, io.BytesIO(table)),
            target=1.5,
        )


def two_at_once(site):
    inputs.host(site, "glue")
    content = inputs.glue_zip()
    with site.serve() as server, ThreadPoolExecutor(2) as threads:
        people = [site.user(name).on(server) for name in "ab"]

        def both(run):
            return seconds(lambda: list(run(lambda each: upload(each, "glue", content), people)))

        both(threads.map)  # which starts the second process
        turns = [(both(map), both(threads.map)) for _ in range(LOADED_ROUNDS)]
    in_turn, at_once = (median(each) for each in zip(*turns, strict=True))
    work = "Two GLUE uploads: one after the other ÷ at once"
    report(work, in_turn / at_once, f"{ms(in_turn)} against {ms(at_once)}", at_least=1.5)


def against_another_release(new_site):
    """Compare with the `goldboard` command that GOLDBOARD_TEST_OTHER_RELEASE names, if any."""
    if not (command := os.environ.get("GOLDBOARD_TEST_OTHER_RELEASE")):
        return
    ours, theirs = new_site(), new_site()
    contents = {
        "glue": inputs.glue_zip(),
        "superglue": submission_files("superglue/Prefix_MNLI.zip")[0][1],
    }

    def run(*arguments):
        done = subprocess.run(
            [command, *arguments], env=environment(theirs.env), capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    for slug in contents:
        inputs.host(ours, slug)
        run("benchmark", "new", file := theirs.folder / f"{slug}.toml", "--from", slug)
        source = re.sub(r"(?m)^per_(day|30_days) = .*", r"per_\1 = 9999", file.read_text())
        run("benchmark", "add", theirs.write(file.name, source))
        run("labels", "load", slug, DATA / f"{slug}-test")
    run("user", "add", "entrant")
    with ours.serve() as own, theirs.serve(command=(command, "serve")) as other:
        token = run("token", "create", "entrant")
        people = ours.user("entrant").on(own), Person(theirs, "entrant", token).on(other)
        for slug, content in contents.items():
            sends = [partial(upload, each, slug, content) for each in people]
            assert len({send()["overall"]["value"] for send in sends}) == 1
            turns = [list(map(seconds, sends)) for _ in range(LOADED_ROUNDS)]
            now, then = (median(each) for each in zip(*turns, strict=True))
            work = f"An upload of {slug} ÷ the other release's"
            report(work, now / then, f"{ms(now)} against {ms(then)}", at_most=1)


def _report_loaded(work, send, script, target):
    assert round(script(), 1) == send()["overall"]["value"]
    turns = [(seconds(send), seconds(script)) for _ in range(LOADED_ROUNDS)]
    ours, theirs = (median(each) for each in zip(*turns, strict=True))
    report(work, theirs / ours, f"{ms(theirs)} against {ms(ours)}", at_least=target)


def against_the_usual_script(site):
    for preset in ("glue", "superglue"):
        inputs.host(site, preset)
    cases = [
        ("GLUE, LF", "glue", inputs.glue_zip(), 15),
        ("GLUE, CRLF", "glue", inputs.glue_zip(submission="glue/crlf"), 15),
        ("GLUE, shuffled", "glue", inputs.glue_zip(inputs.shuffled), 12),
        ("SuperGLUE", "superglue", submission_files("superglue/Prefix_MNLI.zip")[0][1], 15),
    ]
    with site.serve() as server:
        person = site.user("entrant").on(server)
        for name, slug, content, target in cases:
            ours, theirs = _in_turns(person, slug, content)
            detail = f"{ms(theirs)} against {ms(ours)}"
            work = f"{name}: the usual script in a fresh process ÷ an upload"
            report(work, theirs / ours, detail, at_least=target)


def _in_turns(person, slug, content):
    """So that both meet the same noise."""
    scorer = Path(__file__).with_name("usual_scorer.py")
    command = [
        sys.executable,
        scorer,
        slug,
        DATA / f"{slug}-test",
        person.site.write("p.zip", content),
    ]

    def run_script():
        return float(subprocess.run(command, capture_output=True, check=True).stdout)

    assert round(run_script(), 1) == upload(person, slug, content)["overall"]["value"]
    turns = [(upload_seconds(person, slug, content, 5), seconds(run_script)) for _ in range(ROUNDS)]
    return [median(each) for each in zip(*turns, strict=True)]


def ten_times_the_rows(new_site):
    (time_1, memory_1), (time_10, memory_10) = (_cost(new_site(), times) for times in (1, 10))
    report(
        "Ten times the rows: time",
        time_10 / time_1,
        f"{ms(time_10)} against {ms(time_1)}",
        at_most=12,
    )
    detail = f"{memory_10:.0f} MB against {memory_1:.0f} MB above the idle server"
    report("Ten times the rows: peak memory", memory_10 / memory_1, detail, at_most=10)


def _cost(site, times):
    tables = (DATA / "glue-test").iterdir()
    labels = {path.name: inputs.repeated(path.read_bytes(), times) for path in tables}
    inputs.host(site, "glue", site.write_folder("labels", labels))
    content = inputs.glue_zip(lambda table: inputs.repeated(table, times))
    with site.serve() as server:
        idle = memory_mb(server, "VmRSS")
        duration = upload_seconds(site.user("entrant").on(server), "glue", content, 9)
        return duration, memory_mb(server) - idle
