"""Several teams for a person, mail, single sign-on and second factors."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_TIME = sa.DateTime(timezone=True)

# A team that kept its first name is led by its namesake, who invited the others.
_MEMBERSHIPS = """
INSERT INTO memberships (team_id, user_id, joined_at, is_captain)
SELECT teams.id, users.id, users.created_at, users.name_key = teams.name_key
FROM users JOIN teams ON teams.id = users.team_id
"""
_ENROLMENTS = """
INSERT INTO enrolments (user_id, benchmark_id, team_id)
SELECT DISTINCT users.id, phases.benchmark_id, users.team_id
FROM users
JOIN submissions ON submissions.team_id = users.team_id
JOIN phases ON phases.id = submissions.phase_id
"""
# Nobody noted who was in a team before, but an entry knows its sender.
_CARRIED = """
INSERT INTO carried_entries (user_id, submission_id)
SELECT users.id, submissions.id
FROM submissions JOIN users ON users.id = submissions.user_id
WHERE users.team_id != submissions.team_id
"""
_LINKS_THAT_BLOCKED_USERS_KNOW = """
DELETE FROM links WHERE team_id IN (SELECT team_id FROM users WHERE disabled)
"""


def upgrade() -> None:
    _add_teams()
    _add_ways_in()
    _add_mail()
    for statement in (_MEMBERSHIPS, _ENROLMENTS, _CARRIED, _LINKS_THAT_BLOCKED_USERS_KNOW):
        op.execute(statement)


def _add_teams() -> None:
    _create(
        "memberships",
        {"team_id": "teams", "user_id": "users", "joined_at": _TIME, "is_captain": sa.Boolean()},
        key=2,
        indexed=["user_id"],
    )
    _create(
        "enrolments",
        {"user_id": "users", "benchmark_id": "benchmarks", "team_id": "teams"},
        key=2,
        indexed=["team_id"],
    )
    for table, holder in (
        ("carried_entries", {"user_id": "users"}),
        ("unclaimed_entries", {"identity": sa.Text()}),
    ):
        _create(table, {**holder, "submission_id": "submissions"}, key=2, indexed=["submission_id"])
    _create(
        "merge_requests",
        {"team_id": "teams", "host_id": "teams", "user_id": "users"},
        key=1,
        indexed=["host_id", "user_id"],
    )
    with op.batch_alter_table("audit_events") as events:
        events.add_column(sa.Column("team_id", sa.Integer()))
        events.create_index(op.f("ix_audit_events_team_id"), ["team_id"])
        events.create_foreign_key(
            op.f("fk_audit_events_team_id"), "teams", ["team_id"], ["id"], ondelete="SET NULL"
        )


def _add_ways_in() -> None:
    _create(
        "sso_identities",
        {"issuer": sa.Text(), "subject": sa.Text(), "user_id": "users"},
        key=2,
        indexed=["user_id"],
    )
    codes = {"recovery_digests": sa.JSON(), "recovery_made_at": _TIME}
    _create(
        "second_factors",
        {"user_id": "users", "key": sa.Text(), "last_step": sa.Integer(), **codes},
        key=1,
    )
    needs_code = sa.Column("needs_code", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("sign_ins", needs_code)
    op.add_column("tokens", sa.Column("expires_at", _TIME))
    op.add_column("tokens", sa.Column("last_used_at", _TIME))
    op.add_column("links", sa.Column("details", sa.JSON()))
    op.create_index(op.f("ix_links_expires_at"), "links", ["expires_at"])


def _add_mail() -> None:
    op.add_column("users", sa.Column("email", sa.Text()))
    op.add_column("users", sa.Column("unverified_email", sa.Text()))
    wants = sa.Column("wants_notices", sa.Boolean, nullable=False, server_default=sa.true())
    op.add_column("users", wants)
    op.create_index(op.f("ix_users_email"), "users", ["email"], unique=True)
    optional = ["path", "link", "invitation", "failure"]
    texts = {name: sa.Text() for name in ("address", "subject", "text", *optional)}
    times = {"created_at": _TIME, "due_at": _TIME}
    _create(
        "outbox",
        {"id": sa.Text(), "user_id": "users", **texts, **times, "tries": sa.Integer()},
        key=1,
        indexed=["user_id", "due_at"],
        optional=["user_id", "due_at", *optional],
    )


def _create(
    table: str, columns: dict[str, Any], key: int, indexed: Any = (), optional: Any = ()
) -> None:
    """A column has a type, or the name of the table that owns its rows. The first are the key."""

    def column(name: str, kind: Any) -> sa.Column[Any]:
        if not isinstance(kind, str):
            return sa.Column(name, kind, nullable=name in optional)
        owner = sa.ForeignKey(f"{kind}.id", name=op.f(f"fk_{table}_{name}"), ondelete="CASCADE")
        id_type = sa.Text() if kind == "submissions" else sa.Integer()
        return sa.Column(name, id_type, owner, nullable=name in optional, autoincrement=False)

    primary_key = sa.PrimaryKeyConstraint(*list(columns)[:key], name=op.f(f"pk_{table}"))
    op.create_table(table, *(column(*each) for each in columns.items()), primary_key)
    for name in indexed:
        op.create_index(op.f(f"ix_{table}_{name}"), table, [name])
