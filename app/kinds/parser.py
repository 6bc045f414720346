"""How a kind gets its answers out of a file."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..core.cells import Cells
from ..core.findings import Findings
from ..core.rows import Answers, Mask, Positions
from ..core.table import Table


class Parser(ABC):
    """A parser of cells into one task's predictions or labels. It never sees a gold value."""

    takes_any_text: bool = False
    """If so, a cell's content says nothing about its column, and every line is an answer."""
    is_verbatim: ClassVar[bool] = False
    """If so, every character counts, and a file that is no table is an answer on each line."""
    takes_objects: ClassVar[bool] = False
    """If so, the objects in {id: {…}} may be answers, and not rows."""
    keeps_json: ClassVar[bool] = False
    """If so, cells from JSON come with `parsed`: each value as JSON, so that 1 is not "1"."""
    missing_values: tuple[str, ...] = ()
    """What a table's bare cells say for no answer."""
    vocabulary: tuple[str, ...] = ()
    """Words that a file is likely to hold."""

    # From a file to a column of answers

    def read_text(self, text: bytes, findings: Findings) -> Table | None:
        """Read a file in the kind's own layout. Return None for one that is read as a table."""
        return None

    def heads_answers(self, name: str) -> bool:
        """Tell whether such a column holds a part of each answer, as one for a class does."""
        return False

    def gather(self, table: Table, findings: Findings) -> Table:
        """Return the table with its answers in one column, where columns or rows share them."""
        return table

    # From that column to answers

    @abstractmethod
    def is_valid(self, text: str) -> bool: ...

    def is_attempt(self, text: str) -> bool:
        """Tell whether a cell is valid, or near enough to deserve a message of its own."""
        return self.is_valid(text)

    def without_label(self, cells: Cells) -> Mask:
        """Mark the cells of a label file that are empty, or hide their label as -1 does."""
        return cells.among("") | self.unscored(cells)

    def unscored(self, cells: Cells) -> Mask:
        """Return the cells of a label file that mark their row as not scored."""
        return np.zeros(len(cells), np.bool_)

    @abstractmethod
    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        """Return an answer for every cell. They mean nothing once a problem has been found."""

    def answers(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        return self.parse(cells, lines, findings) if cells.parsed is None else cells.parsed
