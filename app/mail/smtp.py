"""The connection to the mail server, and a message as it goes over it."""

import re
import smtplib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

import httpx2

from ..core.network import ascii_domain, tls_context
from ..core.settings import SMTP_PORTS, Settings
from ..core.text import shortened
from ..db.base import now
from ..db.text import printable

TIMEOUT_SECONDS = 20

_LONGEST_LINE = 980  # RFC 5322 allows 998, with a header's name
_LONGEST_ENCODED_LINE = 76  # RFC 2047
# The codes of RFC 3463 and 7505 for a mailbox or its domain. A bare 550 may as well mean that the
# server will not relay for us, so there the words decide.
_NO_SUCH_RECIPIENT = re.compile(
    r"5\d\d 5\.(1\.(1|2|3|6|10)|2\.1)\b"
    r"|55[013] (?!5\.|.*(relay|sender)).*(no such|unknown|not found|not exist|unavailable)",
    re.IGNORECASE,
)


class Message(NamedTuple):
    id: str
    address: str
    subject: str
    text: str
    unsubscribe_url: str = ""


@contextmanager
def mail_server(settings: Settings) -> Iterator[smtplib.SMTP]:
    url, own_name = urlsplit(str(settings.smtp_url)), urlsplit(settings.url).hostname
    host, port = ascii_domain(str(url.hostname)), url.port or SMTP_PORTS[url.scheme]
    place = host, port, own_name and ascii_domain(own_name)
    if url.scheme == "smtps":
        trust = tls_context(settings.ca_file)
        server: smtplib.SMTP = smtplib.SMTP_SSL(*place, timeout=TIMEOUT_SECONDS, context=trust)
    else:
        server = smtplib.SMTP(*place, timeout=TIMEOUT_SECONDS)
    try:
        if url.scheme == "smtp+starttls":
            server.starttls(context=tls_context(settings.ca_file))
        if url.username:
            _log_in(server, unquote_to_bytes(url.username), unquote_to_bytes(url.password or ""))
        yield server
        with suppress(OSError):
            server.quit()
    finally:
        server.close()


def _log_in(server: smtplib.SMTP, user: bytes, password: bytes) -> None:
    if (user + password).isascii():
        server.login(user.decode(), password.decode())
        return
    # smtplib sends only ASCII, though PLAIN takes UTF-8 (RFC 4616).
    server.ehlo_or_helo_if_needed()
    answer = server.docmd("AUTH PLAIN", b64encode(b"\0" + user + b"\0" + password).decode())
    if answer[0] != 235:
        raise smtplib.SMTPAuthenticationError(*answer)


def send(server: smtplib.SMTP, settings: Settings, message: Message) -> None:
    """Send the message as plain text, so that nothing that a user typed can be markup."""
    name, sender = parseaddr(str(settings.mail_from))
    mailbox, _, domain = sender.rpartition("@")
    domain = ascii_domain(domain)
    sender = f"{mailbox}@{domain}"
    name = _header_text("From", name or settings.site_name)
    headers = {
        "From": f"{name}\r\n <{sender}>" if "=?" in name else formataddr((name, sender)),
        "To": message.address,
        "Subject": _header_text("Subject", f"[{settings.site_name}] {message.subject}"),
        "Date": format_datetime(now()),
        # The same at every try, so that a mailbox can drop a second copy.
        "Message-ID": f"<{message.id}@{domain}>",
        "Auto-Submitted": "auto-generated",
    }
    if message.unsubscribe_url:
        headers["List-Unsubscribe"] = f"<{httpx2.URL(message.unsubscribe_url)}>"
        if settings.is_https:  # RFC 8058 allows no other
            headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    # As it is where it can be, so that no link is broken across lines.
    is_plain = message.text.isascii() and max(map(len, message.text.split("\n"))) < _LONGEST_LINE
    body = EmailMessage(policy.SMTP)
    body.set_content(message.text, cte="7bit" if is_plain else "quoted-printable")
    # EmailMessage would fold the headers anew, which encodes long links and moves spaces.
    head = "".join(f"{header}: {value}\r\n" for header, value in headers.items())
    server.sendmail(sender, [message.address], head.encode("ascii") + body.as_bytes())


def _header_text(header: str, text: str) -> str:
    """Return the text as it is or, where a reader would not get it back, as encoded words."""
    text = " ".join(printable(text).split())
    if text.isascii() and "=?" not in text and len(text) < _LONGEST_LINE:
        return text
    return Header(text, "utf-8", _LONGEST_ENCODED_LINE, header).encode(linesep="\r\n")


def is_recipient_unknown(error: Exception) -> bool:
    """Tell whether the recipient is at fault. A fault on our side must not cost every message."""
    is_of_recipient = isinstance(error, smtplib.SMTPRecipientsRefused)
    return is_of_recipient and bool(_NO_SUCH_RECIPIENT.match(reason_of(error)))


def reason_of(error: Exception) -> str:
    said: object = error
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        words = error.smtp_error
        text = words if isinstance(words, str) else words.decode(errors="replace")
        said = f"{error.smtp_code} {text}"
    return shortened(" ".join(printable(str(said) or type(error).__name__).split()), 300)
