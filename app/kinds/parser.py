"""How a kind gets its answers out of a file."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..findings import Findings
from .cells import Cells
from .rows import Answers, Mask, Positions
from .table import Table


class Parser(ABC):
    """From cells to one task's predictions, or to its labels. It never sees a gold value."""

    takes_any_text: bool = False
    """If so, a cell's content says nothing about its column, and every line is an answer."""
    is_verbatim: ClassVar[bool] = False
    """If so, every character counts, and a file that is no table is an answer on each line."""
    takes_objects: ClassVar[bool] = False
    """If so, the objects in {id: {…}} may be answers, and not rows."""
    keeps_json: ClassVar[bool] = False
    """If so, cells from JSON come with `parsed`: each value as JSON, so that 1 is not "1"."""
    takes_blank_lines: bool = False
    """If so, a blank line of a label file without ids is a label."""
    keeps_tokens: bool = False
    """Set by a reader of texts: a file with a row for each token then gets a column `tokens`."""
    may_lack_answers: bool = False
    """Set for a file of which only the inputs are read."""
    vocabulary: tuple[str, ...] = ()
    """Words that a file is likely to hold."""

    # From a file to a column of answers

    def read_text(self, text: bytes, findings: Findings) -> Table | None:
        """A file in the kind's own layout. None for any other, which is then read as a table."""
        return None

    def heads_answers(self, name: str) -> bool:
        """Whether a column of this name holds a part of each answer, as one for a class does."""
        return False

    def gather(self, table: Table, findings: Findings) -> Table:
        """Where answers are spread over columns or rows, a table that has them in one."""
        return table

    # From that column to answers

    @abstractmethod
    def is_valid(self, text: str) -> bool: ...

    def is_attempt(self, text: str) -> bool:
        """Valid, or near enough to deserve a message of its own."""
        return self.is_valid(text)

    def without_label(self, cells: Cells) -> Mask:
        """The cells of a label file that are empty, or hide their label as -1 does."""
        return cells.among("") | self.unscored(cells)

    def unscored(self, cells: Cells) -> Mask:
        """The cells of a label file that mark their row as not scored."""
        return np.zeros(len(cells), np.bool_)

    def lengths(self, cells: Cells) -> Positions | None:
        """How many items each row's answer must have, where that is public."""
        return None

    @abstractmethod
    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        """An answer for every cell, which means nothing once a problem has been found."""

    def answers(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        return self.parse(cells, lines, findings) if cells.parsed is None else cells.parsed
