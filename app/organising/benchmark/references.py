"""Importing results that were reported elsewhere."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise
from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark
from ...core.errors import InvalidFiles, NotFound, Problem, Refusal
from ...core.numerals import parse_number
from ...db.tables import ReferenceRecord
from ...kinds.metric import Metric
from ...scoring.overall import overall_value
from ...spec.file import PRESET_FOLDER, PRESETS
from ..dates import parse_date
from ..sheets import Sheet, read_sheet

_REQUIRED = ("system", "task", "metric", "value", "source")
_COLUMNS: dict[str, tuple[str, ...]] = dict.fromkeys((*_REQUIRED, "date"), ())


def read_references(preset_or_path: str) -> Sheet:
    is_preset = preset_or_path in PRESETS
    path = PRESET_FOLDER / f"{preset_or_path}-references.csv" if is_preset else Path(preset_or_path)
    return read_sheet(path, _COLUMNS, _REQUIRED)


def import_references(session: Session, actor: Caller, slug: str, sheet: Sheet) -> list[str]:
    """Return the systems' names. One that was imported before is replaced."""
    benchmark = benchmark_to_organise(session, actor, slug)
    records: dict[str, ReferenceRecord] = {}
    problems, in_percent = [], defaultdict[str, int](lambda: -1)
    for _, row in sheet.rows:
        if abs(parse_number(row["value"]) or 0) > 1:
            in_percent[row["system"]] = max(in_percent[row["system"]], _decimals(row["value"]))
    for line, row in sheet.rows:
        # 0.5 beside a system's 62.1 is in percent too, and 0.853 beside it may not be.
        is_sure = (
            row["value"].endswith("%") or 0 < _decimals(row["value"]) <= in_percent[row["system"]]
        )
        if row["system"] not in records:
            records[row["system"]] = ReferenceRecord(
                benchmark_id=benchmark.id,
                name=row["system"],
                source=row["source"],
                values={},
                overall=None,
                reported_on=None,
            )
        try:
            _add_row(benchmark, records[row["system"]], row, is_sure)
        except Refusal as refusal:
            problems.append(Problem("bad_row", sheet.file, line, str(refusal)))
    for record in () if problems else records.values():
        problems += [Problem("bad_row", sheet.file, None, gap) for gap in _gaps(benchmark, record)]
    if problems:
        raise InvalidFiles(problems)
    for record in records.values():
        scores = {
            name: task.score_of(fmean(values[metric] for metric in task.ranking_metrics))
            for name, values in record.values.items()
            if (task := benchmark.task(name))
        }
        if record.overall is None and (mean := overall_value(benchmark.spec, scores)) is not None:
            record.overall = round(mean, benchmark.decimals_of())
        session.merge(record)
    audit.record(session, actor, "import references", ", ".join(records), benchmark)
    return list(records)


def remove_reference(session: Session, actor: Caller, slug: str, name: str) -> None:
    benchmark = benchmark_to_organise(session, actor, slug)
    record = session.get(ReferenceRecord, (benchmark.id, name))
    if record is None:
        raise NotFound(f'{slug} has no reference called "{name}".')
    session.delete(record)
    audit.record(session, actor, "remove reference", name, benchmark)


def _add_row(
    benchmark: Benchmark, record: ReferenceRecord, row: dict[str, str], is_sure: bool
) -> None:
    if not row["system"] or not row["source"]:
        raise Refusal("Every row needs a system and a source.")
    value = parse_number(row["value"].removesuffix("%"))
    if value is None or not math.isfinite(value):
        raise Refusal(f'"{row["value"]}" is not a number. Write it as on the board, such as 87.1.')
    if row["source"] not in record.source:
        record.source += f"; {row['source']}"
    if row["date"]:
        record.reported_on = parse_date(row["date"])
    if row["task"].casefold() == "overall":
        if not benchmark.spec.overall:
            raise Refusal(f"{benchmark.spec.title} ranks each task alone. Name one of its tasks.")
        if record.overall is not None:
            raise Refusal(f"{record.name} has an overall score on an earlier line.")
        metrics = [each for task in benchmark.spec.counted_tasks for each in task.score_measures]
        _require_possible("The overall score", value, is_sure, metrics)
        record.overall = value
        return
    task = benchmark.task(row["task"])
    wanted = row["metric"].casefold() or (task.metrics[0] if len(task.metrics) == 1 else "")
    metric = next((each for each in task.metrics if each.casefold() == wanted.casefold()), None)
    if metric is None:
        raise Refusal(
            f'"{row["metric"]}" is no metric of {task.name}. Use {" or ".join(task.metrics)}.'
        )
    if metric in record.values.setdefault(task.name, {}):
        raise Refusal(f"{record.name} has {metric} on {task.name} on an earlier line.")
    metrics = [task.metric(metric)]
    _require_possible(f"{metrics[0].title} on {task.name}", value, is_sure, metrics)
    record.values[task.name][metric] = value


def _require_possible(what: str, value: float, is_sure: bool, metrics: Sequence[Metric]) -> None:
    if _is_percent(metrics) and 0 < abs(value) <= 1 and not is_sure:
        raise Refusal(
            f"{what} is in percent, and {value:g} could be a fraction. Write {100 * value:g}% if "
            f"it is one, or else {value:g}%."
        )
    low = min(each.bounds[0] for each in metrics)
    high = max(each.bounds[1] for each in metrics)
    if not low <= value <= high:
        limit = f"below {low:g}" if value < low else f"above {high:g}"
        advice = "in percent, such as 85.3" if _is_percent(metrics) else "as on the board"
        raise Refusal(f"{what} cannot be {limit}, and this is {value:g}. Write it {advice}.")


def _decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2])


def _is_percent(metrics: Sequence[Metric]) -> bool:
    return all(each.scale == 100 for each in metrics)


def _gaps(benchmark: Benchmark, record: ReferenceRecord) -> list[str]:
    return [
        f"{record.name} has no {metric} for {task}. Give all the metrics that rank a task, or none."
        for task, values in record.values.items()
        for metric in benchmark.task(task).ranking_metrics
        if metric not in values
    ]
