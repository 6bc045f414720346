"""Uploads and zips opened in memory, within the limits."""

import copy
import io
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ..errors import InvalidFiles, Problem
from ..settings import MIB, Limits
from .decoding import FOREIGN_EXTENSIONS, WHAT_TO_SEND
from .files import CHUNK_BYTES, NamedFile, Source, in_memory, is_litter, portable_path
from .findings import Unreadable, about, past_limit

_KEPT_BYTES = 16 * MIB
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_DAMAGED = "The zip is damaged or cut short. Make it again, or send the files without a zip."


class Allowance:
    """What the files of one upload may still inflate to."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.spent = 0

    def spend(self, name: str, size: int) -> None:
        self.spent += size
        if self.spent > self.limit:
            what = "The files hold more than {} when unpacked. Send only the predictions"
            message = past_limit(what, "max_inflated_bytes", self.limit)
            raise InvalidFiles([about(name, "too_large", message)])


class _Member:
    """Measured in full before a reader sees it. A large one is inflated again, never held."""

    def __init__(
        self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance
    ) -> None:
        self._archive, self._allowance = archive, allowance
        self._info = copy.copy(info)
        self._info.file_size = sys.maxsize  # zipfile would stop at the size that the header claims
        self._is_measured = False
        self._kept: list[bytes] | None = None

    def chunks(self) -> Iterable[bytes]:
        if not self._is_measured:
            kept: list[bytes] | None = []
            for chunk in self._inflate():
                self._allowance.spend(self._info.filename, len(chunk))
                if kept is not None and self._allowance.spent <= _KEPT_BYTES:
                    kept.append(chunk)
                else:
                    kept = None
            self._kept, self._is_measured = kept, True
        return self._inflate() if self._kept is None else self._kept

    def _inflate(self) -> Iterator[bytes]:
        if self._info.flag_bits & 1:
            raise Unreadable("unreadable_file", "The zip is encrypted. Zip without a password.")
        # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = "The zip uses an unusual compression. Zip with the usual one, Deflate."
            raise Unreadable("unreadable_file", message)
        try:
            with self._archive.open(self._info) as member:
                yield from iter(partial(member.read, CHUNK_BYTES), b"")
        except _DAMAGE:
            raise Unreadable("unreadable_file", _DAMAGED) from None


def is_zip(name: str, head: bytes) -> bool:
    extension = portable_path(name).suffix.lower()
    has_magic = head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    return extension == ".zip" or (has_magic and extension not in FOREIGN_EXTENSIONS)


def unpack(files: Sequence[NamedFile], limits: Limits) -> tuple[list[Source], list[Problem]]:
    """Every file of an upload, loose or zipped, and the problems of zips that do not open."""
    check_upload_size(sum(len(file.content) for file in files), limits)
    allowance = Allowance(limits.max_inflated_bytes)
    sources: list[Source] = []
    problems: list[Problem] = []
    members = 0
    for file in files:
        if is_litter(portable_path(file.name)):
            continue
        if is_zip(file.name, file.content):
            # zipfile builds an object for every entry before they can be counted.
            if file.content.count(b"PK\x01\x02") > limits.max_members + 10_000:
                raise _too_many_members(limits)
            try:
                archive = open_zip(io.BytesIO(file.content), len(file.content))
            except Unreadable as stop:
                problems.append(about(file.name, stop.code, stop.message))
                continue
            members += len(archive.infolist())
            sources += zip_members(archive, file.name, allowance, name_the_zip=len(files) > 1)
        else:
            members += 1
            allowance.spend(file.name, len(file.content))
            sources.append(in_memory(file))
        if members > limits.max_members or len(problems) > limits.max_members:
            raise _too_many_members(limits)
    return sources, problems


def check_upload_size(size: int, limits: Limits) -> None:
    if size > limits.max_upload_bytes:
        what = "The upload is larger than {}. Send only the predictions, in a zip"
        message = past_limit(what, "max_upload_bytes", limits.max_upload_bytes)
        raise InvalidFiles([Problem("too_large", None, None, message)])


def open_zip(file: io.BytesIO | Path, size: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE:
        raise Unreadable("unreadable_file", _DAMAGED) from None
    # Members that share their bytes would be inflated over and over.
    if sum(info.compress_size for info in archive.infolist()) > size:
        raise Unreadable("unreadable_file", _DAMAGED)
    if not {"[Content_Types].xml", "META-INF/manifest.xml"}.isdisjoint(archive.namelist()):
        raise Unreadable("unreadable_file", f"This is a spreadsheet or document. {WHAT_TO_SEND}")
    if not archive.infolist():
        raise Unreadable("unreadable_file", "The zip is empty. Put a file for each task in it.")
    return archive


def zip_members(
    archive: zipfile.ZipFile, zip_name: str, allowance: Allowance, *, name_the_zip: bool
) -> list[Source]:
    holder = portable_path(zip_name).stem
    sources = []
    for info in archive.infolist():
        path = portable_path(f"{holder}/{info.filename}")
        if not info.filename.endswith(("/", "\\")) and not is_litter(path):
            name = f"{zip_name}/{info.filename}" if name_the_zip else info.filename
            sources.append(Source(name, path, _Member(archive, info, allowance).chunks))
    return sources


def _too_many_members(limits: Limits) -> InvalidFiles:
    what = "The upload holds more than {} files. Send only the predictions"
    message = past_limit(what, "max_members", limits.max_members)
    return InvalidFiles([Problem("too_large", None, None, message)])
