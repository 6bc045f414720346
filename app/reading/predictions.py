"""From an upload to predictions. Nothing here sees a gold value."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..core.errors import InvalidFiles, Problem
from ..core.files import NamedFile
from ..core.findings import Findings, about
from ..core.read_as import ReadAs
from ..core.rows import Answers, Rows
from ..core.settings import Limits
from ..core.text import listed
from ..kinds.probability.task import Probability, likeliest_classes
from ..spec.benchmark import BenchmarkSpec
from .archives import unpack
from .choosing import choose_files
from .naming import NameMatch, TaskNames
from .placing import TaskReader
from .sources import Source


@dataclass(frozen=True, eq=False)
class Reading:
    predictions: dict[str, Answers]
    """In the benchmark's order of tasks, each aligned to its Rows.ids."""
    warnings: list[Problem]
    read_as: dict[str, ReadAs] = field(default_factory=dict)
    if_perfect: dict[str, Problem] = field(default_factory=dict)
    """By task, why its file is refused if the answers turn out to be the gold."""


def read_predictions(
    spec: BenchmarkSpec,
    rows: Mapping[str, Rows],
    files: Sequence[NamedFile | Source],
    *,
    label_order: str | None = None,
    limits: Limits,
    others: Callable[[], Iterable[BenchmarkSpec]] = tuple,
) -> Reading:
    """Read an upload, or raise InvalidFiles with the problems of every file.

    `rows` holds the open tasks. `others` gives the benchmarks that the files may be meant for.
    """
    sources, unopened = unpack(files, limits)
    readers = {
        task.name: TaskReader(task, rows[task.name], label_order, limits)
        for task in spec.tasks
        if task.name in rows and task.has_rows
    }
    problems = spec.label_order_problems(label_order) + unopened
    if unopened and not sources:
        raise InvalidFiles(problems[:20])
    choice = choose_files(spec, readers, sources, limits)
    problems = problems[:20] + choice.problems
    warnings = choice.warnings
    predictions, read_as, if_perfect = {}, {}, choice.if_perfect
    for name, reader in readers.items():
        if source := choice.files.get(name):
            findings = Findings(source.name)
            with findings.recording():
                if read := reader.read(source, findings):
                    predictions[name], read_as[name] = read
                    _warn(reader, predictions[name], findings)
            if findings.if_perfect:
                if_perfect[name] = about(source.name, "ambiguous_column", findings.if_perfect)
            problems += findings.problems.summary()
            warnings += findings.warnings.summary()
    missing = [name for name in readers if name not in choice.attempted]
    if choice.attempted and missing and spec.overall:
        warnings.append(missing_tasks(spec, missing))
    if problems or len(predictions) < len(readers):
        (problems or warnings)[:0] = _other_benchmark(spec, others(), sources)
    if problems:
        raise InvalidFiles(problems, warnings)
    return Reading(predictions, warnings, read_as, if_perfect)


def _warn(reader: TaskReader, answers: Answers, findings: Findings) -> None:
    task, rows = reader.task, reader.rows
    if correlations := [metric.name for metric in task.measures if metric.is_correlation]:
        required = task.taken(answers.filter(rows.required))
        required = required.flatten() if reader.expected.samples > 1 else required
        # Of probabilities, a correlation takes the likeliest class.
        required = likeliest_classes(required) if isinstance(task, Probability) else required
        if len(required) > 1 and len(required.unique()) == 1:
            message = f"Every prediction is the same, which scores 0 on {listed(correlations)}."
            findings.warnings.add("constant_predictions", None, message)
    if rows.split == "dev" and task.has_twin_splits:
        message = (
            f"{task.name} is scored on its dev split here. Its test split has the same ids, so "
            "test predictions cannot be told apart: check that these are for dev."
        )
        findings.warnings.add("split_ambiguous", None, message)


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


def missing_tasks(spec: BenchmarkSpec, missing: list[str]) -> Problem:
    message = f"No predictions for {listed(missing, most=50)}."
    if any(task.name in missing for task in spec.counted_tasks):
        message += " An entry has an overall score only with every task that counts."
    return Problem("missing_tasks", None, None, message)
