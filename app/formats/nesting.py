"""Nested records made flat: one object for each row that is scored."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from operator import contains
from typing import Any

from ..text import quoted
from .batches import Batch, ObjectBatch, TableBatch
from .cells import cell_text
from .expectation import Expectation
from .findings import Findings

BARE_VALUE = "label"
_MOST_ID_PARTS = 10
_PRINTED_PART = re.compile(r"""["'](\w{1,20})["']: ?(-?\d{1,19})""")


class _Misshapen(Exception):
    pass


def flattened(
    lines: Sequence[int], records: list[Any], expected: Expectation, findings: Findings
) -> ObjectBatch:
    are_objects = set(map(type, records)) == {dict} and expected.task.kind != "multi_answer"
    if are_objects and not any(map(contains, records, repeat("qas"))):
        return ObjectBatch(lines, records)
    flat_lines: list[int] = []
    flat: list[dict[str, Any]] = []
    for line, record in zip(lines, records, strict=True):
        try:
            rows = _rows_of(record, expected)
        except _Misshapen:
            message = f"{quoted(cell_text(record))} has the wrong shape. {expected.good_line}"
            findings.problems.add("bad_json", line, message)
            continue
        flat += rows
        flat_lines += [line] * len(rows)
    return ObjectBatch(flat_lines, flat)


def _rows_of(record: Any, expected: Expectation) -> list[dict[str, Any]]:
    if isinstance(record, list) and not (expected.for_labels and expected.task.kind == "text"):
        raise _Misshapen
    if not isinstance(record, dict):
        return [{BARE_VALUE: record}]
    if expected.task.kind == "multi_answer":
        passage = record.get("passage")
        holder = passage if isinstance(passage, dict) else record
        if "questions" in holder and expected.for_labels:
            return list(_placed_answers(record, holder["questions"]))
        if "questions" in holder:
            lists = [question.get("answers") for question in _objects(holder["questions"])]
            if not set(map(type, lists)) <= {list}:
                raise _Misshapen
            return _objects(list(chain.from_iterable(filter(None, lists))))
    elif "qas" in record:
        return _inheriting(record, _objects(record["qas"]))
    return [record]


def _placed_answers(passage: dict[str, Any], questions: Any) -> Iterator[dict[str, Any]]:
    for question in _inheriting(passage, _objects(questions)):
        place = {"idx.paragraph": _id_of(passage), "idx.question": _id_of(question)}
        for answer in _inheriting(question, _objects(question.get("answers"))):
            answer.update(place)
            yield answer


def _id_of(record: dict[str, Any]) -> Any:
    return record.get("idx", record.get("id", record.get("index")))


def _objects(items: Any) -> list[dict[str, Any]]:
    if not isinstance(items, list) or not set(map(type, items)) <= {dict}:
        raise _Misshapen
    return items


def _inheriting(parent: dict[str, Any], children: list[dict[str, Any]]) -> list[dict[str, Any]]:
    for key in ("usage", "Usage"):
        if key in parent:
            for child in children:
                child.setdefault(key, parent[key])
    return children


def id_parts(batch: Batch) -> list[str]:
    """The parts of Hugging Face's idx = {paragraph, question, answer}, from the first row."""
    if "idx" not in (batch.rows[0] if isinstance(batch, ObjectBatch) else batch.names):
        return []
    first = batch.column("idx", 1)[0]
    if isinstance(batch, ObjectBatch):
        return list(first)[:_MOST_ID_PARTS] if isinstance(first, dict) else []
    return list(_printed_parts(first)) if first.lstrip().startswith("{") else []


def with_id_parts(batch: Batch, parts: list[str]) -> Batch:
    """Adds the columns idx.answer and so on."""
    if isinstance(batch, ObjectBatch):
        for row in batch.rows:
            if isinstance(row.get("idx"), dict):
                whole = row.pop("idx")
                row.update({f"idx.{part}": whole[part] for part in parts if part in whole})
        return ObjectBatch(batch.lines, batch.rows)
    rows = [
        row + [values.get(part, "") for part in parts]
        for row, values in zip(batch.rows, map(_printed_parts, batch.column("idx")), strict=True)
    ]
    names = [*batch.names, *(f"idx.{part}" for part in parts)]
    return TableBatch(batch.lines, rows, names, batch.header_line)


def _printed_parts(cell: str) -> dict[str, str]:
    return dict(_PRINTED_PART.findall(cell[:200]))
