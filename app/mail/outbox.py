"""Mail is stored with the act that causes it, and sent later as a job."""

import secrets
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from ..db.account_tables import Mail, MailedLink
from ..db.base import now
from ..db.batches import insert_many
from ..db.engine import settings_of


class Recipient(NamedTuple):
    user_id: int | None
    address: str


class Letter(NamedTuple):
    subject: str
    text: str
    path: str | None = None
    link: MailedLink | None = None
    invitation: str | None = None


class Backlog(NamedTuple):
    waiting: int
    given_up: int
    failure: str | None
    """Why a mail could not be sent. One that still waits comes first."""


def sends_mail(session: Session) -> bool:
    return settings_of(session).smtp_url is not None


def post(session: Session, letters: Iterable[tuple[Recipient, Letter]]) -> int:
    """Store the letters in the outbox, and return how many: none on a site without mail."""
    if not sends_mail(session):
        return 0
    unsent = {"created_at": now(), "due_at": now(), "tries": 0}
    rows = [
        {"id": secrets.token_hex(12), **recipient._asdict(), **letter._asdict(), **unsent}
        for recipient, letter in letters
    ]
    insert_many(session, Mail, rows)
    return len(rows)


def unsent_mail(session: Session) -> Sequence[Mail]:
    return session.scalars(select(Mail).order_by(Mail.created_at, Mail.address)).all()


def backlog(session: Session) -> Backlog:
    waiting, total = session.execute(select(func.count(Mail.due_at), func.count(Mail.id))).one()
    failures = select(Mail.failure).where(Mail.failure.is_not(None))
    failure = session.scalar(failures.order_by(Mail.due_at.desc().nulls_last()).limit(1))
    return Backlog(waiting, total - waiting, failure)


def retry_all(session: Session) -> int:
    """Make every mail due now, also those that were given up, and return how many there are."""
    anew = update(Mail).values(due_at=now(), tries=0, failure=None)
    return session.connection().execute(anew).rowcount
