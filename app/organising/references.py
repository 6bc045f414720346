"""Importing results that were reported elsewhere."""

import math
from datetime import date
from pathlib import Path
from statistics import fmean

from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark
from ..benchmarks.store import find_benchmark
from ..db import audit
from ..db.tables import ReferenceRecord
from ..errors import InvalidFiles, NotFound, Problem, Refusal
from ..numerals import parse_number
from ..reading.sheets import Sheet, read_sheet
from ..scoring.overall import overall_value
from ..spec.file import PRESET_FOLDER, PRESETS

_REQUIRED = ("system", "task", "metric", "value", "source")
_COLUMNS: dict[str, tuple[str, ...]] = dict.fromkeys((*_REQUIRED, "date"), ())


def read_references(preset_or_path: str) -> Sheet:
    is_preset = preset_or_path in PRESETS
    path = PRESET_FOLDER / f"{preset_or_path}-references.csv" if is_preset else Path(preset_or_path)
    return read_sheet(path, _COLUMNS, _REQUIRED)


def import_references(session: Session, slug: str, sheet: Sheet) -> list[str]:
    """Returns the systems' names. One that was imported before is replaced."""
    benchmark = find_benchmark(session, slug)
    records: dict[str, ReferenceRecord] = {}
    problems = []
    for line, row in sheet.rows:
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
            _add_row(benchmark, records[row["system"]], row)
        except Refusal as refusal:
            problems.append(Problem("bad_row", sheet.file, line, str(refusal)))
    for record in () if problems else records.values():
        problems += [Problem("bad_row", sheet.file, None, gap) for gap in _gaps(benchmark, record)]
    if problems:
        raise InvalidFiles(problems)
    for record in records.values():
        scores = {task: fmean(values.values()) for task, values in record.values.items()}
        if record.overall is None and (mean := overall_value(benchmark.spec, scores)) is not None:
            record.overall = round(mean, benchmark.spec.decimals)
        session.merge(record)
    audit.record(session, "import references", f"{slug}: {', '.join(records)}")
    return list(records)


def remove_reference(session: Session, slug: str, name: str) -> None:
    record = session.get(ReferenceRecord, (find_benchmark(session, slug).id, name))
    if record is None:
        raise NotFound(f'{slug} has no reference called "{name}".')
    session.delete(record)
    audit.record(session, "remove reference", f"{slug}: {name}")


def _add_row(benchmark: Benchmark, record: ReferenceRecord, row: dict[str, str]) -> None:
    if not row["system"] or not row["source"]:
        raise Refusal("Every row needs a system and a source.")
    value = parse_number(row["value"].removesuffix("%"))
    if value is None or not math.isfinite(value):
        raise Refusal(f'"{row["value"]}" is not a number. Write it as on the board, such as 87.1.')
    if row["source"] not in record.source:
        record.source += f"; {row['source']}"
    if row["date"]:
        record.reported_on = _date(row["date"])
    if row["task"].casefold() == "overall":
        if record.overall is not None:
            raise Refusal(f"{record.name} has an overall score on an earlier line.")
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
    record.values[task.name][metric] = value


def _gaps(benchmark: Benchmark, record: ReferenceRecord) -> list[str]:
    return [
        f"{record.name} has no {metric} for {task}. Give all of a task's metrics, or none."
        for task, values in record.values.items()
        for metric in benchmark.task(task).metrics
        if metric not in values
    ]


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text.replace("/", "-")[:10])
    except ValueError:
        raise Refusal(f'Write the date "{text}" as year-month-day, such as 2019-02-01.') from None
