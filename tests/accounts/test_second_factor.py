import pytest

from tests.support import toy
from tests.support.accounts import (
    age_sign_ins,
    path_of,
    recovery_codes,
    turn_second_factor_on,
    who_is_in,
)
from tests.support.site import PASSWORD

pytestmark = pytest.mark.one_database


def with_password(site):
    browser = site.visitor.pages
    browser.post("/signin", name="owner", password=PASSWORD)
    return browser


def gets_in(site, code):
    (browser := with_password(site)).post("/signin/code", code=code)
    return who_is_in(browser) == "owner"


@pytest.mark.one_database("sqlite", "postgres")
def test_each_code_signs_in_once(site):
    browser, elsewhere = site.user("owner").pages, with_password(site)
    assert browser.post("/account/second-factor", nonce="a", code="abcdef").status_code == 422
    code, recovery = turn_second_factor_on(browser)
    assert (who_is_in(browser), who_is_in(elsewhere)) == ("owner", None)

    typed = ["", f"{code[:3]} {code[3:]}", code, recovery[0].upper(), recovery[0]]
    assert [gets_in(site, each) for each in typed] == [False, True, False, True, False]

    renewed = browser.post("/account/second-factor/recovery-codes", nonce="b").headers["location"]
    new = recovery_codes(browser.text(renewed))
    assert (gets_in(site, recovery[1]), gets_in(site, new[1])) == (False, True)


def test_guessing_is_stopped_and_an_admin_can_take_a_lost_factor_away(site):
    code, _ = turn_second_factor_on(site.user("owner").pages)
    guesses = [with_password(site).post("/signin/code", code="x").status_code for _ in range(10)]
    assert (set(guesses), with_password(site).post("/signin/code", code=code).status_code) == (
        {403},
        429,
    )
    site.ok("user", "reset-second-factor", "owner")
    assert who_is_in(with_password(site)) == "owner"


def test_every_way_in_asks_for_the_code(site, mail, provider):
    own = site.user("owner").pages
    provider.sign_on(own, "subject")
    _, recovery = turn_second_factor_on(own)
    site.ok("user", "email", "owner", "a@example.org")

    def by_mail(browser):
        browser.post("/forgot", name="owner")
        return browser.post(mail.link_for("a@example.org"), password=PASSWORD)

    for way_in in (
        lambda browser: browser.post("/signin", name="owner", password=PASSWORD),
        lambda browser: browser.post("/signup", name="owner", password=PASSWORD),
        lambda browser: provider.sign_on(browser, "subject"),
        by_mail,
        lambda browser: browser.post(path_of(site.ok("user", "reset", "owner")), password=PASSWORD),
    ):
        asking = way_in(browser := site.visitor.pages).headers["location"]
        assert (who_is_in(browser), browser.post("/account/tokens").status_code) == (None, 303)
        browser.post(asking, code=recovery.pop())
        assert who_is_in(browser) == "owner"


@pytest.mark.one_database("sqlite", "postgres")
def test_a_reset_link_ties_no_sign_on_before_the_code(site, provider):
    _, recovery = turn_second_factor_on(own := site.user("owner").pages)
    start = "/signin/sso?invitation=" + site.ok("user", "reset", "owner").strip().rpartition("/")[2]
    intruder, browser = site.visitor.pages, site.visitor.pages
    asking = provider.sign_on(intruder, "intruder", start).headers["location"]
    assert intruder.post(asking, code="wrong").status_code == 403
    assert "Link it, and it signs you in" in own.text("/account")

    provider.sign_on(browser, "rightful", start)
    browser.post(asking, code=recovery[0])
    intruder.post(asking, code=recovery[1])  # the link is used up
    assert (who_is_in(browser), who_is_in(intruder)) == ("owner", None)
    for subject, lands in [("rightful", "/signin/code?next=%2F"), ("intruder", "/")]:
        assert provider.sign_on(site.visitor.pages, subject).headers["location"] == lands


@pytest.mark.one_database("sqlite", "postgres")
def test_a_reset_link_sets_no_password_before_the_code(site):
    _, recovery = turn_second_factor_on(own := site.user("owner").pages)
    link, browser = path_of(site.ok("user", "reset", "owner")), site.visitor.pages

    def works(password):
        return site.visitor.pages.post("/signin", name="owner", password=password).is_redirect

    asking = browser.post(link, password="a new password").headers["location"]
    assert "stays as it was" in browser.text(asking)
    assert (works(PASSWORD), works("a new password"), who_is_in(own)) == (True, False, "owner")

    assert [browser.post(asking, code=recovery[0]).status_code for _ in "12"] == [303, 303]
    assert (works(PASSWORD), works("a new password"), who_is_in(own)) == (False, True, None)
    assert (who_is_in(browser), browser.get(link).status_code) == ("owner", 404)


def test_a_reset_link_that_is_replaced_ends_the_sign_in_that_waits_with_it(site):
    code, _ = turn_second_factor_on(site.user("owner").pages)
    browser = site.visitor.pages
    browser.post(path_of(site.ok("user", "reset", "owner")), password="a new password")
    site.ok("user", "reset", "owner")
    browser.post("/signin/code", code=code)
    assert (who_is_in(browser), gets_in(site, code)) == (None, True)


def test_a_browser_that_was_left_signed_in_cannot_turn_it_off(site):
    turn_second_factor_on(browser := site.user("owner").pages)
    age_sign_ins(site)
    assert browser.post("/account/password", current=PASSWORD, password=PASSWORD).status_code == 303
    for path in ("off", "recovery-codes"):
        assert browser.post(f"/account/second-factor/{path}").status_code == 403
    assert who_is_in(with_password(site)) is None


def test_where_it_is_required_a_role_has_no_rights_without_it(site):
    toy.host(site, phase="blind = true")
    organiser, admin = site.organiser("toy"), site.user("admin", "--admin")
    site.env["GOLDBOARD_SECOND_FACTOR"] = "required"
    entry = site.user("entrant").submit("toy", toy.files())

    def answers():
        return [
            admin.pages.get("/admin").status_code,
            admin.request("GET", f"/submissions/{entry['id']}").status_code,
            organiser.pages.get("/organise/toy/labels").status_code,
            organiser.send("POST", "/benchmarks/toy/labels", toy.gold()).status_code,
            organiser.pages.post("/account/tokens", organiser="true").status_code,
        ]

    assert answers() == [403, 404, 403, 403, 403]
    assert "need a second factor" in organiser.pages.get("/organise/toy").text
    assert "second factor" in site.refused("token", "create", "admin", "--organiser")
    for each in (admin, organiser):
        turn_second_factor_on(each.pages)
    assert answers() == [200] * 5
