"""Adding and removing data files and announcements."""

from contextlib import suppress

from fastapi import APIRouter, Response

from ...access import benchmark_to_organise
from ...errors import Conflict, NeedsConfirmation, NotFound, Refusal
from ...http.lanes import in_lane
from ...organising.announcements import MAX_LENGTH, announce, announcements_of, remove_announcement
from ...organising.data_files import Audience, add_file, remove_file, set_audience
from ...submissions.data_files import files_to_list
from ..page import CurrentPage, Page, takes_data_files
from .answers import OWN_PAGES, back_to, refused_on

router = APIRouter(prefix=OWN_PAGES)


def _files(page: Page, slug: str, refusal: Refusal | None = None) -> Response:
    with page.database.read() as session:
        benchmark = benchmark_to_organise(session, page.user, slug)
        files = files_to_list(session, page.user, benchmark)
    return page.render("organiser/files.html", refusal, benchmark=benchmark, files=files)


def _announcements(page: Page, slug: str, refusal: Refusal | None = None) -> Response:
    with page.database.read() as session:
        benchmark = benchmark_to_organise(session, page.user, slug)
        found = announcements_of(session, benchmark)
    return page.render(
        "organiser/announcements.html",
        refusal,
        benchmark=benchmark,
        announcements=found,
        max_length=MAX_LENGTH,
    )


@router.get("/files")
def show_files(slug: str, page: CurrentPage) -> Response:
    return _files(page, slug)


@router.post("/files")
@takes_data_files
@in_lane("organising")
@refused_on(_files)
def upload_files(slug: str, page: CurrentPage) -> Response:
    if not (files := page.upload.opened_files() if page.upload else []):
        raise Refusal("No file was sent. Choose one.")
    site, may_replace = page.site, page.typed("replace") == "true"
    for name, content in files:
        try:
            add_file(
                site.database,
                site.settings,
                page.user,
                slug,
                name,
                content,
                _audience(page),
                may_replace=may_replace,
            )
        except NeedsConfirmation:
            raise Conflict(
                f"Another file is called {name}. To replace it, tick the box and send it again."
            ) from None
    return back_to(slug, "/files", "added")


@router.post("/files/{name}")
@in_lane("organising")
@refused_on(_files)
def change_file(slug: str, name: str, page: CurrentPage) -> Response:
    if page.typed("action") == "remove":
        with suppress(NotFound):  # a second click
            remove_file(page.database, page.user, slug, name)
        return back_to(slug, "/files", "removed")
    with page.database.write() as session:
        set_audience(session, page.user, slug, name, _audience(page))
    return back_to(slug, "/files", "saved")


@router.get("/announcements")
def show_announcements(slug: str, page: CurrentPage) -> Response:
    return _announcements(page, slug)


@router.post("/announcements")
@refused_on(_announcements)
def post_announcement(slug: str, page: CurrentPage) -> Response:
    with page.database.write() as session:
        announce(session, page.user, slug, page.typed("text"), mail=page.typed("mail") == "true")
    return back_to(slug, "/announcements", "announced")


@router.post("/announcements/{id}/remove")
def take_announcement_down(slug: str, id: str, page: CurrentPage) -> Response:
    with suppress(NotFound), page.database.write() as session:
        remove_announcement(session, page.user, slug, id)
    return back_to(slug, "/announcements", "removed")


def _audience(page: Page) -> Audience:
    return Audience(page.typed("phase") or None, page.typed("public") == "true")
