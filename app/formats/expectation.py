"""What the reader knows of a file before it opens it."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..scoring.spec import TaskSpec
from ..text import clean
from .cells import column_key, is_one_word
from .findings import Unreadable
from .values import Values, values_of

# Each in order of preference, as column_key gives them.
_IDS = ("idxanswer", "answerid", "idxquery", "idx", "id", "index")
PREDICTION_KEYS = ("prediction", "pred", "predictions", "preds", "predicted", "predictedlabel")
_LABELS = ("goldlabel", "label", "labels")


@dataclass(frozen=True)
class Expectation:
    task: TaskSpec
    values: Values
    for_labels: bool
    could_be_id: Callable[[Any], bool]
    max_rows: int = sys.maxsize
    max_row_bytes: int = sys.maxsize
    max_json_depth: int = 200

    @cached_property
    def id_keys(self) -> tuple[str, ...]:
        keys = _IDS if self.task.kind == "multi_answer" else _IDS[2:]
        ignored = set(map(column_key, self.task.download.ignore_columns if self.for_labels else ()))
        return tuple(key for key in keys if key not in ignored)

    @cached_property
    def value_keys(self) -> tuple[str, ...]:
        answers = ("answers", "answer") if self.task.kind == "text" else ()
        if not self.for_labels:
            return (*PREDICTION_KEYS, *_LABELS[1:], *answers[1:])
        download = self.task.download
        own = [column_key(download.label_column)] if isinstance(download.label_column, str) else []
        ignored = set(map(column_key, download.ignore_columns))
        keys = (*own, *_LABELS, *answers, *PREDICTION_KEYS)
        return tuple(key for key in keys if key not in ignored)

    @cached_property
    def header_keys(self) -> frozenset[str]:
        """Names that mark a line as the header."""
        texts = (column_key(name) for name in self.task.text_columns if isinstance(name, str))
        return frozenset([*_IDS[2:], *self.id_keys, *self.value_keys, *PREDICTION_KEYS, *texts])

    @property
    def noun(self) -> str:
        return "label" if self.for_labels else "prediction"

    @cached_property
    def good_line(self) -> str:
        task = self.task
        value = task.classes[0] if task.has_classes else task.range[1] if task.range else "text"
        record: dict[str, Any] = {"idx": 0, "label": value}
        if task.ids == "position":
            del record["idx"]
        if task.kind == "multi_answer":
            record = {"idx": 0, "passage": {"questions": [{"idx": 0, "answers": [record]}]}}
        return f"A good line for {task.name} is {clean(json.dumps(record, ensure_ascii=False))}"

    def too_many_rows(self, line: int) -> Unreadable:
        message = (
            f"The file has far more rows than {self.task.name} has ids, so the rest was not "
            "read. Write one row for each id."
        )
        return Unreadable("unknown_ids", message, line)


def expect_labels(task: TaskSpec, label_order: str | None = None) -> Expectation:
    values = values_of(task, label_order, for_labels=True)
    return Expectation(task, values, True, is_one_word)
