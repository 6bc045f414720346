"""An editor's changes, brought into the file as it is now: others may have saved meanwhile."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher, unified_diff
from functools import reduce
from tomllib import loads
from typing import Any, Literal, NamedTuple, get_args

from ...core.errors import Conflict, InvalidBenchmark, InvalidFields
from ...core.text import folded, listed, quoted
from ...kinds.registry import KINDS
from ...spec.benchmark import BenchmarkSpec
from ...spec.editing import with_section, with_value, without_section
from ...spec.file import parse_spec, stored_spec

SectionList = Literal["phases", "tasks", "pages", "fields"]

_MOST_LINES_MERGED = 5000
_POINTERS = {"tasks": ("ids_from", "trained_on"), "phases": ("labels_from",)}
"""The keys with which a section names another of its list."""


class Edit(NamedTuple):
    """An edit of the file's top level, or of one section.

    Keys may be dotted, and None removes one.
    """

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


def value_of(section: object, key: str) -> Any:
    return reduce(lambda found, name: getattr(found, name, None), key.split("."), section)


def with_edits(
    base_source: str, current_source: str, edits: Sequence[Edit], *, overwrites: bool = False
) -> str:
    """Apply the edits, and refuse only where someone else gave one of their keys another value.

    `overwrites` says that the editor has seen those, and that theirs shall stand.
    """
    base, current = stored_spec(base_source), stored_spec(current_source)
    source, clashes, removed, added = current_source, [], [], []
    renames: dict[tuple[str, str], str] = {}
    if any(edit.within == "phases" for edit in edits) and "phases" not in loads(source):
        source = with_section(source, "phases", {"name": current.phases[0].name})
    for edit in edits:
        old, (position, now) = _section(base, edit), _counterpart(base, current, edit)
        if edit.is_removal:
            clashes += [] if now in (None, old) or overwrites else [_name(old)]
            removed += [] if now is None else [(str(edit.within), position)]
        elif now is None and (old is None or overwrites):
            values = _flat(old.model_dump(exclude_unset=True)) if old else {}
            added.append(edit._replace(values=values | dict(edit.values)))
        elif now is None:
            clashes.append(_name(old))
        else:
            clashes += [] if overwrites else _clashes(old, now, edit.values)
            path = () if edit.within is None else (edit.within, position)
            source = _with_values(source, path, {**edit.values, **_rename_keys(edit, now)})
            if _rename_keys(edit, now):
                renames[str(edit.within), now.name] = edit.values["name"]
    if clashes:
        raise EditedMeanwhile(listed(map(quoted, clashes)), base_source, current_source)
    for edit in added:
        within, key = str(edit.within), _naming_key(edit.within)
        source = with_section(source, within, {key: edit.values.get(key) or ""})
        source = _with_values(source, (within, len(loads(source)[within]) - 1), edit.values)
    for place in sorted(removed, reverse=True):
        source = without_section(source, *place)
    for within, keys in _POINTERS.items() if renames else ():
        for at, section in enumerate(loads(source).get(within, ())):
            for key in (key for key in keys if (within, section.get(key)) in renames):
                source = with_value(source, [within, at, key], renames[within, section[key]])
    try:
        parse_spec(source)
    except InvalidBenchmark as refusal:  # the form has no lines to point at
        raise InvalidFields([each.message for each in refusal.problems]) from None
    return source


def merged_text(base: str, edited: str, current: str) -> str:
    """Join two edits of one file: line by line or, where they touch, key by key."""
    if current in (base, edited):
        return edited
    if source := _merged_lines(base, edited, current):
        return source
    for plain, other in ((current, edited), (edited, current)):
        with suppress(EditedMeanwhile, InvalidFields):
            edits = list(_edits_between(base, plain))
            if with_edits(base, base, edits) == plain:  # or its comments would be lost
                return with_edits(base, other, edits)
    raise EditedMeanwhile("these lines", base, current)


def _merged_lines(base: str, edited: str, current: str) -> str | None:
    if max(text.count("\n") for text in (base, edited, current)) > _MOST_LINES_MERGED:
        return None
    lines, merged, done = base.splitlines(keepends=True), [], -1
    for start, stop, new in sorted({*_hunks(lines, edited), *_hunks(lines, current)}):
        if start <= done:
            return None
        merged += [*lines[max(done, 0) : start], new]
        done = stop
    source = "".join([*merged, *lines[max(done, 0) :]])
    try:
        parse_spec(source)
    except InvalidBenchmark:
        return None
    return source


def _edits_between(base_source: str, source: str) -> Iterator[Edit]:
    def changes(old: Any, new: Any) -> dict[str, Any]:
        before, after = (
            _flat(each.model_dump(exclude_unset=True, exclude=set(lists))) if each else {}
            for each in (old, new)
        )
        return {key: after.get(key) for key in after | before if after.get(key) != before.get(key)}

    base, spec, lists = stored_spec(base_source), stored_spec(source), get_args(SectionList)
    yield Edit(changes(base, spec))
    for within in lists:
        unmatched = list(getattr(spec, within))
        for at, old in enumerate(getattr(base, within)):
            if (new := _counterpart(base, spec, Edit({}, within, at))[1]) not in unmatched:
                yield Edit({}, within, at, is_removal=True)
                continue
            unmatched.remove(new)
            if new != old:
                yield Edit(changes(old, new), within, at)
        yield from (Edit(changes(None, each), within) for each in unmatched)


def _flat(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return a section's keys with those of its rules among them, as an `Edit` has them."""
    rules = {f"rules.{key}": value for key, value in keys.get("rules", {}).items()}
    return {key: value for key, value in keys.items() if key != "rules"} | rules


def _rename_keys(edit: Edit, now: Any) -> dict[str, Any]:
    """Return the keys that keep a section the same one under the edit's new name."""
    if edit.within in (None, "pages") or edit.values.get("name") in (None, now.name):
        return {}
    if edit.within == "fields":
        return {"renamed_from": tuple(each for each in now.names if each != edit.values["name"])}
    keys: dict[str, Any] = {"renamed_from": now.name}
    if edit.within == "tasks" and now.renamed_from not in (None, edit.values["name"]):
        keys["file_names"] = now.aliases
    return keys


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
    """Return the edited section's position in the current file, and the section as it is there."""
    if edit.within is None:
        return None, current
    old, earlier = _section(base, edit), [_name(each) for each in getattr(base, edit.within)]
    sections = {_name(each): (at, each) for at, each in enumerate(getattr(current, edit.within))}
    if old and _name(old) in sections:
        return sections[_name(old)]
    newcomers = {name: each for name, each in sections.items() if name not in earlier}
    if (name := edit.values.get(_naming_key(edit.within))) in newcomers:  # as at a second click
        return newcomers[name]
    kept_before = sum(name in sections for name in earlier[: edit.position])
    for at, each in newcomers.values() if old else ():
        if edit.within == "pages":
            is_same = each.text == old.text or (at == kept_before and len(sections) >= len(earlier))
        elif edit.within == "fields":
            is_same = old.name in each.names
        else:
            is_same = folded(old.name) in (folded(each.name), folded(each.renamed_from or ""))
        if is_same:
            return at, each
    return None, None


def _clashes(old: Any, now: Any, values: Mapping[str, Any]) -> list[str]:
    def plain(value: Any) -> Any:
        return None if value in ("", ()) else value

    return [
        key.rpartition(".")[2]
        for key, value in values.items()
        if plain(value_of(now, key)) not in (plain(value_of(old, key)), plain(value))
    ]


def _naming_key(within: SectionList | None) -> str:
    return "title" if within == "pages" else "name"


def _name(section: Any) -> Any:
    return section.name if "name" in type(section).model_fields else section.title
