"""An upload to a benchmark in which a task's program may take all the files as they are."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from ..core.errors import InvalidFiles, Problem
from ..core.file_trees import as_one_answer
from ..core.files import NamedFile
from ..core.read_as import ReadAs
from ..core.rows import Rows
from ..core.settings import Limits
from ..core.text import folded, listed
from ..kinds.keys import TaskConfig
from ..reading.archives import unpack
from ..reading.naming import TaskNames
from ..reading.predictions import Reading, missing_tasks, read_predictions
from ..reading.sources import Source
from ..reading.whole_files import contents_of, listing_of
from ..spec.benchmark import BenchmarkSpec


def read_entry_files(
    spec: BenchmarkSpec,
    rows: Mapping[str, Rows],
    files: Sequence[NamedFile | Source],
    *,
    label_order: str | None = None,
    limits: Limits,
    others: Callable[[], Iterable[BenchmarkSpec]] = tuple,
) -> Reading:
    """Read the files of the tasks that have rows, and give each program the whole upload."""
    programs = [task for task in spec.tasks if not task.has_rows]
    if not any(task.name in rows for task in programs):
        return read_predictions(
            spec, rows, files, label_order=label_order, limits=limits, others=others
        )
    sources, names, read = unpack(files, limits)[0], TaskNames(spec.tasks), Reading({}, [])
    listing = listing_of((each for each in files if isinstance(each, NamedFile)), limits)
    if tables := [x for x in sources if (m := names.match(x.path)) and m.tasks[0].has_rows]:
        read = read_predictions(spec, rows, tables, label_order=label_order, limits=limits)
    answered = _named_in(listing, programs)
    if not answered and len(tables) < len(listing):
        answered = [task.name for task in programs]

    every = read.predictions | dict.fromkeys(answered, as_one_answer(contents_of(listing)))
    predictions = {n: every[n] for n in spec.tasks_by_name if n in every and n in rows}
    if not predictions:
        message = f"The upload has no file for {listed(rows, 'or', 30)}."
        raise InvalidFiles([Problem("no_task_files", None, None, message)])
    warnings = [each for each in read.warnings if each.code != "missing_tasks"]
    if spec.overall and (missing := [name for name in rows if name not in predictions]):
        warnings.append(missing_tasks(spec, missing))
    whole = ReadAs(file=listed(listing), id_column=None, answer_column="", rows=[])
    shown = read.read_as | {name: whole for name in answered if name in rows}
    return Reading(predictions, warnings, shown, read.if_perfect)


def _named_in(paths: Iterable[str], tasks: Sequence[TaskConfig]) -> list[str]:
    """Return the tasks after which a file or a folder is named."""
    names = {folded(name) for path in paths for name in PurePosixPath(path).with_suffix("").parts}
    return [task.name for task in tasks if names & set(map(folded, (task.name, *task.aliases)))]
