"""A number for each row."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from pydantic import FiniteFloat, model_validator

from ...core.cells import Cells, is_printed, likely_cause
from ...core.findings import Findings
from ...core.numerals import with_thousands
from ...core.rows import Answers, Mask, Positions, Rows, as_numpy, repeated
from ...core.text import quoted
from ..contract import Description, Task
from ..number_cells import number_in, numbers_in
from ..parser import Parser
from ..tally import Tally
from .metrics import NUMBER_METRICS, NumberColumn, NumberPairs, mae_macro, rmsle


class Regression(Task):
    built_in_metrics: ClassVar = NUMBER_METRICS

    kind: Literal["regression"]
    range: tuple[FiniteFloat, FiniteFloat]

    @model_validator(mode="before")
    @classmethod
    def _has_a_range(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and "range" not in keys:
            raise ValueError("a regression task has a range, as in range = [0, 5]")
        return keys

    def check(self) -> None:
        super().check()
        if self.range[0] >= self.range[1]:
            raise ValueError("range must go from the lowest value to the highest")
        if self._uses(rmsle) and self.range[0] < 0:
            raise ValueError("rmsle takes logarithms, so range cannot start below 0")
        if self.candidate_columns:
            raise ValueError("candidate_columns are for a text task or a classification")

    def _uses(self, formula: object) -> bool:
        return any(metric.formula is formula for metric in self.measures)

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return _Numbers(*self.range, for_labels=for_labels, may_be_negative=not self._uses(rmsle))

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        known, ones = NumberColumn(as_numpy(gold)), np.ones(len(gold), np.intp)
        outputs = len(known.distinct) if self._uses(mae_macro) else 0

        def tally(predicted: Answers) -> Tally:
            sent = NumberColumn(as_numpy(predicted))
            return Tally(lambda weights: NumberPairs(known, sent, weights), ones, None, outputs)

        return tally

    def sample(self, rows: Rows) -> Answers:
        return repeated(pa.array([self.range[0]], pa.float64()), rows)

    def describe(self) -> Description:
        return Description(f"A number from {_spelled(*self.range)}")


class _Numbers(Parser):
    def __init__(self, low: float, high: float, *, for_labels: bool, may_be_negative: bool) -> None:
        self._low, self._high = low, high
        # One wild prediction could move a score far enough to spell out its label.
        self._margin = 0 if for_labels else high - low
        self._lowest = low - self._margin if may_be_negative else max(low - self._margin, 0)

    def is_valid(self, text: str) -> bool:
        return bool(self._is_tolerated(number_in(text)))

    def is_attempt(self, text: str) -> bool:
        is_special = text.strip(" +-").lower() in ("nan", "inf")
        return not math.isnan(number_in(text)) or is_special or is_printed(text)

    def without_label(self, cells: Cells) -> Mask:
        is_empty = cells.among("")
        return is_empty if self._is_tolerated(-1) else is_empty | (numbers_in(cells)[0] == -1)

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        numbers, unusual = numbers_in(cells)
        span = _spelled(self._low, self._high)

        def not_a_number(row: int) -> str:
            found = quoted(cells[row]) if cells[row].strip() else "An empty value"
            return f"{found} is not a number. Write a number from {span}.{likely_cause(cells[row])}"

        def ambiguous(row: int) -> str:
            readings = f"{numbers[row]:g} or {with_thousands(cells[row])}"
            return f"{quoted(cells[row])} could be {readings}. Write it without a comma."

        def far_outside(row: int) -> str:
            advice = f"Write a number from {span}."
            hidden = " -1 marks a hidden label." if numbers[row] == -1 else ""
            return f"{quoted(cells[row])} is outside the task's range. {advice}{hidden}"

        def outside(row: int) -> str:
            return f"{quoted(cells[row])} is outside the range {span}. It is scored as it is."

        grouped = ((row, with_thousands(text)) for row, text in unusual.items())
        doubtful = [row for row, whole in grouped if whole and self._is_tolerated(whole)]
        is_finite, is_tolerated = np.isfinite(numbers), self._is_tolerated(numbers)
        is_near = is_tolerated & ((numbers < self._low) | (numbers > self._high))
        problems = findings.problems
        problems.add_rows("not_a_number", np.flatnonzero(~is_finite), lines, not_a_number)
        problems.add_rows("not_a_number", doubtful, lines, ambiguous)
        problems.add_rows(
            "out_of_range", np.flatnonzero(is_finite & ~is_tolerated), lines, far_outside
        )
        findings.warnings.add_rows("out_of_range", np.flatnonzero(is_near), lines, outside)
        return pa.array(numbers)

    def _is_tolerated(self, number: Any) -> Any:
        return (number >= self._lowest) & (number <= self._high + self._margin)


def _spelled(low: float, high: float) -> str:
    return f"{low:g} to {high:g}"
