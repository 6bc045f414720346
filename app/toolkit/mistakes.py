"""The rows that a set of predictions gets wrong."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..scoring.rows import Answers, Labels
from ..scoring.spec import TaskSpec
from ..scoring.text import best_overlap, tokenise

TOLERATED_SHARE_OF_RANGE = 0.2  # one point on a scale from 0 to 5


class Mistake(NamedTuple):
    task: str
    id: int | str
    label: str | float | tuple[str, ...]
    prediction: str | float


def mistakes(task: TaskSpec, labels: Labels, predictions: Answers) -> Iterator[Mistake]:
    gold = labels.answers
    if task.range:
        low, high = task.range
        error = np.round(np.abs(predictions - gold) / (high - low), 12)
        is_wrong = error > TOLERATED_SHARE_OF_RANGE
    elif task.has_classes:
        is_wrong = predictions != gold
        names = np.array(task.classes, object)
        gold, predictions = names[gold], names[predictions]
    else:
        accepted = (list(map(tokenise, answers)) for answers in gold)
        is_wrong = np.array([not each.exact for each in map(best_overlap, predictions, accepted)])
    columns = (column[is_wrong].tolist() for column in (labels.rows.ids, gold, predictions))
    return (Mistake(task.name, *row) for row in zip(*columns, strict=True))
