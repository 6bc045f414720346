"""One cell's spans, in any of their forms: pairs, triples, objects or the characters' offsets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...core.cells import cell_text
from ...core.numerals import parse_integer
from ...core.text import column_key, quoted
from ..lists import broken_list, collection

MAX_OFFSET = 10**15  # a float still counts the characters exactly

_START_KEYS = ("start", "begin", "startoffset", "startchar", "charstart")
_END_KEYS = ("end", "endoffset", "endchar", "charend")
_CLASS_KEYS = ("class", "label", "labels", "type", "tag", "category", "entity", "entitygroup")
_TEXT_KEYS = ("text", "word", "mention", "surface")
_PROBABILITY_KEYS = ("prob", "probability")
_ADVICE = "Write a list such as [[0, 5], [9, 12]], or [] for a row without spans."


class Span(NamedTuple):
    start: int
    end: int
    """The offset after its last character, as in a slice."""
    label: str = ""


class Written(NamedTuple):
    """What a cell holds."""

    spans: list[Span]
    offsets: list[int]
    """The numbers as they came, where the cell lists characters. Each run of them is a span."""
    text_lengths: Sequence[int] = ()
    """Of each span's own text, or 0 where it quotes none."""


class NoSpans(ValueError):
    """A cell cannot be read as spans. The message says why, and what to write."""


def read_cell(value: Any) -> Written:
    """Return the spans that a cell holds or spells, or raise NoSpans."""
    value = value.replace("\N{NO-BREAK SPACE}", " ") if isinstance(value, str) else value
    if (items := collection(value)) is None:
        what = f"{quoted(value)} is no list of spans." if value.strip() else "This row is empty."
        raise NoSpans(broken_list(value) or f"{what} {_ADVICE}")
    items = [items] if isinstance(items, dict) else items
    if {list, dict}.isdisjoint(map(type, items)):
        offsets = list(map(_offset, items))
        return Written(_runs(offsets), offsets)
    return Written(list(map(_span, items)), [], list(map(_text_length, items)))


def _text_length(item: Any) -> int:
    """Return the length of a span's own text, without a tokenizer's marks before it."""
    texts = (item.get(key) for key in _TEXT_KEYS if isinstance(item, dict))
    return next((len(x.lstrip("#▁Ġ").strip()) for x in texts if isinstance(x, str)), 0)


def _runs(offsets: list[int]) -> list[Span]:
    every = set(offsets)
    starts = sorted(each for each in every if each - 1 not in every)
    ends = sorted(each + 1 for each in every if each + 1 not in every)
    return list(map(Span, starts, ends))


def _span(item: Any) -> Span:
    parts = _parts_of_object(item) if isinstance(item, dict) else item
    if not isinstance(parts, list) or len(parts) not in (2, 3):
        raise NoSpans(
            f"{quoted(cell_text(item))} is no span. Write [start, end] or [start, end, class], or "
            'an object with one "start", one "end" and at most one "class".'
        )
    start, end = _offset(parts[0]), _offset(parts[1])
    if end <= start:
        raise NoSpans(
            f"The span from {start} to {end} holds no character. Its end is the offset after its "
            "last character, as in text[start:end]."
        )
    return Span(start, end, cell_text(parts[2]).strip() if len(parts) == 3 else "")


def _parts_of_object(item: dict[str, Any]) -> list[Any] | None:
    """Return the start, the end and any class, unless one is missing or stated in two ways."""
    by_key = {column_key(key): value for key, value in item.items() if value is not None}
    if any(by_key.get(key, 1) != 1 for key in _PROBABILITY_KEYS):
        raise NoSpans("These spans have probabilities. List only those that count, without them.")
    starts, ends, labels = (
        list({_only(by_key[key]) for key in keys if key in by_key})
        for keys in (_START_KEYS, _END_KEYS, _CLASS_KEYS)
    )
    return [*starts, *ends, *labels] if len(starts) == len(ends) == 1 else None


def _only(value: Any) -> str:
    """Return a value's text. Label Studio puts a span's class in a list."""
    return cell_text(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _offset(value: Any) -> int:
    number = value if type(value) is int else parse_integer(cell_text(value))
    if number is None or not 0 <= number <= MAX_OFFSET:
        shown = quoted(text) if (text := cell_text(value)) else "A missing value"
        raise NoSpans(f"{shown} is no offset: count the characters from 0. {_ADVICE}")
    return number
