"""A fix that is confirmed in the browser or through the API, and rescored by the server."""

import gzip
import signal
import threading
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from goldboard.db.base import now
from goldboard.db.organiser_tables import Job
from goldboard.organising import rescoring
from goldboard.vault.tables import StagedLabels
from tests.support import toy
from tests.support.organising import wait_for, waiting_fix, words_of
from tests.support.plugins import STALLING, install_metrics
from tests.support.server import wait_until

LABELS = "/benchmarks/toy/labels"


def hosted(site):
    """The organiser, and an entrant who is right on the first 80 rows."""
    toy.host(site)
    entrant = site.user("ada")
    entrant.submit("toy", toy.files(80), public=True)
    return site.organiser("toy"), entrant


def scores(site, server=None):
    visitor = site.visitor.on(server) if server else site.visitor
    return [row["overall"]["value"] for row in visitor.board("toy", entries="all")["rows"]]


def staged(site):
    with site.database() as database, database.read() as session:
        return session.scalar(select(func.count()).select_from(StagedLabels))


def test_a_fix_waits_for_its_confirmation_and_an_earlier_revision_comes_back(site):
    organiser, _ = hosted(site)

    asked = organiser.send("POST", LABELS, toy.gold(90))
    assert (asked.status_code, asked.json()["code"]) == (409, "needs_confirmation")
    assert "1 would change overall score" in " ".join(asked.json()["preview"])
    assert scores(site) == [80]

    done = organiser.send("POST", LABELS, toy.gold(90), confirm="true", note="Ten were wrong")
    assert (done.status_code, done.json()["state"], scores(site)) == (200, "done", [90])
    again = organiser.send("POST", LABELS, toy.gold(90), confirm="true").json()
    assert [(each["revision"], each["changed"]) for each in again["tasks"]] == [(2, False)]

    restore = {"task": "answer", "revision": 1}
    assert organiser.send("POST", f"{LABELS}/restore", **restore).status_code == 409
    organiser.send("POST", f"{LABELS}/restore", **restore, confirm="true")
    assert (scores(site), staged(site)) == ([80], 0)
    assert "Revision 1 put back" in site.visitor.pages.text("/benchmarks/toy/about")


@pytest.mark.one_database
def test_the_command_puts_back_a_revision_with_rows_that_were_dropped_since(site):
    hosted(site)
    first_half = site.write("half/answer.tsv", toy.table(toy.LABELS[:50], "label"))
    site.ok("labels", "load", "toy", first_half, "--yes")
    assert scores(site) == [100]

    assert "It has: 1, 2" in site.refused("labels", "restore", "toy", "answer", 7, "--yes")
    site.ok("labels", "restore", "toy", "answer", 1, "--yes")
    assert scores(site) == [80]


@pytest.mark.one_database
def test_a_preview_is_confirmed_once_however_often_it_is_clicked(site):
    organiser, entrant = hosted(site)
    change = waiting_fix(organiser, toy.gold(90))
    assert "it waits for a confirmation" in organiser.pages.text("/organise/toy")
    entrant.submit("toy", toy.files(60), public=True)

    assert [organiser.pages.post(f"{change}/confirm").status_code for _ in "12"] == [303, 303]
    wait_for(organiser, change, "Done.")

    assert scores(site) == [90, 70]
    assert site.ok("audit").count("answer r") == 2
    assert organiser.pages.post(f"{change}/cancel").status_code == 409


@pytest.mark.one_database
def test_a_preview_that_another_organiser_has_overtaken_is_made_again(site):
    organiser, _ = hosted(site)
    change = waiting_fix(organiser, toy.gold(90))
    site.organiser("toy", "second").send("POST", LABELS, toy.gold(85), confirm="true")

    organiser.pages.post(f"{change}/confirm")

    assert "5 labels would change" in wait_for(organiser, change, "so here is another")
    assert scores(site) == [95]


@pytest.mark.one_database
def test_a_cancelled_or_forgotten_fix_leaves_no_labels_behind(site):
    organiser, _ = hosted(site)
    change = waiting_fix(organiser, toy.gold(90))
    assert staged(site) == 1
    assert [organiser.pages.post(f"{change}/cancel").status_code for _ in "12"] == [303, 303]
    assert (staged(site), organiser.pages.post(f"{change}/confirm").status_code) == (0, 404)

    waiting_fix(organiser, toy.gold(90))
    with site.database() as database, database.write() as session:
        session.execute(update(Job).values(created_at=now() - timedelta(hours=25)))
    site.client.app.state.site.jobs.wake()

    wait_until(lambda: not staged(site), "the labels to go")
    assert scores(site) == [80]


def test_a_long_rescoring_shows_its_progress_and_takes_entries_meanwhile(site, monkeypatch):
    organiser, entrant = hosted(site)
    entrant.submit("toy", toy.files(70), public=True)
    graded, may_go_on, grade = [], threading.Event(), rescoring.grade

    def stalls_at_the_second(*arguments):
        graded.append(True)
        assert len(graded) < 2 or may_go_on.wait(60)
        return grade(*arguments)

    monkeypatch.setattr(rescoring, "grade", stalls_at_the_second)
    monkeypatch.setattr("goldboard.api.changes.WAIT_SECONDS", 0)
    accepted = organiser.send("POST", LABELS, toy.gold(90), confirm="true")
    status = accepted.json()["status_url"].partition("/api/v1")[2]
    assert accepted.status_code == 202

    wait_until(lambda: organiser.get(status)["rescored"], "progress")
    page = organiser.pages.get(status.replace("benchmarks", "organise"))
    assert "Rescoring: 1 of 2 entries" in words_of(page.text) and page.headers["refresh"]
    entrant.submit("toy", toy.files(60), public=True)
    assert scores(site) == [80, 70, 60]

    may_go_on.set()
    wait_until(lambda: organiser.get(status)["state"] == "done", "the end")
    assert scores(site) == [90, 80, 70]


@pytest.mark.slow
@pytest.mark.one_database
def test_a_rescoring_goes_on_after_its_server_is_killed(site):
    install_metrics(site, STALLING.format(folder=str(site.folder)), "stalling")
    source = toy.source(tasks=toy.TASK.replace("accuracy", "stalling"))
    site.ok("user", "add", "olga", "--admin")
    organiser, entrant = site.person("olga", "--organiser"), site.user("ada")
    with site.serve() as server:
        organiser = organiser.on(server)
        organiser.send("POST", "/benchmarks", {"toy.toml": source})
        organiser.send("POST", LABELS, toy.gold())
        entrant.on(server).submit("toy", toy.files(80), public=True)
        change = waiting_fix(organiser, toy.gold(90))
        stall = site.write("stall", "")
        organiser.pages.post(f"{change}/confirm")
        wait_until((site.folder / "stalled").exists, "the rescoring")
        assert scores(site, server) == [80]
        server.stop(signal.SIGKILL)

    stall.unlink()
    with site.serve() as server:
        wait_until(lambda: scores(site, server) == [90], "the new score")


@pytest.mark.one_database
def test_a_site_can_take_labels_on_its_command_line_alone(site):
    site.env["GOLDBOARD_LABEL_UPLOADS"] = "off"
    organiser, _ = hosted(site)
    site.ok("user", "host", "olga")

    refusals = [
        organiser.send("POST", LABELS, toy.gold(90), confirm="true"),
        organiser.pages.post("/organise/toy/labels", toy.gold(90)),
        organiser.pages.post("/organise", toy.gold(), start="labels"),
    ]

    for each in refusals:
        assert (each.status_code, "only on its command line" in each.text) == (403, True)
    assert 'type="file"' not in organiser.pages.text("/organise/toy/labels")


@pytest.mark.one_database
def test_uploaded_labels_have_the_limits_of_an_entry(site):
    site.env |= {"GOLDBOARD_MAX_UPLOAD_BYTES": "20000", "GOLDBOARD_MAX_INFLATED_BYTES": "50000"}
    organiser, _ = hosted(site)
    long = toy.table(["yes"] * 6000, "label").encode() + b"\n" * 50_000

    assert organiser.send("POST", LABELS, {"answer.tsv": long}).status_code == 413
    packed = organiser.send("POST", LABELS, {"answer.tsv.gz": gzip.compress(long)})
    assert (packed.status_code, "50,000" in packed.text) == (413, True), packed.text
