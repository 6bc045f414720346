"""Parting an account from its single sign-on."""

import pytest

from tests.support import toy
from tests.support.accounts import age_sign_ins, who_is_in
from tests.support.organising import words_of
from tests.support.site import PASSWORD
from tests.support.teams import leave, read_and_confirm, remaining, team_ids

pytestmark = pytest.mark.one_database


def linked(site, provider, name="owner", *options):
    person = site.user(name, *options)
    assert provider.sign_on(person.pages, f"{name}-id").is_redirect
    return person


def audit_trail(site):
    return words_of(site.user("auditor", "--admin").pages.text("/admin"))


@pytest.mark.one_database
def test_the_owner_unlinks_and_the_identity_makes_no_second_account(site, provider):
    owner, elsewhere = linked(site, provider), site.visitor.pages
    provider.sign_on(elsewhere, "owner-id")
    assert 'href="/account/unlink"' in owner.pages.text("/account")

    for _ in "12":
        assert "You sign in with your password" in read_and_confirm(owner, "/account/unlink")
        assert owner.pages.post("/account/unlink").status_code == 409  # a stale tab
        assert "was unlinked" in provider.sign_on(elsewhere, "owner-id").text
        assert (who_is_in(owner.pages), who_is_in(elsewhere)) == ("owner", None)

        provider.sign_on(owner.pages, "owner-id")
        provider.sign_on(elsewhere, "owner-id")
        assert who_is_in(elsewhere) == "owner"
    assert "owner unlink single sign-on" in audit_trail(site)


@pytest.mark.one_database
def test_the_owner_needs_a_password_and_a_fresh_sign_in(site, provider):
    provider.sign_on(browser := site.visitor.pages, "only")
    assert "Set a password first" in browser.post("/account/unlink").text
    browser.post("/account/password", password=PASSWORD)
    age_sign_ins(site)
    assert browser.post("/account/unlink").status_code == 403
    assert "You can sign in with it" in browser.text("/account")


@pytest.mark.one_database
def test_a_password_that_the_site_does_not_accept_is_no_way_in(site, provider):
    site.ok("user", "add", "owner", "--password-stdin", stdin=PASSWORD)
    site.env["GOLDBOARD_PASSWORDS"] = "off"
    secret = site.ok("user", "reset", "owner").strip().rpartition("/")[2]
    provider.sign_on(browser := site.visitor.pages, "only", f"/signin/sso?invitation={secret}")
    assert "your only way in" in browser.post("/account/unlink").text
    assert "You can sign in with it" in browser.text("/account")


@pytest.mark.one_database
def test_an_admin_unlinks_others_on_the_page_and_frees_a_former_identity(site, provider):
    admin, owner = linked(site, provider, "admin", "--admin"), linked(site, provider)
    read_and_confirm(linked(site, provider, "former"), "/account/unlink")
    assert admin.pages.text("/admin/users").count("Unlink sign-on") == 2
    assert owner.pages.post("/admin/users/unlink", name="former").status_code == 403

    names = ("admin", "owner", "former", "owner")
    answers = [admin.pages.post("/admin/users/unlink", name=each).status_code for each in names]
    assert (answers, who_is_in(owner.pages)) == ([409, 303, 303, 409], None)
    for subject in ("owner-id", "former-id"):
        provider.sign_on(browser := site.visitor.pages, subject)
        assert who_is_in(browser) == subject
    assert "admin unlink single sign-on" in audit_trail(site)


@pytest.mark.parametrize("by", ["owner", "command"])
@pytest.mark.one_database
def test_the_spent_quota_goes_with_the_identity(site, provider, by):
    toy.host(site, "total = 5")
    owner, host, other = linked(site, provider), site.user("host"), site.user("other")
    owner.join(host)
    host.submit("toy", toy.files())
    leave(owner, team_ids(host)[0])  # so that they carry this entry
    owner.submit("toy", toy.files())
    host.submit("toy", toy.files())

    if by == "owner":
        read_and_confirm(owner, "/account/unlink")
    else:
        site.ok("user", "unlink", "owner")
    provider.sign_on(other.pages, "owner-id")
    assert (remaining(owner), remaining(other)) == (3, 3)


@pytest.mark.one_database
def test_unlinking_before_deleting_the_account_brings_no_new_quota(site, provider):
    toy.host(site, "total = 5")
    read_and_confirm(owner := linked(site, provider), "/account/unlink")
    owner.submit("toy", toy.files())
    owner.pages.post("/account/delete", name="owner")
    provider.sign_on(site.visitor.pages, "owner-id")
    assert remaining(site.person("owner-id")) == 4
