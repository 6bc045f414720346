"""Mail is stored with the act that causes it, and sent later as a job."""

import secrets
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import func, select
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


def sends_mail(session: Session) -> bool:
    return settings_of(session).smtp_url is not None


def post(session: Session, letters: Iterable[tuple[Recipient, Letter]]) -> int:
    """Returns how many were stored: none on a site without mail."""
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


def count_unsent(session: Session) -> int:
    return session.scalars(select(func.count(Mail.due_at))).one()


def last_failure(session: Session) -> str | None:
    """Return why a mail that still waits could not be sent."""
    waiting = select(Mail.failure).where(Mail.due_at.is_not(None), Mail.failure.is_not(None))
    return session.scalar(waiting.order_by(Mail.due_at).limit(1))
