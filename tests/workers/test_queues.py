"""Jobs are shared out among a site's processes, and outlive any of them."""

import re
import signal
import threading
from contextlib import contextmanager

import pytest

from goldboard.organising import rescoring
from tests.support import toy
from tests.support.mail import MailServer
from tests.support.organising import wait_for, waiting_fix, words_of
from tests.support.plugins import STALLING, install_metrics
from tests.support.server import wait_until

LABELS = "/benchmarks/toy/labels"


@contextmanager
def worker(site):
    with site.start("worker") as process:
        try:
            assert b"Taking jobs" in process.stderr.readline()
            yield process
        finally:
            process.kill()


def host(site, slug="toy", metric="accuracy"):
    """Return its organiser. An entrant is right on the first 80 rows."""
    source = toy.source(tasks=toy.TASK.replace("accuracy", metric)).replace('"toy"', f'"{slug}"')
    site.ok("user", "add", slug, "--admin")
    organiser = site.person(slug, "--organiser")
    organiser.send("POST", "/benchmarks", {"toy.toml": source})
    organiser.send("POST", f"/benchmarks/{slug}/labels", toy.gold())
    site.user(f"entrant of {slug}").submit(slug, toy.files(80), public=True)
    return organiser


def score(person, slug="toy"):
    return person.board(slug)["rows"][0]["overall"]["value"]


def metrics(site):
    text = site.client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    return {name: float(value) for name, value in re.findall(r"(?m)^goldboard_(\S+) (\S+)$", text)}


@pytest.mark.one_database("postgres")
@pytest.mark.slow
def test_a_server_without_jobs_shows_the_queue_until_a_worker_takes_it(site):
    site.env |= {"GOLDBOARD_JOBS": "0", "GOLDBOARD_METRICS_TOKEN": "secret"}
    mail, organiser = MailServer(site), host(site)
    answer = organiser.pages.post("/organise/toy/labels", toy.gold(90))
    site.ok("user", "add", "ada", "--email", "ada@example.org")

    idle = metrics(site)
    assert (idle["workers"], idle['jobs{queue="changes"}'], idle['jobs{queue="mail"}']) == (0, 1, 1)
    assert idle['oldest_job_seconds{queue="changes"}'] > 0
    assert "0 workers, so rescorings and mail wait" in words_of(organiser.pages.text("/admin"))

    with mail.running(), worker(site) as process:
        wait_for(organiser, re.search(r"/organise/toy/changes/\w+", answer.text)[0], "changed yet")
        assert [each["To"] for each in mail.take()] == ["ada@example.org"]
        assert (metrics(site)["workers"], metrics(site)['jobs{queue="changes"}']) == (1, 0)
        process.terminate()
        assert (process.wait(), metrics(site)["workers"]) == (0, 0)


def test_one_benchmarks_backlog_holds_up_no_other(site, monkeypatch):
    site.env["GOLDBOARD_JOBS"] = "2"
    busy, other = host(site), host(site, "other")
    has_stalled, may_go_on, grade = threading.Event(), threading.Event(), rescoring.grade

    def stalls(*arguments):
        has_stalled.set()
        assert may_go_on.wait(60)
        return grade(*arguments)

    monkeypatch.setattr(rescoring, "grade", stalls)
    for kept in (90, 91, 92):
        busy.pages.post("/organise/toy/labels", toy.gold(kept))
    assert has_stalled.wait(60)
    monkeypatch.setattr(rescoring, "grade", grade)

    other.send("POST", "/benchmarks/other/labels", toy.gold(90), confirm="true")
    wait_until(lambda: score(other, "other") == 90, "the other's rescoring", 30)
    may_go_on.set()


@pytest.mark.slow
@pytest.mark.one_database("postgres")
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_lost_workers_job_is_taken_up_within_a_minute_and_applied_once(site, fate):
    install_metrics(site, STALLING.format(folder=str(site.folder)), "stalling")
    site.env["GOLDBOARD_JOBS"] = "0"
    source = toy.source(tasks=toy.TASK.replace("accuracy", "stalling"))
    site.ok("user", "add", "olga", "--admin")
    with site.serve() as server, worker(site) as first:
        organiser = site.person("olga", "--organiser").on(server)
        organiser.send("POST", "/benchmarks", {"toy.toml": source})
        organiser.send("POST", LABELS, toy.gold())
        site.user("ada").on(server).submit("toy", toy.files(80), public=True)
        change, stall = waiting_fix(organiser, toy.gold(90)), site.write("stall", "")
        organiser.pages.post(f"{change}/confirm")
        wait_until((site.folder / "stalled").exists, "the rescoring")
        first.send_signal(fate)
        stall.unlink()

        with worker(site):
            wait_until(lambda: score(organiser) == 90, "the new score", 60)
        first.send_signal(signal.SIGCONT)
        first.terminate()
        first.wait()
        assert organiser.get("/benchmarks/toy")["tasks"][0]["labels_revision"] == 2


@pytest.mark.one_database
def test_sqlite_needs_no_worker_and_takes_none(site):
    assert "goldboard serve` runs the jobs itself" in site.refused("worker")
    site.env["GOLDBOARD_JOBS"] = "0"
    assert "GOLDBOARD_JOBS=0 needs" in site.refused("serve")
