"""Rows as the encoder's tokens. A row is one sequence, or one for each candidate or window."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...client.progress import Progress
from ...core.rows import Positions
from ...labels.spans import Span
from ..examples.reading import Inputs

_BLOCK_SEQUENCES, _BLOCKS_WORTH_A_BAR = 2000, 5
_PLACEHOLDER = "@placeholder"  # ReCoRD's gap


class _Text(NamedTuple):
    row: int
    first: str
    second: str | None
    spans: list[Span]
    """In these two."""


@dataclass(frozen=True, eq=False)
class Tokens:
    """Sequences of tokens, end to end in flat arrays.

    As lists, ReCoRD's would take tens of gigabytes.
    """

    ids: NDArray[np.int32]
    types: NDArray[np.int8] | None
    lengths: Positions
    """Of each sequence."""
    counts: Positions
    """Of each row's sequences."""
    spans: NDArray[np.int32]
    """For each span: its sequence, and its first and past its last token there."""
    cut_rows: int

    @cached_property
    def starts(self) -> Positions:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def first_sequences(self) -> Positions:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def widths(self) -> Positions:
        """Return the length of each row's longest sequence."""
        widths = np.zeros(len(self.counts), np.intp)
        np.maximum.at(widths, np.repeat(np.arange(len(widths)), self.counts), self.lengths)
        return widths

    @cached_property
    def span_edges(self) -> Positions:
        return np.searchsorted(self.spans[:, 0], np.arange(len(self.lengths) + 1))


def ranges(starts: Positions, sizes: Positions) -> Positions:
    """Return each range's numbers, one range after another."""
    shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return np.asarray(shifts + np.arange(sizes.sum()))


def tokenise(
    tokenizer: Any, inputs: Inputs, max_length: int, progress: Progress, *, in_windows: bool
) -> Tokens:
    """Tokenise the inputs. A long text is cut or, where each word needs an answer, continued."""
    ids, types, rows, cut = [], [], [], set()
    lengths: list[int] = []
    spans: list[tuple[int, int, int]] = []
    texts = _texts(inputs, f" {tokenizer.sep_token or tokenizer.eos_token or ''} ")
    options = {"truncation": True, "max_length": max_length, "return_attention_mask": False}
    options |= {"return_offsets_mapping": True} if inputs.spans else {}
    while block := list(islice(texts, _BLOCK_SEQUENCES)):
        found = tokenizer(*_columns(block), **options, return_overflowing_tokens=in_windows)
        owners = found["overflow_to_sample_mapping"] if in_windows else range(len(block))
        if inputs.spans:
            spans += _token_spans(found, block, owners, len(lengths))
        lengths += map(len, found["input_ids"])
        rows += [block[each].row for each in owners]
        ids.append(np.fromiter(chain.from_iterable(found["input_ids"]), np.int32))
        if "token_type_ids" in found:
            types.append(np.fromiter(chain.from_iterable(found["token_type_ids"]), np.int8))
        if not in_windows:
            cut |= _cut_rows(tokenizer, block, lengths[-len(block) :], max_length)
        if len(ids) >= _BLOCKS_WORTH_A_BAR:
            progress(block[-1].row + 1, inputs.count)
    return Tokens(
        np.concatenate([np.zeros(0, np.int32), *ids]),
        np.concatenate(types) if types else None,
        np.array(lengths, np.intp),
        np.bincount(np.array(rows, np.intp), minlength=inputs.count),
        np.array(spans, np.int32).reshape(-1, 3),
        len(cut),
    )


def _texts(inputs: Inputs, separator: str) -> Iterator[_Text]:
    """Return at most two texts a row, as encoders take: those after the first are joined."""
    for row, own in enumerate(zip(*inputs.texts, strict=True)):
        for first, *others in _with_candidates(own, inputs, row):
            spans = [
                Span(1, span.start + shift, span.end + shift) if span.text else span
                for span in (inputs.spans[row] if inputs.spans else ())
                for shift in [sum(len(each + separator) for each in others[: span.text - 1])]
            ]
            yield _Text(row, first, separator.join(others) if others else None, spans)


def _with_candidates(texts: Sequence[str], inputs: Inputs, row: int) -> Iterator[Sequence[str]]:
    if not inputs.candidates:
        yield texts
    for candidate in inputs.candidates[row] if inputs.candidates else ():
        if len(texts) > 1 and _PLACEHOLDER in texts[-1]:
            yield [*texts[:-1], texts[-1].replace(_PLACEHOLDER, candidate)]
        else:
            yield [*texts, candidate]


def _columns(block: Sequence[_Text]) -> list[list[Any]]:
    seconds = [] if block[0].second is None else [[each.second for each in block]]
    return [[each.first for each in block], *seconds]


def _cut_rows(tokenizer: Any, block: list[_Text], lengths: list[int], most: int) -> set[int]:
    full = [text for text, length in zip(block, lengths, strict=True) if length >= most]
    whole = tokenizer(*_columns(full), verbose=False)["input_ids"] if full else []
    return {text.row for text, ids in zip(full, whole, strict=True) if len(ids) > most}


def _token_spans(
    found: Any, block: list[_Text], owners: Sequence[int], sequences_before: int
) -> Iterator[tuple[int, int, int]]:
    """Return the spans' tokens in order. A span that was cut off starts where it ends."""
    windows: dict[int, list[int]] = {}
    for sequence, owner in enumerate(owners):
        windows.setdefault(owner, []).append(sequence)
    for owner, own in windows.items():
        tokens = [
            (sequence, place, side, *found["offset_mapping"][sequence][place])
            for sequence in own
            for place, side in enumerate(found.sequence_ids(sequence))
            if side is not None
        ]
        sequences, places, sides, starts, ends = np.array(tokens, np.intp).reshape(-1, 5).T
        latest = own[0]
        for span in block[owner].spans:
            low, high = np.searchsorted(sides, [span.text, span.text + 1])
            first = low + np.searchsorted(ends[low:high], span.start, "right")
            last = low + np.searchsorted(starts[low:high], span.end)
            if first >= last:
                yield sequences_before + latest, 0, 0
                continue
            latest, size = sequences[first], np.sum(sequences[first:last] == sequences[first])
            yield sequences_before + latest, places[first], places[first] + size
