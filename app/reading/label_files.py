"""A task's labels from all its files, held to its keys. Several files are several references."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..errors import InvalidFiles, Problem
from ..findings import about
from ..kinds.contract import Task
from ..kinds.rows import Labels
from ..text import clean, file_label, listed
from .downloads import DataFile
from .expectation import TaskExpectation
from .label_table import LabelTable, read_label_table

_LANGUAGE = re.compile(r"\.(?!txt|tsv|csv|ref|tgt|tok)[a-z]{2,3}(_[A-Za-z]{2,4})?")
_NO_REFERENCE = re.compile(
    r"(?<![a-z])(src|sources?|inputs?|hyps?|hypothes[ie]s|preds?|predictions?|outputs?|sample"
    r"|docs|docids|ids|meta|metadata)(?![a-z])"
)


def reference_files(files: Sequence[DataFile], warnings: list[Problem]) -> list[DataFile]:
    """In a folder, the sources and the systems' outputs often lie beside the references."""
    kept = []
    for file in files:
        if file.is_named or not _NO_REFERENCE.search(file.shards[0].path.name.lower()):
            kept.append(file)
        else:
            message = "By its name this is no reference. If it is one, give its own path."
            warnings.append(about(file.name, "passed_over", message))
    # As in test.de and test.en, where one is the source.
    paths = [file.shards[0].path for file in kept if not file.is_named]
    paths = [path for path in paths if _LANGUAGE.fullmatch(path.suffix)]
    for a, b in combinations(paths[:100], 2):
        if a.with_suffix("") == b.with_suffix("") and a != b:
            message = (
                f"{a.name} and {b.name} seem to be in two languages, of which one is the source. "
                "Give the reference's own path."
            )
            raise InvalidFiles([Problem("ambiguous_file", None, None, clean(message))])
    return kept


def read_side_by_side(files: Sequence[DataFile], expected: TaskExpectation) -> list[LabelTable]:
    """Where only some rows have a second reference, its file may end in blank lines that count."""
    tables = [read_label_table(file, expected) for file in files]
    counts = {len(table) for each in tables for table, _ in each.shards if table.is_own_layout}
    if len(counts) < 2 or not expected.task.takes_several_label_files:
        return tables
    expected = copy(expected)
    expected.row_counts = (max(counts),)
    return [read_label_table(file, expected) for file in files]


def joined(
    task: Task, read: Sequence[tuple[str, Labels]], problems: list[Problem], warnings: list[Problem]
) -> Labels | None:
    """`read` has each file's name and labels. Usage and tags are the first file's."""
    (first, labels), others = read[0], read[1:]
    for name, other in others:
        if not np.array_equal(other.rows.ids, labels.rows.ids):
            own, needed = len(other.rows.ids), len(labels.rows.ids)
            sizes = f"{own:,} rows, and {file_label(first)} has {needed:,}"
            differs = sizes if own != needed else "other ids"
            message = f"This has {differs}. Each file of references must have the same rows."
            problems.append(about(name, "missing_ids", message))
            return None
    sets = [labels.answers]
    for _, other in others:
        sets += [] if any(map(other.answers.equals, sets)) else [other.answers]  # or it is a copy
    if len(sets) > 1:
        labels = replace(labels, answers=task.joined_labels(sets))
        names = listed(file_label(name).rpartition("/")[2] for name, _ in read)
        message = f"{names} were each taken for references of {task.name}."
        warnings.append(Problem("several_references", None, None, message))
    scored = labels.answers.filter(labels.scored)
    if misfit := task.misfit(scored):
        problems.append(about(first, "unknown_label", f"{task.name}: {misfit}."))
    warnings += [about(first, "check_keys", each) for each in task.label_warnings(scored)]
    return labels
