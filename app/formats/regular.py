"""The fast path: files whose every line is a shared start, an integer id and one of a few ends.

It words no message. At the first surprise it gives up, and the tolerant reader takes over.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..scoring.rows import Answers, Ids, Positions, Rows
from .classes import UNKNOWN, Classes
from .expectation import Expectation
from .files import Source
from .ids import NOWHERE, IdIndex

_HEADER = re.compile(rb"(?:index|idx|id)([\t,;])(?:prediction|pred|label)\r?\n")
_JSON_START = re.compile(rb'\{"(?:index|idx|id)": ?("?)')
_WORD = rb"[\w.+-]{1,40}"
_LONGEST_LINE = 100
_MOST_ENDS = 16
_PADDING = bytes(2 * _LONGEST_LINE)
_EACH_BYTE = 0x0101010101010101

Words = NDArray[np.uint64]


class _Irregular(Exception):
    pass


def read_regular(
    source: Source, rows: Rows, index: IdIndex, expected: Expectation
) -> Answers | None:
    classes = expected.values
    if not isinstance(classes, Classes) or not index.is_integer or expected.task.ids != "column":
        return None
    if expected.max_row_bytes < _LONGEST_LINE:
        return None
    head = next(iter(source.chunks()), b"")
    if header := _HEADER.match(head):
        parser = _Parser(b"", header[1] + rb"(%s)\r?\n" % _WORD, classes)
    elif start := _JSON_START.match(head):
        value = rb'(?:"(%s)"|(true|false|0|[1-9][0-9]{0,8}))' % _WORD
        end = start[1] + rb', ?"(?:label|prediction)": ?%s\}\r?\n' % value
        parser = _Parser(start[0], end, classes)
    else:
        return None
    answers = np.full(len(rows.ids), UNKNOWN, np.int16)
    count = 0
    try:
        for block in _whole_lines(source, header.end() if header else 0):
            ids, values = parser.parse(block)
            places = index.locate(ids)
            count += len(places)
            if count > len(answers) or places.min() == NOWHERE:
                return None
            answers[places] = values
    except _Irregular:
        return None
    unanswered = answers == UNKNOWN
    has_repeats = count + np.count_nonzero(unanswered) != len(answers)
    if not count or has_repeats or (unanswered & rows.scored).any():
        return None
    answers[unanswered] = classes.placeholder
    return answers


def _whole_lines(source: Source, skipped: int) -> Iterator[bytes]:
    rest = b""
    for chunk in source.chunks():
        block = rest + chunk[skipped:]
        end = block.rfind(b"\n") + 1
        rest, skipped = block[end:], 0
        if len(rest) > _LONGEST_LINE:
            raise _Irregular
        if end:
            yield block[:end]
    if rest:
        yield rest + b"\n"


class _Parser:
    """Works on eight bytes of every line at once, read as one little-endian integer."""

    def __init__(self, start: bytes, end_pattern: bytes, classes: Classes) -> None:
        self._start, self._end_pattern, self._classes = start, re.compile(end_pattern), classes
        self._ends: dict[bytes, int] = {}
        self._value_keys: set[bool] = set()

    def parse(self, block: bytes) -> tuple[Ids, Answers]:
        newlines = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
        starts = np.concatenate(([0], newlines[:-1] + 1))
        padded = block + _PADDING
        words: Words = np.ndarray((len(padded) - 7,), "<u8", padded, strides=(1,))
        if self._start and not _Window(words, starts).begins_with(self._start).all():
            raise _Irregular
        starts += len(self._start)
        ids, digits = _leading_integers(words[starts])
        return ids, self._classes_at(block, words, starts + digits)

    def _classes_at(self, block: bytes, words: Words, starts: Positions) -> Answers:
        window = _Window(words, starts)
        values = np.full(len(starts), UNKNOWN, np.int16)
        # Each end includes its newline, so no line matches two.
        for end, index in self._ends.items():
            values += window.begins_with(end) * np.int16(index - UNKNOWN)
        while values[first := values.argmin()] == UNKNOWN:
            end = block[starts[first] : block.index(b"\n", starts[first]) + 1]
            values[window.begins_with(end)] = self._learn(end)
        return values

    def _learn(self, end: bytes) -> int:
        found = self._end_pattern.fullmatch(end)
        self._value_keys.add(b'"prediction":' in end)
        if not found or len(self._ends) == _MOST_ENDS or len(self._value_keys) > 1:
            raise _Irregular
        index = self._ends[end] = self._classes.index((found[1] or found[2]).decode())
        if index == UNKNOWN:
            raise _Irregular
        return index


class _Window:
    """What follows one place in every line."""

    def __init__(self, words: Words, starts: Positions) -> None:
        self._words, self._starts = words, starts
        self._fetched: dict[int, Words] = {}

    def begins_with(self, text: bytes) -> Any:
        matches: Any = None
        for offset in range(0, len(text), 8):
            if offset not in self._fetched:
                self._fetched[offset] = self._words[offset:][self._starts]
            piece = text[offset : offset + 8]
            mask = (1 << 8 * len(piece)) - 1
            same = (self._fetched[offset] & mask) == int.from_bytes(piece, "little")
            matches = same if matches is None else matches & same
        return matches


def _leading_integers(words: Words) -> tuple[Ids, Positions]:
    """The number of up to eight digits that each word starts with, and how many digits it has."""
    digits: Any = words ^ (ord("0") * _EACH_BYTE)
    # A byte above 9 gets its top bit set by adding 0x76, if it did not have it already.
    others = ((digits + 0x76 * _EACH_BYTE) | digits) & (0x80 * _EACH_BYTE)
    counts = np.bitwise_count((others - 1) & ~others) >> 3
    has_leading_zero = (digits.astype(np.uint8) == 0) & (counts > 1)  # not valid in JSON
    if not counts.all() or has_leading_zero.any():
        raise _Irregular
    digits <<= 64 - 8 * counts
    # Neighbours merge into numbers of two digits, then four, then eight.
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF
    digits = digits * (10_000 << 32 | 1) >> 32
    return digits.view(np.int64), counts.astype(np.intp)
