"""compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .context import LabelOrder, Split, opened_database
from .output import print_table, say, warn
from .research import RESEARCHER_PANEL, AsJson, figure_cells, number, print_json
from .scoring import EXTRA_DECIMALS, LABELS_OPTION, GoldOrder

if TYPE_CHECKING:
    from ..scoring.comparison import Comparison, Difference
    from ..spec.benchmark import BenchmarkSpec


_USAGE = "use `compare SPEC A B --labels PATH`, or `compare --entries ID ID`."

app = typer.Typer()


@app.command(rich_help_panel=RESEARCHER_PANEL)
def compare(
    spec: Annotated[
        str | None, typer.Argument(metavar="SPEC", help="glue, superglue or a benchmark file.")
    ] = None,
    a: Annotated[Path | None, typer.Argument(metavar="A", help="A file, folder or zip.")] = None,
    b: Annotated[Path | None, typer.Argument(metavar="B", help="Another.")] = None,
    labels: Annotated[list[Path] | None, LABELS_OPTION] = None,
    split: Split = None,
    label_order: LabelOrder = None,
    gold_order: GoldOrder = None,
    entries: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID ID", help="For an admin: two entries in the site's database."),
    ] = None,
    holdout: Annotated[
        bool, typer.Option("--holdout", help="With --entries, after the reveal: held-out rows.")
    ] = False,
    permutations: Annotated[int, typer.Option(min=99, max=10**7, help="How many to draw.")] = 9999,
    as_json: AsJson = False,
) -> None:
    """Is A really better than B? A paired permutation test, by task and overall."""
    if entries and not any([spec, labels, split, label_order, gold_order]):
        from ..accounts.callers import COMMAND_LINE
        from ..organising.entries.comparison import compare_entries

        with opened_database() as database:
            stored = compare_entries(
                database, COMMAND_LINE, *entries, "holdout" if holdout else "live", permutations
            )
        benchmark, names, result = stored.spec, stored.names, stored.result
        extra_decimals = 0
    elif spec and a and b and labels and not (entries or holdout):
        from ..client.offline import OwnLabels

        gold = OwnLabels(spec, labels, split, gold_order or label_order)
        benchmark, names = gold.spec, (str(a), str(b))
        warn(gold.warnings)
        sides = []
        for side, path in (("A", a), ("B", b)):
            say(f"Reading {side}: {path}")
            reading = gold.read(path, label_order)
            warn(reading.warnings)
            sides.append(reading)
        result = gold.compare(sides[0], sides[1], permutations)
        extra_decimals = EXTRA_DECIMALS
    else:
        raise typer.BadParameter(_USAGE)
    if as_json:
        print_json(result.model_dump())
    else:
        print(f"A: {names[0]}\nB: {names[1]}\n")
        _print_comparison(benchmark, result, extra_decimals)


def _print_comparison(spec: "BenchmarkSpec", result: "Comparison", extra_decimals: int) -> None:
    from ..scoring.comparison import SIGNIFICANCE_LEVEL

    def row(task: str | None, each: "Difference") -> list[str]:
        decimals = spec.decimals_of(task) + extra_decimals
        higher_is_better = (spec.task(task) if task else spec).higher_is_better
        return [
            task or "Overall",
            *(number(value, decimals) for value in (each.a, each.b)),
            *figure_cells(each.difference, decimals, sign="+"),
            f"{each.p_value:.4f}" if each.p_value >= 1e-4 else f"{each.p_value:.0e}",
            each.better_side(higher_is_better) or "",
        ]

    rows = [row(name, each) for name, each in result.tasks.items()]
    if result.overall:
        rows.append(row(None, result.overall))
    numeric = ["A", "B", "A - B", "95% interval", "p"]
    print_table(["Task", *numeric, f"Better at p < {SIGNIFICANCE_LEVEL}"], rows, numeric)
