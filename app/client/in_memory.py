"""Paths, mappings, sequences and data frames, as the files or the rows that the reader takes."""

import json
import math
import os
from collections.abc import Mapping, Sequence, Set
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from ..core.cells import cell_text
from ..core.errors import InvalidFiles, Problem, Refusal
from ..core.files import NamedFile
from ..core.settings import Limits
from ..kinds.column_names import names_ids
from ..kinds.keys import TaskConfig
from ..reading.archives import check_upload_size
from ..reading.formats.records import IN_ID_ORDER
from ..reading.sources import Source, of_records
from ..spec.benchmark import task_named
from .folders import collect_predictions

AnyPath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = AnyPath | Sequence[AnyPath] | Mapping[str, Any]
"""Paths, or by a task's name: a path, an {id: answer} mapping, a sequence or a data frame."""


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def paths_in(data: Any) -> list[Path]:
    paths = [data] if is_path(data) else data
    if not isinstance(paths, list | tuple) or not paths or not all(map(is_path, paths)):
        raise Refusal("Give a path, or a mapping from each task's name to its answers.")
    return [Path(path).expanduser() for path in paths]


def _is_sequence(answers: Any) -> bool:
    """Tell whether answers lack ids. A series has ids, unless its index only counts the rows."""
    if hasattr(answers, "to_frame") and hasattr(answers, "index"):
        return answers.index.name is None and list(answers.index) == list(range(len(answers)))
    return not (is_path(answers) or isinstance(answers, Mapping) or _is_frame(answers))


def prediction_files(
    title: str, tasks: Sequence[TaskConfig], predictions: Data, limits: Limits
) -> list[NamedFile]:
    """Return what a site is sent: the files, and JSON of the answers that are in memory."""
    files = [
        each if isinstance(each, NamedFile) else _as_json(each)
        for each in prediction_sources(title, tasks, predictions, limits)
    ]
    check_upload_size(sum(len(file.content) for file in files), limits)
    return files


def prediction_sources(
    title: str, tasks: Sequence[TaskConfig], predictions: Data, limits: Limits
) -> Sequence[NamedFile | Source]:
    if not isinstance(predictions, Mapping) or not predictions:
        return collect_predictions(tasks, paths_in(predictions), limits)
    files: list[NamedFile | Source] = []
    for name, answers in predictions.items():
        task = task_named(title, tasks, str(name))
        if not is_path(answers):
            files.append(as_source(task, answers, for_labels=False))
            continue
        found = collect_predictions([task], paths_in(answers), limits)
        if not task.has_rows:  # its program knows the files by their names
            files += [
                each._replace(name=f"{task.name}/{each.name.partition('/')[2] or each.name}")
                for each in found
            ]
        elif len(found) == 1:  # whatever it is called, it is for this task
            suffixes = "".join(
                Path(found[0].name).suffixes[-2 if found[0].name.endswith(".gz") else -1 :]
            )
            files.append(found[0]._replace(name=task.name + (suffixes or ".txt")))
        else:
            files += [each._replace(name=f"{task.name}/{each.name}") for each in found]
    return files


def as_source(task: TaskConfig, answers: Any, *, for_labels: bool) -> Source:
    try:
        return of_records(task.name, _plain(_records(task, answers, for_labels), task))
    except (TypeError, ValueError, RecursionError) as error:
        message = f"The answers for {task.name} cannot be read: {error}."
        raise InvalidFiles([Problem("unreadable_file", None, None, message)]) from None


def _as_json(source: Source) -> NamedFile:
    rows = source.records or []
    key = IN_ID_ORDER if rows and len(rows[0]) == 1 else "data"
    return NamedFile(source.path.name, json.dumps({key: rows}, separators=(",", ":")).encode())


def _records(task: TaskConfig, answers: Any, for_labels: bool) -> list[Any]:
    if _is_frame(answers):
        return _rows_of_frame(answers, with_index=task.ids == "column")
    by_position, name = task.ids == "position", "label" if for_labels else "prediction"
    if not _is_sequence(answers) and (isinstance(answers, Mapping) or not by_position):
        pairs = sorted(answers.items(), key=lambda x: int(x[0])) if by_position else answers.items()
    else:
        values = _in_order(answers)
        if values and isinstance(values[0], dict) and any(map(names_ids, values[0])):
            return values
        if not for_labels:
            return [{name: each} for each in values]
        pairs = enumerate(values)
    return [{name: each} if by_position else {"id": id_, name: each} for id_, each in pairs]


def _is_frame(answers: Any) -> bool:
    return hasattr(answers, "columns")


def _in_order(answers: Any) -> list[Any]:
    if isinstance(answers, set | frozenset | bytes):
        raise TypeError(f"a {type(answers).__name__} is no sequence of answers")
    return list(getattr(answers, "to_pylist", getattr(answers, "tolist", lambda: answers))())


def _rows_of_frame(frame: Any, *, with_index: bool) -> list[Any]:
    if not hasattr(frame, "reset_index"):
        return list(pa.table(frame).to_pylist())
    # pandas, whose index may be the ids.
    columns = {str(name): column.astype(object) for name, column in frame.items()}
    columns = {name: column.where(column.notna(), None) for name, column in columns.items()}
    for level, name in enumerate(frame.index.names if with_index else ()):
        columns = {str(name or ""): frame.index.get_level_values(level)} | columns
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _plain(value: Any, task: TaskConfig) -> Any:
    """Return the value in the types that JSON has."""
    if value is None or type(value) in (str, int, bool):
        return value
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's
        return _plain(value.tolist(), task)
    if isinstance(value, float):
        return None if math.isnan(value) else value  # as pandas writes a missing text
    if isinstance(value, Mapping):
        return {cell_text(_plain(key, task)): _plain(each, task) for key, each in value.items()}
    if isinstance(value, list | tuple) or (
        isinstance(value, Set) and task.conventions.answers_are_sets
    ):
        return [_plain(each, task) for each in value]
    if isinstance(value, str | int | bytes | date | Decimal):
        return value.decode() if isinstance(value, bytes) else str(value)
    raise TypeError(f"{type(value).__name__} is not a string, a number or a list")
