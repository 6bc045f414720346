"""An entry's upload, from a site to a folder."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from ..core.errors import NotFound, Refusal
from ..core.files import portable_path
from .connection import Connection
from .replies import Entry, EntryFile


def download_upload(connection: Connection, entry_id: str, folder: Path) -> Iterator[Path]:
    """Download an entry's files, and yield each once it is there. None is replaced."""
    if not re.fullmatch(r"\w+", entry_id := entry_id.strip().rstrip("/").rpartition("/")[2]):
        raise NotFound("ID must be an entry's id, as `goldboard entries` lists them.")
    home = f"/submissions/{quote(entry_id)}"
    entry = connection.get(Entry, home).value
    if not entry.files:
        older = "This site is too old to give uploads back. Ask its organiser."
        raise Refusal(older if entry.editable else "Only an entry's own team can download it.")
    paths = [folder / each for each in _paths(entry.files)]
    for path, file in zip(paths, entry.files, strict=True):
        if path.exists() and not (path.is_file() and _is_whole(file, path.read_bytes())):
            raise Refusal(f"{path} exists, and is not this entry's. Choose another --output.")
    for number, (path, file) in enumerate(zip(paths, entry.files, strict=True), 1):
        if not _is_whole(file, content := connection.get_bytes(f"{home}/files/{number}")):
            raise Refusal(f"{file.name} did not arrive as it was sent. Try again.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        yield path


def _is_whole(file: EntryFile, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def _paths(files: tuple[EntryFile, ...]) -> list[Path]:
    """Return where the files go. No name that a sender chose may lead out, or be hidden."""

    def safe(name: str) -> Path:
        parts = (re.sub(r'[/:*?"<>|]', "_", each) for each in portable_path(name).parts)
        kept = [each.encode()[-200:].decode(errors="ignore").strip(". ") for each in parts]
        return Path(*([each for each in kept if each.strip("_")] or ["upload"]))

    paths = [safe(file.name) for file in files]
    folded = [Path(str(each).casefold()) for each in paths]
    folders = {parent for each in folded for parent in each.parents}
    if len(set(folded)) == len(paths) and folders.isdisjoint(folded):
        return paths
    return [str(number) / path for number, path in enumerate(paths, 1)]
