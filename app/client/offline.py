"""The site's reader and metrics, on labels that the researcher has."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from ..analysis.wrong_answers import better_reading
from ..core.errors import InvalidFiles, Problem, Refusal, ScoringFailed
from ..core.file_trees import Files, digest_of
from ..core.read_as import ReadAs
from ..core.rows import Answers, Labels
from ..core.settings import load_settings
from ..core.text import listed
from ..labels.decoys import with_decoys
from ..labels.downloads import DataFile
from ..labels.loading import read_labels
from ..reading.predictions import Reading
from ..scorers.session import ScorerSession
from ..scorers.uploads import Version, read_from_disk, with_log, with_versions
from ..scorers.whole_uploads import read_entry_files
from ..scoring import comparison
from ..scoring.grading import PreparedLabels, refuse_gold
from ..scoring.measuring import UndefinedScore
from ..scoring.overall import overall_figure
from ..scoring.results import Scores
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import PRESETS, load_spec, parse_spec
from .in_memory import AnyPath, Data, as_source, is_path, paths_in, prediction_sources

_FOR_ORGANISERS = ("labels_follow_ids",)

_scorer_files: dict[str, Files] = {}
"""By version, since a BenchmarkSpec that a caller passes back names only that."""


class ScoreResult(Scores):
    warnings: list[Problem]
    read_as: dict[str, ReadAs]


class CompareResult(comparison.Comparison):
    warnings: list[Problem]


def load_benchmark(benchmark: AnyPath) -> BenchmarkSpec:
    """Read and check "glue", "superglue" or a benchmark file."""
    files = read_from_disk(os.fspath(benchmark))
    if not files.scorers:
        return parse_spec(with_versions(files.source, {}))
    with _own_scorers(files.scorers) as scorers:
        versions = {
            task.program: Version(
                digest_of(files.scorers[task.program]),
                scorers.functions_of(task) if task.has_rows else {},
            )
            for task in parse_spec(files.source).tasks
            if task.program in files.scorers and task.program
        }
    _scorer_files.update({each.version: files.scorers[path] for path, each in versions.items()})
    return parse_spec(with_versions(files.source, versions))


@contextmanager
def _own_scorers(files: Mapping[str, Files]) -> Iterator[ScorerSession]:
    """Run the user's own scorers: a file of metrics without a sandbox, and no log withheld."""
    try:
        with ScorerSession(files, load_settings(), trusts_metrics=True) as scorers:
            yield scorers
    except ScoringFailed as failure:
        raise with_log(failure) from None


def score(
    benchmark: AnyPath | BenchmarkSpec,
    predictions: Data,
    labels: Data,
    *,
    split: str | None = None,
    label_order: str | None = None,
    gold_order: str | None = None,
) -> ScoreResult:
    """Return unrounded scores with their intervals, as `goldboard score --json` gives them."""
    gold = OwnLabels(benchmark, labels, split, gold_order or label_order)
    return gold.score(gold.read(predictions, label_order))


def compare(
    benchmark: AnyPath | BenchmarkSpec,
    a: Data,
    b: Data,
    labels: Data,
    *,
    split: str | None = None,
    label_order: str | None = None,
    gold_order: str | None = None,
    permutations: int = comparison.PERMUTATIONS,
) -> CompareResult:
    """Test whether A is better than B, by paired permutations, as `goldboard compare` does."""
    if permutations < 1:
        raise Refusal("permutations must be 1 or more.")
    gold = OwnLabels(benchmark, labels, split, gold_order or label_order)
    return gold.compare(gold.read(a, label_order), gold.read(b, label_order), permutations)


class OwnLabels:
    """A benchmark with the user's own labels. Nothing is held out from someone who has them."""

    def __init__(
        self,
        benchmark: AnyPath | BenchmarkSpec,
        labels: Data,
        split: str | None = None,
        label_order: str | None = None,
        only_task: str | None = None,
    ) -> None:
        spec = benchmark if isinstance(benchmark, BenchmarkSpec) else load_benchmark(benchmark)
        self.spec, self.label_order, self._only_task = spec, label_order, only_task
        self.files: dict[str, DataFile] = {}
        self.labels: dict[str, Labels] = {}
        self.warnings: list[Problem] = []
        only = None if only_task is None or spec.task(only_task).ids_from else only_task
        by_task = labels.items() if isinstance(labels, Mapping) and labels else [(only, labels)]
        for name, given in by_task:
            task = None if name is None else spec.task(str(name))
            if task is None or only or is_path(given):
                files = paths_in(given)
                read = read_labels(spec, files, task=name, split=split, label_order=label_order)
            else:
                file = as_source(task, given, for_labels=True)
                read = read_labels(spec, [file], task=name, split=split, label_order=label_order)
            self.labels |= read.labels
            self.files |= read.files
            self.warnings += [each for each in read.warnings if each.code not in _FOR_ORGANISERS]
        self.ids_in_files = {name: each.rows.ids for name, each in self.labels.items()}
        for task in spec.tasks:
            if task.name in self.labels and task.ids_from in self.labels:
                rows = self.labels[task.ids_from].rows
                self.labels[task.name] = with_decoys(task, self.labels[task.name], rows)
        self.prepared = {
            name: PreparedLabels(spec.tasks_by_name[name], labels, labels.scored, seed=0)
            for name, labels in self.labels.items()
        }

    def read(self, predictions: Data, label_order: str | None) -> Reading:
        spec, limits = self.spec, load_settings()
        files = prediction_sources(spec.title, spec.tasks, predictions, limits)
        rows = {name: labels.rows for name, labels in self.labels.items()}
        try:
            reading = read_entry_files(
                spec, rows, files, label_order=label_order, limits=limits, others=_presets
            )
        except InvalidFiles as error:
            problems = error.problems
            if problems[0].code == "no_task_files" and any(map(_is_unlabelled, error.warnings)):
                message = f"The labels are for {listed(rows, most=50)}, and no prediction is."
                problems = [replace(problems[0], message=message)]
            raise InvalidFiles(problems, self._without_a_site(error.warnings)) from None
        refuse_gold(
            {name: [labels] for name, labels in self.prepared.items()},
            reading.predictions,
            reading.if_perfect,
        )
        warnings = [
            *self._without_a_site(reading.warnings),
            *self._better_readings(reading.predictions),
        ]
        return replace(reading, warnings=warnings)

    def scorers(self) -> AbstractContextManager[ScorerSession]:
        versions = self.spec.scorers.items()
        return _own_scorers({path: _scorer_files[each.version] for path, each in versions})

    def score(self, reading: Reading) -> ScoreResult:
        grades = {}
        with self.scorers() as scorers:
            for name, predictions in reading.predictions.items():
                labels = self.prepared[name]
                scorers.check_predictions(labels.task, self.labels[name].rows, predictions)
                try:
                    grades[name] = labels.grade(predictions)
                except UndefinedScore:
                    raise Refusal(f"A metric of {name} gives no finite score.") from None
                result = grades[name].result
                result.signatures = labels.task.signatures(result.metric_versions)
        return ScoreResult(
            overall=overall_figure(self.spec, grades),
            tasks={name: grade.result for name, grade in grades.items()},
            warnings=self.warnings + reading.warnings,
            read_as=reading.read_as,
        )

    def compare(self, a: Reading, b: Reading, permutations: int) -> CompareResult:
        with self.scorers():
            found = comparison.compare(
                self.spec, self.prepared, a.predictions, b.predictions, permutations
            )
        return CompareResult(**dict(found), warnings=self.warnings + a.warnings + b.warnings)

    def _without_a_site(self, warnings: Sequence[Problem]) -> list[Problem]:
        message = "--labels has no labels for this file's task, so it was skipped."
        if self._only_task:  # the other tasks' files were left out on purpose
            return [each for each in warnings if not _is_unlabelled(each)]
        return [replace(x, message=message) if _is_unlabelled(x) else x for x in warnings]

    def _better_readings(self, predictions: Mapping[str, Answers]) -> Iterator[Problem]:
        """Warn of predictions that seem to mean something else. A site never says this."""
        for name, answers in predictions.items():
            labels = self.prepared[name]
            if message := better_reading(labels.task, labels.grader.gold, labels.taken(answers)):
                yield Problem("class_order", None, None, message)


def _presets() -> Iterator[BenchmarkSpec]:
    return map(load_spec, PRESETS)


def _is_unlabelled(warning: Problem) -> bool:
    return warning.code == "task_not_open"
