"""The scorers of one upload. A file of metrics starts once, however often it is called."""

import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError

from ..core.errors import ScoringFailed, Stopping
from ..core.file_trees import Files
from ..core.rows import Answers, Rows
from ..core.settings import MIB, Settings
from ..core.text import listed, quoted, shortened
from ..kinds.contract import Task
from ..kinds.keys import TaskConfig
from ..kinds.own_scorers import running_scorers
from . import programs
from .bubblewrap import ADVICE, sandbox_fault
from .failures import cause_of
from .process import Ended, ScorerProcess

_MAX_RESULT_BYTES = 8 * MIB

Functions = dict[str, dict[str, JsonValue]]
"""The attributes of each function in a file of metrics."""

_functions = TypeAdapter(Functions)
_faults = TypeAdapter(list[tuple[int, str]])


@dataclass
class Run:
    program: str
    version: str
    seconds: float = 0
    memory_bytes: int = 0
    log: str = ""
    details: str | None = None
    failure: str | None = None


class _Outcome(BaseModel):
    code: int
    texts: dict[str, str | None]
    """None for a link."""
    memory_bytes: int


class ScorerSession:
    """A context in which grading calls these scorers. `runs` is complete once it is left."""

    def __init__(
        self,
        files: Mapping[str, Files],
        settings: Settings,
        stopping: threading.Event | None = None,
        *,
        trusts_metrics: bool = False,
    ) -> None:
        """Take each scorer from `files` by its path. Trusted files of metrics get no sandbox."""
        self._files, self._settings, self._trusts_metrics = files, settings, trusts_metrics
        self._stopping = stopping or threading.Event()
        self._loaded: dict[object, tuple[ScorerProcess, Run, Any]] = {}
        self._stack = ExitStack()
        self.runs: list[Run] = []

    def __enter__(self) -> Self:
        self._stack.callback(running_scorers.reset, running_scorers.set(self))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def functions_of(self, task: TaskConfig) -> Functions:
        process, run, functions = self._metrics_of(task)
        with self._explaining(task, process, run):
            return _functions.validate_python(functions)

    def call(self, task: TaskConfig, metric: str, attribute: str, *arrays: Any) -> Any:
        process, run, _ = self._metrics_of(task)
        with self._explaining(task, process, run):
            return process.ask("call", metric, attribute, *map(_packed, arrays))

    def check_predictions(self, task: Task, rows: Rows, predictions: Answers) -> None:
        """Run each metric's check_prediction. Call it before grading, so that no label is known."""
        own = task.program_version.metrics if task.program_version else {}
        for metric in (name for name in task.metrics if "check_prediction" in own.get(name, ())):
            process, run, _ = self._metrics_of(task)
            answers = _packed(task.to_python(predictions.filter(rows.required)))
            with self._explaining(task, process, run):
                faults = _faults.validate_python(process.ask("check", metric, answers))
            if faults:
                (row, cause), more = faults[0], f" ({len(faults) - 1:,} more like it)"
                id_ = rows.ids[rows.required].take(row, mode="clip")
                run.failure = f"{task.name}, id {quoted(id_)}: {shortened(cause, 300)}"
                raise ScoringFailed(run.failure + more * (len(faults) > 1))

    def run_program(self, task: TaskConfig, reference: Files, upload: Files) -> dict[str, float]:
        path, wanted = str(task.program), [*programs.SCORE_FILES, programs.DETAILS_FILE]
        command = programs.command_of(path, self._files[path])
        files = programs.laid_out(self._files[path], reference, upload)
        process, run = self._start(task, files, is_sandboxed=True)
        with self._explaining(task, process, run):
            outcome = _Outcome.model_validate(
                process.ask("run", command, wanted, _MAX_RESULT_BYTES)
            )
            run.memory_bytes = min(outcome.memory_bytes, self._settings.max_scorer_memory_bytes)
            run.details = outcome.texts.get(programs.DETAILS_FILE)
            if outcome.code:
                raise Ended
        process.close()
        name = next((each for each in programs.SCORE_FILES if each in outcome.texts), None)
        if name is None:
            raise _failure(task, process, run, "wrote neither scores.json nor scores.txt")
        if (text := outcome.texts[name]) is None:
            raise _failure(task, process, run, f"left a link as its {name}, and none is followed")
        scores = programs.scores_in(name, text, task.metrics)
        if missing := [metric for metric in task.ranking_metrics if metric not in scores]:
            raise _failure(task, process, run, f"wrote no finite score for {listed(missing)}")
        return scores

    def _metrics_of(self, task: TaskConfig) -> tuple[ScorerProcess, Run, Any]:
        if (key := (task.program, task.packages)) not in self._loaded:
            name = PurePosixPath(str(task.program)).name
            files = {f"program/{name}": each for each in self._files[str(task.program)].values()}
            process, run = self._start(task, files, is_sandboxed=not self._trusts_metrics)
            with self._explaining(task, process, run):
                self._loaded[key] = process, run, process.ask("load", name)
        return self._loaded[key]

    def _start(
        self, task: TaskConfig, files: Files, *, is_sandboxed: bool
    ) -> tuple[ScorerProcess, Run]:
        run = Run(str(task.program), task.program_version.version if task.program_version else "")
        self.runs.append(run)
        root = "/app" if is_sandboxed else self._stack.enter_context(tempfile.TemporaryDirectory())
        try:
            if is_sandboxed and (fault := sandbox_fault()):
                raise ScoringFailed(f"{run.program} needs a sandbox, but {fault}. {ADVICE}")
            bounds = task.packages, task.timeout_seconds, self._settings, self._stopping
            process = ScorerProcess(*bounds, is_sandboxed=is_sandboxed)
        except ScoringFailed as failure:
            run.failure, run.log = str(failure), failure.log
            raise
        self._stack.callback(_finish, process, run)
        with self._explaining(task, process, run):
            if is_sandboxed:
                process.confine()
            process.ask("write", root, files, programs.FOLDERS)
        return process, run

    @contextmanager
    def _explaining(self, task: TaskConfig, process: ScorerProcess, run: Run) -> Iterator[None]:
        try:
            yield
        except (Ended, ValidationError):
            process.close()
            if process.overrun == "stopped":
                raise Stopping("The site is stopping.") from None
            raise _failure(task, process, run, cause_of(process, self._settings)) from None


def _failure(task: TaskConfig, process: ScorerProcess, run: Run, cause: str) -> ScoringFailed:
    run.failure = f"The scorer of {task.name} {cause}."
    failure = ScoringFailed(run.failure)
    failure.log = process.log
    return failure


def _finish(process: ScorerProcess, run: Run) -> None:
    process.close()
    run.seconds, run.log = process.seconds, process.log
    run.memory_bytes = max(run.memory_bytes, process.memory_bytes)


def _packed(array: Any) -> tuple[str, tuple[int, ...], object]:
    """Return an array as plain values, since the scorer's NumPy may be another than ours."""
    array = np.asarray(array)
    return (
        array.dtype.str,
        array.shape,
        array.tolist() if array.dtype == object else array.tobytes(),
    )
