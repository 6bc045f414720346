"""What two sets of spans share, row by row. The cost follows the spans, and not their lengths."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.rows import Answers, Positions, as_numpy
from ..lists import rows_of_items
from ..tally import Values


class Overlap(NamedTuple):
    """For each row, how many characters or spans are in both sets, and how many in each."""

    shared: Values
    gold: Values
    predicted: Values


class FlatSpans:
    """The spans of all rows that have one of these classes. A task without classes has ""."""

    def __init__(self, answers: Answers, classes: tuple[str, ...]) -> None:
        items, self.count, self._classes = answers.flatten(), len(answers), len(classes)
        codes = as_numpy(pc.index_in(items.field("label"), pa.array(classes)).fill_null(-1))
        kept = codes >= 0
        self.layers = (rows_of_items(answers) * len(classes) + codes)[kept]
        """One number for each row and class. Only spans of one layer can overlap."""
        self.starts, self.ends = (as_numpy(items.field(key))[kept] for key in ("start", "end"))

    def by_row(self, layers: Positions, amounts: Values | None = None) -> Values:
        return np.bincount(layers // self._classes, amounts, self.count).astype(np.float64)


def of_characters(gold: FlatSpans, predicted: FlatSpans) -> Overlap:
    """Sweep over the starts and ends. A character counts once, however many spans cover it."""
    edges = np.concatenate([gold.starts, gold.ends, predicted.starts, predicted.ends])
    layers = np.concatenate([gold.layers, gold.layers, predicted.layers, predicted.layers])
    sizes = [len(gold.layers)] * 2 + [len(predicted.layers)] * 2
    order = np.lexsort((edges, layers))
    # Every span is closed at the last edge of its layer, so the step to the next counts nothing.
    in_gold, in_predicted = (
        np.cumsum(np.repeat(steps, sizes)[order]) > 0 for steps in ([1, -1, 0, 0], [0, 0, 1, -1])
    )
    widths = np.diff(edges[order], append=0).astype(np.float64)
    covered = in_gold & in_predicted, in_gold, in_predicted
    return Overlap(*(gold.by_row(layers[order], widths * each) for each in covered))


def of_whole_spans(gold: FlatSpans, predicted: FlatSpans) -> Overlap:
    """Count the spans that are equal in start, end and class. Neither set repeats a span."""
    both = np.hstack([[each.ends, each.starts, each.layers] for each in (gold, predicted)])
    both = both[:, np.lexsort(both)]
    shared = both[2, 1:][(both[:, 1:] == both[:, :-1]).all(axis=0)]
    return Overlap(*map(gold.by_row, (shared, gold.layers, predicted.layers)))
