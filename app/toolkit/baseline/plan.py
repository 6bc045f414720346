"""Which file trains each task's model, and which file the model answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InvalidFiles, Refusal
from ...kinds.contract import Task
from ...reading.choosing import ambiguous_files
from ...reading.downloads import DataFile, files_of_split, find_data_files, rank
from ...spec.benchmark import BenchmarkSpec
from ...text import folded


@dataclass(frozen=True)
class Job:
    """One model, and the tasks that it answers."""

    task: Task
    training_file: DataFile
    targets: list[tuple[Task, DataFile]] = field(default_factory=list)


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
            task, found[task.name], [split] if task.is_counted else [split, None, "test"]
        )
        if task.learning is None and needs_texts:
            skipped[task.name] = f"tfidf does not learn {task.kind} tasks"
        elif training is None:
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


def _best(task: Task, files: Sequence[DataFile], splits: Sequence[str | None]) -> DataFile | None:
    for split in splits:
        if ranked := files_of_split(files, split):
            best = [file for file in ranked if rank(file) == rank(ranked[0])]
            # Hugging Face has some tasks twice, as mnli and mnli_matched.
            own = folded(task.download.folder or task.name)
            best = [each for each in best if folded(each.shards[0].path.parent.name) == own] or best
            # GLUE's diagnostic set comes twice, with and without its labels.
            if len(best) > 1 and task.is_counted:
                raise InvalidFiles([ambiguous_files([each.shards[0] for each in best], task.name)])
            return best[0]
    return None


def _lacking_key(task: Task) -> str | None:
    if not task.text_columns:
        return "text_columns"
    return "candidate_columns" if task.learning == "quote" and not task.candidate_columns else None


def _require_alike(task: Task, teacher: Task, needs_texts: bool) -> None:
    def widths(each: Task) -> tuple[int, ...]:
        return (len(each.text_columns), len(each.candidate_columns)) if needs_texts else ()

    if widths(task) != widths(teacher) or task.adopt(teacher.sample_answer(), teacher) is None:
        raise Refusal(
            f"{task.name} is trained_on {teacher.name}, whose model cannot answer it. They need "
            "the same kind, classes or range, and number of text columns."
        )
