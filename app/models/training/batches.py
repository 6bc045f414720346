"""Which rows make each step, and their tokens as padded tensors."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import torch

from ...core.rows import Positions
from .tokens import Tokens, ranges

TOKENS_AT_ONCE = 4096
"""A larger batch is worked through in parts, which bounds its memory."""
_BATCHES_SORTED_TOGETHER = 50


class Batch(NamedTuple):
    rows: Positions
    inputs: dict[str, Any]
    counts: Positions
    """Of each row's sequences."""
    spans: Any
    """As in Tokens, with this batch's own numbers for its sequences."""


def steps_of_tasks(sizes: Sequence[int], batch_size: int) -> list[int]:
    """Return each task's steps in an epoch, which shares all batches by the roots of the sizes."""
    total = sum(math.ceil(size / batch_size) for size in sizes)
    roots = np.sqrt(sizes)
    return [max(1, round(total * share)) for share in roots / roots.sum()]


def training_steps(
    widths: Sequence[Positions], batch_size: int, seed: int
) -> Iterator[tuple[int, Positions]]:
    """Yield, without end, a task's place and the places of some of its rows."""
    streams = [
        _endless_batches(own, batch_size, np.random.default_rng([seed, 1, at]))
        for at, own in enumerate(widths)
    ]
    turns = np.repeat(np.arange(len(widths)), steps_of_tasks(list(map(len, widths)), batch_size))
    for epoch in count():
        for task in np.random.default_rng([seed, 0, epoch]).permutation(turns).tolist():
            yield task, next(streams[task])


def _endless_batches(
    widths: Positions, batch_size: int, random: np.random.Generator
) -> Iterator[Positions]:
    """Yield batches of rows of like length, so that little of a batch is padding."""
    while True:
        rows, batches = random.permutation(len(widths)), []
        for start in range(0, len(rows), pool := batch_size * _BATCHES_SORTED_TOGETHER):
            own = rows[start : start + pool]
            own = own[np.argsort(widths[own], kind="stable")]
            batches += np.split(own, range(batch_size, len(own), batch_size))
        yield from (batches[at] for at in random.permutation(len(batches)))


def in_parts(tokens: Tokens, rows: Positions) -> Iterator[Positions]:
    """Split rows into parts, the shortest first. A row's sequences stay together."""
    rows = rows[np.argsort(tokens.widths[rows], kind="stable")]
    start = sequences = 0
    for at, (own, width) in enumerate(zip(tokens.counts[rows], tokens.widths[rows], strict=True)):
        if at > start and (sequences + own) * width > TOKENS_AT_ONCE:
            yield rows[start:at]
            start, sequences = at, 0
        sequences += own
    if len(rows):
        yield rows[start:]


def padded(tokens: Tokens, rows: Positions, pad_id: int, device: Any) -> Batch:
    sequences = ranges(tokens.first_sequences[rows], tokens.counts[rows])
    lengths = tokens.lengths[sequences]
    is_token = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    places = ranges(tokens.starts[sequences], lengths)
    arrays = {"input_ids": np.full(is_token.shape, pad_id), "attention_mask": is_token.astype(int)}
    arrays["input_ids"][is_token] = tokens.ids[places]
    if tokens.types is not None:
        arrays["token_type_ids"] = np.zeros(is_token.shape, int)
        arrays["token_type_ids"][is_token] = tokens.types[places]
    firsts = tokens.span_edges[sequences]
    sizes = tokens.span_edges[sequences + 1] - firsts
    spans = tokens.spans[ranges(firsts, sizes)].astype(np.int64)
    spans[:, 0] = np.repeat(np.arange(len(sequences)), sizes)
    inputs = {name: torch.from_numpy(each).to(device) for name, each in arrays.items()}
    return Batch(rows, inputs, tokens.counts[rows], torch.from_numpy(spans).to(device))
