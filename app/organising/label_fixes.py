"""New labels set against the ones that entries were scored on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Refusal
from ..scoring.rows import Labels, Positions
from ..scoring.spec import TaskSpec
from ..text import counted, listed

_EXAMPLE_IDS = 3


def aligned(task: TaskSpec, old: Labels, new: Labels) -> Labels:
    """The new labels on the old rows, which stored predictions follow. Absent ids are dropped."""
    at = _positions_in_old(task, old, new)
    old_questions, new_questions = old.rows.questions, new.rows.questions
    if old_questions is not None and new_questions is not None:
        moved = old_questions[at].astype(str) != new_questions.astype(str)
        if moved.any():
            raise Refusal(
                f"{task.name}: the answer {new.rows.ids[moved][0]} now belongs to another "
                "question. A fix may change labels or drop ids, but not regroup them."
            )
    dropped = np.ones(len(old.rows.ids), np.bool_)
    dropped[at] = False
    # A fix that forgets the usage column must not put the held-out rows on the live board.
    held_out = old.held_out if new.held_out is None else _placed(new.held_out, at, dropped)
    return Labels(
        rows=replace(old.rows, dropped=dropped if dropped.any() else None, split=new.rows.split),
        answers=_placed(new.answers, at, old.answers),
        slices={name: at[positions] for name, positions in new.slices.items()},
        held_out=held_out,
    )


@dataclass(frozen=True)
class Changes:
    labels: int = 0
    dropped: int = 0
    restored: int = 0
    moved: int = 0
    """Between the live and the held-out rows."""

    @classmethod
    def between(cls, old: Labels, new: Labels) -> "Changes":
        """Of two aligned sets."""
        before, after = old.rows.scored, new.rows.scored
        was_held, is_held = (
            each.held_out if each.held_out is not None else False for each in (old, new)
        )
        return cls(
            labels=int(np.count_nonzero((old.answers != new.answers) & after)),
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


def is_same(old: Labels, new: Labels) -> bool:
    def arrays(labels: Labels) -> list[Any]:
        rows = labels.rows
        facts = [rows.ids, rows.questions, rows.passages, rows.dropped, labels.held_out]
        return [*facts, labels.answers, *labels.slices.values()]

    if old.rows.split != new.rows.split or list(old.slices) != list(new.slices):
        return False
    return all(map(np.array_equal, arrays(old), arrays(new)))


def _positions_in_old(task: TaskSpec, old: Labels, new: Labels) -> Positions:
    if np.array_equal(old.rows.ids, new.rows.ids):
        return np.arange(len(old.rows.ids))
    if task.ids == "position" and len(new.rows.ids) != len(old.rows.ids):
        raise Refusal(
            f"{task.name} has {len(old.rows.ids):,} rows and no ids, so a fix must keep them all. "
            f"This file has {len(new.rows.ids):,}."
        )
    # As text: the ids left after a drop may all be integers where the old ones were not.
    position = {str(each): at for at, each in enumerate(old.rows.ids.tolist())}
    ids = list(map(str, new.rows.ids.tolist()))
    if added := [each for each in ids if each not in position]:
        raise Refusal(
            f"{task.name}: these labels add {len(added):,} ids ({', '.join(added[:_EXAMPLE_IDS])}) "
            "that the entries already scored did not answer. A fix may change labels or drop ids. "
            "For other rows, add a phase."
        )
    return np.array([position[each] for each in ids], np.intp)


def _placed(values: NDArray[Any], at: Positions, background: NDArray[Any]) -> NDArray[Any]:
    placed = background.copy()
    placed[at] = values
    return placed
