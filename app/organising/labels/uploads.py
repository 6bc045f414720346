"""From label files to a planned load, for the command, the page and the API alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...core.errors import Forbidden, InvalidFiles, Problem
from ...core.files import NamedFile
from ...core.settings import Settings
from ...core.text import file_label
from ...db.engine import Database
from ...labels.downloads import Given, UploadedLabels, uploaded_labels
from ...labels.loading import read_labels
from .loading import LabelLoad, earlier_labels, phase_for_labels


class LabelOptions(BaseModel):
    task: str | None = Field(default=None, description="Load only this task.")
    split: str | None = Field(default=None, description="By default test, or else dev.")
    phase: str | None = Field(default=None, description="Needed where there are several.")
    label_order: str | None = Field(
        default=None,
        description="What integers mean: huggingface, jiant, fairseq, or all the classes or tags.",
    )
    note: str = Field(default="", description="Why, for the public list of revisions.")


class LoadedTask(BaseModel):
    task: str
    split: str
    rows: int
    revision: int
    changed: bool = Field(description="False if these labels were loaded already.")
    file: str
    summary: str = Field(description="Counts, such as of each class.")


@dataclass
class PlannedLabels:
    plan: LabelLoad
    tasks: list[LoadedTask]


def require_label_uploads(settings: Settings) -> None:
    if settings.label_uploads == "off":
        raise Forbidden("This site takes labels only on its command line. Ask an admin.")


def unpacked_labels(settings: Settings, files: Sequence[NamedFile]) -> list[UploadedLabels]:
    require_label_uploads(settings)
    if not files:
        advice = 'No file was sent. Attach the labels as "file" (curl: -F file=@NAME).'
        raise InvalidFiles([Problem("no_labels", None, None, advice)])
    return uploaded_labels(files, settings)


def plan_labels(
    database: Database, actor: Caller, slug: str, files: Sequence[Given], options: LabelOptions
) -> PlannedLabels:
    with database.read() as session:
        benchmark = benchmark_to_organise(session, actor, slug)
    phase = phase_for_labels(benchmark, options.phase)
    task = options.task and benchmark.task(options.task).name
    read = read_labels(
        benchmark.spec, files, task=task, split=options.split, label_order=options.label_order
    )
    plan = LabelLoad(database, actor, benchmark, phase, read.labels, options.note)
    tasks = [
        LoadedTask(
            task=load.task.name,
            split=load.revision.split,
            rows=load.revision.row_count,
            revision=load.revision.number,
            changed=load.is_new,
            file=file_label(Path(read.files[load.task.name].name).name),
            summary=load.summary,
        )
        for load in plan.tasks
    ]
    plan.warnings[:0] = read.warnings
    return PlannedLabels(plan, tasks)


def plan_restore(
    database: Database, actor: Caller, slug: str, phase_name: str | None, task: str, number: int
) -> LabelLoad:
    """Plan to load an earlier revision as a new one, so that the public list tells of it."""
    with database.read() as session:
        benchmark = benchmark_to_organise(session, actor, slug)
        phase = phase_for_labels(benchmark, phase_name)
        labels = earlier_labels(session, benchmark, phase, task, number)
    note = f"Revision {number} put back"
    return LabelLoad(database, actor, benchmark, phase, labels, note, were_stored=True)
