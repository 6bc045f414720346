"""Which column of a table holds the ids and which the answers, in predictions and labels alike.

A fixed name decides. Without one, a file is read if just one column fits, or if all that fit say
the same. A guess from a column's name may refuse a file, and never picks a column.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import eq
from typing import NamedTuple

import numpy as np

from ..core.cells import Cells
from ..core.findings import Findings, Unreadable
from ..core.numerals import parse_integer, parse_number
from ..core.rows import as_numpy
from ..core.table import Column, Table, column_label, equally_fit
from ..core.text import column_key, listed, quoted
from ..kinds.column_names import (
    LABEL_KEYS,
    is_unnamed,
    names_a_models_work,
    names_gold,
    names_ids,
)
from ..kinds.number_cells import numbers_in
from .expectation import TaskExpectation
from .id_column import IdColumns

_SAMPLE_NUMBER_KEYS = ("epoch", "sampleidx", "sampleindex", "sample")
_SCORES = (
    "The columns seem to hold probabilities or logits. Name each for its class, or write the one "
    "class that they pick."
)


class Columns(NamedTuple):
    id: Column | None
    answer: Column
    answer_is_named: bool = False


def gathered(table: Table, expected: TaskExpectation, findings: Findings) -> Table:
    """Return the table with one row for each id, and the answers in one column."""
    if table.answers is not None:
        return table
    table = _without_number_header(table, expected)
    # An input is neither an answer nor a rival, though its values may be ids.
    inputs = [
        name
        for name in table.names
        if column_key(name) in expected.input_keys and not expected.could_be_id(table[name][0])
        if not names_ids(name) and len(table.names) > 1 and not expected.for_labels
    ]
    table = expected.parser.gather(table.without(inputs), findings)
    return _with_samples_gathered(table, expected) if expected.parser.samples > 1 else table


def _with_samples_gathered(table: Table, expected: TaskExpectation) -> Table:
    """Make one row of those that repeat an id, with their answers as a list.

    Those follow a column that numbers them, and else the file's order.
    """
    ids = table.find(*expected.id_column_names) if table.has_header else table.names[0]
    if ids is None or len(table.names) < 2 or table[ids].texts.null_count:
        return table
    distinct, codes = table[ids].distinct()
    if len(distinct) == len(table):
        return table
    firsts = table.take(np.unique(codes, return_index=True)[1])
    name = find_columns(firsts, expected).answer
    if name == ids or table[name].texts.null_count:
        return table
    rows: list[list[object]] = [[] for _ in distinct]
    counter, answers = table.find(*_SAMPLE_NUMBER_KEYS), table[name].values()
    numbers = numbers_in(table[counter])[0] if counter else np.zeros(len(table))
    for at in np.argsort(numbers, kind="stable").tolist():
        rows[codes[at]].append(answers[at])
    return replace(
        firsts, columns=[Cells.of(rows) if n == name else firsts[n] for n in table.names]
    )


def find_columns(table: Table, expected: TaskExpectation) -> Columns:
    ids, answer = IdColumns(table, expected), _fixed_answers(table, expected)
    # A delimiter at the end of each line makes a column of nothing.
    names = [n for n in table.names if not is_unnamed(n) or not table[n].is_blank] or table.names
    if not table.has_header and answer is None:
        if len(names) == 1 < len(table.names) and expected.takes_any_text:
            names = table.names[:2]
        if len(names) == 2:
            return _id_and_answer(table, names, ids, expected)
    others = [name for name in names if name != answer] if len(names) > 1 else []
    id_column = ids.choose(others)
    is_named = answer is not None
    if answer is None:
        rest = [name for name in names if name != id_column and not ids.is_spare(name, id_column)]
        answer = _only_answers(table, rest or [n for n in names if n != id_column], expected)
        is_named = column_key(answer) in expected.label_keys
        table.named([] if is_unnamed(answer) else [answer])  # which refuses two of one name
    elif answer == table.answers and expected.parser.vocabulary and not expected.for_labels:
        # The columns for the classes may be the gold, beside one that holds the predictions.
        rivals = [n for n in others if n != id_column and not ids.is_spare(n, id_column)]
        rivals = [n for n in rivals if _could_be_answers(table, n, expected) and not names_gold(n)]
        _require_same_answers(table, [answer, *rivals], expected)
    others = [name for name in others if name != answer]
    if expected.for_labels:
        _require_the_gold(table, answer, [name for name in others if name != id_column], expected)
    return Columns(ids.checked(id_column, others), answer, is_named)


def _require_the_gold(
    table: Table, labels: Column, others: Sequence[Column], expected: TaskExpectation
) -> None:
    """Refuse labels that may be a model's, such as y_pred beside y_true, or label beside gold."""
    task, own = expected.task, table[labels].sample
    is_stated = labels == table.find(task.label_column, task.download.label_column)
    if is_stated or labels == table.answers or names_gold(labels):
        return
    # Where a row may have several labels, label2 may hold more of them.
    takes_several = task.conventions.answers_are_sets or task.conventions.takes_several_label_files
    for other in (name for name in others if column_key(name) not in expected.input_keys):
        cells = table[other].sample
        is_rival = names_gold(other) or column_key(labels) in expected.prediction_keys
        is_alike = any(map(eq, cells, own)) or not expected.takes_any_text
        is_copy = table[other].texts.equals(table[labels].texts)
        is_more = takes_several and column_key(other).rstrip("0123456789") == column_key(labels)
        if (
            (is_more or (is_rival and is_alike))
            and not is_copy
            and all(map(expected.is_valid, cells))
        ):
            message = (
                f"Both {column_label(labels)} and {column_label(other)} could be the labels. Set "
                "the task's label_column to the right one, or remove the other."
            )
            raise Unreadable("ambiguous_column", message)


def doubt_the_gold(
    table: Table, columns: Columns, expected: TaskExpectation, findings: Findings
) -> None:
    """Have the gold refused beside a column that may be the predictions, in another spelling."""
    if columns.answer == table.answers or column_key(columns.answer) in expected.prediction_keys:
        return
    classes = len(expected.parser.vocabulary)
    for name in (each for each in table.names if classes and each not in columns[:2]):
        if 1 < len(table[name].texts.unique()) <= classes + 1:  # one more for no answer
            findings.if_perfect = equally_fit([columns.answer, name], expected.noun).message


def complete_rows(
    table: Table, columns: Columns, expected: TaskExpectation, findings: Findings
) -> Table:
    """Report the JSON objects that lack the id or the answer, and return the other rows."""
    for name in (columns.id, columns.answer):
        if name is not None and table[name].texts.null_count:
            lacking = as_numpy(table[name].texts.is_null())
            message = f"This object has no {quoted(name)}. {expected.good_line}"
            findings.problems.add_rows("bad_json", np.flatnonzero(lacking), table.lines, message)
            table = table.take(np.flatnonzero(~lacking))
    return table


def _fixed_answers(table: Table, expected: TaskExpectation) -> Column | None:
    task = expected.task
    if table.answers is not None:
        return table.answers
    if not expected.for_labels:
        names = table.named(expected.prediction_keys)
        fitting = [name for name in names if _could_be_answers(table, name, expected)] or names[:1]
        _require_same_answers(table, fitting, expected)
        return next(iter(fitting), None)
    declared = task.download.label_column
    if not table.has_header:
        is_laid_out = isinstance(declared, int) and len(table.names) >= max(declared, 3)
        return table.find(task.label_column, declared if is_laid_out else None)
    keys = [declared if isinstance(declared, str) else None, *LABEL_KEYS]
    keys += [*task.conventions.label_names, *task.conventions.answer_names]
    keys = [key for key in keys if column_key(key) not in expected.ignored_keys]
    return next(iter(table.named([task.label_column, *keys])), None)


def _id_and_answer(
    table: Table, names: Sequence[Column], ids: IdColumns, expected: TaskExpectation
) -> Columns:
    """Read two columns without a header: the id comes first, unless only the second can be it."""
    first, second = names

    def fits(id_column: Column, answer: Column) -> bool:
        return ids.holds_ids(id_column) and all(map(expected.is_valid, table[answer].sample))

    def are_integers(name: Column) -> bool:
        return None not in map(parse_integer, table[name].sample)

    if all(_holds_scores(table, name, expected) for name in names):
        raise Unreadable("missing_column", _SCORES, table.lines[0])
    if own := table.find(expected.task.id_column if expected.for_labels else None):
        return Columns(own, first if own == second else second)
    # A label file has no known ids to tell by, and any distinct numbers could be its ids.
    is_measured = expected.for_labels and are_integers(second) and not are_integers(first)
    if fits(second, first) and (not fits(first, second) or is_measured):
        return Columns(ids.checked(second, []), first)
    is_prose = expected.for_labels and not any(map(expected.could_be_id, table[first].sample))
    return Columns(None if is_prose else ids.checked(first, []), second)


def _only_answers(table: Table, names: list[Column], expected: TaskExpectation) -> Column:
    names = [
        n for n in names if column_key(n) not in (*expected.input_keys, *expected.id_column_names)
    ]
    if expected.for_labels and len(table.names) > 1:
        names = _label_like(table, names, expected)
    fitting = [name for name in names if _could_be_answers(table, name, expected)]
    scores = [name for name in names if _holds_scores(table, name, expected)]
    if not fitting and len(names) == 1 and (table.names == [1] or not expected.for_labels):
        return names[0]  # Its values are refused one by one.
    if not fitting or (expected.for_labels and len(fitting) > 1 and table.has_header):
        raise _no_answers(table, expected, len(scores) > 1)
    _require_same_answers(table, fitting, expected)
    for other in () if expected.for_labels else (name for name in names if name not in fitting):
        if other in scores and len(scores) < len(expected.parser.vocabulary):
            _require_a_confidence(table, fitting[0], other, expected)
        elif not names_a_models_work(fitting[0]) and (
            other in scores or names_a_models_work(other) or _names_classes(table, other, expected)
        ):
            raise equally_fit([fitting[0], other], expected.noun)
    return fitting[0]


def _label_like(table: Table, names: list[Column], expected: TaskExpectation) -> list[Column]:
    """Return the columns that could be labels, though the file may be a split that has none."""
    names = [name for name in names if not (table.has_header and names_ids(name))]
    own = [name for name in names if column_key(name) == column_key(expected.task.name)]
    own = own or [name for name in names if column_key(name) in expected.prediction_keys]
    if own or (len(names) == 1 and not expected.takes_any_text):
        return own or names
    if expected.takes_any_text and table.has_header:
        return []
    # Such a split has numbers too, such as offsets.
    valid = [name for name in names if all(map(expected.is_valid, table[name].sample))]
    may_be_numbers = len(names) == 2 or not table.has_header
    return [name for name in valid if may_be_numbers or parse_number(table[name][0]) is None]


def _could_be_answers(table: Table, name: Column, expected: TaskExpectation) -> bool:
    """Tell whether a fair share of the column is answers, or slips that deserve a message."""
    cells = [cell for cell in table[name].sample if cell] or [""]
    return 4 * sum(cells.count(x) for x in set(cells) if expected.parser.is_attempt(x)) > len(cells)


def _names_classes(table: Table, name: Column, expected: TaskExpectation) -> bool:
    """Tell whether most cells mention a class, as a model's replies or its scores by class do."""
    cells = table[name].sample
    words = (re.findall(r"[\w-]+", cell[:300]) for cell in cells)
    mentions = sum(any(map(expected.is_valid, each)) for each in words)
    return bool(expected.parser.vocabulary) and 2 * mentions > len(cells)


def _require_same_answers(table: Table, names: Sequence[Column], expected: TaskExpectation) -> None:
    def answers(name: Column) -> object:
        cells = replace(table[name], texts=table[name].texts.fill_null(""))
        parsed = expected.parser.answers(cells, table.lines, trial := Findings(""))
        if trial.refused:
            return name
        task = expected.task
        return task.to_python(parsed if expected.for_labels else task.taken(parsed)).tolist()

    for other in names[1:]:
        is_copy = table[other].parsed is None and table[other].texts.equals(table[names[0]].texts)
        if not is_copy and answers(other) != answers(names[0]):
            raise equally_fit([names[0], other], expected.noun)


def _holds_scores(table: Table, name: Column, expected: TaskExpectation) -> bool:
    """Tell whether a task with classes has fractions here, alone or in lists."""
    cells = [cell.strip("[] ").partition(", ")[0].partition(",")[0] for cell in table[name].sample]
    cells = table[name].sample if None not in map(parse_number, table[name].sample) else cells
    numbers = [parse_number(cell) for cell in cells if cell]
    is_fractional = None not in numbers and any(each and each % 1 for each in numbers)
    return bool(expected.parser.vocabulary and is_fractional) and not all(
        map(expected.is_valid, table[name].sample)
    )


def _require_a_confidence(
    table: Table, classes: Column, scores: Column, expected: TaskExpectation
) -> None:
    """Refuse scores that could be the predictions, beside classes that could be the gold."""
    numbers, count = numbers_in(table[scores])[0], len(expected.parser.vocabulary)
    is_confidence = ((numbers > 0.99 / count) & (numbers < 1.000001)).all()
    is_measurement = (numbers >= 0).all() and numbers.max() > 1 and not names_a_models_work(scores)
    may_be_gold = column_key(classes) in expected.label_keys or names_gold(classes)
    if is_confidence or (is_measurement and not may_be_gold):
        return
    if count == 2 and ((numbers >= 0) & (numbers <= 1)).all():
        picks = set(zip(table[classes].strings(), (numbers >= 0.5).tolist(), strict=True))
        if len(picks) == len(dict(picks)) == len({pick for _, pick in picks}) == 2:
            return  # The scores pick the same classes.
    message = (
        f"Both {column_label(classes)} and the probabilities or logits in {column_label(scores)} "
        "could be the predictions. Write the predicted class in a column named prediction."
    )
    raise Unreadable("ambiguous_column", message)


def _no_answers(table: Table, expected: TaskExpectation, has_scores: bool) -> Unreadable:
    found = f"It has {listed(map(column_label, table.names))}" if table.names else "It names none"
    code, message = "missing_column", f"No column is named prediction, pred or label. {found}."
    if expected.for_labels:
        advice = "Name their column label, or set the task's label_column"
        code, message = "no_labels", f"The file has no labels. {advice}. {found}."
    elif has_scores:
        message = _SCORES
    if table.last_line:
        return Unreadable(code, message)
    return Unreadable(code, f"{message} {expected.good_line}", table.lines[0])


def _without_number_header(table: Table, expected: TaskExpectation) -> Table:
    """Drop pandas' header 0, 1 and so on, where it cannot be a row."""
    first = [column[0].strip() for column in table.columns]
    is_numbered = len(table) > 1 and first == list(map(str, range(len(first))))
    if table.has_header or table.is_own_layout or not is_numbered:
        return table
    rest = table.take(np.arange(1, len(table)))
    is_header = not any(map(expected.is_valid, first[1:] or first))
    if len(first) == 1 and "0" in rest.columns[0].sample:  # which is then an answer, if a wrong one
        return table
    if len(first) > 1 and IdColumns(rest, expected).holds_ids(1):
        are_numbers = any(map(str.isdigit, rest[1].sample))
        is_header |= bool(rest[1].among("0").any()) or not (
            are_numbers and expected.could_be_id("0")
        )
    return replace(rest, header_line=int(table.lines[0])) if is_header else table
