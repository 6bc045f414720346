import re
from urllib.parse import urlsplit

import pytest
from sqlalchemy import select

from goldboard.db.tables import SignIn, Token, User
from tests.support.site import PASSWORD, Person


def signed_in(site, name="owner", password=PASSWORD, path="/signin"):
    browser = site.visitor.pages
    browser.post(path, name=name, password=password)
    return browser


def is_in(browser):
    return browser.get("/account").status_code == 200


def test_sign_up_out_and_in(site):
    browser = signed_in(site, "Owner", path="/signup")
    cookies = dict(browser.cookies)
    assert is_in(browser)

    browser.post("/signout")
    browser.cookies = cookies

    assert not is_in(browser)
    assert not is_in(signed_in(site, password="wrong password"))
    assert is_in(signed_in(site, " OWNER "))


def test_a_refused_sign_up_says_why_and_keeps_the_name(site):
    site.user("owner")
    for name, password, message in [
        ("ＯＷＮ\u200bER", PASSWORD, "is taken"),
        ("newcomer", "short", "8 to 1024 characters"),
        ("=1+1", PASSWORD, "starts with a letter or a digit"),
    ]:
        page = site.visitor.pages.post("/signup", name=name, password=password).text
        assert message in page
        assert f'value="{name}"' in page


def test_a_token_is_shown_once_and_no_secret_is_stored_as_it_is(site):
    browser = signed_in(site, path="/signup")
    token = re.search(r"gb_[\w-]+", browser.post("/account/tokens", label="Laptop").text)[0]
    account = browser.text("/account")
    with site.database() as database, database.read() as session:
        stored = session.execute(
            select(User.password_hash, Token.digest, SignIn.digest)
            .join_from(User, Token)
            .join(SignIn)
        ).one()

    assert "Laptop" in account and token not in account
    assert stored[0].startswith("$argon2id$")
    assert not any(secret in str(stored) for secret in (PASSWORD, token, *browser.cookies.values()))
    assert Person(site, "owner", token).get("/submissions") == []
    browser.post(re.search(r"/account/tokens/\d+/revoke", account)[0])
    assert Person(site, "owner", token).request("GET", "/submissions").status_code == 401


def test_changing_the_password_ends_the_other_sign_ins(site):
    site.ok("user", "add", "owner", "--password-stdin", stdin=f"{PASSWORD}\n")
    here, elsewhere = signed_in(site), signed_in(site)
    assert (
        here.post("/account/password", current="wrong", password="another one").status_code == 403
    )
    assert is_in(elsewhere)

    here.post("/account/password", current=PASSWORD, password="another one")

    assert (is_in(here), is_in(elsewhere), is_in(signed_in(site))) == (True, False, False)
    assert is_in(signed_in(site, password="another one"))


def test_a_password_link_works_once_and_a_newer_one_replaces_it(site):
    replaced = urlsplit(site.ok("user", "add", "owner").strip()).path
    link = urlsplit(site.ok("user", "reset", "owner").strip()).path
    assert not is_in(signed_in(site, password=""))
    assert not is_in(signed_in(site, path=replaced))
    assert not is_in(signed_in(site, password="short", path=link))
    assert is_in(signed_in(site, path=link))
    assert not is_in(signed_in(site, password="a second use", path=link))


def test_where_sign_up_is_by_invitation_each_link_admits_one(site):
    site.env["GOLDBOARD_SIGNUP"] = "invite"
    site.user("taken")
    link = site.ok("user", "invite").strip().removeprefix("http://127.0.0.1:8000")
    assert not is_in(signed_in(site, path="/signup"))
    assert not is_in(signed_in(site, path="/signup?invitation=guess"))
    assert not is_in(signed_in(site, "taken", path=link))
    assert is_in(signed_in(site, path=link))
    assert not is_in(signed_in(site, "second", path=link))


def test_signing_in_leads_back_only_to_this_site(site):
    signed_in(site, path="/signup")
    for wanted, reached in [
        ("/submissions", "/submissions"),
        ("//example.org", "/"),
        ("/\\example.org", "/"),
        ("https://example.org", "/"),
    ]:
        response = site.visitor.pages.post(
            f"/signin?next={wanted}", name="owner", password=PASSWORD
        )
        assert response.headers["location"] == reached


@pytest.mark.one_database
def test_signing_in_again_ends_the_sign_in_that_it_replaces(site):
    browser, copy = signed_in(site, path="/signup"), site.visitor.pages
    copy.cookies, elsewhere = dict(browser.cookies), signed_in(site)
    browser.post("/signin", name="owner", password="a typo")
    assert is_in(copy)
    browser.post("/signin", name="owner", password=PASSWORD)
    assert (is_in(browser), is_in(copy), is_in(elsewhere)) == (True, False, True)
