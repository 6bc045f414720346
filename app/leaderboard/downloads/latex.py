"""A board as a LaTeX table."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ...core.table_writing import (
    LATEX_PACKAGES,
    LATEX_ROWS_ON_A_PAGE,
    latex_line,
    latex_number,
    latex_table,
    latex_text,
)
from ...core.text import clean, listed
from ...kinds.contract import Task
from ...scoring.results import Figure, Scores
from ...spec.fields import PREFIX, Value
from ..boards import heading_of
from ..slices import first_with_slices, slice_columns, slice_label
from ..standings import Board
from ..views import Row, Standings, score_name

_DAGGER = r"$^\dagger$"
_LOWER = r"$\downarrow$"
_ROWS = {"holdout": "the held-out rows", "live": "the live rows", None: "all rows"}


def standings_latex(boards: Sequence[Board], paged: bool) -> Iterator[str]:
    yield LATEX_PACKAGES
    for at, table in enumerate(table for board in boards for table in _tables(board, paged)):
        yield ("\\clearpage\n" if at else "") + table


def _tables(board: Board, paged: bool) -> Iterator[str]:
    benchmark, standings = board.benchmark, heading_of([board])
    tasks = [benchmark.task(board.task)] if board.task else list(benchmark.spec.tasks)
    caption = latex_text(_subject(board, standings) + _selection(board, paged) + _ranked_by(tasks))
    sliced = first_with_slices(board, paged)
    slices = slice_columns([sliced], tasks[0]) if sliced else []
    headers = _headers(board, tasks, slices)
    if any(_LOWER in cell for header in headers for cell in header):
        caption += f" {_LOWER} Lower is better."
    fields = benchmark.spec.fields
    headers += [(latex_text(field.label), latex_text(field.unit)) for field in fields]

    def entry_line(row: Row) -> str:
        names = map(latex_text, _names(row))
        scores = _scores(board, tasks, slices, board.scores_of(row))
        stated = (_stated(row.fields.get(field.name)) for field in fields)
        return latex_line([str(row.rank or "--"), *names, *scores, *stated])

    references = [
        ("" if at else "\\midrule\n")
        + latex_line(
            ["--", latex_text(each.name) + _DAGGER, "", *_scores(board, tasks, slices, each)]
            + ["--"] * len(fields)
        )
        for at, each in enumerate(standings.references)
    ]
    lines = chain(map(entry_line, board.rows(paged=paged)), references)
    yield _table(headers, list(islice(lines, LATEX_ROWS_ON_A_PAGE)), caption)
    while more := list(islice(lines, LATEX_ROWS_ON_A_PAGE)):
        yield _table(headers, more, f"{caption} Continued.")


def _subject(board: Board, standings: Standings) -> str:
    """Say whose standings these are, and on which rows of the labels."""
    benchmark = board.benchmark
    phase = board.phase.name if len(benchmark.phases) > 1 else None
    title = ", ".join(filter(None, [benchmark.spec.title, phase and f"{phase} phase", board.task]))
    split = f" of the {standings.split} split" if standings.split else ""
    subject = f"{title}: {standings.standings} standings on {_ROWS[board.scored_on]}{split}."
    whole = [each.name for each in benchmark.spec.tasks if not each.may_hold_out]
    if whole and board.scored_on and not board.task:
        subject += f" The scores of {listed(whole, most=100)} are on all rows."
    return subject


def _selection(board: Board, paged: bool) -> str:
    """Say which entries the table lists, so that a part does not pass for the whole."""
    view, best = board.view, "latest" if board.scores_withheld else "best"
    if not board.is_final:
        parts = ["All public entries" if view.entries == "all" else f"Each team's {best} entry"]
    elif board.phase.holds_out and not board.scored_on:
        parts = ["Public finals"]
    else:
        parts = ["Each team's best final" + (" overall" * bool(board.task and not board.is_apart))]
    parts += [f"matching ``{clean(view.q)}''"] if view.q.strip() else []
    parts += [f"with {key.removeprefix(PREFIX)} {text}" for key, text in view.filters.items()]
    parts += [f"sorted by {view.sort.removeprefix(PREFIX)}"] if view.sort else []
    last = min(view.offset + view.limit, board.total)
    if paged and 0 < last - view.offset < board.total:
        parts.append(f"lines {view.offset + 1} to {last} of {board.total}")
    return f" {', '.join(parts)}."


def _names(row: Row) -> tuple[str, str]:
    """Return the entry's and the team's, marked where the public board withholds them."""
    if row.name is None:
        return "Private entry", "Anonymous"
    marks = {
        "baseline": row.baseline,
        "late": row.late,
        "private": row.visibility == "private",
        "in review": row.visibility == "pending",
    }
    own = ", ".join(mark for mark, holds in marks.items() if holds)
    team = f"{row.team} (anonymous)" if row.team and row.anonymous else row.team
    return f"{row.name} ({own})" if own else row.name, team or "Anonymous"


def _headers(board: Board, tasks: list[Task], slices: list[str]) -> list[tuple[str, str]]:
    """Return the two lines above each column of scores."""

    def marked(task: Task, metric: str) -> str:
        return latex_text(metric) + ("" if task.metric(metric).higher_is_better else _LOWER)

    main = score_name(board.benchmark.spec, board.task) + ("" if board.higher_is_better else _LOWER)
    first = tasks[0]
    return [
        (main, ""),
        *((latex_text(t.name), "/".join(marked(t, metric) for metric in t.metrics)) for t in tasks),
        *(
            (latex_text(slice_label(s, first)), marked(first, first.ranking_metrics[0]))
            for s in slices
        ),
    ]


def _stated(value: Value | None) -> str:
    if value is None:
        return "--"
    return latex_text(value) if isinstance(value, str) else str(value).replace("-", "$-$")


def _ranked_by(tasks: list[Task]) -> str:
    names: dict[tuple[str, ...], list[str]] = {}
    for task in tasks:
        if set(task.ranking_metrics) != set(task.metrics):
            names.setdefault(task.ranking_metrics, []).append(task.name)
    return "".join(
        f" The score of {listed(each, most=100)} counts only {listed(metrics)}."
        for metrics, each in names.items()
    )


def _table(headers: list[tuple[str, str]], rows: list[str], caption: str) -> str:
    if any(_DAGGER in row for row in rows):
        caption += f" {_DAGGER}Reported on the official test set, not scored here."
    return latex_table("rll", [("Rank", ""), ("Entry", ""), ("Team", ""), *headers], rows, caption)


def _scores(board: Board, tasks: list[Task], slices: list[str], scores: Scores) -> list[str]:
    def number(figure: Figure | None, *of: str | None) -> str:
        return latex_number(figure.value, board.benchmark.decimals_of(*of)) if figure else "--"

    cells = [number(scores.figure(board.task), board.task)]
    for task in tasks:
        figures = scores.tasks[task.name].metrics if task.name in scores.tasks else {}
        values = (number(figures.get(metric), task.name, metric) for metric in task.metrics)
        cells.append("/".join(values) if figures else "--")
    name, metric = tasks[0].name, tasks[0].ranking_metrics[0]
    parts = scores.tasks[name].slices if name in scores.tasks else {}
    for part in map(parts.get, slices):
        cells.append(number(part.metrics.get(metric) if part else None, name, metric))
    return cells
