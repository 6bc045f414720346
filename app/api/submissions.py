"""Checking, submitting, reading and editing entries."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Header, Request, Response

from ..accounts.callers import current
from ..accounts.enrolments import own_entries
from ..errors import NotFound
from ..http.callers import TokenCaller, TokenViewer
from ..http.lanes import in_lane
from ..http.own_files import FileNumber, upload_response
from ..http.site import API_PREFIX, CurrentSite
from ..http.spool import saved_as, streamed
from ..http.uploads import ReceivedForm, in_upload_slot, receive_upload
from ..leaderboard.bibtex import entry_bibtex
from ..leaderboard.entries import entries_where, find_entry, find_submission
from ..leaderboard.views import Entry
from ..submissions.check import CheckReport, check
from ..submissions.editing import edit_entry
from ..submissions.submit import submit
from .schema import EntryEdit, download, errors, upload_body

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
@in_lane("uploads")
async def check_upload(
    slug: str, caller: TokenCaller, site: CurrentSite, request: Request
) -> CheckReport:
    """Validates as a submission would. Scores nothing and costs no quota."""
    async with receive_upload(request, caller) as form:
        return await in_upload_slot(
            site,
            caller,
            form,
            lambda form: check(site.database, site.settings, caller, form.as_upload(slug)),
        )


@router.post(
    "/benchmarks/{slug}/submissions",
    status_code=201,
    responses=_UPLOAD_ERRORS,
    openapi_extra=upload_body("file", "name"),
)
@in_lane("uploads")
async def create_submission(
    slug: str,
    caller: TokenCaller,
    viewer: TokenViewer,
    site: CurrentSite,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Entry:
    """Scores the files and stores the entry. A refusal stores nothing and costs no quota."""

    def score(form: ReceivedForm) -> Entry:
        upload = form.as_upload(slug, idempotency_key or None)
        submission_id = submit(site.database, site.settings, caller, upload)
        with site.database.read() as session:
            sender = replace(viewer, caller=current(session, caller))
            return find_entry(session, sender, submission_id)

    async with receive_upload(request, caller) as form:
        entry = await in_upload_slot(site, caller, form, score)
    response.headers["Location"] = f"{API_PREFIX}/submissions/{entry.id}"
    return entry


@router.get("/submissions", response_model=list[Entry])
@in_lane("boards")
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
        return find_entry(session, viewer, id)


@router.get(
    "/submissions/{id}/files/{number}",
    response_class=Response,
    responses=download("application/octet-stream"),
)
@in_lane("downloads")
def download_upload(
    id: str, number: FileNumber, caller: TokenCaller, viewer: TokenViewer, site: CurrentSite
) -> Response:
    """One file of your team's upload, byte for byte."""
    return upload_response(site.database, viewer, id, number)


@router.get(
    "/submissions/{id}/citation.bib", response_class=Response, responses=download("text/x-bibtex")
)
def download_citation(id: str, viewer: TokenViewer, site: CurrentSite) -> Response:
    """BibTeX for a public entry."""
    with site.database.read() as session:
        _, benchmark, _ = find_submission(session, viewer, id)
        entry = find_entry(session, viewer, id)
    if (citation := entry_bibtex(entry, benchmark.spec)) is None:
        raise NotFound("Only a public entry can be cited.")
    return Response(citation, media_type="text/x-bibtex", headers=saved_as(f"{entry.id}.bib"))


@router.patch("/submissions/{id}", responses=errors(400, 403, 409, 413, 507))
def update_submission(
    id: str, edit: EntryEdit, caller: TokenCaller, viewer: TokenViewer, site: CurrentSite
) -> Entry:
    """Edits an entry's details, publishes it, chooses it as a final, or withdraws it."""
    with site.database.write() as session:
        edit_entry(session, caller, id, edit)
        return find_entry(session, viewer, id)
