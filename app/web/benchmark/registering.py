"""Registering for a benchmark."""

from fastapi import APIRouter, Response

from ...accounts.enrolments import team_for, teams_to_choose
from ...core.errors import Refusal
from ...db.tables import User
from ...submissions.rules.registration import (
    MAX_ANSWER_LENGTH,
    address_questions,
    asks_for_team,
    register,
    terms_version,
)
from ..page import CurrentPage, redirect

_ANSWER = "answer "  # or a question could take the name of another field

router = APIRouter()


@router.get("/benchmarks/{slug}/register")
def show_registration(slug: str, page: CurrentPage) -> Response:
    caller = page.caller
    with page.read_benchmark(slug) as (session, benchmark):
        team = caller and team_for(session, caller, benchmark.id)
        may_choose = caller and not asks_for_team(benchmark.spec)
        teams = teams_to_choose(session, page.user, benchmark.id) if may_choose else []
        address = caller and session.get_one(User, caller.user_id).email
    return page.render(
        "register.html",
        phase=benchmark.phase(),
        terms_version=terms_version(benchmark.spec),
        prefix=_ANSWER,
        team=team,
        teams=teams,
        address=address,
        address_questions=address_questions(benchmark.spec),
        max_length=MAX_ANSWER_LENGTH,
    )


@router.post("/benchmarks/{slug}/register")
def send_registration(slug: str, page: CurrentPage) -> Response:
    user = page.user
    fields = {
        name.removeprefix(_ANSWER): value
        for name, value in page.fields.items()
        if name.startswith(_ANSWER) or name in ("accept_terms", "terms_version", "team")
    }
    try:
        with page.database.write(changes_pages=False) as session:
            register(session, user, slug, fields)
    except Refusal as refusal:
        page.refusal = refusal
        return show_registration(slug, page)
    return redirect(f"/benchmarks/{slug}/register?done=saved")
