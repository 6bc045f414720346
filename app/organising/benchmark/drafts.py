"""A new benchmark: from its labels, a file, a bundle or a preset."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from sqlalchemy.orm import Session

from ...access import benchmark_to_organise, require_host
from ...accounts.callers import Caller
from ...core.errors import InvalidBenchmark, InvalidFields, InvalidFiles, Problem, Refusal
from ...core.files import NamedFile
from ...core.settings import Limits, Settings
from ...core.text import clean, quoted
from ...db.engine import Database
from ...reading.whole_files import listing_of
from ...scorers.uploads import BenchmarkFiles, read_from_listing, with_versions
from ...spec.editing import with_value
from ...spec.file import (
    PRESETS,
    parse_spec,
    read_source,
    slug_for,
    starting_point,
    with_slug,
)
from ...vault.scorers import NewScorer
from ..bundles import manifest
from ..bundles.importing import fill_draft
from ..bundles.translating import Bundle, manifest_in
from ..changes import apply_change
from ..labels.uploads import LabelOptions, LoadedTask, plan_labels, unpacked_labels
from ..scorers.versions import examined, versions_of
from .drafting.draft import Draft, draft_benchmark
from .hosting import add_benchmark
from .references import import_references, read_references


class Naming(NamedTuple):
    """The title and the slug that were typed for a new benchmark. Either may be empty."""

    title: str
    slug: str


class Drafted(NamedTuple):
    slug: str
    tasks: list[LoadedTask]
    """Those whose labels were loaded."""
    notes: list[Problem]
    draft: Draft


class Added(NamedTuple):
    slug: str
    notes: list[Problem]
    trials: list[str]
    """The ids of the entries that a bundle's sample solutions became."""


def draft_from_labels(
    database: Database,
    settings: Settings,
    actor: Caller,
    naming: Naming,
    files: Sequence[NamedFile],
    answers: Mapping[str, str],
) -> Drafted:
    with database.read() as session:
        require_host(session, actor)
    labels = unpacked_labels(settings, files)
    draft = draft_benchmark(labels, clean(naming.title) or PurePath(files[0].name).stem, answers)
    try:
        parse_spec(draft.source)
    except InvalidBenchmark as refusal:
        advice = "Start from the blank benchmark instead, and then upload the labels."
        reasons = [each.message for each in refusal.problems] + [advice]
        raise InvalidFiles([Problem("incomplete", None, None, each) for each in reasons]) from None
    with database.write() as session:
        slug = _add_draft(session, actor, draft.source, naming)
    with suppress(InvalidFiles):  # the notes say why, and the draft is there to be mended
        planned = plan_labels(database, actor, slug, labels, LabelOptions())
        if not planned.plan.needs_confirmation:
            apply_change(planned.plan)
            notes = [*dict.fromkeys(draft.notes + planned.plan.warnings)]
            return Drafted(slug, planned.tasks, notes, draft)
    return Drafted(slug, [], draft.notes, draft)


def is_a_benchmark(files: Sequence[NamedFile], limits: Limits) -> bool:
    """Tell a benchmark file, alone or with its scorers, and a bundle from files of labels."""
    with suppress(Refusal):
        names = [PurePath(path.lower()).name for path in listing_of(files, limits)]
        own = (name.endswith(".toml") and name != "pyproject.toml" for name in names)
        return manifest.NAME in names or any(own)
    return False


def read_benchmark(
    given: Sequence[Path | NamedFile], limits: Limits | None
) -> BenchmarkFiles | Bundle:
    listing = listing_of(given, limits)
    return Bundle(listing, limits) if manifest_in(listing) else read_from_listing(listing, limits)


def add_uploaded(
    database: Database,
    settings: Settings,
    actor: Caller,
    naming: Naming,
    read: BenchmarkFiles | Bundle,
    *,
    as_draft: bool,
) -> Added:
    """Add a benchmark file with its scorers, or a bundle, which always becomes a draft."""
    files = read.files if isinstance(read, Bundle) else read
    parse_spec(files.source, "The benchmark that the bundle gives")
    scorers = examined(database, actor, files)
    source = with_versions(files.source, versions_of(scorers))
    if isinstance(read, Bundle):
        with database.write() as session:
            slug = _add_draft(session, actor, source, naming, scorers)
        trials = fill_draft(database, settings, actor, slug, read)
        return Added(slug, read.notes, trials)
    with database.write() as session:
        if as_draft:
            slug = _add_draft(session, actor, source, naming, scorers, keeps_slug=True)
        else:
            source = with_slug(source, naming.slug) if naming.slug else source
            slug = add_benchmark(session, actor, source, scorers).slug
    return Added(slug, [], [])


def draft_from_preset(session: Session, actor: Caller, naming: Naming, preset: str) -> str:
    """Add a draft of the preset, and return its slug. An unknown name means the blank one."""
    if preset not in PRESETS:
        return _add_draft(session, actor, starting_point(None, ""), naming)
    slug = _add_draft(session, actor, read_source(preset), naming)
    import_references(session, actor, slug, read_references(preset))
    return slug


def _slug_from(title: str, source: str) -> str:
    """Make a slug of the typed title, if any. It cannot change later, so none is made up."""
    shown = title or parse_spec(source).title
    if not (slug := slug_for(shown)) or not (shown.isascii() or re.search("[a-z]", slug)):
        advice = "Give one of a to z, digits, - and _."
        raise InvalidFields([f"slug: cannot be made from the title {quoted(shown)}. {advice}"])
    return slug if title else ""


def _add_draft(
    session: Session,
    actor: Caller,
    source: str,
    naming: Naming,
    scorers: Mapping[str, NewScorer] = {},
    *,
    keeps_slug: bool = False,
) -> str:
    title = clean(naming.title)
    if len(title) > 200:
        raise InvalidFields(["A title takes at most 200 characters."])
    slug = clean(naming.slug).lower() or ("" if keeps_slug else _slug_from(title, source))
    source = with_slug(source, slug) if slug else source
    source = with_value(source, ["title"], title) if title else source
    if parse_spec(source).description == parse_spec(starting_point(None, "")).description:
        source = with_value(source, ["description"], "")  # or the example would be published
    source = with_value(source, ["listing"], "draft")
    slug = parse_spec(source).slug
    with suppress(Refusal):
        if benchmark_to_organise(session, actor, slug).source == source:
            return slug  # a second click
    return add_benchmark(session, actor, source, scorers).slug
