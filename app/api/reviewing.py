"""Organisers' decisions about entries, and extra slots for a team."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import true

from ..access import benchmark_to_organise
from ..db.tables import Submission
from ..http.callers import TokenCaller, TokenViewer
from ..http.concurrency import limit_concurrency
from ..http.problems import validated
from ..http.site import CurrentSite
from ..leaderboard.entries import entries_where, find_entry
from ..leaderboard.views import MAX_PAGE_ROWS, Entry
from ..leaderboard.visibility import IN_REVIEW
from ..organising.entries.baselines import mark_baseline
from ..organising.entries.moderation import Decision, entry_to_organise, moderate
from ..organising.people.users import Grant, grant_slots
from ..submissions.editing import details_stamp
from .forms import Confirmation, Fields, Organiser
from .schema import ORGANISING, errors, form_body

router = APIRouter(tags=[ORGANISING], responses=errors(401, 403, 404, 422, 503))


class EntryToReview(Entry):
    stamp: str = Field(description="Changes with whatever a reviewer reads.")


class ReviewFields(Confirmation):
    decision: Literal[Decision, "baseline", "no-baseline"]
    reason: str = Field(default="", description="Why it is rejected or hidden. The team sees it.")
    stamp: str | None = Field(
        default=None, description="Of the entry as you read it. One edited since is then a 409."
    )


@router.get("/benchmarks/{slug}/submissions")
@limit_concurrency("boards")
def list_every_entry(
    slug: str,
    actor: Organiser,
    viewer: TokenViewer,
    site: CurrentSite,
    waiting: bool = False,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ROWS)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[EntryToReview]:
    """Every team's entries, newest first. With `waiting`, those in review, oldest first."""
    wanted = IN_REVIEW & ~Submission.hidden if waiting else true()
    page = slice(offset, offset + limit)
    with site.database.read() as session:
        fields = benchmark_to_organise(session, actor, slug).spec.fields
        entries = entries_where(session, viewer, wanted, slug, oldest_first=waiting, page=page)
        return [EntryToReview(**dict(each), stamp=details_stamp(each, fields)) for each in entries]


@router.post(
    "/submissions/{id}/review",
    responses=errors(400, 409),
    openapi_extra=form_body(ReviewFields, "decision"),
)
def review_entry(
    id: str, caller: TokenCaller, viewer: TokenViewer, form: Fields, site: CurrentSite
) -> Entry:
    """Approves or rejects a waiting entry, hides one, or marks an official baseline."""
    with site.database.read() as session:
        entry_to_organise(session, caller, id)
    fields = validated(ReviewFields, form)
    if fields.decision == "baseline" or fields.decision == "no-baseline":
        is_baseline = fields.decision == "baseline"
        mark_baseline(site.database, caller, id, is_baseline, confirm=fields.confirm)
    else:
        with site.database.write() as session:
            moderate(session, caller, id, fields.decision, fields.reason, fields.stamp)
    with site.database.read() as session:
        return find_entry(session, viewer, id)


@router.post(
    "/benchmarks/{slug}/grants",
    status_code=204,
    responses=errors(400, 409),
    openapi_extra=form_body(Grant, "team"),
)
def grant_extra_slots(slug: str, actor: Organiser, form: Fields, site: CurrentSite) -> None:
    """Gives a team extra submissions. Each request adds to the earlier ones."""
    grant = validated(Grant, form)
    with site.database.write() as session:
        grant_slots(session, actor, slug, grant.phase, grant.team, grant.task, grant.slots)
