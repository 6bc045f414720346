"""Grading plain lists, without files or a database."""

import numpy as np
import pyarrow as pa

from goldboard.core.rows import Labels, Rows
from goldboard.kinds.contract import ONE_ROW
from goldboard.kinds.registry import KINDS
from goldboard.scoring.grading import PreparedLabels

KINDS_WITH_ROWS = [name for name, kind in KINDS.items() if not kind.conventions.takes_whole_files]


def task_of(kind, metrics, classes=2, **more):
    """`classes` are names, or how many to number from 0."""
    keys = {"name": "task", "kind": kind, "metrics": metrics}
    if kind in ("classification", "probability"):
        keys |= {"classes": list(map(str, range(classes))), "positive": "1"}
    elif not isinstance(classes, int):
        keys["classes"] = classes
    if "gender_parity" in metrics:
        keys["pairs"] = True
    if kind == "regression":
        keys["range"] = (0, 5)
    return KINDS[kind].model_validate(keys | more)


def as_answers(task, values):
    if isinstance(values, pa.Array):
        return values
    is_list = isinstance(values[0], tuple)
    return pa.array(values, pa.list_(pa.string()) if is_list else task.sample(ONE_ROW).type)


def key_of(task, gold, questions=None, seed=0):
    rows = Rows(np.arange(len(gold)), None if questions is None else np.array(questions))
    return PreparedLabels(task, Labels(rows, as_answers(task, gold)), rows.required, seed)


def graded(task, gold, predicted, questions=None, seed=0):
    return key_of(task, gold, questions, seed).grade(as_answers(task, predicted)).result
