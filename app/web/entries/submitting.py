"""The submit form."""

import secrets
from dataclasses import replace
from functools import partial

from anyio import to_thread
from fastapi import APIRouter, Response
from sqlalchemy import select

from ...access import benchmark_to_see
from ...accounts.callers import current
from ...accounts.enrolments import team_for, teams_to_choose
from ...accounts.secrets import digest
from ...core.errors import Refusal, StrangersShareSpent
from ...db.base import now
from ...db.organiser_tables import Registration
from ...db.tables import Submission
from ...http.bodies.uploads import ReceivedForm
from ...http.concurrency import limit_concurrency
from ...submissions.check import CheckReport, check
from ...submissions.rules.admission import require_may_submit
from ...submissions.rules.quota import quota_of
from ...submissions.rules.strangers import wait_for_approval
from ...submissions.submit import submit
from ...submissions.upload import Upload
from ..page import CurrentPage, Page, redirect

router = APIRouter()


@router.get("/benchmarks/{slug}/submit")
def show_form(slug: str, page: CurrentPage, phase: str = "") -> Response:
    return _form(page, slug, phase)


@router.post("/benchmarks/{slug}/submit")
@limit_concurrency("uploads")
async def send_form(slug: str, page: CurrentPage) -> Response:
    user = page.user
    try:
        if page.upload is None or not page.upload.has_files:
            raise Refusal("No file was sent. Choose your predictions.")
        work = partial(_check_or_submit, page, slug, page.upload)
        return await page.site.concurrency["uploads"].run(user.user_id, work)
    except Refusal as refusal:
        page.refusal = refusal
    return await to_thread.run_sync(_form, page, slug, page.typed("phase"))


@router.post("/benchmarks/{slug}/ask-for-approval")
def ask_for_approval(slug: str, page: CurrentPage) -> Response:
    with page.database.write(changes_pages=False) as session:
        benchmark = benchmark_to_see(session, current(session, page.user), slug)
        phase = benchmark.phase(page.typed("phase") or None)
        wait_for_approval(session, page.user.user_id, benchmark.id)
    return redirect(f"/benchmarks/{slug}/submit?phase={phase.name}")


def _check_or_submit(page: Page, slug: str, form: ReceivedForm) -> Response:
    user, settings = page.user, page.site.settings
    form.fields.setdefault("public", "false")  # a browser leaves an unticked box out
    upload = form.as_upload(slug, page.typed("nonce")[:64] or None, ("csrf", "nonce", "action"))
    if page.typed("action") == "check":
        report = check(page.database, settings, user, upload)
        return _form(page, slug, report.phase, report=report)
    # A double click is one entry. The same form sent with other content is another.
    upload = replace(upload, idempotency_key=upload.idempotency_key and _form_key(upload))
    entry_id = submit(page.database, settings, user, upload)
    with page.database.read() as session:
        if session.scalar(select(Submission.queued_at).filter_by(id=entry_id)):
            page.site.jobs.wake()
            return redirect(f"/submissions/{entry_id}")
    return redirect(f"/submissions/{entry_id}?done=scored")


def _form_key(upload: Upload) -> str:
    return f"form {digest(str(upload.idempotency_key))} {upload.content_digest}"


def _form(page: Page, slug: str, phase_name: str, report: CheckReport | None = None) -> Response:
    user, obstacle = page.user, None
    with page.read_benchmark(slug) as (session, benchmark):
        phase = benchmark.phase(phase_name or None)
        teams = teams_to_choose(session, user, benchmark.id)
        chosen = next((each.name for each in teams if each.name == page.typed("team")), None)
        team = team_for(session, user, benchmark.id, chosen)
        quota = quota_of(session, user, benchmark, phase, now(), chosen)
        try:
            require_may_submit(session, user, benchmark, phase, now(), chosen)
        except Refusal as error:
            obstacle = error
        own = session.get(Registration, (benchmark.id, user.user_id))
    return page.render(
        "submit.html",
        phase=phase,
        quota=quota,
        team=team,
        teams=teams,
        obstacle=obstacle,
        needs_approval=isinstance(obstacle, StrangersShareSpent),
        has_asked=bool(own and own.was_turned_away),
        report=report,
        nonce=secrets.token_hex(16),
    )
