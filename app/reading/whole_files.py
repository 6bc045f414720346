"""Folders, archives and loose files as they are, for scorers and what they read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from ..core.errors import InvalidFiles
from ..core.file_trees import Files
from ..core.files import Listing, NamedFile, files_under, is_litter, safe_path
from ..core.findings import Unreadable
from ..core.settings import Limits
from ..core.text import quoted
from .archives import Unpacker, is_archive
from .sources import in_memory, on_disk


def listing_of(given: Iterable[Path | NamedFile], limits: Limits | None = None) -> Listing:
    """Return what the folders and archives hold, together with the loose files."""
    unpacker, whole = Unpacker(limits), Listing()
    for each in given:
        with _refusing(each.name):
            own = _listing(each, unpacker)
            if twice := sorted(own.keys() & whole.keys()):
                raise Unreadable("ambiguous_file", f"{quoted(twice[0])} comes twice. Keep one.")
        whole |= own
    return whole


def contents_of(listing: Listing) -> Files:
    folders = {str(parent) for path in listing for parent in PurePosixPath(path).parents}
    files = {}
    for path, chunks in listing.items():
        with _refusing(path):
            if path in folders:
                raise Unreadable("ambiguous_file", "This names a file and a folder. Rename one.")
            files[path] = b"".join(chunks())
    return files


def _listing(given: Path | NamedFile, unpacker: Unpacker) -> Listing:
    if isinstance(given, Path) and given.is_dir():
        paths = (each for each in files_under(given) if "__pycache__" not in each.parts)
        return {path.relative_to(given).as_posix(): on_disk(path, "").chunks for path in paths}
    source = on_disk(given, "") if isinstance(given, Path) else in_memory(given)
    if is_archive(given.name, next(iter(source.chunks()), b"")):
        return unpacker.listing(given.name, given if isinstance(given, Path) else given.content)
    path = safe_path(given.name)
    return {} if is_litter(PurePosixPath(path)) else {path: source.chunks}


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as stop:
        raise InvalidFiles([stop.about(name)]) from None
