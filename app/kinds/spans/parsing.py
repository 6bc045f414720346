"""A column of spans, held to the task's classes and to one meaning throughout."""

from collections.abc import Iterable, Sequence
from functools import cache

import pyarrow as pa

from ...core.cells import Cells
from ...core.findings import Findings
from ...core.rows import Answers, Mask, Positions
from ...core.text import folded, listed, quoted
from ..classes.keys import ClassKeys
from ..classes.names import UNKNOWN, ClassNames, Names
from ..parser import Parser
from .cells import NoSpans, Span, Written, read_cell

_SPANS = pa.list_(pa.struct([("start", pa.int64()), ("end", pa.int64()), ("label", pa.string())]))


def span_sets(rows: Iterable[Iterable[Span]]) -> Answers:
    """Return the spans as answers, sorted and each once, so that equal sets are equal."""
    return pa.array([sorted(set(row)) for row in rows], _SPANS)


class SpanLists(Parser):
    takes_objects = True

    def __init__(self, task: ClassKeys, order: Names | None, *, for_labels: bool) -> None:
        self._task, self._order, self._for_labels = task, order, for_labels

    def is_valid(self, text: str) -> bool:
        try:
            read_cell(text)
        except NoSpans:
            return False
        return True

    def is_attempt(self, text: str) -> bool:
        text = text.strip()
        return text[:1] + text[-1:] == "[]" or self.is_valid(text)

    def unscored(self, cells: Cells) -> Mask:
        return cells.among("-", "-1")

    def without_label(self, cells: Cells) -> Mask:
        """Mark the rows without a label. An empty list is one, unless the file has no other."""
        is_empty = cells.among("", "[]") | self.unscored(cells)
        return is_empty if is_empty.all() else super().without_label(cells)

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        rows = []
        for value, line in zip(cells.values(), lines.tolist(), strict=True):
            try:
                rows.append(read_cell(value))
            except NoSpans as fault:
                findings.problems.add("unknown_label", line, str(fault))
                rows.append(Written([], []))
        if doubt := doubt_about_offsets(rows):
            first = next(at for at, row in enumerate(rows) if row.offsets)
            advice = "Write each span as a list of its own, as in [[0, 5], [9, 12]]."
            findings.problems.add("unknown_label", lines[first], f"{doubt} {advice}")
        if _quote_more_than_they_cover(rows):
            message = (
                "Most spans' own texts are longer than from their start to their end. Count "
                "characters, and end each span after its last, as in text[start:end]."
            )
            first = next(at for at, row in enumerate(rows) if any(row.text_lengths))
            findings.problems.add("unknown_label", lines[first], message)
        name = self._with_classes if self._task.classes else self._without_classes
        return span_sets(name([row.spans for row in rows], lines, findings))

    def _with_classes(
        self, rows: list[list[Span]], lines: Positions, findings: Findings
    ) -> list[list[Span]]:
        task, classes = self._task, self._task.classes
        names = ClassNames(task.name, classes, task.spellings, task.label_orders, self._order)
        index = cache(names.index)
        unnamed = (
            "This span has no class. Write [start, end, class], with "
            f"{listed(map(quoted, classes), 'or')}."
        )

        def named(span: Span, line: int) -> Span:
            if not span.label and len(classes) > 1:
                findings.problems.add("unknown_label", line, unnamed)
            elif (place := index(span.label) if span.label else 0) == UNKNOWN:
                names.report(span.label, line, 1, findings)
            else:
                return Span(span.start, span.end, classes[place])
            return span

        pairs = zip(rows, lines.tolist(), strict=True)
        return [[named(span, line) for span in row] for row, line in pairs]

    def _without_classes(
        self, rows: list[list[Span]], lines: Positions, findings: Findings
    ) -> list[list[Span]]:
        """Drop a class that all spans share. Of several, one may mean that a span is none."""
        if len({folded(name) for name in {span.label for row in rows for span in row}}) > 1:
            advice = "Write only the spans that count, each as [start, end]."
            if self._for_labels:
                advice = "List them in the task's classes, or write each span as [start, end]."
            first = next(at for at, row in enumerate(rows) if any(span.label for span in row))
            message = f"The spans have classes, and {self._task.name} has none. {advice}"
            findings.problems.add("unknown_label", lines[first], message)
        return [[Span(span.start, span.end) for span in row] for row in rows]


def _quote_more_than_they_cover(rows: Sequence[Written]) -> bool:
    """Tell whether the spans' texts show inclusive ends, or offsets that count tokens."""
    pairs = (pair for row in rows for pair in zip(row.spans, row.text_lengths, strict=False))
    are_longer = [length > span.end - span.start for span, length in pairs if length]
    return 2 * sum(are_longer) > len(are_longer)


def doubt_about_offsets(rows: Sequence[Written]) -> str | None:
    """Say what else a file's bare lists of numbers could be than the offsets of characters."""
    bare = [row for row in rows if row.offsets]
    if not bare:
        return None
    lengths = [len(row.offsets) for row in bare]
    if max(max(row.offsets) for row in bare) <= 1 and max(lengths) > 2:
        return "These numbers could be offsets, or a 0 or 1 for each character."
    # Characters come in runs, where starts and ends stand alone.
    are_apart = 2 * sum(len(row.spans) for row in bare) > sum(lengths)
    are_even = not any(length % 2 for length in lengths)
    has_spans = any(row.spans and not row.offsets for row in rows)
    if are_apart and (are_even or set(lengths) == {3} or (has_spans and 2 in lengths)):
        return "These numbers could be the offsets of single characters, or starts and ends."
    return None
