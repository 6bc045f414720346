"""Picking the prediction files out of a training run's folder."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from ..errors import InvalidFiles, Problem
from ..scoring.spec import TaskSpec
from ..settings import Limits
from ..text import file_label, listed
from .archives import check_upload_size
from .cells import is_one_word
from .downloads import cannot_read, files_under
from .expectation import Expectation
from .files import TEXT_EXTENSIONS, NamedFile, Source, disk_chunks, portable_path
from .naming import Closeness, TaskNames
from .sniffing import Likeness, likeness
from .values import values_of

_JUDGED_CHUNKS = 16
_NOT_ASCII = bytes(range(128, 256))


def collect_predictions(
    tasks: Sequence[TaskSpec], paths: Sequence[Path], limits: Limits
) -> list[NamedFile]:
    """Files and zips as they are given, and from each folder what reads as predictions.

    Rivals are all kept: read_predictions chooses between them and says so.
    """
    picked: dict[Path, str] = {}
    path = Path()
    try:
        for path in paths:
            holder = Path(os.path.normpath(path.absolute()))
            if path.is_dir():
                picked |= _in_folder(path, holder.name, tasks, limits)
            else:
                picked[path] = _telling_name(holder, paths, tasks)
        size = 0
        for path in picked:
            size += path.stat().st_size
        check_upload_size(size, limits)
        files = []
        for path, name in picked.items():
            files.append(NamedFile(file_label(name), path.read_bytes()))
    except OSError as error:
        raise cannot_read(Path(error.filename or path), error) from None
    if not files:
        names = listed((task.file_name for task in tasks), most=30)
        message = (
            f"No file in {listed(paths)} holds predictions. Name each after its task: {names}."
        )
        raise InvalidFiles([Problem("no_task_files", None, None, message)])
    return files


def _telling_name(path: Path, given: Sequence[Path], tasks: Sequence[TaskSpec]) -> str:
    """The bare name, unless it takes the folder to tell the task or to tell two files apart."""
    is_shared = sum(each.name == path.name for each in given) > 1
    is_telling = path.suffix.lower() == ".zip" or TaskNames(tasks).match(portable_path(path.name))
    return path.name if is_telling and not is_shared else f"{path.parent.name}/{path.name}"


def _in_folder(
    folder: Path, folder_name: str, tasks: Sequence[TaskSpec], limits: Limits
) -> dict[Path, str]:
    names = TaskNames(tasks)
    picked = {}
    for path in files_under(folder):
        name = f"{folder_name}/{path.relative_to(folder).as_posix()}"
        match = names.match(portable_path(name)) if path.suffix.lower() in TEXT_EXTENSIONS else None
        if match is None:
            continue
        source = Source(name, portable_path(name), partial(_head, path))
        if match.closeness == Closeness.EXACT or any(
            likeness(source, _expectation(task, limits), None) != Likeness.OTHER
            for task in match.tasks
        ):
            picked[path] = name
    return picked


def _head(path: Path) -> Iterator[bytes]:
    for count, chunk in enumerate(islice(disk_chunks(path), _JUDGED_CHUNKS), 1):
        # A cut through a character would make UTF-8 look like another encoding.
        yield chunk.rstrip(_NOT_ASCII) if count == _JUDGED_CHUNKS else chunk


def _expectation(task: TaskSpec, limits: Limits) -> Expectation:
    """The ids are not known here, so any single word could be one."""
    return Expectation(
        task,
        values_of(task, None, for_labels=False),
        for_labels=False,
        could_be_id=is_one_word,
        max_row_bytes=limits.max_row_bytes,
        max_json_depth=limits.max_json_depth,
    )
