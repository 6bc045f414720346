"""The report on many teams' GLUE finals, as a command."""

import os
import subprocess
import time

import numpy as np

from tests.speed.inputs import host, source
from tests.speed.measuring import report
from tests.support import toy
from tests.support.files import zipped
from tests.support.real_data import DATA


def many_teams(new_site):
    (small, small_mb), (large, large_mb) = (_report_on(new_site(), teams) for teams in (100, 1000))
    report("The report on 100 teams' GLUE finals ÷ 60 s", small / 60, f"{small:.0f} s", at_most=1)
    report("Its memory ÷ 1,000 MB", small_mb / 1000, f"{small_mb:,.0f} MB", at_most=1)
    report("Its time at 1,000 teams ÷ that at 100", large / small, f"{large:.0f} s", at_most=15)
    report("The same for its memory", large_mb / small_mb, f"{large_mb:,.0f} MB", at_most=15)


def _report_on(site, teams):
    host(site, "glue", phase=f"closes = {toy.in_days(1)}")
    with site.serve() as server:
        for number, content in enumerate(_submissions(teams)):
            person = site.user(f"Team {number}").on(server)
            person.submit("glue", {"glue.zip": content}, name=f"System {number}", public=True)
    closed = site.write("glue.toml", source("glue", f"closes = {toy.in_days(0)}"))
    site.ok("benchmark", "update", "glue", closed)
    site.ok("phase", "reveal", "glue", "--yes")
    started = time.perf_counter()
    command = site.start(
        "report", "glue", "--output", site.folder / "report", stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(command.pid, 0)
    assert status == 0, command.stderr.read()
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def _submissions(teams):
    """Yield zips that give another row's label on some rows, more often on the hard ones."""
    random, tables = np.random.default_rng(0), {}
    for path in sorted((DATA / "glue-test").iterdir()):
        header, *rows = (line.split("\t") for line in path.read_text().splitlines())
        column = next(at for at, name in enumerate(header) if name.lower() in ("label", "score"))
        ids, labels = (np.array([row[at] for row in rows], "S") for at in (0, column))
        tables[path.name] = np.char.add(ids, b"\t"), labels, random.beta(0.5, 1.5, len(rows))
    for _ in range(teams):
        weakness, files = random.uniform(0.5, 1.5), {}
        for name, (starts, labels, hardness) in tables.items():
            is_guess = random.random(len(labels)) < weakness * hardness
            lines = np.char.add(starts, np.where(is_guess, random.permutation(labels), labels))
            files[name] = b"\n".join([b"index\tprediction", *lines.tolist()])
        yield zipped(files)
