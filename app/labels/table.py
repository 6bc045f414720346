"""A label or training file's columns, in the file's own order."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.cells import Cells
from ..core.errors import Problem
from ..core.findings import Findings, Unreadable
from ..core.rows import Answers, Ids, Mask, Positions, matching
from ..core.table import SENTENCE_IDS, Column, Table
from ..core.text import column_key
from ..kinds.column_names import TOKEN_KEYS, is_unnamed
from ..reading.columns import Columns
from ..reading.expectation import TaskExpectation
from ..reading.formats.any_file import read_table
from ..reading.formats.plain_lines import with_blank_lines
from ..reading.gathering import complete_rows, gathered
from ..reading.ids import counts_rows, numbers_rows
from .columns import LabelColumnFinder, LabelIds, two_id_columns
from .downloads import SHARD, DataFile
from .ids import typed_ids
from .repeated_rows import one_row_for_each_id


@dataclass
class LabelTable:
    """The table of one split's labels, which may come in shards."""

    expected: TaskExpectation
    shards: list[tuple[Table, Columns]] = field(default_factory=list)
    findings: list[Findings] = field(default_factory=list)

    def column(self, *keys: Column | None) -> Cells:
        tables = ((table, table.find(*keys)) for table, _ in self.shards)
        return Cells.joined(
            [Cells.absent(len(t)) if name is None else t[name] for t, name in tables]
        )

    @property
    def ids(self) -> Cells | None:
        parts = [table[columns.id] for table, columns in self.shards if columns.id is not None]
        return Cells.joined(parts) if parts else None

    @property
    def labels(self) -> Cells:
        return Cells.joined([table[columns.answer] for table, columns in self.shards])

    @property
    def lines(self) -> Positions:
        return np.concatenate([table.lines for table, _ in self.shards])

    @property
    def sentence_ids(self) -> Ids | None:
        """Return the ids in a CoNLL file's comments, which serve beside the sentences' order."""
        has_them = all(table.is_own_layout and table.find(SENTENCE_IDS) for table, _ in self.shards)
        return typed_ids(self.column(SENTENCE_IDS)) if has_them else None

    def input_names(self, id_column: Column | None) -> tuple[str, ...]:
        """Return the other columns' names, but for those that repeat the classes or count rows."""
        (table, columns), parser = self.shards[0], self.expected.parser
        return tuple(
            name
            for name in table.names
            if isinstance(name, str) and name not in ("", id_column, columns.answer, SENTENCE_IDS)
            if not (parser.vocabulary and all(map(parser.is_valid, table[name].sample)))
            if not numbers_rows(table[name])
        )

    def parse(self, wanted: Mask) -> Answers:
        """Return the wanted rows' labels."""
        parts, start = [], 0
        for (table, columns), findings in zip(self.shards, self.findings, strict=True):
            rows = np.flatnonzero(wanted[start : (start := start + len(table))])
            cells = table[columns.answer].take(rows)
            parts.append(self.expected.parser.answers(cells, table.lines[rows], findings))
        return pa.concat_arrays(parts)

    def refuse(self, code: str, rows: Positions, message: str | Callable[[int], str]) -> None:
        shard_of_row = np.searchsorted(np.cumsum([len(t) for t, _ in self.shards]), rows, "right")
        for shard, findings in enumerate(self.findings):
            findings.problems.add_rows(code, rows[shard_of_row == shard], self.lines, message)

    @property
    def problems(self) -> list[Problem]:
        return [problem for each in self.findings for problem in each.problems.summary()]

    @property
    def warnings(self) -> list[Problem]:
        return [warning for each in self.findings for warning in each.warnings.summary()]


def read_label_table(file: DataFile, expected: TaskExpectation) -> LabelTable:
    """Read a split's shards. Without labels, its ids and texts are read all the same."""
    whole, with_labels = LabelTable(expected), not expected.may_lack_answers
    for source in file.shards:
        whole.findings.append(findings := Findings(source.name))
        with findings.recording():
            if (shard := SHARD.search(file.name)) and int(shard[2]) != len(file.shards):
                message = (
                    f"The split has {int(shard[2])} shards, not {len(file.shards)}. Give them all."
                )
                raise Unreadable("missing_ids", message)
            if len(table := read_table(source, expected, findings)):
                table = gathered(table, expected, findings)
                if not with_labels:  # a kind's own layout reads them at once
                    findings.problems.forget("unknown_label")
                if _may_lack_blank_lines(table, expected):
                    table = with_blank_lines(table)
                columns = _columns(table, expected)
                table = complete_rows(table, columns, expected, findings)
                if with_labels and expected.task.conventions.takes_several_label_files:
                    table = one_row_for_each_id(table, columns, expected.task, findings)
                whole.shards.append((table, columns))
            if len({columns.id is None for _, columns in whole.shards}) > 1:
                raise Unreadable("missing_ids", "Only some shards have ids. Export them again.")
    return whole


def _may_lack_blank_lines(table: Table, expected: TaskExpectation) -> bool:
    is_lone = len(table.names) == 1 and table.answers is None
    is_lone = is_lone and expected.is_valid("") and not expected.keeps_json
    return is_lone and bool(table.last_line) and not table.is_own_layout


def _columns(table: Table, expected: TaskExpectation) -> Columns:
    if table.is_own_layout and table.answers is not None:
        return Columns(None, table.answers)
    if not expected.may_lack_answers or not table.has_header or table.answers is not None:
        return LabelColumnFinder(table, expected).find()
    ids = LabelIds(table, expected)
    id_column = ids.choose(table.names)
    any_column = table.find(*TOKEN_KEYS) or id_column or table.names[0]
    return Columns(ids.checked(id_column, []), any_column)


def guess_id_column(whole: LabelTable, *, by_name_only: bool) -> str | None:
    """Return the one column of distinct values whose name ends in id, or else the first."""
    expected, (table, columns) = whole.expected, whole.shards[0]
    if table.is_own_layout:
        return None
    taken = {*expected.wanted_keys, *expected.ignored_keys, column_key(columns.answer)}
    names = [
        name
        for name in table.names
        if isinstance(name, str) and column_key(name) not in taken
        if not (is_unnamed(name) and counts_rows(table[name]))
    ]
    # "#1 ID" and "#2 ID" number the halves of a pair, not the row.
    like_ids = [name for name in names if re.fullmatch(r"\D*id", column_key(name))]
    firsts = [name for name in names[:1] if not re.search(r"\d.*id$", column_key(name))]
    firsts += filter(is_unnamed, names)

    def holds_ids(name: str) -> bool:
        cells = whole.column(name)
        texts = pc.utf8_trim_whitespace(cells.texts.fill_null(""))
        is_distinct = len(texts.unique()) == len(cells) > 1 and cells.is_nested is None
        # Prose is no id, and a column of measurements could give the labels away.
        unlike_ids = matching(texts, r"\s|^-?\d*[.,]\d*[1-9]").mean()
        is_filled = texts.index("").as_py() < 0
        return bool(is_distinct and is_filled and (name in like_ids or unlike_ids < 0.3))

    fitting = list(filter(holds_ids, like_ids))
    if len(fitting) > 1:
        whole.findings[0].problems.add("ambiguous_column", None, two_id_columns(*fitting[:2]))
    return next(iter(fitting or filter(holds_ids, [] if by_name_only else firsts)), None)
