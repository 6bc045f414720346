"""A split's rows with their texts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ...core.cells import Cells, cell_text
from ...core.errors import InvalidFiles, Problem
from ...core.findings import about
from ...core.rows import Answers, Labels, Positions, Rows
from ...core.text import counted, file_label, listed, quoted
from ...kinds.column_names import TOKEN_KEYS
from ...kinds.contract import Task
from ...kinds.lists import collection, lengths_of
from ...labels.checks import arranged_rows, assemble
from ...labels.downloads import DataFile
from ...labels.inputs import order_of_labels, read_with_inputs, require_valid, text_layout
from ...labels.spans import Span, spans_of, spans_of_words
from ...labels.table import LabelTable
from ..adapters import candidates, learning

Texts = Sequence[Sequence[str]]
"""A sequence for each column."""
Detail = Literal["none", "texts", "all"]
"""What is read of the inputs. `all` adds the context columns, marked spans and tokens."""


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
    spans: Sequence[Sequence[Span]] = field(default_factory=list)
    """For each row, its marked spans or else, where each gets a tag, its tokens."""


@dataclass(frozen=True)
class Training:
    inputs: Inputs
    answers: Answers
    unlabelled_rows: int


def read_training(file: DataFile, task: Task, label_order: str | None, detail: Detail) -> Training:
    """Read the labelled rows of a training file, in the file's order."""
    table = read_with_inputs(file, task, label_order)
    has_label = ~table.expected.parser.without_label(table.labels)
    if not has_label.any():
        raise InvalidFiles([about(file.name, "no_labels", "No row has a label to train on.")])
    answers = table.parse(has_label)
    inputs = _inputs(require_valid(table), file, np.flatnonzero(has_label), detail)
    if detail == "all" and learning(task) == "tags":
        _require_a_tag_each(table, np.flatnonzero(has_label), inputs, lengths_of(answers))
    return Training(inputs, answers, len(has_label) - inputs.count)


def read_dev(
    file: DataFile, task: Task, label_order: str | None, *, guess_ids: bool
) -> tuple[Labels, Inputs] | None:
    """Read a dev file as a site would load it. Return None if it has no labels."""
    try:
        table = read_with_inputs(file, task, label_order)
    except InvalidFiles as refusal:
        if {each.code for each in refusal.problems} == {"no_labels"}:
            return None
        raise
    if table.expected.parser.without_label(table.labels).all():
        return None
    if (labels := assemble(table, guess_ids=guess_ids)) is None:
        raise InvalidFiles(table.problems)
    order = order_of_labels(table, guess_ids=guess_ids)
    inputs = _inputs(table, file, order, "all")
    if labels.rows.lengths is not None:
        _require_a_tag_each(table, order, inputs, labels.rows.lengths)
    return labels, inputs


def read_unanswered(
    file: DataFile, task: Task, detail: Detail, *, guess_ids: bool
) -> tuple[Rows, Inputs]:
    """Read a file's rows in order, and never its labels, which could leak into predictions."""
    table = read_with_inputs(file, task, None, with_labels=False)
    if detail == "all":
        _refuse_blank_texts(table, file)
    rows = arranged_rows(table, guess_ids=guess_ids)
    if rows.lengths is not None and not table.shards[0][0].answers:
        rows = replace(rows, lengths=np.array(list(map(len, _tokens(table, file))), np.intp))
    inputs = _inputs(require_valid(table), file, np.arange(len(rows.ids)), detail)
    return rows, replace(inputs, lengths=rows.lengths)


def _refuse_blank_texts(table: LabelTable, file: DataFile) -> None:
    """Refuse a blank line among bare texts: it may be a row, on which every later id depends."""
    own = table.shards[0][0]
    if len(own.names) > 1 or not own.last_line or own.is_own_layout:
        return
    breaks = np.array([text.count("\n") for text in own.columns[0].strings()])
    if len(gaps := np.flatnonzero(np.diff(own.lines) > breaks[:-1] + 1)):
        line = int(own.lines[gaps[0]] + breaks[gaps[0]] + 1)
        message = "This line is blank. Remove it or, if it is a row, give the file a column of ids."
        raise InvalidFiles([Problem("missing_ids", file_label(file.name), line, message)])


def _inputs(table: LabelTable, file: DataFile, rows: Positions, detail: Detail) -> Inputs:
    task = table.expected.task
    groups = (
        table.column(*keys).take(rows).strings() for keys in task.conventions.group_names.values()
    )
    questions = list(zip(*groups, strict=True))
    if detail == "none":
        return Inputs(len(rows), [], [], questions)
    if learning(task) == "tags":
        tokens = _tokens(table, file)
        sentences = [tokens[row] for row in rows]
        texts = [list(map(" ".join, sentences))]
        return Inputs(len(rows), texts, [], [], spans=list(map(spans_of_words, sentences)))
    context = task.context_columns if detail == "all" else ()
    columns = [column.take(rows) for column in _text_columns(table, file, context)]
    texts = [column.strings() for column in columns[: len(task.text_columns) + len(context)]]
    spans = spans_of(table, file.name, rows, texts) if detail == "all" else []
    require_valid(table)
    return Inputs(len(rows), texts, candidates(task, columns[len(texts) :]), questions, spans=spans)


def _text_columns(table: LabelTable, file: DataFile, context: Sequence[str]) -> list[Cells]:
    task, (first, _) = table.expected.task, table.shards[0]
    more = (*context, *task.candidate_columns)
    if (layout := text_layout(table, more)) is not None:
        return list(map(table.column, (*layout, *more)))
    wanted = listed(map(quoted, (*task.text_columns, *more)))
    found = f"has {listed(map(quoted, first.names))}" if first.has_header else "has no header"
    message = (
        f"The texts of {task.name} are expected under {wanted}, and the file {found}. "
        "Rename the columns, or change text_columns in the benchmark file."
    )
    raise InvalidFiles([about(file.name, "missing_column", message)])


def _tokens(table: LabelTable, file: DataFile) -> list[list[str]]:
    keys = (*TOKEN_KEYS, *table.expected.task.text_columns[:1])
    if table.shards[0][0].find(*keys) is None:
        message = "Each token gets a tag, so give each sentence's as a list, in a column tokens."
        raise InvalidFiles([about(file.name, "missing_column", message)])

    def tokens_in(cell: object) -> list[str]:
        items = collection(cell)
        return list(map(cell_text, items)) if isinstance(items, list) else cell_text(cell).split()

    return list(map(tokens_in, table.column(*keys).values()))


def _require_a_tag_each(
    table: LabelTable, rows: Positions, inputs: Inputs, tags: Positions
) -> None:
    sizes = dict(zip(rows.tolist(), zip(map(len, inputs.spans), tags, strict=True), strict=True))

    def message(row: int) -> str:
        tokens, own = sizes[row]
        return f"This sentence has {counted(own, 'tag')} and {counted(tokens, 'token')}."

    faulty = [row for row, (tokens, own) in sizes.items() if tokens != own]
    table.refuse("wrong_length", np.array(sorted(faulty), np.intp), message)
    require_valid(table)
