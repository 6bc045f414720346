"""An editor's changes, brought into the file as it is now: others may have saved meanwhile."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher, unified_diff
from functools import reduce
from tomllib import loads
from typing import Any, Literal, NamedTuple

from sqlalchemy.orm import Session

from ..access import benchmark_to_organise
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..db.engine import Database
from ..errors import ChangedMeanwhile, Conflict, InvalidBenchmark, InvalidFields
from ..kinds.registry import KINDS
from ..spec.benchmark import BenchmarkSpec
from ..spec.editing import with_section, with_value, without_section
from ..spec.file import parse_spec, require_editable_size
from ..text import listed, quoted
from .jobs import add_job
from .updates import BenchmarkUpdate

SectionList = Literal["phases", "tasks", "pages"]

_TRIES = 5
_MOST_LINES_MERGED = 5000


class Edit(NamedTuple):
    """Of the file's top level, or of one section. Keys may be dotted, and None removes one."""

    values: Mapping[str, Any]
    within: SectionList | None = None
    position: int | None = None
    """In the file that the editor saw. A new section has none."""
    is_removal: bool = False


class EditedMeanwhile(Conflict):
    def __init__(self, what: str, base: str, current: str) -> None:
        super().__init__(
            f"Someone else changed {what} since you opened this page, so nothing was saved."
        )
        lines = unified_diff(base.splitlines(), current.splitlines(), lineterm="", n=1)
        self.their_changes = [line for line in list(lines)[2:] if not line.startswith("@@")]


class Saved(NamedTuple):
    job_id: str | None
    """Of a change that waits for its confirmation."""
    change: BenchmarkUpdate


def save(
    database: Database, actor: Caller, slug: str, edited: Callable[[Session, Benchmark], str]
) -> Saved:
    """`edited` gives the new file from the current one."""
    for _ in range(_TRIES):
        with database.read() as session:
            benchmark = benchmark_to_organise(session, actor, slug)
            source = edited(session, benchmark)
        if len(source) > len(benchmark.source):
            require_editable_size(source)
        change = BenchmarkUpdate(database, actor, slug, source)
        if change.benchmark.source != benchmark.source:
            continue
        if change.needs_confirmation:
            return Saved(add_job(database, actor, change, is_confirmed=False), change)
        with suppress(ChangedMeanwhile):
            change.commit()
            return Saved(None, change)
    raise ChangedMeanwhile("Others are changing this benchmark just now. Try again.")


def value_of(section: object, key: str) -> Any:
    return reduce(lambda found, name: getattr(found, name, None), key.split("."), section)


def with_edits(
    base_source: str,
    base: BenchmarkSpec,
    current: Benchmark,
    edits: Sequence[Edit],
    *,
    overwrites: bool = False,
) -> str:
    """Refuses only where the editor and someone else gave one key different values.

    `overwrites` says that the editor has seen those, and that theirs shall stand.
    """
    source, clashes, removed, added = current.source, [], [], []
    if any(edit.within == "phases" for edit in edits) and "phases" not in loads(source):
        source = with_section(source, "phases", {"name": current.spec.phases[0].name})
    for edit in edits:
        old, (position, now) = _section(base, edit), _counterpart(base, current.spec, edit)
        if edit.is_removal:
            clashes += [] if now in (None, old) or overwrites else [_name(old)]
            removed += [] if now is None else [(str(edit.within), position)]
        elif now is None and old is None:
            added.append(edit)
        elif now is None:
            clashes.append(_name(old))
        else:
            clashes += [] if overwrites else _clashes(old, now, edit.values)
            path = () if edit.within is None else (edit.within, position)
            source = _with_values(source, path, edit.values)
    if clashes:
        raise EditedMeanwhile(listed(map(quoted, clashes)), base_source, current.source)
    for edit in added:
        within, key = str(edit.within), _naming_key(edit)
        source = with_section(source, within, {key: edit.values.get(key) or ""})
        source = _with_values(source, (within, len(loads(source)[within]) - 1), edit.values)
    for place in sorted(removed, reverse=True):
        source = without_section(source, *place)
    try:
        parse_spec(source)
    except InvalidBenchmark as refusal:  # the form has no lines to point at
        raise InvalidFields([each.message for each in refusal.problems]) from None
    return source


def merged_text(base: str, edited: str, current: str) -> str:
    """Refuses where both changed the same or neighbouring lines, and differently."""
    if current in (base, edited):
        return edited
    lines, clash = base.splitlines(keepends=True), EditedMeanwhile("these lines", base, current)
    if max(text.count("\n") for text in (base, edited, current)) > _MOST_LINES_MERGED:
        raise clash
    merged, done = [], -1
    for start, stop, new in sorted({*_hunks(lines, edited), *_hunks(lines, current)}):
        if start <= done:
            raise clash
        merged += [*lines[max(done, 0) : start], new]
        done = stop
    source = "".join([*merged, *lines[max(done, 0) :]])
    try:
        parse_spec(source)
    except InvalidBenchmark:
        raise clash from None
    return source


def _hunks(lines: list[str], text: str) -> Iterator[tuple[int, int, str]]:
    new = text.splitlines(keepends=True)
    for kind, start, stop, new_start, new_stop in SequenceMatcher(None, lines, new).get_opcodes():
        if kind != "equal":
            yield start, stop, "".join(new[new_start:new_stop])


def _with_values(source: str, path: Sequence[Any], values: Mapping[str, Any]) -> str:
    if kind := KINDS.get(values.get("kind", "")):
        foreign = loads(source)[path[0]][path[1]].keys() - kind.model_fields.keys()
        values = dict.fromkeys(foreign) | dict(values)
    for key, value in values.items():
        source = with_value(source, [*path, *key.split(".")], value)
    return source


def _section(spec: BenchmarkSpec, edit: Edit) -> Any:
    if edit.within is None:
        return spec
    return None if edit.position is None else getattr(spec, edit.within)[edit.position]


def _counterpart(base: BenchmarkSpec, current: BenchmarkSpec, edit: Edit) -> tuple[Any, Any]:
    """Its position and itself in the current file. A second click finds it under its new name."""
    if edit.within is None:
        return None, current
    old, earlier = _section(base, edit), set(map(_name, getattr(base, edit.within)))
    sections = {_name(each): (at, each) for at, each in enumerate(getattr(current, edit.within))}
    new_name = edit.values.get(_naming_key(edit))
    renamed = None if new_name in earlier else sections.get(new_name)
    return sections.get(old and _name(old)) or renamed or (None, None)


def _clashes(old: Any, now: Any, values: Mapping[str, Any]) -> list[str]:
    def plain(value: Any) -> Any:
        return None if value in ("", ()) else value

    return [
        key.rpartition(".")[2]
        for key, value in values.items()
        if plain(value_of(now, key)) not in (plain(value_of(old, key)), plain(value))
    ]


def _naming_key(edit: Edit) -> str:
    return "title" if edit.within == "pages" else "name"


def _name(section: Any) -> Any:
    return section.name if "name" in type(section).model_fields else section.title
