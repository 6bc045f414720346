"""A dataset on disk: finding each task's files by split."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import InvalidFiles, Refusal
from ..scoring.spec import TaskSpec
from .archives import Allowance, is_zip, open_zip, zip_members
from .files import TEXT_EXTENSIONS, Source, disk_chunks, is_litter, portable_path
from .findings import Unreadable, about
from .naming import SHARD, Closeness, TaskNames, Words, other_names, split_in

_EXTENSIONS = (*TEXT_EXTENSIONS, ".parquet")


class DataFile(NamedTuple):
    """One split of one task."""

    shards: list[Source]
    split: str | None
    """What the name says, if anything."""
    closeness: Closeness
    is_plain: bool
    """Named with nothing but the task and the split, unlike a download's raw sources."""
    is_named: bool
    """Given by its own path, not found in a folder or a zip."""

    @property
    def name(self) -> str:
        return self.shards[0].name


def find_data_files(
    tasks: Sequence[TaskSpec], paths: Sequence[Path], split: str | None = None
) -> dict[str, list[DataFile]]:
    """Each task's files of every split. `split` adds a name to the usual ones."""
    names = TaskNames(tasks)
    found: dict[str, dict[tuple[str, str], DataFile]] = {task.name: {} for task in tasks}
    for path in dict.fromkeys(paths):
        for source, is_named in _sources(path):
            match = names.match(source.path)
            if not match or not (is_named or source.extension in _EXTENSIONS):
                continue
            whole = source.path.with_name(SHARD.sub("", source.path.name) or source.path.name)
            for task in match.tasks:
                own_split = split_in(whole, task, split)
                is_plain = _is_plain(whole, task, own_split)
                file = DataFile([], own_split, match.closeness, is_plain, is_named)
                key = ("" if is_named else str(path), SHARD.sub("", source.name))
                found[task.name].setdefault(key, file).shards.append(source)
    return {name: list(files.values()) for name, files in found.items()}


def files_of_split(files: Sequence[DataFile], split: str | None) -> list[DataFile]:
    """Those of one split, or with None those that name none; the best named come first."""
    if any(file.is_plain for file in files):
        files = [file for file in files if file.is_plain or file.is_named]
    return sorted((file for file in files if file.split == split), key=rank)


def rank(file: DataFile) -> tuple[bool, Closeness, int]:
    return not file.is_plain, file.closeness, len(file.shards[0].path.parts)


def files_under(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden folders, and through each linked folder once."""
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


def cannot_read(path: Path, error: OSError) -> Refusal:
    return Refusal(f"Cannot read {path}: {error.strerror}.")


def _sources(path: Path) -> Iterator[tuple[Source, bool]]:
    absolute = Path(os.path.normpath(path.absolute()))
    if path.is_dir():
        for each in files_under(path):
            inner = each.relative_to(path).as_posix()
            yield _on_disk(each, f"{absolute.name}/{inner}"), False
        return
    source = _on_disk(path, f"{absolute.parent.name}/{path.name}")
    if not is_zip(path.name, next(iter(source.chunks()), b"")):
        yield source, True
        return
    try:
        archive = open_zip(path, path.stat().st_size)
    except Unreadable as stop:
        raise InvalidFiles([about(str(path), stop.code, stop.message)]) from None
    for member in zip_members(archive, str(path), Allowance(sys.maxsize), name_the_zip=True):
        yield member, False


def _on_disk(path: Path, telling_path: str) -> Source:
    return Source(str(path), portable_path(telling_path), partial(_chunks, path))


def _chunks(path: Path) -> Iterator[bytes]:
    try:
        yield from disk_chunks(path)
    except OSError as error:
        raise cannot_read(path, error) from None


def _is_plain(path: PurePosixPath, task: TaskSpec, split: str | None) -> bool:
    words = Words(path.stem).words
    rest = "".join(word for word in words if not split_in(PurePosixPath(word), task, split))
    suffix = Words(task.download.suffix).joined
    return rest in other_names(task) or (split is not None and rest in ("", suffix))
