"""A dataset on disk: finding each task's files by split."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core.errors import InvalidFiles
from ..core.files import NamedFile, files_under
from ..core.findings import Unreadable
from ..core.settings import Limits
from ..kinds.keys import TaskConfig
from ..reading.archives import Unpacker, check_upload_size, is_archive
from ..reading.formats.decoding import FOREIGN_EXTENSIONS
from ..reading.naming import NameMatch, Words, other_names, split_in
from ..reading.shared_files import FileMatcher
from ..reading.sources import Source, in_memory, on_disk

SHARD = re.compile(r"-(\d{5})-of-(\d{5})(?:-[0-9a-f]{16})?(?=(?:\.\w+)+$)")


class DataFile(NamedTuple):
    """One split of one task."""

    shards: list[Source]
    split: str | None
    """What the name says, if anything."""
    name_match: NameMatch
    is_plain: bool
    """Named with nothing but the task and the split, unlike a download's raw sources."""
    is_named: bool
    """Given by its own path, not found in a folder or an archive."""

    @property
    def name(self) -> str:
        return self.shards[0].name


class UploadedLabels(NamedTuple):
    """A file that came over the network, unpacked within the limits."""

    file: NamedFile
    sources: tuple[Source, ...]
    is_archive: bool
    limits: Limits

    @property
    def name(self) -> str:
        return self.file.name


Given = Path | NamedFile | Source | UploadedLabels


def uploaded_labels(files: Sequence[NamedFile], limits: Limits) -> list[UploadedLabels]:
    check_upload_size(sum(len(file.content) for file in files), limits)
    unpacker, uploaded = Unpacker(limits), []
    for file in files:
        if is_packed := is_archive(file.name, file.content):
            sources = _members(unpacker, in_memory(file), file.content)
        else:
            unpacker.spend(file.name, len(file.content))
            sources = [unpacker.gunzipped(in_memory(file))]
        limited = tuple(source._replace(limits=limits) for source in sources)
        uploaded.append(UploadedLabels(file, limited, is_packed, limits))
    return uploaded


def find_data_files(
    tasks: Sequence[TaskConfig], paths: Sequence[Given], split: str | None = None
) -> dict[str, list[DataFile]]:
    """Return each task's files of every split. `split` adds a name to the usual ones."""
    matcher = FileMatcher(tasks)
    found: dict[str, dict[tuple[int | None, str], DataFile]] = {task.name: {} for task in tasks}
    for position, path in enumerate(
        {id(p) if isinstance(p, Source) else p: p for p in paths}.values()
    ):
        matched = ((*pair, own) for file, own in sources_in(path) for pair in matcher.matches(file))
        for match, source, is_named in matched:
            if not match:
                continue
            may_hold_data = source.may_hold_data(in_any_layout=match.has_own_layout)
            if not is_named and (not may_hold_data or source.extension in FOREIGN_EXTENSIONS):
                continue
            whole = source.path.with_name(SHARD.sub("", source.path.name) or source.path.name)
            for task in match.tasks:
                own_split = split_in(whole, task, split)
                is_plain = _is_plain(whole, task, own_split)
                file = DataFile([], own_split, match.name_match, is_plain, is_named)
                key = (None if is_named else position, SHARD.sub("", source.name))
                found[task.name].setdefault(key, file).shards.append(source)
    return {name: list(files.values()) for name, files in found.items()}


def files_of_split(files: Sequence[DataFile], split: str | None) -> list[DataFile]:
    """Return the files of one split, or with None those that name none, the best named first."""
    if any(file.is_plain for file in files):
        files = [file for file in files if file.is_plain or file.is_named]
    return sorted((file for file in files if file.split == split), key=rank)


def rank(file: DataFile) -> tuple[bool, bool, NameMatch, int]:
    source = file.shards[0]
    may_be_a_copy = not source.is_text and source.extension != ".parquet"
    return not file.is_plain, may_be_a_copy, file.name_match, len(source.path.parts)


def sources_in(path: Given) -> Iterator[tuple[Source, bool]]:
    """Yield each file under a path, with whether it was given by its own path."""
    unpacker = Unpacker()
    if isinstance(path, NamedFile | Source):
        yield in_memory(path) if isinstance(path, NamedFile) else path, True
        return
    if isinstance(path, UploadedLabels):
        yield from ((source, not path.is_archive) for source in path.sources)
        return
    absolute = Path(os.path.normpath(path.absolute()))
    if path.is_dir():
        for each in files_under(path):
            inner = each.relative_to(path).as_posix()
            yield unpacker.gunzipped(on_disk(each, f"{absolute.name}/{inner}")), False
        return
    source = on_disk(path, f"{absolute.parent.name}/{path.name}")
    if not is_archive(path.name, next(iter(source.chunks()), b"")):
        yield unpacker.gunzipped(source), True
        return
    yield from ((member, False) for member in _members(unpacker, source, path))


def _members(unpacker: Unpacker, archive: Source, file: bytes | Path) -> list[Source]:
    try:
        return unpacker.members(archive, file, f"{archive.name}/")
    except Unreadable as stop:
        raise InvalidFiles([stop.about(archive.name)]) from None


def _is_plain(path: PurePosixPath, task: TaskConfig, split: str | None) -> bool:
    words = Words(path.stem).words
    rest = "".join(word for word in words if not split_in(PurePosixPath(word), task, split))
    suffix = Words(task.download.suffix).joined
    return rest in other_names(task) or (split is not None and rest in ("", suffix))
