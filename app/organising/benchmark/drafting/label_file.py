"""A label file as a table, read while there is no task to say what to expect of it."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ....core.cells import Cells
from ....core.findings import Findings, Unreadable
from ....core.numerals import parse_integer, parse_number
from ....core.table import Table
from ....core.text import column_key
from ....kinds.column_names import LABEL_KEYS, USUAL_ID_KEYS, names_ids
from ....kinds.nested_json import nested_rows
from ....kinds.ranking.trec import QUERY_KEYS
from ....kinds.registry import KINDS
from ....reading.expectation import Expectation
from ....reading.formats.any_file import table_of
from ....reading.formats.decoding import as_utf8
from ....reading.sources import Source
from .task_config import are_entity_tags

Layout = Literal["table", "conll", "ranking", "multi_answer"]

_HEADERS = (*USUAL_ID_KEYS, *LABEL_KEYS, "answers", "answer", "nertags", "tags", "references")
_MOST_REPEATED_VALUES = 50
_NO_TABLE = Table([], [], np.arange(0))


class LabelFile(NamedTuple):
    source: Source
    layout: Layout
    table: Table
    """For CoNLL, a row for each token. Empty where the layout alone decides the task."""


class _AnyLabels(Expectation):
    keeps_json = True

    def __init__(self, first_line: str) -> None:
        names = re.findall(r"[^\t,;\"]+", first_line[:10_000])
        is_header = any(names_ids(name) and not re.search(r"[\d ]", name) for name in names)
        super().__init__([*_HEADERS, "class", *(names if is_header else ())])
        self._nested = KINDS["text"](name="any", kind="text", metrics=("em",))

    def flatten(self, record: dict[str, Any]) -> list[dict[str, Any]] | None:
        return nested_rows(self._nested, record, in_full=False)


def read_label_file(source: Source, findings: Findings) -> LabelFile:
    data, text = b"".join(source.chunks()), ""
    if source.extension not in (".parquet", ".xlsx"):
        text = as_utf8(data, source.extension, findings).decode().replace("\r\n", "\n")
        if own := _own_layout(text):
            return LabelFile(source, *own)
    if not len(table := _with_header(_table(data, text, source))):
        raise Unreadable("no_labels", "The file has no rows.")
    keys = set(map(column_key, table.names))
    if not keys.isdisjoint(QUERY_KEYS) and not keys.isdisjoint(("docid", "corpusid", "docno")):
        return LabelFile(source, "ranking", _NO_TABLE)
    if {"idxquestion", "idxanswer"} <= keys:
        return LabelFile(source, "multi_answer", _NO_TABLE)
    return LabelFile(source, "table", table)


def has_few_values(cells: Cells) -> bool:
    return 1 < len(cells.texts.unique()) <= min(_MOST_REPEATED_VALUES, len(cells) - 1)


def _own_layout(text: str) -> tuple[Layout, Table] | None:
    """Recognise MultiRC's nested questions, TREC's judgements and CoNLL's columns."""
    if re.match(r'\s*\{[^\n]*"questions"\s*:\s*\[\s*\{[^\n]*"answers"', text[:100_000]):
        return "multi_answer", _NO_TABLE
    if text.lstrip().startswith(('{"', "{\n", '["', "[[", "[{", "[\n")):
        return None
    lines = (line for line in text.split("\n") if not re.match(r"#\s.*[\s=]|# new\w+$", line))
    # CoNLL-U's words may hold spaces, and its ranges such as 1-2 are no tokens.
    rows = [line.split("\t" if line.count("\t") == 9 else None) for line in lines]
    filled = [row for row in rows if row and row[0] != "-DOCSTART-"]
    filled = [row for row in filled if len(row) != 10 or not re.fullmatch(r"\d+[-.]\d+", row[0])]
    width, count = max(Counter(map(len, filled)).items(), key=lambda x: x[1], default=(0, 0))
    if count <= 0.95 * len(filled):
        return None
    even = [row for row in filled if len(row) == width]
    if width == 4 and len({row[1] for row in even}) == 1 and parse_integer(even[-1][3]) is not None:
        return "ranking", _NO_TABLE
    has_gaps = [] in rows[rows.index(filled[0]) : -2]
    has_header = not has_gaps and width > 1 and names_ids(even[0][0])
    is_tagged = are_entity_tags([row[-1] for row in even], share=0.9) and not has_header
    is_conll_u = width == 10 and even[0][0] == "1" and text.count("\t") >= 9 * count
    repeats = 2 * len({row[-1] for row in even}) < count
    if not (is_tagged or (width > 1 and has_gaps and repeats) or (is_conll_u and "\n\n" in text)):
        return None
    # A token with a space in it shifts the columns, so that only the last can be told.
    tokens = even if width > 2 else [[row[0], row[-1]][-width:] for row in filled]
    columns = [Cells.of(column) for column in zip(*tokens, strict=True)]
    return "conll", Table(list(range(1, width + 1)), columns, np.arange(len(tokens)))


def _table(data: bytes, text: str, source: Source) -> Table:
    lines = text.rstrip().split("\n")
    is_named_so = source.extension in (".csv", ".json", ".jsonl", ".parquet", ".xlsx")
    is_json = re.match(r'\s*(\{\s*"|\[\s*[\[{"\d])', text)
    if is_named_so or is_json or 2 * sum("\t" in line for line in lines[:50]) > len(lines[:50]):
        expected = _AnyLabels("" if is_json else lines[0]).within(source.limits)
        return table_of(data, source.extension, expected, Findings(""))
    return Table([1], [Cells.of(lines if text.strip() else [])], np.arange(len(lines)))


def _with_header(table: Table) -> Table:
    """Take the first row for a header if it has words that the rest of their column is unlike."""
    if table.has_header or len(table) < 3:
        return table
    rest = table.take(np.arange(1, len(table)))
    firsts = [column[0].strip() for column in table.columns]

    def stands_out(name: str, below: Cells) -> bool:
        are_numbers = None not in map(parse_number, below.sample)
        is_alone = name not in below.distinct()[0] and has_few_values(below) and len(firsts) > 1
        are_lists = all(each.startswith("[") for each in below.sample) and name.isidentifier()
        is_known = len(firsts) > 1 and column_key(name) in ("ref", "reference", "target", "text")
        is_id = names_ids(name) and not re.search(r"\d", name)
        return are_numbers or is_alone or are_lists or is_known or is_id

    are_names = all(parse_number(each) is None and len(each) < 60 for each in firsts)
    if are_names and any(map(stands_out, firsts, rest.columns)):
        return replace(rest, names=list(firsts))
    return table
