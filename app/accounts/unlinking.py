"""Unlinking an account from single sign-on, in a way that gains nobody any quota."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from ..core.errors import Conflict
from ..db.account_tables import SsoIdentity
from ..db.engine import settings_of
from ..db.tables import User
from .callers import Caller, require_fresh_sign_in
from .enrolments import leave_unclaimed
from .sign_ins import end_sign_ins
from .single_sign_on import former_identity_key, identities_of, is_linked


def effects_of_unlinking(session: Session, caller: Caller) -> list[str]:
    """Say what unlinking their own account does, or refuse if it would leave them no way in."""
    user, settings = session.get_one(User, caller.user_id), settings_of(session)
    provider = settings.oidc_name
    if not is_linked(session, user.id):
        raise Conflict(f"Your account is not linked to {provider}.")
    if settings.passwords == "off":
        raise Conflict(f"{provider} is your only way in. To link another, ask the site's admin.")
    if not user.password_hash:
        raise Conflict(f"{provider} is your only way in. Set a password first.")
    require_fresh_sign_in(caller)
    effects = [
        "You sign in with your password, and your other sign-ins end. Tokens keep working.",
        "The identity can be linked again, but makes no new account while this one exists.",
        "The quota that you have spent also counts for any account that it is linked to.",
    ]
    if user.email:
        effects.append(f"Your address stays {user.email}. If that is not yours, change it.")
    return effects


def unlink_own(session: Session, caller: Caller, kept_secret: str) -> None:
    """Unlink the caller's account, and remember the identity so that it makes no second one."""
    effects_of_unlinking(session, caller)
    identities = identities_of(session, caller.user_id)
    unlink(session, session.get_one(User, caller.user_id), kept_secret)
    for identity in identities:
        key = former_identity_key(identity)
        session.add(SsoIdentity(issuer=key, subject=str(caller.user_id), user_id=caller.user_id))


def unlink(session: Session, user: User, kept_secret: str = "") -> None:
    """Free the account's present and former identities, which take its spent quota with them."""
    if not (identities := identities_of(session, user.id)):
        raise Conflict(f"{user.name} is not linked to single sign-on.")
    for identity in identities:
        leave_unclaimed(session, user.id, identity)
    session.execute(delete(SsoIdentity).filter_by(user_id=user.id))
    end_sign_ins(session, user.id, kept_secret)
