"""No way in passes by invite-only sign-up or the list of domains."""

import pytest

from tests.support.accounts import path_of, sign_up, who_is_in
from tests.support.teams import invitation

pytestmark = pytest.mark.one_database

DOMAINS = {"GOLDBOARD_SIGNUP_DOMAINS": "@Example.org, *.example.edu"}


def test_an_address_at_a_listed_domain_comes_before_the_account(site, mail):
    site.env |= DOMAINS
    browser = site.visitor.pages
    for address in ("", "a@example.com", "a@notexample.org", "a@example.org.example.com"):
        assert sign_up(browser, "newcomer", email=address).status_code == 403

    sign_up(browser, "newcomer", email="a@cs.example.edu")
    assert who_is_in(browser) is None
    link = mail.link_for("a@cs.example.edu")
    sign_up(browser, "newcomer", link)
    assert "a@cs.example.edu" in browser.text("/account")
    assert sign_up(site.visitor.pages, "second", link).status_code == 404

    for address in ("", "a@example.com"):
        assert browser.post("/account/email", email=address).status_code == 403


def test_a_domain_beyond_ascii_matches_itself_and_not_its_look_alike(site, mail):
    site.env["GOLDBOARD_SIGNUP_DOMAINS"] = "Straße.example, *.münchen.example"
    browser = site.visitor.pages
    assert 'type="email"' not in browser.text("/signup")  # Chromium would send strasse.example
    assert sign_up(browser, "newcomer", email="a@strasse.example").status_code == 403
    for address in ("a@straße.example", "b@cs.MÜNCHEN.example", "c@xn--strae-oqa.example"):
        sign_up(browser, "newcomer", email=address)
    assert sorted(each["To"] for each in mail.take()) == [
        "a@xn--strae-oqa.example",
        "b@cs.xn--mnchen-3ya.example",
        "c@xn--strae-oqa.example",
    ]


def test_no_invitation_passes_by_the_domains_and_no_address_by_the_invitation(site, mail):
    site.env |= DOMAINS | {"GOLDBOARD_SIGNUP": "invite", "GOLDBOARD_TEAM_SIGNUP": "on"}
    browser, invited = site.visitor.pages, path_of(site.ok("user", "invite"))
    for path in (invited, f"/signup?next={invitation(site.user('owner'))}"):
        assert sign_up(browser, "newcomer", path).status_code == 403
    assert sign_up(browser, "newcomer", email="a@example.org").status_code == 403

    links = []
    for address in ("a@example.org", "b@example.org"):
        browser.post(invited, email=address)
        links.append(mail.link_for(address))
    answers = [sign_up(site.visitor.pages, *each) for each in zip("ab", links, strict=True)]
    assert [each.status_code for each in answers] == [303, 404]


@pytest.mark.parametrize("admits", [False, True])
def test_sign_on_opens_a_closed_site_only_if_the_operator_says_so(site, provider, admits):
    site.env |= {"GOLDBOARD_SIGNUP": "invite", "GOLDBOARD_OIDC_SIGNUP": "on" if admits else "off"}
    assert provider.sign_on(site.visitor.pages, "first").status_code == (303 if admits else 403)

    start = path_of(site.ok("user", "invite")).replace("/signup", "/signin/sso")
    provider.sign_on(browser := site.visitor.pages, "second", start)
    assert who_is_in(browser) == "second"
    assert provider.sign_on(site.visitor.pages, "third", start).status_code == 404


def test_sign_on_needs_an_address_that_the_provider_has_verified_at_a_listed_domain(site, provider):
    site.env |= DOMAINS | {"GOLDBOARD_OIDC_SIGNUP": "on"}
    for claims, status in [
        ({}, 403),
        ({"email": "a@example.org", "email_verified": False}, 403),
        ({"email": "a@example.com", "email_verified": True}, 403),
        ({"email": "a@example.org", "email_verified": True}, 303),
    ]:
        provider.know("someone", **claims)
        assert provider.sign_on(site.visitor.pages, "someone").status_code == status
