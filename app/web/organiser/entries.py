"""Every entry of a benchmark: decisions about them, extra slots, and the paired test."""

from typing import Literal

from fastapi import APIRouter, Response
from sqlalchemy import select

from ...accounts.names import name_key
from ...core.errors import NotFound, Refusal
from ...db.search import holds_text
from ...db.tables import Submission, Team
from ...db.text import printable
from ...http.concurrency import limit_concurrency
from ...http.problems import validated
from ...organising.entries.baselines import mark_baseline
from ...organising.entries.comparison import compare_entries
from ...organising.entries.moderation import Decision, checked_reason, entry_to_organise, moderate
from ...organising.people.users import Grant, grant_slots
from ..entries.lists import entry_list, in_benchmark
from ..page import ORGANISER_PAGES, CurrentPage, redirect, refused_on
from .answers import OWN_PAGES, back_to

PERMUTATIONS = 999  # a tenth of the command's, since a page waits for them

router = APIRouter(prefix=OWN_PAGES)


@router.get("/entries")
@limit_concurrency("boards")
def show_entries(slug: str, page: CurrentPage) -> Response:
    search = printable(page.request.query_params.get("q", "")[:200].strip())
    with page.read_as_organiser(slug) as (session, benchmark):
        own = in_benchmark(benchmark)
        teams = select(Team.name).where(Team.id.in_(select(Submission.team_id).where(own)))
        named = select(Team.id).where(Team.name_key.contains(name_key(search), autoescape=True))
        matches = holds_text(Submission.name, search) | Submission.team_id.in_(named)
        listed = entry_list(session, page, "offset", own & (matches | (Submission.id == search)))
        team_names = session.scalars(teams.order_by(Team.name_key).limit(1000)).all()
    return page.render("organiser/entries.html", listed=listed, search=search, teams=team_names)


@router.post("/entries/{id}/{decision}")
@refused_on(show_entries)
def decide_on_entry(
    slug: str, id: str, decision: Decision | Literal["baseline", "no-baseline"], page: CurrentPage
) -> Response:
    reason = checked_reason(page.typed("reason"), is_required=decision in ("hide", "reject"))
    with page.database.read() as session:
        if entry_to_organise(session, page.user, id)[1].slug != slug:
            raise NotFound("This entry is in another benchmark.")
    if decision == "baseline" or decision == "no-baseline":
        confirm = page.typed("confirm") == "true"
        mark_baseline(page.database, page.user, id, decision == "baseline", confirm=confirm)
    else:
        with page.database.write() as session:
            moderate(session, page.user, id, decision, reason, page.typed("stamp") or None)
    path = "" if decision in ("approve", "reject") else "/entries"
    return redirect(page.link(f"{ORGANISER_PAGES}/{slug}{path}", done="saved"))


@router.post("/grants")
@refused_on(show_entries)
def grant_extra_slots(slug: str, page: CurrentPage) -> Response:
    grant = validated(Grant, page.fields)
    with page.database.write() as session:
        grant_slots(session, page.user, slug, grant.phase, grant.team, grant.task, grant.slots)
    return back_to(slug, "/entries", "granted")


@router.post("/comparison")
@limit_concurrency("organising")
@refused_on(show_entries)
def compare_two_entries(slug: str, page: CurrentPage) -> Response:
    """Compare the two ticked entries. It is a POST, since it leaves a trace in the audit trail."""
    ids = [name.removeprefix("compare ") for name in page.fields if name.startswith("compare ")]
    if len(ids) != 2:
        raise Refusal(f"Tick two entries to compare. You ticked {len(ids)}.")
    is_held_out = page.typed("part") == "holdout"
    with page.read_as_organiser(slug) as (session, _):
        if any(entry_to_organise(session, page.user, each)[1].slug != slug for each in ids):
            raise NotFound("These entries are in another benchmark.")
    compared = compare_entries(
        page.database, page.user, ids[0], ids[1], "holdout" if is_held_out else "live", PERMUTATIONS
    )
    return page.render(
        "organiser/comparison.html",
        compared=compared,
        ids=ids,
        is_held_out=is_held_out,
        permutations=PERMUTATIONS,
    )
