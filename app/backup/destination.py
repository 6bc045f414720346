"""Where a backup goes: a file that only its owner can read, and that appears only when whole."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ..core.errors import Refusal
from .blocks import SIGNATURE


def holds_backup(path: Path) -> bool:
    """Tell whether a backup is at the path. Refuse anything else that writing would lose."""
    if not path.exists():
        return False
    if not path.is_file():
        raise Refusal(f"{path} is not a file. Give a file's name, or - for standard output.")
    with path.open("rb") as file:
        start = file.read(len(SIGNATURE))
    if start not in (b"", SIGNATURE):
        raise Refusal(f"{path} exists and is not a backup, so it was left alone. Use another name.")
    return bool(start)


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    target = path.resolve()
    try:
        handle, unfinished = tempfile.mkstemp(".unfinished", ".goldboard-", target.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(handle)
            Path(unfinished).replace(target)
        finally:
            Path(unfinished).unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}. No backup was made.") from None
    _sync_folder(target.parent)


@contextmanager
def private_stream(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    if stream.isatty():
        raise Refusal("A backup is not text. Redirect standard output, or give a file's name.")
    # The shell makes a redirected file readable by all. Not every stream has a mode to set.
    with suppress(OSError, AttributeError):
        if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            os.fchmod(stream.fileno(), 0o600)
    yield stream
    stream.flush()


def _sync_folder(folder: Path) -> None:
    """Sync the folder, so that the new name survives a power cut, where the system allows."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
