"""Adding and removing data files and announcements."""

from contextlib import suppress

from fastapi import APIRouter, Response

from ...core.errors import Conflict, NeedsConfirmation, NotFound, Refusal
from ...http.concurrency import limit_concurrency
from ...organising.content.announcements import (
    MAX_LENGTH,
    announce,
    checked_text,
    remove_announcement,
)
from ...organising.content.data_files import (
    Audience,
    add_file,
    refuse_some,
    remove_file,
    set_audience,
)
from ...submissions.data_files import files_to_list
from ..benchmark.content import page_of_announcements
from ..page import CurrentPage, Page, refused_on, takes_data_files
from ..pager import Offset
from .answers import OWN_PAGES, back_to

router = APIRouter(prefix=OWN_PAGES)


@router.get("/files")
def show_files(slug: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        files = files_to_list(session, page.user, benchmark)
    return page.render("organiser/files.html", files=files)


@router.post("/files")
@takes_data_files
@limit_concurrency("organising")
@refused_on(show_files)
def upload_files(slug: str, page: CurrentPage) -> Response:
    if not (files := page.upload.opened_files() if page.upload else []):
        raise Refusal("No file was sent. Choose one.")
    site, may_replace = page.site, page.typed("replace") == "true"
    added: list[str] = []
    refusals: list[Refusal] = []
    for name, content in files:
        try:
            file = add_file(
                site.database,
                site.settings,
                page.user,
                slug,
                name,
                content,
                _audience(page),
                may_replace=may_replace,
            )
            added.append(file.name)
        except NeedsConfirmation:
            advice = "To replace it, tick the box and send it again."
            refusals.append(Conflict(f"Another file is called {name}. {advice}"))
        except Refusal as refusal:
            refusals.append(refusal)
    refuse_some(refusals, added)
    return back_to(slug, "/files", "added")


@router.post("/files/{name}")
@limit_concurrency("organising")
@refused_on(show_files)
def change_file(slug: str, name: str, page: CurrentPage) -> Response:
    if page.typed("action") == "remove":
        with suppress(NotFound):  # a second click
            remove_file(page.database, page.user, slug, name)
        return back_to(slug, "/files", "removed")
    with page.database.write() as session:
        set_audience(session, page.user, slug, name, _audience(page))
    return back_to(slug, "/files", "saved")


@router.get("/announcements")
def show_announcements(slug: str, page: CurrentPage, offset: Offset = 0) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        found = page_of_announcements(session, benchmark, offset)
    return page.render("organiser/announcements.html", max_length=MAX_LENGTH, **found)


@router.post("/announcements")
@refused_on(show_announcements)
def post_announcement(slug: str, page: CurrentPage) -> Response:
    text = checked_text(page.typed("text"))
    with page.database.write() as session:
        announce(session, page.user, slug, text, mail=page.typed("mail") == "true")
    return back_to(slug, "/announcements", "announced")


@router.post("/announcements/{id}/remove")
def take_announcement_down(slug: str, id: str, page: CurrentPage) -> Response:
    with suppress(NotFound), page.database.write() as session:
        remove_announcement(session, page.user, slug, id)
    return back_to(slug, "/announcements", "removed")


def _audience(page: Page) -> Audience:
    """Read the two selects. An empty one keeps what the file has."""
    return Audience(page.typed("phase"), {"true": True, "false": False}.get(page.typed("public")))
