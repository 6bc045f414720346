"""The section on who took part, and when."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ...core.text import counted
from ...spec.fields import Value
from ..inputs import Details, Sent
from . import figures
from .context import Context
from .model import Cell, Chart, Link, Section, Table

_NO_DETAILS = Details("", None, None, {})


class _Day(NamedTuple):
    day: date
    entries: int
    teams: int
    best: float | None
    """These count all that came until the day's end."""


def participation(context: Context) -> Section:
    section, history = Section("Participation"), context.findings.contest.history
    if history is None:
        section.left_out.append("This part. Files have no teams, dates or descriptions.")
        return section
    if days := _days(history, context.is_higher_better):
        first, last, entry = days[0], days[-1], "public entr" if context.scope.is_public else "entr"
        sent = counted(last.entries, f"{entry}y", f"{entry}ies")
        when = f"from {first.day} to {last.day}" if len(days) > 1 else f"on {last.day}"
        section.paragraphs.append(f"{counted(last.teams, 'team')} sent {sent} {when}.")
        section.exhibits.append(
            Chart(
                "participation",
                f"Teams and {entry}ies so far, and the best live score so far, by day in UTC.",
                partial(figures.over_time, days, context.score_title),
                ["Day", "Entries", "Teams", "Best score"],
                [[str(x.day), x.entries, x.teams, context.score(x.best)] for x in days],
            )
        )
    section.exhibits.append(_systems(context))
    return section


def _days(history: Sequence[Sent], is_higher_better: bool) -> list[_Day]:
    days, teams, entries, best = [], set[int](), 0, list[float]()
    for day, group in groupby(history, lambda each: each.day):
        own = list(group)
        entries += len(own)
        teams.update(each.team for each in own)
        values = [*best, *(each.value for each in own if each.value is not None)]
        best = sorted(values, reverse=is_higher_better)[:1]
        days.append(_Day(day, entries, len(teams), best[0] if best else None))
    return days


def _systems(context: Context) -> Table:
    systems = context.findings.contest.systems
    details = [each.details or _NO_DETAILS for each in systems]
    columns: list[tuple[str, Sequence[Cell]]] = [
        ("Description", [each.description or None for each in details]),
        ("Parameters", [each.parameter_count for each in details]),
        *(
            (
                field.label + f" ({field.unit})" * bool(field.unit),
                [_stated(each.fields.get(field.name)) for each in details],
            )
            for field in context.spec.fields
        ),
        ("Link", [Link(each.url, each.url) if each.url else None for each in details]),
    ]
    stated = [each for each in columns if any(cell is not None for cell in each[1])]
    rows = [[*context.names(x), *(own[at] for _, own in stated)] for at, x in enumerate(systems)]
    headers = [*context.name_headers, *(header for header, _ in stated)]
    caption = "The systems, as their teams describe them."
    return Table("systems", caption, headers, rows, prose=["Description"])


def _stated(value: Value | None) -> Cell:
    return Decimal(str(value)) if isinstance(value, float) else value
