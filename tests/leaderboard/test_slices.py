"""A counted task's slices are more scores to probe with, so they wait for the reveal."""

import csv

import pytest

from tests.support import subtasks
from tests.support.subtasks import files

pytestmark = pytest.mark.one_database


def slices(scores):
    return {
        name: (part["rows"], part["metrics"]["accuracy"]["value"])
        for name, part in scores["tasks"]["A"]["slices"].items()
    }


def everything_shown(site, person, entries):
    ids = [each["id"] for each in entries]
    routes = ["/submissions", f"/submissions/{ids[0]}"]
    routes += [
        f"/benchmarks/toy/leaderboard{ending}?as_shown=true{task}"
        for ending in ("", ".csv", ".tex")
        for task in ("", "&task=A")
    ]
    pages = ["/", "/benchmarks/toy", "/benchmarks/toy?task=A", f"/submissions/{ids[0]}"]
    pages.append(f"/benchmarks/toy/compare?entry={ids[0]}&entry={ids[1]}")
    return [*(person.request("GET", each).text for each in routes), *map(person.pages.text, pages)]


def test_only_admins_see_them_before_the_reveal_even_where_nothing_else_is_withheld(site):
    subtasks.host(site)
    owner, admin = site.user("owner"), site.user("admin", "--admin")
    entries = [owner.submit("toy", files(A=wrong), public=True) for wrong in (5, 10)]
    expected = {"genre/fiction": (20, 100), "genre/news": (20, 75)}
    address = f"/submissions/{entries[0]['id']}"

    assert slices(entries[0]) == {}
    site.ok("archive", site.folder / "archive")
    archived = (each for each in (site.folder / "archive").rglob("*.*") if each.suffix != ".zip")
    texts = [*everything_shown(site, owner, entries), *(each.read_text() for each in archived)]
    assert not any("fiction" in text for text in texts)
    assert "The slices of A appear with the final standings" in owner.pages.text(address)
    assert slices(admin.get(address)) == expected

    subtasks.reveal(site)
    shown = site.visitor.get(address)
    assert slices(shown) == expected
    news = shown["tasks"]["A"]["slices"]["genre/news"]["metrics"]["accuracy"]
    assert 50 <= news["low"] < 75 < news["high"] < 100
    assert all("fiction" in text for text in everything_shown(site, owner, entries)[-3:])


def test_the_held_out_rows_have_slices_of_their_own(site):
    subtasks.host(site, holds_out=True)
    entry = site.user("owner").submit("toy", files(A=(1, 4)), public=True)
    subtasks.reveal(site)
    shown = site.visitor.get(f"/submissions/{entry['id']}")
    assert (slices(shown)["genre/news"], slices(shown["holdout"])["genre/news"]) == (
        (10, 90),
        (10, 60),
    )


@pytest.mark.parametrize("key", ["slices_before_reveal", "diagnostic"])
def test_an_update_that_would_show_them_at_once_asks_first(site, key):
    subtasks.host(site)
    owner = site.user("owner")
    entry = owner.submit("toy", files(A=5))
    tasks = subtasks.TASKS.replace("tags =", f"{key} = true\ntags =")
    update = "benchmark", "update", "toy", site.write("toy.toml", subtasks.source(tasks=tasks))
    asked = site.cli(*update)
    assert (asked.code, "would no longer wait for the reveal" in asked.out) == (1, True)
    site.ok(*update, "--yes")
    assert slices(owner.get(f"/submissions/{entry['id']}"))["genre/news"] == (20, 75)


def test_downloads_as_shown_have_them_and_a_nameless_row_has_only_what_ranks_it(site):
    subtasks.host(site, holds_out=True)
    site.user("owner").submit("toy", files(A=(1, 4), size=1), name="open", public=True)
    shy = site.user("shy")
    shy.submit("toy", files(A=(0, 5), size=2))
    subtasks.reveal(site)

    def download(ending, query="task=A&as_shown=true"):
        return site.visitor.request("GET", f"/benchmarks/toy/leaderboard{ending}?{query}").text

    def rows(*address):
        return list(csv.DictReader(download(".csv", *address).splitlines()))

    assert [row["A/genre/news/accuracy"] for row in rows()] == ["60.0", ""]
    assert "open & owner & 80.0 & 80.0 & 100.0 & 60.0" in download(".tex")
    assert "Anonymous & 75.0 & 75.0 & -- & --" in download(".tex")
    assert not any("news" in download(each, "task=A") for each in ("", ".csv", ".tex"))
    named, nameless = site.visitor.board("toy", task="A", as_shown=True)["rows"]
    assert (slices(named)["genre/news"], slices(nameless)) == ((10, 60), {})
    assert slices(shy.board("toy", task="A", as_shown=True)["rows"][1])

    named, nameless = site.visitor.board("toy", task="size")["rows"]
    assert ("pearson" in str(named), "pearson" in str(nameless)) == (True, False)
    assert [row["holdout_size/pearson"] for row in rows("task=size")] == ["100.0", ""]
    assert r"mae$\downarrow$/pearson" in download(".tex", "task=size")
    assert site.visitor.pages.text("/benchmarks/toy?task=size").count("<td>100.0") == 1
