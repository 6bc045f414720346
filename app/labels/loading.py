"""From files, folders and archives to each task's labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from ..core.errors import InvalidFiles, Problem
from ..core.files import NamedFile
from ..core.findings import about
from ..core.rows import Labels
from ..core.text import file_label, listed
from ..kinds.contract import Task
from ..reading.choosing import ambiguous_files
from ..reading.expectation import TaskExpectation
from ..reading.naming import NameMatch, standard_split
from ..reading.sources import in_memory
from ..spec.benchmark import BenchmarkSpec
from .checks import assemble
from .downloads import DataFile, Given, UploadedLabels, files_of_split, find_data_files
from .references import joined, read_side_by_side, reference_files
from .table import LabelTable
from .whole_files import as_labels, find_reference

_HIDDEN = (
    "The file has no labels: every one is empty or -1, which marks a hidden label. "
    "Load a split with labels, such as dev."
)


@dataclass(eq=False, repr=False)
class LabelReading:
    labels: dict[str, Labels] = field(default_factory=dict)
    """In the benchmark's order of tasks."""
    files: dict[str, DataFile] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_labels(
    spec: BenchmarkSpec,
    paths: Sequence[Given],
    *,
    task: str | None = None,
    split: str | None = None,
    label_order: str | None = None,
) -> LabelReading:
    """Read every task's labels. One bad file raises InvalidFiles, so a load is all or nothing."""
    split = standard_split(split) if split else None
    found = _files_by_task(spec, paths, task, split)
    reading = LabelReading(warnings=_unmatched(paths, found))
    problems, warnings = reading.problems, reading.warnings
    problems += spec.label_order_problems(label_order)
    tasks = [spec.tasks_by_name[name] for name in found]
    for each in (each for each in tasks if each.has_rows):
        _read_task(spec, found[each.name], TaskExpectation(each, label_order), split, reading)
    for name, file in reading.files.items():
        is_twice = any(own is not file and own.name == file.name for own in reading.files.values())
        if is_twice and not file.shards[0].other_columns:
            message = f"The name fits {name} and another task. Say which with --task."
            problems.append(about(file.name, "ambiguous_file", message))
    for each in (each for each in tasks if not each.has_rows):
        if reference := find_reference(each, paths, takes_all=len(tasks) == 1):
            source = in_memory(NamedFile(paths[0].name, b""))
            reading.labels[each.name] = as_labels(reference)
            reading.files[each.name] = DataFile([source], None, NameMatch.ANY, False, True)
            warnings[:] = [own for own in warnings if own.code != "unknown_file"]
    if not reading.labels and not problems:
        problems += [each for each in warnings if each.code == "no_labels"]
        problems += [] if problems else [_nothing_found(spec, found, split)]
        warnings = [each for each in warnings if each.code != "no_labels"]
    if problems:
        raise InvalidFiles(problems, warnings)
    splits = _splits(spec, reading, split)
    counted = {each.name: splits[each.name] for each in spec.counted_tasks if each.name in splits}
    if on_test := _exceptions_to_dev(counted, found):
        reading = read_labels(spec, paths, task=task, split="dev", label_order=label_order)
        message = (
            f"Only {listed(on_test)} came with test labels, so every task takes its dev split."
        )
        reading.warnings.append(Problem("passed_over", None, None, message))
        return reading
    if len(mixed := sorted(set(counted.values()))) > 1:
        message = f"The files come from the {listed(mixed)} splits. --split picks one."
        warnings.append(Problem("mixed_splits", None, None, message))
    for name, own in reading.labels.items():
        reading.labels[name] = replace(own, rows=replace(own.rows, split=splits[name]))
    return reading


def _files_by_task(
    spec: BenchmarkSpec, paths: Sequence[Given], task: str | None, split: str | None
) -> dict[str, list[DataFile]]:
    found = find_data_files(spec.tasks, paths, split)
    if task is None:
        return found
    wanted = spec.task(task)
    if found[wanted.name]:
        return {wanted.name: found[wanted.name]}
    # A file of any name will do, unless it lies in a folder under another task's name.
    taken = {file.name for files in found.values() for file in files if not file.is_named}
    files = find_data_files([wanted], paths, split)[wanted.name]
    return {wanted.name: [file for file in files if file.name not in taken]}


def _read_task(
    spec: BenchmarkSpec,
    files: list[DataFile],
    expected: TaskExpectation,
    split: str | None,
    reading: LabelReading,
) -> None:
    task, unlabelled = expected.task, []
    # A diagnostic set is the same whichever split the other tasks are scored on.
    wanted = [split, None] if split else ["test", None, "dev"]
    wanted += [] if task.is_counted else [each for each in ("test", "dev") if each not in wanted]
    usable = [file for file in files if file.split in wanted]
    for group in _best_first(task, usable, wanted, reading):
        tables = list(zip(group, read_side_by_side(group, expected), strict=True))
        reasons = [_why_unlabelled(file, table) for file, table in tables]
        unlabelled += [(file, why) for (file, _), why in zip(tables, reasons, strict=True) if why]
        if not (labelled := [each for each, why in zip(tables, reasons, strict=True) if not why]):
            continue
        file = labelled[0][0]
        sets = [
            assemble(each, guess_ids=spec.guess_ids) if _is_whole(each) else None
            for _, each in labelled
        ]
        used = labelled if task.conventions.takes_several_label_files else labelled[:1]
        # Hugging Face has some tasks twice, as mnli and mnli_matched, with the same labels.
        if len(used) < len(sets) and not all(_are_alike(sets[0], each) for each in sets):
            reading.problems.append(ambiguous_files([f.shards[0] for f, _ in labelled], task.name))
            return
        read = [(each, own) for (each, _), own in zip(used, sets, strict=False) if own]
        if len(read) == len(used) and (labels := joined(task, read, reading.problems)):
            reading.labels[task.name], reading.files[task.name] = labels, file
        message = f"{file_label(file.name)} was loaded in its place."
        loaded = [each for each, _ in used]
        passed_over = [each.name for each in files if each.is_named and each not in loaded]
        reading.warnings += [about(name, "passed_over", message) for name in passed_over]
        reading.problems += [problem for _, each in used for problem in each.problems]
        reading.warnings += [warning for _, each in used for warning in each.warnings]
        return
    for file, why in unlabelled[:1]:
        is_asked_for = file.is_named or (
            task.is_counted and (split or file.name_match == NameMatch.EXACT)
        )
        (reading.problems if is_asked_for else reading.warnings).append(
            about(file.name, "no_labels", why)
        )
    if files and not unlabelled:
        message = f"This is the {files[0].split} split. It is loaded only with --split."
        reading.warnings.append(about(files[0].name, "passed_over", message))


def _best_first(
    task: Task, files: list[DataFile], splits: Sequence[str | None], reading: LabelReading
) -> Iterator[list[DataFile]]:
    """Yield groups of files with an equal claim. Several references make one group of a split."""
    for split in splits:
        if not task.conventions.takes_several_label_files:
            groups = groupby(files_of_split(files, split), key=lambda file: file.is_plain)
            yield from (list(group) for _, group in groups)
        elif group := reference_files(
            [each for each in files if each.split == split], reading.warnings
        ):
            yield group


def _is_whole(table: LabelTable) -> bool:
    is_read = len(table.shards) == len(table.findings) and len(table.lines) > 0
    return is_read and len({columns.id is None for _, columns in table.shards}) == 1


def _why_unlabelled(file: DataFile, table: LabelTable) -> str | None:
    """Say why a file has no labels. None if it has, or if its fault must be reported."""
    if _is_whole(table):
        is_hidden = table.expected.parser.without_label(table.labels).all()
        return _HIDDEN if is_hidden and not table.problems else None
    problem, *others = table.problems
    is_unlabelled = problem.code == "no_labels" and not others
    return problem.message if is_unlabelled or not (file.is_plain or file.is_named) else None


def _are_alike(a: Labels | None, b: Labels | None) -> bool:
    return a is not None and b is not None and a.is_same(b)


def _unmatched(paths: Sequence[Given], found: dict[str, list[DataFile]]) -> list[Problem]:
    names = [shard.name for files in found.values() for file in files for shard in file.shards]
    message = "Nothing here is named after a task. Say which task it is for with --task."
    files = [str(path) for path in paths if isinstance(path, Path) and not path.is_dir()]
    files += [each.name for each in paths if isinstance(each, UploadedLabels)]
    return [
        about(file, "unknown_file", message)
        for file in files
        if not any(name.startswith(file) for name in names)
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


def _splits(spec: BenchmarkSpec, reading: LabelReading, asked: str | None) -> dict[str, str]:
    """Return each task's split: by its file's name, else as asked, else by size and the others."""
    possible = {}
    for name, labels in reading.labels.items():
        said, sizes = reading.files[name].split or asked, spec.tasks_by_name[name].sizes
        possible[name] = [said] if said else [s for s in sizes if sizes[s] == len(labels.rows.ids)]
    counted = (possible.get(task.name, []) for task in spec.counted_tasks)
    votes = Counter(splits[0] for splits in counted if len(splits) == 1)
    return {
        name: max(splits or ["test"], key=lambda split: (votes[split], split == "test"))
        for name, splits in possible.items()
    }


def _exceptions_to_dev(splits: dict[str, str], found: dict[str, list[DataFile]]) -> list[str]:
    """Return the few tasks with public test labels, as MRPC, if they have a dev split too."""
    others = [name for name, split in splits.items() if split != "dev"]
    have_dev = all(any(file.split == "dev" for file in found[name]) for name in others)
    return others if have_dev and 2 * len(others) < len(splits) else []
