"""From an upload to predictions. Nothing here sees a gold value."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..errors import InvalidFiles, Problem
from ..findings import Findings
from ..kinds.rows import Answers, Rows
from ..settings import Limits
from ..spec.benchmark import BenchmarkSpec
from ..text import listed
from .archives import unpack
from .choosing import choose_files
from .files import NamedFile, Source
from .naming import NameMatch, TaskNames
from .placing import TaskReader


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
    others: Callable[[], Iterable[BenchmarkSpec]] = tuple,
) -> Reading:
    """Raises InvalidFiles with the problems of every file.

    `rows` holds the open tasks. `others` gives the benchmarks that the files may be meant for.
    """
    sources, unopened = unpack(files, limits)
    return read_sources(
        spec, rows, sources, unopened, label_order=label_order, limits=limits, others=others
    )


def read_sources(
    spec: BenchmarkSpec,
    rows: Mapping[str, Rows],
    sources: Sequence[Source],
    unopened: list[Problem],
    *,
    label_order: str | None,
    limits: Limits,
    others: Callable[[], Iterable[BenchmarkSpec]] = tuple,
) -> Reading:
    readers = {
        task.name: TaskReader(task, rows[task.name], label_order, limits)
        for task in spec.tasks
        if task.name in rows
    }
    problems = spec.label_order_problems(label_order) + unopened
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
    missing = [name for name in readers if name not in choice.attempted]
    if choice.attempted and missing and spec.overall:
        warnings.append(_missing_tasks(spec, missing))
    if problems or len(predictions) < len(readers):
        (problems or warnings)[:0] = _other_benchmark(spec, others(), sources)
    if problems:
        raise InvalidFiles(problems, warnings)
    return Reading(predictions, warnings)


def _read_task(reader: TaskReader, source: Source, findings: Findings) -> Answers | None:
    task, rows = reader.task, reader.rows
    if (answers := reader.read(source, findings)) is None:
        return None
    if correlations := [metric.name for metric in task.measures if metric.is_correlation]:
        required = answers.filter(rows.required)
        if len(required) > 1 and task.is_constant(required):
            message = f"Every prediction is the same, which scores 0 on {listed(correlations)}."
            findings.warnings.add("constant_predictions", None, message)
    if rows.split == "dev" and task.has_twin_splits:
        message = (
            f"{task.name} is scored on its dev split here. Its test split has the same ids, so "
            "test predictions cannot be told apart: check that these are for dev."
        )
        findings.warnings.add("split_ambiguous", None, message)
    return answers


def _other_benchmark(
    spec: BenchmarkSpec, others: Iterable[BenchmarkSpec], sources: Sequence[Source]
) -> list[Problem]:
    def named_tasks(benchmark: BenchmarkSpec) -> int:
        matches = filter(
            None, map(TaskNames(benchmark.tasks).match, (s.path for s in sources[:100]))
        )
        return len({m.tasks[0].name for m in matches if m.name_match <= NameMatch.FOLDER})

    own = named_tasks(spec)
    for other in others:
        if named_tasks(other) > max(2 * own, len(other.tasks) // 2):
            message = (
                f'These files are named for the tasks of {other.title} ("{other.slug}"), and '
                f"this is {spec.title}. Check which benchmark you chose."
            )
            return [Problem("other_benchmark", None, None, message)]
    return []


def _missing_tasks(spec: BenchmarkSpec, missing: list[str]) -> Problem:
    message = f"No predictions for {listed(missing, most=50)}."
    if any(task.name in missing for task in spec.counted_tasks):
        message += " An entry has an overall score only with every task that counts."
    return Problem("missing_tasks", None, None, message)
