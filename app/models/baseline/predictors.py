"""From a task's training rows to a function that answers other rows."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.rows import Answers, Rows, as_numpy
from ...kinds.classes.task import TaskWithClasses
from ...kinds.contract import ONE_ROW, Task
from ..adapters import Learning, constant_predictions, learning, likeliest_answer
from ..examples.plan import lacking_key
from ..examples.reading import Inputs, Training
from . import ranking

if TYPE_CHECKING:
    from .linear import Linear

MOST_RANKED_ROWS = 10_000  # trained on: each row becomes one for each of its candidates

Advance = Callable[[float], None]
"""Is told the share of the rows that is done."""
Predict = Callable[[Inputs, Advance], Answers]


def majority(task: Task, training: Training) -> Predict:
    constant = likeliest_answer(task, training.answers)
    return lambda inputs, _: constant_predictions(
        constant, Rows(np.arange(inputs.count), lengths=inputs.lengths)
    )


def obstacle_to_tfidf(task: Task) -> str | None:
    if learning(task) not in _WAYS_TO_ANSWER:
        return f"tfidf does not learn {task.kind} tasks"
    lacking = lacking_key(task)
    return lacking and f"tfidf needs {lacking} in the benchmark file"


def tfidf(task: Task, training: Training, seed: int, advance: Advance) -> Predict:
    # Here, so that `majority` does not wait for scikit-learn to load.
    from .linear import Linear

    way = learning(task)
    assert way is not None
    random = np.random.default_rng(seed)
    texts, targets = training.inputs.texts, as_numpy(training.answers)
    if task.candidate_columns:
        rows = random.permutation(training.inputs.count)[:MOST_RANKED_ROWS].tolist()
        texts = ranking.with_each_candidate(training.inputs, rows, are_quotes=way == "quote")
        targets = ranking.right_candidates(training.inputs, rows, targets)
    if len(np.unique(targets)) < 2:
        return majority(task, training)
    model, answer = Linear(texts, targets, random, advance), _WAYS_TO_ANSWER[way]
    answer_type = task.sample(ONE_ROW).type
    return lambda inputs, advance: pa.array(answer(task, model, inputs, advance), answer_type)


def _likeliest_class(task: Task, model: "Linear", inputs: Inputs, advance: Advance) -> Any:
    if not task.candidate_columns:
        return model.predict(inputs.texts, advance)
    return _best_candidates(model, inputs, advance, are_quotes=False)


def _number(task: Task, model: "Linear", inputs: Inputs, advance: Advance) -> NDArray[Any]:
    return model.predict(inputs.texts, advance).astype(np.float64).round(6)


def _best_quote(task: Task, model: "Linear", inputs: Inputs, advance: Advance) -> list[str]:
    best = _best_candidates(model, inputs, advance, are_quotes=True)
    return ["" if at is None else own[at] for own, at in zip(inputs.candidates, best, strict=True)]


def _better_answers(task: Task, model: "Linear", inputs: Inputs, advance: Advance) -> NDArray[Any]:
    # The model gives the odds of the second class, which need not be the true answers'.
    sign = -1 if isinstance(task, TaskWithClasses) and task.positive_index == 0 else 1
    is_true = ranking.better_answers(inputs, sign * model.confidence(inputs.texts, advance))
    return np.asarray(is_true == (sign > 0), np.int16)


def _best_candidates(
    model: "Linear", inputs: Inputs, advance: Advance, *, are_quotes: bool
) -> list[int | None]:
    texts = ranking.with_each_candidate(inputs, range(inputs.count), are_quotes=are_quotes)
    return ranking.best_of_each_row(inputs, model.confidence(texts, advance))


_WAYS_TO_ANSWER: dict[Learning, Callable[[Task, "Linear", Inputs, Advance], Any]] = {
    "class": _likeliest_class,
    "number": _number,
    "quote": _best_quote,
    "better_answers": _better_answers,
}
