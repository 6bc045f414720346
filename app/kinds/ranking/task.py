"""Documents in order for each query. A label lists the judged documents with their grades."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import PositiveInt

from ...core.rows import Answers, Positions, Rows, as_numpy, repeated
from ..contract import Description, Task
from ..keys import Conventions
from ..lists import as_objects, places_of_items, rows_of_items
from ..metric import Metric, by_name
from ..parser import Parser
from ..tally import Sums, Tally, Values, ratio, tally_sums
from .parsing import MAX_DOCUMENTS_FOR_A_QUERY, Runs
from .trec import QUERY_KEYS


class _Judged:
    """The relevant documents of each query: those with a grade of `lowest` or more."""

    def __init__(self, gold: Answers, lowest: int) -> None:
        self.count, items = len(gold), gold.flatten()
        relevant = np.flatnonzero(as_numpy(items.field("grade")) >= lowest)
        encoded = items.field("document").take(relevant).dictionary_encode()
        self._documents = encoded.dictionary
        self.queries = rows_of_items(gold)[relevant]
        self._grades = as_numpy(items.field("grade"))[relevant].astype(np.float64)
        keys = self.queries * len(self._documents) + as_numpy(encoded.indices)
        self._order = np.argsort(keys)
        self._keys = np.append(keys[self._order], -1)
        self.relevant = np.bincount(self.queries, None, self.count)
        best_first = np.lexsort((-self._grades, self.queries))
        self.ideal = _Hits(self, self.queries, _places(self.queries), self._grades[best_first])

    def hits(self, predicted: Answers) -> "_Hits":
        codes = as_numpy(pc.index_in(predicted.flatten(), self._documents).fill_null(-1))
        known = np.flatnonzero(codes >= 0)
        queries = rows_of_items(predicted)[known]
        keys = queries * len(self._documents) + codes[known]
        at = np.searchsorted(self._keys[:-1], keys)
        is_hit = self._keys[at] == keys
        ranks = places_of_items(predicted)[known[is_hit]] + 1
        return _Hits(self, queries[is_hit], ranks, self._grades[self._order[at[is_hit]]])


class _Hits:
    """The relevant documents that were found, by query and then by rank. A metric is by query."""

    def __init__(
        self, judged: _Judged, queries: Positions, ranks: Positions, grades: Values
    ) -> None:
        self._judged, self._queries, self._ranks, self._grades = judged, queries, ranks, grades

    def _sum(self, values: Any, k: float) -> Values:
        sums = np.bincount(self._queries, values * (self._ranks <= k), self._judged.count)
        return sums.astype(np.float64)

    def map(self, k: float) -> Values:
        return ratio(self._sum(_places(self._queries) / self._ranks, k), self._judged.relevant)

    def apk(self, k: float) -> Values:
        """Return average precision as Kaggle has it, where k right documents are full marks."""
        most = np.minimum(self._judged.relevant, k)
        return ratio(self._sum(_places(self._queries) / self._ranks, k), most)

    def mrr(self, k: float) -> Values:
        return self._sum((_places(self._queries) == 1) / self._ranks, k)

    def precision(self, k: float) -> Values:
        return self._sum(1, k) / k

    def recall(self, k: float) -> Values:
        return ratio(self._sum(1, k), self._judged.relevant)

    def ndcg(self, k: float) -> Values:
        return ratio(self.gain(k), self._judged.ideal.gain(k))

    def gain(self, k: float) -> Values:
        return self._sum(self._grades / np.log2(self._ranks + 1), k)


def _places(queries: Positions) -> Positions:
    """Number the items from 1 within each query, where the queries are sorted."""
    return np.arange(len(queries)) - np.searchsorted(queries, queries) + 1


def _mean(name: str, title: str, options: tuple[str, ...] = ("relevant_from",)) -> Metric:
    def formula(sums: Sums, k: int | None = None) -> Values:
        return ratio(sums[name.replace("@k", f"@{k}")], sums["units"])

    return Metric(name, title, formula, options=options)


class Ranking(Task):
    built_in_metrics: ClassVar = by_name(
        _mean("map", "MAP"),
        _mean("mrr", "MRR"),
        _mean("map@k", "MAP@{k}"),
        _mean("apk@k", "AP@{k}"),
        _mean("mrr@k", "MRR@{k}"),
        _mean("ndcg@k", "nDCG@{k}", options=()),
        _mean("precision@k", "Precision@{k}"),
        _mean("recall@k", "Recall@{k}"),
    )
    scoring_keys: ClassVar = Task.scoring_keys | {"relevant_from"}

    conventions: ClassVar = Conventions(
        id_column_names=(*QUERY_KEYS[:2], *Conventions.id_column_names, *QUERY_KEYS[2:]),
        answer_names=("ranking", "documents", "docs", "docids", "results", "hits"),
        label_names=("relevant", "qrels", "judgements", "judgments", "positives"),
        values_per_row=MAX_DOCUMENTS_FOR_A_QUERY,
        unit="query",
        has_own_layout=True,
        takes_other_ids=True,
    )

    kind: Literal["ranking"]
    format: Literal["tsv", "jsonl"] = "jsonl"
    relevant_from: PositiveInt = 1

    def check(self) -> None:
        super().check()
        if self.ids == "position":
            raise ValueError('a ranking task has ids for its queries. Remove ids = "position"')

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return Runs(self, for_labels=for_labels)

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        # nDCG takes every grade as its gain, as under trec_eval's -l.
        lowest = {
            each.name: self.relevant_from if each.options else 1
            for each in self.measures
            if not each.is_plugin
        }
        judged = {grade: _Judged(gold, grade) for grade in set(lowest.values())}

        def tally(predicted: Answers) -> Tally:
            hits = {grade: each.hits(predicted) for grade, each in judged.items()}
            by_query = {}
            for name, grade in lowest.items():
                formula, _, k = name.partition("@")
                by_query[name] = getattr(hits[grade], formula)(float(k or "inf"))
            return tally_sums(by_query, len(gold))

        return tally

    def to_python(self, answers: Answers) -> NDArray[Any]:
        rows = answers.to_pylist()
        if pa.types.is_struct(answers.type.value_type):
            grades = ({each["document"]: each["grade"] for each in row} for row in rows)
            return as_objects(grades, len(rows))
        return as_objects(map(tuple, rows), len(rows))

    def sample(self, rows: Rows) -> Answers:
        return repeated(pa.array([["first-document", "second-document"]]), rows)

    def describe(self) -> Description:
        note = f"A document is relevant from grade {self.relevant_from}. nDCG uses every grade."
        return Description(
            "Documents for each query, the best first",
            notes=(note,) * (self.relevant_from > 1),
            own_layout="q1 Q0 first-document 1 2.5 my-run\nq1 Q0 second-document 2 0.7 my-run",
            layout_name="a TREC run",
        )


def best_documents(grades: dict[str, int]) -> tuple[str, ...]:
    """Return a query's ten most relevant documents."""
    relevant = (document for document, grade in grades.items() if grade > 0)
    return tuple(sorted(relevant, key=lambda document: -grades[document])[:10])
