"""Classes that are averaged as one, as both directions of a relation are in SemEval-2010."""

from typing import Annotated, ClassVar

from pydantic import Field

from ...core.text import listed, quoted
from ..keys import refuse_repeats
from .keys import ClassKeys, ClassName
from .metrics import Pools


class PoolKeys(ClassKeys):
    scoring_keys: ClassVar = ClassKeys.scoring_keys | {"pooled_classes"}

    pooled_classes: dict[ClassName, Annotated[tuple[ClassName, ...], Field(min_length=1)]] = Field(
        default_factory=dict
    )

    def check(self) -> None:
        super().check()
        if not self.pooled_classes:
            return
        members = [name for pool in self.pooled_classes.values() for name in pool]
        self.require_classes(*members)
        refuse_repeats("pooled class", members)
        if self.scored_classes:
            raise ValueError("pooled_classes says which classes are scored. Remove scored_classes")
        for each in self.measures:
            if "scored_classes" in each.options and "pooled_classes" not in each.options:
                raise ValueError(f"{each.name} has no counts that pooled_classes could pool")
        if all("pooled_classes" not in x.options and not x.is_plugin for x in self.measures):
            raise ValueError(
                f"pooled_classes is for averages over the classes, and {self.metrics[0]} is none"
            )

    @property
    def pools(self) -> Pools:
        place = {name: at for at, name in enumerate(self.classes)}
        return tuple([place[name] for name in pool] for pool in self.pooled_classes.values())

    @property
    def class_notes(self) -> tuple[str, ...]:
        if not self.pooled_classes:
            return super().class_notes
        note = (
            f"Averages are over the pools {listed(map(quoted, self.pooled_classes))}, each of "
            "which adds up its classes' counts. A row is right only with its exact class."
        )
        pooled = {name for pool in self.pooled_classes.values() for name in pool}
        others = listed(quoted(name) for name in self.classes if name not in pooled)
        return (note, f"They leave out {others}.") if others else (note,)
