"""From a download to a submission."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...client.progress import Note, ProgressBar
from ...core.errors import InvalidFiles
from ...core.rows import Answers, Rows
from ...core.text import counted, file_label
from ...labels.downloads import find_data_files
from ...spec.benchmark import BenchmarkSpec
from ...spec.writing import write_submission
from ..adapters import adopt
from ..examples.plan import Job, nothing_to_do, plan
from ..examples.reading import Detail, read_training, read_unanswered
from .predictors import Advance, majority, obstacle_to_tfidf, tfidf


@dataclass(frozen=True)
class Answered:
    task: str
    file: str
    rows: Rows
    predictions: Answers
    training_file: str
    training_rows: int


@dataclass(frozen=True)
class Baseline:
    spec: BenchmarkSpec
    reads_texts: bool
    """True for tfidf, and false for majority."""
    seed: int
    label_order: str | None
    note: Note
    progress_bar: ProgressBar

    def run(self, folder: Path, split: str) -> tuple[bytes, list[Answered]]:
        """Return the submission's zip, and what went into it."""
        if problems := self.spec.label_order_problems(self.label_order):
            raise InvalidFiles(problems)
        found = find_data_files(self.spec.tasks, [folder])
        jobs, skipped = plan(
            self.spec, found, split, obstacle_to_tfidf if self.reads_texts else None
        )
        for name, reason in skipped.items():
            self.note(f"Skipped {name}: {reason}.")
        if not jobs:
            raise nothing_to_do(self.spec, [folder], split)
        by_task = {each.task: each for job in jobs for each in self._answer(job)}
        answered = [by_task[name] for name in self.spec.tasks_by_name if name in by_task]
        rows = {each.task: each.rows for each in answered}
        predictions = {each.task: each.predictions for each in answered}
        return write_submission(self.spec, rows, predictions), answered

    def _answer(self, job: Job) -> Iterator[Answered]:
        detail: Detail = "texts" if self.reads_texts else "none"
        with self.progress_bar(", ".join(task.name for task, _ in job.targets)) as progress:

            def step(number: int) -> Advance:
                steps = 1 + len(job.targets)
                return lambda share: progress(round(100 * (number + share) / steps), 100)

            progress(0, 100)
            # First, so that a fault in one of these shows before the wait for training.
            unanswered = [
                (task, file, *read_unanswered(file, task, detail, guess_ids=self.spec.guess_ids))
                for task, file in job.targets
            ]
            training = read_training(job.training_file, job.task, self.label_order, detail)
            origin = file_label(job.training_file.name)
            if training.unlabelled_rows:
                rows_left_out = counted(training.unlabelled_rows, "row")
                self.note(f"{origin}: left out {rows_left_out} without a label.")
            if self.reads_texts:
                predict = tfidf(job.task, training, self.seed, step(0))
            else:
                predict = majority(job.task, training)
            for number, (task, file, rows, inputs) in enumerate(unanswered, 1):
                predicted = predict(inputs, step(number))
                # A candidate's place is the class already, in whichever task.
                if not task.candidate_columns:
                    predicted = adopt(task, predicted, job.task)
                yield Answered(
                    task.name, file_label(file.name), rows, predicted, origin, training.inputs.count
                )
            progress(100, 100)
