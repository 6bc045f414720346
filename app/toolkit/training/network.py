"""One encoder, with a linear head for each task."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch

from .batches import Batch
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
        found = self.encoder(**batch.inputs)
        states, objective = found.last_hidden_state, self._objectives[task]
        if objective.by_word:
            # A word's first piece stands for it.
            features = states[batch.spans[:, 0], batch.spans[:, 1]]
        else:
            features = getattr(found, "pooler_output", None)
            if features is None:
                features = _mean(states, batch.inputs["attention_mask"][:, None])[:, 0]
            if objective.task.marked_spans:
                features = torch.cat([features, _of_spans(states, batch.spans)], dim=1)
        return self.heads[task](self.dropout(features))


def _of_spans(states: Any, spans: Any) -> Any:
    """With their product, from which a linear head can tell whether they are alike."""
    edges = spans.reshape(len(states), -1, 3)
    places = torch.arange(states.shape[1], device=states.device)
    means = _mean(states, (places >= edges[..., 1:2]) & (places < edges[..., 2:3]))
    product = [means[:, 0] * means[:, 1]] if means.shape[1] > 1 else []
    return torch.cat([means.flatten(1), *product], dim=1)


def _mean(states: Any, masks: Any) -> Any:
    weights = masks.to(states.dtype)
    return (weights / weights.sum(dim=2, keepdim=True).clamp(min=1)) @ states
