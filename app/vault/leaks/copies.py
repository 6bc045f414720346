"""Whether a data file holds a copy of a scorer's file, or of one of its reference files."""

import gzip
import hashlib
import io
import re
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ...core.file_trees import Files
from .budget import COST_OF_A_STEP, MAX_HELD_BYTES, Budget, Metered

_MOST_LAYERS = 4
_FEWEST_BYTES = 8
_NO_SECRET = re.compile(r"(?i)(.*/)?(metadata|readme|licen[cs]e|requirements|__init__)(\.\w+)?")


def find_copy(
    name: str, file: Metered, budget: Budget, hidden: Sequence[Files]
) -> tuple[int, str] | None:
    """Return the place in `hidden` and the member's name. White space does not count."""
    secrets = {
        _digest(io.BytesIO(content)): place
        for place, files in enumerate(hidden)
        for path, content in files.items()
        if len(content) >= _FEWEST_BYTES and not _NO_SECRET.fullmatch(path)
    }
    found = _digests(name, file, budget, 0) if secrets else ()
    return next(((secrets[digest], member) for member, digest in found if digest in secrets), None)


def _digests(name: str, file: Any, budget: Budget, layers: int) -> Iterator[tuple[str, bytes]]:
    def inside(member: str, stream: Any) -> Iterator[tuple[str, bytes]]:
        return _digests(member, Metered(stream, budget, is_packed=True), budget, layers + 1)

    # The libraries pass on whatever their parsers raise. What came before the damage still counts.
    with suppress(Exception):
        budget.spend(COST_OF_A_STEP // 4)
        start = file.read(512)
        file.seek(0)
        yield name, _digest(file)  # a reference file may itself be packed
        file.seek(0)
        if layers == _MOST_LAYERS:
            return
        if start.startswith(b"\x1f\x8b"):
            yield from inside(name, gzip.GzipFile(fileobj=file, mode="rb"))
        elif start[257:262] == b"ustar":
            tar = tarfile.TarFile(fileobj=file)
            for info in (each for each in tar if each.isfile()):
                yield from inside(f"{name}/{info.name}", tar.extractfile(info))
        elif start.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(file.read(MAX_HELD_BYTES)) if layers else file)
            for member in sorted(archive.infolist(), key=lambda each: each.file_size):
                if member.file_size and member.compress_type <= zipfile.ZIP_DEFLATED:
                    yield from inside(f"{name}/{member.filename}", archive.open(member))


def _digest(stream: Any) -> bytes:
    digest = hashlib.sha1(usedforsecurity=False)
    for chunk in iter(partial(stream.read, 2**20), b""):
        digest.update(chunk.removeprefix(b"\xef\xbb\xbf").translate(None, b" \t\r\n"))
    return digest.digest()
