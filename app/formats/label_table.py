"""A label file's columns, read in the file's own order."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ..errors import Problem
from ..scoring.rows import Answers
from .batches import find_column
from .cells import cell_text
from .columns import (
    PASSAGE_KEYS,
    QUESTION_KEYS,
    Columns,
    NoValues,
    choose_columns,
    complete_rows,
)
from .downloads import DataFile
from .expectation import Expectation
from .findings import Findings, Unreadable
from .naming import SHARD
from .numbers import parse_number
from .records import read_batches
from .values import accepted_answers


@dataclass
class LabelTable:
    lines: list[int] = field(default_factory=list)
    shards: list[Findings] = field(default_factory=list)
    """For each row, the findings of the file that it came from."""
    ids: list[Any] = field(default_factory=list)
    """Empty where there is no id column."""
    answers: list[Answers] = field(default_factory=list)
    extras: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    """A cell, or None, for each row: "question", "passage", "usage", and "tag:" and a category."""
    findings: list[Findings] = field(default_factory=list)

    def refuse(self, row: int, code: str, message: str) -> None:
        self.shards[row].problems.add(code, self.lines[row], message)

    @property
    def problems(self) -> list[Problem]:
        return [problem for each in self.findings for problem in each.problems.summary()]

    @property
    def warnings(self) -> list[Problem]:
        return [warning for each in self.findings for warning in each.warnings.summary()]


def read_label_table(file: DataFile, expected: Expectation) -> LabelTable:
    table = LabelTable()
    task = expected.task
    extras: dict[str, tuple[str, ...]] = {"usage": ("usage",)}
    extras |= {f"tag:{category}": (category,) for category in task.tags}
    if task.kind == "multi_answer":
        extras |= {"question": QUESTION_KEYS, "passage": PASSAGE_KEYS}
    for source in file.shards:
        table.findings.append(findings := Findings(source.name))
        columns: Columns | None = None
        with findings.recording():
            _check_shards(file)
            for batch in read_batches(source, expected, findings):
                columns = columns or choose_columns(batch, expected, findings)
                batch = complete_rows(batch, columns, expected, findings)
                cells = batch.column(columns.value)
                table.answers.append(expected.values.convert(cells, batch.lines, findings))
                table.lines += batch.lines
                table.shards += [findings] * len(cells)
                table.ids += [] if columns.id is None else batch.column(columns.id)
                for extra, keys in extras.items():
                    name = find_column(batch, *keys)
                    table.extras[extra] += (
                        [None] * len(cells) if name is None else batch.column(name)
                    )
            if len(table.ids) not in (0, len(table.lines)):
                table.ids, table.lines = [], []
                raise Unreadable("missing_ids", "Only some shards have ids. Export them again.")
    return table


def why_unlabelled(file: DataFile, expected: Expectation) -> str | None:
    """None for a file with labels. Raises Unreadable where it cannot tell."""
    source = file.shards[0]
    findings = Findings(source.name)
    columns: Columns | None = None
    try:
        for batch in read_batches(source, expected, findings):
            columns = columns or choose_columns(batch, expected, findings)
            if not all(_is_hidden(cell, expected) for cell in batch.column(columns.value)):
                return None
    except NoValues as stop:
        return None if findings.refused else stop.message
    if findings.refused:
        return None
    return (
        "The file has no labels: every one is empty or -1, which marks a hidden label. "
        "Load a split with labels, such as dev."
    )


def _is_hidden(cell: Any, expected: Expectation) -> bool:
    if expected.task.kind == "text":
        return not accepted_answers(cell)
    text = cell_text(cell).strip()
    return not text or (parse_number(text) == -1 and not expected.values.is_valid(text))


def _check_shards(file: DataFile) -> None:
    shard = SHARD.search(file.name)
    if shard and int(shard[2]) != len(file.shards):
        message = f"The split has {int(shard[2])} shards, not {len(file.shards)}. Give all of them."
        raise Unreadable("missing_ids", message)
