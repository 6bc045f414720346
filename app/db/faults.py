"""Failures of the database or the disk, in words that an operator can act on."""

import errno
import sqlite3

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from ..core.errors import DiskFull, Refusal, Unavailable

_POSTGRES_DISK_FULL = "53100"
_POSTGRES_LOCK_WAITS = ("55P03", "40P01")  # a time-out, a deadlock


def as_refusal(error: BaseException) -> Refusal | None:
    """Turn an error into a refusal that is safe to show to anyone, or None if it is a bug."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    if (
        getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
        or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    ):
        return DiskFull("The disk is full, so nothing was stored. The operator must free space.")
    if getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_IOERR_WRITE:
        return DiskFull("The disk is full or failing, so nothing was stored.")
    if (
        getattr(cause, "sqlstate", None) in _POSTGRES_LOCK_WAITS
        or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
    ):
        return Unavailable("Another change is in hand, so nothing was stored. Try again shortly.")
    is_lost = isinstance(error, DBAPIError) and error.connection_invalidated
    if is_lost or isinstance(error, OperationalError | InterfaceError | PoolTimeout):
        return Unavailable("The database is not available. Try again shortly.")
    return None
