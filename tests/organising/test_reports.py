"""A hosted contest's report: its job, its secrets, and its publication."""

import csv
import io
import json
import re
import zipfile

import pytest

from tests.support import scorers, subtasks, toy
from tests.support.organising import wait_for, words_of

HOME, PUBLIC = "/organise/toy/report", "/benchmarks/toy/report"


def files(live, held_out, start=0):
    """Wrong on this many live (even) and held-out (odd) rows, and on row 98 or 99 of each."""
    wrong = {*range(start, start + 2 * live, 2), *range(1, 2 * held_out, 2), 98, 99}
    answers = [toy.OTHER[x] if row in wrong else x for row, x in enumerate(toy.LABELS)]
    return {"answer.tsv": toy.table(answers)}


def host(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(phase="")))
    usage = (f"{x}\t{'private' if row % 2 else 'public'}" for row, x in enumerate(toy.LABELS))
    site.ok("labels", "load", "toy", site.write("answer.tsv", toy.table(usage, "label\tusage")))
    return site.organiser("toy")


def reveal(site):
    toy.update(site, phase=f"closes = {toy.in_days(0)}")
    site.ok("phase", "reveal", "toy", "--yes")


def unzipped(person, page):
    link = re.search(r'href="([^"]+report\.zip)"', person.pages.text(page))[1]
    archive = zipfile.ZipFile(io.BytesIO(person.pages.get(link).content))
    return link, {name: archive.read(name) for name in archive.namelist()}


def rows_of(content):
    return list(csv.reader(content.decode("utf-8-sig").splitlines()))


@pytest.mark.one_database("postgres")
@pytest.mark.slow
def test_from_the_live_rows_to_a_published_report_that_names_only_what_the_board_names(site):
    olga, visitor = host(site), site.visitor
    ada, bo, cy, di = map(site.user, ("ada", "bo-the-shy", "cy-the-quiet", "di"))
    best = ada.submit("toy", files(3, 2), name="Honest", public=True, description="Our way")
    bo.submit("toy", files(2, 3, 20), name="Unsigned", public=True, anonymous=True)
    cy.submit("toy", files(4, 4, 40), name="Hush", description="Hush hush")
    di.edit(di.submit("toy", files(0, 9), name="Taken back"), withdrawn=True)
    di.submit("toy", files(0, 30), name="Fitted", public=True)
    olga.submit("toy", toy.files(100), name="A trial")

    live = json.loads(site.ok("report", "toy", "--json"))
    scores = [(x["name"], x["score"]) for x in live["systems"]]
    assert scores == [("Fitted", 98), ("Unsigned", 94), ("Honest", 92), ("Hush", 90)]
    assert [row["id"] for row in live["suspect_rows"]] == [98]
    assert olga.pages.post(f"{HOME}/publish", phase="test").status_code == 409

    reveal(site)
    afterwards = olga.submit("toy", toy.files(100), name="Unranked", public=True)
    site.ok("entry", "baseline", afterwards["id"], "--yes")
    for _ in range(2):
        assert olga.pages.post(HOME, phase="test").status_code == 303
    words = wait_for(olga, HOME, "is up to date")
    assert "Hush (private) cy-the-quiet" in words
    assert "may have fitted the live board: Fitted." in words
    own_link, own = unzipped(olga, HOME)
    assert rows_of(own["live-against-held-out.csv"])[-1][-2:] == ["2", "yes"]  # entries sent
    assert rows_of(own["suspect-rows.csv"])[0] == ["Task", "Id", "Consensus"]
    assert ["answer", "99", toy.OTHER[toy.LABELS[99]]] in rows_of(own["suspect-rows.csv"])
    assert ada.pages.get(own_link).status_code == 403
    assert visitor.pages.get(PUBLIC).status_code == 404
    assert "new-cluster" not in visitor.pages.text("/benchmarks/toy")

    olga.pages.post(f"{HOME}/publish", phase="test")
    wait_for(visitor, PUBLIC, "Rank stability")
    link, public = unzipped(visitor, PUBLIC)
    assert [[row[1], row[2], row[3], row[-1]] for row in rows_of(public["standings.csv"])[1:]] == [
        ["Honest", "ada", "94.0", "1"],
        ["Unsigned", "Anonymous", "92.0", "1"],
        ["Private entry 3", "", "90.0", "1"],
        ["Fitted", "di", "38.0", "2"],
    ]
    everything = b"".join(public.values()) + visitor.pages.get(PUBLIC).content
    assert not re.search(rb"Hush|the-shy|the-quiet|Consensus|Similar entries", everything)
    assert json.loads(public["report.json"])["suspect_rows"] == []
    assert len(rows_of(public["live-against-held-out.csv"])) == 1 + 3
    board = visitor.pages.text("/benchmarks/toy")
    assert ["Fitted" in each.partition("</tr>")[0] for each in board.split("new-cluster")[1:]] == [
        True
    ]
    assert "new-cluster" not in visitor.pages.text("/benchmarks/toy?reverse=true")

    assert ada.edit(best, public=False).status_code == 200
    for path in (PUBLIC, link.replace("report.zip", "standings.csv")):
        assert "Honest" not in ada.pages.get(path).text
    assert "Honest" not in wait_for(visitor, PUBLIC, "Private entry 1")
    assert "have changed since" in words_of(olga.pages.text(HOME))
    olga.pages.post(f"{HOME}/unpublish", phase="test")
    assert {visitor.pages.get(each).status_code for each in (PUBLIC, link)} == {404}


@pytest.mark.one_database
def test_the_dashboard_shows_a_copy_and_a_site_can_keep_suspect_rows_off_the_web(site):
    site.env["GOLDBOARD_LABEL_UPLOADS"] = "off"
    olga, (ada, bo, cy, di) = host(site), map(site.user, ("ada", "bo", "cy", "di"))
    for name in ("First", "Again"):
        ada.submit("toy", files(15, 0), name=name)
    bo.submit("toy", files(15, 0, 30))
    di.submit("toy", files(15, 0, 60))
    wait_for(olga, "/organise/toy", "No two teams' entries share")
    cy.submit("toy", files(15, 20), name="Copy")  # only its held-out rows are its own
    cy.submit("toy", files(5, 0, 85), name="Better")
    wait_for(olga, "/organise/toy", "First of ada and Copy of cy On answer 100%")

    olga.pages.post(HOME, phase="test")
    assert "This has none of them" in wait_for(olga, HOME, "is up to date")
    own = unzipped(olga, HOME)[1]
    assert "suspect-rows.csv" not in own
    assert json.loads(own["report.json"])["suspect_rows"] == []
    assert json.loads(site.ok("report", "toy", "--json"))["suspect_rows"][0]["id"] == 98


@pytest.mark.one_database
def test_tasks_ranked_apart_each_have_their_finals_and_baselines_are_marked(site):
    subtasks.host(site, holds_out=True)
    ada, olga = site.user("ada"), site.organiser("toy")
    ada.submit("toy", subtasks.files(A=(1, 2), size=9), name="For A")
    ada.submit("toy", subtasks.files(A=(8, 0), size=2), name="For size")
    for name, wrong in (("Majority", 10), ("Random", 18)):
        entry = olga.submit("toy", subtasks.files(A=(wrong, wrong)), name=name, public=True)
        site.ok("entry", "baseline", entry["id"])
    subtasks.reveal(site)

    found = json.loads(site.ok("report", "toy", "--json"))

    assert [(x["task"], x["name"], x["score"], x["baseline"]) for x in found["systems"]] == [
        ("A", "For A", 90, False),
        ("A", "Majority", 50, True),
        ("A", "Random", 10, True),
        ("size", "For size", 2, False),
    ]
    assert "Standings of size: The clusters. A comparison needs two systems." in found["left_out"]


@pytest.mark.one_database
def test_a_public_report_tells_namesakes_apart_and_says_whose_slices_it_lacks(site):
    subtasks.host(site)
    site.user("ada").submit("toy", subtasks.files(A=0))
    for name, wrong in (("bo", 4), ("cy", 8)):
        site.user(name).submit("toy", subtasks.files(A=wrong), public=True, anonymous=True)
    subtasks.reveal(site)
    site.ok("report", "toy", "--publish")

    words = words_of(site.visitor.pages.text(PUBLIC))

    assert "An entry (Anonymous, row 3)" in words
    assert "on each slice. Private entries are left out." in words
    assert "The diamond is" not in words


@pytest.mark.one_database
def test_a_programs_scores_are_ranked_and_the_rest_is_left_out_with_the_reason(site):
    scorers.host_program(site)
    assert "no ranked entry" in site.refused("report", "toy")
    for name, right in (("ada", 3), ("bo", 3), ("cy", 1)):
        site.user(name).submit("toy", scorers.answers(right), name=name)

    found = json.loads(site.ok("report", "toy", "--json"))

    assert [(x["rank"], x["cluster"]) for x in found["systems"]] == [
        (1, None),
        (1, None),
        (3, None),
    ]
    assert [each["teams"] for each in found["similar"]] == [["ada", "bo"]]
    assert "The clusters. A scoring program takes whole files" in found["left_out"][0]


@pytest.mark.one_database
def test_where_nobody_has_an_overall_score_each_task_has_the_teams_best(site, monkeypatch):
    monkeypatch.setattr("goldboard.organising.reports.entries.MOST_SYSTEMS", 2)
    toy.host(site)
    source = toy.source(tasks=toy.TASK + toy.TASK.replace("answer", "later"))
    site.ok("benchmark", "update", "toy", site.write("toy.toml", source), "--yes")
    ada = site.user("ada")
    for person, right in ((ada, 90), (ada, 60), (site.user("bo"), 70), (site.user("cy"), 50)):
        person.submit("toy", toy.files(right))

    found = json.loads(site.ok("report", "toy", "--json"))

    ranked = [(x["task"], x["team"], x["score"]) for x in found["systems"]]
    assert ranked == [("answer", "ada", 90), ("answer", "bo", 70)]
    assert found["left_out"][0] == "Standings: 1 further system. A report has the best 2."
