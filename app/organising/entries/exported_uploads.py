"""Finds an entry's files among an export's uploads, which have a folder for each entry."""

import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import Refusal
from ...core.files import NamedFile
from ...core.text import quoted

FilesOfEntry = Callable[[str], list[NamedFile]]


@contextmanager
def exported_uploads(sheet: Path, given: Path | None) -> Iterator[FilesOfEntry]:
    """Open the given zip or folder. Without one, take what lies beside the sheet."""
    # The site names its downloads SLUG-export.csv and SLUG-uploads.zip.
    twin = sheet.with_name(sheet.stem.rpartition("export")[0] + "uploads.zip")
    beside = (twin, sheet.with_name("uploads.zip"), twin.with_suffix(""), sheet.parent)
    source = given or next(each for each in beside if each.exists())

    def required(id: str, files: list[NamedFile]) -> list[NamedFile]:
        if files:
            return files
        raise Refusal(f"{source} has no folder {quoted(id)}. Give the export's zip with --uploads.")

    def in_folder(id: str) -> list[NamedFile]:
        paths = sorted((source / id).rglob("*")) if id.isalnum() else []
        return required(id, [NamedFile(p.name, p.read_bytes()) for p in paths if p.is_file()])

    def in_zip(id: str) -> list[NamedFile]:
        return required(id, [NamedFile(name, archive.read(each)) for name, each in members[id]])

    if source.is_dir():
        yield in_folder
        return
    try:
        with zipfile.ZipFile(source) as archive:
            members = defaultdict(list)
            for member in (each for each in archive.infolist() if not each.is_dir()):
                parts = member.filename.split("/")
                members[parts[0]].append((parts[-1], member))
            yield in_zip
    except zipfile.BadZipFile:
        raise Refusal(f"{source} is no zip, or is damaged. Export the uploads again.") from None
