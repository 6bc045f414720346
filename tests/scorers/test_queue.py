"""Entries that take time: their turns, the reveal, kills, and those who wait for them."""

import signal
import threading
from datetime import timedelta
from unittest import mock

import pytest

import goldboard
from goldboard.api import submissions
from goldboard.organising.scorers import entry_runs
from tests.support import scorers, toy
from tests.support.mail import MailServer
from tests.support.scorers import ACCURACY, answers, ended, needs_sandbox
from tests.support.server import wait_until
from tests.support.site import run_command

pytestmark = needs_sandbox


def host_slow(site, seconds):
    source = toy.source(tasks=scorers.program_task())
    files = scorers.with_program(source, f"import time; time.sleep({seconds})\n{ACCURACY}")
    site.ok("benchmark", "add", site.write("toy.zip", files["toy.zip"]))
    site.ok("labels", "load", "toy", site.write_folder("gold", scorers.TRUTH))


@pytest.mark.slow
def test_teams_take_turns_and_the_reveal_waits_for_them(site, monkeypatch):
    site.env["GOLDBOARD_JOBS"] = "1"
    mail, may_go_on, order, grades = MailServer(site), threading.Event(), [], entry_runs._grades

    def in_order(database, benchmark, entry, *more):
        order.append(entry.name)
        assert may_go_on.wait(60)
        return grades(database, benchmark, entry, *more)

    monkeypatch.setattr(entry_runs, "_grades", in_order)
    monkeypatch.setattr(entry_runs, "NOTICE_AFTER", timedelta(0))
    monkeypatch.setattr(submissions, "WAIT_SECONDS", 0)
    scorers.host_program(site, rules="total = 3")
    ada, bob = site.user("ada"), site.user("bob")
    sent = [ada.upload("toy", answers(n), name=f"a{n}", public=True) for n in (1, 2, 3)]
    wait_until(lambda: order, "the first run")
    sent.append(bob.upload("toy", answers(4), name="b1", public=True))
    assert {each.status_code for each in sent} == {202}
    assert ada.upload("toy", answers(4)).status_code == 429
    assert (sent[-1].json()["place_in_queue"], ada.board("toy")["rows"]) == (1, [])
    assert "number 3 in the queue" in ada.pages.text(f"/submissions/{sent[2].json()['id']}")

    closed = toy.source("total = 3", f"closes = {toy.in_days(0)}", scorers.program_task())
    site.ok("benchmark", "update", "toy", site.write("toy.toml", closed), "--yes")
    assert "The reveal waits for 4 entries" in site.refused("phase", "reveal", "toy", "--yes")
    with mail.running():
        may_go_on.set()
        assert ended(ada, sent[2].json()["id"])["late"] is False
    assert list(dict.fromkeys(order)) == ["a1", "b1", "a2", "a3"]
    site.ok("phase", "reveal", "toy", "--yes")
    assert [row["name"] for row in ada.board("toy")["rows"]] == ["b1", "a3"]


@pytest.mark.one_database("postgres")
def test_waiting_and_failed_entries_stay_chosen_and_are_exported(site, new_site):
    def update(days):
        phase = f"closes = {toy.in_days(days)}\nfinals = 2"
        source = toy.source(phase=phase, tasks=scorers.program_task(), top="overall = false")
        return site.write("toy.zip", scorers.with_program(source)["toy.zip"])

    site.env["GOLDBOARD_JOBS"] = "0"
    for each in (site, other := new_site("sqlite", is_migrated=True)):
        each.ok("benchmark", "add", update(1))
        each.ok("labels", "load", "toy", each.write_folder("gold", scorers.TRUTH))
    ada = site.user("ada")
    with mock.patch.object(submissions, "WAIT_SECONDS", 0):
        sent = [ada.upload("toy", answers(n), name=f"a{n}", public=True).json() for n in (1, 2, 3)]
    assert ada.edit(sent[0], final=True).json()["final"]
    with mock.patch.object(entry_runs, "MAX_STARTS", 0):
        site.cli("entry", "run", sent[0]["id"])
    assert ada.edit(sent[1], final=True).json()["final"]

    sheet = site.folder / "export.csv"
    site.ok("export", "toy", "--output", sheet, "--uploads", site.folder / "uploads.zip")
    imported = other.cli("entry", "import", "toy", sheet)
    assert (imported.out, "left out" in imported.err) == ("Imported 2 entries.\n", True)

    site.ok("benchmark", "update", "toy", update(0), "--yes")
    for each in sent[1:]:
        site.ok("entry", "run", each["id"])
    assert 'again first: "a1" of ada (a chosen final)' in site.refused("phase", "reveal", "toy")
    site.ok("entry", "run", sent[0]["id"])
    site.ok("phase", "reveal", "toy", "--yes")
    assert [ada.get(f"/submissions/{each['id']}")["final"] for each in sent] == [True, True, False]


@pytest.mark.one_database
def test_a_team_hears_of_an_entry_that_took_long(site, monkeypatch):
    mail = MailServer(site)
    host_slow(site, 0)
    with mail.running():
        ada = site.user("ada", "--email", "ada@example.org")
        ada.submit("toy", answers(1))
        assert not [each for each in mail.take() if "entry" in each["Subject"]]
        monkeypatch.setattr(entry_runs, "NOTICE_AFTER", timedelta(0))
        ada.submit("toy", answers(1))
        assert [each["Subject"] for each in mail.take()] == [
            "[Goldboard] Toy: your entry is scored"
        ]


@pytest.mark.slow
@pytest.mark.one_database
def test_an_entry_outlives_a_stop_and_a_kill_and_fails_after_three_kills(site):
    host_slow(site, 2)
    ada = site.user("ada")

    def interrupted(with_signal, entry_id=None):
        with site.serve() as server:
            person = ada.on(server)
            if entry_id is None:
                sent = person.pages.post("/benchmarks/toy/submit", answers(3), name="Mine")
                entry_id = sent.headers["location"].split("/")[-1]
            wait_until(
                lambda: person.get(f"/submissions/{entry_id}")["state"] == "running", "a run"
            )
            threading.Event().wait(0.7)
            server.stop(with_signal)
        return entry_id

    for kills, state in ((2, "scored"), (3, "failed")):
        entry_id = interrupted(signal.SIGTERM)
        for _ in range(kills):
            interrupted(signal.SIGKILL, entry_id)
        with site.serve() as server:
            assert ended(ada.on(server), entry_id)["state"] == state
    assert "0.750" in site.ok("entry", "run", entry_id)


@pytest.mark.slow
@pytest.mark.one_database("postgres")
def test_a_server_without_a_sandbox_leaves_scorers_to_a_worker_and_clients_wait(site, tmp_path):
    metrics = "import time\ntime.sleep(10.5)\n"
    metrics += "def same(gold, predicted):\n    return (gold == predicted).mean()\n"
    task = toy.TASK.replace("accuracy", "same") + 'program = "mine.py"'
    files = {"toy.zip": scorers.zipped({"toy.toml": toy.source(tasks=task), "mine.py": metrics})}
    organiser, ada = scorers.new_host(site), site.user("ada")
    with site.start("worker") as worker:
        try:
            site.env["PATH"] = str(tmp_path)
            with site.serve() as server:
                send = organiser.on(server).send
                wait_until(
                    lambda: send("POST", "/benchmarks", files).status_code == 201, "a sandbox"
                )
                send("POST", "/benchmarks/toy/labels", toy.gold())
                settings = {"GOLDBOARD_URL": server.url, "GOLDBOARD_TOKEN": ada.token}
                run = site.write_folder("run", toy.files(70))
                outcome = run_command(settings, "submit", "toy", run, "--name", "Mine")
                assert ("70.0" in outcome.out, "It is stored" in outcome.err) == (True, True)
                with goldboard.Client(server.url, ada.token) as client:
                    assert client.submit("toy", run, name="Mine").overall.value == 70
        finally:
            worker.kill()
