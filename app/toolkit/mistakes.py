"""The rows that a set of predictions gets wrong."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..kinds.contract import Task
from ..kinds.rows import Answers, Labels


class Mistake(NamedTuple):
    task: str
    id: int | str
    label: Any
    prediction: Any


def mistakes(task: Task, labels: Labels, predictions: Answers) -> Iterator[Mistake]:
    is_wrong = task.is_wrong(labels.answers, predictions) & labels.scored
    every = labels.rows.ids, task.plain(labels.answers), task.plain(predictions)
    rows = zip(*(column[is_wrong].tolist() for column in every), strict=True)
    return (Mistake(task.name, id_, *map(task.in_brief, answers)) for id_, *answers in rows)
