"""The site's reader and metrics, on labels that the researcher has."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InvalidFiles, Problem, Refusal
from ..formats.folders import collect_predictions
from ..formats.labels import read_labels
from ..formats.predictions import Reading, read_predictions
from ..scoring.grading import AnswerKey, UndefinedScore
from ..scoring.overall import overall_figure
from ..scoring.results import Scores
from ..scoring.spec import BenchmarkSpec
from ..settings import Limits
from ..text import listed

_FOR_ORGANISERS = ("labels_follow_ids",)


class OwnLabels:
    """Every row is scored: nothing is held out from someone who has the labels."""

    def __init__(
        self,
        spec: BenchmarkSpec,
        paths: Sequence[Path],
        split: str | None = None,
        label_order: str | None = None,
    ) -> None:
        reading = read_labels(spec, paths, split=split, label_order=label_order)
        self.spec = spec
        self.labels = reading.labels
        self.warnings = [each for each in reading.warnings if each.code not in _FOR_ORGANISERS]
        self.keys = {
            name: AnswerKey(spec.tasks_by_name[name], labels, labels.rows.scored, seed=0)
            for name, labels in self.labels.items()
        }

    def read(self, paths: Sequence[Path], label_order: str | None, limits: Limits) -> Reading:
        files = collect_predictions(self.spec.tasks, paths, limits)
        rows = {name: labels.rows for name, labels in self.labels.items()}
        try:
            reading = read_predictions(
                self.spec, rows, files, label_order=label_order, limits=limits
            )
        except InvalidFiles as error:
            problems = error.problems
            if problems[0].code == "no_task_files" and any(map(_is_unlabelled, error.warnings)):
                message = f"The labels are for {listed(rows, most=50)}, and no prediction is."
                problems = [replace(problems[0], message=message)]
            raise InvalidFiles(problems, _without_a_site(error.warnings)) from None
        return replace(reading, warnings=_without_a_site(reading.warnings))

    def score(self, reading: Reading) -> Scores:
        grades = {}
        for name, predictions in reading.predictions.items():
            try:
                grades[name] = self.keys[name].grade(predictions)
            except UndefinedScore:
                raise Refusal(f"A metric of {name} gives no finite score.") from None
        tasks = {name: grade.result for name, grade in grades.items()}
        return Scores(overall=overall_figure(self.spec, grades), tasks=tasks)


def _is_unlabelled(warning: Problem) -> bool:
    return warning.code == "task_not_open"


def _without_a_site(warnings: Sequence[Problem]) -> list[Problem]:
    message = "--labels has no labels for this file's task, so it was skipped."
    return [replace(each, message=message) if _is_unlabelled(each) else each for each in warnings]
