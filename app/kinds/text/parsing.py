"""The cells of a file as texts, or as each row's accepted texts."""

import re
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.cells import Cells, cell_text, is_printed_bytes
from ...core.findings import Findings
from ...core.rows import Answers, Mask, Positions, as_numpy
from ...core.text import clean, quoted
from ..lists import PRINTED_STRINGS, collection, printed_strings
from ..parser import Parser

_PRINTED_ANSWERS = re.compile(  # SQuAD's, as a table holds them
    rf"""\{{(?:[^{{}}]{{0,999}}, )?["']text["']: ?(?:array\()?({PRINTED_STRINGS.pattern})"""
)
MISSING_VALUES = ("NaN", "nan", "NA", "null")
_PRINTED_LIST = re.compile(r"""[\[(]['"]|\[?\{['"]\w+_text['"]""")
_PIPELINE_KEYS = ("answer", "label", "generated_text", "translation_text", "summary_text", "text")


def whole_texts(marker: str | None, cells: Cells, lines: Positions, findings: Findings) -> Answers:
    texts = texts_in(cells, lines, findings)
    if marker and not any(marker in text or marker in clean(text) for text in as_numpy(texts)):
        message = f"No prediction has {quoted(marker)}, so each is scored whole."
        findings.warnings.add("no_marker", None, message)
    return texts


class AcceptedAnswers(Parser):
    takes_any_text = True

    def __init__(self, *, may_be_none: bool) -> None:
        self._may_be_none = may_be_none
        self.missing_values = MISSING_VALUES * may_be_none

    def is_valid(self, text: str) -> bool:
        return self._may_be_none or bool(accepted_answers(text))

    def is_attempt(self, text: str) -> bool:
        return True

    def without_label(self, cells: Cells) -> Mask:
        is_empty = np.array([not accepted_answers(value) for value in cells.values()], np.bool_)
        return is_empty if not self._may_be_none or is_empty.all() else np.zeros_like(is_empty)

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        values = cells.values()
        labels = list(map(accepted_answers, values))
        message = "This row has no answer. Give a string or a list of strings"
        message += "." if self._may_be_none else ", or set unanswerable = true."
        faulty = [
            row
            for row, label in enumerate(labels)
            if not label and (not self._may_be_none or _items(values[row]) is None)
        ]
        findings.problems.add_rows("unknown_label", faulty, lines, message)
        return pa.array(labels, pa.list_(pa.string()))


def texts_in(cells: Cells, lines: Positions, findings: Findings) -> pa.StringArray:
    """Return each cell's text, out of a one-item list, a pipeline's object or printed bytes."""
    if (cells := with_printed_lists_read(cells)).is_nested is not None:
        texts = list(map(_only_text, cells.values()))
        message = "The prediction is a list or an object. Give one string."
        nested = [row for row, text in enumerate(texts) if text is None]
        findings.problems.add_rows("unknown_label", nested, lines, message)
        cells = Cells.of(texts)
    if all(map(is_printed_bytes, filter(None, cells.sample))):
        printed = cells.strings()
        if any(printed) and all(map(is_printed_bytes, filter(None, printed))):
            example = quoted(max(printed))
            message = f"The answers are printed bytes, as in {example}, and were decoded."
            findings.warnings.add("printed_bytes", None, message)
            cells = Cells.of(list(map(_decoded, printed)))
    return cells.texts.fill_null("")


def with_printed_lists_read(cells: Cells) -> Cells:
    """Parse a column of printed lists. One text may well be in brackets, but not all of them."""
    if cells.is_nested is not None or not all(map(_PRINTED_LIST.match, cells.sample)):
        return cells
    lists = list(map(collection, cells.strings()))
    return Cells.of(lists) if all(lists) else cells


def accepted_answers(value: Any) -> tuple[str, ...]:
    """Return a text label: a string, or a list of strings or of {"text": …}."""
    texts = (clean(cell_text(item)) for item in _items(value) or ())
    return tuple(dict.fromkeys(filter(None, texts)))


def _items(value: Any) -> list[Any] | None:
    """Return a label's items, or None for a shape that is no label."""
    if isinstance(value, dict):
        if "text" not in value:
            return None
        value = value["text"]
    elif isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        text = printed[1] if (printed := _PRINTED_ANSWERS.match(value)) else value.strip()
        value = text if (strings := printed_strings(text)) is None else strings
    items = value if isinstance(value, list) else [value]
    items = [item.get("text") if isinstance(item, dict) else item for item in items]
    return None if any(isinstance(item, list | dict) for item in items) else items


def _only_text(value: Any) -> str | None:
    """Return the item of a one-item list, or the answer in a pipeline's object."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict):
        value = next((value[key] for key in _PIPELINE_KEYS if key in value), value)
    return None if isinstance(value, list | dict) else cell_text(value)


def _decoded(printed: str) -> str:
    escaped = printed[2:-1].encode()
    octets = re.sub(rb"\\(x[0-9a-f]{2}|.)", _octet, escaped)
    return octets.decode(errors="replace")


def _octet(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes.fromhex(code[1:].decode()) if len(code) == 3 else b" " if code in b"nrt" else code
