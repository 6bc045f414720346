"""All that a run reads from the download. It is read first, so that no fault shows late."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...client.progress import Note
from ...core.errors import InvalidFiles, NotFound, Refusal
from ...core.rows import Rows
from ...core.text import counted, file_label, folded, quoted
from ...kinds.contract import Task
from ...labels.downloads import DataFile, find_data_files
from ...reading.naming import NameMatch
from ...scoring.grading import PreparedLabels
from ...spec.benchmark import BenchmarkSpec
from ...spec.file import PRESETS, load_spec
from ..adapters import learning
from ..examples.plan import Job, best_file, lacking_key, nothing_to_do, plan
from ..examples.reading import Inputs, Training, read_dev, read_training, read_unanswered
from .options import Options


@dataclass(frozen=True, eq=False)
class TaskData:
    """What one head learns from, is judged on, and answers."""

    task: Task
    training: Training
    dev: list[tuple[PreparedLabels, Inputs]]
    targets: list[tuple[Task, Rows, Inputs]]


@dataclass(frozen=True)
class TrainingPlan:
    tasks: list[TaskData]
    intermediate: TaskData | None
    """It may be one of the tasks too."""

    @property
    def all_task_data(self) -> list[TaskData]:
        return list(dict.fromkeys(filter(None, [self.intermediate, *self.tasks])))


def read_plan(
    spec: BenchmarkSpec, folders: Sequence[Path], options: Options, note: Note
) -> TrainingPlan:
    if problems := spec.label_order_problems(options.label_order):
        raise InvalidFiles(problems)
    only = [task for name in options.tasks for task in _named(spec, name) or [spec.task(name)]]
    found = find_data_files(spec.tasks, folders)
    first = _intermediate(spec, folders, options.intermediate) if options.intermediate else None
    if first and first[0] is not spec:
        # A benchmark's only task takes a file of any name.
        theirs = {file.name for files in first[2].values() for file in files}
        found = {
            name: [f for f in files if f.name_match != NameMatch.ANY or f.name not in theirs]
            for name, files in found.items()
        }
    jobs, skipped = plan(spec, found, options.split, _obstacle, only)
    if only and skipped:
        raise Refusal("\n".join(f"Cannot answer {name}: {why}." for name, why in skipped.items()))
    for name, reason in skipped.items():
        note(f"Skipped {name}: {reason}.")
    if not jobs:
        raise nothing_to_do(spec, folders, options.split)
    tasks = [_read(spec, job, found, options, note) for job in jobs]
    if first is None:
        return TrainingPlan(tasks, None)
    own = next((each for each in tasks if each.task is first[1].task), None)
    return TrainingPlan(tasks, own or _read(*first, options, note))


def _obstacle(task: Task) -> str | None:
    if learning(task) is None:
        return f"an encoder does not learn {task.kind} tasks"
    lacking = lacking_key(task)
    return lacking and f"it needs {lacking} in the benchmark file"


def _named(spec: BenchmarkSpec, name: str) -> list[Task]:
    """Return the task of this name, or the tasks of the group."""
    own = [task for task in spec.tasks if folded(task.name) == folded(name)]
    return own or [task for task in spec.tasks if folded(task.group or "") == folded(name) != ""]


def _intermediate(
    spec: BenchmarkSpec, folders: Sequence[Path], name: str
) -> tuple[BenchmarkSpec, Job, dict[str, list[DataFile]]]:
    """Find the intermediate task, which may be a preset's, as MNLI is for SuperGLUE."""
    home = next((each for each in (spec, *map(load_spec, PRESETS)) if _named(each, name)), None)
    if home is None:
        raise NotFound(f"Neither {spec.title} nor a built-in benchmark has a task {quoted(name)}.")
    named = _named(home, name)[0]
    task = home.tasks_by_name[named.trained_on or named.name]
    found = find_data_files(home.tasks, folders)
    file, reason = best_file(task, found[task.name], ["train"]), _obstacle(task)
    if file is None or reason:
        folder = task.download.folder or task.name
        lacking = f"there is no {folder}/train.{task.format}. Give its folder as a further DATA_DIR"
        raise Refusal(f"Cannot train on {task.name} first: {reason or lacking}.")
    return home, Job(task, file), found


def _read(
    spec: BenchmarkSpec,
    job: Job,
    found: Mapping[str, Sequence[DataFile]],
    options: Options,
    note: Note,
) -> TaskData:
    order, guess_ids = options.label_order, spec.guess_ids
    targets = [
        (task, *read_unanswered(file, task, "all", guess_ids=guess_ids))
        for task, file in job.targets
    ]
    dev = []
    # A diagnostic set's labels are test labels, and must not choose the epoch.
    pupils = (task for task, _ in job.targets if task.is_counted and task is not job.task)
    for task in (job.task, *pupils):
        file = best_file(task, found[task.name], ["dev"])
        if read := file and read_dev(file, task, order, guess_ids=guess_ids):
            labels, inputs = read
            dev.append((PreparedLabels(task, labels, labels.scored, seed=0), inputs))
    if not dev:
        note(f"{job.task.name} has no dev labels, so it has no say in which epoch is kept.")
    training = read_training(job.training_file, job.task, order, "all")
    if training.unlabelled_rows:
        rows = counted(training.unlabelled_rows, "row")
        note(f"{file_label(job.training_file.name)}: left out {rows} without a label.")
    return TaskData(job.task, training, dev, targets)
