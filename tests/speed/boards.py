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
    inputs.host(site, "glue")
    site.ok("reference", "import", "glue", "glue")
    content = inputs.glue_zip()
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


def _rate(url):
    printed = subprocess.run(
        ["wrk", "-t1", "-c16", "-d3s", url], capture_output=True, text=True
    ).stdout
    assert "Non-2xx" not in printed and "Socket errors" not in printed, printed
    return float(re.search(r"Requests/sec:\s+([\d.]+)", printed)[1])
