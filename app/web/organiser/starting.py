"""An organiser's benchmarks, and starting a new one."""

from fastapi import APIRouter, Response

from ...access import require_host
from ...benchmarks.store import all_benchmarks
from ...errors import Refusal
from ...http.lanes import in_lane
from ...organising.drafts import Naming, draft_from_file, draft_from_labels, draft_from_preset
from ..page import ORGANISER_PAGES, CurrentPage, Page
from .answers import back_to

router = APIRouter(prefix=ORGANISER_PAGES)


@router.get("")
def show_own_benchmarks(page: CurrentPage) -> Response:
    return _list(page)


@router.post("")
@in_lane("organising")
def start_benchmark(page: CurrentPage) -> Response:
    user, naming = page.user, Naming(page.typed("title"), page.typed("slug"))
    files = page.upload.files() if page.upload else []
    start = page.typed("start")
    try:
        with page.database.read() as session:
            require_host(session, user)
        if start in ("labels", "file") and not files:
            raise Refusal("No file was sent. Choose one.")
        is_one_benchmark_file = len(files) == 1 and files[0].name.lower().endswith(".toml")
        if start == "labels" and not is_one_benchmark_file:
            drafted = draft_from_labels(page.database, page.site.settings, user, naming, files)
            return page.render("organiser/drafted.html", drafted=drafted)
        with page.database.write() as session:
            if start in ("labels", "file"):
                slug = draft_from_file(session, user, naming, files[0])
            else:
                slug = draft_from_preset(session, user, naming, start)
    except Refusal as refusal:
        return _list(page, refusal)
    return back_to(slug, "", "drafted")


def _list(page: Page, refusal: Refusal | None = None) -> Response:
    page.require_user()
    with page.database.read() as session:
        benchmarks = list(filter(page.organises, all_benchmarks(session)))
    return page.render("organiser/start.html", refusal, benchmarks=benchmarks)
