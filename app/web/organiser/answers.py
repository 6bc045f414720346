"""How an organiser's forms are answered."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from fastapi import Response

from ...core.errors import Refusal
from ...organising.benchmark.saving import Saved
from ..page import ORGANISER_PAGES, Page, redirect

OWN_PAGES = ORGANISER_PAGES + "/{slug}"

Show = Callable[[Page, str, Refusal], Response]
Route = Callable[..., Response]


def refused_on(show: Show) -> Callable[[Route], Route]:
    """A refusal is shown on the page that has the form, with what was typed."""

    def decorate(route: Route) -> Route:
        @wraps(route)
        def answer(**arguments: Any) -> Response:
            try:
                return route(**arguments)
            except Refusal as refusal:
                return show(arguments["page"], arguments["slug"], refusal)

        return answer

    return decorate


def back_to(slug: str, path: str, *done: str) -> Response:
    """`done` says what was done, as base.html names it."""
    query = urlencode({"done": done}, doseq=True)
    return redirect(f"{ORGANISER_PAGES}/{slug}{path}" + (f"?{query}" if done else ""))


def after_saving(page: Page, saved: Saved, path: str, done: str = "saved") -> Response:
    slug = saved.change.benchmark.slug
    if saved.job_id:
        page.site.jobs.wake()
        return back_to(slug, f"/changes/{saved.job_id}")
    done = "unchanged" if saved.change.changes_nothing and done == "saved" else done
    return back_to(slug, path, done, *(each.code for each in saved.change.warnings))
