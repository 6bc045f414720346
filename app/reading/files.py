"""A file as it is uploaded, and a file as the reader sees it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ..core.errors import Refusal
from ..core.findings import Unreadable
from ..core.settings import MIB, Limits
from ..core.text import quoted

CHUNK_BYTES = 256 * 1024
TEXT_EXTENSIONS = (".tsv", ".csv", ".txt", ".jsonl", ".json")
DATA_EXTENSIONS = (*TEXT_EXTENSIONS, ".parquet", ".xlsx", ".eval")
_LONGEST_PATH = 1000


_NO_DATA = re.compile(
    r"(readme|licen[cs]e|changelog|notice|makefile|dockerfile)(\..*)?"
    r"|.*\.(md|rst|py|pyc|ipynb|sh|toml|ya?ml|cfg|ini|log|lock|html|bib|tex|png|jpe?g|svg"
    r"|bin|safetensors|ckpt|pth|onnx|model|vocab|zip|tar)|\..*|events\.out\..*"
)


Listing = dict[str, Callable[[], Iterable[bytes]]]
"""Files by their relative paths, each of which is read only when its chunks are asked for."""


class NamedFile(NamedTuple):
    name: str
    content: bytes


class Source(NamedTuple):
    """A file that can be read piece by piece, any number of times."""

    name: str
    """What messages call it."""
    path: PurePosixPath
    """What ties it to a task: the name, after that of the zip or folder that holds it."""
    chunks: Callable[[], Iterable[bytes]]
    limits: Limits | None = None
    """Those of a label file that was uploaded."""
    records: list[Any] | None = None
    """In place of bytes, the rows that a caller has in memory: objects, or else bare answers."""
    other_columns: tuple[str, ...] | None = None
    """Where its columns tie it to a task, the keys of those that are other tasks'."""

    @property
    def extension(self) -> str:
        return self.path.suffix.lower()

    def may_hold_data(self, *, in_any_layout: bool) -> bool:
        """Tell by the name. A kind's own layout may end in anything but the usual others."""
        if in_any_layout:
            return not _NO_DATA.fullmatch(self.path.name.lower())
        return self.extension in DATA_EXTENSIONS

    @property
    def is_text(self) -> bool:
        """Tell whether the file is plain text. Another may be a copy that lies beside one."""
        return portable_path(self.name).suffix.lower() not in (".gz", ".parquet", ".xlsx")


def portable_path(name: str) -> PurePosixPath:
    return PurePosixPath(name[-_LONGEST_PATH:].replace("\\", "/").strip())


def safe_path(name: str) -> str:
    """Return a path that stays inside the folder to which it is written."""
    parts = [part for part in portable_path(name).parts if part.strip("/")]
    if not parts or ".." in parts or not name.isprintable():
        raise Unreadable("unreadable_file", f"{quoted(name)} cannot name a file. Rename it.")
    return "/".join(parts)


def in_memory(file: NamedFile) -> Source:
    return Source(file.name, portable_path(file.name), lambda: [file.content])


def of_records(name: str, records: list[Any]) -> Source:
    return Source(f"{name}.json", portable_path(f"{name}.json"), tuple, records=records)


def on_disk(path: Path, telling_path: str) -> Source:
    def chunks() -> Iterator[bytes]:
        try:
            with path.open("rb") as file:
                yield from iter(partial(file.read, CHUNK_BYTES), b"")
        except OSError as error:
            raise cannot_read(path, error) from None

    return Source(str(path), portable_path(telling_path), chunks)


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
