"""The texts that stand beside a file's labels, for training and for listing wrong rows."""

from collections.abc import Sequence

from ..core.errors import InvalidFiles
from ..core.rows import Positions
from ..core.table import Column
from ..kinds.contract import Task
from ..kinds.sequence.parsing import Sentences
from ..reading.expectation import TaskExpectation
from .checks import arranged_rows
from .downloads import DataFile
from .ids import natural_order
from .table import LabelTable, read_label_table


def read_with_inputs(
    file: DataFile, task: Task, label_order: str | None, *, with_labels: bool = True
) -> LabelTable:
    expected = TaskExpectation(task, label_order)
    expected.may_lack_answers = not with_labels
    if isinstance(expected.parser, Sentences):
        expected.parser.keeps_tokens, expected.parser.may_lack_answers = True, not with_labels
    if not with_labels and len(task.text_columns) == 1:
        expected.lone_text = task.text_columns[0]
    return require_valid(read_label_table(file, expected))


def order_of_labels(table: LabelTable, *, guess_ids: bool) -> Positions:
    """Return the place in the file of each row of the labels."""
    return natural_order(arranged_rows(table, guess_ids=guess_ids).ids)


def text_layout(table: LabelTable, more: Sequence[Column] = ()) -> tuple[Column, ...] | None:
    """Return what this file calls the task's text columns, if it has them and these others."""
    task, (first, _) = table.expected.task, table.shards[0]
    layouts = (task.text_columns, *task.download.other_text_columns)
    return next((own for own in layouts if None not in map(first.find, (*own, *more))), None)


def require_valid(table: LabelTable) -> LabelTable:
    if table.problems:
        raise InvalidFiles(table.problems)
    return table
