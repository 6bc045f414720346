"""Documents in order for each query. A label lists the judged documents with their grades."""

from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..text import counted
from .contract import AnswerHelp, Task
from .lists import as_lists, as_objects, lengths_of, places_of_items, rows_of_items
from .metric import Metric, by_name
from .parser import Parser
from .rows import Answers, Mask, Positions, Rows, as_numpy
from .runs import MAX_DOCUMENTS_FOR_A_QUERY, Runs, judgements
from .tally import Sums, Tally, Values, ratio, tally_sums
from .trec import QUERY_KEYS

_DOCUMENTS_SHOWN = 10
_MADE_UP_DOCUMENTS, _MADE_UP_RESULTS = 50, 10


class _Judged:
    """The relevant documents of each query: those with a grade of 1 or more."""

    def __init__(self, gold: Answers) -> None:
        self.count, items = len(gold), gold.flatten()
        relevant = np.flatnonzero(as_numpy(items.field("grade")) > 0)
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
    """From 1 within each query, where they are sorted."""
    return np.arange(len(queries)) - np.searchsorted(queries, queries) + 1


def _mean(name: str, title: str) -> Metric:
    def formula(sums: Sums, k: int | None = None) -> Values:
        return ratio(sums[name.replace("@k", f"@{k}")], sums["units"])

    return Metric(name, title, formula)


class Ranking(Task):
    built_in_metrics: ClassVar = by_name(
        _mean("map", "MAP"),
        _mean("mrr", "MRR"),
        _mean("map@k", "MAP@{k}"),
        _mean("mrr@k", "MRR@{k}"),
        _mean("ndcg@k", "nDCG@{k}"),
        _mean("precision@k", "Precision@{k}"),
        _mean("recall@k", "Recall@{k}"),
    )
    id_keys: ClassVar = (*QUERY_KEYS[:2], *Task.id_keys, *QUERY_KEYS[2:])
    answer_keys: ClassVar = ("ranking", "documents", "docs", "docids", "results", "hits")
    label_keys: ClassVar = ("relevant", "qrels", "judgements", "judgments", "positives")
    has_own_layout: ClassVar = True
    values_per_row: ClassVar = MAX_DOCUMENTS_FOR_A_QUERY
    takes_other_ids: ClassVar = True
    unit: ClassVar = "query"

    kind: Literal["ranking"]
    format: Literal["tsv", "jsonl"] = "jsonl"

    def check(self) -> None:
        super().check()
        if self.ids == "position":
            raise ValueError('a ranking task has ids for its queries. Remove ids = "position"')

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return Runs(self, for_labels=for_labels)

    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        judged = _Judged(gold)
        names = [each.name.partition("@") for each in self.measures if not each.is_plugin]

        def tally(predicted: Answers) -> Tally:
            hits = judged.hits(predicted)
            by_query = {
                name + at + k: getattr(hits, name)(float(k or "inf")) for name, at, k in names
            }
            return tally_sums(by_query, len(gold))

        return tally

    def plain(self, answers: Answers) -> NDArray[Any]:
        rows = answers.to_pylist()
        if pa.types.is_struct(answers.type.value_type):
            grades = ({each["document"]: each["grade"] for each in row} for row in rows)
            return as_objects(grades, len(rows))
        return as_objects(map(tuple, rows), len(rows))

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        """The first result is not relevant, and something is."""
        judged = _Judged(gold)
        return np.asarray((judged.hits(predicted).precision(1) == 0) & (judged.relevant > 0))

    def better_reading(self, gold: Answers, predicted: Answers) -> str | None:
        if pc.any(pc.is_in(predicted.flatten(), gold.flatten().field("document"))).as_py():
            return None
        return f"No document of {self.name} in the predictions is in the labels. Check their ids."

    def is_constant(self, predictions: Answers) -> bool:
        return len(set(self.plain(predictions))) == 1

    def sample_answer(self) -> Answers:
        return pa.array([["first-document", "second-document"]])

    def missing_answers(self, rows: Rows) -> Answers:
        return as_lists(pa.array([], pa.string()), np.zeros(len(rows.ids), np.intp))

    @property
    def answer_help(self) -> AnswerHelp:
        return AnswerHelp(
            "Documents for each query, the best first",
            own_layout="q1 Q0 first-document 1 2.5 my-run\nq1 Q0 second-document 2 0.7 my-run",
            layout_name="a TREC run",
        )

    def in_brief(self, answer: Any) -> Any:
        """The best of the relevant documents, or the first results."""
        if isinstance(answer, dict):
            answer = sorted((each for each in answer if answer[each] > 0), key=lambda x: -answer[x])
        return tuple(answer[:_DOCUMENTS_SHOWN])

    def summary(self, labels: Answers) -> str:
        relevant = len(_Judged(labels).queries)
        return f"{counted(int(lengths_of(labels).sum()), 'judgement')}, {relevant:,} relevant"

    def likeliest_answer(self, labels: Answers) -> Answers:
        items = labels.flatten().to_pylist()
        counts = Counter(each["document"] for each in items if each["grade"] > 0)
        return pa.array([[name for name, _ in counts.most_common(100)]], pa.list_(pa.string()))

    def random_answers(self, count: int, random: np.random.Generator) -> Answers:
        numbers = random.random((count, _MADE_UP_DOCUMENTS)).argsort()[:, :_MADE_UP_RESULTS]
        return pa.array([[f"document-{each}" for each in row] for row in numbers.tolist()])

    def as_labels(self, predictions: Answers) -> Answers:
        """The first three, graded in their order."""
        rows, places = rows_of_items(predictions), places_of_items(predictions)
        return judgements(rows, predictions.flatten(), (3 - places).clip(min=0), len(predictions))
