"""Which columns of a label file hold the ids and the labels, while there is no task to say."""

import json
import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..findings import Findings, Unreadable
from ..kinds import guessing
from ..kinds.cells import Cells
from ..kinds.column_names import LABEL_KEYS, USUAL_ID_KEYS, is_unnamed, names_gold, names_ids
from ..kinds.guessing import Keys
from ..kinds.keys import Column
from ..kinds.registry import KINDS
from ..kinds.table import Table
from ..numerals import parse_number
from ..settings import Limits
from ..text import column_key
from .decoding import as_utf8
from .expectation import Expectation
from .files import Source
from .formats import table_of

_LABEL_KEYS = (*LABEL_KEYS, "answers", "answer", "nertags", "tags", "class", "references")
_SLICE_KEYS = ("language", "lang", "genre", "domain", "source", "dataset", "subset", "locale")
_NO_LABEL_KEYS = (*_SLICE_KEYS, "usage", "split", "tokens")
_MOST_SLICES = 50


class Guess(NamedTuple):
    keys: Keys
    is_sure: bool = True
    """If not, no column is named for labels, and this may be a split that has none."""
    slice_columns: tuple[str, ...] = ()
    other_columns: tuple[str, ...] = ()


class _AnyLabels(Expectation):
    keeps_json = True

    def __init__(self, first_line: str) -> None:
        names = re.findall(r"[^\t,;\"]+", first_line[:10_000])
        is_header = any(names_ids(name) and not re.search(r"[\d ]", name) for name in names)
        super().__init__([*USUAL_ID_KEYS, *_LABEL_KEYS, *(names if is_header else ())])
        self._nested = KINDS["text"](name="any", kind="text", metrics=("em",))

    def flatten(self, record: dict[str, Any]) -> list[dict[str, Any]] | None:
        return self._nested.flatten(record, in_full=False)


def guess_task(source: Source, findings: Findings) -> Guess:
    data, text = b"".join(source.chunks()), ""
    if source.extension not in (".parquet", ".xlsx"):
        text = "\n".join(as_utf8(data, source.extension, (), findings).decode().split("\r\n"))
        if keys := guessing.of_own_layout(text):
            return Guess(keys)
    table = _table(data, text, source.extension, source.limits)
    if not len(table):
        raise Unreadable("no_labels", "The file has no rows.")
    if keys := guessing.of_columns(list(map(str, table.names))):
        return Guess(keys)
    ids = _id_column(table)
    slices = [n for n in table.names if column_key(n) in _SLICE_KEYS and _is_few(table[n])]
    keys, used = _labels(table, [name for name in table.names if name != ids])
    if ids is None and keys["kind"] != guessing.RANKING["kind"]:
        keys = keys | {"ids": "position"}
    elif isinstance(ids, str) and ids and column_key(ids) not in USUAL_ID_KEYS:
        keys = keys | {"id_column": ids}
    others = [n for n in table.names if isinstance(n, str) and n not in (ids, "", *used, *slices)]
    is_sure = not table.has_header or table.find(*_LABEL_KEYS) is not None
    return Guess(keys, is_sure, tuple(map(str, slices)), tuple(others))


def _table(data: bytes, text: str, extension: str, limits: Limits | None) -> Table:
    lines = text.rstrip().split("\n")
    is_named_so = extension in (".csv", ".json", ".jsonl", ".parquet", ".xlsx")
    is_json = re.match(r'\s*(\{\s*"|\[\s*[\[{"\d])', text)
    if is_named_so or is_json or 2 * sum("\t" in line for line in lines[:50]) > len(lines[:50]):
        expected = _AnyLabels("" if is_json else lines[0]).within(limits)
        return _with_header(table_of(data, extension, expected, Findings("")))
    return _with_header(
        Table([1], [Cells.of(lines if text.strip() else [])], np.arange(len(lines)))
    )


def _with_header(table: Table) -> Table:
    """A first row of words that the rest of their column is unlike."""
    if table.has_header or len(table) < 3:
        return table
    rest = table.take(np.arange(1, len(table)))
    firsts = [column[0].strip() for column in table.columns]

    def stands_out(name: str, below: Cells) -> bool:
        are_numbers = None not in map(parse_number, below.sample)
        is_alone = name not in below.distinct()[0] and _is_few(below) and len(firsts) > 1
        return are_numbers or is_alone or (names_ids(name) and not re.search(r"\d", name))

    are_names = all(parse_number(each) is None and len(each) < 60 for each in firsts)
    if are_names and any(map(stands_out, firsts, rest.columns)):
        return replace(rest, names=list(firsts))
    return table


def _is_few(cells: Cells) -> bool:
    return 1 < len(cells.texts.unique()) <= min(_MOST_SLICES, len(cells) - 1)


def _id_column(table: Table) -> Column | None:
    def could_be(name: Column) -> bool:
        cells = table[name]
        are_words = all(len(text.split()) == 1 for text in cells.sample)
        return are_words and cells.is_nested is None and len(cells.texts.unique()) == len(cells)

    named = [name for name in table.names if isinstance(name, str) and names_ids(name)]
    usual = [name for name in named if column_key(name) in USUAL_ID_KEYS]
    first = [name for name in table.names[:1] if len(table.names) > 1]
    first = [name for name in first if column_key(name) not in _LABEL_KEYS]
    return next(filter(could_be, [*usual, *named, *first]), None)


def _labels(table: Table, names: list[Column]) -> tuple[Keys, list[Column]]:
    """With the columns that hold them."""
    names = [n for n in names if column_key(n) not in _NO_LABEL_KEYS and not names_ids(n)]
    names = [name for name in names if isinstance(name, int) or not is_unnamed(name)]
    known = table.find(*_LABEL_KEYS)
    like = [name for name in names if "label" in column_key(name) or names_gold(name)]
    marks = [name for name in names if table[name].among("0", "1", "-1", "0.0", "1.0").all()]
    if known is None and len(marks) > 1 and table.has_header:
        ones = sum(table[name].among("1", "1.0").astype(int) for name in marks)
        is_one = bool(np.all(ones == 1))
        return guessing.of_indicators(list(map(str, marks)), one_in_each_row=is_one), marks
    if not (likely := [known] if known else like or _likeliest_first(table, names)):
        raise Unreadable("no_labels", "No column could hold labels.")
    name, tokens = likely[0], table.find("tokens", "words")
    if table[name].among("", "-1").all():
        raise Unreadable("no_labels", "Every label is empty or -1, which marks a hidden label.")
    values = _values(table[name])
    keys = guessing.of_values(values, str(name), table[tokens].values() if tokens else None)
    is_usual = column_key(name) in (*LABEL_KEYS, "answers") or (
        len(table.names) <= 2 and name in (1, 2)
    )
    return keys if is_usual else keys | {"label_column": name}, [name]


def _likeliest_first(table: Table, names: list[Column]) -> list[Column]:
    """Labels usually come last, but classes are likelier than a text or a list beside them."""

    def is_plain(cells: Cells) -> bool:
        are_numbers = None not in map(parse_number, cells.sample)
        return (are_numbers or _is_few(cells)) and cells.is_nested is None and all(cells.sample)

    return sorted(names, key=lambda name: is_plain(table[name]))[::-1]


def _values(cells: Cells) -> list[Any]:
    if cells.parsed is not None:
        return list(map(json.loads, cells.parsed.to_pylist()))
    texts = cells.strings()
    numbers = list(map(parse_number, filter(None, texts)))
    return list(texts) if None in numbers else list(numbers)
