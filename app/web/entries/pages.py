"""An entry's page, and the team's list of entries."""

from contextlib import suppress
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from ...access import require_organiser
from ...accounts import enrolments
from ...benchmarks.store import all_benchmarks
from ...core.errors import Conflict, Refusal
from ...db.base import now
from ...http.concurrency import limit_concurrency
from ...http.downloads import FileNumber, upload_response
from ...http.page_cache import cache_for_visitors
from ...leaderboard.downloads.bibtex import entry_bibtex
from ...leaderboard.entries import count_where, entries_where, find_submission
from ...leaderboard.finals import partial_final_warning
from ...leaderboard.references import human_baseline, references_of
from ...leaderboard.summaries.placings import placings_of
from ...organising.entries.moderation import moderate
from ...organising.scorers.entry_runs import release_log, run_again
from ...submissions.editing import edit_entry
from ...submissions.logs import entry_with_log
from ...submissions.rules.quota import quota_of
from ..page import CurrentPage, Page, redirect
from ..pager import Offset, Pager
from .form import EntryForm

OWN_ENTRIES_ON_A_PAGE = 200

router = APIRouter()


@router.get("/submissions")
@limit_concurrency("boards")
def own_entries(page: CurrentPage, offset: Offset = 0) -> Response:
    user = page.user
    sections = []
    with page.database.read() as session:
        own = enrolments.own_entries(user)
        pager = Pager("offset", offset, OWN_ENTRIES_ON_A_PAGE, count_where(session, own))
        entries = list(entries_where(session, page.viewer, own, page=pager.rows))
        for benchmark in all_benchmarks(session):
            for phase in benchmark.phases:
                here = [
                    e for e in entries if (e.benchmark, e.phase) == (benchmark.slug, phase.name)
                ]
                if here:
                    placings = placings_of(session, page.viewer, benchmark, phase, here)
                    quota = quota_of(session, user, benchmark, phase, now())
                    team = enrolments.team_for(session, user, benchmark.id)
                    sections.append((benchmark, phase, placings, quota, team.name))
    return page.render("own_entries.html", sections=sections, pager=pager)


@router.get("/submissions/{id}")
@limit_concurrency("boards")
def show_entry(id: str, page: CurrentPage) -> Response:
    with page.database.read() as session:
        submission, benchmark, phase = find_submission(session, page.viewer, id)
        cache_for_visitors(page.request, benchmark)
        entry = entry_with_log(session, page.viewer, id)
        (placing,) = placings_of(session, page.viewer, benchmark, phase, [entry])
        human = human_baseline(references_of(session, benchmark))
    return page.render(
        "entry.html",
        entry=entry,
        placing=placing,
        benchmark=benchmark,
        phase=phase,
        human=human,
        citation=entry_bibtex(entry, benchmark.spec),
        form=EntryForm(submission, benchmark.spec.fields, page.fields) if entry.editable else None,
        is_log_released=submission.is_log_released,
        stays_chosen=entry.editable and submission.chosen_as_final,
        partial_final_warning=partial_final_warning(phase),
    )


@router.get("/submissions/{id}/files/{number}")
@limit_concurrency("downloads")
def download_upload(id: str, number: FileNumber, page: CurrentPage) -> Response:
    page.require_user()
    return upload_response(page.database, page.viewer, id, number)


@router.post("/submissions/{id}")
def change_entry(id: str, page: CurrentPage) -> Response:
    """Apply the entry's form. Every button sends all of it, so that none loses what was typed."""
    page.require_user()
    try:
        with page.database.write() as session:
            done = _apply_form(session, page, id)
    except Refusal as refusal:
        page.refusal = refusal
        return show_entry(id, page)
    return redirect(f"/submissions/{id}?{urlencode({'done': done}, doseq=True)}")


@router.post("/submissions/{id}/run")
def run_entry_again(id: str, page: CurrentPage) -> Response:
    with suppress(Conflict), page.database.write() as session:  # a stale tab finds it scored
        run_again(session, page.user, id)
    page.site.jobs.wake()
    return redirect(f"/submissions/{id}")


@router.post("/submissions/{id}/release-log")
def release_entry_log(id: str, page: CurrentPage) -> Response:
    with page.database.write() as session:
        release_log(session, page.user, id)
    return redirect(f"/submissions/{id}")


def _apply_form(session: Session, page: Page, submission_id: str) -> list[str]:
    """Apply the form, and return what was done, as base.html names it."""
    submission, benchmark, _ = find_submission(session, page.viewer, submission_id)
    form = EntryForm(submission, benchmark.spec.fields, page.fields)
    was_chosen = submission.chosen_as_final
    edit, done = form.edit(), []
    edit_entry(session, page.user, submission.id, edit)
    if edit.final is not None:
        done.append("chosen" if edit.final else "unchosen")
    if edit.withdrawn is not None:
        done.append("withdrawn" if edit.withdrawn else "restored")
    if decision := page.typed("decision"):
        require_organiser(session, page.user, benchmark)
        hides = decision == "hide"
        moderate(
            session, page.user, submission.id, "hide" if hides else "unhide", page.typed("reason")
        )
        done.append("hidden" if submission.hidden else "unhidden")
    if was_chosen and not submission.chosen_as_final and edit.final is None:
        done.append("replaced")
    return [*done, "saved"] if form.changes else done or ["unchanged"]
