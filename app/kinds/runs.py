"""Runs and judgements in a file: gathered from a line for each document, or in a cell."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..findings import Findings, Unreadable
from ..text import column_key, quoted
from .cells import Cells
from .column_names import names_gold
from .keys import Column, TaskKeys
from .lists import as_lists, broken_list, collection, side_by_side
from .number_cells import number_of, numbers_in
from .parser import Parser
from .rows import Answers, Mask, Positions, as_numpy
from .table import Table
from .tally import Values
from .trec import DOCUMENT_KEYS, HEADERS, SCORE_KEYS, long_columns, read_trec

MAX_DOCUMENTS_FOR_A_QUERY = 10_000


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

    def heads_answers(self, name: str) -> bool:
        return column_key(name) in HEADERS

    def is_valid(self, text: str) -> bool:
        return collection(text) is not None

    def is_attempt(self, text: str) -> bool:
        return bool(text.strip())

    def unscored(self, cells: Cells) -> Mask:
        return cells.among("", "-", "[]", "{}")

    def read_text(self, text: bytes, findings: Findings) -> Table | None:
        return read_trec(text, findings, for_labels=self._for_labels)

    def gather(self, table: Table, findings: Findings) -> Table:
        found = long_columns(table, self._task, findings, for_labels=self._for_labels)
        if found is None:
            return self._with_scores(table)
        query, document, value, is_rank = found
        queries = pc.utf8_trim_whitespace(table[query].texts.fill_null("")).dictionary_encode()
        rows = as_numpy(queries.indices).astype(np.intp)
        values = np.ones(len(table)) if value is None else numbers_in(table[value])[0]
        if value is not None and self._for_labels:
            values[table[value].among("true", "True", "TRUE")] = 1
            values[table[value].among("false", "False", "FALSE")] = 0
        if is_rank is None:
            is_rank = _are_ranks(rows, values, table)
        results = _Results(rows, _ids(table[document]), -values if is_rank else values, table.lines)
        answers = self._answers(results, len(queries.dictionary), findings)
        firsts = table.take(np.unique(rows, return_index=True)[1])
        if not table.has_header:
            own = self._task.id_column
            firsts = Table([own if isinstance(own, str) else "qid"], [firsts[1]], firsts.lines)
        elif column_key(query) == "query":
            firsts = replace(firsts, names=["qid" if n == query else n for n in table.names])
        return firsts.with_answers(Cells.of_answers(answers), [document, value])

    def _with_scores(self, table: Table) -> Table:
        """A list of documents may have a list of their scores or grades beside it."""
        if (scores := table.find("scores", "grades", *SCORE_KEYS)) is None:
            return table
        for name in (name for name in table.names if name != scores and not names_gold(name)):
            is_list = isinstance(collection(table[name][0]), list)
            if is_list and (pairs := side_by_side(table[name], table[scores])):
                self._refuse_distances(pairs, scores)
                answers = Cells.of([list(map(list, row)) for row in pairs])
                return table.with_answers(answers, [name, scores])
        return table

    def _refuse_distances(self, rows: list[list[tuple[Any, Any]]], name: Column) -> None:
        steps = np.concatenate([np.diff([number_of(score) for _, score in row]) for row in rows])
        if not self._for_labels and (steps >= 0).all() and steps.any():
            message = (
                f"{quoted(name)} rises along every list, so it may hold distances. Leave it out "
                "if the best document comes first, and otherwise turn the lists around."
            )
            raise Unreadable("ambiguous_column", message)

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        values = cells.values()
        faults = {row: broken_list(v) for row, v in enumerate(values) if collection(v) is None}
        broken = [row for row, fault in faults.items() if fault]
        findings.problems.add_rows("unknown_label", broken, lines, lambda row: str(faults[row]))
        pairs = list(map(self._pairs, values))
        rows = np.repeat(np.arange(len(pairs)), list(map(len, pairs)))
        documents = Cells.of([document for own in pairs for document, _ in own])
        scores = np.array([score for own in pairs for _, score in own], np.float64)
        results = _Results(rows, _ids(documents), scores, lines[rows])
        return self._answers(results, len(pairs), findings)

    def _pairs(self, value: Any) -> list[tuple[Any, float]]:
        """Each document with its grade or its score. A list without them is in order."""
        if (items := collection(value)) is None:
            parts = re.split("[,;|]", value) if re.search("[,;|]", value) else value.split()
            items = list(filter(str.strip, parts))
        pairs = list(items.items()) if isinstance(items, dict) else list(map(_as_pair, items))
        if all(own is None for _, own in pairs):
            return [(each, 1 if self._for_labels else -at) for at, (each, _) in enumerate(pairs)]
        return [(each, number_of(own)) for each, own in pairs]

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


def _ids(documents: Cells) -> pa.StringArray:
    """Empty where a cell is no id. NumPy and pandas may write all whole numbers as 7.0."""
    texts = pc.utf8_trim_whitespace(documents.texts.fill_null(""))
    if documents.is_nested is not None:
        texts = pc.if_else(documents.is_nested, "", texts)
    if len(texts) and pc.all(pc.match_substring_regex(texts, r"^\d+\.0$")).as_py():
        return pc.utf8_slice_codeunits(texts, 0, -2)
    return texts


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
    document = next((by_key[key] for key in (*DOCUMENT_KEYS, "id") if key in by_key), "")
    score = next((by_key[key] for key in (*SCORE_KEYS, "label") if key in by_key), None)
    return document, -number_of(by_key["rank"]) if score is None and "rank" in by_key else score
