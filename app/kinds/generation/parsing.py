"""Generated texts and their references in a file, exactly as they were written."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.cells import Cells, cell_text
from ...core.findings import Findings
from ...core.rows import Answers, Positions, as_numpy
from ...core.table import Column, Table
from ...core.text import column_key
from ..lists import rows_of_items
from ..parser import Parser
from ..text.parsing import MISSING_VALUES, texts_in, with_printed_lists_read
from .limits import most_characters

# Edit distance and the longest common subsequence take quadratic time.
MAX_TOKENS_IN_A_TEXT = 20_000
MAX_CHARACTERS_IN_A_TEXT = 150_000

_REFERENCE = re.compile(r"(?:ref|reference|target)(?:\d*|[a-h])")


class Outputs(Parser):
    takes_any_text = is_verbatim = True
    missing_values = MISSING_VALUES

    def __init__(
        self, label_column: Column | None, output_length: int, *, for_labels: bool
    ) -> None:
        self._label_column, self._for_labels = label_column, for_labels
        self._output_length = output_length

    def heads_answers(self, name: str) -> bool:
        return self._for_labels and bool(_REFERENCE.fullmatch(column_key(name)))

    def gather(self, table: Table, findings: Findings) -> Table:
        names = [name for name in table.names if _REFERENCE.fullmatch(column_key(name))]
        if len(names) < 2 or not self._for_labels or table.find(self._label_column, "label"):
            return table
        rows = zip(*(table[name].strings() for name in names), strict=True)
        # An empty cell is a reference that its row lacks.
        return table.with_answers(
            Cells.of([list(filter(None, row)) or [""] for row in rows]), names
        )

    def is_valid(self, text: str) -> bool:
        return True

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        if self._for_labels:
            references = _references(with_printed_lists_read(cells), lines, findings)
            _check_sizes(references.flatten(), lines[rows_of_items(references)], findings)
            return references
        most = most_characters(len(cells), self._output_length)
        if (size := pc.sum(pc.utf8_length(cells.texts)).as_py() or 0) > most:
            message = (
                f"The outputs have {size:,} characters in all, and the limit is "
                f"{most:,} for this many rows. Send the outputs without their prompts."
            )
            findings.problems.add("too_large", None, message)
            return cells.texts
        outputs = texts_in(cells, lines, findings)
        _check_sizes(outputs, lines, findings)
        empty = np.flatnonzero(cells.among(""))
        findings.warnings.add_rows("empty_output", empty, lines, "This output is empty.")
        return outputs


def _references(cells: Cells, lines: Positions, findings: Findings) -> Answers:
    rows = [each if isinstance(each, list) else [each] for each in cells.values()]
    faulty = [
        at
        for at, own in enumerate(rows)
        if not own or any(isinstance(each, list | dict) for each in own)
    ]
    message = "This row has no reference. Give a string or a list of strings."
    findings.problems.add_rows("unknown_label", faulty, lines, message)
    # null stands for a reference that a row lacks.
    texts = [[cell_text(each) for each in own if each is not None] or [""] for own in rows]
    flat = Cells.of([each for own in texts for each in own]).texts
    return pa.ListArray.from_arrays(np.cumsum([0, *map(len, texts)], dtype=np.int32), flat)


def _check_sizes(texts: pa.StringArray, lines: Positions, findings: Findings) -> None:
    characters = as_numpy(pc.utf8_length(texts))
    tokens = np.zeros(len(texts), np.intp)
    long = np.flatnonzero(characters > MAX_TOKENS_IN_A_TEXT)
    starts = pc.utf8_slice_codeunits(texts.take(long), 0, MAX_CHARACTERS_IN_A_TEXT)
    tokens[long] = [len(each.split()) for each in starts.to_pylist()]

    def too_long(at: int) -> str:
        size = f"{tokens[at]:,} tokens, and the limit is {MAX_TOKENS_IN_A_TEXT:,}"
        if characters[at] > MAX_CHARACTERS_IN_A_TEXT:
            size = (
                f"{characters[at]:,} characters, and the limit is {MAX_CHARACTERS_IN_A_TEXT:,}, "
                f"or {MAX_TOKENS_IN_A_TEXT:,} tokens"
            )
        return f"This text has {size}. Cut it short."

    is_long = (characters > MAX_CHARACTERS_IN_A_TEXT) | (tokens > MAX_TOKENS_IN_A_TEXT)
    findings.problems.add_rows("too_large", np.flatnonzero(is_long), lines, too_long)
