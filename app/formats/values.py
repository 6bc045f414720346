"""From cells to a task's answers: classes, numbers or text."""

import ast
import json
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..scoring.rows import Answers
from ..scoring.spec import TaskSpec
from ..text import clean, clean_all, quoted
from .cells import cell_text, cell_texts
from .classes import Classes
from .findings import Findings
from .numbers import parse_number, with_thousands

_STRING = r"""(?:"(?:[^"\\]|\\["'\\nrtxuU])*+"|'(?:[^'\\]|\\["'\\nrtxuU])*+')"""
_PRINTED_LIST = re.compile(rf"\[\s*+(?:{_STRING}[\s,]*+)*+\]")


class Numbers:
    dtype: Any = np.float64

    def __init__(self, low: float, high: float, *, for_labels: bool) -> None:
        self.placeholder = self._low = low
        self._high = high
        self._margin = 0 if for_labels else high - low
        self._range = f"{low:g} to {high:g}"

    def is_valid(self, cell: Any) -> bool:
        number = parse_number(cell_text(cell))
        return number is not None and self._is_tolerated(number)

    def is_plausible(self, cell: Any) -> bool:
        text = cell_text(cell)
        return parse_number(text) is not None or text.strip(" +-").lower() in ("nan", "inf")

    def convert(self, cells: list[Any], lines: Sequence[int], findings: Findings) -> Answers:
        texts = cell_texts(cells)
        numbers = list(map(parse_number, texts))
        for text, number, line in zip(texts, numbers, lines, strict=True):
            if number is None or "," in text or not self._low <= number <= self._high:
                self._check(text, number, line, findings)
        return np.array(numbers, np.float64)

    def _is_tolerated(self, number: float) -> bool:
        return self._low - self._margin <= number <= self._high + self._margin

    def _check(self, text: str, number: float | None, line: int, findings: Findings) -> None:
        grouped = with_thousands(text)
        found = quoted(text) if text.strip() else "An empty value"
        advice = f"Write a number from {self._range}."
        if number is None or not math.isfinite(number):
            findings.problems.add("not_a_number", line, f"{found} is not a number. {advice}")
        elif grouped is not None and self._is_tolerated(grouped):
            message = f"{found} could be {number:g} or {grouped}. Write it without a comma."
            findings.problems.add("not_a_number", line, message)
        elif not self._is_tolerated(number):
            hidden = " -1 marks a hidden label." if number == -1 else ""
            message = f"{found} is outside the task's range. {advice}{hidden}"
            findings.problems.add("out_of_range", line, message)
        elif not self._low <= number <= self._high:
            message = f"{found} is outside the range {self._range}. It is scored as it is."
            findings.warnings.add("out_of_range", line, message)


class Texts:
    placeholder = ""
    dtype: Any = object

    def __init__(self, *, for_labels: bool) -> None:
        self._for_labels = for_labels

    def is_valid(self, cell: Any) -> bool:
        return bool(accepted_answers(cell)) if self._for_labels else True

    def is_plausible(self, cell: Any) -> bool:
        return True

    def convert(self, cells: list[Any], lines: Sequence[int], findings: Findings) -> Answers:
        if self._for_labels:
            labels = list(map(accepted_answers, cells))
            for line in (line for line, label in zip(lines, labels, strict=True) if not label):
                message = "This row has no answer. Give a string or a list of strings."
                findings.problems.add("unknown_label", line, message)
            return np.fromiter(labels, object, len(labels))
        if not {list, dict}.isdisjoint(map(type, cells)):
            for line, cell in zip(lines, cells, strict=True):
                if isinstance(cell, list | dict):
                    message = "The prediction is a list or an object. Give one string."
                    findings.problems.add("unknown_label", line, message)
        return np.fromiter(clean_all(cell_texts(cells)), object, len(cells))


Values = Classes | Numbers | Texts


def values_of(task: TaskSpec, label_order: str | None, *, for_labels: bool) -> Values:
    if task.range:
        return Numbers(*task.range, for_labels=for_labels)
    return Classes(task, label_order) if task.has_classes else Texts(for_labels=for_labels)


def accepted_answers(cell: Any) -> tuple[str, ...]:
    """A text label: a string, or a list of strings or of {"text": …}."""
    if isinstance(cell, dict):
        cell = cell.get("text")
    elif isinstance(cell, str) and cell.lstrip().startswith("["):
        cell = _list_in_a_cell(cell.strip())
    items = cell if isinstance(cell, list) else [cell]
    items = [item.get("text") if isinstance(item, dict) else item for item in items]
    if any(isinstance(item, list | dict) for item in items):
        return ()
    return tuple(dict.fromkeys(filter(None, (clean(cell_text(item)) for item in items))))


def _list_in_a_cell(text: str) -> list[str] | str:
    """A list as JSON, Python or NumPy prints it into a table. Anything else is plain text."""
    if not _PRINTED_LIST.fullmatch(text):
        return text
    try:
        return list(json.loads(text))
    except ValueError:
        try:
            return [ast.literal_eval(item) for item in re.findall(_STRING, text)]
        except (SyntaxError, ValueError):
            return text
