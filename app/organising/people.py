"""Admins' acts on users and teams. Links are returned as paths on the site."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from .. import audit
from ..access import benchmark_to_organise, require_admin
from ..accounts import links
from ..accounts.callers import COMMAND_LINE, Caller
from ..accounts.sign_ins import end_sign_ins
from ..accounts.teams import create_team, find_team, members
from ..accounts.tokens import create_token
from ..accounts.users import create_user, find_user
from ..db.engine import Database
from ..db.tables import EVERY_TASK, Submission, Team
from ..errors import Conflict
from ..submissions.quota import add_slots
from .stamps import lock_benchmarks


def add_user(session: Session, name: str, password_hash: str | None, is_admin: bool) -> str | None:
    """Without a password, returns the link that sets one."""
    user = create_user(session, name, password_hash, is_admin=is_admin)
    audit.record(session, COMMAND_LINE, "add admin" if is_admin else "add user", user.name)
    return None if password_hash else links.password_link(session, user.id)


def invite(session: Session, actor: Caller, count: int) -> list[str]:
    require_admin(session, actor)
    audit.record(session, actor, "invite", f"{count} links")
    return links.sign_up_links(session, count)


def reset_password(session: Session, actor: Caller, name: str) -> str:
    require_admin(session, actor)
    user = find_user(session, name)
    audit.record(session, actor, "password link", user.name)
    return links.password_link(session, user.id)


def issue_token(session: Session, name: str, label: str, for_organising: bool) -> str:
    user = find_user(session, name)
    if user.disabled:
        raise Conflict(f"{user.name} is disabled. Use `goldboard user enable` first.")
    action = "create organiser token" if for_organising else "create token"
    audit.record(session, COMMAND_LINE, action, user.name)
    return create_token(session, user.id, label, for_organising=for_organising)


def set_disabled(session: Session, actor: Caller, name: str, disabled: bool) -> None:
    require_admin(session, actor)
    user = find_user(session, name)
    if disabled and user.id == actor.user_id:
        raise Conflict("You cannot block yourself. Ask another admin.")
    user.disabled = disabled
    if disabled:
        end_sign_ins(session, user.id)
    audit.record(session, actor, "disable user" if disabled else "enable user", user.name)


def set_admin(session: Session, name: str, is_admin: bool) -> None:
    user = find_user(session, name)
    user.is_admin = is_admin
    audit.record(session, COMMAND_LINE, "promote user" if is_admin else "demote user", user.name)


def set_may_host(session: Session, actor: Caller, name: str, may_host: bool) -> None:
    require_admin(session, actor)
    user = find_user(session, name)
    user.may_host = may_host
    audit.record(session, actor, "let host" if may_host else "stop hosting", user.name)


def entries_lost_with(session: Session, name: str) -> int:
    """Entries belong to the team, and go only with its last member."""
    team_id = find_user(session, name).team_id
    if len(members(session, team_id)) > 1:
        return 0
    return session.scalars(select(func.count()).where(Submission.team_id == team_id)).one()


def delete_user(database: Database, name: str) -> None:
    with database.write(first=lock_benchmarks) as session:
        user, lost = find_user(session, name), entries_lost_with(session, name)
        audit.record(session, COMMAND_LINE, "delete user", f"{user.name}, {lost} entries")
        session.delete(user)
        session.flush()
        links.revoke_team_link(session, user.team_id)
        if not members(session, user.team_id):
            session.execute(delete(Team).where(Team.id == user.team_id))


def remove_member(session: Session, name: str) -> str:
    """Puts the user in a new team of one, and returns its name. The entries stay behind."""
    user = find_user(session, name)
    old = session.get_one(Team, user.team_id)
    if len(members(session, old.id)) == 1:
        raise Conflict(f'{user.name} is the only member of "{old.name}".')
    new = create_team(session, user.name)
    user.team_id = new.id
    # Or they could walk straight back in.
    links.revoke_team_link(session, old.id)
    audit.record(session, COMMAND_LINE, "remove member", f"{user.name} from {old.name}")
    return new.name


def grant_slots(
    session: Session,
    actor: Caller,
    slug: str,
    phase_name: str | None,
    team: str,
    task: str | None,
    slots: int,
) -> str:
    """Returns where they can be used, in words."""
    benchmark, found = benchmark_to_organise(session, actor, slug), find_team(session, team)
    phase = benchmark.phase(phase_name)
    if task and benchmark.spec.overall:
        raise Conflict(f"The tasks of {slug} share one quota. Leave --task out.")
    task = benchmark.task(task).name if task else EVERY_TASK
    add_slots(session, found.id, phase.id, task, slots)
    on_task = "" if benchmark.spec.overall else f" on {task or 'each task'}"
    detail = f"{phase.name}: {slots} to {found.name}{on_task}"
    audit.record(session, actor, "grant quota", detail, benchmark)
    return f'in the phase "{phase.name}"{on_task}'
