"""One encoder, with a linear head for each task."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from torch.utils.checkpoint import checkpoint

from .batches import TOKENS_AT_ONCE, Batch
from .objectives import Objective

_DROPOUT = 0.1
_SPREAD_OF_NEW_WEIGHTS = 0.02  # as BERT's own


class Network(torch.nn.Module):
    def __init__(self, encoder: Any, width: int, objectives: Sequence[Objective]) -> None:
        super().__init__()
        self.encoder, self.dropout = deepcopy(encoder), torch.nn.Dropout(_DROPOUT)
        self.heads, self._objectives = torch.nn.ModuleList(), objectives
        for objective in objectives:
            spans = 0 if objective.by_word else len(objective.task.marked_spans)
            head = torch.nn.Linear(width * (1 + spans + (spans > 1)), objective.outputs)
            torch.nn.init.normal_(head.weight, std=_SPREAD_OF_NEW_WEIGHTS)
            torch.nn.init.zeros_(head.bias)
            self.heads.append(head)

    def forward(self, task: int, batch: Batch) -> Any:
        (states, features), objective = self._encode_in_parts(batch.inputs), self._objectives[task]
        if objective.by_word:
            # A word's first piece stands for it.
            features = states[batch.spans[:, 0], batch.spans[:, 1]]
        elif objective.task.marked_spans:
            features = torch.cat([features, _of_spans(states, batch.spans)], dim=1)
        return self.heads[task](self.dropout(features))

    def _encode_in_parts(self, inputs: dict[str, Any]) -> tuple[Any, ...]:
        """Encode in parts, since one row's candidates may be too many, and its loss needs all."""
        count, width = inputs["input_ids"].shape
        size = max(1, TOKENS_AT_ONCE // width)
        if count <= size:
            return self._encode(inputs)
        parts = (
            {name: each[at : at + size] for name, each in inputs.items()}
            for at in range(0, count, size)
        )
        # A checkpoint computes its part again for the gradient, and keeps nothing meanwhile.
        found = [checkpoint(self._encode, part, use_reentrant=False) for part in parts]
        return tuple(map(torch.cat, zip(*found, strict=True)))

    def _encode(self, inputs: dict[str, Any]) -> tuple[Any, Any]:
        """Return a vector for each token, and one for each sequence."""
        found = self.encoder(**inputs)
        states, pooled = found.last_hidden_state, getattr(found, "pooler_output", None)
        if pooled is None:
            pooled = _mean(states, inputs["attention_mask"][:, None])[:, 0]
        return states, pooled


def _of_spans(states: Any, spans: Any) -> Any:
    """Return the spans' vectors and their product, which shows a linear head their likeness."""
    edges = spans.reshape(len(states), -1, 3)
    places = torch.arange(states.shape[1], device=states.device)
    means = _mean(states, (places >= edges[..., 1:2]) & (places < edges[..., 2:3]))
    product = [means[:, 0] * means[:, 1]] if means.shape[1] > 1 else []
    return torch.cat([means.flatten(1), *product], dim=1)


def _mean(states: Any, masks: Any) -> Any:
    weights = masks.to(states.dtype)
    return (weights / weights.sum(dim=2, keepdim=True).clamp(min=1)) @ states
