"""Patterns in a task's labels by which public ids could give the labels away."""

from collections.abc import Iterator
from functools import singledispatch

import numpy as np
import pyarrow.compute as pc

from ..core.rows import Answers, Mask, as_numpy
from ..core.text import quoted
from ..kinds.classes.task import TaskWithClasses
from ..kinds.contract import Task
from ..kinds.lists import lengths_of, rows_of_items
from ..kinds.multi_label.task import MultiLabel
from ..kinds.regression.task import Regression
from ..kinds.sequence.tags import OUTSIDE
from ..kinds.sequence.task import Sequence
from ..kinds.spans.task import Spans
from ..kinds.text.task import Text

_STRONG_PATTERN = 0.8  # how far labels may follow the order of their ids, from 0 to 1
_LONGEST_CYCLE = 12


@singledispatch
def follows_the_order(task: Task, labels: Answers) -> bool:
    """Tell whether the labels could be guessed from the places of their rows."""
    return False


@follows_the_order.register
def _in_runs_or_a_cycle(task: TaskWithClasses, labels: Answers) -> bool:
    indexes = as_numpy(labels)
    sizes = np.unique(indexes, return_counts=True)[1]
    if len(sizes) == 1:
        return False
    if np.count_nonzero(np.diff(indexes)) == len(sizes) - 1 and np.sort(sizes)[-2] > 1:
        return True
    chance = ((sizes / len(indexes)) ** 2).sum()
    return any(
        (indexes[lag:] == indexes[:-lag]).mean() - chance > _STRONG_PATTERN * (1 - chance)
        for lag in range(1, min(len(indexes) // 3, _LONGEST_CYCLE) + 1)
    )


@follows_the_order.register
def _nearly_sorted(task: Regression, labels: Answers) -> bool:
    ranks = np.unique(as_numpy(labels), return_inverse=True)[1]
    places = np.arange(len(ranks))
    return bool(ranks.any() and abs(np.corrcoef(ranks, places)[0, 1]) > _STRONG_PATTERN)


@singledispatch
def groups_of(task: Task, labels: Answers) -> Iterator[tuple[str, Mask]]:
    """Yield the rows of each class or the like, which another task's ids could single out."""
    return iter(())


@groups_of.register
def _by_class(task: TaskWithClasses, labels: Answers) -> Iterator[tuple[str, Mask]]:
    indexes = as_numpy(labels)
    return ((quoted(task.classes[each]), indexes == each) for each in np.unique(indexes))


@groups_of.register
def _by_member(task: MultiLabel | Spans, labels: Answers) -> Iterator[tuple[str, Mask]]:
    yield "with a label", lengths_of(labels) > 0
    yield "without a label", lengths_of(labels) == 0
    for name in task.classes:
        yield quoted(name), _rows_with(labels, pc.equal(labels.flatten().field("label"), name))


@groups_of.register
def _by_having_an_entity(task: Sequence, labels: Answers) -> Iterator[tuple[str, Mask]]:
    yield "with an entity", _rows_with(labels, pc.not_equal(labels.flatten(), OUTSIDE))


@groups_of.register
def _by_having_an_answer(task: Text, labels: Answers) -> Iterator[tuple[str, Mask]]:
    yield "answerable", lengths_of(labels) > 0
    yield "unanswerable", lengths_of(labels) == 0


def _rows_with(lists: Answers, items: Answers) -> Mask:
    return np.bincount(rows_of_items(lists)[as_numpy(items)], None, len(lists)) > 0
