"""Runs and judgements in a file: a line for each document, as at TREC, or a cell for each query."""

import math
import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..findings import Findings, Unreadable
from ..numerals import parse_number
from ..text import column_key, quoted
from .cells import Cells, cell_text
from .column_names import LABEL_KEYS, PREDICTION_KEYS
from .keys import Column, TaskKeys
from .lists import as_lists, collection, lengths_of, lines_of
from .number_cells import number_in, numbers_in
from .parser import Parser
from .rows import Answers, Mask, Positions, as_numpy
from .table import Table
from .tally import Values

MAX_DOCUMENTS_FOR_A_QUERY = 10_000
QUERY_KEYS = ("qid", "queryid", "topicid", "topic", "questionid")

_DOCUMENT_KEYS = ("docid", "docno", "corpusid", "documentid", "passageid", "pid", "doc", "document")
_SCORE_KEYS = ("score", "sim", "similarity", "relevance", "rel", "grade", "rsv")
_HEADERS = {*QUERY_KEYS, *_DOCUMENT_KEYS, *_SCORE_KEYS, "rank", "query"}
_JUDGED_BYTES = 5000


class _Results(NamedTuple):
    """An item for each document."""

    rows: Positions
    documents: pa.StringArray
    values: Values
    """Its grade or its score."""
    lines: Positions


def judgements(rows: Positions, documents: pa.Array, grades: NDArray[Any], count: int) -> Answers:
    """Sorted, so that equal labels are equal."""
    order = pc.sort_indices(
        pa.table({"row": rows, "id": documents}), [("row", "ascending"), ("id", "ascending")]
    )
    items = pa.StructArray.from_arrays([documents, grades.astype(np.int32)], ["document", "grade"])
    return as_lists(items.take(order), np.bincount(rows, None, count))


class Runs(Parser):
    takes_objects = True

    def __init__(self, task: TaskKeys, *, for_labels: bool) -> None:
        self._task, self._for_labels = task, for_labels
        self._layout = (
            "query 0 document grade" if for_labels else "query Q0 document rank score name"
        )

    def heads_answers(self, name: str) -> bool:
        return column_key(name) in _HEADERS

    def is_valid(self, text: str) -> bool:
        return collection(text) is not None

    def is_attempt(self, text: str) -> bool:
        return bool(text.strip())

    def unscored(self, cells: Cells) -> Mask:
        return cells.among("", "-", "[]", "{}")

    def read_text(self, text: bytes, findings: Findings) -> Table | None:
        """Columns may be parted by any mix of tabs and spaces."""
        start = text[:_JUDGED_BYTES].decode(errors="ignore").split("\n")[:50]
        rows = [line.split() for line in start if line.strip() and line[0] != "#"]
        if not (width := self._width_of(rows)):
            return None
        fields = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines_of(text)))
        firsts, widths = pc.list_element(fields, 0), lengths_of(fields)
        is_row = ~as_numpy(pc.match_substring_regex(firsts, "^(#|$)"))
        # Up to the first line that is like the rest, there is a title or a header.
        above = next(at for at, row in enumerate(rows) if self._width_of([row]) == width)
        is_row[np.flatnonzero(is_row)[:above]] = False
        header = rows[above - 1] if above and len(rows[above - 1]) == width else []
        is_named = sum(map(self.heads_answers, header)) > 1
        findings.problems.add_rows(
            "bad_row",
            np.flatnonzero(is_row & (widths != width)),
            np.arange(len(fields)) + 1,
            lambda row: (
                f"This line has {widths[row]:,} columns, and the others {width}. "
                f"TREC's layout is: {self._layout}."
            ),
        )
        kept = np.flatnonzero(is_row & (widths == width))
        columns = [Cells(pc.list_element(fields.take(kept), at)) for at in range(width)]
        names: list[Column] = list(header) if is_named else list(range(1, width + 1))
        return Table(names, columns, kept + 1)

    def _width_of(self, rows: list[list[str]]) -> int | None:
        """If most of them have a number where TREC has the score or the grade."""
        widths = Counter(
            len(row)
            for row in rows
            if 3 <= len(row) <= 6 and parse_number(row[min(len(row), 5) - 1]) is not None
            if not re.search(r"[\[{]", row[0] + row[1][0]) and "," not in row[0]
        )
        width, count = max(widths.items(), key=lambda each: each[1], default=(0, 0))
        return width if 2 * count > len(rows) else None

    def gather(self, table: Table, findings: Findings) -> Table:
        if (found := self._long_columns(table)) is None:
            return table
        query, document, value, is_rank = found
        queries = pc.utf8_trim_whitespace(table[query].texts.fill_null("")).dictionary_encode()
        rows = as_numpy(queries.indices).astype(np.intp)
        values = np.ones(len(table)) if value is None else numbers_in(table[value])[0]
        if is_rank is None:
            is_rank = _are_ranks(rows, values, table)
        documents = pc.utf8_trim_whitespace(table[document].texts.fill_null(""))
        results = _Results(rows, documents, -values if is_rank else values, table.lines)
        answers = self._answers(results, len(queries.dictionary), findings)
        firsts = table.take(np.unique(rows, return_index=True)[1])
        if not table.has_header:
            own = self._task.id_column
            firsts = Table([own if isinstance(own, str) else "qid"], [firsts[1]], firsts.lines)
        elif column_key(query) == "query":
            firsts = replace(
                firsts, names=["qid" if each == query else each for each in table.names]
            )
        return firsts.with_answers(Cells.of_answers(answers), [document, value])

    def _long_columns(
        self, table: Table
    ) -> tuple[Column, Column, Column | None, bool | None] | None:
        """Of the query, the document and its value, and whether that is a rank, if it is known."""
        if not table.has_header:
            return self._unnamed_columns(table)
        query = table.find(self._task.id_column, *QUERY_KEYS, "query", "id", "idx", "index")
        document = table.find(*_DOCUMENT_KEYS)
        if query is None or document is None or collection(table[document][0]) is not None:
            return None
        own = [self._task.label_column, *LABEL_KEYS] if self._for_labels else []
        value = table.find(*own, *([] if own else PREDICTION_KEYS), *_SCORE_KEYS)
        if value is not None or self._for_labels:
            return query, document, value, False
        if (rank := table.find("rank")) is None:
            message = "Nothing says in which order the documents are. Add a column score or rank."
            raise Unreadable("missing_column", message)
        return query, document, rank, True

    def _unnamed_columns(self, table: Table) -> tuple[Column, Column, Column, bool | None] | None:
        width = len(table.names)
        if width < 3:
            return None
        is_trec = len(set(table[2].sample)) <= 2 or self._for_labels
        if width == 3:
            return 1, 2, 3, False if self._for_labels else None
        if is_trec and (width == 4 if self._for_labels else width in (5, 6)):
            return 1, 3, min(width, 5), False
        other = "a run" if self._for_labels else "judgements"
        seems = f", as in {other}" if is_trec and width <= 6 else ""
        message = f"The lines have {width} columns{seems}. Write: {self._layout}."
        raise Unreadable("ambiguous_column", message, table.lines[0])

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        pairs = list(map(self._pairs, cells.values()))
        rows = np.repeat(np.arange(len(pairs)), list(map(len, pairs)))
        documents = Cells.of([document for own in pairs for document, _ in own])
        values = np.array([value for own in pairs for _, value in own], np.float64)
        texts = pc.utf8_trim_whitespace(documents.texts)
        if documents.is_nested is not None:
            texts = pc.if_else(documents.is_nested, "", texts)
        return self._answers(_Results(rows, texts, values, lines[rows]), len(pairs), findings)

    def _pairs(self, value: Any) -> list[tuple[Any, float]]:
        """Each document with its grade or its score. A list without them is in order."""
        if (items := collection(value)) is None:
            items = re.findall(r"[^\s,;|]+", value)
        pairs = list(items.items()) if isinstance(items, dict) else list(map(_as_pair, items))
        if all(own is None for _, own in pairs):
            return [(each, 1 if self._for_labels else -at) for at, (each, _) in enumerate(pairs)]
        return [(each, _as_number(own)) for each, own in pairs]

    def _answers(self, results: _Results, count: int, findings: Findings) -> Answers:
        rows, documents, values, lines = results
        sizes, problems = np.bincount(rows, None, count), findings.problems
        if not self._for_labels and sizes.max(initial=0) > MAX_DOCUMENTS_FOR_A_QUERY:
            message = (
                f"This query has {sizes.max():,} documents, and the limit is "
                f"{MAX_DOCUMENTS_FOR_A_QUERY:,}. Keep the best of them."
            )
            raise Unreadable("too_large", message, lines[np.argmax(rows == sizes.argmax())])
        is_valid = np.isfinite(values)
        what = "score. Write a finite number"
        if self._for_labels:
            is_valid &= (values == values.round()) & (np.abs(values) < 2**31)
            what = "grade. Write a whole number, with 0 for a document that is not relevant"
        problems.add_rows(
            "not_a_number",
            np.flatnonzero(~is_valid),
            lines,
            lambda at: f"{quoted(documents[at].as_py())} has no valid {what}.",
        )
        nameless = np.flatnonzero(as_numpy(pc.equal(documents, "")))
        problems.add_rows("unknown_label", nameless, lines, "A document here has no id. Give one.")
        self._refuse_repeats(results, findings)
        values = np.where(is_valid, values, 0)
        if self._for_labels:
            return judgements(rows, documents, values, count)
        # trec_eval keeps 32 bits of a score, and breaks ties by the ids, the last one first.
        with np.errstate(over="ignore"):
            keys = pa.table({"row": rows, "score": values.astype(np.float32), "id": documents})
        ways = [("row", "ascending"), ("score", "descending"), ("id", "descending")]
        return as_lists(documents.take(pc.sort_indices(keys, ways)), sizes)

    def _refuse_repeats(self, results: _Results, findings: Findings) -> None:
        rows, documents, _, lines = results
        keys = rows * len(rows) + as_numpy(documents.dictionary_encode().indices)
        order = np.argsort(keys, kind="stable")
        again = np.sort(order[1:][keys[order[1:]] == keys[order[:-1]]])
        findings.problems.add_rows(
            "duplicate_document",
            again,
            lines,
            lambda at: f"{quoted(documents[at].as_py())} comes twice for this query. Keep one.",
        )


def _are_ranks(rows: Positions, values: Values, table: Table) -> bool:
    """MS MARCO's runs have a rank in their third column, and others a score."""
    if not (values == values.round()).all():
        return False
    order = np.argsort(rows, kind="stable")
    places = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    if set(np.unique(values[order] - places)) in ({0}, {1}):
        return True
    message = (
        "The whole numbers in the third column could be ranks or scores. Add a first line that "
        "names the columns: qid, docid, and rank or score."
    )
    raise Unreadable("ambiguous_column", message, table.lines[0])


def _as_pair(item: Any) -> tuple[Any, Any]:
    if isinstance(item, list) and len(item) == 2:
        return item[0], item[1]
    if not isinstance(item, dict):
        return item, None
    by_key = {column_key(key): value for key, value in item.items()}
    document = next((by_key[key] for key in (*_DOCUMENT_KEYS, "id") if key in by_key), "")
    score = next((by_key[key] for key in (*_SCORE_KEYS, "label") if key in by_key), None)
    return document, -_as_number(by_key["rank"]) if score is None and "rank" in by_key else score


def _as_number(value: Any) -> float:
    if type(value) is float or type(value) is bool:
        return float(value)
    return math.nan if isinstance(value, list | dict) else number_in(cell_text(value))
