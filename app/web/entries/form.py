"""An entry's form, which saves only what was changed in it: a teammate may have saved since."""

from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from ...accounts.secrets import digest
from ...core.errors import Conflict
from ...core.text import quoted
from ...db.tables import Submission
from ...http.problems import invalid_fields
from ...spec.fields import PREFIX, FieldSpec, values_of
from ...submissions.details import EntryEdit
from ..wording import FIELD_LABELS

_TEXTS = ("name", "description", "model_url", "parameter_count")
_BOXES = ("public", "anonymous")
_BUTTONS = ("final", "withdrawn")

Values = dict[str, str]


class EntryForm:
    def __init__(
        self, submission: Submission, fields: Sequence[FieldSpec], posted: Mapping[str, str]
    ) -> None:
        count, stated = submission.parameter_count, values_of(fields, submission.fields)
        self._labels = FIELD_LABELS | {field.key: field.label for field in fields}
        self._stored: Values = {
            "name": submission.name,
            "description": submission.description,
            "model_url": submission.model_url or "",
            "parameter_count": "" if count is None else str(count),
            "public": str(submission.visibility != "private").lower(),
            "anonymous": str(submission.anonymous).lower(),
            **{field.key: str(stated.get(field.name, "")) for field in fields},
        }
        self._posted, self._typed = posted, _typed(posted, [field.key for field in fields])
        marks = (each.partition(":") for each in posted.get("seen", "").split())
        self._seen = {field: mark for field, _, mark in marks if field in self._stored}
        self.changes = {
            field: value
            for field, value in self._typed.items()
            if _mark(value) != self._seen.get(field)
        }

    @property
    def values(self) -> Values:
        """Return the stored values with the sender's changes applied."""
        return self._stored | self.changes

    @property
    def seen(self) -> str:
        """Return the form's hidden field: a mark of each value as it was when the page was made."""
        return " ".join(f"{field}:{_mark(value)}" for field, value in self._stored.items())

    def edit(self) -> EntryEdit:
        self._refuse_conflicts()
        values: dict[str, object] = {k: v for k, v in self._posted.items() if k in _BUTTONS}
        values |= self.changes
        if stated := [key for key in values if key.startswith(PREFIX)]:
            values["fields"] = {key.removeprefix(PREFIX): values.pop(key) for key in stated}
        if values.get("parameter_count") == "":
            values["parameter_count"] = None
        try:
            return EntryEdit.model_validate(values)
        except ValidationError as error:
            raise invalid_fields(error.errors()) from None

    def _refuse_conflicts(self) -> None:
        moved = [field for field, mark in self._seen.items() if mark != _mark(self._stored[field])]
        for field in moved:
            now = self._stored[field]
            if self.changes.get(field, now) != now:
                raise _changed_meanwhile(
                    self._labels[field], f" to {quoted(now)}. Save again to replace it."
                )
        is_withdrawn = self._posted.get("withdrawn", "").lower() == "true"
        # Nobody ends up with more on show than the boxes before them said.
        for field, discreet in (("public", "false"), ("anonymous", "true")):
            is_overruled = self._typed.get(field) == discreet != self.values[field]
            if is_overruled and self.values["public"] == "true" and not is_withdrawn:
                raise _changed_meanwhile(self._labels[field], ". Check that box, and save again.")


def _changed_meanwhile(label: str, ending: str) -> Conflict:
    return Conflict(
        f"Nothing was saved: since you opened this page, someone changed “{label}”{ending}"
    )


def _typed(posted: Mapping[str, str], stated: Sequence[str]) -> Values:
    """Read the form. A browser omits an unticked box, and sends a line break as two characters."""
    texts = {
        field: posted[field].replace("\r\n", "\n")
        for field in (*_TEXTS, *stated)
        if field in posted
    }
    if "name" not in posted:
        return texts | {field: posted[field] for field in _BOXES if field in posted}
    return texts | {field: posted.get(field, "false") for field in _BOXES}


def _mark(value: str) -> str:
    return digest(value)[:12]
