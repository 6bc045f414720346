"""A task's labels from all its files, held to its keys. Several files are several references."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, combinations

import numpy as np
import pyarrow as pa

from ..core.errors import InvalidFiles, Problem
from ..core.findings import about
from ..core.rows import Labels
from ..core.text import clean, file_label
from ..kinds.contract import Task
from ..reading.expectation import TaskExpectation
from .downloads import DataFile
from .fit import validate_labels
from .table import LabelTable, read_label_table

_LANGUAGE = re.compile(r"\.(?!txt|tsv|csv|ref|tgt|tok)[a-z]{2,3}(_[A-Za-z]{2,4})?")
_NO_REFERENCE = re.compile(
    r"(?<![a-z])(src|sources?|inputs?|hyps?|hypothes[ie]s|preds?|predictions?|outputs?|sample"
    r"|docs|docids|ids|meta|metadata)(?![a-z])"
)
_REFERENCE = re.compile(r"(?<![a-z])(ref(erence)?s?[a-h]?|gold|targets?|tgt)(?![a-z])")


def reference_files(files: Sequence[DataFile], warnings: list[Problem]) -> list[DataFile]:
    """Return the references, without the sources and outputs that often lie beside them."""
    kept = []
    for file in files:
        if file.is_named or not _NO_REFERENCE.search(file.shards[0].path.name.lower()):
            kept.append(file)
        else:
            message = "By its name this is no reference. If it is one, rename it, as in ref.B."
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
    """Read the files with one count of rows, since a second reference may end in blank lines."""
    tables = [read_label_table(file, expected) for file in files]
    counts = {len(table) for each in tables for table, _ in each.shards if table.is_own_layout}
    if len(counts) < 2 or not expected.task.conventions.takes_several_label_files:
        return tables
    expected = copy(expected)
    expected.row_counts = (max(counts),)
    return [read_label_table(file, expected) for file in files]


def joined(
    task: Task, read: Sequence[tuple[DataFile, Labels]], problems: list[Problem]
) -> Labels | None:
    """Join the files' labels, and hold them to the task's keys. Usage and tags are the first's."""
    first, labels = read[0]
    distinct: list[tuple[DataFile, Labels]] = []
    # Of copies, the best named stands for the rest.
    for file, own in sorted(read, key=lambda x: (not _is_named_reference(x[0]), not x[0].is_plain)):
        if not any(own.answers.equals(other.answers) for _, other in distinct):
            distinct.append((file, own))
    unnamed = [file for file, _ in distinct if not _is_named_reference(file)]
    main = next((file for file in unnamed if file.is_plain), None)
    if len(distinct) > 1 and (strays := [file for file in unnamed if file is not main]):
        message = (
            f"This is one of {len(distinct)} files for {task.name}, and may be a system's output. "
            "If it is a reference, put ref in its name, as in ref.B. If not, leave it out."
        )
        problems += [about(file.name, "ambiguous_file", message) for file in strays]
        return None
    for file, other in read[1:]:
        if not np.array_equal(other.rows.ids, labels.rows.ids):
            count, needed = len(other.rows.ids), len(labels.rows.ids)
            sizes = f"{count:,} rows, and {file_label(first.name)} has {needed:,}"
            differs = sizes if count != needed else "other ids"
            message = f"This has {differs}. Each file of references must have the same rows."
            problems.append(about(file.name, "missing_ids", message))
            return None
    if len(distinct) > 1:
        sets = [own.answers for _, own in read if any(own is kept for _, kept in distinct)]
        rows = zip(*(each.to_pylist() for each in sets), strict=True)
        labels = replace(labels, answers=pa.array([list(chain(*row)) for row in rows]))
    if fault := validate_labels(task, labels):
        problems.append(about(first.name, "unknown_label", f"{task.name}: {fault}."))
    return labels


def _is_named_reference(file: DataFile) -> bool:
    return bool(_REFERENCE.search(file.shards[0].path.name.lower()))
