import pytest

from tests.backup.filling import every_row
from tests.support import toy
from tests.support.accounts import age_sign_ins, who_is_in
from tests.support.organising import words_of
from tests.support.teams import remaining


def test_the_entries_and_the_spent_quota_outlast_the_account(site):
    toy.host(site, "total = 3")
    owner, teammate = site.user("owner", "--email", "a@example.org"), site.user("teammate")
    teammate.join(owner)
    entry = owner.submit("toy", toy.files(), public=True)

    assert 'The entries of "owner" stay' in words_of(owner.pages.text("/account/delete"))
    assert owner.pages.post("/account/delete", name="teammate").status_code == 422
    assert owner.pages.post("/account/delete", name="owner").status_code == 303
    assert (who_is_in(owner.pages), owner.request("GET", "/submissions").status_code) == (None, 401)
    assert "a@example.org" not in repr(every_row(site))
    assert remaining(teammate) == 2

    teammate.pages.post("/account/delete", name="teammate")
    assert [row["id"] for row in site.visitor.board("toy")["rows"]] == [entry["id"]]
    again = site.user("owner", "--email", "a@example.org")
    assert (remaining(again), again.get("/submissions")) == (2, [])


@pytest.mark.one_database
def test_signing_on_again_brings_no_new_quota_and_no_second_final(site, provider):
    toy.host(site, "total = 3", "holdout_share = 0.5")
    provider.sign_on(browser := site.visitor.pages, "person")
    site.person("person").submit("toy", toy.files(), public=True)
    browser.post("/account/delete", name="person")
    provider.sign_on(browser, "person")
    again = site.person("person")
    assert (remaining(again), again.board("toy")["total"]) == (2, 1)
    entry = again.submit("toy", toy.files(), public=True)
    assert [row["id"] for row in again.board("toy")["rows"]] == [entry["id"]]


@pytest.mark.one_database
def test_neither_the_last_admin_or_organiser_nor_an_old_sign_in_can_delete(site):
    toy.host(site)
    people = site.user("admin", "--admin"), site.organiser("toy"), site.user("owner")
    for person, words in zip(
        people, ("last admin", "last organiser", "sign in again"), strict=True
    ):
        if person.pages.cookies and person.name == "owner":
            age_sign_ins(site)
        assert words in person.pages.post("/account/delete", name=person.name).text
        assert who_is_in(person.pages) == person.name
