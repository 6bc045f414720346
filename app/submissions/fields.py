"""The values that a team sends for the benchmark's fields, and form fields that are not known."""

import difflib
from collections.abc import Mapping, Sequence

from ..core.errors import InvalidFields, Problem
from ..core.text import quoted
from ..db.text import one_line, printable
from ..spec.fields import (
    MAX_FIELDS,
    PREFIX,
    FieldSpec,
    Value,
    field_named,
    no_such_field,
    values_of,
)
from .details import UploadOptions


def with_changes(
    fields: Sequence[FieldSpec], stored: Mapping[str, str], changes: Mapping[str, Value | None]
) -> dict[str, str]:
    """Return what to store after these changes. None or an empty text clears a value."""
    texts, before, faults = dict(stored), values_of(fields, stored), []
    for name, sent in changes.items():
        if (field := field_named(fields, name)) is None:
            faults.append(no_such_field(fields, name))
            continue
        try:
            text = "" if sent is None else one_line(str(sent))
            if text == str(before.get(field.name, "")):
                continue  # so a form keeps a stored value that no longer fits its field
            texts = {key: each for key, each in texts.items() if key not in field.names}
            texts |= {field.name: str(field.parse(text))} if text else {}
        except ValueError as error:
            faults.append(f"{field.mention}: {error}.")
    if faults:
        raise InvalidFields(faults[:MAX_FIELDS])
    return texts


def stated_in(fields: Sequence[FieldSpec], form: Mapping[str, str]) -> dict[str, str]:
    """Return what to store of a form's `fields.NAME`."""
    sent = {key.removeprefix(PREFIX): text for key, text in form.items() if _is_known(fields, key)}
    return with_changes(fields, {}, sent)


def unknown_in(fields: Sequence[FieldSpec], form: Mapping[str, str]) -> list[Problem]:
    """Warn of each of an upload's other form fields that is none of the benchmark's."""
    known = ["file", *UploadOptions.model_fields, *(field.key for field in fields)]

    def warning(key: str) -> Problem:
        name = key[:100].lower()
        nearest = [PREFIX + name] if PREFIX + name in known else []
        nearest = nearest or difflib.get_close_matches(name, known, n=1, cutoff=0.75)
        advice = f" Did you mean {quoted(nearest[0])}?" if nearest and nearest != [key] else ""
        message = f"The form field {quoted(key)} is not known here, so it was left out.{advice}"
        return Problem("unknown_field", None, None, printable(message))

    return [warning(key) for key in form if not _is_known(fields, key)]


def _is_known(fields: Sequence[FieldSpec], key: str) -> bool:
    return key.startswith(PREFIX) and field_named(fields, key.removeprefix(PREFIX)) is not None
