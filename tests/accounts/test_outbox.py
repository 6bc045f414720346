import logging
import re
import smtplib
import ssl
from email import message_from_bytes
from email.header import decode_header, make_header
from urllib.parse import quote

import pytest
from aiosmtpd.smtp import AuthResult
from sqlalchemy import select

from goldboard.accounts import mailer
from goldboard.db.tables import Link
from goldboard.mail import smtp
from tests.support.certificates import make_certificate
from tests.support.mail import MailServer, last_link
from tests.support.server import wait_until
from tests.support.site import PASSWORD


def add_owner(site):
    site.ok("user", "add", "owner", "--email", "a@example.org", "--password-stdin", stdin=PASSWORD)


def import_roster(site, size):
    addresses = [f"person{number}@example.org" for number in range(size)]
    rows = "".join(f"{each.partition('@')[0]},{each}\n" for each in addresses)
    site.ok("user", "import", site.write("roster.csv", f"name,email\n{rows}"))
    return addresses


@pytest.mark.one_database
def test_mail_waits_for_a_dead_server_and_has_no_link_until_it_is_sent(site):
    mail = MailServer(site)
    add_owner(site)
    assert site.visitor.pages.post("/forgot", name="owner").status_code == 303
    wait_until(lambda: "refused" in site.ok("mail", "list"), "a failed try")

    assert "waits" in site.ok("mail", "list")
    assert "refused" in site.refused("mail", "test", "a@example.org")
    with site.database() as database, database.read() as session:
        assert session.scalars(select(Link)).all() == []
    with mail.running():
        assert site.visitor.pages.get(mail.link_for("a@example.org")).status_code == 200


@pytest.mark.one_database
def test_a_server_that_hangs_holds_up_no_request_and_a_backup_has_no_live_link(site, mail):
    add_owner(site)
    mail.is_awake.clear()
    browser = site.visitor.pages
    assert [browser.post("/forgot", name="owner").status_code for _ in "123"] == [303] * 3
    assert browser.post("/signup", name="newcomer", password=PASSWORD).status_code == 303
    with site.database() as database, database.read() as session:
        stored = "\n".join(session.connection().connection.driver_connection.iterdump())

    assert mail.received == []
    mail.is_awake.set()
    secrets = {last_link(each).rpartition("/")[2] for each in mail.take()}
    assert (len(secrets), [each for each in secrets if each in stored]) == (3, [])


@pytest.mark.one_database
def test_a_refused_address_holds_up_no_other_and_one_that_is_put_off_is_tried_again(site, mail):
    gone, later, fine = import_roster(site, 3)
    mail.answers |= {gone: "550 5.1.1 No such mailbox", later: "451 Try again later"}
    site.visitor.pages.text("/")
    wait_until(lambda: "451 Try again" in site.ok("mail", "list"), "the first try")
    del mail.answers[later]

    assert [each["To"] for each in mail.take()] == [fine, later]
    assert re.search("given up +550 5.1.1 No such mailbox", site.ok("mail", "list"))
    del mail.answers[gone]
    site.ok("mail", "retry")
    assert [each["To"] for each in mail.take()] == [gone]


@pytest.mark.one_database("sqlite", "postgres")
def test_a_refusal_that_is_not_of_the_recipient_is_logged_shown_and_loses_no_mail(
    site, mail, caplog, monkeypatch
):
    monkeypatch.setattr(logging.getLogger("goldboard"), "handlers", [caplog.handler])
    addresses = import_roster(site, 4)
    mail.answers |= {
        addresses[0]: f"554 5.7.1 <{addresses[0]}>: Relay access denied",
        addresses[1]: "550 relay not permitted",
        addresses[2]: "550 5.1.8 Sender address rejected",
        "DATA": "550 5.4.5 Daily user sending limit exceeded",
    }
    admin = site.user("admin", "--admin").pages
    wait_until(lambda: len(re.findall("waits +55", site.ok("mail", "list"))) == 4, "a try of each")

    assert re.search(r"(?s)Mail was not sent:</b> 55.*keeps 4 mails to try", admin.text("/admin"))
    assert "554 5.7.1 (address) Relay access denied" in caplog.text
    assert ("5.4.5 Daily" in caplog.text, "@example.org" in caplog.text) == (True, False)
    mail.answers.clear()
    assert "4 mails" in site.ok("mail", "retry")
    assert sorted(each["To"] for each in mail.take()) == addresses
    assert "Mail was not sent" not in admin.text("/admin")


@pytest.mark.one_database
def test_a_mail_that_is_never_taken_is_given_up_at_last(site, mail, monkeypatch):
    monkeypatch.setattr(mailer, "_MOST_TRIES", 1)
    mail.answers[import_roster(site, 1)[0]] = "550 Unrouteable address"
    admin = site.user("admin", "--admin").pages
    assert (mail.take(), "and 1 given up" in admin.text("/admin")) == ([], True)


@pytest.mark.one_database
def test_a_mail_arrives_as_it_was_written_and_in_lines_that_the_rfcs_allow(site, mail):
    name = "Таблица результатов лаборатории обработки естественного языка"
    site.env |= {"GOLDBOARD_URL": "https://straße.example", "GOLDBOARD_SITE_NAME": "B"}
    site.env["GOLDBOARD_MAIL_FROM"] = f"{name} <board@straße.example>"
    link = f"https://straße.example/unsubscribe/{'x' * 80}"
    with smtp.mail_server(settings := site.settings) as server:
        for words in ("模型评测 a Zażółć " * 12 + "!", "=?utf-8?q?Bcc=0A?=", "long" * 300, "Plain"):
            text = f"From here on\n.\n{words}\n"
            smtp.send(server, settings, smtp.Message("1", "a@example.org", words, text, link))
            got, lines = mail.received.pop(), mail.raw.decode("ascii").split("\r\n")
            assert got["Subject"] == f"[B] {words}"
            assert got.get_content().splitlines() == text.splitlines()
            assert max(len(each) for each in lines if "=?utf-8?" in each) <= 76
            assert max(map(len, lines)) <= 998
    sender = make_header(decode_header(message_from_bytes(mail.raw)["From"]))
    assert str(sender) == f"{name} <board@xn--strae-oqa.example>"
    assert f"List-Unsubscribe: <https://xn--strae-oqa.example/unsubscribe/{'x' * 80}>" in lines


@pytest.mark.slow
def test_two_copies_send_each_mail_once(site):
    mail, addresses = MailServer(site), import_roster(site, 100)
    with site.serve(), site.serve(), mail.running():
        assert sorted(each["To"] for each in mail.take()) == sorted(addresses)


@pytest.mark.one_database
@pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")
@pytest.mark.parametrize(
    ("scheme", "password"), [("smtps", "p@ss/word"), ("smtp+starttls", "pässwörd")]
)
def test_tls_is_verified_and_the_password_is_sent(site, scheme, password):
    def check(server, session, envelope, mechanism, given):
        is_right = (given.login, given.password) == (b"me", password.encode())
        return AuthResult(success=is_right, handled=False)

    def use(password):
        site.env["GOLDBOARD_SMTP_URL"] = f"{scheme}://me:{password}@127.0.0.1:{mail.port}"

    mail, context = MailServer(site), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    own, other = (site.write_folder(name, {"empty": ""}) for name in ("own", "other"))
    for folder in (own, other):
        make_certificate(folder)
    context.load_cert_chain(own / "fullchain.pem", own / "privkey.pem")
    use(quote(password, safe=""))
    tls = {"ssl_context" if scheme == "smtps" else "tls_context": context}
    with mail.running(authenticator=check, auth_required=True, auth_require_tls=False, **tls):
        assert "certificate" in site.refused("mail", "test", "a@example.org")
        # SSL_CERT_FILE stands for the system's authorities.
        for system, private in ((own, other), (other, own)):
            site.env["SSL_CERT_FILE"] = str(system / "fullchain.pem")
            site.env["GOLDBOARD_CA_FILE"] = str(private / "fullchain.pem")
            site.ok("mail", "test", "a@example.org")
        use("wröng")
        assert "535 5.7.8" in site.refused("mail", "test", "a@example.org")
    assert [each["To"] for each in mail.received] == ["a@example.org"] * 2


@pytest.mark.parametrize(
    ("words", "is_final"),
    [("User unknown", True), ("mailbox unavailable", True), ("unknown sender", False)],
)
def test_without_an_enhanced_code_the_words_tell_of_an_unknown_recipient(words, is_final):
    refusal = smtplib.SMTPRecipientsRefused({"a@example.org": (550, words.encode())})
    assert smtp.is_recipient_unknown(refusal) == is_final
