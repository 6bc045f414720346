"""A write renews the cached pages that it could change, and leaves the others alone."""

import time
from types import SimpleNamespace
from unittest import mock

import pytest
from sqlalchemy import update

from goldboard.benchmarks.store import find_benchmark
from goldboard.db.tables import Submission, Team
from goldboard.http.page_cache import POLL_SECONDS
from goldboard.leaderboard import boards
from tests.support import subtasks, toy
from tests.support.site import API

pytestmark = pytest.mark.one_database

SLUGS = ("toy", "other")


@pytest.fixture
def two(site):
    """Two benchmarks, on each of which one team has a public entry."""
    owner, entries = site.user("owner"), {}
    for slug in SLUGS:
        subtasks.host(site, slug=slug)
        entries[slug] = owner.submit(slug, subtasks.files(A=4), name=f"On {slug}", public=True)
    return SimpleNamespace(site=site, owner=owner, entry=entries["toy"])


def board(site, slug):
    return site.client.get(f"{API}/benchmarks/{slug}/leaderboard?task=A")


def fix_labels(site):
    gold = {"A.tsv": subtasks.labels(toy.answers(36)[: subtasks.ROWS], False)}
    site.ok("labels", "load", "toy", site.write_folder("fixed", gold), "--yes")


def test_writes_to_one_benchmark_renew_its_pages_and_no_others(two):
    site, owner, entry = two.site, two.owner, two.entry
    writes = {
        "upload": lambda: owner.submit("toy", subtasks.files(A=6), public=True),
        "edit": lambda: owner.edit(entry, name="Renamed"),
        "label fix": lambda: fix_labels(site),
        "hiding": lambda: site.ok("entry", "hide", entry["id"]),
        "reveal": lambda: subtasks.reveal(site),
    }
    for name, write in writes.items():
        before = {slug: board(site, slug).text for slug in SLUGS}
        write()
        with mock.patch.object(boards, "Board", wraps=boards.Board) as rendered:
            assert board(site, "other").text == before["other"]
        assert not rendered.called, name
        assert board(site, "toy").text != before["toy"], name
    site.ok("benchmark", "remove", "toy", "--yes")
    assert board(site, "toy").status_code == 404


@pytest.mark.parametrize("by_statement", [True, False])
def test_a_change_to_a_team_renews_every_benchmark(two, by_statement):
    assert "Newcomers" not in board(two.site, "other").text
    with two.site.database() as database, database.write() as session:
        find_benchmark(session, "toy")
        if by_statement:
            session.execute(update(Team).values(name="Newcomers"))
        else:
            session.query(Team).one().name = "Newcomers"
    time.sleep(POLL_SECONDS)
    assert "Newcomers" in board(two.site, "other").text


@pytest.mark.one_database
def test_a_write_that_loads_no_benchmark_renews_them_all(two):
    assert all(f"On {slug}" in board(two.site, slug).text for slug in SLUGS)
    with two.site.database() as database, database.write() as session:
        session.execute(update(Submission).values(name="Renamed"))
    time.sleep(POLL_SECONDS)
    assert all("Renamed" in board(two.site, slug).text for slug in SLUGS)


@pytest.mark.one_database
def test_a_home_page_of_one_benchmark_gains_the_second(site):
    toy.host(site)
    assert "/benchmarks/other" not in site.client.get("/").text
    subtasks.host(site, slug="other")
    assert "/benchmarks/other" in site.client.get("/").text
