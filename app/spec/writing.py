"""Predictions to a zip in the formats of the official servers."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.rows import Answers, Rows
from ..kinds.as_json import as_json
from ..kinds.contract import ONE_ROW, Task
from .benchmark import BenchmarkSpec

_NEEDS_QUOTES = re.compile(r'["\t\n\r]|^[\s,;]*$')
_LONE_HEADERS = ("prediction", "pred", "label", "predicted_label")


def write_submission(
    spec: BenchmarkSpec,
    rows: Mapping[str, Rows],
    predictions: Mapping[str, Answers],
    comment: bytes = b"",
) -> bytes:
    """Return the predictions as a zip, dropped rows too. The same ones give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = comment
        for task in spec.tasks:
            if task.name in predictions:
                info = zipfile.ZipInfo(task.file_name)
                info.create_system, info.external_attr = 3, 0o100644 << 16
                text = _task_file(task, rows[task.name], predictions[task.name])
                archive.writestr(info, text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def sample_zip(spec: BenchmarkSpec, rows: Mapping[str, Rows]) -> bytes:
    """Return a valid submission that gives the same answer to every row of each open task."""
    tasks = (each for each in spec.tasks if each.name in rows and each.has_rows)
    predictions = {task.name: task.sample(rows[task.name]) for task in tasks}
    return write_submission(spec, rows, predictions)


def first_lines(task: Task, rows: Rows | None = None, *, nested: bool = False) -> str:
    """Return how a file for this task starts: flat, or as JSON in its kind's own layout."""
    group = ONE_ROW.ids if task.conventions.group_names else None
    rows = rows.take(np.flatnonzero(rows.required)[:1]) if rows else Rows(ONE_ROW.ids, group, group)
    if not nested:
        rows = replace(rows, questions=None, passages=None)
    shown = task.model_copy(update={"format": "jsonl"}) if nested else task
    return _task_file(shown, rows, task.sample(rows)).rstrip("\n")


def _task_file(task: Task, rows: Rows, predictions: Answers) -> str:
    write = _table if task.format == "tsv" else _json_lines
    return "\n".join(write(task, rows, as_json(task, predictions))) + "\n"


def _id_name(rows: Rows, usual: str) -> str:
    """Name the id column. Under the usual name, guessed ids could be taken for row numbers."""
    return usual if rows.row_numbers is None else rows.id_name or usual


def _table(task: Task, rows: Rows, values: list[Any]) -> Iterator[str]:
    if task.ids == "position":
        # A class of the header's name would read as a row.
        choices = {name.casefold() for name in task.describe().choices}
        yield next((name for name in _LONE_HEADERS if name not in choices), "preds")
        yield from (_cell(value, is_alone=True) for value in values)
    else:
        yield f"{_cell(_id_name(rows, 'index'))}\tprediction"
        yield from map("{}\t{}".format, _cells(rows.ids.tolist()), _cells(values))


def _cells(values: list[Any]) -> Iterable[Any]:
    return values if set(map(type, values)) <= {int, float} else map(_cell, values)


def _cell(value: Any, is_alone: bool = False) -> str:
    if type(value) in (int, float):
        return repr(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if _NEEDS_QUOTES.search(text) or (is_alone and re.search("[,;]", text)):
        return '"' + text.replace('"', '""') + '"'
    return text


def _json_lines(task: Task, rows: Rows, values: list[Any]) -> Iterator[str]:
    records: list[dict[str, Any]] = [{"label": value} for value in values]
    if task.ids == "column":
        name, pairs = _id_name(rows, "idx"), zip(rows.ids.tolist(), values, strict=True)
        records = [{name: id_, "label": value} for id_, value in pairs]
    return map(json.JSONEncoder(ensure_ascii=False).encode, _nested(rows, records))


def _nested(rows: Rows, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return answers to questions on passages as MultiRC nests them, and other rows as they are."""
    if rows.passages is None or rows.questions is None:
        return records
    tree: dict[Any, dict[Any, list[Any]]] = {}
    places = zip(rows.passages.tolist(), rows.questions.tolist(), records, strict=True)
    for passage, question, answer in places:
        tree.setdefault(passage, {}).setdefault(question, []).append(answer)
    return [
        {"idx": idx, "passage": {"questions": [{"idx": q, "answers": own[q]} for q in own]}}
        for idx, own in tree.items()
    ]
