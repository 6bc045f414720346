"""Picking the prediction files out of a training run's folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import InvalidFiles, Problem
from ..core.files import NamedFile, cannot_read, files_under, portable_path
from ..core.settings import Limits
from ..core.text import file_label, listed
from ..kinds.contract import Task
from ..kinds.keys import TaskConfig
from ..reading.archives import Unpacker, check_upload_size, is_archive
from ..reading.expectation import TaskExpectation
from ..reading.formats.decoding import FOREIGN_EXTENSIONS
from ..reading.naming import NameMatch, TaskNames
from ..reading.shared_files import FileMatcher
from ..reading.sniffing import Content, sniff
from ..reading.sources import DATA_EXTENSIONS, on_disk


def collect_predictions(
    tasks: Sequence[TaskConfig], paths: Sequence[Path], limits: Limits
) -> list[NamedFile]:
    """Return the given files and archives, and from each folder what reads as predictions.

    Files that fit one task are all kept: read_predictions chooses between them and says so.
    """
    picked: dict[Path, str] = {}
    try:
        for path in paths:
            holder = Path(os.path.normpath(path.absolute()))
            if path.is_dir():
                picked |= _in_folder(path, holder.name, tasks, limits)
            else:
                picked[path] = _telling_name(holder, paths, tasks)
        check_upload_size(sum(path.stat().st_size for path in picked), limits)
        files = [NamedFile(file_label(name), path.read_bytes()) for path, name in picked.items()]
    except OSError as error:
        raise cannot_read(Path(error.filename or paths[0]), error) from None
    if not files:
        names = listed((task.file_name for task in tasks), most=30)
        message = (
            f"No file in {listed(paths)} holds predictions. Name each after its task: {names}."
        )
        raise InvalidFiles([Problem("no_task_files", None, None, message)])
    return files


def _telling_name(path: Path, given: Sequence[Path], tasks: Sequence[TaskConfig]) -> str:
    """Return the bare name, or with its folder where that tells the task or two files apart."""
    is_shared = sum(each.name == path.name for each in given) > 1
    is_telling = is_archive(path.name, b"") or TaskNames(tasks).match(portable_path(path.name))
    return path.name if is_telling and not is_shared else f"{path.parent.name}/{path.name}"


def _in_folder(
    folder: Path, folder_name: str, tasks: Sequence[TaskConfig], limits: Limits
) -> dict[Path, str]:
    matcher, picked = FileMatcher(tasks, limits), {}
    found = {
        path: f"{folder_name}/{path.relative_to(folder).as_posix()}" for path in files_under(folder)
    }
    if not all(task.has_rows for task in tasks):
        return found  # a scoring program may read any of them
    sources = {path: Unpacker().gunzipped(on_disk(path, name)) for path, name in found.items()}
    matches = {path: matcher.matches(source)[0] for path, source in sources.items()}
    named = {
        match.tasks[0].name
        for match, source in matches.values()
        if match and match.name_match == NameMatch.EXACT and source.extension in DATA_EXTENSIONS
    }
    for path, (match, source) in matches.items():
        if match is None or not source.may_hold_data(in_any_layout=match.has_own_layout):
            continue
        # Beside a file with the task's own name, a packed one may be a very large dataset.
        is_spare = not source.is_text and match.tasks[0].name in named
        if (
            is_spare and match.name_match != NameMatch.EXACT
        ) or source.extension in FOREIGN_EXTENSIONS:
            continue
        # A newer site's kind of task cannot be judged here, so its files go by their names.
        if match.name_match == NameMatch.EXACT or any(
            not isinstance(task, Task)
            or sniff(source, TaskExpectation(task, None, limits)) != Content.OTHER
            for task in match.tasks
        ):
            picked[path] = found[path]
    return picked
