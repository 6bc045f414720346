import ssl

import pytest
from aiosmtpd.smtp import AuthResult
from sqlalchemy import select

from goldboard.db.tables import Link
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
    mail.answers |= {gone: "550 No such mailbox", later: "451 Try again later"}
    site.visitor.pages.text("/")
    wait_until(lambda: "451 Try again" in site.ok("mail", "list"), "the first try")
    del mail.answers[later]

    assert [each["To"] for each in mail.take()] == [fine, later]
    assert "550 No such mailbox" in site.ok("mail", "list")


@pytest.mark.slow
def test_two_copies_send_each_mail_once(site):
    mail, addresses = MailServer(site), import_roster(site, 100)
    with site.serve(), site.serve(), mail.running():
        assert sorted(each["To"] for each in mail.take()) == sorted(addresses)


@pytest.mark.one_database
@pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")
@pytest.mark.parametrize("scheme", ["smtps", "smtp+starttls"])
def test_tls_is_verified_and_the_password_is_sent(site, scheme):
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"me", b"p@ss/word"))

    mail, context = MailServer(site), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    make_certificate(site.folder)
    context.load_cert_chain(site.folder / "fullchain.pem", site.folder / "privkey.pem")
    site.env["GOLDBOARD_SMTP_URL"] = f"{scheme}://me:p%40ss%2Fword@127.0.0.1:{mail.port}"
    tls = {"ssl_context" if scheme == "smtps" else "tls_context": context}
    with mail.running(authenticator=check, auth_required=True, auth_require_tls=False, **tls):
        assert "certificate" in site.refused("mail", "test", "a@example.org")
        site.env["SSL_CERT_FILE"] = str(site.folder / "fullchain.pem")
        site.ok("mail", "test", "a@example.org")
    assert [each["To"] for each in mail.received] == ["a@example.org"]
