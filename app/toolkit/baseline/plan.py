"""Which file trains each task's model, and which file the model answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InvalidFiles, Refusal
from ...formats.choosing import rivalry
from ...formats.downloads import DataFile, files_of_split, find_data_files, rank
from ...scoring.spec import BenchmarkSpec, TaskSpec


@dataclass(frozen=True)
class Job:
    """One model, and the tasks that it answers."""

    task: TaskSpec
    training_file: DataFile
    targets: list[tuple[TaskSpec, DataFile]] = field(default_factory=list)


def plan(
    spec: BenchmarkSpec, folder: Path, split: str, *, needs_texts: bool
) -> tuple[list[Job], dict[str, str]]:
    """The jobs, and why each other task is skipped."""
    found = find_data_files(spec.tasks, [folder])
    jobs: dict[str, Job] = {}
    skipped = {}
    for task in spec.tasks:
        teacher = spec.tasks_by_name[task.trained_on or task.name]
        training = _best(teacher, found[teacher.name], ["train"])
        # A diagnostic set is the same whichever split the other tasks are scored on.
        target = _best(
            task, found[task.name], [split, None, "test"] if task.diagnostic else [split]
        )
        if training is None:
            whose = "" if teacher is task else f" for {teacher.name}, whose model it uses"
            skipped[task.name] = f"there is no train file{whose}"
        elif target is None:
            skipped[task.name] = f"there is no {split} file"
        elif needs_texts and (lacking := _lacking_key(task) or _lacking_key(teacher)):
            skipped[task.name] = f"tfidf needs {lacking} in the benchmark file"
        else:
            _require_alike(task, teacher, needs_texts)
            jobs.setdefault(teacher.name, Job(teacher, training)).targets.append((task, target))
    return list(jobs.values()), skipped


def _best(
    task: TaskSpec, files: Sequence[DataFile], splits: Sequence[str | None]
) -> DataFile | None:
    for split in splits:
        if ranked := files_of_split(files, split):
            rivals = [file.shards[0] for file in ranked if rank(file) == rank(ranked[0])]
            # GLUE's diagnostic set comes twice, with and without its labels.
            if len(rivals) > 1 and not task.diagnostic:
                raise InvalidFiles([rivalry(rivals, task.name)])
            return ranked[0]
    return None


def _lacking_key(task: TaskSpec) -> str | None:
    if not task.text_columns:
        return "text_columns"
    return "candidate_columns" if task.kind == "text" and not task.candidate_columns else None


def _require_alike(task: TaskSpec, teacher: TaskSpec, needs_texts: bool) -> None:
    def shape(each: TaskSpec) -> tuple[object, ...]:
        columns = (len(each.text_columns), len(each.candidate_columns)) if needs_texts else ()
        return each.kind, each.range, *columns

    if shape(task) != shape(teacher) or not set(teacher.classes) <= set(task.classes):
        raise Refusal(
            f"{task.name} is trained_on {teacher.name}, whose model cannot answer it. They need "
            "the same kind, classes or range, and number of text columns."
        )
