"""From a label file's columns to Labels, with the rules that hold between rows."""

from dataclasses import replace

import numpy as np

from ..core.cells import Cells, cell_text
from ..core.id_indexes import integer_ids
from ..core.rows import Ids, Labels, Mask, Positions, Rows
from ..core.text import clean, counted, listed, quoted
from ..kinds.classification.task import Classification
from ..kinds.column_names import is_unnamed
from ..kinds.sequence.parsing import Sentences
from ..reading.ids import counts_rows, repeats, rounding_hint, wrapped_ids
from .fit import dropped_class
from .ids import natural_order, typed_ids
from .patterns import follows_the_order
from .table import LabelTable, guess_id_column

MAX_SLICES = 500

_FEWEST_ROWS_FOR_A_PATTERN = 10
_FEWEST_ROWS_IN_A_SLICE = 10


def assemble(table: LabelTable, *, guess_ids: bool) -> Labels | None:
    """Return the table's labels, or None. Problems and warnings go to its findings."""
    task, warnings = table.expected.task, table.findings[0].warnings
    rows = arranged_rows(table, guess_ids=guess_ids)
    units = task.units(rows)
    usages = np.array([text.strip().lower() for text in table.column("usage").strings()], object)
    is_marked = table.expected.parser.unscored(table.labels)
    unscored = (usages == "ignored") | is_marked
    if units is not None and task.conventions.needs_whole_units:
        unscored = np.isin(units, units[unscored])
    held_out = _held_out(table, usages, units)
    answers = table.parse(~unscored)
    if unscored.all():
        table.refuse("no_labels", np.arange(1), "Every row is marked as not scored.")
    if rows.lengths is not None:
        message = "This sentence has no tags. One that is not scored needs them too: any will do."
        table.refuse("unknown_label", np.flatnonzero(rows.lengths == 0), message)
    minus_ones = np.flatnonzero(is_marked & (usages != "ignored") & ~table.labels.among("-"))
    if not table.problems and (dropped := dropped_class(task, answers, len(minus_ones))):
        table.refuse("unknown_label", minus_ones[:1], dropped)
    if table.problems:
        return None
    order = natural_order(rows.ids)
    is_counted = task.is_counted and len(answers) >= _FEWEST_ROWS_FOR_A_PATTERN
    follows_rows = is_counted and rows.row_numbers is not None and follows_the_order(task, answers)
    # An unscored row gets any valid label, which nothing ever reads.
    answers = answers.take((np.cumsum(~unscored) - 1).clip(min=0)[order])
    unscored = unscored[order]
    if is_counted and follows_the_order(task, answers.filter(~unscored)):
        message = (
            "The labels follow the order of the ids, so entrants could guess them. "
            "Shuffle the examples and number them afresh."
        )
        warnings.add("labels_follow_ids", None, message)
    elif follows_rows:
        message = (
            "The labels follow the order of the rows, whose numbers serve as ids too, so entrants "
            f"could guess them. Set id_column = {quoted(rows.id_name)}, or shuffle the rows."
        )
        warnings.add("labels_follow_ids", None, message)
    if unscored.any():
        message = (
            f"{counted(int(unscored.sum()), 'row')} of {len(unscored):,} will not be scored: the "
            "usage is ignored, or the label is - or -1. Entrants still answer every row."
        )
        warnings.add("unscored_rows", None, message)
    if not (slices := _slices(table, order)) and task.tags:
        message = f"No row has a tag under {listed(task.tags, 'or')}, so there are no slices."
        warnings.add("no_tags", None, message)
    _check_slices(table, {name: rows for name, rows in slices.items() if task.has_slice(name)})
    if table.problems:
        return None
    return Labels(
        replace(rows.take(order), is_reordered=bool((np.diff(order) < 0).any())),
        answers,
        slices,
        None if held_out is None else held_out[order],
        unscored if unscored.any() else None,
    )


def arranged_rows(table: LabelTable, *, guess_ids: bool) -> Rows:
    """Return the public facts of the rows, in the file's order."""
    task, warnings, lines = table.expected.task, table.findings[0].warnings, table.lines
    cells, name, numbers = table.ids, table.shards[0][1].id, np.arange(len(lines))
    is_guessed, is_own_layout = False, table.shards[0][0].is_own_layout
    may_guess = guess_ids and table.expected.has_ids and not task.id_column
    # pandas' reset_index() writes a counter under this name, beside the real ids.
    is_bare = cells is not None and name == "index" and cells[0] == "0" and counts_rows(cells)
    if may_guess and (cells is None or is_bare) and task.units(Rows(numbers)) is None:
        guess = guess_id_column(table, by_name_only=is_bare)
        is_guessed, name = guess is not None, name if guess is None else guess
    if is_guessed:
        cells = table.column(name)
        name = "original_index" if is_unnamed(str(name)) else clean(str(name))
    elif cells is None and table.expected.has_ids and not task.sizes and not is_own_layout:
        if may_guess:
            _refuse_nested_ids(table)
        # A benchmark that knows its sizes was written for downloads that number rows this way.
        message = "No column is named index, idx or id, so the ids are row numbers from 0."
        warnings.add("by_position", None, message)
    ids = numbers if cells is None else _checked_ids(table, cells)
    rows = _with_questions(table, ids) if task.conventions.group_names else Rows(ids)
    if isinstance(task, Classification) and task.pairs:
        _require_pairs(table, ids)
    id_name = None if name is None else str(name)
    parser = table.expected.parser
    return replace(
        rows,
        id_name=id_name,
        row_numbers=numbers if is_guessed else None,
        guessed_ids=table.sentence_ids,
        lengths=parser.lengths(table.labels) if isinstance(parser, Sentences) else None,
        input_names=table.input_names(name),
    )


def _refuse_nested_ids(table: LabelTable) -> None:
    """Refuse ids inside another column, which predictions could not tell from row numbers."""
    first, columns = table.shards[0]
    for name in (each for each in first.names if each != columns.answer):
        ids = wrapped_ids(table.column(name))
        if ids is None or counts_rows(ids):
            continue
        if np.array_equal(np.sort(integer_ids(ids)), np.arange(len(ids))):
            message = (
                f"The column {quoted(name)} seems to have the ids inside it, in another order "
                "than the rows. Give them a column of their own, named id."
            )
            table.findings[0].problems.add("ambiguous_column", None, message)


def _with_questions(table: LabelTable, ids: Ids) -> Rows:
    names = table.expected.task.conventions.group_names
    questions, passages = (
        typed_ids(table.column(*names[each])) for each in ("question", "passage")
    )
    message = "This answer has no question. Give it in a column named question_id."
    table.refuse("missing_column", np.flatnonzero(questions.astype(object) == ""), message)
    if (passages.astype(object) == "").any():
        return Rows(ids, questions)
    both = list(zip(passages.tolist(), questions.tolist(), strict=True))
    if len(set(both)) > len(set(questions.tolist())):  # numbered afresh in each passage
        questions = np.array([f"{passage}/{question}" for passage, question in both], object)
    return Rows(ids, questions, passages)


def _require_pairs(table: LabelTable, ids: Ids) -> None:
    rule = "This task pairs the ids 2k and 2k+1"

    def alone(row: int) -> str:
        return f"{rule}, and {ids[row]} has no partner. Add {ids[row] ^ 1} or remove this row."

    if ids.dtype == object:
        table.refuse("broken_pair", np.arange(1), f"{rule}. Use integers for ids.")
    else:
        table.refuse("broken_pair", np.flatnonzero(~np.isin(ids ^ 1, ids)), alone)


def _checked_ids(table: LabelTable, cells: Cells) -> Ids:
    ids, lines = typed_ids(cells), table.lines
    is_missing = (ids.astype(object) == "") | (
        False if cells.is_nested is None else cells.is_nested
    )
    message = "This row has no id. Give it a number or a string."
    table.refuse("missing_ids", np.flatnonzero(is_missing), message)
    again, first = repeats(ids)

    def repeated(row: int) -> str:
        earlier = lines[first[np.searchsorted(again, row)]]
        return (
            f"The id {quoted(ids[row])} is on line {earlier} and again on line {lines[row]}. "
            f"Give each row an id of its own.{rounding_hint(cells[row])}"
        )

    table.refuse("duplicate_id", again[~is_missing[again]], repeated)
    return ids


def _held_out(table: LabelTable, usages: Ids, units: Ids | None) -> Mask | None:
    is_ignored, held_out = usages == "ignored", usages == "private"
    if (is_ignored | (usages == "")).all():
        return None
    table.refuse(
        "bad_usage",
        np.flatnonzero(~(is_ignored | held_out | (usages == "public"))),
        lambda row: f"The usage is {quoted(usages[row])}. Use public, private or ignored.",
    )
    if units is not None:
        used, unit, lines = (
            np.flatnonzero(~is_ignored),
            table.expected.task.conventions.unit,
            table.lines,
        )
        again, first = (used[each] for each in repeats(units[used]))
        table.refuse(
            "bad_usage",
            again[held_out[again] != held_out[first]],
            lambda row: (
                f"The usage differs from that on line {lines[first[np.searchsorted(again, row)]]}, "
                f"in the same {unit}. Make the whole {unit} public or private."
            ),
        )
    return held_out if held_out.any() or not is_ignored.any() else None


def _check_slices(table: LabelTable, slices: dict[str, Positions]) -> None:
    task, findings = table.expected.task, table.findings[0]
    if not task.has_slice_intervals:
        return
    if len(slices) > MAX_SLICES:
        message = (
            f"The tags make {len(slices):,} slices, and the limit is {MAX_SLICES}. "
            "Use columns with fewer values."
        )
        findings.problems.add("too_large", None, message)
    elif small := [name for name, rows in slices.items() if len(rows) < _FEWEST_ROWS_IN_A_SLICE]:
        message = (
            f"A slice with under {_FEWEST_ROWS_IN_A_SLICE} rows all but gives their labels away "
            f"once its scores are shown: {listed(small, most=5)}. Merge such slices."
        )
        findings.warnings.add("small_slices", None, message)


def _slices(table: LabelTable, order: Positions) -> dict[str, Positions]:
    slices: dict[str, Positions] = {}
    for category in table.expected.task.tags:
        rows_of: dict[str, list[int]] = {}
        for place, cell in enumerate(table.column(category).take(order).values()):
            tags = map(cell_text, cell) if isinstance(cell, list) else cell_text(cell).split(";")
            for tag in set(map(clean, tags)) - {""}:
                rows_of.setdefault(tag, []).append(place)
        if rows_of:
            slices[category] = np.unique(np.concatenate(list(rows_of.values()))).astype(np.intp)
        for tag in sorted(rows_of):
            slices[f"{category}/{tag}"] = np.array(rows_of[tag], np.intp)
    return slices
