import json
import re
import zipfile
from itertools import cycle

import pytest

from goldboard.archive.crawling import Crawl
from goldboard.web.entries import pages as entries
from tests.archive.reading import Archive, names_on
from tests.support import toy

pytestmark = pytest.mark.one_database

ODD_NAME = '<form> & "href="/signin'
SECOND_TASK = "Größe +1"
SOURCE = """
slug = "toy"
title = "Toy"
description = "[Ask](https://example.org/?a=1&b=2)."
[[pages]]
title = "Größe"
text = "![A plot](plot.png) [A page](page.html) [The data](entrants.txt) $F_1$"
[[phases]]
name = "first"
opens = 2020-01-01T00:00:00Z
closes = {closes}
[[phases]]
name = "blind"
opens = 2021-01-01T00:00:00Z
blind = true
[[phases]]
name = "coming"
opens = 2999-01-01T00:00:00Z
"""
TASKS = toy.TASK + toy.TASK.replace("answer", SECOND_TASK)


def files(right):
    return {f"{task}.tsv": toy.files(right)["answer.tsv"] for task in ("answer", SECOND_TASK)}


@pytest.fixture(scope="module")
def filled(module_site):
    """The site, and its entries by name."""
    site = module_site
    site.ok(
        "benchmark", "add", site.write("toy.toml", SOURCE.format(closes=toy.in_days(1)) + TASKS)
    )
    # Every other row is held out: a random half could leave two entries tied.
    cells = map("\t".join, zip(toy.LABELS, cycle(["public", "private"])))
    gold = site.write_folder("gold", dict.fromkeys(files(0), toy.table(cells, "label\tusage")))
    for phase in ("first", "blind", "coming"):
        site.ok("labels", "load", "toy", gold, "--phase", phase)
    ada, shy, quiet = (site.user(name) for name in ("ada", "shy-team", "quiet-team"))
    made = {
        name: person.submit("toy", files(right), name=name, phase=phase, public=public, **more)
        for person, name, right, phase, public, more in (
            (ada, "Best", 95, "first", "true", {}),
            (ada, ODD_NAME, 70, "first", "true", {}),
            (ada, "Moderated", 60, "first", "true", {}),
            (shy, "Nameless", 85, "first", "true", {"anonymous": "true"}),
            (quiet, "Unpublished", 90, "first", "false", {}),
            (ada, "Blindfolded", 37, "blind", "true", {}),
        )
    }
    site.ok("entry", "hide", made["Moderated"]["id"])
    site.ok("announce", "toy", "Thank you all")
    for name, options in (
        ("plot.png", ["--public"]),
        ("page.html", ["--public"]),
        ("entrants.txt", []),
        ("embargoed.txt", ["--public", "--phase", "coming"]),
    ):
        site.ok("file", "add", "toy", site.write(name, f"The content of {name}"), *options)
    for listing in ("draft", "unlisted"):
        source = toy.source(top=f'listing = "{listing}"').replace("Toy", "Not for everyone")
        site.ok("benchmark", "add", site.write("other.toml", source), "--slug", listing)
    closed = SOURCE.format(closes=toy.in_days(0)) + TASKS
    site.ok("benchmark", "update", "toy", site.write("toy.toml", closed), "--yes")
    site.ok("phase", "reveal", "toy", "--phase", "first", "--yes")
    return site, made


@pytest.fixture(scope="module")
def archive(filled, tmp_path_factory):
    return Archive(filled[0], tmp_path_factory.mktemp("host") / "sub folder")


def test_every_link_leads_to_a_file_and_every_file_has_a_link(archive):
    assert set().union(*map(archive.links, archive.pages)) == archive.files


def test_it_has_the_pages_announcements_and_files_that_are_public(archive):
    page = archive.follow("Toy", "Größe")
    linked = {each.read_bytes(): each.suffix for each in archive.links(page)}

    assert "<math" in page.read_text()
    assert linked[b"The content of plot.png"] == ".png"
    assert linked[b"The content of page.html"] == ".bin"
    assert "Thank you all" in archive.follow("Toy", "Announcements").read_text()
    for private in ("content of entrants", "content of embargoed", "Not for everyone"):
        assert not archive.holds(private)


def test_nothing_on_a_page_needs_a_server(archive):
    controls = r"<form|<input|<button|>Sign in<|>Sign up<|>Submit\b|>API<|Show \d+ more"
    for page in archive.pages:
        assert re.findall(controls, page.read_text()) == [], page
        assert "This is an archive" in page.read_text()


def test_nothing_private_is_in_it(archive, filled):
    secret_ids = (filled[1][name]["id"] for name in ("Unpublished", "Moderated"))
    for secret in ("Unpublished", "Moderated", "shy-team", "quiet-team", *secret_ids):
        assert not archive.holds(secret), secret
    assert archive.holds("Nameless")


def test_a_blind_phase_shows_no_score_and_a_coming_one_no_ids(archive):
    board = json.loads(archive.follow("Leaderboard", "JSON").read_text())
    assert [(row["name"], row["overall"]) for row in board["rows"]] == [("Blindfolded", None)]
    assert ">37.0<" not in archive.follow("Leaderboard", "Blindfolded").read_text()
    assert [each for each in archive.files if "coming" in each.name and ".zip" in each.name] == []


@pytest.mark.parametrize("task", ["Overall", SECOND_TASK])
def test_it_keeps_the_final_and_live_standings_and_all_entries(archive, task):
    board = ("Leaderboard", "first", task)
    assert names_on(archive.follow(*board)) == ["Best", "Private entry", "Nameless"]
    assert names_on(archive.follow(*board, "Live")) == ["Best", "Nameless"]
    assert names_on(archive.follow(*board, "Live", "All entries")) == ["Best", "Nameless", ODD_NAME]


def test_a_download_is_what_the_site_gives_a_visitor(archive, filled):
    board = ("Leaderboard", "first", "Live", "answer")
    query = {"phase": "first", "standings": "live", "task": "answer", "as_shown": True}
    for label, ending in (("CSV", ".csv"), ("LaTeX", ".tex"), ("JSON", "")):
        live = filled[0].visitor.request(
            "GET", f"/benchmarks/toy/leaderboard{ending}", params=query
        )
        assert archive.follow(*board, label).read_bytes() == live.content
    assert zipfile.is_zipfile(archive.follow("Tasks and rules", "Download a sample"))


def test_a_page_keeps_its_address(archive, filled):
    entry = archive.follow("Leaderboard", "first", "Best")
    assert entry == archive.folder / "submissions" / filled[1]["Best"]["id"] / "index.html"
    assert archive.follow("Leaderboard") == archive.folder / "benchmarks/toy/index.html"


def test_a_link_to_another_site_stays_and_none_leads_to_a_phase_to_come(archive):
    about = archive.follow("Tasks and rules", "coming").read_text()
    assert '<a href="https://example.org/?a=1&amp;b=2">Ask</a>' in about
    assert "sample.zip" not in about


def test_a_long_board_is_paged_and_each_page_is_saved_once(site, tmp_path):
    toy.host(site)
    ada = site.user("ada")
    for right in range(100, 45, -1):
        ada.submit("toy", toy.files(right), name=f"Run {right}", public="true")

    archive = Archive(site, tmp_path)

    second = ("Leaderboard", "All entries", "Next →")
    assert names_on(archive.follow(*second)) == [f"Run {right}" for right in range(50, 45, -1)]
    assert archive.follow(*second, "← Previous") == archive.follow(*second[:2])
    boards = 2 * (1 + 2)  # overall and the task: a page of best entries, and two of all
    assert len(archive.pages) == len(["home", "about"]) + boards + 55


def test_it_shows_one_moment_of_a_site_that_keeps_changing(site, tmp_path, monkeypatch):
    toy.host(site)
    ada = site.user("ada")
    ada.submit("toy", toy.files(), name="Early", public="true")
    save = Crawl._save

    def save_after_a_write(crawl, address):
        if address.url == "/benchmarks/toy":
            ada.submit("toy", toy.files(99), name="Meanwhile", public="true")
        return save(crawl, address)

    monkeypatch.setattr(Crawl, "_save", save_after_a_write)
    archive = Archive(site, tmp_path)

    assert names_on(archive.follow("Leaderboard")) == ["Early"]
    assert ada.board("toy")["rows"][0]["name"] == "Meanwhile"


def test_a_page_that_fails_leaves_no_half_archive(filled, tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "human_baseline", None)
    assert "no archive was made" in filled[0].refused("archive", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_holds_anything_is_refused(filled, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    for path in (tmp_path, tmp_path / "index.html"):
        assert "is not an empty folder" in filled[0].refused("archive", path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_site_without_benchmarks_is_refused(site, tmp_path):
    assert "no public benchmark to archive" in site.refused("archive", tmp_path)
