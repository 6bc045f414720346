"""The reveal, the organisers themselves, and their downloads."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel, Field

from ..access import benchmark_to_organise
from ..core.errors import NeedsConfirmation
from ..http.concurrency import limit_concurrency
from ..http.downloads import export_response
from ..http.problems import validated
from ..http.site import CurrentSite
from ..organising.entries import reveal
from ..organising.people import organisers
from .forms import Confirmation, Fields, Organiser
from .schema import ORGANISING, download, errors, form_body

router = APIRouter(
    prefix="/benchmarks/{slug}", tags=[ORGANISING], responses=errors(401, 403, 404, 422, 503)
)


class RevealFields(Confirmation):
    phase: str | None = Field(default=None, description="By default, the phase that opened last.")


class Revealed(BaseModel):
    state: Literal["done"] = "done"
    phase: str
    teams: int = Field(description="In the final standings.")


@router.post("/reveal", responses=errors(400, 409), openapi_extra=form_body(RevealFields))
@limit_concurrency("organising")
def reveal_phase(slug: str, actor: Organiser, form: Fields, site: CurrentSite) -> Revealed:
    """Publishes the final standings of a phase that has closed. It cannot be undone."""
    fields = validated(RevealFields, form)
    with site.database.read() as session:
        benchmark, phase = reveal.revealable(session, actor, slug, fields.phase)
        waiting = reveal.waiting_warning(session, phase)
        lines = reveal.describe_reveal(session, benchmark, phase)
    if not fields.confirm:
        raise NeedsConfirmation([*lines, *filter(None, [waiting])])
    return Revealed(phase=phase.name, teams=reveal.reveal(site.database, actor, slug, phase.name))


@router.get("/organisers")
def list_organisers(slug: str, actor: Organiser, site: CurrentSite) -> list[str]:
    """Their names."""
    with site.database.read() as session:
        benchmark = benchmark_to_organise(session, actor, slug)
        return [user.name for user in organisers.organisers_of(session, benchmark)]


@router.put("/organisers/{name:path}", status_code=204)
def add_organiser(
    slug: str, name: str, actor: Organiser, site: CurrentSite, external_ids: bool | None = None
) -> None:
    """Makes a user an organiser. With `external_ids`, an admin lets their export have those."""
    with site.database.write() as session:
        organisers.add_organiser(session, actor, slug, name, external_ids)


@router.delete("/organisers/{name:path}", status_code=204, responses=errors(409))
def remove_organiser(slug: str, name: str, actor: Organiser, site: CurrentSite) -> None:
    """Only an admin can remove the last one."""
    with site.database.write() as session:
        organisers.remove_organiser(session, actor, slug, name)


async def _exporter(slug: str, actor: Organiser, site: CurrentSite) -> Callable[..., Response]:
    return partial(export_response, site.database, actor, slug)


Exporter = Annotated[Callable[..., Response], Depends(_exporter)]


@router.get("/benchmark.toml", **download("application/toml"))
def download_benchmark_file(export: Exporter) -> Response:
    """The benchmark's file, with an ETag for `If-Match`."""
    return export("benchmark.toml")


@router.get("/export.csv", **download("text/csv"))
@limit_concurrency("organising")
def download_export(
    export: Exporter, phase: str | None = None, task: str | None = None
) -> Response:
    """Every entry, private ones too, with its scores and its team's members."""
    return export("export.csv", phase, task)


@router.get("/uploads.zip", **download("application/zip"))
@limit_concurrency("organising")
def download_uploads(
    export: Exporter, phase: str | None = None, task: str | None = None
) -> Response:
    """A folder for each entry, with its files byte for byte."""
    return export("uploads.zip", phase, task)


@router.get("/entrants.csv", **download("text/csv"))
@limit_concurrency("organising")
def download_entrants(export: Exporter) -> Response:
    """Who registered, with their answers and the terms that they accepted last."""
    return export("entrants.csv")


@router.get("/results.csv", **download("text/csv"))
@limit_concurrency("organising")
def download_results_csv(export: Exporter, phase: str | None = None) -> Response:
    """A phase's standings with every team's name, also of anonymous entries and private finals."""
    return export("results.csv", phase)


@router.get("/results.tex", **download("text/x-tex"))
@limit_concurrency("organising")
def download_results_latex(export: Exporter, phase: str | None = None) -> Response:
    """The same as a LaTeX table, for the overview paper."""
    return export("results.tex", phase)
