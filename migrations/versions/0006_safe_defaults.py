"""Default limits, the strangers' share, and tasks and phases that outlive their names."""

import hashlib
import tomllib
from collections import defaultdict
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_TIME = sa.DateTime(timezone=True)
_LIMITS = {"per_day", "per_30_days", "total"}

_EXEMPT = "UPDATE submissions SET is_exempt = (by_organiser AND NOT spends_quota)"
_DRAW_NAMES = "UPDATE label_revisions SET draw_name = task"
_JOB_BASES = """
UPDATE jobs SET base_source = coalesce(
    (SELECT source FROM earlier_sources
     WHERE benchmark_id = jobs.benchmark_id AND replaced_at > jobs.created_at
     ORDER BY replaced_at LIMIT 1),
    (SELECT source FROM benchmarks WHERE id = jobs.benchmark_id))
WHERE source IS NOT NULL
"""
# Registering used to approve, where the benchmark asked for no approval.
_APPROVED_BY_NOBODY = """
UPDATE registrations SET approved = NULL, needed_no_approval = true
WHERE approved AND (benchmark_id, user_id) NOT IN (
    SELECT benchmark_id, users.id FROM audit_events JOIN users ON users.name = detail
    WHERE action = 'approve entrant' AND benchmark_id IS NOT NULL)
"""
_ENTERED = """
SELECT enrolments.user_id FROM enrolments
JOIN submissions ON submissions.team_id = enrolments.team_id
JOIN phases ON phases.id = phase_id AND phases.benchmark_id = enrolments.benchmark_id
WHERE phases.benchmark_id = :benchmark
UNION SELECT user_id FROM submissions JOIN phases ON phases.id = phase_id
WHERE benchmark_id = :benchmark AND user_id IS NOT NULL
"""
_UNREGISTERED = f"""
INSERT INTO registrations (benchmark_id, user_id, answers)
SELECT :benchmark, id, '{{}}' FROM users WHERE id IN ({_ENTERED})
AND id NOT IN (SELECT user_id FROM registrations WHERE benchmark_id = :benchmark)
"""
_APPROVE = f"""
UPDATE registrations SET approved = true
WHERE benchmark_id = :benchmark AND approved IS NULL AND user_id IN ({_ENTERED})
AND (needed_no_approval OR :approves_all)
"""


def upgrade() -> None:
    _add_columns()
    _add_tables()
    for statement in (_EXEMPT, _DRAW_NAMES, _JOB_BASES, _APPROVED_BY_NOBODY):
        op.execute(statement)
    for benchmark_id, source in _run("SELECT id, source FROM benchmarks").all():
        keys = tomllib.loads(source)
        _keep_shares_and_quotas(benchmark_id, keys)
        _note_repeated_labels(benchmark_id)
        # Where organisers approve each entrant, whoever still waits for that goes on waiting.
        approves_all = not keys.get("rules", {}).get("approve_entrants")
        if approves_all:
            _run(_UNREGISTERED, benchmark=benchmark_id)
        _run(_APPROVE, benchmark=benchmark_id, approves_all=approves_all)
    _note_who_was_added()


def _run(statement: str, **values: Any) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(statement), values)


def _add_columns() -> None:
    def flag(name: str) -> sa.Column[bool]:
        return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())

    def json_list(name: str) -> sa.Column[Any]:
        return sa.Column(name, sa.JSON, nullable=False, server_default="[]")

    draw_name = sa.Column("draw_name", sa.Text, nullable=False, server_default="")
    columns: dict[str, list[sa.Column[Any]]] = {
        "users": [sa.Column("came_unasked", sa.Boolean)],
        "phases": [json_list("former_names"), sa.Column("kept_share", sa.Double)],
        "label_revisions": [draw_name, json_list("repeats")],
        "submissions": [flag("is_exempt")],
        "organisers": [flag("sees_external_ids")],
        "registrations": [flag("needed_no_approval"), flag("was_turned_away")],
        "jobs": [sa.Column("base_source", sa.Text), json_list("warnings")],
    }
    for table, added in columns.items():
        for column in added:
            op.add_column(table, column)
    with op.batch_alter_table("registrations") as registrations:
        registrations.alter_column("registered_at", existing_type=_TIME, nullable=True)


def _add_tables() -> None:
    def create(table: str, owner: str, *columns: sa.Column[Any]) -> None:
        name = f"{owner}_id"
        key = sa.ForeignKey(f"{owner}s.id", name=op.f(f"fk_{table}_{name}"), ondelete="CASCADE")
        own = sa.Column("id", sa.Integer), sa.Column(name, sa.Integer, key, nullable=False)
        op.create_table(table, *own, *columns, sa.PrimaryKeyConstraint("id", name=f"pk_{table}"))
        op.create_index(op.f(f"ix_{table}_{name}"), table, [name])

    create("stranger_uploads", "phase", sa.Column("at", _TIME, nullable=False))
    create(
        "tasks",
        "benchmark",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("former_names", sa.JSON, nullable=False),
        sa.Column("task_keys", sa.JSON),
    )


def _keep_shares_and_quotas(benchmark_id: int, keys: dict[str, Any]) -> None:
    """Keep the share of a phase with entries. A default limit counts only from now."""
    own = "SELECT id FROM phases WHERE benchmark_id = :benchmark AND name = :name"
    for phase in keys.get("phases", [{"name": "test"}]):
        phase_id = _run(own, benchmark=benchmark_id, name=phase["name"]).scalar_one()
        _run(
            "UPDATE phases SET kept_share = :share "
            "WHERE id = :phase AND id IN (SELECT phase_id FROM submissions)",
            share=float(phase.get("holdout_share", 0)),
            phase=phase_id,
        )
        if not _LIMITS & {*keys.get("rules", {}), *phase.get("rules", {})}:
            _run("UPDATE submissions SET spends_quota = false WHERE phase_id = :id", id=phase_id)


def _note_repeated_labels(benchmark_id: int) -> None:
    """Link a task's revisions in phases that once had the same labels: neither is practice.

    All its revisions are linked, since a fix in one phase leaves the labels much the same.
    """
    own = "SELECT r.id, phase_id, task FROM label_revisions r JOIN phases ON phases.id = phase_id"
    alike: dict[object, dict[tuple[int, str], str]] = defaultdict(dict)
    for id, phase, task in _run(f"{own} WHERE benchmark_id = :id", id=benchmark_id).all():
        packed = _run("SELECT packed FROM vault_labels WHERE revision_id = :id", id=id).scalar_one()
        alike[task, hashlib.sha256(packed).digest()][phase, task] = id
    repeats: dict[tuple[int, str], list[str]] = defaultdict(list)
    for ids in (each for each in alike.values() if len(each) > 1):
        for place in ids:
            repeats[place] += ids.values()
    columns = sa.column("phase_id"), sa.column("task"), sa.column("repeats", sa.JSON)
    revisions = sa.table("label_revisions", *columns)
    for (phase, task), linked in repeats.items():
        op.execute(sa.update(revisions).filter_by(phase_id=phase, task=task).values(repeats=linked))


def _note_who_was_added() -> None:
    """Mark the accounts that an admin or a roster made. How the others came was not noted."""
    _run(
        "UPDATE users SET came_unasked = false WHERE external_id IS NOT NULL OR name IN ("
        "SELECT detail FROM audit_events WHERE action IN ('add user', 'add admin') "
        "AND detail = users.name AND at >= users.created_at)"
    )
    # A roster's accounts were made together, just before its event.
    created_at, at = sa.column("created_at", _TIME), sa.column("at", _TIME)
    users = sa.table("users", sa.column("id"), sa.column("came_unasked", sa.Boolean), created_at)
    imports = sa.text("SELECT at, detail FROM audit_events WHERE action = 'import users'")
    for time, detail in op.get_bind().execute(imports.columns(at, sa.column("detail"))).all():
        made = sa.select(users.c.id).where(created_at.between(time - timedelta(minutes=1), time))
        last = made.order_by(created_at.desc()).limit(int(detail.split()[0])).correlate(None)
        op.execute(sa.update(users).where(users.c.id.in_(last)).values(came_unasked=False))
