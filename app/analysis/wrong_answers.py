"""What a wrong answer is, for each kind. Only someone who has the labels is told."""

from functools import singledispatch
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..core.rows import Answers, Mask, as_numpy
from ..core.text import clean
from ..kinds.classes.keys import MOST_CLASSES_SHOWN
from ..kinds.classes.task import TaskWithClasses
from ..kinds.classification.task import Classification
from ..kinds.contract import Task
from ..kinds.generation.task import Generation
from ..kinds.probability.task import Probability, likeliest_classes
from ..kinds.ranking.task import Ranking
from ..kinds.regression.task import Regression
from ..kinds.replies.samples import flattened
from ..kinds.sequence.task import Sequence
from ..kinds.spans.task import Spans
from ..kinds.text.task import Text

TOLERATED_SHARE_OF_RANGE = 0.2  # one point on a scale from 0 to 5


@singledispatch
def is_wrong(task: Task, gold: Answers, predicted: Answers) -> Mask:
    pairs = zip(task.to_python(gold), task.to_python(_hard(task, predicted)), strict=True)
    return np.array([label != answer for label, answer in pairs], np.bool_)


@is_wrong.register
def _is_far_off(task: Regression, gold: Answers, predicted: Answers) -> Mask:
    error = np.abs(as_numpy(predicted) - as_numpy(gold)) / (task.range[1] - task.range[0])
    return np.asarray(error.round(12) > TOLERATED_SHARE_OF_RANGE)


@is_wrong.register
def _is_no_exact_match(task: Text, gold: Answers, predicted: Answers) -> Mask:
    is_right = task.overlaps_with(gold)(predicted)[1] > 0
    return np.asarray(~is_right.reshape(len(gold), -1).all(axis=1))


@is_wrong.register
def _has_another_class(task: Classification, gold: Answers, predicted: Answers) -> Mask:
    labels, answers = class_numbers(task, gold, predicted)
    return np.asarray((labels != answers).reshape(len(gold), -1).any(axis=1))


@is_wrong.register
def _has_other_words(task: Generation, gold: Answers, predicted: Answers) -> Mask:
    def words(text: str) -> list[str]:
        return (text.lower() if task.lowercase else text).split()

    pairs = zip(predicted.to_pylist(), gold.to_pylist(), strict=True)
    return np.array([words(text) not in map(words, own) for text, own in pairs], np.bool_)


@is_wrong.register
def _misses_at_the_top(task: Ranking, gold: Answers, predicted: Answers) -> Mask:
    relevant = (
        {each for each in grades if grades[each] >= task.relevant_from}
        for grades in task.to_python(gold)
    )
    pairs = zip(relevant, task.to_python(predicted), strict=True)
    return np.array([bool(own) and own.isdisjoint(found[:1]) for own, found in pairs], np.bool_)


@is_wrong.register
def _marks_other_text(task: Spans, gold: Answers, predicted: Answers) -> Mask:
    return task.differing_rows(gold, predicted)


def class_numbers(
    task: TaskWithClasses, gold: Answers, predicted: Answers
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the label and the answer of each row or sample. No answer follows the last class."""
    gold, predicted = _by_sample(task, gold, _hard(task, predicted))
    return as_numpy(gold), as_numpy(predicted.fill_null(len(task.classes)))


def classes_side_by_side(
    task: Task, gold: Answers, predicted: Answers
) -> tuple[list[str], list[str]] | None:
    """Return each row's or token's two classes, where the kind has a confusion matrix."""
    if isinstance(task, Sequence):
        return gold.flatten().to_pylist(), predicted.flatten().to_pylist()
    if isinstance(task, TaskWithClasses):
        names, (labels, answers) = (
            np.array([*task.classes, ""]),
            class_numbers(task, gold, predicted),
        )
        return names[labels].tolist(), names[answers].tolist()
    return None


@singledispatch
def better_reading(task: Task, gold: Answers, predicted: Answers) -> str | None:
    """Say so if the predictions seem to mean something else."""
    return None


@better_reading.register
def _other_order(task: TaskWithClasses, gold: Answers, predicted: Answers) -> str | None:
    gold, predicted = _by_sample(task, gold, predicted)
    size, rows = len(task.classes), len(gold)
    if size**2 > rows or predicted.null_count:
        return None  # with too few rows, some order would fit by chance
    codes = as_numpy(_hard(task, predicted)).astype(np.intp) * size + as_numpy(gold)
    shares = np.bincount(codes, minlength=size**2).reshape(size, size) / rows
    # A constant answer gains from naming the largest class, which shows no mix-up.
    bar = max(shares.trace(), shares.sum(axis=0).max()) + max(0.1, 0.5 / rows**0.5)
    if shares.max(axis=1).sum() <= bar:
        return None

    from scipy.optimize import linear_sum_assignment  # slow to import

    sent, meant = linear_sum_assignment(shares, maximize=True)
    if (best := shares[sent, meant].sum()) <= bar:
        return None
    swaps = [f"{task.classes[a]} as {task.classes[b]}" for a, b in enumerate(meant) if a != b]
    return (
        f"{task.name} has {shares.trace():.0%} of its rows right, and would have {best:.0%} in "
        f"another order of the classes: {clean(', '.join(swaps[:MOST_CLASSES_SHOWN]))}. "
        "Check how your model numbers them, and --label-order."
    )


@better_reading.register
def _other_documents(task: Ranking, gold: Answers, predicted: Answers) -> str | None:
    if pc.any(pc.is_in(predicted.flatten(), gold.flatten().field("document"))).as_py():
        return None
    return f"No document of {task.name} in the predictions is in the labels. Check their ids."


def _hard(task: Task, predicted: Answers) -> Answers:
    return likeliest_classes(predicted) if isinstance(task, Probability) else predicted


def _by_sample(task: Task, gold: Answers, predicted: Answers) -> tuple[Answers, Answers]:
    if not isinstance(task, Classification):
        return gold, predicted
    return flattened(gold, task.answers_per_row), flattened(predicted, task.answers_per_row)
