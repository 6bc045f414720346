"""An organiser's exports and a team's own upload, for a token and for a signed-in browser alike."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Path, Response

from ..access import benchmark_to_organise
from ..accounts.callers import Caller
from ..core.files import portable_path
from ..core.text import clean
from ..db.engine import Database
from ..leaderboard.visibility import Viewer
from ..organising.entries.export import entries_csv, results_table, write_uploads
from ..organising.people.entrants import entrants_csv
from ..spec.file import version_of
from ..submissions.files import uploaded_file
from .spool import Spool, saved_as, streamed

Export = Literal[
    "export.csv", "uploads.zip", "entrants.csv", "results.csv", "results.tex", "benchmark.toml"
]
FileNumber = Annotated[int, Path(ge=1, le=10**9, description="Its place in `files`, from 1.")]

MEDIA_TYPES = {
    "csv": "text/csv",
    "zip": "application/zip",
    "tex": "text/x-tex",
    "toml": "application/toml",
}


def export_response(
    database: Database,
    actor: Caller,
    slug: str,
    name: Export,
    phase: str | None = None,
    task: str | None = None,
) -> Response:
    media_type, headers = MEDIA_TYPES[name.rpartition(".")[2]], saved_as(f"{slug}-{name}")
    with database.read() as session:
        benchmark = benchmark_to_organise(session, actor, slug)
        phases = [benchmark.phase(phase)] if phase else benchmark.phases
        task = benchmark.task(task).name if task else None
        match name:
            case "uploads.zip":
                (spool := Spool()).fill(partial(write_uploads, session, phases, task))
                return spool.response(media_type, headers)
            case "benchmark.toml":
                headers["ETag"] = f'"{version_of(benchmark.source)}"'
                lines = iter([benchmark.source])
            case "export.csv":
                lines = entries_csv(session, actor, benchmark, phases, task)
            case "entrants.csv":
                lines = entrants_csv(session, benchmark)
            case _:
                as_latex = name == "results.tex"
                lines = results_table(session, benchmark, phase or None, as_latex=as_latex)
        return streamed(lines, media_type, headers)


def upload_response(database: Database, viewer: Viewer, entry_id: str, number: int) -> Response:
    with database.read() as session:
        file = uploaded_file(session, viewer, entry_id, number)
    (spool := Spool()).write(file.content)
    name = clean(portable_path(file.name).name) or "upload"
    return spool.response("application/octet-stream", saved_as(name))
