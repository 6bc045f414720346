"""How a prediction file was understood, for its sender to check. Nothing here is from the gold."""

from pydantic import BaseModel, Field, JsonValue

from .cells import cell_text
from .text import shortened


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
