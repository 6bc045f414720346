"""A board of many entries: cached, and first after a write."""

import re
import subprocess
import sys
from statistics import median

from tests.speed import inputs
from tests.speed.copies import add_copies
from tests.speed.measuring import ms, report, seconds, upload
from tests.support.server import Server

BOARD = "/benchmarks/glue"


def large_boards(site):
    content = _host_glue(site)
    with site.serve() as server:
        person = site.user("entrant").on(server)
        entry = upload(person, "glue", content)
        add_copies(site, entry, 1, 10_000)
        one_upload, small = _upload_and_first_view(server, person, content)
        detail = f"{ms(small)} against {ms(one_upload)}"
        report("First view, 10,000 entries ÷ an upload", small / one_upload, detail, at_most=1)
        _cached_views(site, server.client.get(BOARD).content)
        add_copies(site, entry, 10_001, 100_000)
        _, large = _upload_and_first_view(server, person, content)
        report(
            "First view, 100,000 entries ÷ 10,000",
            large / small,
            f"{ms(large)} against {ms(small)}",
            at_most=10,
        )


def shared_work(site):
    """Time the CSV of 10,000 entries, and a signed-in user's view of their board."""
    content = _host_glue(site)
    with site.serve() as server:
        person = site.user("entrant").on(server)
        add_copies(site, upload(person, "glue", content), 1, 10_000)

        def download():
            table = person.request("GET", f"{BOARD}/leaderboard.csv?entries=all").content
            assert table.count(b"\n") > 10_000

        steps = lambda: upload(person, "glue", content), download
        turns = [list(map(seconds, steps)) for _ in range(21)]
        one_upload, table = (median(each) for each in zip(*turns, strict=True))
        detail = f"{ms(table)} against {ms(one_upload)}"
        report("The board's CSV, 10,000 entries ÷ an upload", table / one_upload, detail, at_most=5)

        assert "Sign out" in person.pages.text(BOARD) and server.client.get(BOARD).is_success
        cookie = "Cookie: " + "; ".join(map("=".join, person.pages.cookies.items()))
        callers = [(*who, *at_once) for at_once in ((), ("-c1",)) for who in ((), ("-H", cookie))]
        turns = [[_rate(server.url + BOARD, *each) for each in callers] for _ in range(3)]
    visitors, users, visitor, user = (median(each) for each in zip(*turns, strict=True))
    detail = f"{users:,.0f} against {visitors:,.0f} requests a second"
    detail += f". One at a time: {1000 / user:.1f} ms against {1000 / visitor:.1f} ms"
    report("A signed-in board ÷ a visitor's", visitors / users, detail, at_most=5)


def _host_glue(site):
    """Host GLUE with its references, and return an upload for it."""
    inputs.host(site, "glue")
    site.ok("reference", "import", "glue", "glue")
    return inputs.glue_zip()


def _upload_and_first_view(server, person, content):
    """In turns. With credentials, so that no earlier page stands in for the view."""
    steps = (
        lambda: upload(person, "glue", content),
        lambda: server.client.get(BOARD, headers=person.headers).raise_for_status(),
    )
    turns = [list(map(seconds, steps)) for _ in range(21)]
    return [median(each) for each in zip(*turns, strict=True)]


def _cached_views(site, page):
    command = (sys.executable, "-m", "tests.speed.constant_server", site.write("page.html", page))
    with Server(site.env, command=command) as server:
        headers = server.client.get(BOARD).headers
        assert headers["etag"] and headers["content-encoding"] == "gzip"
        turns = [[_rate(server.url + path) for path in (BOARD, "/constant")] for _ in range(3)]
    board, constant = (median(each) for each in zip(*turns, strict=True))
    detail = f"{board:,.0f} against {constant:,.0f} requests a second, {len(page) // 1000} kB each"
    report("Board of 10,000 entries ÷ a constant body", board / constant, detail, at_least=0.4)


def _rate(url, *options):
    printed = subprocess.run(
        ["wrk", "-t1", "-c16", "-d3s", *options, url], capture_output=True, text=True
    ).stdout
    assert "Non-2xx" not in printed and "Socket errors" not in printed, printed
    return float(re.search(r"Requests/sec:\s+([\d.]+)", printed)[1])
