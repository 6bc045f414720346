"""A task's data as tokens, and what a network answers to them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch

from ...client.progress import Note, Progress, ProgressBar
from ...client.record import DevScore
from ...core.errors import Refusal
from ...core.rows import Answers
from ...core.text import counted
from ...kinds.contract import Task
from ...kinds.tally import Values
from ...scoring.grading import PreparedLabels
from ...scoring.measuring import UndefinedScore
from ..adapters import adopt, learning
from ..examples.reading import Inputs
from .batches import Batch, in_parts, padded
from .objectives import Objective, objective_for
from .plan import TaskData
from .pretrained import Pretrained
from .tokens import Tokens, tokenise

Forward = Callable[[Batch], Any]
"""The network, with one task's head."""


class Split(NamedTuple):
    task: Task
    inputs: Inputs
    tokens: Tokens


@dataclass(frozen=True, eq=False)
class Subject:
    objective: Objective
    training: Tokens
    dev: list[tuple[PreparedLabels, Split]]
    targets: list[Split]
    pad_id: int
    digest: str
    """Of all that it reads, so that a run does not resume on other data."""

    @property
    def name(self) -> str:
        return self.objective.task.name

    def predict(self, split: Split, forward: Forward, device: Any, progress: Progress) -> Answers:
        tokens, objective, done = split.tokens, self.objective, 0
        outputs: list[Values] = [np.zeros((0, objective.outputs))] * split.inputs.count
        for rows in in_parts(tokens, np.flatnonzero(tokens.counts)):
            with torch.inference_mode():
                values = forward(padded(tokens, rows, self.pad_id, device)).cpu().double().numpy()
            if not np.isfinite(values).all():
                raise diverged(self.name)
            by_word = (len(split.inputs.spans[row]) for row in rows)
            sizes = list(by_word) if objective.by_word else tokens.counts[rows]
            for row, own in zip(rows, np.split(values, np.cumsum(sizes)[:-1]), strict=True):
                outputs[row] = own
            progress(done := done + len(rows), split.inputs.count)
        answers = objective.answers(outputs, split.inputs)
        # A candidate's place is the class already, in whichever task.
        if split.task.candidate_columns:
            return answers
        return adopt(split.task, answers, objective.task)

    def dev_scores(self, forward: Forward, device: Any) -> dict[str, DevScore]:
        scores = {}
        for labels, split in self.dev:
            answers = self.predict(split, forward, device, lambda *_: None)
            try:
                values = labels.grader.measured(labels.select(answers)).values()
            except UndefinedScore:
                continue  # a plug-in may have no value for a constant answer
            metrics = dict(zip(labels.task.metrics, values.tolist(), strict=True))
            score = float(values[labels.grader.ranking].mean())
            scores[labels.task.name] = DevScore(score=score, metrics=metrics)
        return scores


def diverged(task: str) -> Refusal:
    return Refusal(f"The model of {task} no longer gives numbers. Lower --learning-rate.")


def subject_of(
    task_data: TaskData, model: Pretrained, split: str, note: Note, progress_bar: ProgressBar
) -> Subject:
    training = replace(
        task_data.training, inputs=_without_repeats(task_data.task, task_data.training.inputs)
    )
    objective, digest = objective_for(task_data.task, training), hashlib.sha256()
    if training.inputs.spans and not model.tokenizer.is_fast:
        raise Refusal(f"{task_data.task.name} needs the places of words, which {model.name} lacks.")
    if not len(objective.rows):
        raise Refusal(
            f"No training row of {task_data.task.name} has its answer among its candidates."
        )
    if unfit := training.inputs.count - len(objective.rows):
        note(f"{task_data.task.name}: left out {counted(unfit, 'row')} with nothing to learn from.")
    sizes: dict[str, str] = {}

    def tokenised(task: Task, inputs: Inputs, name: str) -> Split:
        inputs = _without_repeats(task, inputs)
        with progress_bar(f"Tokenising {task.name}") as progress:
            tokens = tokenise(
                model.tokenizer, inputs, model.max_length, progress, in_windows=objective.by_word
            )
        for array in (tokens.ids, tokens.lengths, tokens.counts, tokens.spans.ravel()):
            digest.update(array.data)
        label = name if task is task_data.task else task.name + f" {name}" * task.is_counted
        sizes[label] = f"{tokens.cut_rows:,} of {inputs.count:,} {label}"
        return Split(task, inputs, tokens)

    own = tokenised(task_data.task, training.inputs, "train").tokens
    dev = [(labels, tokenised(labels.task, inputs, "dev")) for labels, inputs in task_data.dev]
    targets = [tokenised(task, inputs, split) for task, _, inputs in task_data.targets]
    for answers in (training.answers, *(labels.grader.gold for labels, _ in dev)):
        digest.update(repr(answers.to_pylist()).encode())
    note(
        f"{task_data.task.name}: texts cut to {model.max_length} tokens: "
        f"{', '.join(sizes.values())}."
    )
    return Subject(objective, own, dev, targets, model.pad_id, digest.hexdigest())


def _without_repeats(task: Task, inputs: Inputs) -> Inputs:
    """Drop repeated candidates. ReCoRD lists an entity once for each mention."""
    if learning(task) != "quote":
        return inputs
    return replace(inputs, candidates=[list(dict.fromkeys(own)) for own in inputs.candidates])
