"""Predictions to a zip in the formats of the official servers."""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..scoring.rows import Answers, Rows
from ..scoring.spec import BenchmarkSpec, TaskSpec
from ..text import clean
from .values import values_of

_NEEDS_QUOTES = re.compile(r'"|^[\s,;]*$')
_LONE_HEADERS = ("prediction", "pred", "label")  # a class of the same name would read as a row
_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,8}")


def write_submission(
    spec: BenchmarkSpec, rows: Mapping[str, Rows], predictions: Mapping[str, Answers]
) -> bytes:
    """The same predictions always give the same bytes. Dropped rows are written too."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for task in spec.tasks:
            if task.name in predictions:
                values = _values(task, predictions[task.name])
                write = _table if task.format == "tsv" else _json_lines
                text = "".join(f"{line}\n" for line in write(task, rows[task.name], values))
                info = zipfile.ZipInfo(task.file_name)
                info.create_system, info.external_attr = 3, 0o100644 << 16
                archive.writestr(info, text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def sample_zip(spec: BenchmarkSpec, rows: Mapping[str, Rows]) -> bytes:
    """A valid submission that gives the same answer to every row of each open task."""
    predictions = {}
    for task in spec.tasks:
        if task.name in rows:
            values = values_of(task, None, for_labels=False)
            constant = "answer" if task.kind == "text" else values.placeholder
            predictions[task.name] = np.full(len(rows[task.name].ids), constant, values.dtype)
    return write_submission(spec, rows, predictions)


def _values(task: TaskSpec, answers: Answers) -> list[Any]:
    if task.has_classes:
        names = [int(n) if _PLAIN_INTEGER.fullmatch(n) else clean(n) for n in task.classes]
        return [names[index] for index in answers.tolist()]
    return list(map(clean, answers) if task.kind == "text" else answers.tolist())


def _table(task: TaskSpec, rows: Rows, values: list[Any]) -> Iterator[str]:
    if task.ids == "position":
        classes = {name.casefold() for name in task.classes}
        yield next((name for name in _LONE_HEADERS if name not in classes), "predicted_label")
        yield from (_cell(value, is_alone=True) for value in values)
    else:
        yield "index\tprediction"
        for id_, value in zip(rows.ids.tolist(), values, strict=True):
            yield f"{_cell(id_)}\t{_cell(value)}"


def _cell(value: Any, is_alone: bool = False) -> str:
    if not isinstance(value, str):
        return repr(value)
    if _NEEDS_QUOTES.search(value) or (is_alone and re.search("[,;]", value)):
        return '"' + value.replace('"', '""') + '"'
    return value


def _json_lines(task: TaskSpec, rows: Rows, values: list[Any]) -> Iterator[str]:
    records: list[dict[str, Any]] = [{"label": value} for value in values]
    if task.ids == "column":
        pairs = zip(rows.ids.tolist(), values, strict=True)
        records = [{"idx": id_, "label": value} for id_, value in pairs]
    if rows.passages is not None and rows.questions is not None:
        records = _nested(rows.passages.tolist(), rows.questions.tolist(), records)
    return map(json.JSONEncoder(ensure_ascii=False).encode, records)


def _nested(
    passages: list[Any], questions: list[Any], answers: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    tree: dict[Any, dict[Any, list[dict[str, Any]]]] = {}
    for passage, question, answer in zip(passages, questions, answers, strict=True):
        tree.setdefault(passage, {}).setdefault(question, []).append(answer)
    return [
        {
            "idx": passage,
            "passage": {"questions": [{"idx": idx, "answers": own} for idx, own in asked.items()]},
        }
        for passage, asked in tree.items()
    ]
