"""A benchmark's data files."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from ..access import benchmark_to_organise, benchmark_to_see
from ..core.errors import NeedsConfirmation, Refusal
from ..http.callers import TokenCaller, TokenViewer
from ..http.concurrency import limit_concurrency
from ..http.data_files import file_response, receive_data_files
from ..http.problems import validated
from ..http.site import API_PREFIX, CurrentSite
from ..organising.content.data_files import Audience, add_file, remove_file
from ..submissions.data_files import FileDetails, files_to_list, find_file
from .forms import Organiser, fields_of
from .schema import ORGANISING, download, errors, form_body

router = APIRouter(prefix="/benchmarks/{slug}/files", responses=errors(401, 404, 422, 503))


class FileFields(BaseModel):
    phase: str | None = Field(
        default=None,
        description="Hold it until this phase opens, or - for none. A replacement keeps its own.",
    )
    public: bool | None = Field(
        default=None, description="For anyone, not only entrants. A replacement keeps its own."
    )
    confirm: bool = Field(default=False, description="Replace another file of the same name.")


@router.get("", tags=["Benchmarks"])
def list_files(slug: str, viewer: TokenViewer, site: CurrentSite) -> list[FileDetails]:
    """The data files, with their sizes and checksums."""
    with site.database.read() as session:
        return files_to_list(session, viewer.caller, benchmark_to_see(session, viewer.caller, slug))


@router.get("/{name}", tags=["Benchmarks"], **download("application/octet-stream", 403, 416))
def download_file(slug: str, name: str, viewer: TokenViewer, request: Request) -> Response:
    """Unless it is public, it takes a registered entrant's token. `Range` resumes a download."""
    return file_response(request, viewer.caller, slug, name)


@router.post(
    "",
    status_code=201,
    tags=[ORGANISING],
    responses=errors(400, 403, 409, 413, 507),
    openapi_extra=form_body(FileFields, "file", file="It keeps its name."),
)
@limit_concurrency("uploads")
async def upload_file(
    slug: str, actor: TokenCaller, site: CurrentSite, request: Request, response: Response
) -> FileDetails:
    """Stores a file for download, unless it seems to hold a hidden phase's labels."""

    def add() -> FileDetails:
        fields = validated(FileFields, fields_of(request, form))
        if len(files := form.opened_files()) != 1:
            raise Refusal('Attach one file as "file" (curl: -F file=@NAME).')
        audience, confirm = Audience(fields.phase, fields.public), fields.confirm
        return add_file(
            site.database, site.settings, actor, slug, *files[0], audience, may_replace=confirm
        )

    async with receive_data_files(request, actor) as form:
        added = await site.concurrency["organising"].run(actor.user_id, add)
    response.headers["Location"] = f"{API_PREFIX}/benchmarks/{slug}/files/{quote(added.name)}"
    return added


@router.delete("/{name}", status_code=204, tags=[ORGANISING], responses=errors(403, 409))
@limit_concurrency("organising")
def delete_file(
    slug: str, name: str, actor: Organiser, site: CurrentSite, confirm: bool = False
) -> None:
    """Deletes a file, for good."""
    with site.database.read() as session:
        file = find_file(session, benchmark_to_organise(session, actor, slug), name)
    if not confirm:
        raise NeedsConfirmation([f"This would delete {file.name}, for good."])
    remove_file(site.database, actor, slug, name)
