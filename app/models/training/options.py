"""What a researcher chooses, and the defaults that follow from the model and the data."""

import math
from dataclasses import dataclass

MOST_TOKENS = 512
_BASE_RATE, _BASE_WIDTH = 2e-5, 768
_EPOCHS, _MOST_EPOCHS, _FEWEST_STEPS = 3, 10, 400


@dataclass(frozen=True)
class Options:
    model: str
    split: str
    tasks: tuple[str, ...]
    multi_task: bool
    intermediate: str | None
    epochs: int | None
    intermediate_epochs: int | None
    learning_rate: float | None
    batch_size: int
    max_length: int | None
    label_order: str | None


def default_epochs(steps_in_an_epoch: int) -> int:
    return min(_MOST_EPOCHS, max(_EPOCHS, math.ceil(_FEWEST_STEPS / steps_in_an_epoch)))


def default_learning_rate(width: int) -> float:
    """Return a rate by width. A narrow model hardly moves at the one that suits BERT-base."""
    return float(f"{_BASE_RATE * (_BASE_WIDTH / width) ** 1.5:.0e}")
