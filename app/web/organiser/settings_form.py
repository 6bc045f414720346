"""A benchmark file as a form's sections, and a sent form as edits of that file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from ...core.errors import InvalidFields, Refusal
from ...organising.benchmark.editing import Edit, SectionList
from ...spec.benchmark import BenchmarkSpec
from . import settings_fields
from .settings_fields import Field

_FIELDS_OF: dict[SectionList, Sequence[Field]] = {
    "phases": settings_fields.PHASE,
    "tasks": settings_fields.TASK,
    "pages": settings_fields.PAGE,
    "fields": settings_fields.ENTRY_FIELD,
}


@dataclass(frozen=True)
class Section:
    fields: Sequence[Field]
    keys: Any
    """Its part of the file. A new one has none."""
    within: SectionList | None = None
    position: int | None = None

    def name_of(self, key: str) -> str:
        position = "new" if self.position is None else self.position
        return f"{self.within}.{position}.{key}" if self.within else key

    @property
    def shown(self) -> dict[str, str]:
        inputs = (field.shown(self.name_of(field.key), self.keys) for field in self.fields)
        return {name: text for each in inputs for name, text in each.items()}

    def choices(self, key: str) -> list[str]:
        """Return the words that a key may be, with its present value and with none."""

        def words(annotation: Any) -> list[str]:
            own = [word for each in get_args(annotation) for word in words(each)]
            return [annotation] if isinstance(annotation, str) else own

        declared = type(self.keys).model_fields[key]
        present = self.shown[self.name_of(key)]
        none = [""] * (declared.default is None)
        return list(dict.fromkeys([*none, *words(declared.annotation), present]))

    def edit(self, typed: Mapping[str, str]) -> Edit | None:
        """Return only what differs from what the form showed, so that the rest stays as written."""
        if typed.get(self.name_of("remove")) == "true" and self.keys:
            return Edit({}, self.within, self.position, is_removal=True)
        values: dict[str, Any] = {}
        faults, shown = [], self.shown
        for field in self.fields:
            if (name := self.name_of(field.key)) not in typed:
                continue
            try:
                values |= field.changes(name, typed, shown)
            except Refusal as refusal:
                faults.append(f"{self._place}{field.label}: {refusal}")
        if faults:
            raise InvalidFields(faults)
        return Edit(values, self.within, self.position) if values else None

    @property
    def _place(self) -> str:
        noun = (self.within or "").removesuffix("s")
        return noun and (f'The {noun} "{self.keys.name}", ' if self.keys else f"The new {noun}, ")


def top_sections(spec: BenchmarkSpec) -> list[Section]:
    groups = settings_fields.GENERAL, settings_fields.RULES, settings_fields.REGISTRATION
    return [Section(fields, spec) for fields in groups]


def listed_sections(spec: BenchmarkSpec, within: SectionList) -> list[Section]:
    """Return the list's sections, with an empty one at the end."""

    def section(keys: Any, position: int | None) -> Section:
        fields = [x for x in _FIELDS_OF[within] if not x.needs_kind or hasattr(keys, x.key)]
        return Section(fields, keys, within, position)

    present = (section(each, at) for at, each in enumerate(getattr(spec, within)))
    return [*present, section(None, None)]


def edits_in(typed: Mapping[str, str], spec: BenchmarkSpec) -> list[Edit]:
    listed = (section for within in _FIELDS_OF for section in listed_sections(spec, within))
    edits = (section.edit(typed) for section in (*top_sections(spec), *listed))
    return [edit for edit in edits if edit]
