"""Which file trains each task's model, and which file the model answers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import InvalidFiles, Refusal
from ...core.text import folded
from ...kinds.contract import ONE_ROW, Task
from ...labels.downloads import DataFile, files_of_split, rank
from ...reading.choosing import ambiguous_files
from ...spec.benchmark import BenchmarkSpec
from ..adapters import adopt, learning

Obstacle = Callable[[Task], str | None]
"""Says why a model that reads texts cannot learn a task, if it cannot."""


@dataclass(frozen=True)
class Job:
    """One model, and the tasks that it answers."""

    task: Task
    training_file: DataFile
    targets: list[tuple[Task, DataFile]] = field(default_factory=list)


def plan(
    spec: BenchmarkSpec,
    found: Mapping[str, Sequence[DataFile]],
    split: str,
    obstacle: Obstacle | None,
    only: Collection[Task] = (),
) -> tuple[list[Job], dict[str, str]]:
    """Return the jobs, and why each other task is skipped."""
    jobs: dict[str, Job] = {}
    skipped = {}
    for task in (each for each in spec.tasks if each in only or not only):
        source_task = spec.tasks_by_name[task.trained_on or task.name]
        training = best_file(source_task, found[source_task.name], ["train"])
        # A diagnostic set is the same whichever split the other tasks are scored on.
        splits = [split] if task.is_counted else [split, None, "test"]
        target = best_file(task, found[task.name], splits)
        if obstacle and (reason := obstacle(task) or obstacle(source_task)):
            skipped[task.name] = reason
        elif training is None:
            whose = "" if source_task is task else f" for {source_task.name}, whose model it uses"
            skipped[task.name] = f"there is no train file{whose}"
        elif target is None:
            skipped[task.name] = f"there is no {split} file"
        else:
            _require_alike(task, source_task, reads_texts=obstacle is not None)
            jobs.setdefault(source_task.name, Job(source_task, training)).targets.append(
                (task, target)
            )
    return list(jobs.values()), skipped


def best_file(
    task: Task, files: Sequence[DataFile], splits: Sequence[str | None]
) -> DataFile | None:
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


def lacking_key(task: Task) -> str | None:
    if not task.text_columns and learning(task) != "tags":
        return "text_columns"
    return "candidate_columns" if learning(task) == "quote" and not task.candidate_columns else None


def nothing_to_do(spec: BenchmarkSpec, folders: Sequence[Path], split: str) -> Refusal:
    task = spec.counted_tasks[0]
    files = (f"{task.name}/{each}.{task.format}" for each in ("train", split))
    return Refusal(
        f"No task can be trained and answered from {' and '.join(map(str, folders))}. "
        f"Each needs two files, as in {' and '.join(files)}."
    )


def _require_alike(task: Task, source_task: Task, *, reads_texts: bool) -> None:
    def widths(each: Task) -> list[int]:
        keys = each.text_columns, each.candidate_columns, each.context_columns, each.marked_spans
        return list(map(len, keys)) if reads_texts else []

    if (
        widths(task) != widths(source_task)
        or adopt(task, source_task.sample(ONE_ROW), source_task) is None
    ):
        raise Refusal(
            f"{task.name} is trained_on {source_task.name}, whose model cannot answer it. They "
            "need the same kind, classes or range, and number of text columns."
        )
