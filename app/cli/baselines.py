"""baseline."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..core.text import counted
from .context import LabelOrder, Spec
from .output import print_table, progress_bar, say
from .research import RESEARCHER_PANEL, SplitToAnswer, ZipToWrite, require_writable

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
    require_writable(output, [data_dir])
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
