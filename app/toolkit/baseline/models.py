"""From a task's training rows to a function that answers other rows."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ...scoring.rows import Answers
from ...scoring.spec import TaskSpec
from . import ranking
from .examples import Advance, Inputs, Training

MOST_RANKED_ROWS = 10_000  # trained on: each row becomes one for each of its candidates

Predict = Callable[[Inputs, Advance], Answers]


def majority(task: TaskSpec, training: Training) -> Predict:
    answers = training.answers
    if task.kind == "text":
        constant = Counter(text for row in answers for text in row).most_common(1)[0][0]
    else:
        constant = np.bincount(answers).argmax() if task.has_classes else answers.mean()
    return lambda inputs, _: np.full(inputs.count, constant, answers.dtype)


def tfidf(task: TaskSpec, training: Training, seed: int, advance: Advance) -> Predict:
    # Here, so that `majority` does not wait for scikit-learn to load.
    from .linear import Linear

    random = np.random.default_rng(seed)
    texts, targets = training.inputs.texts, training.answers
    are_quotes = task.kind == "text"
    if task.candidate_columns:
        rows = random.permutation(training.inputs.count)[:MOST_RANKED_ROWS].tolist()
        texts = ranking.with_each_candidate(training.inputs, rows, are_quotes=are_quotes)
        targets = ranking.right_candidates(training.inputs, rows, targets)
    if len(np.unique(targets)) < 2:
        return majority(task, training)
    model = Linear(texts, targets, random, advance)

    def predict(inputs: Inputs, advance: Advance) -> Answers:
        if task.candidate_columns:
            texts = ranking.with_each_candidate(inputs, range(inputs.count), are_quotes=are_quotes)
            best = ranking.best_of_each_row(inputs, model.confidence(texts, advance))
            if task.has_classes:
                return np.array(best, np.int16)
            chosen = zip(inputs.candidates, best, strict=True)
            return np.array(["" if at is None else own[at] for own, at in chosen], object)
        if task.kind == "multi_answer":
            # The model gives the odds of the second class, which need not be the true answers'.
            sign = -1 if task.positive == task.classes[0] else 1
            is_true = ranking.better_answers(inputs, sign * model.confidence(inputs.texts, advance))
            return np.asarray(is_true == (sign > 0), np.int16)
        predicted = model.predict(inputs.texts, advance)
        return predicted.astype(np.float64).round(6).clip(*task.range) if task.range else predicted

    return predict
