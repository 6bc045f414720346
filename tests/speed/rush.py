"""A deadline's rush, and then a label fix over a thousand entries."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import quantiles

from tests.speed import inputs
from tests.speed.measuring import memory_mb, ms, report, seconds, upload, upload_seconds
from tests.support.real_data import DATA

TEAMS, RUSH, AT_ONCE, ENTRIES = 50, 200, 32, 1000
MEMORY_MB = 700
VIEW_PAUSE_SECONDS = 0.05


def rush_and_rescore(site):
    inputs.host(site, "glue")
    content = inputs.glue_zip()
    # A site has no pandas, which only the tests install, and which pyarrow would import.
    hiding = site.write_folder("without_pandas", {"pandas.py": b"raise ImportError"})
    site.env["PYTHONPATH"] = str(hiding)
    with site.serve() as server, ThreadPoolExecutor(AT_ONCE) as pool:
        teams = [site.user(f"team {number}").on(server) for number in range(TEAMS)]

        def send(count):
            return [pool.submit(upload, teams[n % TEAMS], "glue", content) for n in range(count)]

        def entries():
            return teams[0].board("glue", entries="all", limit=1)["total"]

        one_upload = upload_seconds(teams[0], "glue", content)
        before, views, started = entries(), [], time.perf_counter()
        uploads = send(RUSH)
        while not all(each.done() for each in uploads):
            views.append(seconds(lambda: server.client.get("/benchmarks/glue").raise_for_status()))
            time.sleep(VIEW_PAUSE_SECONDS)
        took = time.perf_counter() - started
        assert all(each.result()["overall"] for each in uploads) and entries() == before + RUSH
        peak, slow_view = memory_mb(server), quantiles(views, n=20)[-1]
        detail = f"{peak:.0f} MB; all {RUSH} scored in {took:.0f} s"
        report(f"Rush: peak memory ÷ {MEMORY_MB} MB", peak / MEMORY_MB, detail, at_most=1)
        detail = f"{ms(slow_view)} against {ms(one_upload)}, over {len(views)} views"
        report(
            "Rush: the board's 95th percentile ÷ an upload",
            slow_view / one_upload,
            detail,
            at_most=2,
        )

        for each in send(ENTRIES - entries()):
            each.result()
        _rescore(site, teams[0], one_upload)


def _rescore(site, person, one_upload):
    labels = (DATA / "glue-test" / "QQP.tsv").read_text().splitlines()
    labels[1:5001] = [f"{row}\t{row % 2}" for row in range(5000)]
    fix = site.write("QQP.tsv", "\n".join(labels))

    took = seconds(lambda: site.start("labels", "load", "glue", fix, "--yes").communicate())

    rows = person.board("glue", entries="all", limit=ENTRIES)["rows"]
    assert [row["tasks"]["QQP"]["labels_revision"] for row in rows] == [2] * ENTRIES
    detail = f"{took:.1f} s for the whole command, against {ms(one_upload)}"
    report("Rescoring 1,000 entries ÷ an upload", took / one_upload, detail, at_most=100)
