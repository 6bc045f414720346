"""Which class a cell names."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.cells import Cells, is_printed, likely_cause, unwrapped
from ...core.findings import Findings
from ...core.numerals import parse_number
from ...core.rows import Answers, Mask, Positions, as_numpy
from ...core.text import clean, folded, listed, quoted
from ..parser import Parser

UNKNOWN = -1
_TRUTH = {"false": 0.0, "true": 1.0}
_NUMBERED_LABEL = re.compile(r"label_(\d{1,5})", re.IGNORECASE)
_LONGEST_WRAPPING = 400

Names = tuple[str, ...]


class ClassNames(Parser):
    def __init__(
        self,
        task: str,
        classes: Names,
        spellings: Mapping[str, Names],
        known_orders: Mapping[str, Names],
        order: Names | None,
    ) -> None:
        self._task, self._known_orders, self._order = task, known_orders, order
        self.vocabulary = classes
        index = {name: place for place, name in enumerate(classes)}
        self._by_name = {folded(name): place for name, place in index.items()}
        for name, others in spellings.items():
            self._by_name |= {folded(spelling): index[name] for spelling in others}
        self._longest_name = 4 * max(map(len, self._by_name))  # with its accents apart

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
        if order:
            self._by_number = {place: index[name] for place, name in enumerate(order)}
        self._counts_from_zero = self._by_number.keys() >= set(range(len(classes)))

    def is_valid(self, text: str) -> bool:
        return self.index(text) != UNKNOWN

    def is_attempt(self, text: str) -> bool:
        if self.is_valid(text) or is_printed(text):
            return True
        number = _number(text)
        if number is None:
            return bool(self._nearest(text))
        return number.is_integer() and -1 <= number <= len(self.vocabulary)

    def unscored(self, cells: Cells) -> Mask:
        texts, codes = cells.distinct()
        return np.asarray(np.array(list(map(self._is_mark, texts)), np.bool_)[codes])

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        texts, codes = cells.distinct()
        indexes = np.array(list(map(self.index, texts)), np.int16)
        if (indexes == UNKNOWN).any():
            _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
            for code in np.flatnonzero(indexes == UNKNOWN):
                self.report(texts[code], lines[firsts[code]], int(counts[code]), findings)
        return pa.array(indexes).take(codes)

    def may_be_names(self, texts: pa.StringArray) -> Mask:
        """Mark the texts that are short enough for `index` to know."""
        longest = 4 * (self._longest_name + _LONGEST_WRAPPING)  # in bytes
        return as_numpy(pc.binary_length(pc.utf8_trim_whitespace(texts))) <= longest

    def index(self, text: str) -> int:
        if len(text := text.strip()) > self._longest_name + _LONGEST_WRAPPING:
            return UNKNOWN
        if (index := self._named(text)) != UNKNOWN:
            return index
        text = unwrapped(text)
        # A pipeline counts from 0, so among classes from 1 to 5 its LABEL_1 is not "1".
        if self._counts_from_zero and (numbered := _NUMBERED_LABEL.fullmatch(text)):
            text = numbered[1]
        return self._named(text)

    def _named(self, text: str) -> int:
        number = parse_number(text)
        if number is None:
            is_short = len(text) <= self._longest_name + 20
            return self._by_name.get(folded(text), UNKNOWN) if is_short else UNKNOWN
        if self._order:
            return self._by_number.get(number, UNKNOWN)
        return self._by_name.get(text.lower(), self._by_number.get(number, UNKNOWN))

    def _is_mark(self, text: str) -> bool:
        is_mark = text.strip() == "-" or parse_number(text) == -1
        return is_mark and folded(text) not in self._by_name and not self.is_valid(text)

    def report(self, text: str, line: int, count: int, findings: Findings) -> None:
        number = _number(text)
        is_place = number is not None and number.is_integer() and 0 <= number < len(self.vocabulary)
        if is_place and (not self._by_number or _NUMBERED_LABEL.search(text)):
            findings.problems.add("ambiguous_label", line, partial(self._ambiguous, text), count)
        else:
            findings.problems.add("unknown_label", line, partial(self._unknown, text), count)

    def _ambiguous(self, text: str) -> str:
        known = [f"{name} ({', '.join(order)})" for name, order in self._known_orders.items()]
        own = f"the classes in your order, as in {clean(','.join(self.vocabulary[:12]))}"
        return (
            f"{quoted(text)} could be any class of {self._task}, since tools number them "
            f"differently. Write the classes' names, or set label_order (--label-order) to "
            f"{clean(', '.join(known))}{', or ' if known else ''}{own}."
        )

    def _unknown(self, text: str) -> str:
        found = quoted(text) if text.strip() else "An empty value"
        message = f"{found} is not a class of {self._task}. Use {listed(self.vocabulary, 'or')}."
        number = parse_number(text)
        if number == -1:
            return f"{message} -1 marks a hidden label, as in Hugging Face's test splits."
        if number is not None and not number.is_integer():
            return f"{message} If this is a probability or a logit, write the class that it picks."
        if cause := likely_cause(text):
            return message + cause
        nearest = self._nearest(text)
        return f"{message} The nearest is {quoted(nearest)}." if nearest else message

    def _nearest(self, text: str) -> str | None:
        found = difflib.get_close_matches(folded(text[:60]), list(self._by_name)[:200], n=1)
        return self.vocabulary[self._by_name[found[0]]] if found else None


def require_known_order(
    classes: Names, label_order: Names | None, line: int, findings: Findings
) -> None:
    """Refuse a list with a number for each class, unless every tool would order it alike."""
    numbers = [number for number in map(parse_number, classes) if number is not None]
    is_sorted = numbers == sorted(numbers) if len(numbers) == len(classes) else None
    if label_order or (list(classes) == sorted(classes) if is_sorted is None else is_sorted):
        return
    message = (
        f"A list's numbers could be in the task's order, {listed(classes)}, or in sorted order, as "
        "scikit-learn has them. Set label_order (--label-order) to the classes in your order."
    )
    findings.problems.add("ambiguous_label", line, message)


def _number(text: str) -> float | None:
    text = unwrapped(text)
    numbered = _NUMBERED_LABEL.fullmatch(text)
    return parse_number(numbered[1] if numbered else text)
