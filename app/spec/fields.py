"""The benchmark file's [[fields]]: what entrants state about an entry, such as its cost.

An entry keeps each value as text, and a field reads it by the type that it has now. So no change
to the file touches what is stored.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from ..core.numerals import parse_number
from ..core.text import clean, column_key, folded, listed, quoted
from ..kinds.keys import Section, refuse_repeats

PREFIX = "fields."
"""Comes before a field's name in a form, an address and a CSV."""
MAX_FIELDS, MAX_CHOICES, MAX_TEXT_LENGTH = 20, 50, 100
SMALLEST_SIZE, LARGEST_SIZE = 1e-30, 1e30

FieldType = Literal["number", "text", "choice"]
Value = int | float | str

_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")


def _one_line(text: str) -> str:
    return " ".join(clean(text).split())


def _as_list(names: object) -> object:
    return [names] if isinstance(names, str) else names


Slug = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=64)]
_Choice = Annotated[str, Field(max_length=MAX_TEXT_LENGTH), AfterValidator(_one_line)]


class FieldSpec(Section):
    name: Slug
    renamed_from: Annotated[tuple[Slug, ...], BeforeValidator(_as_list)] = ()
    """Its earlier names, under which entries may still hold their values."""
    title: Annotated[str, Field(max_length=60), AfterValidator(_one_line)] = ""
    type: FieldType
    unit: Annotated[str, Field(max_length=20), AfterValidator(_one_line)] = ""
    required: bool = False
    """Of a public entry."""
    choices: Annotated[tuple[_Choice, ...], Field(max_length=MAX_CHOICES)] = ()

    def check(self) -> None:
        if self.type == "choice" and not (self.choices and all(self.choices)):
            raise ValueError('needs choices, none of them empty, as in ["open weights", "API"]')
        if self.choices and self.type != "choice":
            raise ValueError('choices are only for type = "choice". Remove them')
        if self.unit and self.type != "number":
            raise ValueError('unit is only for type = "number". Remove it')
        refuse_repeats("choice", self.choices)

    @property
    def key(self) -> str:
        return PREFIX + self.name

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.renamed_from

    @property
    def mention(self) -> str:
        """Name the field in a message, for those who fill in a form and those who send `key`."""
        return f"{quoted(self.label)} ({self.key})"

    def read(self, text: str) -> Value | None:
        """Return the value of a stored text. A choice that is no longer offered still stands."""
        if self.type == "number":
            return _number(text)
        return next((each for each in self.choices if folded(each) == folded(text)), text)

    def parse(self, text: str) -> Value:
        """Return the value of a text that was sent, or raise ValueError with what to send."""
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(f"must have at most {MAX_TEXT_LENGTH} characters")
        if (value := self.read(text)) is None:
            unit = f" of {self.unit}, without the unit" if self.unit else ""
            raise ValueError(
                f"must be a number{unit}, such as 1.5 or 2e6. "
                f"Unless it is 0, its size must be from {SMALLEST_SIZE:g} to {LARGEST_SIZE:g}"
            )
        if self.choices and value not in self.choices:
            raise ValueError(f"must be {listed(map(quoted, self.choices), 'or', MAX_CHOICES)}")
        return value


def _number(text: str) -> int | float | None:
    number = parse_number(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    if number is None or (number and not SMALLEST_SIZE <= abs(number) <= LARGEST_SIZE):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def check_names(fields: Sequence[FieldSpec]) -> None:
    """Refuse names that a spreadsheet's header could not tell apart, former ones included."""
    owners: dict[str, FieldSpec] = {}
    for field in fields:
        for name in field.names:
            if (owner := owners.setdefault(column_key(name), field)) is not field:
                raise ValueError(
                    f'the field "{name}" appears twice: "{owner.name}" has that name, or has it '
                    "in renamed_from (- and _ do not count)"
                )


def field_named(fields: Sequence[FieldSpec], name: str) -> FieldSpec | None:
    return next((field for field in fields if name in field.names), None)


def no_such_field(fields: Sequence[FieldSpec], name: str) -> str:
    known = listed((field.name for field in fields), most=MAX_FIELDS)
    advice = f"Its fields are {known}." if fields else "It has none."
    return f"This benchmark has no field {quoted(name)}. {advice}"


def values_of(fields: Sequence[FieldSpec], stored: Mapping[str, Value]) -> dict[str, Value]:
    """Return what an entry states for these fields, in their order."""
    values = {}
    for field in fields:
        text = next((str(stored[name]) for name in field.names if name in stored), None)
        if text is not None and (value := field.read(text)) is not None:
            values[field.name] = value
    return values
