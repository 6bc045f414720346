"""Adding a benchmark, and changing its file or its labels."""

from functools import partial
from http import HTTPStatus
from typing import Annotated

from anyio import move_on_after, sleep, to_thread
from fastapi import APIRouter, Header, HTTPException, Request, Response
from pydantic import BaseModel, Field

from ..access import require_host
from ..accounts.callers import Caller, current
from ..db.organiser_tables import JobState
from ..errors import Conflict, NeedsConfirmation, Problem
from ..http.callers import TokenCaller
from ..http.lanes import in_lane
from ..http.problems import validated
from ..http.site import API_PREFIX, CurrentSite, Site
from ..http.uploads import in_organising_slot, receive_upload
from ..organising.benchmarks import add_benchmark
from ..organising.drafts import uploaded_source
from ..organising.jobs import Change, add_job, find_job, quick_preview
from ..organising.label_uploads import (
    LabelOptions,
    LoadedTask,
    files_holding,
    plan_labels,
    plan_restore,
    require_label_uploads,
    unpacked_labels,
)
from ..organising.labels import LabelLoad
from ..organising.updates import BenchmarkUpdate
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
    openapi_extra=form_body(None, "file", file="The benchmark file."),
)
@in_lane("uploads")
async def create_benchmark(
    caller: TokenCaller, site: CurrentSite, request: Request, response: Response
) -> BenchmarkOverview:
    """For an admin, or a user who may host. The sender becomes its organiser."""

    def authorise() -> None:
        with site.database.read() as session:
            require_host(session, caller)

    def add() -> BenchmarkOverview:
        source = uploaded_source(benchmark_file(form))
        with site.database.write() as session:
            benchmark = add_benchmark(session, caller, source)
            return overview(session, current(session, caller), benchmark, benchmark.phase())

    await to_thread.run_sync(authorise)
    async with receive_upload(request, caller) as form:
        added = await in_organising_slot(site, caller, add)
    response.headers["Location"] = f"{API_PREFIX}/benchmarks/{added.slug}"
    return added


@router.put(
    "/{slug}",
    responses=_CHANGE | errors(412),
    openapi_extra=form_body(Confirmation, "file", file="The benchmark file."),
)
@in_lane("uploads")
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
        change = BenchmarkUpdate(site.database, actor, slug, uploaded_source(benchmark_file(form)))
        version = version_of(change.benchmark.source)
        if if_match and if_match != "*" and version not in if_match and not change.changes_nothing:
            message = "Someone changed the file since you read it. Read it again."
            raise HTTPException(HTTPStatus.PRECONDITION_FAILED, message)
        status.warnings = change.notices
        return _start(site, actor, change, confirm, status)

    status = ChangeStatus()
    async with receive_upload(request, actor) as form:
        job_id = await in_organising_slot(site, actor, start)
    return await _waited_for(site, actor, slug, job_id, status, response)


@router.post(
    "/{slug}/labels",
    responses=_CHANGE,
    openapi_extra=form_body(LabelFields, "file", files="Labels. Repeat the field for several."),
)
@in_lane("uploads")
async def load_labels(
    slug: str, actor: Organiser, site: CurrentSite, request: Request, response: Response
) -> ChangeStatus:
    """Loads gold labels. Over scored entries it is a fix, which rescores them."""

    def start() -> str | None:
        fields = validated(LabelFields, fields_of(request, form))
        labels = unpacked_labels(site.settings, form.files())
        planned = plan_labels(site.database, actor, slug, labels, fields)
        status.tasks, status.warnings = planned.tasks, planned.warnings
        return _start(site, actor, planned.plan, fields.confirm, status)

    require_label_uploads(site.settings)
    status = ChangeStatus()
    async with receive_upload(request, actor) as form:
        job_id = await in_organising_slot(site, actor, start)
    return await _waited_for(site, actor, slug, job_id, status, response)


@router.post(
    "/{slug}/labels/restore",
    responses=_CHANGE,
    openapi_extra=form_body(RestoreFields, "task", "revision"),
)
@in_lane("uploads")
async def restore_labels(
    slug: str, actor: Organiser, form: Fields, site: CurrentSite, response: Response
) -> ChangeStatus:
    """Puts an earlier revision of a task's labels back, as a new revision."""

    def start() -> str | None:
        plan = plan_restore(site.database, actor, slug, fields.phase, fields.task, fields.revision)
        return _start(site, actor, plan, fields.confirm, status)

    fields, status = validated(RestoreFields, form), ChangeStatus()
    job_id = await in_organising_slot(site, actor, start)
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
    )


def _start(
    site: Site, actor: Caller, change: Change, confirm: bool, status: ChangeStatus
) -> str | None:
    """The id of its job, unless it is made at once."""
    if not change.needs_confirmation:
        change.commit()
        if isinstance(change, LabelLoad):
            status.warnings += files_holding(site.database, actor, change)
        return None
    if not confirm:
        question = NeedsConfirmation(quick_preview(site.database, actor, change, WAIT_SECONDS))
        question.warnings = status.warnings
        raise question
    job_id = add_job(site.database, actor, change, is_confirmed=True)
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
    return latest.model_copy(update={"tasks": status.tasks, "warnings": status.warnings})
