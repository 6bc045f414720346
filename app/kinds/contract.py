"""What every kind of task provides. No code outside this package asks which kind a task is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..findings import Findings
from .cells import Cells, cell_text
from .keys import TaskKeys
from .metric import Metric, find_metric
from .parser import Parser
from .rows import Answers, Ids, Mask, Positions, Rows, as_numpy, differ
from .tally import Tally

STRONG_PATTERN = 0.8  # how far labels may follow the order of their ids, from 0 to 1

Record = dict[str, Any]
Learning = Literal["class", "number", "quote", "better_answers", "probabilities", "sets", "tags"]
Refuse = Callable[[str, Positions, str | Callable[[int], str]], None]
"""Takes a problem's code, the label file's rows that have it, and the words for one row."""


class Misshapen(Exception):
    """A record starts like the kind's own layout, and does not go on like it."""


class AnswerHelp(NamedTuple):
    """For a benchmark's page."""

    words: str
    choices: tuple[str, ...] = ()
    may_nest: bool = False
    own_layout: str = ""
    """A few made-up lines of a file in the kind's own layout, and `layout_name` what that is."""
    layout_name: str = ""


class Task(TaskKeys, ABC):
    built_in_metrics: ClassVar[dict[str, Metric]]
    scoring_keys: ClassVar[frozenset[str]] = frozenset(
        {"kind", "metrics", "ranked_by", "weight", "decimals", "ids", "group", "diagnostic"}
    )
    """A change to one of these rescores the entries."""
    id_keys: ClassVar[tuple[str, ...]] = ("idxquery", "idx", "id", "index")
    """Column keys, the likeliest first."""
    answer_keys: ClassVar[tuple[str, ...]] = ()
    """What the kind's own files call the answers."""
    label_keys: ClassVar[tuple[str, ...]] = ()
    """What they call the labels, and never the predictions."""
    output_words: ClassVar[frozenset[str]] = frozenset()
    """A column with one of these in its name holds predictions, even beside one named label."""
    group_keys: ClassVar[dict[str, tuple[str, ...]]] = {}
    """Other columns that the kind reads from a label file, each with its column keys."""
    values_per_row: ClassVar[int] = 1
    """The most lines or JSON values that one answer may take in a file."""
    takes_other_ids: ClassVar[bool] = False
    """If so, a file may have rows that are not asked for, and leave out some that are."""
    unit: ClassVar[str] = "row"
    needs_whole_units: ClassVar[bool] = False
    """If so, a row that is not scored takes the rest of its unit along."""
    learning: ClassVar[Learning | None] = None
    """How a model is trained to answer it, if the toolkit can."""

    @property
    def measures(self) -> list[Metric]:
        return list(map(self.metric, self.metrics))

    @property
    def ranking_measures(self) -> list[Metric]:
        return list(map(self.metric, self.ranking_metrics))

    @property
    def higher_is_better(self) -> bool:
        return self.metric(self.ranking_metrics[0]).higher_is_better

    def metric(self, name: str) -> Metric:
        return find_metric(self.built_in_metrics, name, self.kind)

    def signatures(self, versions: Mapping[str, str]) -> dict[str, str]:
        """For each metric that a score records, all that it takes to compute it again."""
        return {name: self._signature(self.metric(name), each) for name, each in versions.items()}

    def _signature(self, metric: Metric, version: str) -> str:
        values = ((key, getattr(self, key)) for key in metric.options)
        options = (
            f"{key}:{','.join(value) if isinstance(value, tuple) else cell_text(value)}"
            for key, value in values
            if value not in (None, ())
        )
        origin = ["plug-in"] if metric.is_plugin else []
        return "|".join([metric.name, *origin, f"version:{version}", *options])

    # Reading

    @abstractmethod
    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser: ...

    def takes_label_order(self, label_order: str) -> bool:
        return False

    @property
    def label_order_names(self) -> list[str]:
        return []

    def flatten(self, record: Record, *, in_full: bool) -> list[Record] | None:
        """The rows of a JSON record in the kind's own layout; None for any other record.

        With `in_full`, each row also gets what stands above it: its question, texts and usage.
        """
        return None

    def arrange(self, ids: Ids, groups: Mapping[str, Ids], refuse: Refuse) -> Rows:
        """A label file's rows, from its ids and the columns of `group_keys`."""
        return Rows(ids)

    def joined_labels(self, sets: Sequence[Answers]) -> Answers:
        """Of several files with the same rows, where `takes_several_label_files`."""
        raise NotImplementedError

    def check_fit(
        self, answers: Answers, rows: Rows, at: Positions | None, lines: Positions, found: Findings
    ) -> None:
        """Holds predictions to the public facts of the rows. Without `at`, their count is wrong."""

    def is_constant(self, predictions: Answers) -> bool:
        return bool(pc.count_distinct(predictions).as_py() == 1)

    # Scoring

    def units(self, rows: Rows) -> Ids | None:
        """A key that the rows of one unit share. None where every row stands alone."""
        return None

    @abstractmethod
    def tallier(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        """Prepares the labels once, for many predictions."""

    def plain(self, answers: Answers) -> NDArray[Any]:
        """As plug-ins and people get them."""
        return as_numpy(answers)

    def is_wrong(self, gold: Answers, predicted: Answers) -> Mask:
        return differ(gold, predicted)

    def classes_side_by_side(
        self, gold: Answers, predicted: Answers
    ) -> tuple[list[str], list[str]] | None:
        """For a confusion matrix, where the kind has one."""
        return None

    def better_reading(self, gold: Answers, predicted: Answers) -> str | None:
        """Says so if the predictions seem to mean something else. This gives labels away."""
        return None

    # Writing and describing

    @abstractmethod
    def sample_answer(self) -> Answers:
        """One valid prediction."""

    def sample_answers(self, rows: Rows) -> Answers:
        return self.repeated(self.sample_answer(), rows)

    def repeated(self, answer: Answers, rows: Rows) -> Answers:
        """One prediction, given for each of these rows."""
        return answer.take(np.zeros(len(rows.ids), np.intp))

    def missing_answers(self, rows: Rows) -> Answers:
        """For the rows that a file need not answer."""
        return self.sample_answers(rows)

    def to_cells(self, predictions: Answers) -> list[Any]:
        """As JSON values."""
        return list(predictions.to_pylist())

    def nest(self, rows: Rows, records: list[Record]) -> list[Record]:
        """Flat rows in the kind's own layout."""
        return records

    @property
    @abstractmethod
    def answer_help(self) -> AnswerHelp: ...

    @property
    def scoring_notes(self) -> list[str]:
        """For entrants, a sentence on each key that decides the score."""
        return []

    def in_brief(self, answer: Any) -> Any:
        """A label or a prediction as `plain` gives it, cut to what shows why a row is wrong."""
        return answer

    @abstractmethod
    def summary(self, labels: Answers) -> str:
        """A line for the organiser who loads them."""

    def follows_the_order(self, labels: Answers) -> bool:
        """Whether the labels could be guessed from the places of their rows."""
        return False

    def groups_of(self, labels: Answers) -> Iterator[tuple[str, Mask]]:
        """The rows of each class or the like, which another task's ids could give away."""
        return iter(())

    def label_warnings(self, labels: Answers) -> Iterator[str]:
        """Where the task's keys seem wrong for these labels."""
        return iter(())

    # Storing and changing

    def to_stored(self, answers: Answers) -> dict[str, Any]:
        return {"answers": answers}

    def from_stored(self, arrays: Mapping[str, Any]) -> Answers:
        answers = arrays["answers"]
        if isinstance(answers, np.ndarray):
            return pa.array(answers.tolist() if answers.dtype == object else answers)
        return answers

    def reads_answers_of(self, old: "Task") -> bool:
        """Whether labels and predictions that were stored for `old` still mean the same."""
        has_same_rows = self.ids == old.ids and self.ids_from in (None, old.ids_from)
        return self.kind == old.kind and has_same_rows

    def misfit(self, labels: Answers) -> str | None:
        """Why these labels cannot be scored under these keys."""
        return None

    # Baselines and made-up data

    @property
    def positive_index(self) -> int | None:
        """The answer that says yes, where there is one."""
        return None

    def adopt(self, predictions: Answers, teacher: "Task") -> Answers | None:
        """Another task's predictions as this one's. None if they cannot be."""
        return predictions if teacher.kind == self.kind else None

    def candidates(self, columns: Sequence[Cells]) -> Sequence[Sequence[str]]:
        """For each row, the texts that a model ranks, from the `candidate_columns`."""
        return list(zip(*(column.strings() for column in columns), strict=True))

    @abstractmethod
    def likeliest_answer(self, labels: Answers) -> Answers:
        """The one prediction that a model without inputs would make."""

    def made_up_rows(self, count: int) -> Rows:
        return Rows(np.arange(count))

    @abstractmethod
    def random_answers(self, count: int, random: np.random.Generator) -> Answers: ...

    def as_labels(self, predictions: Answers) -> Answers:
        """The labels by which these predictions are all right."""
        return predictions


def objects_in(items: Any) -> list[Record]:
    if not isinstance(items, list) or not set(map(type, items)) <= {dict}:
        raise Misshapen
    return items


def usage_of(*records: Record) -> Record:
    """What nested rows inherit, from the last of these records that says it."""
    return {key: each[key] for each in records for key in ("usage", "Usage") if key in each}
