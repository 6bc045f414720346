"""The members of a data file, opened as streams, since it may be too large to hold."""

import gzip
import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from .budget import BUDGET_BYTES, COST_OF_A_STEP, MAX_HELD_BYTES, Budget, Metered
from .excerpts import UTF16_MARKS, of_parquet, of_spreadsheet, of_text

_MOST_LAYERS = 4  # a .tar.gz in a .tar.gz
_MEDIA = re.compile(r"(?i)\.(png|jpe?g|gif|bmp|tiff?|webp|dcm|wav|flac|mp[34]|ogg|avi|np[yz]|pdf)$")
_LIKELY = re.compile(
    r"(?i)gold|label|truth|answer|solution|key|qrel|ref|test|eval|hidden|private"
    r"|\.([ct]sv|jsonl|parquet|xlsx|conll\w*|zip|tar|tgz|gz)$"
)

Excerpts = Iterator[tuple[str, bytes]]


def excerpts(name: str, file: Metered, budget: Budget, layers: int = 0) -> Excerpts:
    """Yield texts in UTF-8, each with its member's name. The content tells the format."""

    def inside(member: str, opened: Callable[[], Any]) -> Excerpts:
        if layers < _MOST_LAYERS and budget.left > 0:
            with suppress(Exception):
                yield from excerpts(
                    member, Metered(opened(), budget, is_packed=True), budget, layers + 1
                )

    stream: Any = file
    # The libraries pass on whatever their parsers raise. What came before the damage still counts.
    with suppress(Exception):
        budget.spend(16 * COST_OF_A_STEP)
        start = file.read(4096)
        file.seek(0)
        if file.is_packed and start.startswith((b"PK\x03\x04", b"PAR1\x15")):
            # These are read from their end. One that is too large is cut, and passes for damaged.
            stream = Metered(io.BytesIO(file.read(MAX_HELD_BYTES)), budget, is_packed=False)
        if start.startswith(b"\x1f\x8b"):
            yield from inside(name, partial(gzip.GzipFile, fileobj=stream, mode="rb"))
        elif start[257:262] == b"ustar" and b"\0" in start:
            for path, opened in _in_tar(tarfile.TarFile(fileobj=stream), budget):
                yield from inside(f"{name}/{path}", opened)
        elif start.startswith(b"PK\x03\x04"):
            if "xl/workbook.xml" in (archive := zipfile.ZipFile(stream)).NameToInfo:
                yield from ((name, text) for text in of_spreadsheet(stream, archive, budget))
            else:
                for path, opened in _in_zip(archive):
                    yield from inside(f"{name}/{path}", opened)
        elif start.startswith(b"PAR1\x15"):
            yield from ((name, text) for text in of_parquet(stream, budget))
        elif b"\0" not in start or start.startswith(UTF16_MARKS):
            yield from ((name, text) for text in of_text(file, budget))


def _rank(path: str) -> int:
    """Rank a name, from 0 for the likeliest. One of many numbered files is no table."""
    name = path.rpartition("/")[2]
    return 2 * (not _LIKELY.search(name)) + bool(re.search(r"\d{3}", name))


def _in_zip(archive: zipfile.ZipFile) -> Iterator[tuple[str, Callable[[], Any]]]:
    infos = [each for each in archive.infolist() if not _MEDIA.search(each.filename)]
    for info in sorted(infos, key=lambda each: (_rank(each.filename), each.file_size)):
        # zipfile puts no bound on what one read of bzip2 or LZMA expands to.
        if info.file_size and info.compress_type <= zipfile.ZIP_DEFLATED:
            yield info.filename, partial(archive.open, info)


def _in_tar(archive: Any, budget: Budget) -> Iterator[tuple[str, Callable[[], Any]]]:
    while info := archive.next():
        archive.members.clear()  # tarfile would keep every header
        budget.spend(COST_OF_A_STEP // 4)
        # A stream cannot be sorted, so a part of the budget is kept for likelier members.
        is_affordable = budget.left > BUDGET_BYTES * _rank(info.name) // 4
        if info.isfile() and is_affordable and not _MEDIA.search(info.name):
            yield info.name.removeprefix("./"), partial(archive.extractfile, info)
