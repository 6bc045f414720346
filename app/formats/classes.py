"""Which class a cell names."""

import difflib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import Problem
from ..scoring.rows import Answers
from ..scoring.spec import BenchmarkSpec, TaskSpec
from ..text import clean, folded, listed, quoted
from .cells import cell_text, cell_texts
from .findings import Findings
from .numbers import parse_number

UNKNOWN = -1
_TRUTH = {"false": 0.0, "true": 1.0}


class Classes:
    placeholder = 0
    dtype: Any = np.int16

    def __init__(self, task: TaskSpec, label_order: str | None) -> None:
        self._task = task
        self._order = order_for(task, label_order)
        index = {name: place for place, name in enumerate(task.classes)}
        self._by_name = {folded(name): place for name, place in index.items()}
        for name, spellings in task.spellings.items():
            self._by_name |= {folded(spelling): index[name] for spelling in spellings}
        self._longest = 4 * max(map(len, self._by_name)) + 400

        numbers = {name: parse_number(name) for name in self._by_name}
        uses = Counter(numbers.values())
        self._by_number = {
            number: self._by_name[name]
            for name, number in numbers.items()
            if number is not None and uses[number] == 1
        }
        if len(index) == 2 and self._by_name.keys() >= _TRUTH.keys() and not self._by_number:
            self._by_number = {number: self._by_name[name] for name, number in _TRUTH.items()}
        elif len(index) == 2 and self._by_number.keys() == {0, 1}:
            truth = {name: self._by_number[number] for name, number in _TRUTH.items()}
            self._by_name = truth | self._by_name
        if self._order:
            self._by_number = {place: index[name] for place, name in enumerate(self._order)}

    def index(self, text: str) -> int:
        if len(text := text.strip()) > self._longest:
            return UNKNOWN
        number = parse_number(text)
        if number is None:
            return self._by_name.get(folded(text), UNKNOWN)
        if self._order:
            return self._by_number.get(number, UNKNOWN)
        return self._by_name.get(text.lower(), self._by_number.get(number, UNKNOWN))

    def is_valid(self, cell: Any) -> bool:
        return self.index(cell_text(cell)) != UNKNOWN

    def is_plausible(self, cell: Any) -> bool:
        """Valid, or an attempt at a value that deserves a message of its own."""
        text = cell_text(cell)
        return self.is_valid(text) or parse_number(text) is not None or bool(self._nearest(text))

    def convert(self, cells: list[Any], lines: Sequence[int], findings: Findings) -> Answers:
        if set(map(type, cells)) != {int}:  # as keys, 1 and true would be the same
            cells = cell_texts(cells)
        indexes = {cell: self.index(str(cell)) for cell in dict.fromkeys(cells)}
        if UNKNOWN in indexes.values():
            counts = Counter(cells)
            first_lines = dict(zip(reversed(cells), reversed(lines), strict=True))
            for cell in (cell for cell, index in indexes.items() if index == UNKNOWN):
                self._report(str(cell), first_lines[cell], counts[cell], findings)
        return np.fromiter(map(indexes.__getitem__, cells), np.int16, len(cells))

    def _report(self, text: str, line: int, count: int, findings: Findings) -> None:
        number = parse_number(text)
        is_place = number is not None and number.is_integer() and 0 <= number < len(self._names)
        if is_place and not self._by_number:
            findings.problems.add("ambiguous_label", line, lambda: self._ambiguous(text), count)
        else:
            findings.problems.add("unknown_label", line, lambda: self._unknown(text), count)

    @property
    def _names(self) -> tuple[str, ...]:
        return self._task.classes

    def _ambiguous(self, text: str) -> str:
        known = [f"{name} ({', '.join(order)})" for name, order in self._task.label_orders.items()]
        own = f"the classes in your order, as in {clean(','.join(self._names[:12]))}"
        return (
            f"{quoted(text)} could be any class of {self._task.name}, since tools number them "
            f"differently. Write the classes' names, or set label_order (--label-order) to "
            f"{clean(', '.join(known))}{', or ' if known else ''}{own}."
        )

    def _unknown(self, text: str) -> str:
        found = quoted(text) if text.strip() else "An empty value"
        message = f"{found} is not a class of {self._task.name}. Use {listed(self._names, 'or')}."
        number = parse_number(text)
        if number == -1:
            return f"{message} -1 marks a hidden label, as in Hugging Face's test splits."
        if number is not None and 0 < number < 1:
            return f"{message} If this is a probability, write the class that it picks."
        nearest = self._nearest(text)
        return f"{message} The nearest is {quoted(nearest)}." if nearest else message

    def _nearest(self, text: str) -> str | None:
        found = difflib.get_close_matches(folded(text[:60]), list(self._by_name)[:200], n=1)
        return self._names[self._by_name[found[0]]] if found else None


def order_for(task: TaskSpec, label_order: str | None) -> tuple[str, ...] | None:
    """The task's classes as `label_order` numbers them, if it speaks of this task."""
    if not label_order or not task.has_classes:
        return None
    for name, order in task.label_orders.items():
        if folded(name) == folded(label_order):
            return order
    # Other spellings do not count: an order meant for RTE would flip WNLI's own 0 and 1.
    classes = {folded(name): name for name in task.classes}
    named = [folded(name) for name in label_order.split(",")]
    return tuple(classes[name] for name in named) if sorted(named) == sorted(classes) else None


def label_order_problems(spec: BenchmarkSpec, label_order: str | None) -> list[Problem]:
    if not (label_order or "").strip() or any(order_for(task, label_order) for task in spec.tasks):
        return []
    names = sorted({name for task in spec.tasks for name in task.label_orders})
    example = next((task.classes for task in spec.tasks if task.has_classes), None)
    advice = "No task has classes, so leave it out"
    if example:
        own = f"all of one task's classes in order, as in {clean(','.join(example[:12]))}"
        advice = f"Use {listed(names, 'or')}, or list {own}" if names else f"List {own}"
    message = f"label_order {quoted(label_order)} fits no task. {advice}."
    return [Problem("bad_label_order", None, None, message)]
