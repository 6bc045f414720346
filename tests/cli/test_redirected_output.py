"""Windows writes redirected output in its own code page, which lacks most letters."""

import csv
import io
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import toy
from tests.support.site import PASSWORD

pytestmark = pytest.mark.one_database


def output_of(site, *arguments):
    site.env["PYTHONIOENCODING"] = "cp1252"
    with site.start(*arguments) as command:
        out, err = command.communicate()
    assert command.returncode == 0, err
    return out.decode()


@pytest.mark.slow
def test_a_roster_and_a_board_keep_every_letter(site):
    toy.host(site)
    links = output_of(site, "user", "import", site.write("roster.csv", "name\nŁukasz\n"))
    (row,) = csv.DictReader(io.StringIO(links))
    assert row["name"] == "Łukasz"
    assert site.visitor.pages.post(urlsplit(row["link"]).path, password=PASSWORD).is_redirect

    site.person("Łukasz").submit("toy", toy.files(), public=True)
    with site.serve() as server:
        site.env["GOLDBOARD_URL"] = server.url
        assert "Łukasz" in output_of(site, "board", "toy")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_nobody_is_imported_whose_link_could_not_be_written(site):
    roster = site.write("roster.csv", "name\nŁukasz\n")
    with Path("/dev/full").open("w") as full:
        command = site.start("user", "import", roster, stdout=full, stderr=subprocess.DEVNULL)
        assert command.wait() != 0
    assert "Łukasz" not in site.ok("user", "list")
