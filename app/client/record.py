"""How `train` made a zip. It is the zip's comment, which no reader of its files meets."""

import io
import json
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from ..core.files import NamedFile
from ..core.text import clean, counted

_MOST_COMMENT_BYTES = 65_535
_MOST_DESCRIPTION_LENGTH = 5000


class DevScore(BaseModel):
    score: float
    metrics: dict[str, float]

    @property
    def in_words(self) -> str:
        return ", ".join(f"{name} {value:#.4g}" for name, value in self.metrics.items())


class Stage(BaseModel):
    """The training of one network."""

    tasks: list[str]
    is_intermediate: bool = False
    epochs: int
    best_epoch: int
    dev: list[dict[str, DevScore]]
    """After each epoch, by task."""


class Record(BaseModel):
    benchmark: str
    options: dict[str, Any]
    device: str
    versions: dict[str, str]
    parameter_count: int
    """Of one network: the encoder and its heads."""
    stages: list[Stage]

    @property
    def description(self) -> str:
        options, last = self.options, [each for each in self.stages if not each.is_intermediate]
        way = "on all tasks at once" if options["multi_task"] else "on each task"
        first = f"on {options['intermediate']}, then " if options["intermediate"] and last else ""
        fewest, *_, most = sorted([each.epochs for each in last or self.stages] * 2)
        epochs = (f"{fewest} to " if fewest < most else "") + counted(most, "epoch")
        chosen = ", the best on dev kept" if most > 1 and any(s.dev[0] for s in self.stages) else ""
        return (
            f"{options['model']}, fine-tuned {first}{way} with goldboard train: {epochs}{chosen}, "
            f"learning rate {options['learning_rate']:g}, batches of {options['batch_size']}, "
            f"seed {options['seed']}."
        )

    def as_comment(self) -> bytes:
        """Return the record as a zip's comment, if need be without epochs' scores or stages."""
        whole = self.model_dump() | {"description": self.description}
        brief = [
            {**each.model_dump(), "dev": each.dev[each.best_epoch - 1 :][:1]}
            for each in self.stages
        ]
        texts = (
            json.dumps({"goldboard_train": whole | {"stages": stages}}, default=dict).encode()
            for stages in (whole["stages"], brief, [])
        )
        return next(text for text in texts if len(text) <= _MOST_COMMENT_BYTES)


def details_from(files: Sequence[NamedFile]) -> dict[str, str]:
    """Return an entry's description and parameter count, where `train` made all its files."""
    descriptions, counts = [], []
    for file in files:
        with suppress(
            LookupError, OSError, RuntimeError, TypeError, ValueError, zipfile.BadZipFile
        ):
            made = json.loads(zipfile.ZipFile(io.BytesIO(file.content)).comment)["goldboard_train"]
            descriptions.append(clean(str(made["description"])))
            counts.append(int(made["parameter_count"]))
    if not counts or len(counts) < len(files):
        return {}
    description = "\n".join(dict.fromkeys(descriptions))[:_MOST_DESCRIPTION_LENGTH]
    return {"description": description, "parameter_count": str(max(counts))}
