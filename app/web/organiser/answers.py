"""How an organiser's forms are answered."""

from urllib.parse import urlencode

from fastapi import Response

from ...organising.benchmark.saving import Saved
from ..page import ORGANISER_PAGES, Page, redirect

OWN_PAGES = ORGANISER_PAGES + "/{slug}"


def back_to(slug: str, path: str, *done: str) -> Response:
    """Redirect to an organiser's page. `done` says what was done, as base.html names it."""
    query = urlencode({"done": done}, doseq=True)
    return redirect(f"{ORGANISER_PAGES}/{slug}{path}" + (f"?{query}" if done else ""))


def after_saving(page: Page, saved: Saved, path: str, done: str = "saved") -> Response:
    slug = saved.change.benchmark.slug
    if saved.job_id:
        page.site.jobs.wake()
        return back_to(slug, f"/changes/{saved.job_id}")
    done = "unchanged" if saved.change.changes_nothing and done == "saved" else done
    return back_to(slug, path, done, *(each.code for each in saved.change.warnings))
