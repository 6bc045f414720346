"""An account's address, and the links that are mailed to it."""

import pytest

from tests.support import toy
from tests.support.accounts import age_sign_ins, path_of, sign_up, turn_second_factor_on, who_is_in
from tests.support.mail import MailServer, last_link
from tests.support.site import PASSWORD

pytestmark = pytest.mark.one_database


def test_an_address_counts_once_its_link_is_followed(site, mail):
    browser, scanner = site.visitor.pages, site.visitor.pages
    assert "must be verified" in browser.text("/signup")
    sign_up(browser, "owner", email=" Owner <OWNER@Example.org> ")
    link = mail.link_for("owner@example.org")

    scanner.text(link)
    scanner.post("/forgot", name="owner")
    assert mail.take() == []

    assert [browser.get(link).headers["location"] for _ in "12"] == ["/account?done=verified"] * 2
    scanner.post("/signin", name="Owner@example.org", password=PASSWORD)
    assert who_is_in(scanner) == "owner"


def test_a_change_needs_a_fresh_sign_in_ends_old_links_and_tells_the_old_address(site, mail):
    owner = site.user("owner", "--email", "old@example.org")
    browser = owner.pages
    browser.post("/forgot", name="owner")
    reset = last_link(mail.take()[-1])

    assert "not a mail address" in browser.post("/account/email", email="a@b\nBcc: c@d.org").text
    browser.post("/account/email", email="new@example.org")
    browser.get(mail.link_for("new@example.org"))
    [told] = mail.take()
    assert (told["To"], "was changed" in told["Subject"]) == ("old@example.org", True)
    assert browser.get(reset).status_code == 404

    age_sign_ins(site)
    assert browser.post("/account/email", email="thief@example.org").status_code == 403


def change_password(browser):
    assert browser.post("/account/password", current=PASSWORD, password="another one").is_redirect


@pytest.mark.parametrize("shut_others_out", [change_password, turn_second_factor_on])
def test_an_unverified_address_outlasts_other_sign_ins_but_is_then_the_owners_to_confirm(
    site, mail, shut_others_out
):
    sign_up(browser := site.visitor.pages, "owner", email="a@example.org")
    link = mail.link_for("a@example.org")
    shut_others_out(browser)

    for intruder in (site.visitor.pages, site.user("outsider").pages):
        assert intruder.post(link).headers["location"] == "/signin"
    assert "This makes a@example.org the address" in browser.text(link)
    assert "we have mailed to a@example.org" in browser.text("/account")
    assert browser.post(link).headers["location"] == "/account?done=verified"
    assert 'a@example.org <span class="badge green">Verified' in browser.text("/account")


def test_a_link_that_was_held_up_does_not_leave_after_a_new_password(site):
    MailServer(site)  # which is down
    sign_up(browser := site.visitor.pages, "owner", email="a@example.org")
    assert "a@example.org" in site.ok("mail", "list")
    change_password(browser)
    assert "a@example.org" not in site.ok("mail", "list")


@pytest.mark.parametrize("way", ["password", "sign-on"])
def test_a_reset_link_drops_an_unverified_address(site, mail, provider, way):
    sign_up(site.visitor.pages, "owner", email="intruder@example.org")
    link, browser = mail.link_for("intruder@example.org"), site.visitor.pages
    reset = path_of(site.ok("user", "reset", "owner"))
    if way == "password":
        browser.post(reset, password=PASSWORD)
    else:
        provider.sign_on(browser, "back", f"/signin/sso?invitation={reset.rpartition('/')[2]}")
    assert (browser.post(link).status_code, "intruder" in browser.text("/account")) == (404, False)


def test_nobody_learns_that_an_address_is_taken_but_whoever_reads_its_mail(site, mail):
    site.ok("user", "add", "owner", "--email", "a@example.org", "--password-stdin", stdin=PASSWORD)
    browser = site.user("outsider").pages
    assert browser.post("/account/email", email="a@example.org").status_code == 303
    assert "Another account has" in browser.post(mail.link_for("a@example.org")).text


def test_a_forgotten_password_gets_the_same_reply_whoever_is_named(site, mail):
    site.ok("user", "add", "owner", "--email", "a@example.org", "--password-stdin", stdin=PASSWORD)
    site.ok("user", "add", "no address")
    browser = site.visitor.pages
    names = ["nobody", "no address", "nobody@example.org", *["A@example.org"] * 7]
    answers = [browser.post("/forgot", name=name) for name in names]
    assert len({(each.status_code, each.headers["location"], each.text) for each in answers}) == 1

    first, *others = mail.take()
    assert len(others) == 4
    browser.post(last_link(first), password="another password")
    assert who_is_in(browser) == "owner"
    for used in (last_link(first), last_link(others[0])):
        answer = site.visitor.pages.get(used)
        assert (answer.status_code, "no longer works</h1>" in answer.text) == (404, True)
        assert ("If you have set your password" in answer.text, "/forgot" in answer.text) == (
            True,
            True,
        )


def test_an_admins_links_are_mailed_as_well_as_printed(site, mail):
    browser = site.visitor.pages
    roster = "Name;E-mail\nfirst;First@example.org\nsecond;none\nthird;\n"
    imported = site.cli("user", "import", site.write("roster.csv", roster))
    assert imported.out.count("/password/") == 3
    assert '"none" is no mail address' in imported.err
    browser.post(mail.link_for("first@example.org"), password=PASSWORD)
    assert who_is_in(browser) == "first"

    assert "/password/" in site.ok("user", "reset", "first")
    assert browser.get(mail.link_for("first@example.org")).status_code == 200


def test_only_admins_and_the_organisers_who_asked_see_an_address(site):
    toy.host(site)
    owner, teammate = site.user("owner", "--email", "owner@example.org"), site.user("teammate")
    teammate.join(owner)
    entry, organiser = owner.submit("toy", toy.files(), public=True), site.organiser("toy")

    def shows_it(person, path):
        return "owner@example.org" in person.pages.text(path) + (
            person.request("GET", path).text if path.startswith("/submissions") else ""
        )

    def is_exported(name):
        return "owner@example.org" in organiser.request("GET", f"/benchmarks/toy/{name}").text

    assert shows_it(site.user("admin", "--admin"), "/admin/users")
    assert not shows_it(organiser, "/organise/toy/entrants")
    toy.update(site, 'ask = ["email"]')
    assert not any(map(is_exported, ("entrants", "entrants.csv", "export.csv")))

    owner.send("POST", "/benchmarks/toy/registration", email="other@example.org")
    assert shows_it(organiser, "/organise/toy/entrants")
    assert is_exported("entrants.csv")
    assert not any(shows_it(teammate, each) for each in ("/account", f"/submissions/{entry['id']}"))
