"""Predictions as the JSON values that a file would hold, for samples and previews."""

from functools import singledispatch
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..core.numerals import is_plain_integer
from ..core.rows import Answers
from ..core.text import clean
from .classes.task import TaskWithClasses
from .contract import Task
from .custom.task import Custom
from .multi_label.task import MultiLabel
from .probability.task import Probability
from .replies.keys import ReplyKeys
from .replies.samples import flattened
from .spans.task import Spans


@singledispatch
def as_json(task: Task, predictions: Answers) -> list[Any]:
    """Return a value for each row."""
    return list(predictions.to_pylist())


@as_json.register
def _values(task: Custom, predictions: Answers) -> list[Any]:
    return list(task.to_python(predictions))


@as_json.register
def _spans(task: Spans, predictions: Answers) -> list[Any]:
    return [list(map(list, row)) for row in task.to_python(predictions)]


@as_json.register
def _classes(task: TaskWithClasses, predictions: Answers) -> list[Any]:
    names = [int(name) if is_plain_integer(name) else clean(name) for name in task.classes]
    return [None if at is None else names[at] for at in predictions.to_pylist()]


@as_json.register
def _replies(task: ReplyKeys, predictions: Answers) -> list[Any]:
    count = task.answers_per_row
    flat = flattened(predictions, count)
    if isinstance(task, TaskWithClasses) and pa.types.is_integer(flat.type):
        values = _classes(task, flat)
    else:
        values = [text and clean(text) for text in flat.to_pylist()]
    return values if count == 1 else [values[x : x + count] for x in range(0, len(values), count)]


@as_json.register
def _probabilities(task: Probability, predictions: Answers) -> list[Any]:
    rows: list[Any] = task.to_python(predictions).tolist()
    return rows if task.is_one_number else [dict(zip(task.classes, x, strict=True)) for x in rows]


@as_json.register
def _sets(task: MultiLabel, predictions: Answers) -> list[Any]:
    if pc.all(pc.equal(predictions.flatten().field("score"), 1)).as_py() is not False:
        return list(map(list, task.to_python(predictions)))
    return [{each["label"]: each["score"] for each in row} for row in predictions.to_pylist()]
