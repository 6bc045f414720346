"""A benchmark file as a form's sections, and a sent form as edits of that file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import InvalidFields, Refusal
from ...organising.editing import Edit, SectionList
from ...spec.benchmark import BenchmarkSpec
from . import settings_fields
from .settings_fields import Field

_FIELDS_OF: dict[SectionList, Sequence[Field]] = {
    "phases": settings_fields.PHASE,
    "tasks": settings_fields.TASK,
    "pages": settings_fields.PAGE,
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

    def edit(self, typed: Mapping[str, str]) -> Edit | None:
        """Only what differs from what the form showed, so that the rest stays as it is written."""
        if typed.get(self.name_of("remove")) == "true" and self.keys:
            return Edit({}, self.within, self.position, is_removal=True)
        values, faults, shown = {}, [], self.shown
        for field in self.fields:
            if (name := self.name_of(field.key)) not in typed:
                continue
            try:
                if (value := field.read(name, typed)) != field.read(name, shown):
                    values[field.key] = value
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
    """With an empty one at the end."""
    fields = _FIELDS_OF[within]
    present = (Section(fields, each, within, at) for at, each in enumerate(getattr(spec, within)))
    return [*present, Section(fields, None, within)]


def edits_in(typed: Mapping[str, str], spec: BenchmarkSpec) -> list[Edit]:
    listed = (section for within in _FIELDS_OF for section in listed_sections(spec, within))
    edits = (section.edit(typed) for section in (*top_sections(spec), *listed))
    return [edit for edit in edits if edit]
