"""Checking, submitting, reading and editing entries."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

from anyio import move_on_after, sleep, to_thread
from fastapi import APIRouter, Header, Request, Response

from ..accounts.callers import current
from ..accounts.enrolments import own_entries
from ..core.errors import NotFound, ScoringFailed
from ..http.bodies.uploads import receive_upload
from ..http.callers import TokenCaller, TokenViewer
from ..http.concurrency import limit_concurrency
from ..http.downloads import FileNumber, upload_response
from ..http.site import API_PREFIX, CurrentSite
from ..http.spool import attachment, streamed
from ..leaderboard.downloads.bibtex import entry_bibtex
from ..leaderboard.entries import entries_where, find_entry, find_submission
from ..leaderboard.views import Entry
from ..organising.scorers.entry_runs import release_log, run_again
from ..submissions.check import CheckReport, check
from ..submissions.editing import edit_entry
from ..submissions.logs import entry_with_log
from ..submissions.submit import submit
from .changes import WAIT_SECONDS
from .schema import ORGANISING, EntryEdit, download, errors, upload_body

router = APIRouter(tags=["Submissions"], responses=errors(401, 404, 422, 503))

_UPLOAD_ERRORS = errors(400, 403, 413, 429, 507)

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=200,
        description="Sent again with the same content, it returns the first submission.",
    ),
]


@router.post(
    "/benchmarks/{slug}/check", responses=_UPLOAD_ERRORS, openapi_extra=upload_body("file")
)
@limit_concurrency("uploads")
async def check_upload(
    slug: str, caller: TokenCaller, site: CurrentSite, request: Request
) -> CheckReport:
    """Validates as a submission would. Scores nothing and costs no quota."""

    def check_form() -> CheckReport:
        return check(site.database, site.settings, caller, form.as_upload(slug))

    async with receive_upload(request, caller) as form:
        return await site.concurrency["uploads"].run(caller.user_id, check_form)


@router.post(
    "/benchmarks/{slug}/submissions",
    status_code=201,
    responses={202: {"model": Entry, "description": "It waits for a scorer."}, **_UPLOAD_ERRORS},
    openapi_extra=upload_body("file", "name"),
)
@limit_concurrency("uploads")
async def create_submission(
    slug: str,
    caller: TokenCaller,
    viewer: TokenViewer,
    site: CurrentSite,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Entry:
    """Scores the files and stores the entry. A refusal costs no quota.

    Each of the benchmark's `fields` is one more form field, `fields.NAME`.
    If an organiser's scorer takes over 10 seconds, the reply is 202. Follow it at `Location`.
    """

    def read(entry_id: str) -> Entry:
        with site.database.read() as session:
            return entry_with_log(
                session, replace(viewer, caller=current(session, caller)), entry_id
            )

    def score() -> Entry:
        upload = form.as_upload(slug, idempotency_key or None)
        return read(submit(site.database, site.settings, caller, upload))

    async with receive_upload(request, caller) as form:
        entry = await site.concurrency["uploads"].run(caller.user_id, score)
    with move_on_after(WAIT_SECONDS):
        if entry.is_waiting:
            site.jobs.wake()
        while entry.is_waiting:
            await sleep(0.1)
            entry = await to_thread.run_sync(read, str(entry.id))
    if entry.state == "failed":
        raise ScoringFailed.of_entry(entry.failure, entry.page_url, entry.log)
    response.status_code = 202 if entry.is_waiting else 201
    response.headers["Location"] = f"{API_PREFIX}/submissions/{entry.id}"
    return entry


@router.get("/submissions", response_model=list[Entry])
@limit_concurrency("boards")
def list_submissions(
    caller: TokenCaller, viewer: TokenViewer, site: CurrentSite, benchmark: str | None = None
) -> Response:
    """Your teams' entries, newest first."""
    with site.database.read() as session:
        entries = entries_where(session, viewer, own_entries(caller), benchmark, with_slices=True)
        return streamed(_json_array(entries), "application/json")


def _json_array(entries: Iterable[Entry]) -> Iterator[str]:
    yield "["
    for position, entry in enumerate(entries):
        yield ("," if position else "") + entry.model_dump_json()
    yield "]"


@router.get("/submissions/{id}")
def read_submission(id: str, viewer: TokenViewer, site: CurrentSite) -> Entry:
    """One entry: a public one, or one of your team's."""
    with site.database.read() as session:
        return entry_with_log(session, viewer, id)


@router.post(
    "/submissions/{id}/run", status_code=202, responses=errors(403, 409), tags=[ORGANISING]
)
def run_entry_again(id: str, caller: TokenCaller, viewer: TokenViewer, site: CurrentSite) -> Entry:
    """Puts a failed entry back in the queue. For organisers."""
    with site.database.write() as session:
        run_again(session, caller, id)
        entry = find_entry(session, viewer, id)
    site.jobs.wake()
    return entry


@router.post("/submissions/{id}/release-log", responses=errors(403, 409), tags=[ORGANISING])
def release_entry_log(
    id: str, caller: TokenCaller, viewer: TokenViewer, site: CurrentSite
) -> Entry:
    """Shows the entry's team what its scorer printed, which may hold labels. For organisers."""
    with site.database.write() as session:
        release_log(session, caller, id)
        return entry_with_log(session, viewer, id)


@router.get("/submissions/{id}/files/{number}", **download("application/octet-stream"))
@limit_concurrency("downloads")
def download_upload(
    id: str, number: FileNumber, caller: TokenCaller, viewer: TokenViewer, site: CurrentSite
) -> Response:
    """One file of your team's upload, byte for byte."""
    return upload_response(site.database, viewer, id, number)


@router.get("/submissions/{id}/citation.bib", **download("text/x-bibtex"))
def download_citation(id: str, viewer: TokenViewer, site: CurrentSite) -> Response:
    """BibTeX for a public entry."""
    with site.database.read() as session:
        _, benchmark, _ = find_submission(session, viewer, id)
        entry = find_entry(session, viewer, id)
    if (citation := entry_bibtex(entry, benchmark.spec)) is None:
        raise NotFound("Only a public entry can be cited.")
    return attachment(citation, "text/x-bibtex", f"{entry.id}.bib")


@router.patch("/submissions/{id}", responses=errors(400, 403, 409, 413, 507))
def update_submission(
    id: str, edit: EntryEdit, caller: TokenCaller, viewer: TokenViewer, site: CurrentSite
) -> Entry:
    """Edits an entry's details, publishes it, chooses it as a final, or withdraws it."""
    with site.database.write() as session:
        edit_entry(session, caller, id, edit)
        return find_entry(session, viewer, id)
