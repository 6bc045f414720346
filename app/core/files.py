"""Files by their names and paths, as they are sent or lie on a disk."""

import os
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from .errors import Refusal
from .findings import Unreadable
from .settings import MIB
from .text import quoted

_LONGEST_PATH = 1000
Listing = dict[str, Callable[[], Iterable[bytes]]]
"""Files by their relative paths, each of which is read only when its chunks are asked for."""


class NamedFile(NamedTuple):
    name: str
    content: bytes


def portable_path(name: str) -> PurePosixPath:
    return PurePosixPath(name[-_LONGEST_PATH:].replace("\\", "/").strip())


def safe_path(name: str) -> str:
    """Return a path that stays inside the folder to which it is written."""
    parts = [part for part in portable_path(name).parts if part.strip("/")]
    if not parts or ".." in parts or not name.isprintable():
        raise Unreadable("unreadable_file", f"{quoted(name)} cannot name a file. Rename it.")
    return "/".join(parts)


def cannot_read(path: Path, error: OSError) -> Refusal:
    return Refusal(f"Cannot read {path}: {error.strerror}.")


def files_under(folder: Path) -> Iterator[Path]:
    """Yield a folder's files in order, skipping hidden folders and visiting a linked one once."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names)):
            if not is_litter(PurePosixPath(path.relative_to(folder).as_posix())) and path.is_file():
                yield path


def is_litter(path: PurePosixPath) -> bool:
    """Tell whether an operating system or an editor left the file, unknown to its sender."""
    return (
        path.name.startswith(("._", "~$"))
        or path.name in (".DS_Store", "Thumbs.db", "desktop.ini")
        or not {"__MACOSX", ".ipynb_checkpoints", ".git"}.isdisjoint(path.parts)
    )


def seekable(read: Callable[[int, int], bytes], size: int) -> BufferedReader:
    """Return a file whose bytes lie elsewhere. `read` gives some from a start to a stop."""
    return BufferedReader(_Elsewhere(read, size), MIB)


class _Elsewhere(RawIOBase):
    def __init__(self, read: Callable[[int, int], bytes], size: int) -> None:
        self._read, self._size, self._position = read, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        stop = min(self._position + len(buffer), self._size)
        piece = self._read(self._position, stop) if stop > self._position else b""
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)
