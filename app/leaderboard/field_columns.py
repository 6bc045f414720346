"""What a board's entries state for one field, as an array by which to sort, filter and plot."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import func, null, select
from sqlalchemy.orm import Session

from ..core.errors import NotFound, Refusal
from ..core.rows import Mask
from ..core.settings import MIB
from ..db.batches import in_batches
from ..db.page_versions import version_of
from ..db.recent import Recent
from ..db.tables import Submission
from ..spec.fields import PREFIX, FieldSpec, Value, field_named, no_such_field
from .ranked_entries import RankedEntries
from .rankings import Ranking
from .ranks import Floats
from .visibility import LISTED

_ROWS_IN_MEMORY = 10_000
_KEPT_BYTES, _BYTES_OF_A_COLUMN = 16 * MIB, 2000


class _ParameterCount(FieldSpec):
    """The parameter count, which every benchmark has and the board treats as one more field."""

    @property
    def key(self) -> str:
        return self.name


PARAMETER_COUNT = _ParameterCount(name="parameter_count", title="Parameters", type="number")


class FieldColumn(NamedTuple):
    """One field's values for a board's entries.

    Only public entries have a value here, or a private final's place would give its own away.
    """

    keys: Floats
    """A number, or a text's place in the alphabet. NaN where there is no value."""
    choices: dict[Value, float]
    """The key of each choice that an entry has made."""

    def has(self, choice: Value) -> Mask:
        return np.asarray(self.keys == self.choices.get(choice, np.nan))


_kept: Recent[FieldColumn] = Recent(_KEPT_BYTES, lambda each: _BYTES_OF_A_COLUMN + each.keys.nbytes)


def field_by_key(fields: Sequence[FieldSpec], key: str) -> FieldSpec:
    """Return the field that an address names as `fields.NAME`."""
    if field := field_named(fields, key.removeprefix(PREFIX)):
        return field
    raise NotFound(no_such_field(fields, key.removeprefix(PREFIX)))


def choice_asked(field: FieldSpec, text: str) -> Value:
    """Return the choice that a filter names."""
    if field.type != "choice":
        raise Refusal(f"Only a choice filters the board, and {field.mention} is none.")
    try:
        return field.parse(text)
    except ValueError as error:
        raise Refusal(f"{field.mention}: {error}.") from None


def load_column(
    session: Session, ranking: Ranking, entries: RankedEntries, field: FieldSpec
) -> FieldColumn:
    """Return the column in the order of these entries. It is kept until the benchmark changes."""
    key, version = (ranking.key, field.key), version_of(session, ranking.benchmark.id)
    if kept := _kept.find(key, version):
        return kept
    stored: Any = Submission.parameter_count
    if field is not PARAMETER_COUNT:
        # SQLite's coalesce needs two arguments.
        stored = func.coalesce(*(Submission.fields[n].as_string() for n in field.names), null())
    query = select(Submission.id, stored).where(
        Submission.phase_id == ranking.phase.id, LISTED, stored.is_not(None)
    )
    ids, texts = [], []
    for rows in in_batches(session, query, _ROWS_IN_MEMORY):
        ids += [row[0] for row in rows]
        texts += [str(row[1]) for row in rows]
    values = {text: field.read(text) for text in set(texts)}
    places: dict[Any, float] = {}
    if field.type != "number":
        in_order = sorted(set(map(str, values.values())), key=lambda text: (text.casefold(), text))
        places = {text: at for at, text in enumerate(in_order)}
    keys = np.array([*(places.get(values[text], values[text]) for text in texts), None], np.float64)
    at = pc.index_in(entries.ids, pa.array(ids, pa.string())).fill_null(len(ids)).to_numpy()
    choices: dict[Value, float] = {each: places[each] for each in field.choices if each in places}
    return _kept.keep(key, FieldColumn(keys[at], choices), version)
