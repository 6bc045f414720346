"""What a run keeps beside its output until it ends, so that a stopped one can go on."""

import json
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from ...core.errors import Refusal
from ...core.text import listed

SAVE_EVERY_SECONDS = 300
_WORK_FOR_ONE_SAVE = 5  # times as long as it takes, or short epochs would be mostly saving


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder, self._saved_at, self._seconds_to_save = folder, time.monotonic(), 0.0

    def load(self, name: str) -> Any:
        path = self._folder / f"{name}.pt"
        return torch.load(path, "cpu", weights_only=True) if path.exists() else None

    def save(self, name: str, content: object) -> None:
        """Save the state, whole or not at all."""
        started, unfinished = time.monotonic(), self._folder / "unfinished"
        try:
            torch.save(content, unfinished)
        except RuntimeError:  # as PyTorch reports a failed write
            raise Refusal(
                f"Cannot write a checkpoint in {self._folder}. Is the disk full?"
            ) from None
        unfinished.replace(self._folder / f"{name}.pt")
        self._saved_at = time.monotonic()
        self._seconds_to_save = self._saved_at - started

    def drop(self, name: str) -> None:
        (self._folder / f"{name}.pt").unlink(missing_ok=True)

    def is_due(self, *, after_an_epoch: bool) -> bool:
        wait = _WORK_FOR_ONE_SAVE * self._seconds_to_save if after_an_epoch else SAVE_EVERY_SECONDS
        return time.monotonic() - self._saved_at >= wait


def has_stopped_run(output: Path) -> bool:
    return any(_folder_of(output).glob("*.pt"))


def _folder_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.checkpoints")


@contextmanager
def checkpoints_for(
    output: Path, run: Mapping[str, Any], *, restart: bool
) -> Iterator[Checkpoints]:
    """Provide the checkpoints of `run`, which decides the result, and delete them on success."""
    folder = _folder_of(output)
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout:
        raise Refusal(f"Another run is writing {output}. Choose another --output.") from None
    with lock:
        own, facts = json.loads(json.dumps(run)), folder / "run.json"
        for path in folder.glob("*.pt") if restart else ():
            path.unlink()
        if not has_stopped_run(output):
            facts.write_text(json.dumps(own))
        earlier = json.loads(facts.read_text())
        if changed := [key.replace("_", " ") for key in own if earlier.get(key) != own[key]]:
            raise Refusal(
                f"{folder} holds a stopped run that differs in its {listed(changed)}. Run that one "
                "again to finish it, or add --restart to throw it away."
            )
        yield Checkpoints(folder)
    shutil.rmtree(folder)
