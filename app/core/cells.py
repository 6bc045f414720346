"""A column of a file, whether that is a table, JSON, Parquet or a spreadsheet."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic_core import to_json

from .rows import Answers, Mask, Positions, as_numpy

SAMPLE_ROWS = 50
ABSENT: Any = object()
"""Stands for a key that a JSON object lacks."""

_MANY_ROWS = 10_000
_LONGEST_WRAPPED = 500
_WRAPPED = re.compile(
    r"""\[* *(?:"(.*)"|'(.*)'|\{[^{}]*["']label["']: ?["']?([^"',{}]*)[^{}]*\}|([^\[\],]+?)) *\]*"""
)
_PRINTED_OBJECT = re.compile(r"\b(?:tensor|array|np\.\w+|tf\.Tensor)\(|\b(?:device|dtype)=")
_PRINTED_BYTES = re.compile(r"""b'.*'|b".*\"""")
_SCORES = re.compile(r"""\[+ *(?:-?\d[\d.e+-]*[ ,]+-?\d|\{.*["']score["'])""")


@dataclass(frozen=True, eq=False, repr=False)
class Cells:
    texts: pa.StringArray
    """Null where a JSON object lacks the key."""
    is_nested: Mask | None = None
    """True where the cell is a list or an object, whose text is then JSON."""
    parsed: Answers | None = None
    """Where the task's kind has made answers of the file already."""

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Cells":
        types = set(map(type, values))
        texts = values if types == {str} else list(map(str if types == {int} else _text, values))
        try:
            column = pa.array(texts, pa.string())
        except UnicodeError:  # half of a surrogate pair, as a cut answer leaves it
            halves = re.compile("[\ud800-\udfff]")
            column = pa.array([text and halves.sub("\ufffd", text) for text in texts], pa.string())
        if types.isdisjoint((list, dict)):
            return cls(column)
        return cls(column, np.array([isinstance(value, list | dict) for value in values]))

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        texts = pa.concat_arrays([part.texts for part in parts])
        parsed = [part.parsed for part in parts if part.parsed is not None]
        whole = pa.concat_arrays(parsed) if len(parsed) == len(parts) else None
        if all(part.is_nested is None for part in parts):
            return cls(texts, None, whole)
        masks = [np.zeros(len(p), np.bool_) if p.is_nested is None else p.is_nested for p in parts]
        return cls(texts, np.concatenate(masks), whole)

    @classmethod
    def absent(cls, count: int) -> "Cells":
        return cls(pa.nulls(count, pa.string()))

    @classmethod
    def of_answers(cls, answers: Answers, unscored: Mask | None = None) -> "Cells":
        """Wrap parsed answers. Their texts only tell a label from the mark of an unscored row."""
        marks = np.zeros(len(answers), np.int8) if unscored is None else unscored.astype(np.int8)
        return cls(pa.array(["…", "-"]).take(marks), None, answers)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, row: int) -> str:
        return self.texts[row].as_py() or ""

    def take(self, rows: Positions) -> "Cells":
        return Cells(
            self.texts.take(rows),
            None if self.is_nested is None else self.is_nested[rows],
            None if self.parsed is None else self.parsed.take(rows),
        )

    def among(self, *texts: str) -> Mask:
        trimmed = pc.utf8_trim_whitespace(self.texts.fill_null(""))
        return as_numpy(pc.is_in(trimmed, pa.array(texts, pa.string())))

    def distinct(self) -> tuple[list[str], NDArray[Any]]:
        """Return each text once, in order, and for each cell its text's place."""
        _, offsets, data = self.texts.buffers()
        edges = np.frombuffer(offsets, np.int32, len(self) + 1, 4 * self.texts.offset)
        if len(self) > _MANY_ROWS and edges[-1] - edges[0] == len(self) and np.diff(edges).all():
            # One character each, as 0 and 1 are: a table of bytes is ten times as fast as hashing.
            octets = bytes(data[edges[0] : edges[-1]])
            start = octets[:SAMPLE_ROWS]
            found = bytes(dict.fromkeys(start + octets.translate(None, start)))
            places = octets.translate(bytes.maketrans(found, bytes(range(len(found)))))
            return list(found.decode()), np.frombuffer(places, np.uint8)
        encoded = self.texts.dictionary_encode()
        return encoded.dictionary.to_pylist(), as_numpy(encoded.indices)

    def strings(self) -> list[str]:
        return list(as_numpy(self.texts.fill_null("")))

    def values(self) -> list[Any]:
        """Return the cells as strings, but for lists and objects."""
        values: list[Any] = self.strings()
        for row in () if self.is_nested is None else np.flatnonzero(self.is_nested):
            values[row] = json.loads(values[row])
        return values

    @property
    def is_blank(self) -> bool:
        return not any(self.sample) and bool(self.among("").all())

    @cached_property
    def sample(self) -> list[str]:
        return [(text or "").strip() for text in self.texts[:SAMPLE_ROWS].to_pylist()]


def cell_text(value: Any) -> str:
    return _text(value) or ""


def _text(value: Any) -> str | None:
    if isinstance(value, str) or value is None:
        return value or ""
    if isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | dict):
        try:
            return to_json(value).decode()
        except ValueError:
            return json.dumps(value, default=str)
    return None if value is ABSENT else str(value)


def unwrapped(text: str) -> str:
    """Return the item of a one-item list, or the label in a pipeline's object."""
    found = _WRAPPED.fullmatch(text.strip()) if len(text) < _LONGEST_WRAPPED else None
    return found[found.lastindex or 0] if found else text


def is_printed_bytes(text: str) -> bool:
    return bool(_PRINTED_BYTES.fullmatch(text))


def is_printed(text: str) -> bool:
    """Tell whether the text is one answer, in the shape of the object that held it."""
    return bool(_PRINTED_OBJECT.search(text[:_LONGEST_WRAPPED])) or is_printed_bytes(text)


def likely_cause(text: str) -> str:
    """Return a sentence, after a space, if the text shows which slip of a script wrote it."""
    text = text.strip()[:_LONGEST_WRAPPED]
    if _PRINTED_OBJECT.search(text):
        return " This is a printed tensor or NumPy value. Write its .item() instead."
    if is_printed_bytes(text):
        return " This is printed bytes. Call .decode() before you write it."
    if _SCORES.match(text):
        return " If these are probabilities or logits, write the one answer that they pick."
    return ""
