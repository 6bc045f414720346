"""Editing the benchmark's file: in a form, as text, or one page at a time."""

import re
from typing import Any, get_args

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark
from ...core.errors import Refusal
from ...kinds.registry import KINDS
from ...organising.benchmark.editing import EditedMeanwhile, SectionList, merged_text, with_edits
from ...organising.benchmark.saving import Saved, save
from ...organising.benchmark.versions import source_at
from ...organising.dates import zone_names
from ...spec.file import parse_spec, require_editable_size, stored_spec, version_of
from ..page import CurrentPage, Page, refused_on
from .answers import OWN_PAGES, after_saving
from .settings_fields import ZONE
from .settings_form import edits_in, listed_sections, top_sections

router = APIRouter(prefix=OWN_PAGES)


def _render(page: Page, slug: str, template: str, **context: Any) -> Response:
    """Render a settings form. One shown again stays based on the file that it was opened with."""
    with page.read_as_organiser(slug) as (session, benchmark):
        try:
            source = source_at(session, benchmark, page.typed("version"))
        except Refusal:
            source = benchmark.source
    spec, refusal = stored_spec(source), page.refusal
    return page.render(
        f"organiser/{template}",
        source=source,
        version=version_of(source),
        latest_version=version_of(benchmark.source),
        their_changes=refusal.their_changes if isinstance(refusal, EditedMeanwhile) else [],
        top=top_sections(spec),
        sections={within: listed_sections(spec, within) for within in get_args(SectionList)},
        zone_ending=ZONE,
        **context,
    )


@router.get("/settings")
def show_settings(slug: str, page: CurrentPage) -> Response:
    return _render(page, slug, "settings.html", kinds=KINDS, zones=zone_names().values())


@router.post("/settings")
@refused_on(show_settings)
def save_settings(slug: str, page: CurrentPage) -> Response:
    return after_saving(page, _save_form(page, slug), "/settings")


@router.get("/pages")
def show_pages(slug: str, page: CurrentPage) -> Response:
    return _render(page, slug, "pages.html")


@router.post("/pages")
@refused_on(show_pages)
def save_page(slug: str, page: CurrentPage) -> Response:
    if page.typed("action") == "preview":
        return show_pages(slug, page)
    return after_saving(page, _save_form(page, slug), "/pages")


@router.get("/source")
def show_source(slug: str, page: CurrentPage) -> Response:
    return _render(page, slug, "source.html")


@router.post("/source")
@refused_on(show_source)
def save_source(slug: str, page: CurrentPage) -> Response:
    typed = re.sub(r"\r\n?", "\n", page.typed("source"))
    require_editable_size(typed)
    if parse_spec(typed).slug != slug:
        raise Refusal(f'The slug is in every link, so it stays "{slug}". Change the title instead.')

    def edited(session: Session, current: Benchmark) -> str:
        if _overwrites(page, current):
            return typed
        base = source_at(session, current, page.typed("version"))
        return merged_text(base, typed, current.source)

    return after_saving(page, save(page.database, page.user, slug, edited), "/source")


def _save_form(page: Page, slug: str) -> Saved:
    def edited(session: Session, current: Benchmark) -> str:
        base_source = source_at(session, current, page.typed("version"))
        edits = edits_in(page.fields, stored_spec(base_source))
        return with_edits(base_source, current.source, edits, overwrites=_overwrites(page, current))

    return save(page.database, page.user, slug, edited)


def _overwrites(page: Page, current: Benchmark) -> bool:
    """Tell whether "overwrite" is ticked for this version. It lapses if someone saves another."""
    return page.typed("overwrite") == version_of(current.source)
