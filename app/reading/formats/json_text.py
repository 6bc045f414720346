"""JSON Lines, an array or one object, parsed a few records at a time."""

import gc
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from ...core.findings import Findings, Unreadable, past_limit
from ...core.settings import MIB
from ...core.text import quoted
from ..expectation import Expectation

Records = tuple[Sequence[int], list[Any]]
"""With the line that each starts on."""

_BLOCK_BYTES = MIB // 4
_SPACE = re.compile(r"[ \t\n]*")
_VALUES_PER_ROW = 4  # of one object, which is parsed whole


def line_records(data: bytes, expected: Expectation, findings: Findings) -> Iterator[Records]:
    file, end = io.BytesIO(data), 1
    while lines := file.readlines(_BLOCK_BYTES):
        numbers: Sequence[int] = range(end, end := end + len(lines))
        try:
            records = list(map(from_json, lines))
        except ValueError:
            numbers, records = _one_by_one(numbers, lines, expected, findings)
        if max(map(len, lines)) // 2 > expected.max_json_depth:  # a level takes two brackets
            _check_depth(numbers, records, expected)
        yield numbers, records


def _one_by_one(
    numbers: Sequence[int], lines: list[bytes], expected: Expectation, findings: Findings
) -> Records:
    kept, records = [], []
    for number, line in zip(numbers, map(bytes.decode, lines), strict=True):
        try:
            # Only this slower parser takes half of a surrogate pair, as a cut answer leaves it.
            records.append(json.loads(line))
            kept.append(number)
        except RecursionError:
            raise _too_deep(number, expected) from None
        except ValueError:
            if line.replace(",", "").replace(";", "").strip():
                findings.problems.add("bad_json", number, _not_json(line, expected))
        if findings.problems.counts["bad_json"] > expected.max_records:
            raise expected.too_many_rows(number)
    return kept, records


def item_records(text: str, expected: Expectation) -> Iterator[Records]:
    """Yield the items of one array, or objects that each spread over several lines."""
    decode, limit = json.JSONDecoder().raw_decode, expected.max_row_bytes
    at = _skip(text, 0)
    in_array = text.startswith("[", at)
    at, counted_to, line = _skip(text, at + in_array), 0, 1
    while not (text.startswith("]", at) if in_array else at == len(text)):
        # The parser sees only a window, so that no one item can fill the memory.
        start, window = at, text[at : at + limit + 2 * _BLOCK_BYTES]
        lines, records = [], []
        while at - start < _BLOCK_BYTES:
            line, counted_to = line + text.count("\n", counted_to, at), at
            try:
                record, end = decode(window, at - start)
            except (ValueError, RecursionError) as error:
                is_cut = start + len(window) < len(text)
                raise _failure(error, window, at - start, is_cut, line, expected) from None
            if start + end - at > limit:
                raise expected.row_too_long(line)
            lines.append(line)
            records.append(record)
            at = _skip(text, start + end)
            if in_array and text.startswith(",", at):
                at = _skip(text, at + 1)
            elif text.startswith("]", at) if in_array else at == len(text):
                break
            elif in_array:
                raise Unreadable("bad_json", _not_json(text[at : at + 100], expected), line)
        _check_depth(lines, records, expected, around=in_array)
        yield lines, records
    if rest := text[at + in_array :].strip():
        raise Unreadable("bad_json", _not_json(rest, expected), line)


def one_object(text: str, expected: Expectation) -> dict[str, Any]:
    most_values = _VALUES_PER_ROW * expected.max_rows * expected.values_per_row + MIB
    if sum(map(text.count, ",[{")) > most_values:
        raise expected.too_many_rows()
    try:
        found: dict[str, Any] = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise _failure(error, text, 0, False, 1, expected) from None
    _check_depth([1], [found], expected)
    return found


def refuse_repeated_keys(start: bytes) -> None:
    """Refuse a file whose first row repeats a key. One template writes all the rows."""
    with suppress(ValueError, RecursionError):
        first = start.decode(errors="ignore").lstrip("[ \t\n")
        json.JSONDecoder(object_pairs_hook=_without_repeats).raw_decode(first)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise Unreadable("duplicate_id", f"The key {quoted(key)} comes twice. Keep one of them.")
    return found


def _skip(text: str, at: int) -> int:
    return spaces.end() if (spaces := _SPACE.match(text, at)) else at


def _failure(
    error: Exception, text: str, start: int, is_cut: bool, line: int, expected: Expectation
) -> Unreadable:
    if isinstance(error, RecursionError):
        return _too_deep(line, expected)
    at = error.pos if isinstance(error, json.JSONDecodeError) else start
    if is_cut and (at - start > expected.max_row_bytes or "Unterminated" in str(error)):
        return expected.row_too_long(line)
    shown = max(start, at - 30, text.rfind("\n", 0, at) + 1)
    message = _not_json(text[shown : shown + 100] if text[at:].strip() else "", expected)
    return Unreadable("bad_json", message, line + text.count("\n", start, at))


def _not_json(text: str, expected: Expectation) -> str:
    found = f"{quoted(text.strip())} is not valid JSON" if text else "The JSON is cut short"
    return f"{found}. {expected.good_line}".strip()


def _check_depth(
    lines: Sequence[int], records: list[Any], expected: Expectation, around: int = 0
) -> None:
    def is_too_deep(values: list[Any]) -> bool:
        for _ in range(expected.max_json_depth - around):
            # The items of the lists and the values of the objects, at the speed of C.
            if not (values := gc.get_referents(*values)):
                return False
        return not {list, dict}.isdisjoint(map(type, values))

    if is_too_deep(records):
        pairs = zip(lines, records, strict=True)
        raise _too_deep(next(line for line, record in pairs if is_too_deep([record])), expected)


def _too_deep(line: int, expected: Expectation) -> Unreadable:
    what = "The JSON is nested more than {} deep. Write one flat object for each example"
    message = past_limit(what, "max_json_depth", expected.max_json_depth)
    return Unreadable("too_large", message, line)
