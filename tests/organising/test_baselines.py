"""Every official baseline is a system of its own, whoever sent it and whenever."""

import csv
import io

import pytest

from tests.support import subtasks, toy
from tests.support.organising import words_of


def table_of(organiser, name):
    text = organiser.request("GET", f"/benchmarks/toy/{name}").text
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.one_database
def test_every_baseline_stands_in_the_final_standings_and_is_marked(site):
    toy.host(site, phase="")
    olga = site.organiser("toy")
    site.user("ada").submit("toy", toy.files(70), name="Hers", public=True)

    def baseline(name, right):
        entry = olga.submit("toy", toy.files(right), name=name, public=True)
        olga.pages.post(f"/organise/toy/entries/{entry['id']}/baseline")
        return entry

    olga.submit("toy", toy.files(60), name="Own", public=True)
    assert "a final already" in olga.edit(baseline("Strong", 80), final=True).text
    baseline("Majority", 50)
    toy.update(site, phase=f"closes = {toy.in_days(0)}")
    baseline("After the deadline", 65)
    assert olga.send("POST", "/benchmarks/toy/reveal", confirm="true").json()["teams"] == 2

    expected = [
        (1, "Strong", True),
        (2, "Hers", False),
        (3, "After the deadline", True),
        (4, "Own", False),
        (5, "Majority", True),
    ]
    for standings in ("live", "final"):
        rows = site.visitor.board("toy", standings=standings)["rows"]
        assert [(row["rank"], row["name"], row["baseline"]) for row in rows] == expected
    results = table_of(olga, "results.csv")
    assert [(int(r["rank"]), r["name"], r["baseline"] == "true") for r in results] == expected
    exported = {(r["name"], r["baseline"], r["final"]) for r in table_of(olga, "export.csv")}
    assert exported == {(name, str(mark).lower(), "true") for _, name, mark in expected}
    assert olga.request("GET", "/benchmarks/toy/results.tex").text.count("(baseline)") == 3


def test_a_mark_after_the_reveal_asks_first_and_can_be_taken_back(site):
    subtasks.host(site, holds_out=True)
    olga = site.organiser("toy")
    best = olga.submit("toy", subtasks.files(A=(1, 2)), name="Best", public=True)["id"]
    weak = olga.submit("toy", subtasks.files(A=(5, 8), B=(2, 4)), name="Weak", public=True)["id"]
    subtasks.reveal(site)

    def finals():
        rows = site.visitor.board("toy", as_shown=True)["rows"]
        return [(r["task"], r["rank"], r["tasks"][r["task"]]["score"]["value"]) for r in rows]

    revealed, mark = [("A", 1, 90), ("B", 1, 80)], f"/organise/toy/entries/{weak}/baseline"
    assert "a row and a rank of its own" in words_of(olga.pages.post(mark).text)
    assert finals() == revealed
    assert olga.pages.post(mark, confirm="true").status_code == 303
    assert olga.pages.post(mark).status_code == 303  # a second click changes nothing
    assert finals() == [("A", 1, 90), ("A", 2, 60), ("B", 1, 80)]

    site.ok("entry", "baseline", best, "--yes")
    site.ok("entry", "baseline", best, "--revoke", "--yes")
    assert "--yes" in site.refused("entry", "baseline", weak, "--revoke")
    site.ok("entry", "baseline", weak, "--revoke", "--yes")
    assert finals() == revealed
    assert list(site.visitor.get(f"/submissions/{weak}")["holdout"]["tasks"]) == ["B"]
