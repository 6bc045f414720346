"""Which column holds the ids and which the values, judged from a file's first rows."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..scoring.spec import Column
from ..text import listed, quoted
from .batches import SAMPLE_ROWS, Batch, ObjectBatch
from .cells import cell_texts, column_key
from .expectation import PREDICTION_KEYS, Expectation
from .findings import Findings, Unreadable
from .numbers import parse_integer

QUESTION_KEYS = ("idxquestion", "questionid", "questionidx", "question")
PASSAGE_KEYS = ("idxparagraph", "passageid", "paragraphid")
_UNNAMED = ("", "unnamed:0")
_MOST_UNNAMED_COLUMNS = 40


class Columns(NamedTuple):
    id: Column | None
    value: Column
    id_is_assumed: bool = False
    value_is_named: bool = False


class NoValues(Unreadable):
    def __init__(self, batch: Batch, expected: Expectation) -> None:
        has_names = isinstance(batch.names[0], str) if batch.names else False
        found = f"It has {listed(map(quoted, batch.names))}" if has_names else "It names none"
        if expected.for_labels:
            code = "no_labels"
            message = f"The file has no labels. Name their column label. {found}."
        else:
            code = "missing_column"
            message = f"No column is named prediction, pred or label. {found}."
        if isinstance(batch, ObjectBatch):
            message = f"{message} {expected.good_line}"
        super().__init__(code, message, batch.lines[0] if isinstance(batch, ObjectBatch) else None)


def choose_columns(batch: Batch, expected: Expectation, findings: Findings) -> Columns:
    if not batch.names:
        raise NoValues(batch, expected)
    is_headed = isinstance(batch.names[0], str)
    columns = _by_name(batch, expected, findings) if is_headed else _by_content(batch, expected)
    if columns.id is not None and expected.task.ids == "position":
        message = f"{expected.task.name} goes by the order of the rows, so the ids are ignored."
        findings.warnings.add("ids_ignored", None, message)
        return columns._replace(id=None, id_is_assumed=False)
    return columns


def complete_rows(
    batch: Batch, columns: Columns, expected: Expectation, findings: Findings
) -> Batch:
    """Without the JSON objects that lack the id or the value, which are reported."""
    if not isinstance(batch, ObjectBatch):
        return batch
    needed = [str(name) for name in (columns.id, columns.value) if name is not None]
    if all(map(batch.all_have, needed)):
        return batch
    lines, rows = [], []
    for line, row in zip(batch.lines, batch.rows, strict=True):
        if lacking := [name for name in needed if name not in row]:
            message = f"This object has no {quoted(lacking[0])}. {expected.good_line}"
            findings.problems.add("bad_json", line, message)
        else:
            lines.append(line)
            rows.append(row)
    return ObjectBatch(lines, rows)


def _by_name(batch: Batch, expected: Expectation, findings: Findings) -> Columns:
    by_key: dict[str, list[Column]] = {}
    for name in batch.names:
        by_key.setdefault(column_key(name), []).append(name)

    def named(keys: Sequence[str]) -> Iterator[Column]:
        for key in keys:
            if len(by_key.get(key, ())) > 1:
                message = f"Two columns are named {quoted(by_key[key][0])}. Keep one of them."
                raise Unreadable("ambiguous_column", message)
            yield from by_key.get(key, ())

    id_column = _best_id(list(named(expected.id_keys)), batch, expected)
    value = next(named(expected.value_keys), None)
    is_named = value is not None
    if value is None:
        taken = {*expected.id_keys, *_UNNAMED, *QUESTION_KEYS, *PASSAGE_KEYS, "usage"}
        taken |= set(map(column_key, (*expected.task.tags, *expected.task.download.ignore_columns)))
        others = [name for name in batch.names if column_key(name) not in taken]
        if len(others) == 2 and id_column is None and _is_named_like_an_id(others[0]):
            others = others[1:]
        value = _unnamed_value(others, batch, expected)
    if expected.for_labels:
        is_assumed = not is_named or column_key(value) in PREDICTION_KEYS
    else:
        is_assumed = not is_named and len(batch.names) > 1
    if is_assumed:
        message = f"The column {quoted(value)} was taken for the {expected.noun}s."
        findings.warnings.add("column_assumed", None, message)
    if id_column is None and not expected.for_labels and expected.task.ids == "column":
        likely = [name for name in batch.names[:_MOST_UNNAMED_COLUMNS] if name != value]
        likely = [name for name in likely if _is_named_like_an_id(name)]
        assumed = _best_id([n for n in likely if _holds_ids(n, batch, expected)], batch, expected)
        return Columns(assumed, value, assumed is not None, is_named)
    return Columns(id_column, value, value_is_named=is_named)


def _is_named_like_an_id(name: Column) -> bool:
    key = column_key(name)
    return key in _UNNAMED or key.endswith(("id", "ids", "idx", "index"))


def _unnamed_value(others: list[Column], batch: Batch, expected: Expectation) -> Column:
    """A column of any name holds the values only when no other could."""
    own = [name for name in others if column_key(name) == column_key(expected.task.name)]
    if len(own or others) == 1:
        name = (own or others)[0]
        if expected.task.kind == "text":
            if own or len(batch.names) == 1:
                return name
        elif holds_values(name, batch, expected):
            return name
    raise NoValues(batch, expected)


def _best_id(names: list[Column], batch: Batch, expected: Expectation) -> Column | None:
    """Of several, the one that holds this task's ids and does not merely count the rows."""
    if len(names) < 2 or column_key(names[0]) not in ("idx", "id", *_UNNAMED):
        return names[0] if names else None
    names = [name for name in names if _holds_ids(name, batch, expected)] or names[:1]
    telling = [name for name in names if not _counts_rows(name, batch)] or names[:1]
    if len({tuple(_sample(name, batch)) for name in telling}) > 1 and not expected.for_labels:
        message = f"Both {listed(map(quoted, telling[:2]))} could be the ids. Keep one of them."
        raise Unreadable("ambiguous_column", message)
    return telling[0]


def _by_content(batch: Batch, expected: Expectation) -> Columns:
    names = batch.names[:_MOST_UNNAMED_COLUMNS]
    if len(names) == 1:
        return Columns(None, 1)
    declared = expected.task.download.label_column
    has_ids_first = _holds_ids(1, batch, expected)
    if expected.for_labels and isinstance(declared, int) and len(names) >= max(declared, 3):
        return Columns(1 if has_ids_first and declared > 1 else None, declared)
    if len(names) == 2:
        is_valid = expected.values.is_valid
        could_swap = all(map(is_valid, _sample(1, batch))) and _holds_ids(2, batch, expected)
        ids_are_plain = has_ids_first and all(map(is_valid, _sample(2, batch)))
        if expected.for_labels and ids_are_plain and could_swap:
            ids_are_plain = _are_integers(1, batch) or not _are_integers(2, batch)
        if could_swap and not ids_are_plain:
            return Columns(2, 1)
        is_prose = expected.for_labels and not any(map(expected.could_be_id, _sample(1, batch)))
        return Columns(None if is_prose else 1, 2)
    ids = [name for name in names if _holds_ids(name, batch, expected)]
    ids = [name for name in ids if _are_integers(name, batch)] or ids
    values = [name for name in names if name not in ids and holds_values(name, batch, expected)]
    if len(values) > 1:
        values = [n for n in values if all(map(expected.values.is_valid, _sample(n, batch)))]
    if len(values) != 1 or len({tuple(_sample(name, batch)) for name in ids}) != 1:
        message = (
            "Without a header it is unclear which column is which. Add a first line that "
            f"names the columns, with index and {expected.noun} among them."
        )
        raise Unreadable("ambiguous_column", message, batch.lines[0])
    return Columns(ids[0], values[0])


def holds_values(name: Column, batch: Batch, expected: Expectation) -> bool:
    cells = _sample(name, batch)[:20]
    return 2 * sum(map(expected.values.is_plausible, cells)) > len(cells)


def _sample(name: Column, batch: Batch) -> list[Any]:
    return [text.strip() for text in cell_texts(batch.column(name, SAMPLE_ROWS))]


def _holds_ids(name: Column, batch: Batch, expected: Expectation) -> bool:
    cells = _sample(name, batch)
    return len(set(cells)) == len(cells) and all(map(expected.could_be_id, cells))


def _are_integers(name: Column, batch: Batch) -> bool:
    return None not in map(parse_integer, _sample(name, batch))


def _counts_rows(name: Column, batch: Batch) -> bool:
    numbers = list(map(parse_integer, _sample(name, batch)))
    return any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))
