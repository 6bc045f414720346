"""From a download and a pretrained model to a submission for each seed."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch

from ...client.progress import Note, ProgressBar
from ...client.record import Record, Stage
from ...core.errors import Refusal
from ...core.rows import Answers
from ...kinds.contract import ONE_ROW
from ...spec.benchmark import BenchmarkSpec
from ...spec.writing import write_submission
from .checkpoints import checkpoints_for, has_stopped_run
from .devices import accelerator_on
from .fitting import Bench, Fitting
from .network import Network
from .options import Options, default_learning_rate
from .plan import TrainingPlan
from .pretrained import load_pretrained
from .saving import prepare_folder, save_network
from .subjects import Subject, subject_of

_PACKAGES = ("goldboard", "torch", "transformers", "tokenizers", "accelerate")


class Trainer:
    def __init__(
        self,
        spec: BenchmarkSpec,
        training_plan: TrainingPlan,
        options: Options,
        device: str | None,
        note: Note,
        progress_bar: ProgressBar,
    ) -> None:
        self._spec, self._training_plan, self._note, self._progress_bar = (
            spec,
            training_plan,
            note,
            progress_bar,
        )
        self._accelerator = accelerator_on(device)
        self._model = model = load_pretrained(options.model, options.max_length, note)
        self._rate = options.learning_rate or default_learning_rate(model.width)
        self._options = replace(
            options,
            model=model.name,
            learning_rate=self._rate,
            max_length=model.max_length,
            intermediate=training_plan.intermediate.task.name
            if training_plan.intermediate
            else None,
        )
        precision = self._accelerator.mixed_precision
        self._device = f"{self._accelerator.device.type}, {precision.replace('no', 'fp32')}"
        note(f"Training {model.name} ({self._device}) at a learning rate of {self._rate:g}.")
        self._subjects = {
            task_data: subject_of(task_data, model, options.split, note, progress_bar)
            for task_data in training_plan.all_task_data
        }

    def run(
        self, output: Path, seeds: Sequence[int], save: Path | None, *, restart: bool
    ) -> Iterator[tuple[Path, Record]]:
        """Train for each seed, and write its zip as soon as that is whole."""
        data = {each.name: each.digest for each in self._subjects.values()}
        facts = asdict(self._options) | {"seed": seeds[0], "data": data, "weights": self._digest()}
        # A stage that is done is not trained again, so its weights must be in the same place.
        facts["folder_for_weights"] = save and str(save.resolve())
        if save:
            prepare_folder(save, is_resumed=has_stopped_run(output) and not restart)
        with checkpoints_for(output, facts, restart=restart) as checkpoints:
            tools = self._rate, self._options.batch_size, self._note, self._progress_bar
            bench = Bench(self._accelerator, checkpoints, *tools)
            for seed in seeds:
                path = output if len(seeds) == 1 else output.with_stem(f"{output.stem}-seed{seed}")
                folder = save / f"seed{seed}" if save and len(seeds) > 1 else save
                try:
                    record, answers = self._train(bench, seed, folder)
                except torch.OutOfMemoryError:
                    advice = "Lower --batch-size or --max-length, and add --restart."
                    raise Refusal(f"The device has too little memory. {advice}") from None
                targets = (
                    each for task_data in self._training_plan.tasks for each in task_data.targets
                )
                rows = {task.name: own for task, own, _ in targets}
                path.write_bytes(write_submission(self._spec, rows, answers, record.as_comment()))
                yield path, record

    def _train(
        self, bench: Bench, seed: int, save: Path | None
    ) -> tuple[Record, dict[str, Answers]]:
        training_plan, options = self._training_plan, self._options
        subjects, encoder = (
            [self._subjects[each] for each in training_plan.tasks],
            self._model.encoder,
        )
        results = []
        if training_plan.intermediate:
            first = self._subjects[training_plan.intermediate]
            if not options.multi_task:  # or it would be trained on the same task twice
                subjects = [each for each in subjects if each is not first]
            own = replace(first, targets=[]) if first in subjects else first
            results.append(self._stage(bench, encoder, [own], seed, save, is_intermediate=True))
            encoder = deepcopy(encoder)
            encoder.load_state_dict(results[0].pop("encoder"))
        groups = [subjects] if options.multi_task else [[each] for each in subjects]
        results += [self._stage(bench, encoder, each, seed, save) for each in groups]
        record = Record(
            benchmark=self._spec.slug,
            options=asdict(options) | {"seed": seed},
            device=self._device,
            versions={name: version(name) for name in _PACKAGES},
            parameter_count=max(each["parameters"] for each in results),
            stages=[Stage(**each["stage"]) for each in results],
        )
        splits = {own.task.name: own for each in self._subjects.values() for own in each.targets}
        return record, {
            task: pa.array(values, splits[task].task.sample(ONE_ROW).type)
            for each in results
            for task, values in each["answers"].items()
        }

    def _stage(
        self,
        bench: Bench,
        encoder: Any,
        subjects: list[Subject],
        seed: int,
        save: Path | None,
        *,
        is_intermediate: bool = False,
    ) -> dict[str, Any]:
        """Train one network, unless a stopped run had, and return what is needed of it later."""
        # A task's result does not depend on which others are trained apart from it.
        own_seed = zlib.crc32(f"{seed} {[each.name for each in subjects]}".encode())
        key = f"{seed}-{own_seed}-{'first' if is_intermediate else 'last'}"
        if result := bench.checkpoints.load(key):
            self._note(f"{', '.join(each.name for each in subjects)}: done before the run stopped.")
            return dict(result)
        torch.manual_seed(own_seed)
        network = Network(encoder, self._model.width, [each.objective for each in subjects])
        epochs = self._options.intermediate_epochs if is_intermediate else None
        fitting = Fitting(bench, network, subjects, epochs or self._options.epochs, own_seed)
        result = {
            "stage": fitting.run(key).model_dump() | {"is_intermediate": is_intermediate},
            "answers": dict(self._answers(network, subjects)),
            "parameters": sum(each.numel() for each in network.parameters()),
            "encoder": network.encoder.state_dict() if is_intermediate else None,
        }
        if save:
            name = "multi-task" if self._options.multi_task else subjects[0].name
            name = f"{subjects[0].name}-intermediate" if is_intermediate else name
            heads = {each.name: each.objective.legend() for each in subjects}
            save_network(save / name, network, self._model, heads)
        bench.checkpoints.save(key, result)
        fitting.forget()
        return result

    def _answers(self, network: Any, subjects: list[Subject]) -> Iterator[tuple[str, Any]]:
        for at, subject in enumerate(subjects):
            for split in subject.targets:
                with self._progress_bar(f"Answering {split.task.name}") as progress:
                    forward, device = partial(network, at), self._accelerator.device
                    answers = subject.predict(split, forward, device, progress)
                yield split.task.name, answers.to_pylist()

    def _digest(self) -> str:
        digest = hashlib.sha256()
        for weights in self._model.encoder.parameters():
            digest.update(weights.detach().flatten()[:1000].numpy().tobytes())
        return digest.hexdigest()
