"""Uploads, zips, tars and gzips opened in memory, within the limits."""

import copy
import io
import struct
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..core.errors import InvalidFiles, Problem
from ..core.files import Listing, NamedFile, is_litter, portable_path, safe_path
from ..core.findings import Unreadable, about, past_limit
from ..core.settings import MIB, Limits
from .formats.decoding import FOREIGN_EXTENSIONS, foreign
from .sources import CHUNK_BYTES, Source, in_memory, on_disk

_KEPT_BYTES = 32 * MIB
_TARS = (".tar", ".tar.gz", ".tgz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, EOFError, OSError)
_DAMAGED = "The archive is damaged or cut short. Make it again, or send the files without one."


class Unpacker:
    """An unpacker that counts one upload's bytes and files. An organiser's own have no limits."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._most_bytes = limits.max_inflated_bytes if limits else sys.maxsize
        self._most_members = limits.max_members if limits else 10**9
        self._bytes = self._members = 0

    def spend(self, name: str, size: int) -> None:
        self._bytes += size
        if self._bytes > self._most_bytes:
            what = "The files hold more than {} when unpacked. Send only the predictions"
            message = past_limit(what, "max_inflated_bytes", self._most_bytes)
            raise InvalidFiles([about(name, "too_large", message)])

    def count(self, members: int) -> None:
        self._members += members
        if self._members > self._most_members:
            what = "The upload holds more than {} files. Send only the predictions"
            message = past_limit(what, "max_members", self._most_members)
            raise InvalidFiles([Problem("too_large", None, None, message)])

    def members(self, archive: Source, file: bytes | Path, prefix: str) -> list[Source]:
        """Return an archive's files. `prefix` goes before their names in messages."""
        is_tar = archive.name.lower().endswith(_TARS)
        sources = []
        for name, chunks in self._in_tar(archive) if is_tar else self._in_zip(file):
            path = portable_path(f"{archive.path.stem}/{name}")
            if not name.endswith(("/", "\\")) and not is_litter(path):
                sources.append(self.gunzipped(Source(prefix + name, path, chunks)))
        return sources

    def listing(self, name: str, file: bytes | Path) -> Listing:
        """Return an archive's files as they are, by their paths within it."""
        is_tar = name.lower().endswith(_TARS)
        whole = in_memory(NamedFile(name, file)) if isinstance(file, bytes) else on_disk(file, name)
        return {
            safe_path(member): chunks
            for member, chunks in (self._in_tar(whole) if is_tar else self._in_zip(file))
            if not member.endswith(("/", "\\")) and not is_litter(portable_path(member))
        }

    def gunzipped(self, source: Source) -> Source:
        if source.extension != ".gz":
            return source

        def opened() -> Any:
            return pa.CompressedInputStream(pa.BufferReader(b"".join(source.chunks())), "gzip")

        path = portable_path(str(source.path)[: -len(".gz")])
        return Source(source.name, path, self._measured(source.name, opened))

    def _in_zip(self, file: bytes | Path) -> Iterator[tuple[str, Callable[[], Iterable[bytes]]]]:
        # zipfile builds an object for every entry before they can be counted.
        if isinstance(file, bytes) and (entries := file.count(b"PK\x01\x02") - 10_000) > 0:
            self.count(entries if entries > self._most_members else 0)
        with _if_damaged():
            archive = zipfile.ZipFile(io.BytesIO(file) if isinstance(file, bytes) else file)
        size = len(file) if isinstance(file, bytes) else file.stat().st_size
        # Members that share their bytes would be inflated over and over.
        if sum(info.compress_size for info in archive.infolist()) > size:
            raise Unreadable("unreadable_file", _DAMAGED)
        if not {"[Content_Types].xml", "META-INF/manifest.xml"}.isdisjoint(archive.namelist()):
            raise foreign("a document, or a spreadsheet whose name does not end in .xlsx")
        if not archive.infolist():
            raise Unreadable("unreadable_file", "The zip is empty. Put a file for each task in it.")
        self.count(len(archive.infolist()))
        for info in archive.infolist():
            yield info.filename, self._measured(info.filename, partial(_open, archive, info))

    def _in_tar(self, source: Source) -> Iterator[tuple[str, Callable[[], Iterable[bytes]]]]:
        is_gzip = source.extension != ".tar"
        tar = self.gunzipped(source._replace(path=portable_path("tar.gz"))) if is_gzip else source
        content = io.BytesIO()
        content.writelines(tar.chunks())
        content.seek(0)
        with _if_damaged():
            archive = tarfile.TarFile(fileobj=content)
            infos = list(islice(archive, self._most_members + 1))
        self.count(len(infos))
        for info in (info for info in infos if info.isfile()):
            # Its stored bytes are counted by now, but a sparse member unpacks to more.
            self.spend(info.name, info.size if info.issparse() else 0)
            yield info.name, partial(_chunks, partial(archive.extractfile, info))

    def _measured(self, name: str, opened: Callable[[], Any]) -> Callable[[], Iterable[bytes]]:
        """Return a file's chunks, measured in full first. A large file is inflated again."""
        kept: list[bytes] | None = None
        is_measured = False

        def chunks() -> Iterable[bytes]:
            nonlocal kept, is_measured
            if not is_measured:
                found = []
                for chunk in _chunks(opened):
                    self.spend(name, len(chunk))
                    if self._bytes <= _KEPT_BYTES:
                        found.append(chunk)
                kept, is_measured = found if self._bytes <= _KEPT_BYTES else None, True
            return _chunks(opened) if kept is None else kept

        return chunks


def is_archive(name: str, head: bytes) -> bool:
    extension = portable_path(name).suffix.lower()
    is_zip = head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    is_named = name.lower().endswith((".zip", *_TARS))
    return is_named or (is_zip and extension not in (".xlsx", ".eval", *FOREIGN_EXTENSIONS))


def unpack(
    given: Sequence[NamedFile | Source], limits: Limits
) -> tuple[list[Source], list[Problem]]:
    """Return an upload's files, loose or packed, and the problems of archives that do not open."""
    files = [each for each in given if isinstance(each, NamedFile)]
    check_upload_size(sum(len(file.content) for file in files), limits)
    unpacker = Unpacker(limits)
    sources: list[Source] = []
    problems: list[Problem] = []
    for file in (file for file in files if not is_litter(portable_path(file.name))):
        if not is_archive(file.name, file.content):
            unpacker.count(1)
            unpacker.spend(file.name, len(file.content))
            sources.append(unpacker.gunzipped(in_memory(file)))
            continue
        try:
            prefix = f"{file.name}/" if len(files) > 1 else ""
            sources += unpacker.members(in_memory(file), file.content, prefix)
        except Unreadable as stop:
            unpacker.count(1)
            problems.append(stop.about(file.name))
    return sources + [each for each in given if isinstance(each, Source)], problems


def check_upload_size(size: int, limits: Limits) -> None:
    if size > limits.max_upload_bytes:
        what = "The upload is larger than {}. Send only the predictions, in a zip"
        message = past_limit(what, "max_upload_bytes", limits.max_upload_bytes)
        raise InvalidFiles([Problem("too_large", None, None, message)])


def _open(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Any:
    if info.flag_bits & 1:
        raise Unreadable("unreadable_file", "The zip is encrypted. Zip without a password.")
    # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        message = "The zip uses an unusual compression. Zip with the usual one, Deflate."
        raise Unreadable("unreadable_file", message)
    unbounded = copy.copy(info)
    unbounded.file_size = sys.maxsize  # zipfile would stop at the size that the header claims
    return archive.open(unbounded)


def _chunks(opened: Callable[[], Any]) -> Iterator[bytes]:
    with _if_damaged(), opened() as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


@contextmanager
def _if_damaged() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OverflowError, RuntimeError, ValueError):
        raise Unreadable("unreadable_file", _DAMAGED) from None
