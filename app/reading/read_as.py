"""Says which columns of a file were read, and what its first rows held."""

from pydantic import JsonValue

from ..core.cells import cell_text
from ..core.read_as import ReadAs, RowAsRead
from ..core.rows import Answers, Ids
from ..core.table import Column, Table
from ..core.text import file_label, listed, shortened
from ..kinds.as_json import as_json
from ..kinds.contract import Task
from .columns import Columns
from .sources import Source

_LONGEST_ANSWER = 200  # characters


def read_as(
    source: Source, table: Table, columns: Columns, task: Task, ids: Ids, answers: Answers
) -> ReadAs:
    names = table.sources if columns.answer == table.answers else [columns.answer]
    is_lines = columns.answer == 1 == len(table.names)
    rows = zip(ids.tolist(), as_json(task, answers), strict=True)
    return ReadAs(
        file=file_label(source.name),
        id_column=None if columns.id is None else _name(columns.id),
        answer_column="each line" if is_lines else listed(map(_name, names)) or "the tags",
        rows=[RowAsRead(id=id_, answer=_cut(answer)) for id_, answer in rows],
    )


def _name(column: Column) -> str:
    return f"column {column}" if isinstance(column, int) else shortened(column, 60) or "unnamed"


def _cut(answer: JsonValue) -> JsonValue:
    text = cell_text(answer)
    is_fit = len(text) <= _LONGEST_ANSWER and text.isprintable() and "\\u0000" not in text
    return answer if is_fit else shortened(text, _LONGEST_ANSWER)
