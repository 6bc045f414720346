"""A long write holds up only other writes, and those not for long."""

import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from goldboard.db import engine
from goldboard.organising import rescoring
from tests.support import toy
from tests.support.site import PASSWORD

WRITERS = 16


@pytest.mark.slow
def test_pages_and_throttles_go_on_while_writers_wait_and_give_up(site, monkeypatch):
    monkeypatch.setattr(engine, "REQUEST_LOCK_WAIT_SECONDS", 1)
    monkeypatch.setattr("goldboard.db.pools.POOL_WAIT_SECONDS", 1)
    toy.host(site)
    users = [site.user(f"user {number}") for number in range(WRITERS)]
    entries = [user.submit("toy", toy.files(), public=True) for user in users]
    browser = site.visitor.pages

    with site.database() as database, database.write(), ThreadPoolExecutor(WRITERS) as pool:
        edits = pool.map(lambda user, entry: user.edit(entry, name="Changed"), users, entries)
        assert site.client.get("/healthz").status_code == 200
        assert site.visitor.board("toy")["total"] == WRITERS
        assert users[0].upload("toy", toy.files(), "check").status_code == 200
        assert browser.post("/signin", name="user 0", password=PASSWORD).status_code == 401
        assert {(each.status_code, each.headers["retry-after"]) for each in edits} == {(503, "5")}

    assert {row["name"] for row in site.visitor.board("toy")["rows"]} == {"An entry"}
    assert users[0].edit(entries[0], name="Changed").status_code == 200


def test_uploads_go_on_while_a_label_fix_writes_and_end_on_the_new_labels(new_site):
    site = new_site("postgres")
    toy.host(site)
    site.ok("benchmark", "add", site.folder / "toy.toml", "--slug", "other")
    site.ok("labels", "load", "other", site.folder / "gold/answer.tsv")
    owner = site.user("owner")
    owner.submit("toy", toy.files(80))
    fixed = site.write("fixed/answer.tsv", toy.table(toy.answers(99), "label"))
    write, is_done, meanwhile = rescoring.write_pending, threading.Event(), []

    def write_then_upload(*arguments):
        write(*arguments)
        if not is_done.is_set():
            is_done.set()
            meanwhile.extend(owner.submit(slug, toy.files(60)) for slug in ("other", "toy"))

    with mock.patch.object(rescoring, "write_pending", write_then_upload):
        site.ok("labels", "load", "toy", fixed, "--yes")

    assert [entry["overall"]["value"] for entry in meanwhile] == [60, 60]
    scores = [(each["benchmark"], each["overall"]["value"]) for each in owner.get("/submissions")]
    assert sorted(scores) == [("other", 60), ("toy", 61), ("toy", 81)]
