"""Every kind of costly caller at once, while a visitor reads and another team uploads."""

import multiprocessing
import re
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median, quantiles

import httpx2

from tests.speed import inputs
from tests.speed.copies import add_copies
from tests.speed.measuring import ms, report, seconds, upload, upload_seconds
from tests.support import costly
from tests.support.site import API, PASSWORD, Pages

SECONDS, CAP_MB = 60, 1500
PAGE_SECONDS, UPLOAD_FACTOR = 0.5, 5


def crowd(site):
    inputs.host(site, "glue")
    site.ok("user", "add", "regular", "--password-stdin", stdin=PASSWORD)
    content = inputs.glue_zip()
    tokens = [site.user(name).token for name in ("wide", "unfinished")]
    with site.serve() as server:
        team = site.user("another team").on(server)
        entry = upload(team, "glue", content)
        add_copies(site, entry, 1, 10_000, rescorable_task="RTE")
        alone = upload_seconds(team, "glue", content)
        pages = cycle(["/", "/benchmarks/glue", f"/submissions/{entry['id']}", "/signin"])
        with multiprocessing.get_context("spawn").Pool(1) as others, ThreadPoolExecutor(4) as pool:
            others.apply(costly.wide_zip)
            for path in islice(pages, 4):
                server.client.get(path).raise_for_status()
            callers = others.apply_async(_costly_callers, (server.url, *tokens))
            ends = time.monotonic() + SECONDS
            peak = pool.submit(_enforce_cap, server.process, callers.ready)
            commands = pool.submit(_run_commands, site)
            views = pool.submit(
                _timed, lambda: server.client.get(next(pages)).raise_for_status(), 0.05, ends
            )
            uploads = _timed(lambda: upload(team, "glue", content), 1, ends)
            commands.result()
            answers = callers.get()
    slow_view, slow_upload = (quantiles(each, n=20)[-1] for each in (views.result(), uploads))
    detail = f"{ms(slow_view)}, over {len(views.result())} views"
    work = f"Crowd: a visitor's 95th percentile ÷ {PAGE_SECONDS} s"
    report(work, slow_view / PAGE_SECONDS, detail, at_most=1)
    detail = f"{ms(median(uploads))} against {ms(alone)}; 95th percentile {ms(slow_upload)}"
    work = "Crowd: another team's upload ÷ its time alone"
    report(work, median(uploads) / alone, detail, at_most=UPLOAD_FACTOR)
    detail = f"{peak.result():.0f} MB, with the processes that it starts"
    report(f"Crowd: peak memory ÷ {CAP_MB:,} MB", peak.result() / CAP_MB, detail, at_most=1)
    print("\nThe crowd's answers:", *(f"{k} ×{n}" for k, n in sorted(answers.items())), sep="\n  ")


def _timed(work, pause, ends):
    times = []
    while time.monotonic() < ends:
        times.append(seconds(work))
        time.sleep(pause)
    return times


def _run_commands(site):
    for arguments in (
        ("user", "import", inputs.roster(site, 10_000)),
        ("labels", "load", "glue", inputs.one_label_fixed(site), "--yes"),
        ("export", "glue"),
    ):
        with site.start(*arguments, stdout=subprocess.DEVNULL) as command:
            assert command.wait() == 0, command.stderr.read()


def _enforce_cap(process, is_over):
    """Kills the server past the cap, as a container would. Returns the peak."""
    peak = 0
    while not is_over():
        with suppress(OSError, TypeError):  # a thread or a child has just ended
            threads = Path(f"/proc/{process.pid}/task").iterdir()
            children = " ".join((thread / "children").read_text() for thread in threads).split()
            statuses = (Path(f"/proc/{pid}/status").read_text() for pid in [process.pid, *children])
            peak = max(peak, sum(int(re.search(r"VmRSS:\s+(\d+)", s)[1]) for s in statuses) / 977)
        if peak > CAP_MB:
            process.kill()
        time.sleep(0.05)
    return peak


def _costly_callers(url, wide_token, unfinished_token):
    """Each asks again a second after its answer. Returns how often each got which."""
    answers, lock, ends = Counter(), threading.Lock(), time.monotonic() + SECONDS
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    client = httpx2.Client(base_url=url, timeout=600, trust_env=False, limits=limits)
    browser, numbers = Pages(client), count()
    form = {"csrf": browser.csrf(), "password": PASSWORD}
    cookie = {"Cookie": "; ".join(map("=".join, browser.cookies.items()))}

    def sign_in(name):
        reply = client.post("/signin", data=form | {"name": name}, headers=cookie)
        return reply.status_code

    def download():
        path = f"{API}/benchmarks/glue/leaderboard.csv?entries=all&x={next(numbers)}"
        return client.get(path, headers={"Cookie": ""}).status_code

    def wide():
        return client.post(
            f"{API}/benchmarks/glue/submissions",
            headers={"Authorization": f"Bearer {wide_token}"},
            data={"name": "Wide"},
            files={"file": ("wide.zip", costly.wide_zip())},
        ).status_code

    def unfinished():
        with costly.unfinished_upload(url, "glue", unfinished_token, files=60) as connection:
            return costly.status_from(connection)

    def repeat(name, ask):
        while time.monotonic() < ends:
            answer = ask()
            with lock:
                answers[f"{name}: {answer}"] += 1
            time.sleep(1)

    callers = [
        ("a long name", lambda: sign_in(costly.LONG_NAME), 2),
        ("every entry as CSV", download, 16),
        ("a sign-in", lambda: sign_in("regular"), 64),
        ("a wide zip", wide, 2),
        ("an unfinished upload", unfinished, 30),
        ("a huge header", lambda: costly.huge_header(url), 1),
    ]
    with ThreadPoolExecutor(sum(many for *_, many in callers)) as pool:
        running = [pool.submit(repeat, n, ask) for n, ask, many in callers for _ in range(many)]
    for each in running:
        each.result()
    return answers
