"""How a prediction file was understood, for its sender to check. Nothing here is from the gold."""

from collections.abc import Iterable

from pydantic import BaseModel, Field, JsonValue

from ..core.cells import cell_text
from ..core.rows import Answers, Ids
from ..core.table import Column, Table
from ..core.text import file_label, listed, shortened
from ..kinds.contract import Task
from .columns import Columns
from .sources import Source

_LONGEST_ANSWER = 200  # characters


class RowAsRead(BaseModel):
    id: int | str
    answer: JsonValue = Field(description="A long one is given as the start of its text.")

    @property
    def line(self) -> str:
        return f"{self.id}: {shortened(cell_text(self.answer), 60)}"


class ReadAs(BaseModel):
    file: str
    id_column: str | None = Field(description="None where the rows went by their order.")
    answer_column: str = Field(description="Empty where a scoring program takes the files.")
    rows: list[RowAsRead] = Field(description="The file's first three.")

    @property
    def summary(self) -> str:
        if not self.answer_column:
            return f"{self.file}, for the scoring program, which alone can tell if that fits"
        ids = "rows in order" if self.id_column is None else f"ids from {self.id_column}"
        return f"{self.file}, {ids}, answers from {self.answer_column}"


def read_as(
    source: Source, table: Table, columns: Columns, task: Task, ids: Ids, answers: Answers
) -> ReadAs:
    names = table.sources if columns.answer == table.answers else [columns.answer]
    is_lines = columns.answer == 1 == len(table.names)
    rows = zip(ids.tolist(), task.to_json(answers), strict=True)
    return ReadAs(
        file=file_label(source.name),
        id_column=None if columns.id is None else _name(columns.id),
        answer_column="each line" if is_lines else listed(map(_name, names)) or "the tags",
        rows=[RowAsRead(id=id_, answer=_cut(answer)) for id_, answer in rows],
    )


def as_whole_files(paths: Iterable[str]) -> ReadAs:
    return ReadAs(file=listed(paths), id_column=None, answer_column="", rows=[])


def _name(column: Column) -> str:
    return f"column {column}" if isinstance(column, int) else shortened(column, 60) or "unnamed"


def _cut(answer: JsonValue) -> JsonValue:
    text = cell_text(answer)
    is_fit = len(text) <= _LONGEST_ANSWER and text.isprintable() and "\\u0000" not in text
    return answer if is_fit else shortened(text, _LONGEST_ANSWER)
