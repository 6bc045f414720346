"""An entry's form, which saves only what was changed in it: a teammate may have saved since."""

from collections.abc import Mapping

from pydantic import ValidationError

from ..accounts.secrets import digest
from ..db.tables import Submission
from ..errors import Conflict
from ..http.problems import invalid_fields
from ..submissions.details import EntryEdit
from ..text import quoted
from .wording import FIELD_LABELS

_TEXTS = ("name", "description", "model_url", "parameter_count")
_BOXES = ("public", "anonymous")
_BUTTONS = ("final", "withdrawn")

Values = dict[str, str]


class EntryForm:
    def __init__(self, submission: Submission, posted: Mapping[str, str]) -> None:
        count = submission.parameter_count
        self._stored: Values = {
            "name": submission.name,
            "description": submission.description,
            "model_url": submission.model_url or "",
            "parameter_count": "" if count is None else str(count),
            "public": str(submission.visibility != "private").lower(),
            "anonymous": str(submission.anonymous).lower(),
        }
        self._posted, self._typed = posted, _typed(posted)
        self._seen = dict(zip(self._stored, posted.get("seen", "").split(), strict=False))
        self.changes = {
            field: value
            for field, value in self._typed.items()
            if _mark(value) != self._seen.get(field)
        }

    @property
    def values(self) -> Values:
        """What is stored now, under what the sender changed."""
        return self._stored | self.changes

    @property
    def seen(self) -> str:
        """For the form's hidden field: a mark of each value as it was when the page was made."""
        return " ".join(map(_mark, self._stored.values()))

    def edit(self) -> EntryEdit:
        self._refuse_conflicts()
        values: dict[str, object] = {k: v for k, v in self._posted.items() if k in _BUTTONS}
        values |= self.changes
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
                raise _changed_meanwhile(field, f" to {quoted(now)}. Save again to replace it.")
        is_withdrawn = self._posted.get("withdrawn", "").lower() == "true"
        # Nobody ends up with more on show than the boxes before them said.
        for field, discreet in (("public", "false"), ("anonymous", "true")):
            is_overruled = self._typed.get(field) == discreet != self.values[field]
            if is_overruled and self.values["public"] == "true" and not is_withdrawn:
                raise _changed_meanwhile(field, ". Check that box, and save again.")


def _changed_meanwhile(field: str, ending: str) -> Conflict:
    return Conflict(
        "Nothing was saved: since you opened this page, someone changed "
        f"“{FIELD_LABELS[field]}”{ending}"
    )


def _typed(posted: Mapping[str, str]) -> Values:
    """A browser leaves an unticked box out, and sends a line break as two characters."""
    texts = {field: posted[field].replace("\r\n", "\n") for field in _TEXTS if field in posted}
    if "name" not in posted:
        return texts | {field: posted[field] for field in _BOXES if field in posted}
    return texts | {field: posted.get(field, "false") for field in _BOXES}


def _mark(value: str) -> str:
    return digest(value)[:12]
