"""How long an admin's commands hold up other writes, and the memory that long lists take."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

from tests.speed import inputs
from tests.speed.copies import add_copies
from tests.speed.measuring import memory_mb, report, seconds, upload
from tests.support import toy

ENTRIES, PEOPLE = 10_000, 10_000
LOCK_SECONDS, LIST_MB = 2, 50


def held_locks(site, database_name):
    inputs.host(site, "glue", phase="holdout_share = 0.5")
    entry = upload(site.user("entrant"), "glue", inputs.glue_zip())
    add_copies(site, entry, 1, ENTRIES, rescorable_task="RTE")
    closed = inputs.source("glue", phase=f"holdout_share = 0.5\ncloses = {toy.in_days(0)}")
    commands = {
        "`user import`": ("user", "import", inputs.roster(site, PEOPLE)),
        "A label fix": ("labels", "load", "glue", inputs.one_label_fixed(site), "--yes"),
        None: ("benchmark", "update", "glue", site.write("closed.toml", closed)),
        "The reveal": ("phase", "reveal", "glue", "--yes"),
        "`benchmark remove`": ("benchmark", "remove", "glue", "--yes"),
    }
    for name, arguments in commands.items():
        longest, whole = _longest_wait(site, arguments)
        if name:
            work = f"{name} at 10,000, {database_name}: another write's wait ÷ {LOCK_SECONDS} s"
            detail = f"{longest:.2f} s, of {whole:.1f} s for the command"
            report(work, longest / LOCK_SECONDS, detail, at_most=1)


def _longest_wait(site, arguments):
    def write():
        with database.write(changes_pages=False):
            pass

    with site.database() as database:
        started, waits = time.perf_counter(), []
        with site.start(*arguments, stdout=subprocess.DEVNULL) as command:
            while command.poll() is None:
                waits.append(seconds(write))
                time.sleep(0.02)
            assert command.returncode == 0, command.stderr.read()
    return max(waits), time.perf_counter() - started


def long_lists(site):
    inputs.host(site, "glue")
    entry = upload(site.user("entrant"), "glue", inputs.glue_zip())
    commands = {"`export`": ("export", "glue"), "`entry list`": ("entry", "list")}
    at_rest = {name: _peak_mb(site, each, 2)[0] for name, each in commands.items()}
    add_copies(site, entry, 1, 100_000)
    for name, arguments in commands.items():
        peak, took = _peak_mb(site, arguments, 100_002)
        _report_list(name, peak - at_rest[name], took)
    with site.serve() as server:
        # The first request to read an entry imports what it needs.
        server.client.get(entry["page_url"].removeprefix(site.settings.url)).raise_for_status()
        before, started = memory_mb(server), time.perf_counter()
        table = server.client.get("/api/v1/benchmarks/glue/leaderboard.csv?entries=all").content
        assert table.count(b"\n") == 100_002
        _report_list("The board's CSV", memory_mb(server) - before, time.perf_counter() - started)


def _peak_mb(site, arguments, lines):
    """Read while it runs: the figure that comes with its exit includes this process's memory."""
    started, peak, ended = time.perf_counter(), 0, (OSError, TypeError)
    with site.start(*arguments) as command, ThreadPoolExecutor(1) as pool:
        printed = pool.submit(sum, (1 for _ in command.stdout))
        while command.poll() is None:
            with suppress(*ended):
                peak = memory_mb(SimpleNamespace(process=command))
            time.sleep(0.02)
        assert printed.result() == lines
    return peak, time.perf_counter() - started


def _report_list(name, grown_mb, took):
    detail = f"{grown_mb:.0f} MB more than with one entry, in {took:.0f} s"
    report(
        f"{name} of 100,000 entries: memory ÷ {LIST_MB} MB", grown_mb / LIST_MB, detail, at_most=1
    )
