"""Passwords are stored as argon2 hashes; random secrets, which cannot be guessed, as digests."""

import hashlib
import secrets
import threading
from functools import cache

from pwdlib import PasswordHash

from ..errors import Refusal

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 1024

_hasher = PasswordHash.recommended()
# Each hash takes 64 MiB and up to four cores, so a crowd at the sign-in page takes turns.
_hashing = threading.Lock()


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    return hashlib.sha256(_encoded(secret)).hexdigest()


def hash_password(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise Refusal(f"A password has {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters.")
    with _hashing:
        return _hasher.hash(_encoded(password))


def password_matches(password: str, password_hash: str | None) -> bool:
    """Takes as long without a hash, so that the time does not tell which names exist."""
    if len(password) > MAX_PASSWORD_LENGTH:
        return False
    checked = password_hash or _decoy_hash()
    with _hashing:
        return _hasher.verify(_encoded(password), checked) and password_hash is not None


@cache
def _decoy_hash() -> str:
    return hash_password(new_secret())


def _encoded(secret: str) -> bytes:
    return secret.encode(errors="surrogatepass")
