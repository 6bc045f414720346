import csv
import io

import pytest

from tests.support import toy
from tests.support.organising import words_of

pytestmark = pytest.mark.one_database

RULES = 'approve_entrants = true\nask = ["Affiliation", "email"]'
ANSWERS = {"Affiliation": "=A university", "email": "ada@example.org", "accept_terms": "true"}


def register(person, **fields):
    return person.send("POST", "/benchmarks/toy/registration", **fields)


def refusal_of(person):
    answer = person.upload("toy", toy.files())
    return answer.status_code, answer.json().get("code")


def test_an_entrant_registers_is_approved_and_then_submits(site):
    toy.host(site, RULES, top='terms = "Be fair."')
    organiser, ada = site.organiser("toy"), site.user("ada")
    assert refusal_of(ada) == (403, "not_registered")
    assert ada.upload("toy", toy.files(), "check").status_code == 403

    faults = register(ada, email="ada").json()["detail"]
    assert all(each in faults for each in ("accept_terms", "Affiliation", "needs an address"))
    assert organiser.get("/benchmarks/toy/entrants") == []

    assert [register(ada, **ANSWERS).json()["state"] for _ in "12"] == ["pending"] * 2
    assert refusal_of(ada) == (403, "not_approved")
    organiser.request("PATCH", "/benchmarks/toy/entrants/ADA", json={"approved": True})
    assert refusal_of(ada) == (201, None)

    listed = organiser.request("GET", "/benchmarks/toy/entrants.csv").text
    (row,) = csv.DictReader(io.StringIO(listed))
    assert (row["name"], row["state"], row["entries"]) == ("ada", "approved", "1")
    assert (row["Affiliation"], row["email"]) == ("'=A university", "ada@example.org")
    assert site.ok("entrant", "list", "toy", "--csv") == listed


def test_a_rejected_entrant_sees_why_and_cannot_register_their_way_back(site):
    toy.host(site, top='terms = "Be fair."')
    ada = site.user("ada")
    register(ada, accept_terms="true")

    site.ok("entrant", "reject", "toy", "ada", "--reason", "A second account")

    assert register(ada, accept_terms="true").json()["state"] == "rejected"
    assert "A second account" in ada.upload("toy", toy.files()).text
    assert "A second account" in ada.pages.text("/benchmarks/toy/submit")
    site.ok("entrant", "approve", "toy", "ada")
    assert refusal_of(ada) == (201, None)


def test_new_terms_are_accepted_again_and_each_accepted_text_is_kept(site):
    toy.host(site, top='terms = "The first terms."')
    organiser, ada = site.organiser("toy"), site.user("ada")
    register(ada, accept_terms="true")
    toy.update(site, top='terms = "The  first terms. "')
    assert refusal_of(ada) == (201, None)
    (first,) = organiser.get("/benchmarks/toy/entrants")[0]["accepted_terms"]

    toy.update(site, top='terms = "The second terms."')
    assert refusal_of(ada) == (403, "not_registered")
    stale_tab = {"accept_terms": "true", "terms_version": first["version"]}
    assert ada.pages.post("/benchmarks/toy/register", **stale_tab).status_code == 409
    register(ada, accept_terms="true")

    accepted = organiser.get("/benchmarks/toy/entrants")[0]["accepted_terms"]
    for each, text in zip(accepted, ("The first terms.", "The second terms."), strict=True):
        assert text in words_of(organiser.pages.text(f"/organise/toy/terms/{each['version']}"))


def test_a_teammate_registers_too(site):
    toy.host(site, top='terms = "Be fair."')
    ada, bo = site.user("ada"), site.user("bo")
    register(ada, accept_terms="true")
    bo.join(ada)

    assert refusal_of(bo) == (403, "not_registered")
    assert register(bo, accept_terms="true", team="another").status_code == 422
    assert register(bo, accept_terms="true", team="Ada").status_code == 201


def test_an_unlisted_benchmark_is_open_by_its_link_and_listed_for_those_who_entered(site):
    toy.host(site, top='listing = "unlisted"')
    ada, visitor = site.user("ada"), site.visitor
    assert ada.get("/benchmarks") == []

    ada.submit("toy", toy.files(), public=True)

    assert [each["slug"] for each in ada.get("/benchmarks")] == ["toy"]
    assert visitor.get("/benchmarks") == [] and "Toy" not in visitor.pages.text("/")
    assert visitor.board("toy")["total"] == 1
