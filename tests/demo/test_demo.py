import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.support import toy
from tests.support.server import GOLDBOARD, Server
from tests.support.site import Pages


@pytest.mark.slow
def test_the_demo_runs_twice_at_once_and_never_touches_the_real_site(new_site):
    sites = [new_site(database) for database in ("sqlite", "postgres")]
    for site in sites:
        toy.host(site)

    def contents():
        return [site.ok("benchmark", "list") + site.ok("user", "list") for site in sites]

    before = contents()
    first, second = (Server(site.env, command=(GOLDBOARD, "demo")) for site in sites)
    with first, second:
        printed = first.log
        name, password = re.search(r"Sign in as (\S+) with the password (\S+)", printed).groups()
        curl = re.search(r"(?m)^curl .*", printed)[0]
        entry = json.loads(subprocess.run(curl, shell=True, capture_output=True, check=True).stdout)

        assert password not in second.log
        assert Pages(first.client).post("/signin", name=name, password=password).status_code == 303
        link, organiser = re.search(r"as its organiser: (\S+)", printed)[1], Pages(first.client)
        assert "Entries over time" in organiser.text(organiser.get(link).headers["location"])
        assert 80 < entry["overall"]["value"] < 95
        visitor = sites[0].visitor.on(first)
        for slug, entries, task, rows in [("glue", 13, 4, 390_965), ("superglue", 12, 3, 9693)]:
            board = visitor.board(slug, entries="all")
            assert (board["total"], board["split"]) == (entries, "generated")
            assert "Human baseline" in [each["name"] for each in board["references"]]
            assert visitor.get(f"/benchmarks/{slug}")["tasks"][task]["rows"] == rows
        assert visitor.board("shared-task", task="translation", entries="all")["total"] == 12
        assert "Its labels and entries are generated" in first.client.get("/").text

    assert first.process.returncode == 0
    assert not Path(re.search(r"file=@(\S+)", curl)[1]).parent.exists()
    assert contents() == before
