"""Which column holds the answers, and which columns a table without a header has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..findings import Findings, Unreadable
from ..kinds.column_names import (
    is_unnamed,
    names_a_models_work,
    names_gold,
    names_ids,
    names_no_answers,
)
from ..kinds.keys import Column
from ..kinds.rows import as_numpy
from ..kinds.table import Table, column_label
from ..numerals import parse_integer, parse_number
from ..text import column_key, listed, quoted
from .expectation import TaskExpectation
from .ids import counts_rows

_JUDGED_ROWS = 20


class Columns(NamedTuple):
    id: Column | None
    answer: Column
    answer_is_named: bool = False


class NoAnswers(Unreadable):
    def __init__(self, table: Table, expected: TaskExpectation) -> None:
        found = f"It has {listed(map(quoted, table.names))}" if table.names else "It names none"
        code, message = "missing_column", f"No column is named prediction, pred or label. {found}."
        if expected.for_labels:
            advice = "Name their column label, or set the task's label_column"
            code, message = "no_labels", f"The file has no labels. {advice}. {found}."
        elif _hold_scores(table, expected):
            message = SCORES
        is_json = not table.last_line
        line = table.lines[0] if is_json else None
        super().__init__(code, f"{message} {expected.good_line}" if is_json else message, line)


SCORES = (
    "The columns seem to hold probabilities or logits. Name each for its class, or write the one "
    "class that they pick."
)


def named(table: Table, keys: Sequence[Column | None]) -> Iterator[Column]:
    for key in keys:
        if isinstance(key, str) and len(twins := table.by_key.get(column_key(key), [])) > 1:
            raise Unreadable(
                "ambiguous_column", f"Two columns are named {quoted(twins[0])}. Keep one."
            )
        if (name := table.find(key)) is not None:
            yield name


def could_be_answers(table: Table, name: Column, expected: TaskExpectation) -> bool:
    cells = table[name].sample[:_JUDGED_ROWS]
    return 2 * sum(map(expected.parser.is_attempt, cells)) > len(cells)


def only_answers(table: Table, id_column: Column | None, expected: TaskExpectation) -> Column:
    """A column of any name holds the answers only when no other could."""
    task = expected.task
    taken = {*expected.wanted_keys, *expected.ignored_keys} - {*task.answer_keys, *task.label_keys}
    if expected.for_labels:
        taken -= set(map(column_key, [*task.text_columns, *task.candidate_columns]))
    others = [name for name in table.names if name != id_column and column_key(name) not in taken]
    own = [name for name in others if column_key(name) == column_key(task.name)]
    if len(table.names) > 1:
        others = [name for name in others if name not in ("", "row.names") and not names_ids(name)]
        others = own or [name for name in others if not is_unnamed(name)] or others
    if len(table.names) > 1 and not own and (expected.takes_any_text or len(others) > 1):
        # Any text could be a label, and an unlabelled split has numbers too, such as offsets.
        if expected.for_labels:
            others = [] if expected.takes_any_text else _label_like(table, others, expected)
        else:
            has_gold = any(map(names_a_models_work, table.names))
            others = [
                n for n in others if not (names_no_answers(n) or (has_gold and names_gold(n)))
            ]
    fitting = [name for name in others if could_be_answers(table, name, expected)]
    if len(fitting) > 1:
        fitting = [name for name in fitting if are_valid(table, name, expected)] or fitting
    if (
        len(others) == 1
        and not _hold_scores(table, expected)
        and None not in map(parse_number, table[others[0]].sample)
    ):
        return others[0]
    if len(fitting) > 1 and not expected.for_labels and not _hold_scores(table, expected):
        raise equally_fit(fitting, "predictions. Name the right one prediction")
    if len(fitting) != 1:
        raise NoAnswers(table, expected)
    return fitting[0]


def _label_like(table: Table, names: list[Column], expected: TaskExpectation) -> list[Column]:
    valid = [name for name in names if are_valid(table, name, expected)]
    return [name for name in valid if len(names) == 2 or parse_number(table[name][0]) is None]


def are_valid(table: Table, name: Column, expected: TaskExpectation) -> bool:
    return all(map(expected.is_valid, table[name].sample))


def equally_fit(names: Sequence[Column], what: str) -> Unreadable:
    return Unreadable(
        "ambiguous_column", f"Both {listed(map(column_label, names[:2]))} could be the {what}."
    )


def without_header(
    table: Table, expected: TaskExpectation, holds_ids: Callable[[Column], bool]
) -> Columns:
    def is_valid(name: Column) -> bool:
        return are_valid(table, name, expected)

    def are_integers(name: Column) -> bool:
        return None not in map(parse_integer, table[name].sample)

    names = table.names
    while len(names) > 1 + expected.takes_any_text and not any(table[names[-1]].sample):
        names = names[:-1]
    if len(names) == 1:
        return Columns(None, 1)
    if _hold_scores(table, expected) and not any(map(is_valid, names)):
        raise Unreadable("missing_column", SCORES, table.lines[0])
    if len(names) == 2:
        could_swap = is_valid(1) and holds_ids(2)
        ids_are_first = could_swap and holds_ids(1) and is_valid(2)
        if expected.for_labels and ids_are_first:
            ids_are_first = are_integers(1) or not are_integers(2)
        if could_swap and not ids_are_first:
            return Columns(2, 1)
        is_prose = expected.for_labels and not any(map(expected.could_be_id, table[1].sample))
        return Columns(None if is_prose else 1, 2)
    ids = list(filter(holds_ids, names))
    ids = list(filter(are_integers, ids)) or ids
    answers = [n for n in names if n not in ids and could_be_answers(table, n, expected)]
    answers = list(filter(is_valid, answers)) if len(answers) > 1 else answers
    if len({tuple(table[name].sample) for name in ids}) > 1 and not expected.for_labels:
        ids = [name for name in ids if not counts_rows(table[name])]
    if len(answers) != 1 or len({tuple(table[name].sample) for name in ids}) != 1:
        message = (
            "Without a header it is unclear which column is which. Add a first line that "
            f"names the columns, with index and {expected.noun} among them."
        )
        raise Unreadable("ambiguous_column", message, table.lines[0])
    return Columns(ids[0], answers[0])


def without_number_header(table: Table, expected: TaskExpectation, findings: Findings) -> Table:
    """pandas heads unnamed columns 0, 1 and so on. That is a header if only the rest fits."""
    first = [column[0].strip() for column in table.columns]
    if (
        table.has_header
        or table.is_own_layout
        or len(table) < 2
        or first != list(map(str, range(len(first))))
    ):
        return table
    rest = table.take(np.arange(1, len(table)))
    if expected.finder:
        is_header = expected.finder.fits(len(rest)) and not expected.finder.fits(len(table))
    else:
        is_repeated = pc.any(pc.equal(rest[1].texts, "0")).as_py() and len(
            set(rest[1].sample)
        ) == len(rest[1].sample)
        is_alien = not any(map(str.isdigit, rest[1].sample))
        is_header = not expected.is_valid(first[-1]) or (
            len(first) > 1 and (is_repeated or is_alien)
        )
    if not is_header:
        return table
    findings.warnings.add("header_assumed", table.lines[0], "This line was taken for a header.")
    return replace(rest, header_line=int(table.lines[0]))


def gathered(table: Table, expected: TaskExpectation, findings: Findings) -> Table:
    """With one row for each id, and the answers in one column."""
    if table.answers is None:
        table = expected.parser.gather(without_number_header(table, expected, findings), findings)
    return table


def complete_rows(
    table: Table, columns: Columns, expected: TaskExpectation, findings: Findings
) -> Table:
    """Without the JSON objects that lack the id or the answer, which are reported."""
    for name in (columns.id, columns.answer):
        if name is not None and table[name].texts.null_count:
            lacking = as_numpy(table[name].texts.is_null())
            message = f"This object has no {quoted(name)}. {expected.good_line}"
            findings.problems.add_rows("bad_json", np.flatnonzero(lacking), table.lines, message)
            table = table.take(np.flatnonzero(~lacking))
    return table


def _hold_scores(table: Table, expected: TaskExpectation) -> bool:
    def holds_scores(name: Column) -> bool:
        cells = table[name].sample[:_JUDGED_ROWS]
        are_numbers = None not in map(parse_number, cells)
        return are_numbers and not all(
            parse_integer(c) is not None or expected.is_valid(c) for c in cells
        )

    return bool(expected.parser.vocabulary) and sum(map(holds_scores, table.names[:5])) > 1
