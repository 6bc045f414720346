"""A split's rows with their texts, in the file's order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from ...errors import InvalidFiles
from ...formats.batches import Batch, ObjectBatch, find_column
from ...formats.cells import cell_text, cell_texts
from ...formats.columns import PASSAGE_KEYS, QUESTION_KEYS, NoValues, choose_columns
from ...formats.downloads import DataFile
from ...formats.expectation import Expectation, expect_labels
from ...formats.findings import Findings, Unreadable, about
from ...formats.ids import repeats, typed_ids
from ...formats.records import read_batches
from ...formats.values import accepted_answers
from ...scoring.rows import Answers, Rows
from ...scoring.spec import Column, TaskSpec
from ...text import listed, quoted
from .passages import surrounding_texts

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
    questions: Sequence[tuple[str, str]]
    """For each row of a multi_answer task, its passage and its question."""


@dataclass(frozen=True)
class Training:
    inputs: Inputs
    answers: Answers
    unlabelled_rows: int


def read_training(
    file: DataFile, task: TaskSpec, label_order: str | None, *, with_texts: bool
) -> Training:
    expected = expect_labels(task, label_order)
    collected = _Collected(task, with_texts)
    answers, unlabelled = [], 0
    column = None
    for batch, findings in _batches(file, expected, with_texts):
        with findings.recording():
            column = column or choose_columns(batch, expected, findings).value
            cells = batch.column(column)
            has_label = [cell_text(cell).strip() not in ("", "[]") for cell in cells]
            unlabelled += has_label.count(False)
            lines = list(compress(batch.lines, has_label))
            if lines:
                labelled = list(compress(cells, has_label))
                answers.append(expected.values.convert(labelled, lines, findings))
            collected.add(batch, has_label)
    if not answers:
        raise InvalidFiles([about(file.name, "no_labels", "No row has a label to train on.")])
    return Training(collected.inputs(), np.concatenate(answers), unlabelled)


def read_unanswered(file: DataFile, task: TaskSpec, *, with_texts: bool) -> tuple[Rows, Inputs]:
    """Labels in the file are never read, so a dev split cannot leak into its own predictions."""
    expected = expect_labels(task)
    collected = _Collected(task, with_texts)
    cells: list[Any] = []
    column = None
    for batch, findings in _batches(file, expected, with_texts):
        with findings.recording():
            column = column if collected.count else _id_column(batch, expected)
            cells += [] if column is None else batch.column(column)
            collected.add(batch, [True] * len(batch.rows))
    ids = typed_ids(cells) if cells else np.arange(collected.count)
    if len(again := repeats(ids)[0]):
        message = f"The id {quoted(ids[again[0]])} appears twice. Give each row an id of its own."
        raise InvalidFiles([about(file.name, "duplicate_id", message)])
    inputs = collected.inputs()
    if not inputs.questions or not all(passage for passage, _ in inputs.questions):
        return Rows(ids), inputs
    passages, questions = (typed_ids(list(each)) for each in zip(*inputs.questions, strict=True))
    return Rows(ids, questions, passages), inputs


def _id_column(batch: Batch, expected: Expectation) -> Column | None:
    if expected.task.ids == "position":
        return None
    with suppress(NoValues):
        return choose_columns(batch, expected, Findings("")).id
    return find_column(batch, *expected.id_keys)


def _batches(
    file: DataFile, expected: Expectation, with_texts: bool
) -> Iterator[tuple[Batch, Findings]]:
    may_be_nested = with_texts and expected.task.kind in ("multi_answer", "text")
    for source in file.shards:
        findings = Findings(source.name)
        around = surrounding_texts(source, expected)
        with findings.recording():
            for batch in read_batches(source, expected, findings):
                if (
                    may_be_nested
                    and isinstance(batch, ObjectBatch)
                    and not _has_texts(batch, expected)
                ):
                    rows = [next(around, {}) | row for row in batch.rows]
                    batch = ObjectBatch(batch.lines, rows)
                yield batch, findings
                if findings.refused:
                    break
        if findings.refused:
            raise InvalidFiles(findings.problems.summary())


def _has_texts(batch: Batch, expected: Expectation) -> bool:
    return _text_columns(batch, expected.task) is not None


def _text_columns(batch: Batch, task: TaskSpec) -> list[Column] | None:
    for layout in (task.text_columns, *task.download.other_text_columns):
        found = [find_column(batch, name) for name in (*layout, *task.candidate_columns)]
        if None not in found:
            return list(filter(None, found))
    return None


class _Collected:
    def __init__(self, task: TaskSpec, with_texts: bool) -> None:
        self.count = 0
        self._task = task
        self._texts: list[list[str]] = [[] for _ in task.text_columns] if with_texts else []
        self._candidates: list[Sequence[str]] = []
        self._questions: list[tuple[str, str]] = []

    def inputs(self) -> Inputs:
        return Inputs(self.count, self._texts, self._candidates, self._questions)

    def add(self, batch: Batch, kept: Sequence[bool]) -> None:
        def cells(name: Column | None) -> list[Any]:
            return [""] * sum(kept) if name is None else list(compress(batch.column(name), kept))

        self.count += sum(kept)
        if self._task.kind == "multi_answer":
            places = (cells(find_column(batch, *keys)) for keys in (PASSAGE_KEYS, QUESTION_KEYS))
            self._questions += zip(*map(cell_texts, places), strict=True)
        if not self._texts:
            return
        columns = list(map(cells, _text_columns(batch, self._task) or self._refuse(batch)))
        for texts, column in zip(self._texts, columns, strict=False):
            texts += cell_texts(column)
        for row in zip(*columns[len(self._texts) :], strict=True):
            if self._task.has_classes:
                self._candidates.append(cell_texts(list(row)))
            else:
                self._candidates.append([text for cell in row for text in accepted_answers(cell)])

    def _refuse(self, batch: Batch) -> list[Column]:
        task = self._task
        wanted = listed(map(quoted, (*task.text_columns, *task.candidate_columns)))
        has_names = isinstance(batch.names[0], str)
        found = f"has {listed(map(quoted, batch.names))}" if has_names else "has no header"
        message = (
            f"The texts of {task.name} are expected under {wanted}, and the file {found}. "
            "Rename the columns, or change text_columns in the benchmark file."
        )
        raise Unreadable("missing_column", message)
