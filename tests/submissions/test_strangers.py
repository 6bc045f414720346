"""People who signed up unasked share one allowance, until an organiser approves them."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from goldboard.db.base import now
from goldboard.db.tables import StrangerUpload
from tests.support import toy
from tests.support.accounts import path_of, sign_up
from tests.support.mail import MailServer
from tests.support.organising import words_of
from tests.support.site import Pages
from tests.support.teams import invitation

pytestmark = pytest.mark.one_database("postgres")

ENTRANTS = "/benchmarks/toy/entrants"


def host(site, share=2, top=""):
    toy.host(site, f"per_day = 9\nstrangers_per_30_days = {share}", top=top)


def stranger(site, name, path="/signup"):
    assert sign_up(Pages(site.client), name, path).status_code == 303
    return site.person(name)


def status(person):
    return person.upload("toy", toy.files()).status_code


def test_once_the_share_is_spent_the_next_stranger_waits_for_approval(site):
    host(site)
    olga, (ada, bob, eve) = (
        site.organiser("toy"),
        (stranger(site, n) for n in ("ada", "bob", "eve")),
    )
    assert eve.get("/benchmarks/toy")["quota"]["strangers_remaining"] == 2
    assert [status(ada), status(bob), status(ada)] == [201, 201, 403]

    assert "must approve you" in str(eve.upload("toy", toy.files(), "check").json()["warnings"])
    refused = eve.upload("toy", toy.files()).json()
    assert refused["code"] == "not_approved" and "organiser must approve you" in refused["detail"]
    states = [(each["name"], each["state"]) for each in olga.get(ENTRANTS)]
    assert states == [("ada", "pending"), ("eve", "pending"), ("bob", "approved")]

    assert not olga.request("PATCH", f"{ENTRANTS}/eve", json={"approved": True}).json()["stranger"]
    assert [status(eve), status(bob)] == [201, 403]
    assert "Approved ada, bob" in site.ok("entrant", "approve", "toy", "--waiting")
    assert [status(ada), status(bob)] == [201, 201]


def test_whoever_came_by_an_admin_a_roster_or_an_admins_invitation_is_no_stranger(site):
    host(site, share=0)
    site.ok("user", "import", site.write("roster.csv", "name\nrosa\n"))
    invited = stranger(site, "ivan", path_of(site.ok("user", "invite")))
    added = site.user("ada")
    teammate = stranger(site, "tom")
    teammate.pages.post(invitation(added))

    assert [status(each) for each in (added, site.person("rosa"), invited)] == [201] * 3
    assert status(teammate) == 403


@pytest.mark.one_database
def test_registering_a_grant_and_a_deleted_entry_free_no_stranger(site):
    host(site, share=1, top='terms = "Be fair."')
    ada, bob = stranger(site, "ada"), stranger(site, "bob")
    for each in (ada, bob):
        each.send("POST", "/benchmarks/toy/registration", accept_terms="true")
    entry = ada.submit("toy", toy.files())
    site.ok("entry", "delete", entry["id"], "--yes")
    site.ok("user", "delete", "ada")
    site.ok("team", "grant", "toy", "bob")
    assert status(bob) == 403

    with site.database() as database, database.write() as session:
        session.execute(update(StrangerUpload).values(at=now() - timedelta(days=30)))
    assert status(bob) == 201


@pytest.mark.one_database
def test_a_refused_file_and_a_repeated_request_spend_none_of_the_share(site):
    host(site)
    ada = stranger(site, "ada")
    assert ada.upload("toy", {"answer.tsv": b"id\tprediction\n0\tperhaps\n"}).status_code == 422
    for _ in range(2):
        ada.upload("toy", toy.files(), headers={"Idempotency-Key": "once"})
    assert ada.get("/benchmarks/toy")["quota"]["strangers_remaining"] == 1


@pytest.mark.one_database("postgres")
def test_strangers_who_upload_at_once_get_no_more_than_the_share(site):
    host(site, share=3)
    people = [stranger(site, f"user{number}") for number in range(6)]
    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(status, people)) == [201] * 3 + [403] * 3


@pytest.mark.one_database
def test_organisers_are_told_when_half_of_the_share_is_spent(site):
    with MailServer(site).running() as mail:
        host(site, share=4)
        olga, ada = site.organiser("toy"), stranger(site, "ada")
        dashboard = olga.pages
        site.ok("user", "email", "olga", "olga@example.org")
        mail.take()
        ada.submit("toy", toy.files())
        assert not mail.take() and "have spent" not in dashboard.text("/organise/toy")

        ada.submit("toy", toy.files())
        [told] = mail.take()
        shown = site.cli("benchmark", "show", "toy").err, dashboard.text("/organise/toy")
        assert told["To"] == "olga@example.org"
        for text in (" ".join(told.get_content().split()), *shown):
            assert "have spent 2 of the 4 uploads" in text


@pytest.mark.one_database
def test_a_stranger_asks_on_the_form_and_an_organiser_approves_many_at_once(site):
    host(site, share=0)
    olga, people = site.organiser("toy"), [stranger(site, name) for name in "abcde"]
    for each in people[:2]:
        assert "Ask for approval" in each.pages.text("/benchmarks/toy/submit")
        each.pages.post("/benchmarks/toy/ask-for-approval")
        assert "list of those who wait" in each.pages.text("/benchmarks/toy/submit")

    page, approve = olga.pages.text("/organise/toy/entrants"), "/organise/toy/entrants/approve"
    assert "2 people wait for approval" in words_of(page)
    olga.pages.post(approve, name=re.search(r'name="name" value="([^"]*)"', page)[1])
    unknown = olga.request("PATCH", ENTRANTS, json={"approved": True, "names": ["c", "nobody"]})
    assert unknown.status_code == 404
    assert list(map(status, people)) == [201, 201, 403, 403, 403]

    olga.pages.post(approve, **{"tick 1": "c"})
    olga.request("PATCH", ENTRANTS, json={"approved": True, "names": ["D", "e"]})
    assert list(map(status, people[2:])) == [201] * 3


@pytest.mark.one_database
def test_someone_who_is_approved_beforehand_still_accepts_the_terms(site):
    host(site, share=0, top='terms = "Be fair."')
    ada = stranger(site, "ada")
    site.ok("entrant", "approve", "toy", "ada")
    assert ada.upload("toy", toy.files()).json()["code"] == "not_registered"
    ada.send("POST", "/benchmarks/toy/registration", accept_terms="true")
    assert status(ada) == 201
