"""JSON Lines, or one JSON array, parsed a few records at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic_core import from_json

from ..text import quoted
from .decoding import Lines, is_too_long, row_too_long
from .expectation import Expectation
from .findings import Findings, Unreadable, past_limit

Records = tuple[Sequence[int], list[Any]]

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_NOT_SPACE = re.compile(r"[^ \t\n]")
_BATCH_CHARACTERS = 64 * 1024
# A number or a word cut by the end of the buffer can parse as a shorter one, or fail near there.
_SLACK = 64


def line_records(
    blocks: Iterator[Lines], expected: Expectation, findings: Findings
) -> Iterator[Records]:
    count = 0
    for numbers, lines in blocks:
        if _depth("".join(lines)) > expected.max_json_depth:
            for number, line in zip(numbers, lines, strict=True):
                _check_depth(line, number, expected)
        try:
            records: Records = numbers, list(map(from_json, lines))
        except ValueError:
            records = _one_by_one(numbers, lines, expected, findings)
        yield records
        count += len(lines)
        if count > expected.max_rows:
            raise expected.too_many_rows(numbers[-1])


def _one_by_one(
    numbers: Sequence[int], lines: list[str], expected: Expectation, findings: Findings
) -> Records:
    good_numbers, records = [], []
    for number, line in zip(numbers, lines, strict=True):
        try:
            # Only the slower parser takes half of a surrogate pair, as left by a cut answer.
            records.append(json.loads(line) if "\\u" in line else from_json(line))
            good_numbers.append(number)
        except (ValueError, RecursionError):
            findings.problems.add("bad_json", number, _not_json(line, expected))
    return good_numbers, records


def _not_json(text: str, expected: Expectation) -> str:
    found = f"{quoted(text)} is not valid JSON" if text else "The JSON is cut short"
    return f"{found}. {expected.good_line}"


def _depth(text: str) -> int:
    raw = text.encode(errors="replace")
    if b"\\" in raw:
        raw = raw.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(raw.translate(None, _NOT_STRUCTURE).replace(b'""', b""), np.uint8)
    in_string = np.logical_xor.accumulate(marks == ord('"'))
    brackets = marks[~in_string & (marks != ord('"'))]
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return int(np.cumsum(opens.view(np.int8) * 2 - 1, dtype=np.int32).max(initial=0))


def _check_depth(text: str, line: int, expected: Expectation, around: int = 0) -> None:
    most = expected.max_json_depth - around
    if text.count("[") + text.count("{") > most and _depth(text) > most:
        raise _too_deep(line, expected)


def _too_deep(line: int, expected: Expectation) -> Unreadable:
    what = "The JSON is nested more than {} deep. Write one flat object for each example"
    return Unreadable(
        "too_large", past_limit(what, "max_json_depth", expected.max_json_depth), line
    )


class _Cursor:
    """A window on the text that holds little more than one record."""

    def __init__(self, blocks: Iterator[str], expected: Expectation) -> None:
        self._blocks, self._expected = blocks, expected
        self._decode = json.JSONDecoder().raw_decode
        self._text, self._at = "", 0
        self.line = 1

    def peek(self) -> str:
        """Moves to the next character that is not a space. Empty at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._move_to(len(self._text))
            if not self._extend():
                return ""
        self._move_to(found.start())
        return found[0]

    def take(self, character: str) -> bool:
        if is_next := self.peek() == character:
            self._at += 1
        return is_next

    def value(self, around: int) -> tuple[Any, int]:
        """The value that starts here, and its length."""
        limit = self._expected.max_row_bytes
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except RecursionError:
                raise _too_deep(self.line, self._expected) from None
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - _SLACK or "Unterminated" in error.msg
                if is_cut and len(self._text) - self._at > limit + _SLACK:
                    raise row_too_long(self.line, limit) from None
                if is_cut and self._extend():
                    continue
                _check_depth(self._text[self._at : error.pos], self.line, self._expected, around)
                raise self.failure(self._text.count("\n", self._at, error.pos)) from None
            except ValueError:
                raise self.failure() from None
            if end <= len(self._text) - _SLACK or not self._extend():
                break
        text = self._text[self._at : end]
        if is_too_long(text, limit):
            raise row_too_long(self.line, limit)
        _check_depth(text, self.line, self._expected, around)
        self._move_to(end)
        return value, len(text)

    def failure(self, lines_on: int = 0) -> Unreadable:
        message = _not_json(self._text[self._at : self._at + 100], self._expected)
        return Unreadable("bad_json", message, self.line + lines_on)

    def _move_to(self, place: int) -> None:
        self.line += self._text.count("\n", self._at, place)
        self._at = place

    def _extend(self) -> bool:
        """At least doubles what lies ahead, so that a long record is parsed only a few times."""
        ahead = self._text[self._at :]
        more = ""
        for block in self._blocks:
            more += block
            if len(more) > len(ahead):
                break
        if more:
            self._text, self._at = ahead + more, 0
        return bool(more)


def document_records(blocks: Iterator[str], expected: Expectation) -> Iterator[Records]:
    """The items of one array, or objects that each spread over several lines."""
    cursor = _Cursor(blocks, expected)
    in_array = cursor.take("[")
    lines: list[int] = []
    records: list[Any] = []
    count = length = 0
    batch_length = _BATCH_CHARACTERS // 32
    while cursor.peek() != ("]" if in_array else ""):
        if in_array and count and not cursor.take(","):
            raise cursor.failure()
        cursor.peek()
        lines.append(cursor.line)
        record, size = cursor.value(around=in_array)
        records.append(record)
        count += 1
        length += size + 1
        if length > batch_length:
            yield lines, records
            lines, records, length, batch_length = [], [], 0, _BATCH_CHARACTERS
            if count > expected.max_rows:
                raise expected.too_many_rows(cursor.line)
    yield lines, records
    if in_array and cursor.take("]") and cursor.peek():
        raise cursor.failure()
