"""An organiser's benchmarks, and starting a new one."""

from fastapi import APIRouter, Response

from ...access import require_host
from ...benchmarks.store import all_benchmarks
from ...core.errors import Refusal
from ...http.concurrency import limit_concurrency
from ...organising.benchmark.drafting.questions import NeedsAnswers
from ...organising.benchmark.drafts import (
    Naming,
    add_uploaded,
    draft_from_labels,
    draft_from_preset,
    is_a_benchmark,
    read_benchmark,
)
from ...organising.bundles.translating import Bundle
from ..page import ORGANISER_PAGES, CurrentPage, refused_on
from .answers import back_to

router = APIRouter(prefix=ORGANISER_PAGES)


@router.get("")
def show_own_benchmarks(page: CurrentPage) -> Response:
    page.require_user()
    with page.database.read() as session:
        benchmarks = list(filter(page.organises, all_benchmarks(session)))
    questions = page.refusal.questions if isinstance(page.refusal, NeedsAnswers) else []
    return page.render("organiser/start.html", benchmarks=benchmarks, questions=questions)


@router.post("")
@limit_concurrency("organising")
@refused_on(show_own_benchmarks)
def start_benchmark(page: CurrentPage) -> Response:
    user, naming = page.user, Naming(page.typed("title"), page.typed("slug"))
    files = page.upload.files() if page.upload else []
    start = page.typed("start")
    with page.database.read() as session:
        require_host(session, user)
    if start in ("labels", "file") and not files:
        raise Refusal("No file was sent. Choose one.")
    settings = page.site.settings
    if start == "labels" and not is_a_benchmark(files, settings):
        drafted = draft_from_labels(page.database, settings, user, naming, files, page.fields)
        return page.render("organiser/drafted.html", drafted=drafted)
    if start not in ("labels", "file"):
        with page.database.write() as session:
            slug = draft_from_preset(session, user, naming, start)
    else:
        read = read_benchmark(files, settings)
        added = add_uploaded(page.database, settings, user, naming, read, as_draft=True)
        page.site.jobs.wake()
        if isinstance(read, Bundle):
            return page.render("organiser/imported.html", added=added)
        slug = added.slug
    return back_to(slug, "", "drafted")
