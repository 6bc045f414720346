"""New labels set against the ones that entries were scored on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import Refusal
from ...core.rows import Ids, Labels, Positions, Rows, differ, placed
from ...core.text import counted, listed
from ...kinds.contract import Task

_EXAMPLE_IDS = 3
_FEWEST_SHARED_ROWS = 20


def aligned(task: Task, old: Labels, new: Labels) -> Labels:
    """Put the new labels on the old rows, which stored predictions follow. Drop absent ids."""
    at = _positions_in_old(task, old, new)
    old_questions, new_questions = old.rows.questions, new.rows.questions
    if old_questions is not None and new_questions is not None:
        moved = old_questions[at].astype(str) != new_questions.astype(str)
        if moved.any():
            raise Refusal(
                f"{task.name}: the answer {new.rows.ids[moved][0]} now belongs to another "
                "question. A fix may change labels or drop ids, but not regroup them."
            )
    if old.rows.lengths is not None and new.rows.lengths is not None:
        _require_same_lengths(task, old.rows.lengths[at], new.rows)
    dropped = np.ones(len(old.rows.ids), np.bool_)
    dropped[at] = False
    rows = replace(old.rows, dropped=dropped if dropped.any() else None, split=new.rows.split)
    if _has_only_row_numbers(old.rows) and new.rows.row_numbers is not None and not dropped.any():
        rows = replace(rows, guessed_ids=new.rows.ids[np.argsort(at)], id_name=new.rows.id_name)
    # A fix that forgets the usage column must not put the held-out rows on the live board.
    held_out = old.held_out if new.held_out is None else _placed(new.held_out, at, dropped)
    return Labels(
        rows=rows,
        answers=placed(new.answers, at, old.answers),
        slices={name: at[positions] for name, positions in new.slices.items()},
        held_out=held_out,
        unscored=None if new.unscored is None else _placed(new.unscored, at, dropped),
    )


def aligned_again(task: Task, old: Labels, new: Labels) -> Labels:
    """Align labels that were stored once, and so know their dropped rows already."""
    parts = ("ids", "questions", "lengths")
    if not all(np.array_equal(getattr(old.rows, each), getattr(new.rows, each)) for each in parts):
        if new.rows.dropped is None:
            return aligned(task, old, new)
        raise Refusal(f"{task.name}: these labels are for other rows than the entries answered.")
    rows = replace(old.rows, dropped=new.rows.dropped, split=new.rows.split)
    return replace(
        new,
        rows=rows if new.rows.guessed_ids is None else new.rows,
        held_out=old.held_out if new.held_out is None else new.held_out,
    )


def are_much_the_same(task: Task, first: Labels, second: Labels) -> bool:
    """Tell whether two sets agree on the ids that they share, far more than chance would."""
    if not task.has_rows:
        return bool(first.answers.equals(second.answers))
    ids, other_ids = first.rows.ids.astype(str), second.rows.ids.astype(str)
    _, here, there = np.intersect1d(ids, other_ids, assume_unique=True, return_indices=True)
    if len(here) < _FEWEST_SHARED_ROWS or first.answers.type != second.answers.type:
        return False
    theirs, shuffled = second.answers.take(there), np.random.default_rng(0).permutation(here)
    unlike = np.count_nonzero(differ(first.answers.take(here), theirs))
    return bool(5 * unlike < np.count_nonzero(differ(first.answers.take(shuffled), theirs)))


@dataclass(frozen=True)
class Changes:
    labels: int = 0
    dropped: int = 0
    restored: int = 0
    moved: int = 0
    """Between the live and the held-out rows."""

    @classmethod
    def between(cls, old: Labels, new: Labels) -> "Changes":
        """Count the changes between two aligned sets of labels."""
        before, after = old.rows.required, new.rows.required
        was_held, is_held = (
            each.held_out if each.held_out is not None else False for each in (old, new)
        )
        is_changed = differ(old.answers, new.answers) & new.scored
        is_changed |= (old.scored != new.scored) & before & after
        return cls(
            labels=int(np.count_nonzero(is_changed)),
            dropped=int(np.count_nonzero(before & ~after)),
            restored=int(np.count_nonzero(after & ~before)),
            moved=int(np.count_nonzero((was_held ^ is_held) & before & after)),
        )

    def __str__(self) -> str:
        rows = {
            "be dropped": self.dropped,
            "come back": self.restored,
            "move between live and held out": self.moved,
        }
        others = (f"{counted(count, 'row')} would {verb}" for verb, count in rows.items() if count)
        return listed([f"{counted(self.labels, 'label')} would change", *others])


def _require_same_lengths(task: Task, before: Positions, new: Rows) -> None:
    assert new.lengths is not None
    for row in np.flatnonzero(before != new.lengths)[:1]:
        which = row + 1 if new.id_name is None else f"with the id {new.ids[row]}"
        raise Refusal(
            f"{task.name}: sentence {which} has {counted(new.lengths[row], 'token')}, and the "
            f"entries tagged {before[row]:,}. A fix may change tags, but must keep every "
            "sentence and its number of tokens."
        )


def _positions_in_old(task: Task, old: Labels, new: Labels) -> Positions:
    old_ids, new_ids, count = *_comparable_ids(old.rows, new.rows), len(old.rows.ids)
    if np.array_equal(old_ids, new_ids):
        return np.arange(count)
    is_sparse = new.rows.split in task.download.sparse_ids and len(new_ids) == count
    if is_sparse and (_counts_from_zero(old_ids) or _counts_from_zero(new_ids)):
        return np.arange(count)
    if task.ids == "position" and len(new_ids) != count:
        raise Refusal(
            f"{task.name} has {count:,} rows and no ids, so a fix must keep them all. "
            f"This file has {len(new_ids):,}."
        )
    # As text: the ids left after a drop may all be integers where the old ones were not.
    position = {str(each): at for at, each in enumerate(old_ids.tolist())}
    ids = list(map(str, new_ids.tolist()))
    if added := [each for each in ids if each not in position]:
        raise Refusal(
            f"{task.name}: these labels add {len(added):,} ids ({', '.join(added[:_EXAMPLE_IDS])}) "
            "that the entries already scored did not answer. A fix may change labels or drop ids. "
            "For other rows, add a phase."
        )
    at = np.array([position[each] for each in ids], np.intp)
    is_by_number = new_ids is new.rows.row_numbers or old_ids is old.rows.row_numbers
    if is_by_number and len(at) < count and differ(old.answers.take(at), new.answers).any():
        raise Refusal(
            f"{task.name} is matched by row number here, so leaving a row out would shift the "
            "rest. Keep the row, with the usage ignored."
        )
    return at


def _comparable_ids(old: Rows, new: Rows) -> tuple[Ids, Ids]:
    """Return the files' own ids where both have them, and otherwise their row numbers."""
    if new.row_numbers is not None and _has_only_row_numbers(old):
        return old.ids, new.row_numbers
    if new.id_name is None:
        return old.ids if old.row_numbers is None else old.row_numbers, new.ids
    if old.guessed_ids is not None and (new.id_name == old.id_name or new.row_numbers is not None):
        return old.guessed_ids, new.ids
    return old.ids, new.ids


def _has_only_row_numbers(rows: Rows) -> bool:
    return rows.id_name is None and _counts_from_zero(rows.ids)


def _counts_from_zero(ids: Ids) -> bool:
    return np.array_equal(ids, np.arange(len(ids)))


def _placed(values: NDArray[Any], at: Positions, background: NDArray[Any]) -> NDArray[Any]:
    whole = background.copy()
    whole[at] = values
    return whole
