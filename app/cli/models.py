"""baseline and train: from a download to a submission."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.errors import Refusal
from ..core.text import counted
from .context import LabelOrder, Spec
from .output import print_table, progress_bar, say
from .research import RESEARCHER_PANEL

if TYPE_CHECKING:
    from ..client.record import Record

ZipToWrite = Annotated[Path, typer.Option(metavar="OUT.zip", help="The submission to write.")]
SplitToAnswer = Annotated[Literal["test", "dev"], typer.Option(help="The rows to answer.")]

app = typer.Typer()


@app.command(rich_help_panel=RESEARCHER_PANEL)
def baseline(
    spec: Spec,
    data_dir: Annotated[
        Path, typer.Argument(metavar="DATA_DIR", help="The download, as a folder or a zip.")
    ],
    output: ZipToWrite,
    model: Annotated[
        Literal["majority", "tfidf"],
        typer.Option(help="The most frequent class, or a linear model on TF-IDF features."),
    ] = "tfidf",
    split: SplitToAnswer = "test",
    seed: Annotated[int, typer.Option(min=0, help="For the samples of large files.")] = 0,
    label_order: LabelOrder = None,
) -> None:
    """Train a simple model on a download's train files, and write a submission."""
    from ..models.baseline.run import Baseline
    from ..spec.file import load_spec

    benchmark = load_spec(spec)
    _require_writable(output, [data_dir])
    trainer = Baseline(benchmark, model == "tfidf", seed, label_order, say, progress_bar)
    submission, answered = trainer.run(data_dir, split)
    output.write_bytes(submission)

    def inside(file: str) -> str:
        return file.removeprefix(f"{data_dir}/")

    rows = (
        (
            each.task,
            inside(each.training_file),
            f"{each.training_rows:,}",
            inside(each.file),
            f"{len(each.predictions):,}",
        )
        for each in answered
    )
    print_table(["Task", "Trained on", "Rows", "Answered", "Rows"], rows, numeric=["Rows"])
    print(f"\nWrote {output}: {model} predictions for {counted(len(answered), 'task')}.")


def _positive(rate: float | None) -> float | None:
    if rate is not None and not 0 < rate < math.inf:
        raise typer.BadParameter("must be above 0, as in 2e-5.")
    return rate


@app.command(rich_help_panel=RESEARCHER_PANEL)
def train(
    spec: Spec,
    data_dirs: Annotated[
        list[Path], typer.Argument(metavar="DATA_DIR...", help="The download: folders or zips.")
    ],
    model: Annotated[str, typer.Option(help="An encoder's name on Hugging Face, or its folder.")],
    output: ZipToWrite,
    tasks: Annotated[
        list[str] | None, typer.Option("--task", help="Only this one. Repeat it for several.")
    ] = None,
    split: SplitToAnswer = "test",
    multi_task: Annotated[
        bool, typer.Option("--multi-task", help="One encoder for all tasks, with a head for each.")
    ] = False,
    intermediate: Annotated[
        str | None, typer.Option(metavar="TASK", help="Train on this one first.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="By default 3, or up to 10 on few rows.")
    ] = None,
    intermediate_epochs: Annotated[
        int | None, typer.Option(min=1, help="By default, as --epochs.")
    ] = None,
    learning_rate: Annotated[
        float | None,
        typer.Option(callback=_positive, help="By default by the model's width: 2e-5 for a base."),
    ] = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Rows in a step.")] = 32,
    max_length: Annotated[
        int | None, typer.Option(min=8, help="In tokens. By default the model's, up to 512.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same one gives the same zip.")] = 0,
    runs: Annotated[
        int, typer.Option(min=1, help="Train with this many seeds, and write a zip for each.")
    ] = 1,
    device: Annotated[
        str | None, typer.Option(help="As in cpu or cuda:1. By default a GPU, if there is one.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the trained weights in this folder.")
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Throw a stopped run away, and start afresh.")
    ] = False,
    label_order: LabelOrder = None,
) -> None:
    """Fine-tune a pretrained encoder on a download's train files, and write a submission."""
    from ..models.training.extra import require_extra
    from ..models.training.options import Options
    from ..models.training.plan import read_plan
    from ..spec.file import load_spec

    require_extra()
    benchmark = load_spec(spec)
    _require_writable(output, data_dirs)
    ways = split, tuple(tasks or ()), multi_task, intermediate, epochs, intermediate_epochs
    options = Options(model, *ways, learning_rate, batch_size, max_length, label_order)
    training_plan = read_plan(benchmark, data_dirs, options, say)

    from ..models.training.run import Trainer  # takes seconds, so a fault in the files comes first

    trainer = Trainer(benchmark, training_plan, options, device, say, progress_bar)
    for path, record in trainer.run(output, range(seed, seed + runs), save, restart=restart):
        _print_record(record)
        print(f"\nWrote {path}: {record.description}\n", flush=True)
    if save:
        print(f"The weights are in {save}.")
    if split == "dev":
        say("The dev labels chose the epoch, so a score on them is a little too good.")


def _print_record(record: "Record") -> None:
    rows = [
        (
            task + " (first)" * stage.is_intermediate,
            f"{stage.best_epoch} of {stage.epochs}",
            scores[task].in_words if task in scores else "none",
        )
        for stage in record.stages
        for scores in [stage.dev[stage.best_epoch - 1]]
        for task in dict.fromkeys([*stage.tasks, *scores])
    ]
    print_table(["Task", "Epoch kept", "Dev scores"], rows)


def _require_writable(output: Path, downloads: list[Path]) -> None:
    if output.is_dir() or not output.parent.is_dir():
        raise Refusal(f"Cannot write {output}. Name a zip file in a folder that exists.")
    if output.exists() and any(map(output.samefile, downloads)):
        raise Refusal(f"{output} is the download itself. Choose another --output.")
