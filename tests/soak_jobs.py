"""Kills workers and servers during rescorings: `python -m tests.soak_jobs [SECONDS]`.

Three workers and two servers share one Postgres. Every confirmed fix must be applied exactly once.
"""

import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx2
from sqlalchemy import select

from goldboard.db.organiser_tables import Job
from tests.support import toy
from tests.support.plugins import install_metrics
from tests.support.postgres import Postgres
from tests.support.server import wait_until
from tests.support.site import Site

BENCHMARKS, WORKERS, SERVERS, ENTRIES = 4, 3, 2, 10
SECONDS_BETWEEN_KILLS = 8
# Slow, so that most kills of a worker meet a job.
SLOW = """
import time

def slow(sums):
    return sums[0] / sums[1]

def _statistics(gold, predicted):
    time.sleep(0.2)
    return [(label == answer, 1) for label, answer in zip(gold, predicted)]

slow.row_statistics = _statistics
"""


def soak(site, duration):
    site.ok("user", "add", "olga", "--admin")
    site.env["GOLDBOARD_JOBS"] = "0"
    install_metrics(site, SLOW, "slow")
    olga, chance = site.person("olga", "--organiser"), random.Random(0)
    servers = [site.serve().__enter__() for _ in range(SERVERS)]
    workers = [site.start("worker", stderr=subprocess.DEVNULL) for _ in range(WORKERS)]
    slugs = [f"toy-{number}" for number in range(BENCHMARKS)]

    def anywhere(request):
        while True:
            with suppress(httpx2.TransportError):
                return request(olga.on(random.choice(servers)))
            time.sleep(0.2)

    def revision_of(slug):
        return anywhere(lambda p: p.get(f"/benchmarks/{slug}"))["tasks"][0]["labels_revision"]

    def fix_over_and_over(slug):
        """Return how long each fix took."""
        waits = []
        while time.monotonic() < ends_at:
            kept, started = 81 + len(waits) % 2, time.monotonic()
            fix = "POST", f"/benchmarks/{slug}/labels", toy.gold(kept)
            anywhere(lambda person, fix=fix: person.send(*fix, confirm="true"))
            while revision_of(slug) == len(waits) + 1:
                assert time.monotonic() < started + 300, "a fix is stuck"
                time.sleep(0.5)
            waits.append(time.monotonic() - started)
            board = anywhere(lambda person: person.board(slug, entries="all"))
            assert [row["overall"]["value"] for row in board["rows"]] == [180 - kept] * ENTRIES
            assert revision_of(slug) == len(waits) + 1
        return waits

    try:
        for slug in slugs:
            source = toy.source(tasks=toy.TASK.replace("accuracy", "slow"))
            person = olga.on(servers[0])
            person.send("POST", "/benchmarks", {"f.toml": source.replace('"toy"', f'"{slug}"')})
            person.send("POST", f"/benchmarks/{slug}/labels", toy.gold())
            for _ in range(ENTRIES):
                person.submit(slug, toy.files(80), public=True)
        ends_at, kills = time.monotonic() + duration, {"workers": 0, "servers": 0}
        with ThreadPoolExecutor(BENCHMARKS) as threads:
            fixing = threads.map(fix_over_and_over, slugs)
            while time.sleep(SECONDS_BETWEEN_KILLS) or time.monotonic() < ends_at:
                if (at := chance.randrange(WORKERS + SERVERS)) < WORKERS:
                    workers[at].kill()
                    workers[at] = site.start("worker", stderr=subprocess.DEVNULL)
                else:
                    servers[at - WORKERS].process.kill()
                    servers[at - WORKERS] = site.serve().__enter__()
                kills["workers" if at < WORKERS else "servers"] += 1
            waits = dict(zip(slugs, fixing, strict=True))
        starts = wait_until(lambda: _starts_once_all_are_done(site), "the last jobs")
        assert [revision_of(slug) for slug in slugs] == [len(waits[slug]) + 1 for slug in slugs]
    finally:
        for process in (*workers, *(each.process for each in servers)):
            process.kill()
    every = [wait for each in waits.values() for wait in each]
    print(
        f"{kills['workers']} kills of workers and {kills['servers']} of servers. {len(every)} "
        f"fixes, each applied once; {sum(each > 1 for each in starts)} were taken up again. "
        f"The longest took {max(every):.0f} s, after up to {max(starts)} starts."
    )


def _starts_once_all_are_done(site):
    with site.database() as database, database.read() as session:
        jobs = session.execute(select(Job.state, Job.starts)).all()
    return all(state == "done" for state, _ in jobs) and [starts for _, starts in jobs]


if __name__ == "__main__":
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:
        soak(Site(Path(folder), postgres.url("postgres")), int((sys.argv[1:] or [300])[0]))
