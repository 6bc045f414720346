"""A split's rows with their texts, in the file's order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import InvalidFiles
from ...findings import about
from ...kinds.cells import Cells
from ...kinds.contract import Task
from ...kinds.rows import Answers, Positions, Rows
from ...reading.downloads import DataFile
from ...reading.expectation import TaskExpectation
from ...reading.label_checks import arranged_rows
from ...reading.label_table import TOKEN_KEYS, LabelTable, read_label_table
from ...text import listed, quoted

Texts = Sequence[Sequence[str]]
"""A sequence for each column."""
Advance = Callable[[float], None]
"""Is told the share of the rows that is done."""


@dataclass(frozen=True)
class Inputs:
    count: int
    texts: Texts
    candidates: Sequence[Sequence[str]]
    """For each row, where the task has candidate_columns."""
    questions: Sequence[tuple[str, ...]]
    """For each row, its question and its passage, where rows are answers to questions."""
    lengths: Positions | None = None
    """For each row that is to be answered, its tokens, where each gets a tag."""


@dataclass(frozen=True)
class Training:
    inputs: Inputs
    answers: Answers
    unlabelled_rows: int


def read_training(
    file: DataFile, task: Task, label_order: str | None, *, with_texts: bool
) -> Training:
    table = _sound(read_label_table(file, TaskExpectation(task, label_order)))
    has_label = ~table.expected.parser.without_label(table.labels)
    if not has_label.any():
        raise InvalidFiles([about(file.name, "no_labels", "No row has a label to train on.")])
    answers = table.parse(has_label)
    inputs = _inputs(_sound(table), file, np.flatnonzero(has_label), with_texts)
    return Training(inputs, answers, len(has_label) - inputs.count)


def read_unanswered(
    file: DataFile, task: Task, *, with_texts: bool, guess_ids: bool
) -> tuple[Rows, Inputs]:
    """Labels in the file are never read, so a dev split cannot leak into its own predictions."""
    table = _sound(read_label_table(file, TaskExpectation(task), with_labels=False))
    rows, first = arranged_rows(table, guess_ids=guess_ids), table.shards[0][0]
    if rows.lengths is not None and not (first.answers or first.find(*TOKEN_KEYS)):
        message = "Each token gets a tag, so give each sentence's as a list, in a column tokens."
        raise InvalidFiles([about(file.name, "missing_column", message)])
    inputs = _inputs(_sound(table), file, np.arange(len(rows.ids)), with_texts)
    return rows, replace(inputs, lengths=rows.lengths)


def _sound(table: LabelTable) -> LabelTable:
    if table.problems:
        raise InvalidFiles(table.problems)
    return table


def _inputs(table: LabelTable, file: DataFile, rows: Positions, with_texts: bool) -> Inputs:
    task = table.expected.task
    groups = (table.column(*keys).take(rows).strings() for keys in task.group_keys.values())
    questions = list(zip(*groups, strict=True))
    if not with_texts:
        return Inputs(len(rows), [], [], questions)
    columns = [column.take(rows) for column in _text_columns(table, file)]
    texts = [column.strings() for column in columns[: len(task.text_columns)]]
    return Inputs(len(rows), texts, task.candidates(columns[len(texts) :]), questions)


def _text_columns(table: LabelTable, file: DataFile) -> list[Cells]:
    task, (first, _) = table.expected.task, table.shards[0]
    for layout in (task.text_columns, *task.download.other_text_columns):
        names = (*layout, *task.candidate_columns)
        if None not in map(first.find, names):
            return list(map(table.column, names))
    wanted = listed(map(quoted, (*task.text_columns, *task.candidate_columns)))
    found = f"has {listed(map(quoted, first.names))}" if first.has_header else "has no header"
    message = (
        f"The texts of {task.name} are expected under {wanted}, and the file {found}. "
        "Rename the columns, or change text_columns in the benchmark file."
    )
    raise InvalidFiles([about(file.name, "missing_column", message)])
