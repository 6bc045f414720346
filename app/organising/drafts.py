"""A new benchmark from a page: from its labels, a file or a preset. It starts as a draft."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from sqlalchemy.orm import Session

from ..access import benchmark_to_organise, require_host
from ..accounts.callers import Caller
from ..db.engine import Database
from ..errors import InvalidBenchmark, InvalidFields, InvalidFiles, Problem, Refusal
from ..reading.drafting import draft_benchmark
from ..reading.files import NamedFile
from ..settings import Settings
from ..spec.editing import with_value
from ..spec.file import (
    PRESETS,
    decode_source,
    parse_spec,
    read_source,
    require_editable_size,
    slug_for,
    starting_point,
    with_slug,
)
from ..text import clean
from .benchmarks import add_benchmark
from .label_uploads import LabelOptions, LoadedTask, plan_labels, unpacked_labels
from .references import import_references, read_references


class Naming(NamedTuple):
    """Either may be empty."""

    title: str
    slug: str


class Drafted(NamedTuple):
    slug: str
    tasks: list[LoadedTask]
    """Those whose labels were loaded."""
    notes: list[Problem]


def draft_from_labels(
    database: Database,
    settings: Settings,
    actor: Caller,
    naming: Naming,
    files: Sequence[NamedFile],
) -> Drafted:
    with database.read() as session:
        require_host(session, actor)
    labels = unpacked_labels(settings, files)
    draft = draft_benchmark(labels, clean(naming.title) or PurePath(files[0].name).stem)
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
            planned.plan.commit()
            return Drafted(slug, planned.tasks, [*dict.fromkeys(draft.notes + planned.warnings)])
    return Drafted(slug, [], draft.notes)


def draft_from_file(session: Session, actor: Caller, naming: Naming, file: NamedFile) -> str:
    return _add_draft(session, actor, uploaded_source(file), naming, keeps_slug=True)


def draft_from_preset(session: Session, actor: Caller, naming: Naming, preset: str) -> str:
    """Any other name means the blank benchmark."""
    if preset not in PRESETS:
        return _add_draft(session, actor, starting_point(None, ""), naming)
    slug = _add_draft(session, actor, read_source(preset), naming)
    import_references(session, actor, slug, read_references(preset))
    return slug


def uploaded_source(file: NamedFile) -> str:
    require_editable_size(file.content)
    source = decode_source(file.content, file.name)
    parse_spec(source, file.name or "The benchmark file")
    return source


def _add_draft(
    session: Session, actor: Caller, source: str, naming: Naming, *, keeps_slug: bool = False
) -> str:
    title = clean(naming.title)
    if len(title) > 200:
        raise InvalidFields(["A title takes at most 200 characters."])
    slug = clean(naming.slug).lower() or ("" if keeps_slug else slug_for(title))
    source = with_slug(source, slug) if slug else source
    source = with_value(source, ["title"], title) if title else source
    if parse_spec(source).description == parse_spec(starting_point(None, "")).description:
        source = with_value(source, ["description"], "")  # or the example would be published
    if "listing" not in tomllib.loads(source):
        source = with_value(source, ["listing"], "draft")
    slug = parse_spec(source).slug
    with suppress(Refusal):
        if benchmark_to_organise(session, actor, slug).source == source:
            return slug  # a second click
    return add_benchmark(session, actor, source).slug
