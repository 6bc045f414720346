"""The connection to the mail server, and a message as it goes over it."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr
from urllib.parse import unquote, urlsplit

from ..core.settings import SMTP_PORTS, Settings
from ..core.text import shortened
from ..db.base import now
from ..db.text import printable

TIMEOUT_SECONDS = 20


@contextmanager
def mail_server(settings: Settings) -> Iterator[smtplib.SMTP]:
    url = urlsplit(str(settings.smtp_url))
    place = str(url.hostname), url.port or SMTP_PORTS[url.scheme], urlsplit(settings.url).hostname
    if url.scheme == "smtps":
        trust = ssl.create_default_context()
        server: smtplib.SMTP = smtplib.SMTP_SSL(*place, timeout=TIMEOUT_SECONDS, context=trust)
    else:
        server = smtplib.SMTP(*place, timeout=TIMEOUT_SECONDS)
    try:
        if url.scheme == "smtp+starttls":
            server.starttls(context=ssl.create_default_context())
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server
        with suppress(OSError):
            server.quit()
    finally:
        server.close()


def message(
    settings: Settings, mail_id: str, address: str, subject: str, text: str
) -> EmailMessage:
    """Plain text, so that nothing that a user typed can be markup."""
    name, sender = parseaddr(str(settings.mail_from))
    written = EmailMessage()
    written["From"] = formataddr((name or settings.site_name, sender))
    written["To"] = address
    written["Subject"] = " ".join(f"[{settings.site_name}] {subject}".split())
    written["Date"] = format_datetime(now())
    # The same at every try, so that a mailbox can drop a second copy.
    written["Message-ID"] = f"<{mail_id}@{sender.rpartition('@')[2]}>"
    written["Auto-Submitted"] = "auto-generated"
    # As it is where it can be, so that no link is broken across lines.
    is_plain = text.isascii() and max(map(len, text.splitlines())) < 990
    written.set_content(text, cte="7bit" if is_plain else "quoted-printable")
    return written


def is_refused_for_good(error: Exception) -> bool:
    """Only for this message. A fault of the settings must not cost every message."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 and code != 530 for code, _ in error.recipients.values())
    return isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500


def reason_of(error: Exception) -> str:
    said: object = error
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        words = error.smtp_error
        text = words if isinstance(words, str) else words.decode(errors="replace")
        said = f"{error.smtp_code} {text}"
    return shortened(" ".join(printable(str(said) or type(error).__name__).split()), 300)
