"""JSON values, in whichever shape a tool wrote them, to a table."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.cells import ABSENT, Cells, cell_text
from ...core.findings import Findings, Unreadable
from ...core.table import Table, equally_fit
from ...core.text import column_key, quoted
from ...kinds.column_names import PREDICTION_KEYS, names_a_models_work, names_ids
from ...kinds.nested_json import Misshapen, Record
from ..expectation import Expectation
from .harness import harness_rows, is_harness_sample
from .inspect_logs import is_inspect_log, json_log_rows
from .json_text import Records

IN_ID_ORDER = "answers_in_id_order"
_BARE_VALUE = "label"
_MOST_KEYS = 200


def records_table(blocks: Iterable[Records], expected: Expectation, findings: Findings) -> Table:
    blocks = (block for block in blocks if block[1])
    first = next(blocks, ([], []))
    blocks = chain([first], blocks)
    if first[1] and is_harness_sample(first[1][0]):
        blocks = iter([harness_rows(blocks, expected)])
    has_objects = any(isinstance(record, dict) for record in first[1])
    parts: list[tuple[int, dict[str, Cells]]] = []
    lines: list[int] = []
    count = 0
    for numbers, records in blocks:
        count += len(records)
        if has_objects:
            numbers, rows = _flat(numbers, records, expected, findings)
            parts.append((len(rows), _columns(rows, expected)))
        else:
            parts.append((len(records), {_BARE_VALUE: _cells(records, expected)}))
        lines += numbers
        if max(count, len(lines)) > expected.max_records:
            raise expected.too_many_rows(lines[-1] if lines else None)
    names = _first_keys(dict.fromkeys(name for _, columns in parts for name in columns), expected)
    columns = [
        Cells.joined([own[name] if name in own else Cells.absent(size) for size, own in parts])
        for name in names
    ]
    return Table(list(Cells.of(names).strings()), columns, np.array(lines, np.intp))


def _flat(
    numbers: Sequence[int], records: list[Any], expected: Expectation, findings: Findings
) -> tuple[Sequence[int], list[Record]]:
    lines: list[int] = []
    rows: list[Record] = []
    for line, record in zip(numbers, records, strict=True):
        try:
            if not isinstance(record, dict):
                raise Misshapen
            own = expected.flatten(record)
        except Misshapen:
            message = f"{quoted(cell_text(record))} has the wrong shape. {expected.good_line}"
            findings.problems.add("bad_json", line, message)
            continue
        rows += [record] if own is None else own
        lines += [line] * (len(rows) - len(lines))
    return lines, rows


def _columns(rows: list[Record], expected: Expectation) -> dict[str, Cells]:
    """Return the rows' columns, without rare keys that nobody asks for."""
    keys = [
        key
        for key, uses in Counter(chain.from_iterable(rows)).items()
        if 4 * uses >= len(rows)
        or column_key(key) in expected.wanted_keys
        or expected.heads_answers(key)
    ]
    return {
        key: _cells(list(map(dict.get, rows, repeat(key), repeat(ABSENT))), expected)
        for key in _first_keys(keys, expected)
    }


def _first_keys(keys: Iterable[str], expected: Expectation) -> list[str]:
    return [key for at, key in enumerate(keys) if at < _MOST_KEYS or expected.heads_answers(key)]


def _cells(values: list[Any], expected: Expectation) -> Cells:
    if not expected.keeps_json:
        return Cells.of(values)
    texts = [json.dumps(None if each is ABSENT else each, default=str) for each in values]
    return replace(Cells.of(values), parsed=pa.array(texts, pa.string()))


def table_in_memory(records: list[Any], expected: Expectation, findings: Findings) -> Table:
    """Return the table of a caller's own rows. Bare answers follow the ids, ascending."""
    table = records_table([(range(1, len(records) + 1), records)], expected, findings)
    return replace(table, is_one_object=True, is_in_id_order=len(table.names) == 1)


def object_table(whole: Record, expected: Expectation, findings: Findings) -> Table:
    """Return the table of a file that is one object. Each row counts as line 1."""
    if is_inspect_log(whole):
        return records_table([json_log_rows(whole, expected)], expected, findings)
    if (
        len(whole) > expected.max_records
        or len(rows := _rows_in(whole, expected)) > expected.max_records
    ):
        raise expected.too_many_rows()
    table = records_table([([1] * len(rows), rows)], expected, findings)
    return replace(table, is_one_object=True, is_in_id_order=list(whole) == [IN_ID_ORDER])


def _rows_in(whole: Record, expected: Expectation) -> list[Any]:
    with suppress(Misshapen):
        if expected.flatten(whole) is None and not is_harness_sample(whole):
            return _unwrapped_rows(whole, expected)
    return [whole]


def _unwrapped_rows(whole: Record, expected: Expectation) -> list[Any]:
    nested = {key: value for key, value in whole.items() if isinstance(value, list | dict)}
    named = [key for key in nested if column_key(key) in PREDICTION_KEYS]
    if isinstance(data := whole.get("data"), list) and not named:  # SQuAD's, and pandas' layouts
        columns, index = whole.get("columns"), whole.get("index")
        if columns is None and isinstance(index, list):  # a series
            columns, data = [_BARE_VALUE], [[each] for each in data]
        if not isinstance(columns, list) or not set(map(type, data)) <= {list}:
            return data
        rows = [dict(zip(map(str, columns), row, strict=False)) for row in data]
        ids = index if isinstance(index, list) and len(index) == len(rows) else range(len(rows))
        return [{"": id_} | row for id_, row in zip(ids, rows, strict=True)]
    if len(whole) > _MOST_KEYS or all(re.search(r"\d", key) for key in whole):
        return _by_id(whole, expected)
    headers = [
        key
        for key in whole
        if column_key(key) in expected.header_keys or names_a_models_work(key) or names_ids(key)
    ]
    has_rows = not {"predictions", "preds"}.isdisjoint(nested)
    if not has_rows and any(
        k not in nested and column_key(k) in expected.header_keys for k in headers
    ):
        return [whole]
    holders = [key for key in headers if key in nested]
    if len({(type(nested[key]), len(nested[key])) for key in holders}) > 1:
        raise Unreadable("bad_json", f"The columns differ in length. {expected.good_line}")
    lists_of_rows = [k for k, v in nested.items() if type(v) is list and v and type(v[0]) is dict]
    # Unlike an id, or a configuration's id2label, the key of the rows has no digit.
    is_alone = len(nested) == 1 and not re.search(r"\d", min(nested))
    if not holders and not is_alone and len(lists_of_rows) != 1:
        return _by_id(whole, expected)
    inner = nested[(holders or lists_of_rows or list(nested))[0]]
    alike = {k: v for k, v in nested.items() if type(v) is type(inner) and len(v) == len(inner)}
    rivals = [key for key in nested if key not in alike and len(nested[key]) == len(inner) > 1]
    if rivals and not alike.keys() & named:
        raise equally_fit([next(iter(alike)), rivals[0]], expected.noun)
    if holders and len(alike) > 1:
        return _transposed(alike)
    return inner if isinstance(inner, list) else _by_id(inner, expected)


def _transposed(columns: Record) -> list[Record]:
    """Turn columns into rows. They are lists, or pandas' objects from the index to the value."""
    first = next(iter(columns.values()))
    if isinstance(first, list):
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [
        {"": at} | {name: own[at] for name, own in columns.items() if at in own} for at in first
    ]


def _by_id(answers: Record, expected: Expectation) -> list[Record]:
    """Return a row for each key. Its object may hold an id too, as in pandas' orient="index"."""
    are_rows = all(isinstance(each, dict) for each in answers.values())
    if are_rows and expected.parser and expected.parser.takes_objects:
        keys = {column_key(key) for each in islice(answers.values(), 50) for key in each}
        are_rows = not keys.isdisjoint(expected.header_keys)
    if not are_rows:
        return [{"id": id_, _BARE_VALUE: each} for id_, each in answers.items()]
    name = "" if any(names_ids(key) for key in next(iter(answers.values()), ())) else "id"
    return [{name: id_} | each for id_, each in answers.items()]
