"""A benchmark's announcements."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from ..access import benchmark_to_see
from ..http.callers import TokenViewer
from ..http.site import CurrentSite
from ..organising.content import announcements
from .forms import Fields, Organiser
from .schema import ORGANISING, errors, form_body

router = APIRouter(prefix="/benchmarks/{slug}/announcements", responses=errors(401, 404, 422, 503))


class AnnouncementFields(BaseModel):
    text: str = Field(description="Markdown.", max_length=announcements.MAX_LENGTH)
    mail: bool = Field(default=False, description="Mail it to the entrants too.")


class Announcement(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    text: str = Field(description="Markdown.", max_length=announcements.MAX_LENGTH)
    id: str
    created_at: datetime


@router.get("", tags=["Benchmarks"])
def list_announcements(slug: str, viewer: TokenViewer, site: CurrentSite) -> list[Announcement]:
    """Newest first."""
    with site.database.read() as session:
        benchmark = benchmark_to_see(session, viewer.caller, slug)
        found = announcements.announcements_of(session, benchmark)
    return list(map(Announcement.model_validate, found))


@router.post(
    "",
    status_code=201,
    tags=[ORGANISING],
    responses=errors(400, 403, 409, 413),
    openapi_extra=form_body(AnnouncementFields, "text"),
)
def announce(slug: str, actor: Organiser, form: Fields, site: CurrentSite) -> Announcement:
    """Posts it on the benchmark's pages and in its feed."""
    mail = form.get("mail", "").lower() in ("true", "1", "yes", "on")
    text = announcements.checked_text(form.get("text", ""))
    with site.database.write() as session:
        added = announcements.announce(session, actor, slug, text, mail=mail)
    return Announcement.model_validate(added)


@router.delete("/{id}", status_code=204, tags=[ORGANISING], responses=errors(403))
def remove_announcement(slug: str, id: str, actor: Organiser, site: CurrentSite) -> None:
    """Takes it down."""
    with site.database.write() as session:
        announcements.remove_announcement(session, actor, slug, id)
