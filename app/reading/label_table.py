"""A label or training file's columns, in the file's own order."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import Problem
from ..findings import Findings, Unreadable
from ..kinds.cells import Cells
from ..kinds.column_names import LABEL_KEYS, PREDICTION_KEYS, TOKEN_KEYS, is_unnamed
from ..kinds.keys import Column
from ..kinds.rows import Answers, Mask, Positions, as_numpy
from ..kinds.table import Table
from ..text import column_key, quoted
from .columns import (
    Columns,
    complete_rows,
    gathered,
    named,
    only_answers,
    without_header,
)
from .downloads import DataFile
from .expectation import TaskExpectation
from .formats import read_table
from .ids import counts_rows
from .naming import SHARD
from .plain_lines import with_blank_lines


@dataclass
class LabelTable:
    """One split, which may come in shards."""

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

    def parse(self, wanted: Mask) -> Answers:
        """The wanted rows' labels."""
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


def read_label_table(
    file: DataFile, expected: TaskExpectation, *, with_labels: bool = True
) -> LabelTable:
    """Without labels, a split's ids and texts are read all the same."""
    whole = LabelTable(expected)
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
                if expected.parser.takes_blank_lines and _may_lack_blank_lines(table):
                    table = with_blank_lines(table)
                columns = _columns(table, expected, findings, with_labels)
                whole.shards.append((complete_rows(table, columns, expected, findings), columns))
            if len({columns.id is None for _, columns in whole.shards}) > 1:
                raise Unreadable("missing_ids", "Only some shards have ids. Export them again.")
    return whole


def _may_lack_blank_lines(table: Table) -> bool:
    is_lone = len(table.names) == 1 and table.answers is None
    return is_lone and bool(table.last_line) and not table.is_own_layout


def _columns(
    table: Table, expected: TaskExpectation, findings: Findings, with_labels: bool
) -> Columns:
    task = expected.task

    def holds_ids(name: Column) -> bool:
        sample = table[name].sample
        return len(set(sample)) == len(sample) and all(map(expected.could_be_id, sample))

    ids = list(named(table, [task.id_column])) or list(named(table, expected.id_keys))
    if len(ids) > 1 and column_key(ids[0]) in ("idx", "id"):
        ids = list(filter(holds_ids, ids)) or ids
        ids = [name for name in ids if not counts_rows(table[name])] or ids
    if task.id_column and not ids and table.has_header and with_labels:
        raise Unreadable(
            "missing_column",
            f"The file has no column {quoted(task.id_column)}, which is the task's id_column.",
        )
    id_column = ids[0] if ids else None
    declared = task.download.label_column
    if table.answers is not None:
        columns = Columns(id_column, table.answers)
    elif not table.has_header:
        is_laid_out = isinstance(declared, int) and len(table.names) >= max(declared, 3)
        if (answer := table.find(task.label_column, declared if is_laid_out else None)) is None:
            columns = without_header(table, expected, holds_ids)
        else:
            columns = Columns(1 if answer != 1 and holds_ids(1) else None, answer)
        columns = columns._replace(id=id_column or columns.id)
    elif not with_labels:
        columns = Columns(id_column, table.find(*TOKEN_KEYS) or id_column or table.names[0])
    else:
        keys = [declared if isinstance(declared, str) else None, *LABEL_KEYS]
        keys += [*task.label_keys, *task.answer_keys]
        keys = [
            key for key in [*keys, *PREDICTION_KEYS] if column_key(key) not in expected.ignored_keys
        ]
        answer = next(named(table, [task.label_column, *keys]), None)
        columns = Columns(
            id_column, only_answers(table, id_column, expected) if answer is None else answer
        )
        if answer is None or column_key(answer) in PREDICTION_KEYS:
            message = f"The column {quoted(columns.answer)} was taken for the labels."
            findings.warnings.add("column_assumed", None, message)
    if columns.id is not None and not expected.has_ids:
        message = f"{task.name} goes by the order of the rows, so the ids are ignored."
        findings.warnings.add("ids_ignored", None, message)
        return columns._replace(id=None)
    return columns


def guess_id_column(whole: LabelTable, *, by_name_only: bool) -> str | None:
    """Where no column has a usual name: one that ends in id, or else the first."""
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
    for name in like_ids if by_name_only else [*like_ids, *firsts]:
        cells = whole.column(name)
        texts = pc.utf8_trim_whitespace(cells.texts.fill_null(""))
        is_distinct = len(texts.unique()) == len(cells) > 1 and cells.is_nested is None
        # Prose is no id, and a column of measurements could give the labels away.
        unlike_ids = as_numpy(pc.match_substring_regex(texts, r"\s|^-?\d*[.,]\d*[1-9]")).mean()
        if is_distinct and texts.index("").as_py() < 0 and (name in like_ids or unlike_ids < 0.3):
            return name
    return None
