import base64
import hashlib
import html
import re
import time
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from authlib.integrations.httpx_client import OAuth2Client

from goldboard.accounts import links
from goldboard.db.base import now
from tests.support.accounts import age_sign_ins, path_of, sign_up, turn_second_factor_on, who_is_in
from tests.support.provider import Provider
from tests.support.site import PASSWORD
from tests.support.teams import invitation

pytestmark = pytest.mark.one_database


def sign_on_button(page):
    return re.search(r'href="(/signin/sso[^"]*)', page)[1].replace("&amp;", "&")


def signed_on(site, provider, subject):
    provider.sign_on(browser := site.visitor.pages, subject)
    return who_is_in(browser)


@pytest.mark.one_database("sqlite", "postgres")
def test_the_first_sign_in_makes_the_account_and_later_ones_go_by_the_subject(site, provider):
    provider.know("1", preferred_username="first", email="First@example.org", email_verified=True)
    link, browser = invitation(site.user("owner")), site.visitor.pages
    browser.text(link)
    way_back = provider.way_back(browser, "1")
    assert browser.get(way_back).headers["location"] == link
    assert browser.get(way_back).status_code == 303  # a reload
    assert "first@example.org" in browser.text("/account")

    provider.know("1", preferred_username="renamed")
    assert signed_on(site, provider, "1") == "first"
    site.ok("user", "disable", "first")
    assert signed_on(site, provider, "1") is None


def test_a_matching_name_or_unverified_address_takes_over_nothing(site, provider):
    site.ok("user", "add", "owner", "--admin", "--email", "owner@example.org")
    provider.know("2", name="OWNER", email="owner@example.org", email_verified=False)
    browser = site.visitor.pages
    asking = provider.sign_on(browser, "2").headers["location"]
    assert (who_is_in(browser), "“OWNER” is taken" in browser.text(asking)) == (None, True)
    assert site.visitor.pages.post(asking, name="thief").status_code == 404

    assert browser.post(asking, name="owner").status_code == 409
    browser.post(asking, name="namesake")
    assert signed_on(site, provider, "2") == "namesake"
    assert "owner@example.org" not in browser.text("/account")


def form_action(page):
    return html.unescape(re.search(r'class="card" method="post" action="([^"]+)', page)[1])


@pytest.mark.parametrize("signup", ["open", "invite"])
def test_a_verified_address_makes_no_second_account_and_links_after_a_sign_in(
    site, provider, signup
):
    site.env["GOLDBOARD_SIGNUP"] = signup
    site.ok("user", "add", "owner", "--email", "a@example.org", "--password-stdin", stdin=PASSWORD)
    site.ok("user", "add", "outsider", "--password-stdin", stdin=PASSWORD)
    provider.know("known", name="free name", email="A@example.org", email_verified=True)
    browser = site.visitor.pages
    offer = provider.sign_on(browser, "known", "/signin/sso?next=/submissions").headers["location"]
    sign_in = form_action(browser.text(offer))
    assert browser.post("/signin/sso/name", name="second").status_code == 409
    assert (browser.post(offer).status_code, who_is_in(browser)) == (401, None)
    browser.post(sign_in, name="outsider", password=PASSWORD)
    assert browser.post(offer).status_code == 403

    browser.post(sign_in, name="owner", password=PASSWORD)
    age_sign_ins(site)
    assert browser.post(offer).status_code == 403
    back = browser.post(sign_in, name="owner", password=PASSWORD).headers["location"]
    assert signed_on(site, provider, "known") is None
    assert browser.post(form_action(browser.text(back))).headers["location"] == "/submissions"
    assert signed_on(site, provider, "known") == "owner"

    provider.know("heir", email="a@example.org", email_verified=True)
    assert "tied to someone else" in provider.sign_on(site.visitor.pages, "heir").text


def asked_for_a_name(provider, browser, subject):
    provider.know(subject, name="(unusable)")
    return provider.sign_on(browser, subject).headers["location"]


@pytest.mark.one_database("sqlite", "postgres")
def test_the_form_for_a_name_bears_a_second_click_but_not_a_sign_out(site, provider):
    asking = asked_for_a_name(provider, browser := site.visitor.pages, "clicker")
    before = dict(browser.cookies)
    for _ in "12":
        browser.cookies = dict(before)  # the second click drops the answer to the first
        browser.post(asking, name="chosen")
        assert who_is_in(browser) == "chosen"
    assert browser.get(asking).headers["location"] == "/account"

    browser.post("/signout")
    for name in ("chosen", "any"):
        assert (browser.post(asking, name=name).status_code, who_is_in(browser)) == (404, None)


def test_a_second_click_comes_within_minutes(site, provider, monkeypatch):
    asking = asked_for_a_name(provider, browser := site.visitor.pages, "slow")
    before = dict(browser.cookies)
    browser.post(asking, name="chosen")
    browser.cookies = before
    monkeypatch.setattr(links, "now", lambda: now() + timedelta(minutes=3))
    assert (browser.post(asking, name="chosen").status_code, who_is_in(browser)) == (404, None)


def test_the_form_for_a_name_ends_with_the_accounts_sign_ins(site, provider):
    asking = asked_for_a_name(provider, browser := site.visitor.pages, "unlinked")
    browser.post(asking, name="chosen")
    site.ok("user", "unlink", "chosen")
    assert (browser.post(asking, name="any").status_code, who_is_in(browser)) == (404, None)


def test_a_form_for_a_name_that_was_left_open_leads_to_no_one_elses_account(site, provider):
    asking = asked_for_a_name(provider, left := site.visitor.pages, "linker")
    provider.sign_on(site.user("owner").pages, "linker")
    assert (left.post(asking, name="any").status_code, who_is_in(left)) == (404, None)

    for name in ("first", "second"):
        left.post(asked_for_a_name(provider, left, f"the {name}"), name=name)
        assert who_is_in(left) == name
        del left.cookies["goldboard_sign_in"]


def test_the_same_subject_at_another_issuer_is_someone_else(site, provider, new_site):
    assert signed_on(site, provider, "same") == "same"
    with Provider().running() as other:
        moved = new_site("sqlite")
        moved.env = site.env | other.settings
        assert other.sign_on(moved.visitor.pages, "same").headers["location"] == "/signin/sso/name"


def test_a_signed_in_user_links_their_own_and_no_one_elses(site, provider):
    owner, outsider = site.user("owner").pages, site.user("outsider").pages
    assert provider.sign_on(owner, "3").headers["location"] == "/account?done=linked"
    assert signed_on(site, provider, "3") == "owner"
    assert provider.sign_on(outsider, "3").status_code == 409

    age_sign_ins(site)
    assert provider.sign_on(outsider, "4").status_code == 403
    site.ok("user", "unlink", "owner")
    assert signed_on(site, provider, "3") == "3"


def test_signing_in_at_someone_elses_browser_links_nothing(site, provider):
    browser = site.user("owner").pages
    provider.sign_on(browser, "visitor", sign_on_button(browser.text("/signin")))
    assert who_is_in(browser) == "visitor"


def is_fresh(browser):
    return browser.get("/account/second-factor/off").status_code == 200


def test_signing_in_again_has_the_provider_ask_again_and_ends_the_earlier_sign_in(site, provider):
    def asked(start):
        query = dict(parse_qsl(urlsplit(browser.get(start).headers["location"]).query))
        return query.get("prompt"), query.get("max_age")

    browser, copy = site.visitor.pages, site.visitor.pages
    assert asked("/signin/sso") == (None, None)
    provider.sign_on(browser, "returning")
    age_sign_ins(site)
    again, copy.cookies = sign_on_button(browser.text("/signin")), dict(browser.cookies)
    assert asked(again) == ("login", "0")

    provider.know("returning", auth_time=int(time.time()))
    provider.sign_on(browser, "returning", again)
    assert (is_fresh(browser), who_is_in(copy)) == (True, None)


@pytest.mark.parametrize("auth_time", [int(time.time()) - 3600, None], ids=["old", "missing"])
def test_a_sign_on_for_which_the_provider_asked_nothing_is_not_fresh(site, provider, auth_time):
    provider.know("idle", auth_time=auth_time)
    provider.sign_on(browser := site.visitor.pages, "idle")
    age_sign_ins(site)
    again = sign_on_button(browser.text("/signin"))
    assert provider.sign_on(browser, "idle", again).status_code == 403
    provider.sign_on(browser, "idle")  # as if to link it
    assert (who_is_in(browser), is_fresh(browser)) == ("idle", False)

    browser.post("/signout")
    provider.sign_on(browser, "idle")
    assert (who_is_in(browser), is_fresh(browser)) == ("idle", False)

    link = path_of(site.ok("user", "reset", "idle"))
    provider.sign_on(browser, "idle", sign_on_button(browser.text(link)))
    assert (is_fresh(browser), browser.get(link).status_code) == (True, 404)

    code, _ = turn_second_factor_on(browser)
    browser.post("/signout")
    browser.post(provider.sign_on(browser, "idle").headers["location"], code=code)
    assert is_fresh(browser)


@pytest.mark.parametrize(
    ("token", "userinfo", "taken"),
    [
        ({"email": "a@example.org"}, {"email": "b@example.org", "email_verified": True}, ["b"]),
        ({"email": "a@example.org"}, {"email_verified": True}, []),
        ({"email_verified": True}, {"email": "b@example.org"}, []),
        ({"email": "a@example.org", "email_verified": True}, {"email": "b@example.org"}, ["a"]),
    ],
)
def test_an_address_is_verified_only_by_the_answer_that_names_it(
    site, provider, monkeypatch, token, userinfo, taken
):
    send = OAuth2Client.send

    def send_after_a_change(client, request, **options):
        provider.know("mixed", **(userinfo if request.url.path == "/userinfo" else token))
        return send(client, request, **options)

    monkeypatch.setattr(OAuth2Client, "send", send_after_a_change)
    provider.sign_on(browser := site.visitor.pages, "mixed")
    assert re.findall(r"(\w)@example.org <span", browser.text("/account")) == taken


def test_an_answer_counts_only_in_the_browser_that_asked_for_it(site, provider):
    browser, victim, member = site.visitor.pages, site.visitor.pages, site.user("member").pages
    way_back, own_way = provider.way_back(browser, "5"), provider.way_back(victim, "6")
    code = re.search("code=[^&]+", way_back)[0]
    for visitor, path, words in [
        (browser, re.sub("state=[^&]+", "state=wrong", way_back), "not started in this browser"),
        (browser, f"/signin/sso/callback?{code}", "not started in this browser"),
        (victim, way_back, "not started in this browser"),
        (member, way_back, "not started in this browser"),
        (victim, re.sub("code=[^&]+", code, own_way), "nonce"),
        (browser, "/signin/sso/callback?error=access_denied", "did not sign you in"),
    ]:
        answer = visitor.get(path)
        assert (answer.status_code, words in answer.text) == (403, True), path
    assert (who_is_in(browser), who_is_in(victim)) == (None, None)


def test_the_code_is_redeemed_with_the_verifier_of_its_challenge(site, provider, monkeypatch):
    """The provider does not check this itself."""
    sent, send = [], OAuth2Client.send
    monkeypatch.setattr(
        OAuth2Client, "send", lambda self, one, **rest: sent.append(one) or send(self, one, **rest)
    )
    browser = site.visitor.pages
    address = browser.get("/signin/sso").headers["location"]
    browser.get(provider.authorize(address, "7"))

    asked = dict(parse_qsl(urlsplit(address).query))
    [form] = [dict(parse_qsl(each.content.decode())) for each in sent if each.method == "POST"]
    challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
    assert (asked["code_challenge_method"], f"{asked['code_challenge']}=") == (
        "S256",
        challenge.decode(),
    )


def test_an_expired_token_rotated_keys_and_a_provider_that_is_down(site):
    site.env |= (provider := Provider()).settings
    browser = site.visitor.pages
    with provider.running():
        assert signed_on(site, provider, "person") == "person"
        keys, way_back = provider.client.get("/jwks").json(), provider.way_back(browser, "person")

    for path in ("/signin/sso", way_back):
        answer = browser.get(path)
        assert (answer.status_code, "cannot reach Campus" in answer.text) == (503, True)
    assert sign_up(site.visitor.pages, "with a password").status_code == 303

    with provider.running():
        assert provider.client.get("/jwks").json() != keys
        assert signed_on(site, provider, "person") == "person"
    with provider.running(token_seconds=-300):
        answer = provider.sign_on(browser, "person")
    assert (answer.status_code, "expired" in answer.text, who_is_in(browser)) == (403, True, None)


def test_without_passwords_no_form_takes_one_and_an_admins_link_ties_the_account(site, provider):
    site.ok("user", "add", "owner", "--password-stdin", stdin=PASSWORD)
    site.env["GOLDBOARD_PASSWORDS"] = "off"
    link, browser = path_of(site.ok("user", "reset", "owner")), site.visitor.pages
    provider.sign_on(member := site.visitor.pages, "member")
    for path in ("/signin", "/signup", "/forgot", "/account/password", link):
        assert member.post(path, name="owner", password=PASSWORD).status_code == 403
    for path in ("/signin", "/signup", link):
        assert 'type="password"' not in browser.text(path)

    provider.sign_on(browser, "8", sign_on_button(browser.text(link)))
    assert (who_is_in(browser), browser.get(link).status_code) == ("owner", 404)
