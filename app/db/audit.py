"""What admins did."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from .tables import AuditEvent

# No user can take this name: names cannot start with a bracket.
COMMAND_LINE = "(command line)"


def record(session: Session, action: str, detail: str, actor: str = COMMAND_LINE) -> None:
    session.add(AuditEvent(actor=actor, action=action, detail=detail))


def recent(session: Session, limit: int) -> Sequence[AuditEvent]:
    return session.scalars(select(AuditEvent).order_by(AuditEvent.id.desc()).limit(limit)).all()
