"""A contest that is over, with something for each part of its report to find."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from ..accounts.callers import COMMAND_LINE, Caller
from ..core.files import NamedFile
from ..core.rows import Answers, Mask, placed
from ..core.settings import Settings
from ..db.base import now
from ..db.engine import Database
from ..kinds.contract import Task
from ..organising.benchmark.hosting import add_benchmark
from ..organising.changes import apply_change
from ..organising.entries.reveal import reveal
from ..organising.labels.loading import LabelLoad
from ..organising.reports.commands import publish_now
from ..organising.reports.editions import ask_for, own_edition
from ..spec.editing import with_value
from ..spec.writing import write_submission
from ..submissions.details import UploadOptions
from ..submissions.submit import submit
from ..submissions.upload import Upload
from .generated import generate_labels, generate_truth
from .random_answers import random_answers

# For each team: its entry's name, its skill, and how many days before the deadline it came.
_ENTRIES = (
    ("Bag of words", 0.1, 27),
    ("Small encoder", 0.75, 22),
    ("Few-shot prompt", 0.85, 17),
    ("Distilled model", 0.8, 14),
    ("Large encoder", 1.35, 10),
    ("Tuned on the board", 0.9, 7),
    ("Adapter tuning", 1.3, 4),
    ("Ensemble", 1.42, 2),
    ("Late copy", None, 1),
)
_FITTED, _COPIED = "Tuned on the board", "Large encoder"
_DAYS_SINCE_THE_END = 3
_WRONG_LABELS, _CHANGED_IN_THE_COPY = 0.03, 0.01


def add_finished_contest(
    database: Database, settings: Settings, teams: Sequence[Caller], random: np.random.Generator
) -> str:
    """Run the contest, reveal it and publish its report. Return its slug."""

    def mixed(task: Task, answers: Answers, are_guessed: Mask) -> Answers:
        kept = np.flatnonzero(~are_guessed)
        return placed(answers.take(kept), kept, random_answers(task, len(answers), random))

    closes = (now() - timedelta(days=_DAYS_SINCE_THE_END)).replace(microsecond=0)
    source = Path(__file__).with_name("finished-contest.toml").read_text("utf-8")
    source = with_value(source, ["phases", 0, "closes"], closes)
    with database.write() as session:
        benchmark = add_benchmark(session, COMMAND_LINE, source)
    spec = benchmark.spec
    labels, sent = {}, {name: dict[str, Answers]() for name, _, _ in _ENTRIES}
    for task in spec.tasks:
        truth = generate_truth(task, random)
        hardness, draws = random.normal(size=len(truth)), random.random((3, len(truth)))
        own = generate_labels(task, mixed(task, truth, draws[0] < _WRONG_LABELS), random)
        labels[task.name] = replace(own, held_out=(held_out := draws[1] < 0.5))
        for name, skill, _ in _ENTRIES:
            if skill is None:
                sent[name][task.name] = mixed(
                    task, sent[_COPIED][task.name], draws[2] < _CHANGED_IN_THE_COPY
                )
                continue
            knows = skill + random.normal(0, 0.1) + (name == _FITTED) * ~held_out
            sent[name][task.name] = mixed(
                task, truth, hardness + random.normal(size=len(truth)) > knows
            )
    phase, note = benchmark.phase(), "Generated for the demo"
    apply_change(LabelLoad(database, COMMAND_LINE, benchmark, phase, labels, note))
    rows = {name: each.rows for name, each in labels.items()}
    for team, (name, _, days) in zip(teams, _ENTRIES, strict=True):
        options = UploadOptions(name=name, description="Generated answers.", public=True)
        files = [NamedFile("answers.zip", write_submission(spec, rows, sent[name]))]
        stated = {"fields.weights": "closed" if "prompt" in name else "open"}
        upload = Upload(spec.slug, files, options, closes - timedelta(days), others=stated)
        submit(database, settings, team, upload)
    reveal(database, COMMAND_LINE, spec.slug, None)
    publish_now(database, spec.slug, None)
    with database.write() as session:
        ask_for(session, phase, own_edition(session))
    return spec.slug
