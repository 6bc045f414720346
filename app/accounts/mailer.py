"""Empties the outbox, in a thread of each server process."""

import logging
import smtplib
import threading
from contextlib import suppress
from datetime import timedelta
from email.message import EmailMessage

from sqlalchemy import delete, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ..db.account_tables import Mail
from ..db.base import now
from ..db.engine import Database
from ..errors import Refusal
from ..mail import smtp
from ..settings import Settings
from .links import mailed_link

POLL_SECONDS = 1
KEPT_AFTER_REFUSAL = timedelta(days=30)

_MOST_PAUSE_SECONDS = 8
_HELD_FOR = timedelta(seconds=6 * smtp.TIMEOUT_SECONDS)  # longer than one message can take
_FIRST_RETRY, _LAST_RETRY = timedelta(seconds=2), timedelta(minutes=30)

_log = logging.getLogger("goldboard")


class Mailer:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="mail", daemon=True)
        self.trouble: str | None = None
        """Why the mail server could not be used at the last try."""

    def start(self) -> None:
        if self._settings.smtp_url:
            self._thread.start()

    def stop(self, seconds: float = 3) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(seconds)

    def _run(self) -> None:
        pause = POLL_SECONDS
        while not self._stopping.wait(pause):
            try:
                with suppress(SQLAlchemyError, Refusal):  # requests report a database that is away
                    self._send_what_is_due()
                pause, self.trouble = POLL_SECONDS, None
            except Exception as error:  # whatever it is, later mail must still be tried
                if self.trouble is None:
                    _log.warning("Mail waits in the outbox: %s.", type(error).__name__)
                pause, self.trouble = min(2 * pause, _MOST_PAUSE_SECONDS), smtp.reason_of(error)

    def _send_what_is_due(self) -> None:
        with self._database.read() as session:
            if _next_due(session) is None:
                return
        # A message is taken only once the server answers, so that a dead one holds up none.
        with smtp.mail_server(self._settings) as server:
            while not self._stopping.is_set() and (taken := self._take()):
                self._send(server, *taken)

    def _take(self) -> tuple[Mail, str] | None:
        """With its secret link. If this process dies, another takes it when the hold ends."""
        with self._database.write(changes_pages=False) as session:
            if (mail := _next_due(session)) is None:
                return None
            mail.due_at, mail.tries = now() + _HELD_FOR, mail.tries + 1
            return mail, self._settings.url + mailed_link(session, mail) if mail.link else ""

    def _send(self, server: smtplib.SMTP, mail: Mail, link: str) -> None:
        try:
            server.send_message(self._message(mail, link))
        except Exception as error:
            self._put_back(mail, error)
            if not isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError):
                raise
        else:
            with self._database.write(changes_pages=False) as session:
                session.execute(delete(Mail).filter_by(id=mail.id))

    def _message(self, mail: Mail, link: str) -> EmailMessage:
        is_notice = mail.link == "unsubscribe"
        parts = [
            mail.text,
            mail.path and self._settings.url + mail.path,
            f"-- \nTo get no more of these notices:\n{link}" if is_notice else link,
        ]
        text = "\n\n".join(filter(None, parts)) + "\n"
        message = smtp.message(self._settings, mail.id, mail.address, mail.subject, text)
        if is_notice:
            # Folded, it would be encoded, and no longer an address.
            message.policy = message.policy.clone(max_line_length=998)
            message["List-Unsubscribe"] = f"<{link}>"
        return message

    def _put_back(self, mail: Mail, error: Exception) -> None:
        wait = min(_FIRST_RETRY * 2 ** min(mail.tries - 1, 20), _LAST_RETRY)
        due_at = None if smtp.is_refused_for_good(error) else now() + wait
        is_old = Mail.due_at.is_(None), Mail.created_at < now() - KEPT_AFTER_REFUSAL
        with self._database.write(changes_pages=False) as session:
            session.execute(delete(Mail).where(*is_old))
            failed = update(Mail).filter_by(id=mail.id)
            session.execute(failed.values(due_at=due_at, failure=smtp.reason_of(error)))


def _next_due(session: Session) -> Mail | None:
    """Someone who waits for a link comes before a thousand notices."""
    due = select(Mail).where(Mail.due_at <= now()).order_by(Mail.due_at).limit(1)
    return session.scalar(due.where(Mail.link != "unsubscribe")) or session.scalar(due)
