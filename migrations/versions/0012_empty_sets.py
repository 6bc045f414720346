"""Benchmarks state that two empty sets scored 0, and which new metrics' names were their own."""

import re
from typing import Any

import sqlalchemy as sa
import tomlkit
from alembic import op

revision = "0012"
down_revision = "0011"

# A waiting edit, or an earlier file that is brought back, must not move a score either.
_SOURCES = {
    "benchmarks": ("source",),
    "earlier_sources": ("source",),
    "jobs": ("source", "base_source"),
}
_NOW_BUILT_IN = {"generation": r"rougeLsum", "ranking": r"apk@[1-9][0-9]{0,5}"}


def upgrade() -> None:
    execute = op.get_bind().execute
    for name, columns in _SOURCES.items():
        for column in map(sa.column, columns):
            table = sa.table(name, column)
            stored = sa.select(column).where(column.is_not(None)).distinct()
            for source in execute(stored).scalars().all():
                if (stated := _with_old_defaults(source)) != source:
                    execute(sa.update(table).where(column == source).values({column: stated}))


def _with_old_defaults(source: str) -> str:
    document = tomlkit.parse(source)
    for task in document.get("tasks", ()):
        _state_old_defaults(task)
    return tomlkit.dumps(document)


def _state_old_defaults(task: Any) -> None:
    kind, metrics = task["kind"], list(map(str, task["metrics"]))
    if kind == "multi_label" and {"f1_samples", "jaccard"} & set(metrics):
        task.setdefault("empty_score", 0)
    plugins = list(map(str, task.get("plugin_metrics", ())))
    own = [m for m in metrics if kind in _NOW_BUILT_IN and re.fullmatch(_NOW_BUILT_IN[kind], m)]
    if added := [name for name in own if name not in plugins]:
        task["plugin_metrics"] = plugins + added
