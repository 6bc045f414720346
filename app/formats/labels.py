"""From files, folders and zips to each task's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from ..errors import InvalidFiles, Problem, Refusal
from ..scoring.rows import Labels
from ..scoring.spec import BenchmarkSpec, TaskSpec
from ..text import file_label, folded, listed, quoted
from .choosing import rivalry
from .classes import label_order_problems
from .downloads import DataFile, files_of_split, find_data_files, rank
from .expectation import Expectation, expect_labels
from .findings import Unreadable, about
from .label_checks import assemble
from .label_table import read_label_table, why_unlabelled
from .naming import Closeness, standard_split


@dataclass(frozen=True, eq=False, repr=False)
class LabelReading:
    labels: dict[str, Labels]
    """In the benchmark's order of tasks."""
    files: dict[str, str]
    warnings: list[Problem]


def read_labels(
    spec: BenchmarkSpec,
    paths: Sequence[Path],
    *,
    task: str | None = None,
    split: str | None = None,
    label_order: str | None = None,
) -> LabelReading:
    """Raises InvalidFiles if any chosen file is bad, so that a load is all or nothing."""
    split = standard_split(split) if split else None
    found = _files_by_task(spec, paths, task, split)
    problems = label_order_problems(spec, label_order)
    warnings = _unmatched(paths, found)
    labels: dict[str, Labels] = {}
    chosen: dict[str, DataFile] = {}
    for name, files in found.items():
        expected = expect_labels(spec.tasks_by_name[name], label_order)
        if file := _choose(files, expected, split, problems, warnings):
            table = read_label_table(file, expected)
            if assembled := assemble(table, expected.task):
                labels[name], chosen[name] = assembled, file
            problems += table.problems
            warnings += table.warnings
    for name, file in chosen.items():
        if any(other != name and each.name == file.name for other, each in chosen.items()):
            message = f"The name fits {name} and another task. Say which with --task."
            problems.append(about(file.name, "ambiguous_file", message))
    if not labels and not problems:
        problems = [each for each in warnings if each.code == "no_labels"]
        problems = problems or [_nothing_found(spec, found, split)]
        warnings = [each for each in warnings if each.code != "no_labels"]
    if problems:
        raise InvalidFiles(problems, warnings)
    splits = dict.fromkeys(labels, split) if split else _splits(spec, labels, chosen)
    counted = {splits[each.name] for each in spec.counted_tasks if each.name in labels}
    if len(counted) > 1:
        message = f"The files come from the {listed(sorted(counted))} splits. --split picks one."
        warnings.append(Problem("mixed_splits", None, None, message))
    return LabelReading(
        {
            name: replace(each, rows=replace(each.rows, split=splits[name]))
            for name, each in labels.items()
        },
        {name: file_label(file.name) for name, file in chosen.items()},
        warnings,
    )


def _files_by_task(
    spec: BenchmarkSpec, paths: Sequence[Path], task: str | None, split: str | None
) -> dict[str, list[DataFile]]:
    found = find_data_files(spec.tasks, paths, split)
    if task is None:
        return found
    wanted = next((each for each in spec.tasks if folded(each.name) == folded(task)), None)
    if wanted is None:
        tasks = listed(spec.tasks_by_name, most=50)
        raise Refusal(f"{spec.title} has no task {quoted(task)}. Its tasks are {tasks}.")
    if found[wanted.name]:
        return {wanted.name: found[wanted.name]}
    # A file of any name will do, unless it lies in a folder under another task's name.
    taken = {file.name for files in found.values() for file in files if not file.is_named}
    files = find_data_files([wanted], paths, split)[wanted.name]
    return {wanted.name: [file for file in files if file.name not in taken]}


def _choose(
    files: list[DataFile],
    expected: Expectation,
    split: str | None,
    problems: list[Problem],
    warnings: list[Problem],
) -> DataFile | None:
    unlabelled: list[tuple[DataFile, str]] = []
    for rivals in _in_order_of_preference(files, split):
        labelled = []
        for file in rivals:
            try:
                reason = why_unlabelled(file, expected)
            except Unreadable as stop:
                # Reading it again reports the fault, if the file is meant for this task.
                reason = None if file.is_plain or file.is_named else stop.message
            if reason is None:
                labelled.append(file)
            else:
                unlabelled.append((file, reason))
        if len(labelled) > 1:
            problems.append(rivalry([file.shards[0] for file in labelled], expected.task.name))
            return None
        if labelled:
            for file in files:
                if file.is_named and file is not labelled[0]:
                    message = f"{file_label(labelled[0].name)} was loaded in its place."
                    warnings.append(about(file.name, "passed_over", message))
            return labelled[0]
    for file, reason in unlabelled[:1]:
        was_asked_for = file.is_named or (
            not expected.task.diagnostic and (split or file.closeness == Closeness.EXACT)
        )
        (problems if was_asked_for else warnings).append(about(file.name, "no_labels", reason))
    if files and not unlabelled:
        message = f"This is the {files[0].split} split. It is loaded only with --split."
        warnings.append(about(files[0].name, "passed_over", message))
    return None


def _in_order_of_preference(files: list[DataFile], split: str | None) -> list[list[DataFile]]:
    wanted = (split, None) if split else ("test", None, "dev")
    files = [file for file in files if file.split in wanted]
    return [
        list(rivals)
        for each in wanted
        for _, rivals in groupby(files_of_split(files, each), key=rank)
    ]


def _unmatched(paths: Sequence[Path], found: dict[str, list[DataFile]]) -> list[Problem]:
    names = [shard.name for files in found.values() for file in files for shard in file.shards]
    message = "Nothing here is named after a task. Say which task it is for with --task."
    return [
        about(str(path), "unknown_file", message)
        for path in paths
        if not path.is_dir() and not any(name.startswith(str(path)) for name in names)
    ]


def _nothing_found(
    spec: BenchmarkSpec, found: dict[str, list[DataFile]], split: str | None
) -> Problem:
    first = spec.tasks_by_name[next(iter(found))]
    message = (
        f"Found no {split or 'test or dev'} labels for {listed(found, 'or', 30)}. Name a file "
        f"after its task, as in {first.file_name} or {first.name}/{split or 'dev'}.{first.format}, "
        "or give one file and --task."
    )
    if others := sorted({file.split for files in found.values() for file in files if file.split}):
        message += f" There are files for --split {listed(others, 'or')}."
    return Problem("no_task_files", None, None, message)


def _splits(
    spec: BenchmarkSpec, labels: dict[str, Labels], files: dict[str, DataFile]
) -> dict[str, str]:
    possible = {
        name: _possible_splits(spec.tasks_by_name[name], files[name], len(each.rows.ids))
        for name, each in labels.items()
    }
    votes = Counter(
        splits[0]
        for name, splits in possible.items()
        if len(splits) == 1 and not spec.tasks_by_name[name].diagnostic
    )
    return {
        name: max(splits or ["test"], key=lambda split: (votes[split], split == "test"))
        for name, splits in possible.items()
    }


def _possible_splits(task: TaskSpec, file: DataFile, count: int) -> list[str]:
    return [file.split] if file.split else [s for s, size in task.sizes.items() if size == count]
