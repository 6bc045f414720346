"""API tokens: shown once, stored as digests."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..db.tables import Token, User
from ..db.text import is_invisible, printable
from ..errors import NotFound
from .callers import Caller, find_caller
from .secrets import digest, new_secret

MAX_LABEL_LENGTH = 64
_PREFIX = "gb_"  # lets secret scanners recognise a leaked token


def create_token(session: Session, user_id: int, label: str) -> str:
    token = _PREFIX + new_secret()
    label = printable(" ".join(label.split()))[:MAX_LABEL_LENGTH]
    label = "Unnamed" if is_invisible(label) else label
    session.add(Token(user_id=user_id, label=label, digest=digest(token)))
    return token


def tokens_of(session: Session, user_id: int) -> Sequence[Token]:
    return session.scalars(select(Token).where(Token.user_id == user_id).order_by(Token.id)).all()


def revoke_token(session: Session, user_id: int, token_id: int) -> None:
    for token in tokens_of(session, user_id):
        if token.id == token_id:
            session.delete(token)
            return
    raise NotFound("You have no such token. It may be revoked already.")


def caller_with_token(session: Session, token: str) -> Caller | None:
    owner = select(Token.user_id).where(Token.digest == digest(token)).scalar_subquery()
    return find_caller(session, User.id == owner)
