"""The keys of the kinds that have classes."""

import unicodedata
from typing import Annotated, ClassVar

import numpy as np
from pydantic import AfterValidator, Field

from ...core.rows import Answers, Mask
from ...core.text import folded, listed, quoted
from ..contract import Task
from ..keys import refuse_repeats
from .names import Names

MAX_CLASSES = 30_000  # an index is stored in 16 bits
MOST_CLASSES_SHOWN = 12

ClassName = Annotated[
    str,
    Field(min_length=1, coerce_numbers_to_str=True),
    AfterValidator(lambda name: unicodedata.normalize("NFC", name.strip())),
]


class ClassKeys(Task):
    scoring_keys: ClassVar = Task.scoring_keys | {"classes", "scored_classes"}

    classes: Annotated[tuple[ClassName, ...], Field(max_length=MAX_CLASSES)] = ()
    scored_classes: tuple[ClassName, ...] = ()
    spellings: dict[ClassName, tuple[ClassName, ...]] = Field(default_factory=dict)
    label_orders: dict[str, tuple[ClassName, ...]] = Field(default_factory=dict)

    def check(self) -> None:
        super().check()
        others = [other for spellings in self.spellings.values() for other in spellings]
        refuse_repeats("class", [*self.classes, *others])
        self.require_classes(*self.spellings, *self.scored_classes)
        for name, order in self.label_orders.items():
            if not self.order_of(",".join(order)) and sorted(order) != sorted(self.classes):
                raise ValueError(f"label_orders.{name} must list every class once")
        if self.scored_classes and all(
            "scored_classes" not in each.options and not each.is_plugin for each in self.measures
        ):
            raise ValueError(
                f"scored_classes limits averages over the classes, and {self.metrics[0]} is none"
            )

    def require_classes(self, *names: str | None) -> None:
        for name in names:
            if name is not None and name not in self.classes:
                raise ValueError(f'"{name}" is not one of the classes: {", ".join(self.classes)}')

    @property
    def is_scored_class(self) -> Mask:
        return np.isin(np.array(self.classes, str), self.scored_classes or self.classes)

    @property
    def class_notes(self) -> tuple[str, ...]:
        scored = listed(map(quoted, self.scored_classes))
        return (f"Averages over the classes count only {scored}.",) if scored else ()

    def order(self, label_order: str | None) -> Names | None:
        """Return what the integers from 0 stand for."""
        for name, order in self.label_orders.items():
            if label_order and folded(name) == folded(label_order):
                return order
        return self.order_of(label_order) if label_order else None

    def order_of(self, listing: str) -> Names | None:
        # Other spellings do not count: an order meant for RTE would flip WNLI's own 0 and 1.
        classes = {folded(name): name for name in self.classes}
        named = [folded(name) for name in listing.split(",")]
        return tuple(classes[name] for name in named) if sorted(named) == sorted(classes) else None

    def convert(self, answers: Answers, old: Task) -> Answers | None:
        if not isinstance(old, ClassKeys) or bool(old.classes) != bool(self.classes):
            return None
        return super().convert(answers, old) if set(old.classes) <= set(self.classes) else None


def takes_label_order(task: Task, label_order: str) -> bool:
    return isinstance(task, ClassKeys) and bool(task.classes and task.order(label_order))
