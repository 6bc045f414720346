"""What every kind of task provides, for reading and scoring.

What only the demo, the baselines, training or the checks of labels ask of a kind lies with them,
as a `singledispatch` function with a default.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, final

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.cells import cell_text
from ..core.rows import Answers, Ids, Positions, Rows, as_numpy
from ..core.text import listed
from .keys import TaskConfig
from .metric import Metric, find_metric
from .own_scorers import metric_in_file
from .parser import Parser
from .tally import Tally

ONE_ROW = Rows(np.arange(1))


class Description(NamedTuple):
    """What a benchmark's page tells entrants about a task's answers."""

    words: str
    choices: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """A sentence on each key that decides the score."""
    may_nest: bool = False
    own_layout: str = ""
    """A few made-up lines of a file in the kind's own layout, and `layout_name` what that is."""
    layout_name: str = ""


class Task(TaskConfig, ABC):
    built_in_metrics: ClassVar[dict[str, Metric]]
    scoring_keys: ClassVar[frozenset[str]] = frozenset(
        {"kind", "metrics", "ranked_by", "weight", "decimals", "ids", "group", "diagnostic"}
        | {"plugin_metrics", "fewest_decimals", "program", "packages", "program_version"}
        | {"average_over", "rescale"}
    )
    """A change to one of these rescores the entries."""

    # Every kind defines these.

    @abstractmethod
    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        """Return what turns a table's cells into labels, or into predictions."""

    @abstractmethod
    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        """Prepare the labels once, and return what sets any predictions against them."""

    @abstractmethod
    def sample(self, rows: Rows) -> Answers:
        """Return a valid prediction for each of these rows."""

    @abstractmethod
    def describe(self) -> Description:
        """Tell entrants what an answer is."""

    # A kind overrides these where the default does not fit.

    def taken(self, predictions: Answers) -> Answers:
        """Return the part of some predictions that is scored."""
        return predictions

    def to_python(self, answers: Answers) -> NDArray[Any]:
        """Return labels or predictions as plug-ins and people get them."""
        return as_numpy(answers)

    def convert(self, answers: Answers, old: "Task") -> Answers | None:
        """Return answers to `old` as answers to this task, or None if they cannot be."""
        return answers if old.kind == self.kind else None

    def units(self, rows: Rows) -> Ids | None:
        """Return a key that rows share if they are resampled together. None if all stand alone."""
        return None

    # The rest follows from the above.

    def metric(self, name: str) -> Metric:
        built_in = {} if name in self.plugin_metrics else self.built_in_metrics
        metric = find_metric(built_in, name)
        is_own = (
            name in self.program_version.metrics
            if self.program_version
            else self.program and metric.fault
        )
        return metric_in_file(self, name) if is_own else metric

    @property
    def measures(self) -> list[Metric]:
        return list(map(self.metric, self.metrics))

    @property
    def ranking_measures(self) -> list[Metric]:
        return list(map(self.metric, self.ranking_metrics))

    @property
    def score_measures(self) -> list[Metric]:
        """Return what the task's score is the mean of."""
        if not self.rescale:
            return self.ranking_measures
        title = f"{listed(each.title for each in self.ranking_measures)}, rescaled"
        return [Metric("rescaled", title, float, is_plugin=True)]  # which has no bounds

    @property
    def higher_is_better(self) -> bool:
        return self.score_measures[0].higher_is_better

    @property
    def is_slow(self) -> bool:
        """Tell whether scoring may outlast a request, and so is a job."""
        return bool(self.program) or any(each.is_slow for each in self.measures)

    @final
    def signatures(self, versions: Mapping[str, str]) -> dict[str, str]:
        """Return, for each metric that a score records, all that it takes to compute it again."""
        return {name: self._signature(self.metric(name), each) for name, each in versions.items()}

    def _signature(self, metric: Metric, version: str) -> str:
        values = ((key, getattr(self, key)) for key in (*metric.options, "average_over"))
        options = (
            f"{key}:{','.join(value) if isinstance(value, tuple) else cell_text(value)}"
            for key, value in values
            if value not in (None, (), {})
        )
        origin = [f"scorer:{metric.program}"] if metric.program else ["plug-in"] * metric.is_plugin
        return "|".join([metric.name, *origin, f"version:{version}", *options])

    @final
    def reads_answers_of(self, old: "Task") -> bool:
        """Tell whether labels and predictions that were stored for `old` still mean the same."""
        has_same_rows = self.ids == old.ids and self.ids_from in (None, old.ids_from)
        return has_same_rows and self.convert(old.sample(ONE_ROW), old) is not None

    @final
    def to_stored(self, answers: Answers) -> dict[str, Any]:
        """Return the arrays to store, with the keys that give the answers their meaning."""
        keys = self.conventions.stored_keys
        return {"answers": answers} | {key: np.array(getattr(self, key), object) for key in keys}

    @final
    def from_stored(self, arrays: Mapping[str, Any]) -> Answers:
        answers = arrays["answers"]
        if isinstance(answers, np.ndarray):
            answers = pa.array(answers.tolist() if answers.dtype == object else answers)
        stored = {key: tuple(arrays[key]) for key in self.conventions.stored_keys}
        if all(getattr(self, key) == value for key, value in stored.items()):
            return answers
        converted = self.convert(answers, self.model_copy(update=stored))
        assert converted is not None, "an edit that loses the answers' meaning is refused"
        return converted
