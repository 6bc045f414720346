"""Codes from an authenticator app (TOTP), and recovery codes for when it is lost."""

import base64
import hashlib
import hmac
import re
from datetime import datetime

import pyotp
from sqlalchemy import delete
from sqlalchemy.orm import Session

from ..core.errors import Conflict, Forbidden, NotSignedIn, Refusal
from ..db.account_tables import SecondFactor
from ..db.base import now
from ..db.engine import Database
from ..db.tables import User
from . import throttle
from .callers import Caller, require_fresh_sign_in
from .oidc import Identity
from .passwords import reset_password
from .secrets import FormNonce, digest
from .sign_ins import SIGN_IN_LIFETIME, deferred_reset, end_sign_ins, find_sign_in
from .single_sign_on import tie_by_reset_link

RECOVERY_CODES = 10
WRONG_CODES_PER_HOUR = 10

_STEP_SECONDS = 30
_WRONG = "This code is wrong, or has been used. Wait for the next, and check your phone's clock."


def key_for(form_nonce: FormNonce) -> str:
    """Return the form's TOTP key.

    It is the same however often the form is shown, and is stored only once a code proves it.
    """
    made = hmac.digest(
        form_nonce.sign_in_secret.encode(), f"totp {form_nonce.nonce}".encode(), "sha256"
    )
    return base64.b32encode(made[:20]).decode()


def address_for_app(key: str, user_name: str, site_name: str) -> str:
    return pyotp.TOTP(key).provisioning_uri(user_name, issuer_name=site_name)


def turn_on(session: Session, caller: Caller, form_nonce: FormNonce, code: str) -> bool:
    """Turn the second factor on, and return True, or False at a second click."""
    key = key_for(form_nonce)
    if earlier := session.get(SecondFactor, caller.user_id):
        if earlier.key == key:
            return False
        raise Conflict("You have a second factor already. Turn it off first.")
    require_fresh_sign_in(caller)
    if (step := _step_of(key, code)) is None:
        raise Refusal(_WRONG)
    factor = SecondFactor(user_id=caller.user_id, key=key, last_step=step)
    _make_recovery_codes(factor, form_nonce)
    session.add(factor)
    end_sign_ins(session, caller.user_id, form_nonce.sign_in_secret)
    return True


def renew_recovery_codes(session: Session, caller: Caller, form_nonce: FormNonce) -> None:
    require_fresh_sign_in(caller)
    factor = session.get(SecondFactor, caller.user_id)
    if factor and not recovery_codes_for(factor, form_nonce):
        _make_recovery_codes(factor, form_nonce)


def recovery_codes_for(factor: SecondFactor, form_nonce: FormNonce) -> list[str]:
    """Return the recovery codes, for a few minutes and only to the sign-in that made them."""
    made_at = factor.recovery_made_at
    codes = _recovery_codes(form_nonce, made_at) if form_nonce.recall(made_at) else []
    return [each for each in codes if digest(_bare(each)) in factor.recovery_digests]


def turn_off(session: Session, user_id: int) -> bool:
    """Turn the second factor off, and tell whether it was on."""
    gone = session.connection().execute(delete(SecondFactor).filter_by(user_id=user_id))
    return bool(gone.rowcount)


def give_code(database: Database, sign_in_secret: str, code: str) -> None:
    with database.read() as session:
        if (waiting := find_sign_in(session, sign_in_secret)) is None:
            raise NotSignedIn("This took too long. Sign in again.")
    limits = {f"code of {waiting.user_id}": WRONG_CODES_PER_HOUR}
    throttle.count_attempt(database, "wrong codes", limits)
    with database.write(changes_pages=False) as session:
        sign_in = find_sign_in(session, sign_in_secret)
        if sign_in and sign_in.needs_code:  # as it no longer does at the second click of two
            if factor := session.get(SecondFactor, sign_in.user_id):
                _use_code(factor, code)
            sign_in.needs_code, sign_in.expires_at = False, now() + SIGN_IN_LIFETIME
            _finish_reset(session, sign_in_secret)
    throttle.take_back(database, limits)


def _finish_reset(session: Session, sign_in_secret: str) -> None:
    if (deferred := deferred_reset(session, sign_in_secret)) is None:
        return
    user, change = session.get_one(User, deferred.user_id), deferred.details or {}
    session.delete(deferred)  # or using the link up would end this sign-in too
    if "password_hash" in change:
        reset_password(session, user, change["password_hash"], sign_in_secret)
    else:
        tie_by_reset_link(session, user, Identity(**change))


def _use_code(factor: SecondFactor, code: str) -> None:
    step, recovery = _step_of(factor.key, code), digest(_bare(code))
    if step is not None and step > factor.last_step:
        factor.last_step = step
    elif recovery in factor.recovery_digests:
        factor.recovery_digests = [each for each in factor.recovery_digests if each != recovery]
    else:
        raise Forbidden(_WRONG)


def _step_of(key: str, code: str) -> int | None:
    """Return the time step that the code is for, if any. A phone's clock may be one step off."""
    present, totp = int(now().timestamp()) // _STEP_SECONDS, pyotp.TOTP(key)
    steps = (present + 1, present, present - 1)
    return next((s for s in steps if hmac.compare_digest(totp.generate_otp(s), _bare(code))), None)


def _make_recovery_codes(factor: SecondFactor, form_nonce: FormNonce) -> None:
    factor.recovery_made_at = made_at = now()
    factor.recovery_digests = [digest(_bare(each)) for each in _recovery_codes(form_nonce, made_at)]


def _recovery_codes(form_nonce: FormNonce, made_at: datetime) -> list[str]:
    """Derive codes of 80 bits each, so that a digest keeps them as well as a slow hash would."""
    stream = hashlib.shake_256(form_nonce.secret(made_at).encode()).digest(10 * RECOVERY_CODES)
    groups = re.findall("....", base64.b32encode(stream).decode().lower())
    return ["-".join(groups[at : at + 4]) for at in range(0, len(groups), 4)]


def _bare(code: str) -> str:
    return re.sub(r"[^a-z0-9]", "", code[:100].lower())
