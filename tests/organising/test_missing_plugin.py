"""A benchmark whose plug-in is gone closes, alone, and can be repaired."""

import pytest

from tests.support import toy
from tests.support.plugins import install_metrics

pytestmark = pytest.mark.slow

PLUGIN = "def hits(gold, predicted):\n    return (gold == predicted).mean()\n"
BROKEN = toy.source().replace('"toy"', '"gone"').replace('"accuracy"', '"hits"')
REASON = "needs the plug-in metric"


@pytest.fixture
def closed(new_site):
    """Only the site's real processes see the plug-in, so to this one it is missing."""
    site = new_site("sqlite")
    toy.host(site)
    install_metrics(site, PLUGIN, "hits")
    for command in (
        ("benchmark", "add", site.write("gone.toml", BROKEN)),
        ("labels", "load", "gone", site.folder / "gold"),
    ):
        process = site.start(*command)
        assert process.communicate() and process.returncode == 0
    owner = site.user("owner")
    with site.serve() as server:
        entry = owner.on(server).submit("gone", toy.files(70), public=True)
    del site.env["PYTHONPATH"]
    return site, owner, entry


def test_the_site_serves_and_says_why_that_benchmark_is_closed(closed):
    site, owner, entry = closed
    with site.serve() as server:
        assert REASON in server.log
        owner = owner.on(server)
        assert owner.submit("toy", toy.files(80))["overall"]["value"] == 80
        assert [REASON in (each["closed"] or "") for each in owner.get("/benchmarks")] == [0, 1]
        assert owner.get(f"/submissions/{entry['id']}")["overall"]["value"] == 70
        for route in ("submissions", "check"):
            refused = owner.upload("gone", toy.files(), route)
            assert (refused.status_code, REASON in refused.text) == (503, True)
        for path in ("", "benchmarks/gone/about", "benchmarks/gone/submit"):
            assert REASON in owner.pages.text(f"/{path}")
        board = owner.pages.get("/benchmarks/gone")
        assert (board.status_code, REASON in board.text) == (503, True)
        for path in ("/submissions", f"/submissions/{entry['id']}"):
            assert "70.0" in owner.pages.text(path)


def test_it_can_be_listed_exported_and_repaired(closed):
    site, owner, entry = closed
    listed = site.cli("benchmark", "list")
    assert REASON in listed.err and "closed" in listed.out
    assert REASON in site.ok("benchmark", "show", "gone")
    assert entry["id"] in site.ok("export", "gone")
    assert REASON in site.refused("archive", site.folder / "archive")
    assert REASON in site.refused("benchmark", "rescore", "gone", "--yes")
    assert REASON in site.refused("labels", "load", "gone", site.folder / "gold")

    site.ok("benchmark", "update", "gone", site.folder / "toy.toml", "--yes")

    (row,) = owner.board("gone")["rows"]
    assert row["tasks"]["answer"]["metrics"]["accuracy"]["value"] == 70
