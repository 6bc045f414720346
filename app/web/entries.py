"""An entry's page, the team's list of entries, and entries side by side."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import ValidationError

from ..benchmarks.store import all_benchmarks, find_benchmark
from ..db.base import now
from ..db.tables import Submission
from ..errors import NotFound, Refusal
from ..http.lanes import in_lane
from ..http.problems import invalid_fields
from ..leaderboard.entries import count_where, entries_where, find_entry
from ..leaderboard.references import human_baseline, references_of
from ..submissions.details import EntryEdit
from ..submissions.editing import edit_entry
from ..submissions.finals import finals_by_team
from ..submissions.quota import quota_of
from .page import CurrentPage, Page, redirect
from .pager import Offset, Pager

MAX_COMPARED = 6
OWN_ENTRIES_ON_A_PAGE = 200

router = APIRouter()


@router.get("/submissions")
@in_lane("boards")
def own_entries(page: CurrentPage, offset: Offset = 0) -> Response:
    user = page.user
    sections = []
    with page.database.read() as session:
        own = Submission.team_id == user.team_id
        pager = Pager("offset", offset, OWN_ENTRIES_ON_A_PAGE, count_where(session, own))
        entries = list(entries_where(session, page.viewer, own, page=pager.rows))
        for benchmark in all_benchmarks(session):
            for phase in benchmark.phases:
                here = [
                    e for e in entries if (e.benchmark, e.phase) == (benchmark.slug, phase.name)
                ]
                if here:
                    finals = finals_by_team(session, benchmark, phase, user.team_id)[user.team_id]
                    quota = quota_of(session, user, phase, now())
                    sections.append((benchmark, phase, here, set(finals), quota))
    return page.render("own_entries.html", sections=sections, pager=pager)


@router.get("/submissions/{id}")
def show_entry(id: str, page: CurrentPage) -> Response:
    return _entry_page(page, id)


@router.post("/submissions/{id}")
def change_entry(id: str, page: CurrentPage) -> Response:
    user = page.user
    try:
        edit = _edit_from(page.fields)
        with page.database.write() as session:
            edit_entry(session, user, id, edit)
    except Refusal as refusal:
        return _entry_page(page, id, refusal)
    return redirect(f"/submissions/{id}?done=saved")


@router.get("/benchmarks/{slug}/compare")
def compare_entries(
    slug: str, page: CurrentPage, entry: Annotated[list[str] | None, Query()] = None
) -> Response:
    ids = list(dict.fromkeys(entry or ()))
    with page.database.read() as session:
        benchmark = find_benchmark(session, slug)
        entries = [find_entry(session, page.viewer, each) for each in ids[:MAX_COMPARED]]
    benchmark.require_not_closed()
    if any(each.benchmark != slug for each in entries):
        raise NotFound(f"One of these entries is not in {benchmark.spec.title}.")
    if len({each.phase for each in entries}) > 1:
        raise Refusal("These entries are from different phases, so they were scored on other rows.")
    return page.render(
        "compare.html",
        benchmark=benchmark,
        phase=benchmark.phase(entries[0].phase if entries else None),
        entries=entries,
        left_out=len(ids) - len(entries),
    )


def _entry_page(page: Page, submission_id: str, refusal: Refusal | None = None) -> Response:
    with page.database.read() as session:
        entry = find_entry(session, page.viewer, submission_id)
        benchmark = find_benchmark(session, entry.benchmark)
        human = human_baseline(references_of(session, benchmark))
    phase = benchmark.phase(entry.phase)
    return page.render(
        "entry.html", refusal, entry=entry, benchmark=benchmark, phase=phase, human=human
    )


def _edit_from(fields: dict[str, str]) -> EntryEdit:
    values: dict[str, object] = {
        name: value for name, value in fields.items() if name in EntryEdit.model_fields
    }
    if "name" in fields:
        # The form of details. A browser leaves an unticked box out.
        values = {"public": False, "anonymous": False} | values
        values["parameter_count"] = fields.get("parameter_count") or None
    try:
        return EntryEdit.model_validate(values)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
