"""Runs and judgements in a file: gathered from a line for each document, or in a cell."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...core.cells import Cells, is_printed, likely_cause
from ...core.findings import Findings, Unreadable
from ...core.rows import Answers, Mask, Positions, as_numpy, matching
from ...core.table import Table, equally_fit
from ...core.text import column_key, quoted
from ..column_names import PREDICTION_KEYS, names_ids
from ..keys import TaskConfig
from ..lists import as_lists, broken_list, collection, side_by_side
from ..number_cells import number_of, numbers_in
from ..parser import Parser
from ..tally import Values
from .trec import DOCUMENT_KEYS, GRADE_KEYS, HEADERS, SCORE_KEYS, long_columns, read_trec

MAX_DOCUMENTS_FOR_A_QUERY = 10_000

_MOST_RISES_BY_CHANCE = 3


class _Results(NamedTuple):
    """The queries' documents, as arrays with an item for each document."""

    rows: Positions
    documents: pa.StringArray
    values: Values
    """Its grade or its score."""
    lines: Positions


def judgements(rows: Positions, documents: pa.Array, grades: NDArray[Any], count: int) -> Answers:
    """Return the grades as labels, sorted so that equal labels are equal."""
    order = pc.sort_indices(
        pa.table({"row": rows, "id": documents}), [("row", "ascending"), ("id", "ascending")]
    )
    items = pa.StructArray.from_arrays([documents, grades.astype(np.int32)], ["document", "grade"])
    return as_lists(items.take(order), np.bincount(rows, None, count))


class Runs(Parser):
    takes_objects = True

    def __init__(self, task: TaskConfig, *, for_labels: bool) -> None:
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
        found = long_columns(table, self._task, for_labels=self._for_labels)
        if found is None:
            return self._with_scores(table)
        query, document, value, is_rank, rank, rivals = found
        queries = pc.utf8_trim_whitespace(table[query].texts.fill_null("")).dictionary_encode()
        rows = as_numpy(queries.indices).astype(np.intp)
        values = np.ones(len(table)) if value is None else numbers_in(table[value])[0]
        if value is not None and self._for_labels:
            values[table[value].among("true", "True", "TRUE")] = 1
            values[table[value].among("false", "False", "FALSE")] = 0
        if is_rank is None:
            is_rank = _are_ranks(rows, values, table)
        if rank is not None:
            _require_one_order(rows, values, numbers_in(table[rank])[0], may_be_grades=rank != 4)
        elif not is_rank and not self._for_labels:
            _require_one_order(rows, values, None, may_be_grades=False)
        for name in rivals:
            steps = _steps(rows, numbers_in(table[name])[0], values)
            if (steps > 0).any() and (steps < 0).any():
                raise equally_fit([str(value), name], "prediction")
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
        """Join a list of documents with the list of scores or grades beside it, if there is one."""
        lists = [name for name in table.names if isinstance(collection(table[name][0]), list)]
        scores = table.find("scores", "grades", *SCORE_KEYS)
        if scores is None and self._for_labels and len(lists) > 1:
            scores = next((name for name in lists if _are_grades(table[name])), None)
        if scores is None:
            return table
        lists = table.named(PREDICTION_KEYS) or [name for name in lists if name != scores]
        if not lists or not (pairs := side_by_side(table[lists[0]], table[scores])):
            return table
        if len(lists) > 1 and not self._for_labels:
            raise equally_fit(lists, "prediction")
        answers = Cells.of([list(map(list, row)) for row in pairs])
        return table.with_answers(answers, [lists[0], scores])

    def parse(self, cells: Cells, lines: Positions, findings: Findings) -> Answers:
        values = cells.values()
        faults = {row: broken_list(v) for row, v in enumerate(values) if collection(v) is None}
        broken = [row for row, fault in faults.items() if fault]
        findings.problems.add_rows("unknown_label", broken, lines, lambda row: str(faults[row]))
        pairs = list(map(self._hits, values))
        rows = np.repeat(np.arange(len(pairs)), list(map(len, pairs)))
        documents = Cells.of([hit[0] for own in pairs for hit in own])
        scores, ranks = np.array([hit[1:] for own in pairs for hit in own], float).reshape(-1, 2).T
        if not self._for_labels:
            _require_one_order(rows, scores, ranks if ranks.any() else None, may_be_grades=False)
        results = _Results(rows, _ids(documents), scores, lines[rows])
        return self._answers(results, len(pairs), findings)

    def _hits(self, value: Any) -> list[tuple[Any, float, float]]:
        """Return each document, its grade or score, and its rank. A bare list is in order."""
        if (items := collection(value)) is None:
            parts = re.split("[,;|]", value) if re.search("[,;|]", value) else value.split()
            items = list(filter(str.strip, parts))
        if isinstance(items, dict):
            return [(each, number_of(own), 0) for each, own in items.items()]
        hits = [_as_hit(item, for_labels=self._for_labels) for item in items]
        if all(own is None for _, own, _ in hits):
            hits = [(hit[0], 1 if self._for_labels else -at, None) for at, hit in enumerate(hits)]
        return [
            (each, number_of(own), at if rank is None else number_of(rank))
            for at, (each, own, rank) in enumerate(hits)
        ]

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
            what = "grade. Write its relevance as a whole number, with 0 for none"
        problems.add_rows(
            "not_a_number",
            np.flatnonzero(~is_valid),
            lines,
            lambda at: f"{quoted(documents[at].as_py())} has no valid {what}.",
        )
        nameless = np.flatnonzero(as_numpy(pc.equal(documents, "")))
        problems.add_rows("unknown_label", nameless, lines, "A document here has no id. Give one.")
        if not self._for_labels and len(documents) and is_printed(first := documents[0].as_py()):
            message = f"{quoted(first)} is no document's id.{likely_cause(first)}"
            problems.add("unknown_label", lines[0], message)
        self._refuse_repeats(results, findings)
        values = np.where(is_valid, values, 0)
        if self._for_labels:
            return judgements(rows, documents, values, count)
        keys = pa.table({"row": rows, "score": values, "id": documents})
        if sizes.max(initial=0) > 1 and is_valid.all() and _all_tie(rows, values, count):
            message = (
                "All of a query's documents have the same score, so their ids would decide the "
                "order. Write scores that fall with the rank, such as the negative rank."
            )
            raise Unreadable("ambiguous_order", message)
        # trec_eval breaks ties by the ids, the last one first.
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
    """Return the documents' ids, empty for a cell that is none. 7.0 is 7 if all are written so."""
    texts = pc.utf8_trim_whitespace(documents.texts.fill_null(""))
    if documents.is_nested is not None:
        texts = pc.if_else(documents.is_nested, "", texts)
    if len(texts) and matching(texts, r"^\d+\.0$").all():
        return pc.utf8_slice_codeunits(texts, 0, -2)
    return texts


def _are_ranks(rows: Positions, values: Values, table: Table) -> bool:
    """Tell MS MARCO's third column of ranks from the scores that other runs have there."""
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


def _all_tie(rows: Positions, scores: Values, count: int) -> bool:
    one_score = np.zeros(count)
    one_score[rows] = scores
    return bool((one_score[rows] == scores).all())


def _are_grades(lists: Cells) -> bool:
    """Tell lists of one-digit numbers from lists of documents, of which none comes twice."""
    rows = [list(map(number_of, collection(text) or ())) for text in lists.sample]
    are_digits = all(each in range(10) for row in rows for each in row)
    return are_digits and any(len(set(row)) < len(row) or set(row) == {0, 1} for row in rows)


def _steps(rows: Positions, scores: Values, ranks: Values) -> Values:
    """Return how the score changes from each rank of a query to the next."""
    order = np.lexsort((ranks, rows))
    is_step = (np.diff(rows[order]) == 0) & (np.diff(ranks[order]) > 0)
    return np.asarray(np.diff(scores[order])[is_step])


def _require_one_order(
    rows: Positions, scores: Values, ranks: Values | None, *, may_be_grades: bool
) -> None:
    """Refuse scores that the ranks contradict. Without ranks, the file's order stands for them."""
    by_chance = _MOST_RISES_BY_CHANCE if ranks is None else 0
    ranks = np.arange(len(rows), dtype=np.float64) if ranks is None else ranks
    if not np.isfinite(ranks).all() or not np.isfinite(scores).all():
        return
    steps, are_whole = _steps(rows, scores, ranks), (scores == scores.round()).all()
    if are_whole and (ranks != ranks.round()).any():
        message = "The ranks are fractions and the scores whole numbers. Swap the two columns."
    elif np.count_nonzero(steps) > by_chance and (steps >= 0).all():
        message = (
            "The scores rise with the rank throughout, so they may be distances or ranks. Write "
            "scores of which the highest is best, and put the best document first."
        )
    elif are_whole and may_be_grades and (steps > 0).any():
        message = (
            "Both the ranks and the whole numbers beside them, which may be the gold grades, could "
            "give the order. Remove one of the two."
        )
    else:
        return
    raise Unreadable("ambiguous_order", message)


def _as_hit(item: Any, *, for_labels: bool) -> tuple[Any, Any, Any]:
    if isinstance(item, list) and len(item) == 2:
        return item[0], item[1], None
    if not isinstance(item, dict):
        return item, None, None
    by_key = {column_key(key): value for key, value in item.items()}
    document = next((by_key[key] for key in (*DOCUMENT_KEYS, "id") if key in by_key), "")
    fixed, rank = [key for key in PREDICTION_KEYS if key in by_key], by_key.get("rank")
    keys = fixed or [key for key in (*SCORE_KEYS, "label") if key in by_key]
    if for_labels and not keys and rank is None:
        numbers = [key for key in item if type(item[key]) in (int, bool) and not names_ids(key)]
        if any(item[key] is not document for key in numbers):  # which may be the grade
            return document, "", None
    if keys and not fixed and not for_labels:
        others = [key for key in by_key if type(by_key[key]) is float and key != keys[0]]
        if rivals := [*keys[1:], *others]:
            raise equally_fit([keys[0], rivals[0]], "prediction")
        if keys[0] in (*GRADE_KEYS, "label") and type(by_key[keys[0]]) in (int, bool):
            message = f"{quoted(keys[0])} may hold the gold grades. Remove it, or name it score."
            raise Unreadable("ambiguous_column", message)
    if keys:
        return document, by_key[keys[0]], rank
    return document, None if rank is None else -number_of(rank), None
