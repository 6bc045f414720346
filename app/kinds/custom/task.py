"""Any JSON value for each row, which plug-in metrics score. An answer is its JSON text."""

import json
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal

import pyarrow as pa
from numpy.typing import NDArray
from pydantic import JsonValue

from ...core.cells import Cells
from ...core.findings import Findings
from ...core.rows import Answers, Positions, Rows, repeated
from ...core.text import shortened
from ..contract import Description, Task
from ..keys import Conventions
from ..lists import as_objects, collection
from ..metric import Metric
from ..parser import Parser
from ..tally import Tally, tally_sums


class Custom(Task):
    built_in_metrics: ClassVar[dict[str, Metric]] = {}

    conventions: ClassVar = Conventions(values_per_row=1000)

    kind: Literal["custom"]
    format: Literal["tsv", "jsonl"] = "jsonl"
    example: JsonValue = "answer"
    """A valid prediction, for the sample."""

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return _JsonValues([] if for_labels else self.measures)

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        return lambda predicted: tally_sums({}, len(gold))

    def to_python(self, answers: Answers) -> NDArray[Any]:
        return as_objects(map(json.loads, answers.to_pylist()), len(answers))

    def sample(self, rows: Rows) -> Answers:
        return repeated(pa.array([json.dumps(self.example)]), rows)

    def describe(self) -> Description:
        example = shortened(json.dumps(self.example, ensure_ascii=False), 200)
        has_example = "example" in self.model_fields_set
        return Description(f"A JSON value, such as {example}" if has_example else "A JSON value")


class _JsonValues(Parser):
    takes_any_text = takes_objects = keeps_json = True

    def __init__(self, metrics: Sequence[Metric]) -> None:
        self._checks = [metric.check for metric in metrics if metric.check]

    def is_valid(self, text: str) -> bool:
        return True

    def answers(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        answers = super().answers(cells, lines, findings)
        for text, line in zip(answers.to_pylist() if self._checks else (), lines, strict=False):
            try:
                for check in self._checks:
                    check(json.loads(text))
            except Exception as fault:  # whatever it is, this prediction cannot be scored
                cause = fault if isinstance(fault, ValueError) else f"It does not fit: {fault!r}."
                findings.problems.add("unknown_label", line, shortened(str(cause), 300))
        return answers

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        return pa.array([json.dumps(_value(text)) for text in cells.strings()], pa.string())


def _value(text: str) -> Any:
    """Return what a table's cell spells in JSON or in Python, and otherwise its string."""
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        spelled = collection(text)
        return {"True": True, "False": False}.get(text, text) if spelled is None else spelled
