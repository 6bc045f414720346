"""Any JSON value for each row, which plug-in metrics score. An answer is its JSON text."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import JsonValue

from ..findings import Findings
from ..text import shortened
from .cells import Cells
from .contract import AnswerHelp, Task
from .lists import as_objects, collection
from .metric import Metric
from .parser import Parser
from .rows import Answers, Mask, Positions
from .tally import Tally, tally_sums


class Custom(Task):
    built_in_metrics: ClassVar[dict[str, Metric]] = {}
    values_per_row: ClassVar = 1000

    kind: Literal["custom"]
    format: Literal["tsv", "jsonl"] = "jsonl"
    example: JsonValue = "answer"
    """A valid prediction, for the sample."""

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return _JsonValues([] if for_labels else self.measures)

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        return lambda predicted: tally_sums({}, len(gold))

    def plain(self, answers: Answers) -> NDArray[Any]:
        return as_objects(self.to_cells(answers), len(answers))

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        pairs = zip(self.to_cells(gold), self.to_cells(predicted), strict=True)
        return np.array([label != answer for label, answer in pairs], np.bool_)

    def sample_answer(self) -> Answers:
        return pa.array([json.dumps(self.example)])

    def to_cells(self, predictions: Answers) -> list[Any]:
        return list(map(json.loads, predictions.to_pylist()))

    @property
    def answer_help(self) -> AnswerHelp:
        example = shortened(json.dumps(self.example, ensure_ascii=False), 200)
        has_example = "example" in self.model_fields_set
        return AnswerHelp(f"A JSON value, such as {example}" if has_example else "A JSON value")

    def summary(self, labels: Answers) -> str:
        return "JSON"

    def likeliest_answer(self, labels: Answers) -> Answers:
        return pa.array([Counter(labels.to_pylist()).most_common(1)[0][0]])

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        numbers = random.integers(9, size=(count, 2)).tolist()
        return pa.array([json.dumps({"span": each}) for each in numbers])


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
    """A table's cell is what it spells in JSON or in Python, and otherwise a string."""
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        spelled = collection(text)
        return {"True": True, "False": False}.get(text, text) if spelled is None else spelled
