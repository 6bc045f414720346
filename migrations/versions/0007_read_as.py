"""Entries record how their files were read. Benchmarks state what their scores relied on."""

from importlib.metadata import entry_points
from typing import Any

import sqlalchemy as sa
import tomlkit
from alembic import op

revision = "0007"
down_revision = "0006"

_OF_CLASSES = {"precision", "recall", "precision_macro", "recall_macro", "f1_micro"}
# An installed plug-in used to win over these built-in metrics.
_GAVE_WAY = {
    "classification": {*_OF_CLASSES, "krippendorff_alpha"},
    "multi_answer": {*_OF_CLASSES, "krippendorff_alpha"},
    "regression": {"mse", "rmsle", "mae_macro", "r2", "kendall", "krippendorff_alpha"},
}
_BENCHMARKS = sa.table("benchmarks", sa.column("id"), sa.column("source"))


def upgrade() -> None:
    op.add_column("submissions", sa.Column("read_as", sa.JSON, nullable=False, server_default="{}"))
    execute = op.get_bind().execute
    for key, source in execute(sa.select(_BENCHMARKS)).all():
        document = tomlkit.parse(source)
        for task in document.get("tasks", ()):
            _state_old_defaults(task, document.get("decimals", 1))
        if (stated := tomlkit.dumps(document)) != source:
            execute(sa.update(_BENCHMARKS).filter_by(id=key).values(source=stated))


def _state_old_defaults(task: Any, decimals: int) -> None:
    kind, metrics = task["kind"], list(map(str, task["metrics"]))
    if plugins := [m for m in metrics if m in _GAVE_WAY.get(kind, ()) and _is_installed(m, kind)]:
        task["plugin_metrics"] = plugins
    errors = [name for name in metrics if name in ("rmse", "mae") and kind == "regression"]
    # The overall score of several tasks has the benchmark's decimals, whatever each task's are.
    if errors and min(decimals, task.get("decimals", decimals)) < 3:
        fewest = tomlkit.inline_table()
        fewest.update(dict.fromkeys(errors, 0))
        task["fewest_decimals"] = fewest


def _is_installed(name: str, kind: str) -> bool:
    for entry in entry_points(group="goldboard.metrics", name=name):
        try:
            return kind in (getattr(entry.load(), "kinds", None) or [kind])
        except Exception:  # a plug-in that does not load still took the name
            return True
    return False
