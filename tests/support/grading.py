"""Grading plain lists, without files or a database."""

import numpy as np

from goldboard.scoring.grading import AnswerKey
from goldboard.scoring.rows import Labels, Rows
from goldboard.scoring.spec import TaskSpec


def task_of(kind, metrics, classes=2):
    keys = {"name": "task", "kind": kind, "metrics": metrics}
    if kind == "classification":
        keys |= {"classes": list(map(str, range(classes))), "positive": "1"}
        keys |= {"pairs": "gender_parity" in metrics}
    if kind == "regression":
        keys["range"] = (0, 5)
    return TaskSpec.model_validate(keys)


def as_answers(task, values):
    if task.kind == "text":
        return np.fromiter(values, object, len(values))
    return np.array(values, np.int16 if task.has_classes else np.float64)


def key_of(task, gold, questions=None, seed=0):
    rows = Rows(np.arange(len(gold)), None if questions is None else np.array(questions))
    return AnswerKey(task, Labels(rows, as_answers(task, gold)), rows.scored, seed)


def graded(task, gold, predicted, questions=None, seed=0):
    return key_of(task, gold, questions, seed).grade(as_answers(task, predicted)).result
