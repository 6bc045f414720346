"""What an organiser's largest acts cost the server, and those who use it meanwhile."""

import hashlib
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from tests.speed import inputs
from tests.speed.copies import add_copies
from tests.speed.measuring import memory_mb, ms, report, seconds, upload, upload_seconds
from tests.support.server import wait_until
from tests.support.site import API

FILE_MB, MEMORY_MB, ENTRIES = 1000, 100, 10_000


def large_file(site, database_name):
    inputs.host(site, "glue")
    path = site.folder / "data.bin"
    with path.open("wb") as file:
        file.writelines(os.urandom(10**6) for _ in range(FILE_MB))
    with site.serve() as server, ThreadPoolExecutor(1) as pool, path.open("rb") as file:
        organiser, entrant = site.organiser("glue").on(server), site.user("entrant").on(server)
        organiser.send("POST", "/benchmarks/glue/files", {"first.txt": "It loads the labels."})
        content, meanwhile = inputs.glue_zip(), []
        alone = upload_seconds(entrant, "glue", content)
        before, started = memory_mb(server), time.perf_counter()
        adding = pool.submit(organiser.send, "POST", "/benchmarks/glue/files", {path.name: file})
        while not adding.done():
            meanwhile.append(seconds(lambda: upload(entrant, "glue", content)))
            time.sleep(1)
        added, digest = time.perf_counter() - started, hashlib.sha256()
        half = FILE_MB * 10**6 // 2
        fetched = sum(
            seconds(lambda part=part: _download(server, entrant, part, digest))
            for part in (f"0-{half - 1}", f"{half}-")
        )
        assert digest.hexdigest() == adding.result().json()["sha256"]
        grown = memory_mb(server) - before
    detail = (
        f"{grown:.0f} MB more; up in {added:.0f} s, down in {fetched:.0f} s. An upload meanwhile "
        f"took at most {ms(max(meanwhile))}, against {ms(alone)}"
    )
    work = f"A data file of 1 GB, {database_name}: memory ÷ {MEMORY_MB} MB"
    report(work, grown / MEMORY_MB, detail, at_most=1)


def _download(server, person, part, digest):
    headers = person.headers | {"Range": f"bytes={part}"}
    with server.client.stream(
        "GET", f"{API}/benchmarks/glue/files/data.bin", headers=headers
    ) as got:
        for piece in got.iter_bytes():
            digest.update(piece)


def fix_in_the_background(site):
    """Its first server is killed halfway."""
    inputs.host(site, "glue")
    organiser, entrant, content = site.organiser("glue"), site.user("entrant"), inputs.glue_zip()
    add_copies(site, upload(entrant, "glue", content), 1, ENTRIES, rescorable_task="RTE")
    fix = {"RTE.tsv": inputs.one_label_fixed(site).read_bytes()}
    with site.serve() as server:
        alone = upload_seconds(entrant.on(server), "glue", content)
        accepted = organiser.on(server).send("POST", "/benchmarks/glue/labels", fix, confirm="true")
        status = accepted.json()["status_url"].partition(API)[2]
        wait_until(lambda: organiser.on(server).get(status)["rescored"] > ENTRIES / 2, "half", 600)
        server.stop(signal.SIGKILL)
    with site.serve() as server:
        started, meanwhile = time.perf_counter(), []
        while (state := organiser.on(server).get(status)["state"]) == "running":
            meanwhile.append(seconds(lambda: upload(entrant.on(server), "glue", content)))
            time.sleep(1)
        took = time.perf_counter() - started
        rows = entrant.on(server).get("/submissions")
        assert state == "done" and {row["tasks"]["RTE"]["labels_revision"] for row in rows} == {2}
    detail = (
        f"{ms(median(meanwhile))} against {ms(alone)}, and at most {ms(max(meanwhile))}. "
        f"The fix ended {took:.0f} s after the restart"
    )
    work = "An upload while the server rescores 10,000 entries ÷ its time alone"
    report(work, median(meanwhile) / alone, detail, at_most=5)
