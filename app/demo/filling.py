"""Fills an empty site with benchmarks, generated labels and entries scored the real way."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from ..accounts.callers import COMMAND_LINE, Caller, find_caller
from ..accounts.links import sign_in_link
from ..accounts.secrets import hash_password
from ..accounts.tokens import create_token
from ..accounts.users import create_user
from ..core.files import NamedFile
from ..core.rows import Answers
from ..core.settings import Settings
from ..db.base import now
from ..db.engine import Database
from ..organising.benchmark.hosting import add_benchmark
from ..organising.benchmark.references import import_references, read_references
from ..organising.changes import apply_change
from ..organising.content.announcements import announce
from ..organising.labels.loading import LabelLoad
from ..organising.people.organisers import add_organiser
from ..spec.benchmark import BenchmarkSpec
from ..spec.file import PRESETS, read_source
from ..spec.writing import write_submission
from ..submissions.details import UploadOptions
from ..submissions.submit import submit
from ..submissions.upload import Upload
from .finished_contest import add_finished_contest
from .generated import generate_labels, generate_predictions, generate_truth
from .random_answers import made_up_rows

NOTICE = "This is a demo. Its labels and entries are generated, so its scores mean nothing."
USER_NAME = "demo"
ORGANISER_NAME = "Demo organiser"

# Team, skill, parameters, days ago.
_ENTRIES = (
    ("A", 0.30, "12M", 330),
    ("B", 0.42, "66M", 295),
    ("C", 0.38, "30M", 260),
    ("A", 0.57, "110M", 230),
    ("D", 0.52, "125M", 200),
    ("E", 0.68, "340M", 165),
    ("F", 0.64, "220M", 140),
    ("B", 0.76, "770M", 110),
    ("G", 0.73, "355M", 80),
    ("H", 0.83, "3B", 55),
    ("A", 0.84, "1.5B", 30),
    ("I", 0.79, "7B", 6),
)


@dataclass(frozen=True)
class Demo:
    password: str
    token: str
    organiser_path: str
    """It signs in."""
    submission_zips: dict[str, Path]


def fill(database: Database, settings: Settings, zip_folder: Path) -> Demo:
    random = np.random.default_rng(0)
    password = secrets.token_urlsafe(12)
    with database.write() as session:
        admin = create_user(session, USER_NAME, hash_password(password), is_admin=True)
        token = create_token(session, admin.id, "Printed by the demo")
    teams = {
        letter: _add_team(database, letter) for letter in sorted({each[0] for each in _ENTRIES})
    }
    zips = {}
    for origin in (*PRESETS, str(Path(__file__).with_name("shared-task.toml"))):
        spec, truths = _add_benchmark(database, origin, random)
        slug = spec.slug
        for number, (team, skill, parameters, days_ago) in enumerate(_ENTRIES, start=1):
            options = UploadOptions.model_validate(
                {
                    "name": f"Generated run {number}",
                    "description": f"Copies about {skill:.0%} of the labels and guesses the rest.",
                    "parameter_count": parameters,
                    "public": True,
                }
            )
            files = [NamedFile(f"{slug}.zip", _submission(spec, truths, skill, random))]
            upload = Upload(slug, files, options, now() - timedelta(days=days_ago))
            submit(database, settings, teams[team], upload)
        zips[slug] = zip_folder / f"{slug}-submission.zip"
        zips[slug].write_bytes(_submission(spec, truths, 0.8, random))
    finished = add_finished_contest(database, settings, list(teams.values()), random)
    return Demo(password, token, _add_organiser(database, slug, finished), zips)


def _add_organiser(database: Database, slug: str, finished: str) -> str:
    with database.write() as session:
        user = create_user(session, ORGANISER_NAME)
        user.may_host = True
        for each in (slug, finished):
            add_organiser(session, COMMAND_LINE, each, user.name)
        announce(session, COMMAND_LINE, slug, "The test phase is open for all five tasks.")
        return f"{sign_in_link(session, user.id)}?next=/organise/{slug}"


def _add_team(database: Database, letter: str) -> Caller:
    with database.write() as session:
        caller = find_caller(session, create_user(session, f"Demo team {letter}").id)
    assert caller is not None
    return caller


def _add_benchmark(
    database: Database, origin: str, random: np.random.Generator
) -> tuple[BenchmarkSpec, dict[str, Answers]]:
    with database.write() as session:
        benchmark = add_benchmark(session, COMMAND_LINE, read_source(origin))
        if origin in PRESETS:
            import_references(session, COMMAND_LINE, benchmark.slug, read_references(origin))
    spec = benchmark.spec
    truths = {task.name: generate_truth(task, random) for task in spec.tasks}
    labels = {task.name: generate_labels(task, truths[task.name], random) for task in spec.tasks}
    note = "Generated for the demo"
    apply_change(LabelLoad(database, COMMAND_LINE, benchmark, benchmark.phase(), labels, note))
    return spec, truths


def _submission(
    spec: BenchmarkSpec, truths: dict[str, Answers], skill: float, random: np.random.Generator
) -> bytes:
    predictions = {
        task.name: generate_predictions(task, truths[task.name], skill, random)
        for task in spec.tasks
    }
    rows = {task.name: made_up_rows(task, len(truths[task.name])) for task in spec.tasks}
    return write_submission(spec, rows, predictions)
