"""The account behind a provider's identity. Only issuer and subject lead to one."""

from collections.abc import Collection

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ..core.errors import Conflict, Forbidden, NotFound, Refusal
from ..db.account_tables import SsoIdentity
from ..db.base import now
from ..db.engine import settings_of
from ..db.tables import Link, User
from .addresses import require_listed_domain, set_address, user_with_address
from .callers import Caller, require_fresh_sign_in
from .enrolments import claim_entries
from .links import live_link, revoke_password_link, store_link
from .names import checked_name
from .oidc import Identity, is_present_issuer
from .secrets import digest
from .sign_ins import FRESH_FOR, JUST_NOW, Started, defer_reset, start_sign_in
from .sign_ups import admit_user, require_invitation
from .users import user_named

# A row for an identity that its owner has unlinked has this before the identity as its issuer,
# and their user's id as its subject. No provider has such an issuer, so it signs nobody in.
_FORMER = "unlinked "


def sign_on(
    session: Session, identity: Identity, invitation: str, naming: str, *, is_fresh: bool
) -> Started | None:
    """Return None if they must first choose a name, or link the account that has their address.

    The identity then waits under the secret `naming`. The invitation is a digest. It may be that
    of an admin's link for one account.
    """
    holder, link = _user_of(session, identity), live_link(session, invitation, "password")
    if holder and not (link and link.user_id == holder.id):
        return start_sign_in(session, holder, is_fresh=is_fresh)
    if link:
        user = session.get_one(User, link.user_id)
        started = start_sign_in(session, user)
        if started.needs_code:
            _require_tieable(session, user, identity)  # before they are asked for a code in vain
            defer_reset(session, started, user, identity._asdict())
        else:
            tie_by_reset_link(session, user, identity)
        return started
    if owner := owner_of_address(session, identity):
        _require_tieable(session, owner, identity)
    else:
        _require_no_former_account(session, identity)
        _require_listed_address(session, identity)
        require_invitation(session, invitation, by_sso=True)
        if _is_free(session, identity.name):
            return _sign_up(session, identity, invitation, identity.name)
    details = identity._asdict() | {"invitation": invitation}
    store_link(session, "sso_sign_up", naming, now() + FRESH_FOR, user_id=None, details=details)
    return None


def owner_of_address(session: Session, identity: Identity) -> User | None:
    """Return the account with the identity's verified address. Only a sign-in to it links them."""
    return user_with_address(session, identity.address) if identity.address else None


def link_waiting_identity(session: Session, caller: Caller, naming: str) -> None:
    """Tie the waiting identity to the caller's account, which must have its address."""
    identity, _ = waiting_identity(session, naming)
    owner = owner_of_address(session, identity)
    if not owner or owner.id != caller.user_id:
        raise Forbidden("Sign in to the account that has this address first.")
    link_identity(session, caller, identity)
    end_naming(session, naming)


def tie_by_reset_link(session: Session, user: User, identity: Identity) -> None:
    """Tie the identity to the account that a reset link is for, and use the link up."""
    user.unverified_email = None  # it may be that of whoever had the account before
    _tie(session, user, identity)
    revoke_password_link(session, user.id)


def waiting_identity(session: Session, naming: str) -> tuple[Identity, str]:
    """Return the identity that waits, and its invitation, unless it has an account by now."""
    link = live_link(session, digest(naming), "sso_sign_up")
    if link and not link.user_id:
        details = dict(link.details or {})
        invitation, identity = details.pop("invitation"), Identity(**details)
        if not _user_of(session, identity):
            return identity, invitation
    raise NotFound("This form has been used or has expired. Sign in again.")


def sign_up_as(session: Session, naming: str, name: str) -> Started:
    """Make the account of the identity that waits for a name, and sign in to it."""
    link = live_link(session, digest(naming), "sso_sign_up")
    if link and link.user_id:  # the second click of two, whose browser dropped the first's cookie
        return start_sign_in(session, session.get_one(User, link.user_id))
    identity, invitation = waiting_identity(session, naming)
    if owner_of_address(session, identity):
        raise Conflict(f"An account here has the address {identity.address} already.")
    _require_no_former_account(session, identity)
    started = _sign_up(session, identity, invitation, name)
    user_id = session.get_one(SsoIdentity, (identity.issuer, identity.subject)).user_id
    store_link(session, "sso_sign_up", naming, now() + JUST_NOW, user_id=user_id, details=None)
    return started


def end_naming(session: Session, naming: str) -> None:
    """End the form that asks for a name, since sending it signs in without credentials."""
    session.execute(delete(Link).filter_by(digest=digest(naming)))


def link_identity(session: Session, caller: Caller, identity: Identity) -> None:
    """Tie the identity to the caller's account, unless it is theirs already."""
    require_fresh_sign_in(caller)
    _tie(session, session.get_one(User, caller.user_id), identity)


def identities_of(session: Session, user_id: int) -> list[str]:
    """Return the identities that are linked to the account, or that its owner has unlinked."""
    found = session.scalars(select(SsoIdentity).filter_by(user_id=user_id))
    return sorted(
        {
            each.issuer.removeprefix(_FORMER)
            if each.issuer.startswith(_FORMER)
            else f"{each.issuer} {each.subject}"
            for each in found
        }
    )


def former_identity_key(identity: str) -> str:
    """Return the issuer of the rows which say that an account's owner unlinked this identity."""
    return _FORMER + identity


def users_with_identities(session: Session, user_ids: Collection[int]) -> set[int]:
    """Return those of the users who have an identity, present or former."""
    own = select(SsoIdentity.user_id).where(SsoIdentity.user_id.in_(user_ids))
    return set(session.scalars(own))


def is_linked(session: Session, user_id: int) -> bool:
    """Tell whether the user has an identity at the present provider."""
    own = select(SsoIdentity.issuer).filter_by(user_id=user_id)
    return any(is_present_issuer(settings_of(session), each) for each in session.scalars(own))


def _sign_up(session: Session, identity: Identity, invitation: str, name: str) -> Started:
    user = admit_user(session, name, invitation, identity.address, by_sso=True)
    _tie(session, user, identity)
    return start_sign_in(session, user)


def _require_listed_address(session: Session, identity: Identity) -> None:
    settings = settings_of(session)
    if settings.signup_domains and not identity.address:
        raise Forbidden(
            f"This site is for people at {settings.signup_domains}, and {settings.oidc_name} did "
            "not give a verified address for you. Verify it there, or tell this site's admin."
        )
    require_listed_domain(settings, identity.address)


def _require_no_former_account(session: Session, identity: Identity) -> None:
    """Refuse a second account, or one person could unlink again and again for new quota."""
    key = former_identity_key(f"{identity.issuer} {identity.subject}")
    if session.scalar(select(SsoIdentity).filter_by(issuer=key).limit(1)):
        raise Conflict(
            f"This {settings_of(session).oidc_name} was unlinked from an account here. Sign in "
            "with that account's password to link it again, or ask the site's admin."
        )


def _require_tieable(session: Session, user: User, identity: Identity) -> None:
    holder, name = _user_of(session, identity), settings_of(session).oidc_name
    if holder not in (None, user):
        raise Conflict(
            f"This {name} belongs to another account here. To use that one, sign out first. To "
            "link this one instead, delete the other, or have the site's admin unlink it."
        )
    if not holder and is_linked(session, user.id):
        raise Conflict(
            f"The account {user.name} is tied to someone else at {name}. The site's admin can "
            "unlink it."
        )


def _tie(session: Session, user: User, identity: Identity) -> None:
    _require_tieable(session, user, identity)
    if _user_of(session, identity):
        return
    session.add(SsoIdentity(issuer=identity.issuer, subject=identity.subject, user_id=user.id))
    claim_entries(session, user.id, f"{identity.issuer} {identity.subject}")
    if identity.address and not (user.email or owner_of_address(session, identity)):
        set_address(session, user, identity.address)


def _user_of(session: Session, identity: Identity) -> User | None:
    tied = session.get(SsoIdentity, (identity.issuer, identity.subject))
    return session.get(User, tied.user_id) if tied else None


def _is_free(session: Session, name: str) -> bool:
    try:
        return user_named(session, checked_name(name, "user")) is None
    except Refusal:
        return False
