"""A benchmark's entrants and organisers, and what the organisers did."""

from typing import Literal

from fastapi import APIRouter, Response

from ... import audit
from ...accounts.names import name_key
from ...core.errors import Refusal
from ...core.text import folded
from ...http.concurrency import limit_concurrency
from ...organising.people.entrants import accepted_text, decide_on_entrants, entrants_of
from ...organising.people.organisers import (
    add_organiser,
    chosen_for_external_ids,
    organisers_of,
    remove_organiser,
)
from ...submissions.rules.registration import terms_version
from ..entries.lists import pager_for
from ..page import ORGANISER_PAGES, CurrentPage, redirect, refused_on
from .answers import OWN_PAGES, back_to

router = APIRouter(prefix=OWN_PAGES)


@router.get("/entrants")
@limit_concurrency("boards")
def show_entrants(slug: str, page: CurrentPage) -> Response:
    search = page.request.query_params.get("q", "")[:200]
    with page.read_as_organiser(slug) as (session, benchmark):
        entrants = [
            each
            for each in entrants_of(session, benchmark)
            if folded(search) in folded(" ".join([each.name, each.team, *each.answers.values()]))
        ]
    pager = pager_for(page, "offset", len(entrants))
    return page.render(
        "organiser/entrants.html",
        entrants=entrants[pager.rows],
        waiting=[each.name for each in entrants if each.state == "pending"],
        pager=pager,
        search=search,
        terms_version=terms_version(benchmark.spec),
    )


@router.post("/entrants/{decision}")
@refused_on(show_entrants)
def decide(slug: str, decision: Literal["approve", "reject"], page: CurrentPage) -> Response:
    """Approve or reject entrants, whose names are typed one on each line, or ticked."""
    ticked = (value for field, value in page.fields.items() if field.startswith("tick "))
    if not (
        names := [each for each in (*page.typed("name").splitlines(), *ticked) if each.strip()]
    ):
        raise Refusal("Tick or name those whom you mean.")
    reason = page.typed("reason")
    with page.database.write(changes_pages=False) as session:
        decide_on_entrants(session, page.user, slug, names, decision == "approve", reason)
    return redirect(page.link(f"{ORGANISER_PAGES}/{slug}/entrants", done="saved"))


@router.get("/terms/{version}")
def show_accepted_terms(slug: str, version: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        text = accepted_text(session, benchmark, version)
    return page.render("organiser/terms.html", text=text, version=version)


@router.get("/organisers")
def show_organisers(slug: str, page: CurrentPage) -> Response:
    with page.read_as_organiser(slug) as (session, benchmark):
        pager = pager_for(page, "events", audit.count_events(session, benchmark))
        events = audit.events(session, pager.rows, benchmark)
        organisers = organisers_of(session, benchmark)
        chosen = chosen_for_external_ids(session, benchmark)
    return page.render(
        "organiser/organisers.html",
        organisers=organisers,
        see_external_ids=chosen,
        events=events,
        pager=pager,
    )


@router.post("/organisers/{action}")
@refused_on(show_organisers)
def appoint(slug: str, action: Literal["add", "remove"], page: CurrentPage) -> Response:
    user, name = page.user, page.typed("name")
    with page.database.write() as session:
        if action == "add":
            external_ids = {"true": True, "false": False}.get(page.typed("external_ids"))
            add_organiser(session, user, slug, name, external_ids)
        else:
            remove_organiser(session, user, slug, name)
    if action == "remove" and name_key(name) == name_key(user.name):
        return redirect(f"{ORGANISER_PAGES}?done=saved")
    return back_to(slug, "/organisers", "saved")
