"""The sections for organisers alone: suspect labels and similar entries."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ...core.text import clean, counted
from ..contests import Findings
from ..inputs import System
from ..tasks import NO_ROWS, Similar, SuspectRow
from .context import Context, by_reason
from .model import Cell, Link, Section, Table, percent

_ROWS_SHOWN = 20

NO_VERDICT = (
    "A flag is for a person to look at, and no verdict: two teams may have run the same public "
    "model or starter kit."
)


def similar_of(findings: Findings) -> list[Similar]:
    return sorted((x for each in findings.tasks for x in each.similar), key=lambda x: -x.shared)


def suspect_labels(context: Context, listed_rows: Sequence[SuspectRow]) -> Section:
    section, tasks = Section("Suspect labels", is_secret=True), context.findings.tasks
    section.left_out += by_reason("The suspect rows", [(x.task.name, x.no_suspects) for x in tasks])
    total = sum(len(each.suspects) for each in tasks)
    if not all(each.no_suspects for each in tasks):
        section.paragraphs.append(
            f"On {counted(total, 'row')}, most strong systems agree with each other and not with "
            "the label. Such a row is mislabelled, or else hard."
        )
    if len(listed_rows) < total:
        some = len(listed_rows) or "none"
        section.paragraphs.append(f"This has {some} of them. The command goldboard report has all.")
    if listed_rows:
        rows: list[list[Cell]] = [
            [
                row.task,
                row.id,
                _written(row.consensus),
                _written(row.label),
                row.support,
                row.voters,
            ]
            for row in listed_rows
        ]
        headers = ["Task", "Id", "Consensus", "Label", "Agreeing", "Of"]
        if not context.scope.shows_labels:
            headers, rows = headers[:3], [row[:3] for row in rows]
        caption = "Rows on which the strong systems agree against the label, the likeliest first."
        is_long = any(len(str(cell)) > 40 for row in rows[:_ROWS_SHOWN] for cell in row)
        prose = ("Consensus", "Label") * is_long
        section.exhibits.append(
            Table("suspect-rows", caption, headers, rows, (), _ROWS_SHOWN, prose)
        )
    shares: list[list[Cell]] = [
        [each.task.name, own.rows, *(percent(count / own.rows) for count in own[1:])]
        for each in tasks
        if (own := each.agreement)
    ]
    if shares:
        caption = "The share of rows that every system gets right, and that none does."
        headers = ["Task", "Rows", "All right (%)", "None right (%)"]
        section.exhibits.append(Table("agreement", caption, headers, shares))
    return section


def _written(answer: Any) -> str:
    if isinstance(answer, tuple | list) and all(isinstance(each, str) for each in answer):
        runs = ((item, len(list(own))) for item, own in groupby(answer))  # as of a sentence's tags
        return clean(", ".join(item + f" ×{count}" * (count > 1) for item, count in runs))
    if isinstance(answer, float):
        return f"{answer:g}"
    return clean(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))


def similar_entries(context: Context) -> Section:
    section, pairs = Section("Similar entries", is_secret=True), similar_of(context.findings)
    only_copies = f"{NO_ROWS}, and only exact copies are found"
    lacking = [(x.task.name, only_copies) for x in context.findings.tasks if not x.task.has_rows]
    section.left_out += by_reason("The shared errors", lacking)
    if not pairs:
        section.paragraphs.append("No two teams' systems share unusually many of their errors.")
        return section

    def named(system: System) -> Cell:
        name = context.label(system)
        return Link(name, system.page_url) if system.page_url else name

    section.paragraphs.append(NO_VERDICT)
    rows = [[named(x.a), named(x.b), x.task, percent(x.shared), percent(x.usual)] for x in pairs]
    caption = (
        "Pairs from different teams that share far more of their errors than usual for systems "
        "of their skill."
    )
    headers = ["System", "Like", "Task", "Shared (%)", "Usual (%)"]
    section.exhibits.append(Table("similar", caption, headers, rows, most_shown=_ROWS_SHOWN))
    return section
