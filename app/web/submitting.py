"""The submit form."""

import secrets
from dataclasses import replace
from functools import partial

from anyio import to_thread
from fastapi import APIRouter, Response

from ..accounts.enrolments import team_for, teams_to_choose
from ..accounts.secrets import digest
from ..db.base import now
from ..errors import Refusal
from ..http.lanes import in_lane
from ..http.uploads import ReceivedForm, in_upload_slot
from ..submissions.admission import admit
from ..submissions.check import CheckReport, check
from ..submissions.quota import quota_of
from ..submissions.submit import submit
from ..submissions.upload import Upload
from .page import CurrentPage, Page, redirect

router = APIRouter()


@router.get("/benchmarks/{slug}/submit")
def show_form(slug: str, page: CurrentPage, phase: str = "") -> Response:
    return _form(page, slug, phase)


@router.post("/benchmarks/{slug}/submit")
@in_lane("uploads")
async def send_form(slug: str, page: CurrentPage) -> Response:
    user = page.user
    try:
        if page.upload is None or not page.upload.has_files:
            raise Refusal("No file was sent. Choose your predictions.")
        work = partial(_check_or_submit, page, slug)
        return await in_upload_slot(page.site, user, page.upload, work)
    except Refusal as error:
        refusal = error
    return await to_thread.run_sync(lambda: _form(page, slug, page.typed("phase"), refusal))


def _check_or_submit(page: Page, slug: str, form: ReceivedForm) -> Response:
    user, settings = page.user, page.site.settings
    form.fields.setdefault("public", "false")  # a browser leaves an unticked box out
    upload = form.as_upload(slug, page.typed("nonce")[:64] or None)
    if page.typed("action") == "check":
        report = check(page.database, settings, user, upload)
        return _form(page, slug, report.phase, report=report)
    # A double click is one entry. The same form sent with other content is another.
    upload = replace(upload, idempotency_key=upload.idempotency_key and _form_key(upload))
    return redirect(f"/submissions/{submit(page.database, settings, user, upload)}?done=scored")


def _form_key(upload: Upload) -> str:
    return f"form {digest(str(upload.idempotency_key))} {upload.content_digest}"


def _form(
    page: Page,
    slug: str,
    phase_name: str,
    refusal: Refusal | None = None,
    report: CheckReport | None = None,
) -> Response:
    user, obstacle = page.user, None
    with page.database.read() as session:
        benchmark = page.benchmark(session, slug)
        phase = benchmark.phase(phase_name or None)
        teams = teams_to_choose(session, user, benchmark.id)
        chosen = next((each.name for each in teams if each.name == page.typed("team")), None)
        team = team_for(session, user, benchmark.id, chosen)
        quota = quota_of(session, user, benchmark, phase, now(), chosen)
        try:
            benchmark.require_not_closed()
            admit(session, user, benchmark, phase, now(), chosen)
        except Refusal as error:
            obstacle = error
    return page.render(
        "submit.html",
        refusal,
        benchmark=benchmark,
        phase=phase,
        quota=quota,
        team=team,
        teams=teams,
        obstacle=obstacle,
        report=report,
        nonce=secrets.token_hex(16),
    )
