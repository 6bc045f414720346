"""labels."""

import shlex
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote, urlsplit

import typer

from ...core.text import counted
from ..context import LabelOrder, Slug, Split, Yes, group, opened_database
from ..output import print_table
from .changes import preview_and_apply

if TYPE_CHECKING:
    from ...organising.labels.uploads import LoadedTask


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
    from ...accounts.callers import COMMAND_LINE
    from ...organising.labels.uploads import LabelOptions, plan_labels

    asked = LabelOptions(task=task, split=split, phase=phase, label_order=label_order, note=note)
    with opened_database() as database:
        planned = plan_labels(database, COMMAND_LINE, slug, paths, asked)
        plan, benchmark, target = planned.plan, planned.plan.benchmark, planned.plan.phase
        headers = ["Task", "Split", "Rows", "Revision", "File", "Labels"]
        print_table(headers, map(_row, planned.tasks), numeric=["Rows"])
        if plan.fixes:
            print()
        preview_and_apply(plan, yes, "Replace the labels and the scores?")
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


@labels.command()
def restore(
    slug: Slug,
    task: str,
    revision: int,
    phase: Annotated[str | None, typer.Option(help="Needed where there are several.")] = None,
    yes: Yes = False,
) -> None:
    """Put an earlier revision of a task's labels back, as a new revision."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.labels.uploads import plan_restore

    with opened_database() as database:
        plan = plan_restore(database, COMMAND_LINE, slug, phase, task, revision)
        preview_and_apply(plan, yes, "Replace the labels and the scores?")
    for load in plan.new:
        print(f"Put revision {revision} of {load.task.name} back, as {load.revision.number}.")
    if plan.changes_nothing:
        print("These labels are in force already. Nothing changed.")


def _row(load: "LoadedTask") -> list[object]:
    number = load.revision if load.changed else f"{load.revision} (unchanged)"
    return [load.task, load.split, f"{load.rows:,}", number, load.file, load.summary]
