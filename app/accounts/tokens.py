"""API tokens: shown once, stored as digests."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from ..core.errors import NotFound, NotSignedIn, Refusal
from ..db.base import now
from ..db.tables import Token, User
from ..db.text import is_invisible, printable
from .callers import CALLERS, Caller, caller_of
from .secrets import FormNonce, digest, new_secret

MAX_LABEL_LENGTH = 64
MAX_DAYS = 3650
USE_NOTED_EVERY = timedelta(minutes=5)
_PREFIX = "gb_"  # lets secret scanners recognise a leaked token
_BY_DIGEST = (
    CALLERS.join_from(User, Token).add_columns(Token).where(Token.digest == bindparam("digest"))
)


def create_token(
    session: Session,
    user_id: int,
    label: str,
    form_nonce: FormNonce | None = None,
    *,
    for_organising: bool = False,
    days: int | None = None,
) -> str:
    if form_nonce and (earlier := token_for(session, user_id, form_nonce)):
        return earlier
    made_at = now()
    token = _PREFIX + (form_nonce.secret(made_at) if form_nonce else new_secret())
    label = printable(" ".join(label.split()))[:MAX_LABEL_LENGTH]
    label = "Unnamed" if is_invisible(label) else label
    stored = Token(user_id=user_id, label=label, digest=digest(token), created_at=made_at)
    stored.for_organising = for_organising
    stored.expires_at = made_at + timedelta(days) if days else None
    session.add(stored)
    return token


def checked_days(typed: str) -> int | None:
    if typed and not (typed.isdecimal() and len(typed) < 9 and 1 <= int(typed) <= MAX_DAYS):
        raise Refusal(f"A token lasts 1 to {MAX_DAYS:,} days, or for ever.")
    return int(typed) if typed else None


def token_for(session: Session, user_id: int, form_nonce: FormNonce) -> str | None:
    for token in tokens_of(session, user_id):
        secret = form_nonce.recall(token.created_at)
        if secret and digest(_PREFIX + secret) == token.digest:
            return _PREFIX + secret
    return None


def token_stamp(token: Token) -> str:
    """Return a stamp that tells the token from a later one, since SQLite gives ids out again."""
    return digest(token.digest)[:16]


def tokens_of(session: Session, user_id: int) -> Sequence[Token]:
    return session.scalars(select(Token).where(Token.user_id == user_id).order_by(Token.id)).all()


def revoke_token(session: Session, user_id: int, token_id: int, stamp: str = "") -> None:
    """Revoke the user's token. With a stamp, one that has gone already is no error."""
    for token in tokens_of(session, user_id):
        if token.id == token_id and stamp in ("", token_stamp(token)):
            session.delete(token)
            return
    if not stamp:
        raise NotFound("You have no such token. It may be revoked already.")


def caller_with_token(session: Session, token: str) -> tuple[Caller, Token]:
    if not (row := session.execute(_BY_DIGEST, {"digest": digest(token)}).first()):
        raise NotSignedIn("This token is unknown or revoked. Make one on your account page.")
    caller, found = caller_of(session, row), row[-1]
    if found.expires_at and found.expires_at <= now():
        raise NotSignedIn(
            f"This token expired on {found.expires_at:%Y-%m-%d}. Make one on your account page."
        )
    return replace(caller, has_plain_token=not found.for_organising), found


def note_use(session: Session, token: Token) -> None:
    session.execute(update(Token).filter_by(digest=token.digest).values(last_used_at=now()))
