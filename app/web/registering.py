"""Registering for a benchmark."""

from fastapi import APIRouter, Response

from ..errors import Refusal
from ..submissions.registration import MAX_ANSWER_LENGTH, asks_for_address, register, terms_version
from .page import CurrentPage, Page, redirect

_ANSWER = "answer "  # or a question could take the name of another field

router = APIRouter()


@router.get("/benchmarks/{slug}/register")
def show_registration(slug: str, page: CurrentPage) -> Response:
    return _form(page, slug)


@router.post("/benchmarks/{slug}/register")
def send_registration(slug: str, page: CurrentPage) -> Response:
    user = page.user
    fields = {
        name.removeprefix(_ANSWER): value
        for name, value in page.fields.items()
        if name.startswith(_ANSWER) or name in ("accept_terms", "terms_version")
    }
    try:
        with page.database.write(changes_pages=False) as session:
            register(session, user, slug, fields)
    except Refusal as refusal:
        return _form(page, slug, refusal)
    return redirect(f"/benchmarks/{slug}/register?done=saved")


def _form(page: Page, slug: str, refusal: Refusal | None = None) -> Response:
    with page.database.read() as session:
        benchmark = page.benchmark(session, slug)
    return page.render(
        "register.html",
        refusal,
        benchmark=benchmark,
        phase=benchmark.phase(),
        terms_version=terms_version(benchmark.spec),
        prefix=_ANSWER,
        asks_for_address=asks_for_address,
        max_length=MAX_ANSWER_LENGTH,
    )
