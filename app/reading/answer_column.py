"""Which named column of a prediction file holds the answers, where the gold may lie beside them."""

import numpy as np

from ..findings import Findings, Unreadable
from ..kinds.column_names import (
    LABEL_KEYS,
    PREDICTION_KEYS,
    names_a_models_work,
    names_ids,
    names_predictions,
)
from ..kinds.keys import Column
from ..kinds.table import Table
from ..numerals import parse_number
from ..text import folded, quoted
from .columns import are_valid, could_be_answers, equally_fit, named
from .expectation import TaskExpectation

_JUDGED_ROWS = 2000


def named_answers(table: Table, expected: TaskExpectation, findings: Findings) -> Column | None:
    task = expected.task
    if table.answers is not None:
        return table.answers
    if (name := next(named(table, PREDICTION_KEYS), None)) is not None:
        return name
    own = task.label_column if isinstance(task.label_column, str) else None
    usual = next(named(table, [*LABEL_KEYS[1:], *task.answer_keys]), None)
    labels = [name for name in (usual, table.find(own)) if name is not None]
    likely = [name for name in table.names if names_predictions(name, task.output_words)]
    likely = [name for name in likely if name not in labels]
    if labels and not expected.is_verbatim:
        likely = [name for name in likely if not _explains(table, name, labels[0], expected)]
    fitting = [name for name in likely if could_be_answers(table, name, expected)]
    if len(fitting) > 1:
        fitting = [name for name in fitting if are_valid(table, name, expected)] or fitting
    chosen = fitting or labels
    if len(chosen) > 1 and len({tuple(table[name].strings()) for name in chosen}) > 1:
        raise equally_fit(chosen, "predictions. Name the right one prediction")
    if labels and not fitting:
        _refuse_gold_beside_scores(table, likely, labels[0])
    others = [name for name in table.names if labels and name != chosen[0] and not names_ids(name)]
    if any(
        name in labels
        or names_a_models_work(name)
        or (expected.parser.vocabulary and are_valid(table, name, expected))
        for name in others
    ):
        instead = f", and not {quoted(labels[0])}" if fitting else ""
        message = f"The column {quoted(chosen[0])} was taken for the predictions{instead}."
        findings.warnings.add("column_assumed", None, message)
    return chosen[0] if chosen else None


def _pairs(table: Table, a: Column, b: Column) -> list[tuple[str, str]]:
    rows = np.arange(min(len(table), _JUDGED_ROWS))
    return list(zip(table[a].take(rows).strings(), table[b].take(rows).strings(), strict=True))


def _explains(table: Table, name: Column, label: Column, expected: TaskExpectation) -> bool:
    """Whether `label` was made from this column, or this column only says how sure the model is."""
    if "score" in str(name).lower() and expected.parser.vocabulary:
        return True
    pairs = _pairs(table, label, name)
    if names_ids(name):  # the numbers of the classes that `label` names
        return len(set(pairs)) == len(dict(pairs)) == len({number for _, number in pairs})
    is_prose = any(len(text.split()) > len(answer.split()) for answer, text in pairs)
    return is_prose and all(folded(answer[:200]) in folded(text) for answer, text in pairs)


def _refuse_gold_beside_scores(table: Table, likely: list[Column], label: Column) -> None:
    """Two classes that were predicted from a column of scores lie on either side of a threshold."""
    for name in likely:
        pairs = [(parse_number(text), answer) for answer, text in _pairs(table, label, name)]
        if len({answer for _, answer in pairs}) == 2 and all(
            score is not None for score, _ in pairs
        ):
            answers = np.array([answer for _, answer in sorted(pairs)])
            if np.count_nonzero(answers[1:] != answers[:-1]) > 3 or len(set(answers[[0, -1]])) == 1:
                message = (
                    f"{quoted(name)} seems to hold probabilities or logits, and {quoted(label)} "
                    "does not follow from them. Write the predicted class under prediction."
                )
                raise Unreadable("missing_column", message)
