"""A board as a LaTeX table, and its datasets as BibTeX."""

import re

from ..benchmarks.model import Benchmark
from ..kinds.contract import Task
from ..scoring.results import Scores
from ..spec.benchmark import BenchmarkSpec
from .views import Standings

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
    }
)


def standings_latex(benchmark: Benchmark, standings: Standings) -> str:
    spec = benchmark.spec
    tasks = [benchmark.task(standings.task)] if standings.task else list(spec.tasks)
    metrics = ["/".join(task.metrics) for task in tasks]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{rll{'c' * (1 + len(tasks))}}}",
        r"\toprule",
        _line(["Rank", "Entry", "Team", "Overall", *(_text(task.name) for task in tasks)]),
        _line(["", "", "", "", *map(_text, metrics)]),
        r"\midrule",
    ]
    for row in standings.rows:
        names = [_text(row.name or "Private entry"), _text(row.team or "Anonymous")]
        lines.append(
            _line([str(row.rank or "--"), *names, *_scores(spec, tasks, standings.scores_of(row))])
        )
    if standings.references:
        lines.append(r"\midrule")
    for reference in standings.references:
        name = _text(reference.name) + r"$^\dagger$"
        lines.append(_line(["--", name, "", *_scores(spec, tasks, reference)]))
    caption = f"{_text(spec.title)}: {standings.standings} standings"
    caption += f" on the {_text(standings.split)} split." if standings.split else "."
    if standings.references:
        caption += r" $^\dagger$Reported on the official test set, not scored here."
    lines += [r"\bottomrule", r"\end{tabular}}", rf"\caption{{{caption}}}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def bibtex(spec: BenchmarkSpec) -> str:
    """BibTeX refuses a repeated entry, and tasks share some."""
    entries = (entry.strip() for text in spec.citations for entry in re.split(r"(?m)^(?=@)", text))
    return "".join(f"{entry}\n\n" for entry in dict.fromkeys(entries) if entry)


def _scores(spec: BenchmarkSpec, tasks: list[Task], scores: Scores) -> list[str]:
    def number(value: float) -> str:
        return f"{value:.{spec.decimals}f}".replace("-", "$-$")

    cells = [number(scores.overall.value) if scores.overall else "--"]
    for task in tasks:
        result = scores.tasks.get(task.name)
        figures = result.metrics.values() if result else ()
        cells.append("/".join(number(figure.value) for figure in figures) or "--")
    return cells


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return text.translate(_ESCAPES)
