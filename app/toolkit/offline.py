"""The site's reader and metrics, on labels that the researcher has."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..errors import InvalidFiles, Problem, Refusal
from ..kinds.rows import Answers, Labels
from ..reading.decoys import with_decoys
from ..reading.downloads import DataFile
from ..reading.labels import read_labels
from ..reading.predictions import Reading, read_predictions
from ..scoring import comparison
from ..scoring.grading import AnswerKey
from ..scoring.measuring import UndefinedScore
from ..scoring.overall import overall_figure
from ..scoring.results import Scores
from ..settings import load_settings
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import PRESETS, load_spec
from ..text import listed
from .in_memory import AnyPath, Data, as_file, is_path, lacks_ids, paths_in, prediction_files

_FOR_ORGANISERS = ("labels_follow_ids",)


class ScoreResult(Scores):
    warnings: list[Problem]


class CompareResult(comparison.Comparison):
    warnings: list[Problem]


def load_benchmark(benchmark: AnyPath) -> BenchmarkSpec:
    """Reads and checks "glue", "superglue" or a benchmark file."""
    return load_spec(os.fspath(benchmark))


def score(
    benchmark: AnyPath | BenchmarkSpec,
    predictions: Data,
    labels: Data,
    *,
    split: str | None = None,
    label_order: str | None = None,
    gold_order: str | None = None,
) -> ScoreResult:
    """Unrounded scores with their intervals, as `goldboard score --json` gives them."""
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
    """Is A better than B? A paired permutation test, as `goldboard compare --json` gives it."""
    if permutations < 1:
        raise Refusal("permutations must be 1 or more.")
    gold = OwnLabels(benchmark, labels, split, gold_order or label_order)
    return gold.compare(gold.read(a, label_order), gold.read(b, label_order), permutations)


class OwnLabels:
    """Nothing is held out from someone who has the labels."""

    def __init__(
        self,
        benchmark: AnyPath | BenchmarkSpec,
        labels: Data,
        split: str | None = None,
        label_order: str | None = None,
        only_task: str | None = None,
    ) -> None:
        spec = benchmark if isinstance(benchmark, BenchmarkSpec) else load_benchmark(benchmark)
        self.spec, self.label_order = spec, label_order
        self.files: dict[str, DataFile] = {}
        self.labels: dict[str, Labels] = {}
        self.warnings: list[Problem] = []
        self._in_memory: set[str] = set()
        only = None if only_task is None or spec.task(only_task).ids_from else only_task
        by_task = labels.items() if isinstance(labels, Mapping) and labels else [(only, labels)]
        for name, given in by_task:
            task = None if name is None else spec.task(str(name))
            if task is None or only or is_path(given):
                files = paths_in(given)
                read = read_labels(spec, files, task=name, split=split, label_order=label_order)
            else:
                file = as_file(task, given, for_labels=True)
                read = read_labels(spec, [file], task=name, split=split, label_order=label_order)
                self._in_memory.add(task.name)
            self.labels |= read.labels
            self.files |= read.files
            self.warnings += [each for each in read.warnings if each.code not in _FOR_ORGANISERS]
        self.ids_in_files = {name: each.rows.ids for name, each in self.labels.items()}
        for task in spec.tasks:
            if task.name in self.labels and task.ids_from in self.labels:
                rows = self.labels[task.ids_from].rows
                self.labels[task.name] = with_decoys(task, self.labels[task.name], rows)
        self.keys = {
            name: AnswerKey(spec.tasks_by_name[name], labels, labels.scored, seed=0)
            for name, labels in self.labels.items()
        }

    def read(self, predictions: Data, label_order: str | None) -> Reading:
        spec, limits = self.spec, load_settings()
        files = prediction_files(spec.title, spec.tasks, predictions, limits)
        rows = {name: labels.rows for name, labels in self.labels.items()}
        warnings = list(self._doubts_about_order(predictions))
        try:
            reading = read_predictions(
                spec, rows, files, label_order=label_order, limits=limits, others=_presets
            )
        except InvalidFiles as error:
            problems = error.problems
            if problems[0].code == "no_task_files" and any(map(_is_unlabelled, error.warnings)):
                message = f"The labels are for {listed(rows, most=50)}, and no prediction is."
                problems = [replace(problems[0], message=message)]
            raise InvalidFiles(problems, _without_a_site(error.warnings)) from None
        warnings += [
            *_without_a_site(reading.warnings),
            *self._better_readings(reading.predictions),
        ]
        return replace(reading, warnings=warnings)

    def score(self, reading: Reading) -> ScoreResult:
        grades = {}
        for name, predictions in reading.predictions.items():
            try:
                grades[name] = self.keys[name].grade(predictions)
            except UndefinedScore:
                raise Refusal(f"A metric of {name} gives no finite score.") from None
            result = grades[name].result
            result.signatures = self.keys[name].task.signatures(result.metric_versions)
        return ScoreResult(
            overall=overall_figure(self.spec, grades),
            tasks={name: grade.result for name, grade in grades.items()},
            warnings=self.warnings + reading.warnings,
        )

    def compare(self, a: Reading, b: Reading, permutations: int) -> CompareResult:
        found = comparison.compare(self.spec, self.keys, a.predictions, b.predictions, permutations)
        return CompareResult(**dict(found), warnings=self.warnings + a.warnings + b.warnings)

    def _doubts_about_order(self, predictions: Data) -> Iterator[Problem]:
        for name, answers in predictions.items() if isinstance(predictions, Mapping) else ():
            task = self.spec.task(str(name)).name
            if task in self.labels and self.labels[task].was_sorted and lacks_ids(answers):
                doubt = f"The labels of {task} are not in the order of their ids"
                advice = "Give each answer its id, in a mapping or a data frame."
                if task in self._in_memory:
                    message = f"{doubt}, so a sequence could follow either. {advice}"
                    raise InvalidFiles([Problem("missing_ids", None, None, message)])
                message = f"{doubt}, and the sequence was matched to the ids, ascending. {advice}"
                yield Problem("by_position", None, None, message)

    def _better_readings(self, predictions: Mapping[str, Answers]) -> Iterator[Problem]:
        """A site never says this, since it depends on the labels."""
        for name, answers in predictions.items():
            key = self.keys[name]
            if message := key.task.better_reading(key.grader.gold, key.select(answers)):
                yield Problem("class_order", None, None, message)


def _presets() -> Iterator[BenchmarkSpec]:
    return map(load_spec, PRESETS)


def _is_unlabelled(warning: Problem) -> bool:
    return warning.code == "task_not_open"


def _without_a_site(warnings: Sequence[Problem]) -> list[Problem]:
    message = "--labels has no labels for this file's task, so it was skipped."
    return [replace(each, message=message) if _is_unlabelled(each) else each for each in warnings]
