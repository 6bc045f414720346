"""The samples that lm-evaluation-harness logs. `target` and `doc` hold gold, never the answer."""

from collections.abc import Iterable
from typing import Any

from ...core.cells import SAMPLE_ROWS, cell_text
from ...core.findings import Unreadable
from ...core.text import listed, quoted
from ...kinds.classes.keys import takes_label_order
from ...kinds.column_names import names_ids
from ...kinds.nested_json import Record
from ..expectation import Expectation, TaskExpectation
from .json_text import Records


def is_harness_sample(record: Any) -> bool:
    return isinstance(record, dict) and "doc_id" in record and "filtered_resps" in record


def harness_rows(blocks: Iterable[Records], expected: Expectation) -> Records:
    found: list[tuple[int, int, Record, list[str], int]] = []
    filters: dict[str, None] = {}
    wants_replies = expected.takes_replies or expected.samples > 1
    for lines, samples in blocks:
        for line, sample in zip(lines, samples, strict=True):
            try:
                own, replies = cell_text(sample.get("filter")), _replies(sample) * wants_replies
                if replies and own != next(iter(filters), own):
                    continue  # every filter has the same replies
                filters[own] = None
                ids = {key: id_ for key, id_ in (sample.get("doc") or {}).items() if names_ids(key)}
                found.append((int(sample["doc_id"]), line, ids, *_choices(sample, replies)))
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                message = "This is not a whole sample of lm-evaluation-harness."
                raise Unreadable("bad_json", message, line) from None
        if len(found) > expected.max_rows:
            raise expected.too_many_rows(lines[-1])
    if len(filters) > 1:
        message = (
            f"The samples are of the filters {listed(map(quoted, filters))}. Keep one of them."
        )
        raise Unreadable("ambiguous_column", message)
    found.sort(key=lambda each: each[:2])
    by_place = _go_by_place({tuple(map(cell_text, own)) for *_, own, _ in found}, expected)
    # Ids in `doc` count only if they are the task's. doc_id says no more than the order.
    keys = [
        key
        for key in found[0][2]
        if all(expected.could_be_id(cell_text(each[2].get(key))) for each in found[:SAMPLE_ROWS])
    ]
    # A choice is counted from 0, as a pipeline's label is, whatever the classes are called.
    rows = [
        {key: ids.get(key) for key in keys}
        | {"prediction": f"LABEL_{best}" if by_place else choices[best]}
        for _, _, ids, choices, best in found
    ]
    if not keys:
        rows = [{"": number} | row for (number, *_), row in zip(found, rows, strict=True)]
    return [line for _, line, *_ in found], rows


def _replies(sample: Record) -> list[str]:
    """Return the texts that the model generated, before any filter."""
    [first, *_] = sample.get("resps") or [[]]
    return first if isinstance(first, list) and all(isinstance(x, str) for x in first) else []


def _choices(sample: Record, replies: list[str]) -> tuple[list[Any], int]:
    """Return what the model could say, and the likeliest. A generated text is the only choice."""
    if replies:
        return [replies[0] if len(replies) == 1 else replies], 0
    responses = sample["filtered_resps"]
    if not isinstance(responses[0], list) or len(responses[0]) == 1:
        [text] = responses
        return [cell_text(text[0] if isinstance(text, list) else text)], 0
    requests = sample["arguments"]
    requests = (
        [list(each.values()) for each in requests.values()] if type(requests) is dict else requests
    )
    likelihoods = [float(likelihood) for likelihood, _ in responses]
    choices = [request[1].strip() for request, _ in zip(requests, likelihoods, strict=True)]
    if "acc_mutual_info" in sample:  # which asks for each choice again, without the question
        del choices[len(choices) // 2 :], likelihoods[len(likelihoods) // 2 :]
    return choices, likelihoods.index(max(likelihoods))


def _go_by_place(offered: set[tuple[str, ...]], expected: Expectation) -> bool:
    """Tell whether the answer is the choice's number, since its words are no answer."""
    words = {word for choices in offered for word in choices}
    if {len(choices) for choices in offered} == {1}:
        return False
    parser = expected.parser
    if isinstance(expected, TaskExpectation) and expected.takes_replies:
        # A choice is no reply: "E. coli" does not name the class E.
        parser = expected.task.parser(expected.label_order, for_labels=True)
        words = {word if parser.is_valid(word) else word.strip("().") for word in words}
    are_answers = parser is not None and all(map(parser.is_valid, words))
    if parser and parser.takes_any_text:
        return False
    if are_answers and all(len(set(each)) > 1 for each in offered):
        return False
    # Each row's own sentences are numbered by the data. The order of fixed words is the prompt's.
    if len(offered) > 1 or (
        isinstance(expected, TaskExpectation)
        and takes_label_order(expected.task, expected.label_order or "")
    ):
        return True
    message = (
        f"The choices {listed(map(quoted, min(offered)))} are not the task's classes. Set "
        "label_order (--label-order) to the classes that they stand for, in this order."
    )
    raise Unreadable("ambiguous_label", message)
