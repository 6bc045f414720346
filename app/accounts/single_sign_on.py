"""The account behind a provider's identity. Only issuer and subject lead to one."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..db.account_tables import SsoIdentity
from ..db.base import now
from ..db.engine import settings_of
from ..db.tables import User
from ..errors import Conflict, Refusal
from .addresses import require_listed_domain, set_address, user_with_address
from .callers import Caller, require_fresh_sign_in
from .enrolments import claim_entries
from .links import find_link, live_link, revoke_password_link, store_link
from .names import checked_name
from .oidc import Identity
from .sign_ins import FRESH_FOR, Started, start_sign_in
from .sign_ups import admit, require_invitation
from .users import create_user, user_named


def sign_on(session: Session, identity: Identity, invitation: str, naming: str) -> Started | None:
    """None if they must first choose a name, for which `naming` is then the secret.

    The invitation is a digest. It may be that of an admin's link for one account.
    """
    if user := _user_of(session, identity):
        return start_sign_in(session, user)
    if (link := live_link(session, invitation, "password")) and link.user_id:
        user = session.get_one(User, link.user_id)
        _tie(session, user, identity)
        revoke_password_link(session, user.id)
        return start_sign_in(session, user)
    require_listed_domain(settings_of(session), identity.address)
    require_invitation(session, invitation, by_sso=True)
    if _is_free(session, identity.name):
        return _sign_up(session, identity, invitation, identity.name)
    details = identity._asdict() | {"invitation": invitation}
    store_link(session, "sso_sign_up", naming, now() + FRESH_FOR, details=details)
    return None


def waiting_identity(session: Session, naming: str) -> tuple[Identity, str]:
    details = dict(find_link(session, "sso_sign_up", naming).details or {})
    invitation = details.pop("invitation")
    return Identity(**details), invitation


def sign_up_as(session: Session, naming: str, name: str) -> Started:
    identity, invitation = waiting_identity(session, naming)
    if user := _user_of(session, identity):  # as there is at the second click of two
        return start_sign_in(session, user)
    return _sign_up(session, identity, invitation, name)


def link_identity(session: Session, caller: Caller, identity: Identity) -> Started | None:
    """If it is theirs already, it renews their sign-in."""
    holder, user = _user_of(session, identity), session.get_one(User, caller.user_id)
    if holder is user:
        return start_sign_in(session, user)
    if holder:
        raise Conflict(
            f"This {settings_of(session).oidc_name} belongs to another account here. To use that "
            "one, sign out first."
        )
    require_fresh_sign_in(caller)
    _tie(session, user, identity)
    return None


def identities_of(session: Session, user_id: int) -> list[str]:
    found = session.scalars(select(SsoIdentity).filter_by(user_id=user_id))
    return [f"{each.issuer} {each.subject}" for each in found]


def is_linked(session: Session, user_id: int) -> bool:
    """To the present provider."""
    issuer = str(settings_of(session).oidc_issuer).rstrip("/")
    own = select(SsoIdentity.issuer).filter_by(user_id=user_id)
    return issuer in [each.rstrip("/") for each in session.scalars(own)]


def _sign_up(session: Session, identity: Identity, invitation: str, name: str) -> Started:
    admit(session, invitation, identity.address, by_sso=True)
    user = create_user(session, name)
    _tie(session, user, identity)
    return start_sign_in(session, user)


def _tie(session: Session, user: User, identity: Identity) -> None:
    if is_linked(session, user.id):
        name = settings_of(session).oidc_name
        raise Conflict(f"The account {user.name} is tied to someone else at {name}.")
    session.add(SsoIdentity(issuer=identity.issuer, subject=identity.subject, user_id=user.id))
    claim_entries(session, user.id, f"{identity.issuer} {identity.subject}")
    if identity.address and not (user.email or user_with_address(session, identity.address)):
        set_address(session, user, identity.address)


def _user_of(session: Session, identity: Identity) -> User | None:
    tied = session.get(SsoIdentity, (identity.issuer, identity.subject))
    return session.get(User, tied.user_id) if tied else None


def _is_free(session: Session, name: str) -> bool:
    try:
        return user_named(session, checked_name(name, "user")) is None
    except Refusal:
        return False
