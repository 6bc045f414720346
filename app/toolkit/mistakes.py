"""The rows that a set of predictions gets wrong."""

from collections.abc import Iterator
from typing import NamedTuple

from ..kinds.contract import Task
from ..kinds.rows import Answers, Labels


class Mistake(NamedTuple):
    task: str
    id: int | str
    label: str | float | tuple[str, ...]
    prediction: str | float


def mistakes(task: Task, labels: Labels, predictions: Answers) -> Iterator[Mistake]:
    is_wrong = task.is_wrong(labels.answers, predictions) & labels.scored
    every = labels.rows.ids, task.plain(labels.answers), task.plain(predictions)
    columns = (column[is_wrong].tolist() for column in every)
    return (Mistake(task.name, *row) for row in zip(*columns, strict=True))
