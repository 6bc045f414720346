"""From an upload to predictions. Nothing here sees a gold value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import InvalidFiles, Problem
from ..scoring.rows import Answers, Rows
from ..scoring.spec import BenchmarkSpec
from ..settings import Limits
from ..text import listed
from .archives import unpack
from .choosing import choose_files
from .classes import label_order_problems
from .files import NamedFile, Source
from .findings import Findings
from .regular import read_regular
from .tolerant import TaskReader

_CORRELATIONS = {"pearson", "spearman", "mcc"}


@dataclass(frozen=True, eq=False)
class Reading:
    predictions: dict[str, Answers]
    """In the benchmark's order of tasks, each aligned to its Rows.ids."""
    warnings: list[Problem]


def read_predictions(
    spec: BenchmarkSpec,
    rows: Mapping[str, Rows],
    files: Sequence[NamedFile],
    *,
    label_order: str | None = None,
    limits: Limits,
) -> Reading:
    """`rows` holds the open tasks. Raises InvalidFiles with the problems of every file."""
    readers = {
        task.name: TaskReader(task, rows[task.name], label_order, limits)
        for task in spec.tasks
        if task.name in rows
    }
    sources, unopened = unpack(files, limits)
    problems = label_order_problems(spec, label_order) + unopened
    if unopened and not sources:
        raise InvalidFiles(problems[:20])
    choice = choose_files(spec, readers, sources)
    problems = problems[:20] + choice.problems
    warnings = choice.warnings
    predictions = {}
    for name, reader in readers.items():
        if source := choice.files.get(name):
            findings = Findings(source.name)
            with findings.recording():
                if (answers := _read_task(reader, source, findings)) is not None:
                    predictions[name] = answers
            problems += findings.problems.summary()
            warnings += findings.warnings.summary()
    if choice.attempted and (missing := [name for name in readers if name not in choice.attempted]):
        warnings.append(_missing_tasks(spec, missing))
    if problems:
        raise InvalidFiles(problems, warnings)
    return Reading(predictions, warnings)


def _read_task(reader: TaskReader, source: Source, findings: Findings) -> Answers | None:
    task, rows = reader.task, reader.rows
    answers = read_regular(source, rows, reader.index, reader.expected)
    if answers is None and (answers := reader.read(source, findings)) is None:
        return None
    if correlations := [name for name in task.metrics if name in _CORRELATIONS]:
        scored = answers[rows.scored]
        if len(scored) > 1 and (scored == scored[0]).all():
            message = f"Every prediction is the same, which scores 0 on {listed(correlations)}."
            findings.warnings.add("constant_predictions", None, message)
    if rows.split == "dev" and task.has_twin_splits:
        message = (
            f"{task.name} is scored on its dev split here. Its test split has the same ids, so "
            "test predictions cannot be told apart: check that these are for dev."
        )
        findings.warnings.add("split_ambiguous", None, message)
    return answers


def _missing_tasks(spec: BenchmarkSpec, missing: list[str]) -> Problem:
    message = f"No predictions for {listed(missing, most=50)}."
    if any(task.name in missing for task in spec.counted_tasks):
        message += " An entry has an overall score only with every task that counts."
    return Problem("missing_tasks", None, None, message)
