"""Empties the outbox, as a job of which one runs at a time."""

import logging
import re
import smtplib
import threading
from datetime import timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ..core.settings import Settings
from ..db.account_tables import Mail
from ..db.base import now
from ..db.engine import Database
from ..mail import smtp
from ..mail.outbox import sends_mail
from ..workers.queues import DueJob
from .links import mailed_link

KEPT_AFTER_REFUSAL = timedelta(days=30)

_MOST_PAUSE_SECONDS = 7
_FIRST_RETRY, _LAST_RETRY = timedelta(seconds=2), timedelta(minutes=30)
_MOST_TRIES = 250  # five days, as mail servers keep trying
_COMPARED_CHARACTERS = 40  # of two reasons, since some servers end each with a new id

_log = logging.getLogger("goldboard")


def due_mail(session: Session) -> list[DueJob]:
    oldest = select(func.min(Mail.due_at)).where(Mail.due_at <= now())
    since = session.scalar(oldest) if sends_mail(session) else None
    return [DueJob("outbox", "outbox", since)] if since else []


class Mailer:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._failed_tries, self._logged = 0, ""

    def send_what_is_due(self, _key: str, stopping: threading.Event) -> None:
        with self._database.read() as session:
            if not (sends_mail(session) and (first := _next_due(session))):
                return
        try:
            # A message is taken only once the server answers, so that a dead one holds up none.
            with smtp.mail_server(self._settings) as server:
                while not stopping.is_set() and (taken := self._take()):
                    self._send(server, *taken)
            self._failed_tries = 0
        except SQLAlchemyError:
            raise
        except Exception as error:  # whatever it is, later mail must still be tried
            self._log_once(error)
            self._failed_tries += 1
            with self._database.write(changes_pages=False) as session:
                failed = update(Mail).filter_by(id=first.id)
                session.execute(failed.values(failure=smtp.reason_of(error)))
            stopping.wait(min(self._failed_tries, _MOST_PAUSE_SECONDS))

    def _take(self) -> tuple[Mail, str] | None:
        """Return the next mail with its secret link. It stays in the outbox until it is sent."""
        with self._database.write(changes_pages=False) as session:
            if (mail := _next_due(session)) is None:
                return None
            mail.tries += 1
            return mail, self._settings.url + mailed_link(session, mail) if mail.link else ""

    def _send(self, server: smtplib.SMTP, mail: Mail, link: str) -> None:
        try:
            smtp.send(server, self._settings, self._message(mail, link))
        except Exception as error:
            self._log_once(error)
            self._put_back(mail, error)
            if not isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError):
                raise
        else:
            self._logged = ""
            with self._database.write(changes_pages=False) as session:
                session.execute(delete(Mail).filter_by(id=mail.id))

    def _message(self, mail: Mail, link: str) -> smtp.Message:
        is_notice = mail.link == "unsubscribe"
        parts = [
            mail.text,
            mail.path and self._settings.url + mail.path,
            f"-- \nTo get no more of these notices:\n{link}" if is_notice else link,
        ]
        text = "\n\n".join(filter(None, parts)) + "\n"
        return smtp.Message(mail.id, mail.address, mail.subject, text, link if is_notice else "")

    def _log_once(self, error: Exception) -> None:
        """Log the reason without the addresses in it, unless the last try failed for the same."""
        reason = re.sub(r"\S+@\S+", "(address)", smtp.reason_of(error))
        if self._logged != reason[:_COMPARED_CHARACTERS]:
            self._logged = reason[:_COMPARED_CHARACTERS]
            _log.warning("Mail was not sent, and stays in the outbox: %s", reason)

    def _put_back(self, mail: Mail, error: Exception) -> None:
        reason = smtp.reason_of(error)
        wait = min(_FIRST_RETRY * 2 ** min(mail.tries - 1, 20), _LAST_RETRY)
        if reason.startswith("5"):  # a daily limit or a wrong setting does not pass in seconds
            wait = _LAST_RETRY
        is_given_up = smtp.is_recipient_unknown(error) or mail.tries >= _MOST_TRIES
        due_at = None if is_given_up else now() + wait
        is_old = Mail.due_at.is_(None), Mail.created_at < now() - KEPT_AFTER_REFUSAL
        with self._database.write(changes_pages=False) as session:
            session.execute(delete(Mail).where(*is_old))
            failed = update(Mail).filter_by(id=mail.id)
            session.execute(failed.values(due_at=due_at, failure=reason))


def _next_due(session: Session) -> Mail | None:
    """Return the next mail that is due. An awaited link comes before a thousand notices."""
    due = select(Mail).where(Mail.due_at <= now()).order_by(Mail.due_at).limit(1)
    return session.scalar(due.where(Mail.link != "unsubscribe")) or session.scalar(due)
