"""How scoring reaches an organiser's scorer, which runs in a process of its own."""

from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from ..core.file_trees import Files
from .keys import TaskConfig
from .metric import Metric, from_function


class Scorers(Protocol):
    def call(self, task: TaskConfig, metric: str, attribute: str, *arrays: Any) -> Any:
        """Call a function of the task's file of metrics or, if named, one of its attributes."""

    def run_program(self, task: TaskConfig, reference: Files, upload: Files) -> dict[str, float]:
        """Return the finite scores that the task's program writes for its metrics."""


running_scorers: ContextVar[Scorers] = ContextVar("running_scorers")
"""Those of the upload that is being graded."""


def metric_in_file(task: TaskConfig, name: str) -> Metric:
    """Return a metric of the task's file. Until the file is uploaded, it has the defaults."""

    def call(attribute: str, *arrays: Any) -> Any:
        return running_scorers.get().call(task, name, attribute, *arrays)

    attributes = dict(task.program_version.metrics[name]) if task.program_version else {}
    function = partial(call, "")
    vars(function).update(attributes)
    if "row_statistics" in attributes:
        vars(function)["row_statistics"] = partial(call, "row_statistics")
    # Its check_prediction needs the sandbox too, so it is left to the entry's job.
    return of_scorer(task, replace(from_function(name, function), check=None))


def of_scorer(task: TaskConfig, metric: Metric) -> Metric:
    version = task.program_version.version if task.program_version else ""
    return replace(metric, is_plugin=True, program=task.program, version=version)
