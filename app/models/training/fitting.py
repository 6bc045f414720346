"""Trains one network on some tasks, and keeps its best epoch."""

import math
import signal
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any

import torch

from ...client.progress import Note, ProgressBar
from ...client.record import DevScore, Stage
from ...core.errors import Refusal
from ...core.rows import Positions
from .batches import in_parts, padded, steps_of_tasks, training_steps
from .checkpoints import Checkpoints
from .network import Network
from .options import default_epochs
from .subjects import Subject, diverged

_WARM_UP_SHARE = 0.1
_WEIGHT_DECAY = 0.01
_LONGEST_GRADIENT = 1.0
_IN_HAND = "in-hand"


@dataclass(frozen=True)
class Bench:
    """What every network of a run is trained with."""

    accelerator: Any
    checkpoints: Checkpoints
    learning_rate: float
    batch_size: int
    note: Note
    progress_bar: ProgressBar


class Fitting:
    def __init__(
        self,
        bench: Bench,
        network: Network,
        subjects: Sequence[Subject],
        epochs: int | None,
        seed: int,
    ) -> None:
        self._bench, self._subjects, self._seed = bench, subjects, seed
        self._name = subjects[0].name if len(subjects) == 1 else "All tasks"
        sizes = [len(each.objective.rows) for each in subjects]
        self._epoch_steps = sum(steps_of_tasks(sizes, bench.batch_size))
        self._epochs = epochs or default_epochs(self._epoch_steps)
        self._steps = self._epochs * self._epoch_steps
        network = network.to(bench.accelerator.device).train()
        self._network, self._optimiser = bench.accelerator.prepare(network, _optimiser(network))
        self._done = self._best_epoch = 0
        self._best_weights: dict[str, Any] | None = None
        """None while the latest epoch is the one to keep."""
        self._dev: list[dict[str, DevScore]] = []

    def run(self, key: str) -> Stage:
        """Train, and leave the network with its best epoch's weights. `key` names this training."""
        bench = self._bench
        self._resume(key)
        widths = [each.training.widths[each.objective.rows] for each in self._subjects]
        steps = training_steps(widths, bench.batch_size, self._seed)
        first, started, losses = self._done, time.monotonic(), []
        with bench.progress_bar(self._name) as progress, _stop_requests() as is_asked_to_stop:
            for task, places in islice(steps, self._done, self._steps):
                losses.append(self._step(task, self._subjects[task].objective.rows[places]))
                progress(self._done, self._steps)
                if is_whole := self._done % self._epoch_steps == 0:
                    self._judge_epoch()
                    pace = (time.monotonic() - started) / (self._done - first)
                    self._report(statistics.fmean(losses), pace * (self._steps - self._done))
                    losses.clear()
                is_stopping = is_asked_to_stop()
                if is_stopping or bench.checkpoints.is_due(after_an_epoch=is_whole):
                    self._save(key)
                if is_stopping:
                    raise Refusal("Stopped. Run the same command again to go on from here.")
        if self._best_weights:
            self._network.load_state_dict(self._best_weights)
        self._network.eval()
        tasks = [each.name for each in self._subjects]
        return Stage(tasks=tasks, epochs=self._epochs, best_epoch=self._best_epoch, dev=self._dev)

    def forget(self) -> None:
        self._bench.checkpoints.drop(_IN_HAND)
        self._bench.accelerator.free_memory()

    def _step(self, task: int, rows: Positions) -> float:
        accelerator, subject, total = self._bench.accelerator, self._subjects[task], 0.0
        # Dropout then depends only on the step, and a resumed run on no stored generator.
        torch.manual_seed(hash((self._seed, self._done)) % 2**32)
        if not self._network.training:
            self._network.train()
        for part in in_parts(subject.training, rows):
            batch = padded(subject.training, part, subject.pad_id, accelerator.device)
            loss = subject.objective.loss(self._network(task, batch), batch) / len(rows)
            accelerator.backward(loss)
            total += loss.item()
        if not math.isfinite(total):
            raise diverged(subject.name)
        accelerator.clip_grad_norm_(self._network.parameters(), _LONGEST_GRADIENT)
        warm_up = _WARM_UP_SHARE * self._steps
        share = min(
            (self._done + 1) / warm_up, (self._steps - self._done) / (self._steps - warm_up)
        )
        for group in self._optimiser.param_groups:
            group["lr"] = self._bench.learning_rate * min(1, share)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self._done += 1
        return total

    def _judge_epoch(self) -> None:
        self._network.eval()
        scores: dict[str, DevScore] = {}
        self._dev.append(scores)
        for at, subject in enumerate(self._subjects):
            scores |= subject.dev_scores(partial(self._network, at), self._bench.accelerator.device)
        best = self._dev[self._best_epoch - 1] if self._best_epoch else {}
        if not best or self._merit(scores) > self._merit(best):
            self._best_epoch, self._best_weights = len(self._dev), None
            if scores and len(self._dev) < self._epochs:
                weights = self._network.state_dict().items()
                self._best_weights = {name: each.to("cpu", copy=True) for name, each in weights}

    def _merit(self, scores: dict[str, DevScore]) -> float:
        tasks = {key.task.name: key.task for each in self._subjects for key, _ in each.dev}
        signed = (each.score * (tasks[t].higher_is_better or -1) for t, each in scores.items())
        return sum(signed) if len(scores) == len(tasks) else -math.inf

    def _report(self, loss: float, seconds_left: float) -> None:
        scores, epoch = self._dev[-1], len(self._dev)
        parts = [f"{self._name}, epoch {epoch} of {self._epochs}: loss {loss:.3f}"]
        for task, each in scores.items():
            parts.append(f"{'' if task == self._name else task + ' '}dev {each.in_words}")
        parts += ["the best so far"] if scores and self._best_epoch == epoch > 1 else []
        parts += [f"{timedelta(seconds=round(seconds_left))} left"] if epoch < self._epochs else []
        self._bench.note("; ".join(parts) + ".")

    def _save(self, key: str) -> None:
        scaler = self._bench.accelerator.scaler
        state = {
            "key": key,
            "network": self._network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "scaler": scaler and scaler.state_dict(),
            "progress": [self._done, self._best_epoch, self._best_weights],
            "dev": [{task: each.model_dump() for task, each in own.items()} for own in self._dev],
        }
        self._bench.checkpoints.save(_IN_HAND, state)

    def _resume(self, key: str) -> None:
        state = self._bench.checkpoints.load(_IN_HAND)
        if state is None or state["key"] != key:
            return
        self._network.load_state_dict(state["network"])
        self._optimiser.load_state_dict(state["optimiser"])
        if state["scaler"]:
            self._bench.accelerator.scaler.load_state_dict(state["scaler"])
        self._done, self._best_epoch, self._best_weights = state["progress"]
        self._dev = [{task: DevScore(**each) for task, each in own.items()} for own in state["dev"]]
        self._bench.note(f"{self._name}: resuming after step {self._done:,} of {self._steps:,}.")


def _optimiser(network: Network) -> Any:
    """Return the optimiser. Biases and the scales of norms do not decay."""
    matrices = [each for each in network.parameters() if each.ndim > 1]
    others = [each for each in network.parameters() if each.ndim <= 1]
    groups = [{"params": matrices}, {"params": others, "weight_decay": 0}]
    is_fused = matrices[0].device.type in ("cpu", "cuda")
    return torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=is_fused)


@contextmanager
def _stop_requests() -> Iterator[Callable[[], bool]]:
    """Let Ctrl-C, or a scheduler's SIGTERM, wait for the end of the step. A second does not."""
    asked = []

    def ask(number: int, _: object) -> None:
        asked.append(number)
        signal.signal(number, earlier[number])

    earlier: dict[int, Any] = {n: signal.signal(n, ask) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(asked)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
