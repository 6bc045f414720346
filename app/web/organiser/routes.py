"""Every organiser's page. Those of one benchmark share one guard."""

from fastapi import APIRouter, Depends

from ...access import benchmark_to_organise
from ..page import CurrentPage
from . import (
    changes,
    content,
    dashboard,
    entries,
    labels,
    people,
    reports,
    scorers,
    settings,
    starting,
)


def _organisers_only(slug: str, page: CurrentPage) -> None:
    with page.database.read() as session:
        benchmark_to_organise(session, page.user, slug)


router = APIRouter()
router.include_router(starting.router)
for pages in (dashboard, settings, labels, scorers, changes, content, entries, people, reports):
    router.include_router(pages.router, dependencies=[Depends(_organisers_only)])
