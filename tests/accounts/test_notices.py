import re

import pytest

from tests.support import toy
from tests.support.mail import last_link
from tests.support.site import PASSWORD

pytestmark = pytest.mark.one_database


@pytest.fixture
def entrant(site, mail):
    def add(name):
        options = "--email", f"{name}@example.org", "--password-stdin"
        site.ok("user", "add", name, *options, stdin=PASSWORD)
        return site.person(name)

    return add


def test_an_entrant_is_told_of_each_decision_and_of_its_reason(site, mail, entrant):
    toy.host(site, "approve_entrants = true\nreview = true")
    first, second = entrant("first"), entrant("second")
    for each in (first, second):
        each.send("POST", "/benchmarks/toy/registration")
    for _ in "12":
        site.ok("entrant", "approve", "toy", "first")
    site.ok("entrant", "reject", "toy", "second", "--reason", "Zażółć <b>")
    entry = first.submit("toy", toy.files(), public=True, name="Ours")
    site.ok("entry", "approve", entry["id"])

    approved, rejected, published = mail.take()
    assert [(each["To"], each["Subject"]) for each in (approved, rejected, published)] == [
        ("first@example.org", "[Goldboard] Toy: your registration is approved"),
        ("second@example.org", "[Goldboard] Toy: your registration is rejected"),
        ("first@example.org", "[Goldboard] Toy: your entry is approved"),
    ]
    assert "The reason: Zażółć <b>" in rejected.get_content()
    assert rejected.get_content_type() == "text/plain"


def test_a_label_fix_and_the_reveal_are_told_in_words_that_give_no_score_away(site, mail, entrant):
    toy.host(site, phase="blind = true")
    entrant("idle")
    for name, right in (("gains", 73), ("loses", 100)):
        entrant(name).submit("toy", toy.files(right))

    def told():
        mails = mail.take()
        assert sorted(each["To"] for each in mails) == ["gains@example.org", "loses@example.org"]
        [text] = {each.get_content().partition("http")[0] for each in mails}
        assert not re.search(r"\d", text)
        return text

    site.ok("labels", "load", "toy", site.write_folder("fix", toy.gold(90)), "--yes")
    assert "corrected the labels of answer" in told()
    toy.update(site, phase=f"blind = true\ncloses = {toy.in_days(0)}")
    site.ok("phase", "reveal", "toy", "--yes")
    assert "final standings of Toy" in told()


def test_announcements_are_mailed_when_asked_and_until_one_opts_out(site, mail, entrant):
    toy.host(site)
    entrant("owner").submit("toy", toy.files())
    browser = site.visitor.pages
    site.ok("announce", "toy", "Not by mail")
    site.ok("announce", "toy", "The deadline\nBcc: moves@example.org", "--mail")
    [sent] = mail.take()
    assert (sent["Bcc"], sent["List-Unsubscribe"].endswith(f"{last_link(sent)}>")) == (None, True)

    browser.text(last_link(sent))  # as a mail scanner would
    site.ok("announce", "toy", "Still sent", "--mail")
    browser.post(mail.link_for("owner@example.org"))
    site.ok("announce", "toy", "No longer sent", "--mail")
    browser.post("/forgot", name="owner")
    assert mail.link_for("owner@example.org").startswith("/password/")


@pytest.mark.parametrize("form", ["data", "files"], ids=["urlencoded", "multipart"])
def test_a_mail_provider_unsubscribes_with_one_post_and_no_cookie(site, mail, entrant, form):
    site.env["GOLDBOARD_URL"] = "https://board.example.org"
    owner = entrant("owner")
    entrant("teammate").join(owner)
    sent = mail.take()[-1]
    name, value = sent["List-Unsubscribe-Post"].split("=")
    assert (name, value) == ("List-Unsubscribe", "One-Click")

    url, body = sent["List-Unsubscribe"].strip("<>"), (None, value) if form == "files" else value
    assert "Stop the notices" in site.visitor.pages.text(url)
    assert site.visitor.pages.request("POST", url, **{form: {name: body}}).status_code == 200
    assert "owner gets no more notices" in site.visitor.pages.text(url)


def test_the_others_in_a_team_are_told_who_has_joined(site, mail, entrant):
    owner, teammate = entrant("owner"), entrant("teammate")
    assert owner.pages.cookies != teammate.pages.cookies
    mail.take()
    teammate.join(owner)
    [sent] = mail.take()
    assert (sent["To"], 'teammate joined "owner"' in sent.get_content()) == (
        "owner@example.org",
        True,
    )


def test_a_site_without_mail_says_so_and_announces_nothing(site):
    toy.host(site)
    assert "GOLDBOARD_SMTP_URL" in site.refused("announce", "toy", "Hello", "--mail")
    assert site.visitor.get("/benchmarks/toy/announcements") == []
    assert "Ask the organiser" in site.visitor.pages.post("/forgot", name="anyone").text
