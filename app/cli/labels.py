"""labels load."""

import shlex
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote, urlsplit

import typer

from ..text import counted, file_label
from .context import LabelOrder, Slug, Split, Yes, group, opened_database
from .output import confirm, print_table, progress_bar, warn

if TYPE_CHECKING:
    from ..organising.labels import TaskLoad


app = typer.Typer()
labels = group(app, "labels", "Load and fix gold labels.")


@labels.command()
def load(
    slug: Slug,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders or archives.")
    ],
    task: Annotated[str | None, typer.Option(help="Load only this task.")] = None,
    split: Split = None,
    phase: Annotated[str | None, typer.Option(help="Needed where there are several.")] = None,
    label_order: LabelOrder = None,
    note: Annotated[str, typer.Option(help="Why, for the public list of revisions.")] = "",
    yes: Yes = False,
) -> None:
    """Load gold labels. Over scored entries, show what would change; with --yes, rescore them."""
    from ..benchmarks.store import find_benchmark
    from ..organising.labels import LabelLoad, phase_for_labels
    from ..reading.labels import read_labels

    with opened_database() as database:
        with database.read() as session:
            benchmark = find_benchmark(session, slug)
        target = phase_for_labels(benchmark, phase)
        task = task and benchmark.task(task).name
        read = read_labels(benchmark.spec, paths, task=task, split=split, label_order=label_order)
        warn(read.warnings)
        plan = LabelLoad(database, benchmark, target, read.labels, note)
        warn(plan.warnings)
        print_table(
            ["Task", "Split", "Rows", "Revision", "File", "Labels"],
            (_row(each, read.files[each.task.name].name) for each in plan.tasks),
            numeric=["Rows"],
        )
        if plan.fixes:
            print()
            for fix in plan.fixes:
                print(f"{fix.task.name}: {fix.changes}.")
            with progress_bar("Rescoring") as progress:
                effect = plan.preview(progress)
            print(f'Phase "{target.name}": {effect}', flush=True)
            confirm(yes, "Replace the labels and the scores?")
        plan.commit()
    loaded = sum(each.is_new for each in plan.tasks)
    rescored = " and rescored the entries" if plan.fixes else ""
    done = f'Loaded {counted(loaded, "task")} into the phase "{target.name}" of {slug}{rescored}.'
    print(f"\n{done if loaded else 'These labels are loaded already. Nothing changed.'}")
    if notice := benchmark.not_open_notice(plan.phase):
        print(notice)
    options = ["--phase", target.name] if len(benchmark.phases) > 1 else []
    for each in benchmark.spec.tasks:
        if each.name not in plan.phase.revisions and (url := each.download.labels_url):
            file = PurePosixPath(unquote(urlsplit(url).path)).name or each.file_name
            command = ["goldboard", "labels", "load", slug, file, "--task", each.name, *options]
            print(f"\nThe labels of {each.name} are a download of their own: {url}")
            print(f"Save it in this folder as {file}, then run: {shlex.join(command)}")


def _row(load: "TaskLoad", file: str) -> list[object]:
    revision = load.revision
    number = revision.number if load.is_new else f"{revision.number} (unchanged)"
    return [
        load.task.name,
        revision.split,
        f"{revision.row_count:,}",
        number,
        file_label(Path(file).name),
        load.summary,
    ]
