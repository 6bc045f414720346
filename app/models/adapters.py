"""What the baselines and training need to know of each kind."""

from collections import Counter
from collections.abc import Sequence
from functools import singledispatch
from typing import Literal

import numpy as np
import pyarrow as pa

from ..core.cells import Cells
from ..core.rows import Answers, Rows, as_numpy, repeated
from ..kinds.classes.task import TaskWithClasses
from ..kinds.classification.task import Classification
from ..kinds.contract import ONE_ROW, Task
from ..kinds.custom.task import Custom
from ..kinds.generation.task import Generation
from ..kinds.lists import as_lists, from_matrix
from ..kinds.multi_answer.task import MultiAnswer
from ..kinds.multi_label.task import MultiLabel, plain_sets
from ..kinds.probability.task import Probability
from ..kinds.ranking.task import Ranking
from ..kinds.regression.task import Regression
from ..kinds.sequence.task import Sequence as Tagging
from ..kinds.text.parsing import accepted_answers
from ..kinds.text.task import Text

Learning = Literal["class", "number", "quote", "better_answers", "probabilities", "sets", "tags"]
_LEARNING: dict[type[Task], Learning] = {
    Classification: "class",
    Regression: "number",
    Text: "quote",
    MultiAnswer: "better_answers",
    Probability: "probabilities",
    MultiLabel: "sets",
    Tagging: "tags",
}


def learning(task: Task) -> Learning | None:
    """Return how a model is trained to answer the task, if one can be."""
    return _LEARNING.get(type(task))


def candidates(task: Task, columns: Sequence[Cells]) -> Sequence[Sequence[str]]:
    """Return, for each row, the texts in its `candidate_columns`, which a model ranks."""
    if learning(task) != "quote":
        return list(zip(*(column.strings() for column in columns), strict=True))
    rows = zip(*(column.values() for column in columns), strict=True)
    return [[text for cell in row for text in accepted_answers(cell)] for row in rows]


@singledispatch
def adopt(task: Task, predictions: Answers, source_task: Task) -> Answers | None:
    """Return another task's predictions as this task's, or None if they cannot be."""
    return task.convert(predictions, source_task)


@adopt.register
def _by_class(task: TaskWithClasses, predictions: Answers, source_task: Task) -> Answers | None:
    # To a model's answers it does not matter how rows are paired, or which class is positive.
    return TaskWithClasses.convert(task, predictions, source_task)


@adopt.register
def _in_range(task: Regression, predictions: Answers, source_task: Task) -> Answers | None:
    if not isinstance(source_task, Regression) or source_task.range != task.range:
        return None
    return pa.array(as_numpy(predictions).clip(*task.range))


def constant_predictions(answer: Answers, rows: Rows) -> Answers:
    """Return the one answer for every row or, where tokens get tags, for every token."""
    if rows.lengths is None:
        return repeated(answer, rows)
    return as_lists(pa.repeat(answer.flatten()[0], int(rows.lengths.sum())), rows.lengths)


@singledispatch
def likeliest_answer(task: Task, labels: Answers) -> Answers:
    """Return the one prediction that a model without inputs would make."""
    return task.sample(ONE_ROW)


@likeliest_answer.register
def _commonest_class(task: TaskWithClasses, labels: Answers) -> Answers:
    return pa.array([np.bincount(as_numpy(labels)).argmax()], pa.int16())


@likeliest_answer.register
def _shares(task: Probability, labels: Answers) -> Answers:
    counts = np.bincount(as_numpy(labels), minlength=len(task.classes))
    return from_matrix(counts[None] / counts.sum())


@likeliest_answer.register
def _mean(task: Regression, labels: Answers) -> Answers:
    return pa.array([as_numpy(labels).mean()])


@likeliest_answer.register
def _commonest_value(task: Custom, labels: Answers) -> Answers:
    return pa.array([Counter(labels.to_pylist()).most_common(1)[0][0]])


@likeliest_answer.register
def _commonest_text(task: Text | Generation, labels: Answers) -> Answers:
    texts = Counter(each for row in labels.to_pylist() for each in row or [""])
    return pa.array([texts.most_common(1)[0][0]])


@likeliest_answer.register
def _commonest_tag(task: Tagging, labels: Answers) -> Answers:
    return pa.array([[Counter(labels.flatten().to_pylist()).most_common(1)[0][0]]])


@likeliest_answer.register
def _common_classes(task: MultiLabel, labels: Answers) -> Answers:
    counts = Counter(labels.flatten().field("label").to_pylist())
    common = [name for name, count in counts.most_common() if 2 * count > len(labels)]
    return plain_sets([common or [name for name, _ in counts.most_common(1)]])


@likeliest_answer.register
def _often_relevant(task: Ranking, labels: Answers) -> Answers:
    counts = Counter(each["document"] for each in labels.flatten().to_pylist() if each["grade"] > 0)
    return pa.array([[name for name, _ in counts.most_common(100)]], pa.list_(pa.string()))
