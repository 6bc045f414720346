"""From a label file's columns to Labels, with the rules that hold between rows."""

import numpy as np

from ..scoring.rows import Answers, Ids, Labels, Mask, Positions, Rows
from ..scoring.spec import TaskSpec
from ..text import clean, listed, quoted
from .cells import cell_text, cell_texts
from .ids import natural_order, repeats, typed_ids
from .label_table import LabelTable

_FEWEST_ROWS_FOR_A_PATTERN = 10
_STRONG_PATTERN = 0.8


def assemble(table: LabelTable, task: TaskSpec) -> Labels | None:
    """Problems and warnings go to the table's findings."""
    if not table.lines:
        return None
    whole_file = table.findings[0]
    ids = _ids(table, task)
    questions, passages = _questions(table) if task.kind == "multi_answer" else (None, None)
    groups = _pairs(table, ids) if task.pairs else questions
    held_out = _held_out(table, groups, "pair" if task.pairs else "question")
    if table.problems:
        return None
    order = natural_order(ids)
    answers = np.concatenate(table.answers)[order]
    slices = _slices(table, task, order)
    if task.tags and not slices:
        message = f"No row has a tag under {listed(task.tags, 'or')}, so there are no slices."
        whole_file.warnings.add("no_tags", None, message)
    if not task.diagnostic and _follows_the_order(answers, task):
        message = (
            "The labels follow the order of the ids, so entrants could guess them. "
            "Shuffle the examples and number them afresh."
        )
        whole_file.warnings.add("labels_follow_ids", None, message)
    rows = Rows(
        ids[order],
        None if questions is None else questions[order],
        None if passages is None else passages[order],
    )
    return Labels(rows, answers, slices, None if held_out is None else held_out[order])


def _ids(table: LabelTable, task: TaskSpec) -> Ids:
    if not table.ids:
        # A benchmark that knows its sizes was written for downloads that number rows this way.
        if task.ids == "column" and not task.sizes:
            message = "No column is named index, idx or id, so the ids are row numbers from 0."
            table.findings[0].warnings.add("by_position", None, message)
        return np.arange(len(table.lines), dtype=np.int64)
    ids = typed_ids(table.ids)
    for row, cell in enumerate(table.ids if ids.dtype == object else ()):
        if not ids[row] or isinstance(cell, list | dict):
            table.refuse(row, "missing_ids", "This row has no id. Give it a number or a string.")
    for again, first in zip(*repeats(ids), strict=True):
        if ids[again] != "":
            message = (
                f"The id {quoted(ids[again])} is on line {table.lines[first]} and again on line "
                f"{table.lines[again]}. Give each row an id of its own."
            )
            table.refuse(again, "duplicate_id", message)
    return ids


def _questions(table: LabelTable) -> tuple[Ids, Ids | None]:
    questions = typed_ids(table.extras["question"])
    for row in np.flatnonzero(questions == "").tolist() if questions.dtype == object else ():
        message = "This answer has no question. Give it in a column named question_id."
        table.refuse(row, "missing_column", message)
    if not all(cell_texts(table.extras["passage"])):
        return questions, None
    passages = typed_ids(table.extras["passage"])
    both = list(zip(passages.tolist(), questions.tolist(), strict=True))
    if len(set(both)) > len(set(questions.tolist())):  # numbered afresh in each passage
        questions = np.array([f"{passage}/{question}" for passage, question in both], object)
    return questions, passages


def _pairs(table: LabelTable, ids: Ids) -> Ids | None:
    rule = "This task pairs the ids 2k and 2k+1"
    if ids.dtype == object:
        table.findings[0].problems.add("broken_pair", None, f"{rule}. Use integers for ids.")
        return None
    for row in np.flatnonzero(~np.isin(ids ^ 1, ids)).tolist():
        message = f"{rule}, and {ids[row]} has no partner. Add {ids[row] ^ 1} or remove this row."
        table.refuse(row, "broken_pair", message)
    return ids >> 1


def _held_out(table: LabelTable, groups: Ids | None, group_noun: str) -> Mask | None:
    usages = [text.strip().lower() for text in cell_texts(table.extras["usage"])]
    if not any(usages):
        return None
    for row, usage in enumerate(usages):
        if usage not in ("public", "private"):
            table.refuse(row, "bad_usage", f"The usage is {quoted(usage)}. Use public or private.")
    held_out = np.array([usage == "private" for usage in usages])
    if groups is not None:
        again, first = repeats(groups)
        differs = held_out[again] != held_out[first]
        for row, other in zip(again[differs], first[differs], strict=True):
            message = (
                f"The usage differs from that on line {table.lines[other]}, in the same "
                f"{group_noun}. Make the whole {group_noun} public or private."
            )
            table.refuse(row, "bad_usage", message)
    return held_out


def _slices(table: LabelTable, task: TaskSpec, order: Positions) -> dict[str, Positions]:
    slices: dict[str, Positions] = {}
    for category in task.tags:
        cells = table.extras[f"tag:{category}"]
        rows_of: dict[str, list[int]] = {}
        for place, row in enumerate(order.tolist()):
            cell = cells[row]
            tags = map(cell_text, cell) if isinstance(cell, list) else cell_text(cell).split(";")
            for tag in set(map(clean, tags)) - {""}:
                rows_of.setdefault(tag, []).append(place)
        if rows_of:
            slices[category] = np.unique(np.concatenate(list(rows_of.values()))).astype(np.intp)
        for tag in sorted(rows_of):
            slices[f"{category}/{tag}"] = np.array(rows_of[tag], np.intp)
    return slices


def _follows_the_order(answers: Answers, task: TaskSpec) -> bool:
    """Whether labels rise or fall with the ids, come in long runs, or repeat in a short cycle."""
    count = len(answers)
    if task.kind == "text" or count < _FEWEST_ROWS_FOR_A_PATTERN:
        return False
    _, ranks, sizes = np.unique(answers, return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        return False
    if task.kind == "regression":
        return bool(abs(np.corrcoef(ranks, np.arange(count))[0, 1]) > _STRONG_PATTERN)
    if np.count_nonzero(np.diff(ranks)) == len(sizes) - 1 and np.sort(sizes)[-2] > 1:
        return True
    chance = ((sizes / count) ** 2).sum()
    return any(
        (ranks[lag:] == ranks[:-lag]).mean() - chance > _STRONG_PATTERN * (1 - chance)
        for lag in range(1, min(count // 3, 12) + 1)
    )
