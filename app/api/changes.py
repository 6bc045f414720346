"""Adding a benchmark, and changing its file or its labels."""

from functools import partial
from http import HTTPStatus
from typing import Annotated

from anyio import move_on_after, sleep, to_thread
from fastapi import APIRouter, Header, HTTPException, Request, Response
from pydantic import BaseModel, Field

from ..access import require_host
from ..accounts.callers import Caller, current
from ..benchmarks.store import find_benchmark
from ..core.errors import Conflict, NeedsConfirmation, Problem
from ..db.organiser_tables import JobState
from ..http.bodies.uploads import receive_upload
from ..http.callers import TokenCaller
from ..http.concurrency import limit_concurrency
from ..http.problems import validated
from ..http.site import API_PREFIX, CurrentSite, Site
from ..organising.benchmark.drafts import Naming, add_uploaded, read_benchmark
from ..organising.benchmark.updates import BenchmarkUpdate
from ..organising.changes import Change
from ..organising.jobs import find_job, quick_preview, start_change
from ..organising.labels.uploads import (
    LabelOptions,
    LoadedTask,
    plan_labels,
    plan_restore,
    require_label_uploads,
    unpacked_labels,
)
from ..organising.scorers.versions import staged
from ..reading.whole_files import listing_of
from ..scorers.uploads import read_from_listing
from ..spec.file import version_of
from ..submissions.overview import BenchmarkOverview, overview
from .forms import Confirmation, Fields, Organiser, benchmark_file, fields_of
from .schema import ORGANISING, Responses, errors, form_body

WAIT_SECONDS = 10

router = APIRouter(
    prefix="/benchmarks", tags=[ORGANISING], responses=errors(401, 403, 404, 422, 503)
)


class ChangeStatus(BaseModel):
    state: JobState = Field(default="done", description="It ends as done or failed.")
    status_url: str | None = Field(default=None, description="Where to ask again, for a day.")
    rescored: int = Field(default=0, description="Entries so far.")
    total: int = 0
    failure: str | None = Field(default=None, description="Why it failed. Nothing was changed.")
    tasks: list[LoadedTask] = Field(default=[], description="Of an upload of labels.")
    warnings: list[Problem] = []


class AddedBenchmark(BenchmarkOverview):
    warnings: list[Problem] = Field(description="What a bundle has that was not carried over.")
    trials: list[str] = Field(description="The ids of the entries made of its sample solutions.")


class LabelFields(Confirmation, LabelOptions):
    pass


class RestoreFields(Confirmation):
    task: str
    revision: int
    phase: str | None = Field(default=None, description="Needed where there are several.")


_CHANGE: Responses = {
    202: {"model": ChangeStatus, "description": "The rescoring goes on."},
    **errors(400, 409, 413, 507),
}


@router.post(
    "",
    status_code=201,
    responses=errors(400, 409, 413, 507),
    openapi_extra=form_body(
        None, "file", file="The benchmark file, a zip of it and its scorers, or a bundle."
    ),
)
@limit_concurrency("uploads")
async def create_benchmark(
    caller: TokenCaller, site: CurrentSite, request: Request, response: Response
) -> AddedBenchmark:
    """For an admin, or a user who may host. The sender becomes its organiser."""

    def add() -> AddedBenchmark:
        read = read_benchmark([benchmark_file(form)], site.settings)
        naming = Naming("", fields_of(request, form).get("slug", ""))
        added = add_uploaded(site.database, site.settings, caller, naming, read, as_draft=False)
        site.jobs.wake()
        with site.database.read() as session:
            benchmark = find_benchmark(session, added.slug)
            facts = overview(session, current(session, caller), benchmark, benchmark.phase())
        return AddedBenchmark(**dict(facts), warnings=added.notes, trials=added.trials)

    await site.read(lambda session: require_host(session, caller))
    async with receive_upload(request, caller) as form:
        added = await site.concurrency["organising"].run(caller.user_id, add)
    response.headers["Location"] = f"{API_PREFIX}/benchmarks/{added.slug}"
    return added


@router.put(
    "/{slug}",
    responses=_CHANGE | errors(412),
    openapi_extra=form_body(
        Confirmation, "file", file="The benchmark file, or a zip of it and its scorers."
    ),
)
@limit_concurrency("uploads")
async def replace_benchmark(
    slug: str,
    actor: Organiser,
    site: CurrentSite,
    request: Request,
    response: Response,
    if_match: Annotated[
        str | None,
        Header(alias="If-Match", description="The ETag of `benchmark.toml` that you edited."),
    ] = None,
) -> ChangeStatus:
    """Replaces the benchmark's file. A change to what is scored rescores its entries."""

    def start() -> str | None:
        confirm = validated(Confirmation, fields_of(request, form)).confirm
        files = read_from_listing(listing_of([benchmark_file(form)], site.settings), site.settings)
        source = staged(site.database, actor, slug, files)
        change = BenchmarkUpdate(site.database, actor, slug, source)
        version = version_of(change.benchmark.source)
        if if_match and if_match != "*" and version not in if_match and not change.changes_nothing:
            message = "Someone changed the file since you read it. Read it again."
            raise HTTPException(HTTPStatus.PRECONDITION_FAILED, message)
        return _start(site, change, confirm, status)

    status = ChangeStatus()
    async with receive_upload(request, actor) as form:
        job_id = await site.concurrency["organising"].run(actor.user_id, start)
    return await _waited_for(site, actor, slug, job_id, status, response)


@router.post(
    "/{slug}/labels",
    responses=_CHANGE,
    openapi_extra=form_body(LabelFields, "file", files="Labels. Repeat the field for several."),
)
@limit_concurrency("uploads")
async def load_labels(
    slug: str, actor: Organiser, site: CurrentSite, request: Request, response: Response
) -> ChangeStatus:
    """Loads gold labels. Over scored entries it is a fix, which rescores them."""

    def start() -> str | None:
        fields = validated(LabelFields, fields_of(request, form))
        labels = unpacked_labels(site.settings, form.files())
        planned = plan_labels(site.database, actor, slug, labels, fields)
        status.tasks = planned.tasks
        return _start(site, planned.plan, fields.confirm, status)

    require_label_uploads(site.settings)
    status = ChangeStatus()
    async with receive_upload(request, actor) as form:
        job_id = await site.concurrency["organising"].run(actor.user_id, start)
    return await _waited_for(site, actor, slug, job_id, status, response)


@router.post(
    "/{slug}/labels/restore",
    responses=_CHANGE,
    openapi_extra=form_body(RestoreFields, "task", "revision"),
)
@limit_concurrency("uploads")
async def restore_labels(
    slug: str, actor: Organiser, form: Fields, site: CurrentSite, response: Response
) -> ChangeStatus:
    """Puts an earlier revision of a task's labels back, as a new revision."""

    def start() -> str | None:
        plan = plan_restore(site.database, actor, slug, fields.phase, fields.task, fields.revision)
        return _start(site, plan, fields.confirm, status)

    fields, status = validated(RestoreFields, form), ChangeStatus()
    job_id = await site.concurrency["organising"].run(actor.user_id, start)
    return await _waited_for(site, actor, slug, job_id, status, response)


@router.get("/{slug}/changes/{id}")
def read_change(slug: str, id: str, actor: Organiser, site: CurrentSite) -> ChangeStatus:
    """How far a rescoring has got."""
    with site.database.read() as session:
        job = find_job(session, actor, slug, id)
    return ChangeStatus(
        state=job.state,
        status_url=f"{site.settings.url}{API_PREFIX}/benchmarks/{slug}/changes/{job.id}",
        rescored=job.done,
        total=job.total,
        failure=job.failure,
        warnings=job.warnings,
    )


def _start(site: Site, change: Change, confirm: bool, status: ChangeStatus) -> str | None:
    """Return the id of the change's job, unless it is made at once."""
    if change.needs_confirmation and not confirm:
        question = NeedsConfirmation(quick_preview(change, WAIT_SECONDS))
        question.warnings = change.warnings
        raise question
    job_id = start_change(change, is_confirmed=True)
    status.warnings = change.warnings
    site.jobs.wake()
    return job_id


async def _waited_for(
    site: Site, actor: Caller, slug: str, job_id: str | None, status: ChangeStatus, reply: Response
) -> ChangeStatus:
    if job_id is None:
        return status
    read = partial(to_thread.run_sync, read_change, slug, job_id, actor, site)
    latest = await read()
    with move_on_after(WAIT_SECONDS):
        while latest.state == "running":
            await sleep(0.1)
            latest = await read()
    if latest.state == "failed":
        raise Conflict(f"{latest.failure} Nothing was changed.")
    if latest.state == "running":
        reply.status_code, reply.headers["Location"] = 202, str(latest.status_url)
    warnings = list(dict.fromkeys(status.warnings + latest.warnings))
    return latest.model_copy(update={"tasks": status.tasks, "warnings": warnings})
