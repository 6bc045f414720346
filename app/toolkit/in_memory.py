"""Paths, mappings, sequences and data frames, as the files that the one reader takes."""

import io
import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa

from ..errors import InvalidFiles, Problem, Refusal
from ..kinds.cells import cell_text
from ..kinds.column_names import names_ids
from ..kinds.keys import TaskKeys
from ..reading.archives import check_upload_size
from ..reading.files import NamedFile
from ..reading.folders import collect_predictions
from ..reading.records import IN_ID_ORDER
from ..settings import Limits
from ..spec.benchmark import task_named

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


def is_sequence(answers: Any) -> bool:
    """Whether they come without ids. A series has ids, unless its index only counts the rows."""
    if hasattr(answers, "to_frame") and hasattr(answers, "index"):
        return answers.index.name is None and list(answers.index) == list(range(len(answers)))
    return not (is_path(answers) or isinstance(answers, Mapping) or _is_frame(answers))


def lacks_ids(answers: Any) -> bool:
    """A sequence may hold records with ids of their own."""
    first = answers[0] if isinstance(answers, list | tuple) and answers else None
    return is_sequence(answers) and not (isinstance(first, dict) and any(map(names_ids, first)))


def prediction_files(
    title: str, tasks: Sequence[TaskKeys], predictions: Data, limits: Limits
) -> list[NamedFile]:
    if not isinstance(predictions, Mapping) or not predictions:
        return collect_predictions(tasks, paths_in(predictions), limits)
    files = []
    for name, answers in predictions.items():
        task = task_named(title, tasks, str(name))
        if not is_path(answers):
            files.append(as_file(task, answers, for_labels=False))
            continue
        found = collect_predictions([task], paths_in(answers), limits)
        if len(found) == 1:  # whatever it is called, it is for this task
            suffixes = "".join(
                Path(found[0].name).suffixes[-2 if found[0].name.endswith(".gz") else -1 :]
            )
            files.append(found[0]._replace(name=task.name + (suffixes or ".txt")))
        else:
            files += [each._replace(name=f"{task.name}/{each.name}") for each in found]
    check_upload_size(sum(len(file.content) for file in files), limits)
    return files


def as_file(task: TaskKeys, answers: Any, *, for_labels: bool) -> NamedFile:
    try:
        if _is_frame(answers):
            return NamedFile(f"{task.name}.parquet", _parquet(answers))
        return NamedFile(f"{task.name}.json", _json(_as_json(task, answers, for_labels), task))
    except (TypeError, ValueError, pa.ArrowException) as error:
        message = f"The answers for {task.name} cannot be read: {error}."
        raise InvalidFiles([Problem("unreadable_file", None, None, message)]) from None


def _as_json(task: TaskKeys, answers: Any, for_labels: bool) -> Any:
    by_position = task.ids == "position"
    if not is_sequence(answers) and (isinstance(answers, Mapping) or not by_position):
        pairs = list(zip(answers.keys(), _in_order([a for _, a in answers.items()]), strict=True))
        if by_position:
            pairs.sort(key=lambda pair: int(pair[0]))
    else:
        values = _in_order(answers)
        if not lacks_ids(values):
            return values
        if not for_labels:
            return {IN_ID_ORDER: values}
        pairs = list(enumerate(values))
    if by_position:
        return [{"label": answer} for _, answer in pairs]
    return {"rows": [{"id": id_, "label": answer} for id_, answer in pairs]}


def _is_frame(answers: Any) -> bool:
    return hasattr(answers, "columns")


def _in_order(answers: Any) -> list[Any]:
    if isinstance(answers, set | frozenset | bytes):
        raise TypeError(f"a {type(answers).__name__} is no sequence of answers")
    values = getattr(answers, "to_pylist", getattr(answers, "tolist", lambda: answers))()
    # NaN is how pandas writes a missing text.
    return [None if isinstance(each, float) and math.isnan(each) else each for each in values]


def _parquet(frame: Any) -> bytes:
    from pyarrow.parquet import write_table  # slow to import

    if hasattr(frame, "reset_index"):  # pandas, whose index may be the ids
        frame = frame.copy()
        for name, column in frame.items():
            if column.dtype == object and len(set(map(type, column.dropna()))) > 1:
                frame[name] = column.map(cell_text, na_action="ignore")  # Arrow takes one type
        frame = pa.Table.from_pandas(frame, preserve_index=True)
    file = io.BytesIO()
    write_table(pa.table(frame), file)
    return file.getvalue()


def _json(value: Any, task: TaskKeys) -> bytes:
    def plain(item: Any) -> Any:
        if hasattr(item, "tolist"):  # NumPy's and PyTorch's
            return item.tolist()
        if isinstance(item, bytes):
            return item.decode()
        if isinstance(item, set | frozenset) and task.answers_are_sets:
            return list(item)
        raise TypeError(f"{type(item).__name__} is not a string, a number or a list")

    return json.dumps(value, default=plain).encode()
