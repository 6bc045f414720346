"""Passwords are stored as argon2 hashes; random secrets, which cannot be guessed, as digests."""

import base64
import hashlib
import hmac
import os
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from pwdlib import PasswordHash
from pwdlib.hashers.argon2 import Argon2Hasher

from ..core.errors import Refusal
from ..db.base import now

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 1024
SHOWN_FOR = timedelta(minutes=10)

# The library's own cost, 64 MiB and three passes, but on one core instead of four.
_hasher = PasswordHash([Argon2Hasher(parallelism=1)])
_HASHES_AT_ONCE = min(4, max(1, (os.cpu_count() or 1) // 2))
_NICENESS = 5


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere it would slow the whole process
        os.nice(_NICENESS)


_hashing = ThreadPoolExecutor(_HASHES_AT_ONCE, "passwords", _give_way)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    return hashlib.sha256(_encoded(secret)).hexdigest()


def derived_secret(secret: str, purpose: str) -> str:
    mac = hmac.digest(_encoded(secret), _encoded(purpose), "sha256")
    return base64.urlsafe_b64encode(mac).decode().rstrip("=")


def hash_password(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise Refusal(f"A password has {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters.")
    return _hashing.submit(_hasher.hash, _encoded(password)).result()


def password_matches(password: str, password_hash: str | None) -> bool:
    """Tell whether the password matches the hash.

    It takes as long without a hash, so that the time does not tell which names exist.
    """
    if len(password) > MAX_PASSWORD_LENGTH:
        return False
    checked = password_hash or _decoy_hash()
    matches = _hashing.submit(_hasher.verify, _encoded(password), checked).result()
    return matches and password_hash is not None


@cache
def _decoy_hash() -> str:
    return hash_password(new_secret())


def _encoded(secret: str) -> bytes:
    return secret.encode(errors="surrogatepass")


@dataclass(frozen=True)
class FormNonce:
    """One sending of a form that makes a secret. The same sign-in can work that secret out again,
    so a page can show it after a redirect, and a repeat of the form makes no second one."""

    sign_in_secret: str
    nonce: str

    def secret(self, made_at: datetime) -> str:
        """Derive the secret. The time is in it, so a form sent again revives no revoked one."""
        return derived_secret(self.sign_in_secret, f"receipt {self.nonce} {made_at.timestamp()}")

    def recall(self, made_at: datetime) -> str | None:
        return self.secret(made_at) if now() - made_at < SHOWN_FOR else None
