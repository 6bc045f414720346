"""Whether labels can be scored under their task's keys.

Nothing here quotes a label, since an edit of a hosted benchmark shows these words too.
"""

from functools import singledispatch

import numpy as np
import pyarrow.compute as pc

from ..core.rows import Answers, Labels, as_numpy
from ..core.text import counted, quoted
from ..kinds.classes.task import TaskWithClasses
from ..kinds.contract import Task
from ..kinds.generation.limits import SPARE_CHARACTERS
from ..kinds.generation.metrics import ERROR_RATES, ROUGES
from ..kinds.generation.task import Generation
from ..kinds.lists import lengths_of
from ..kinds.ranking.task import Ranking
from ..kinds.regression.task import Regression
from ..kinds.sequence.task import Sequence
from ..kinds.spans.task import Spans
from ..kinds.text.task import Text
from .text_defaults import (
    FEW_ROWS_SHARE,
    answer_marker,
    are_worked_sums,
    needed_normalise,
    needed_tokenizer,
    unspaced_rows,
)


def validate_labels(task: Task, labels: Labels) -> str | None:
    """Say why these labels cannot be scored under the task's keys, if they cannot."""
    is_left_out = labels.scored & bool(task.average_over)
    for name in task.averaged_slices(labels.slices):
        is_left_out[labels.slices[name]] = False
    if count := np.count_nonzero(is_left_out):
        return (
            f"average_over leaves out {counted(int(count), 'row')} without a tag under "
            f"{task.average_over}. Put that column in tags, and load labels that fill it"
        )
    return _fault(task, labels.answers.filter(labels.scored))


def dropped_class(task: Task, labels: Answers, minus_ones: int) -> str | None:
    """Say so if the rows left out for their -1 seem to be a class that no other row has."""
    if not minus_ones or not isinstance(task, TaskWithClasses):
        return None
    absent = np.setdiff1d(np.arange(len(task.classes)), as_numpy(labels))
    are_few = minus_ones <= FEW_ROWS_SHARE * len(labels) and len(task.classes) - len(absent) > 1
    if are_few or not len(absent):
        return None
    name = quoted(task.classes[absent[0]])
    return (
        f"-1 marks a row that is not scored, but no row has the class {name}. If -1 is a class, "
        f'list it in classes, or set spellings = {{ {name} = ["-1"] }}. If not, write - for it.'
    )


@singledispatch
def _fault(task: Task, labels: Answers) -> str | None:
    return None


@_fault.register
def _outside_the_range(task: Regression, labels: Answers) -> str | None:
    values, (low, high) = as_numpy(labels), task.range
    if outside := int(np.count_nonzero(values != values.clip(low, high))):
        return f"the range {low:g} to {high:g} leaves out {counted(outside, 'label')}"
    return None


@_fault.register
def _nothing_relevant(task: Ranking, labels: Answers) -> str | None:
    lowest = task.relevant_from
    if lowest > 1 and (as_numpy(labels.flatten().field("grade")) < lowest).all():
        return f"no document has a grade of {lowest} or more. Lower relevant_from"
    return None


@_fault.register
def _no_entity(task: Sequence, labels: Answers) -> str | None:
    needy = [name for name in task.metrics if name.startswith("entity_")]
    if needy and not len(task.entities_in(labels, strict=task.strict).starts):
        return f"{needy[0]} would always be 0, since the labels hold no entity that counts"
    return None


@_fault.register
def _no_span(task: Spans, labels: Answers) -> str | None:
    if (needy := task.exact_metrics) and not len(task.scored_spans(labels).layers):
        return f"{needy[0]} would always be 0, since the labels hold no span that counts"
    return None


@_fault.register
def _spoiled_answers(task: Text, labels: Answers) -> str | None:
    if not task.unanswerable and (without := np.count_nonzero(lengths_of(labels) == 0)):
        return f"unanswerable = false leaves out {counted(int(without), 'label')}"
    rows = task.accepted_in(labels)
    if task.answer_after is None:
        marker = answer_marker(rows)
        if marker or (task.normalise == "number" and are_worked_sums(rows)):
            key = f"what precedes them: answer_after = '{marker or '####'}'"
            key = 'extract = "boxed"' if marker == r"\boxed" else key
            return (
                "the labels are worked solutions, and would be compared whole. Keep only the "
                f"final answers, or set {key}"
            )
    if "normalise" not in task.model_fields_set and (need := needed_normalise(rows)):
        return need.message("normalise", task.normalise)
    return None


@_fault.register
def _spoiled_references(task: Generation, labels: Answers) -> str | None:
    lengths = as_numpy(pc.utf8_length(labels.flatten()))
    mean = int(np.ceil(lengths.mean())) if len(lengths) else 0
    if mean * len(labels) > SPARE_CHARACTERS + len(labels) * task.output_length:
        return (
            f"the references have {mean:,} characters on average, so outputs like them would be "
            f"refused. Set max_mean_length = {2 * mean}"
        )
    rates = [name for name in task.metrics if name in ERROR_RATES]
    if rates and (several := int(np.count_nonzero(lengths_of(labels) > 1))):
        return f"{rates[0]} takes one reference, and there are more in {counted(several, 'row')}"
    rows, has_rouge = labels.to_pylist(), not ROUGES.isdisjoint(task.metrics)
    if "wer" in task.metrics and (some := unspaced_rows(rows)):
        return (
            f"wer counts a whole sentence as one word in {some}, which are written without "
            "spaces. Put cer in its place in metrics, or part the words with spaces"
        )
    if "tokenizer" in task.model_fields_set or not (has_rouge or "bleu" in task.metrics):
        return None
    need = needed_tokenizer(rows, for_rouge=has_rouge)
    return need.message("tokenizer", task.tokenizer) if need else None
