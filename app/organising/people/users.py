"""Admins' acts on users and teams. Links are returned as paths on the site."""

from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import delete
from sqlalchemy.orm import Session

from ... import audit
from ...access import benchmark_to_organise, require_admin
from ...accounts import links, second_factor, unlinking
from ...accounts.addresses import checked_address, set_address
from ...accounts.callers import COMMAND_LINE, Caller, find_caller
from ...accounts.passwords import letter_from_admin
from ...accounts.sign_ins import end_sign_ins
from ...accounts.teams import find_team, members, teams_of
from ...accounts.tokens import create_token
from ...accounts.users import create_user, find_user
from ...core.errors import Conflict
from ...core.text import listed, quoted
from ...db.account_tables import MergeRequest
from ...db.engine import settings_of
from ...db.tables import EVERY_TASK, Team, User
from ...mail.outbox import Recipient, post
from ...submissions.rules.quota import add_slots
from ...teams import leaving
from ...teams.shared import tell_of_departure


class PasswordLink(NamedTuple):
    path: str
    mailed_to: str | None
    """The mail has a link of its own. Using either ends both."""


def add_user(
    session: Session, name: str, password_hash: str | None, is_admin: bool, email: str | None = None
) -> PasswordLink | None:
    """Add a user and, if they have no password, return the link that sets one."""
    user = create_user(session, name, password_hash, is_admin=is_admin)
    if email:
        set_address(session, user, checked_address(email))
    audit.record(session, COMMAND_LINE, "add admin" if is_admin else "add user", user.name)
    return None if password_hash else _password_link(session, user)


def invite(session: Session, actor: Caller, count: int) -> list[str]:
    require_admin(session, actor)
    audit.record(session, actor, "invite", f"{count} links")
    return links.sign_up_links(session, count)


def reset_password(session: Session, actor: Caller, name: str) -> PasswordLink:
    require_admin(session, actor)
    user = find_user(session, name)
    audit.record(session, actor, "password link", user.name)
    return _password_link(session, user)


def _password_link(session: Session, user: User) -> PasswordLink:
    path = links.password_link(session, user.id)
    letter = letter_from_admin(settings_of(session), user.name)
    is_mailed = user.email and post(session, [(Recipient(user.id, user.email), letter)])
    return PasswordLink(path, user.email if is_mailed else None)


def set_email(session: Session, name: str, email: str | None) -> str | None:
    user = find_user(session, name)
    set_address(session, user, checked_address(email) if email else None)
    audit.record(session, COMMAND_LINE, "set address" if email else "remove address", user.name)
    return user.email


def reset_second_factor(session: Session, name: str) -> None:
    user = find_user(session, name)
    if not second_factor.turn_off(session, user.id):
        raise Conflict(f"{user.name} has no second factor.")
    end_sign_ins(session, user.id)
    audit.record(session, COMMAND_LINE, "reset second factor", user.name)


def unlink_sign_on(session: Session, actor: Caller, name: str) -> None:
    require_admin(session, actor)
    user = find_user(session, name)
    if user.id == actor.user_id:
        raise Conflict("Unlink your own sign-on on your account page.")
    unlinking.unlink(session, user)
    audit.record(session, actor, "unlink single sign-on", user.name)


def issue_token(
    session: Session, name: str, label: str, for_organising: bool, days: int | None = None
) -> str:
    user = find_user(session, name)
    if (holder := find_caller(session, user.id)) is None:
        raise Conflict(f"{user.name} is disabled. Use `goldboard user enable` first.")
    if for_organising and holder.lacks_second_factor:
        raise Conflict(f"{user.name} must first set up a second factor, on their account page.")
    action = "create organiser token" if for_organising else "create token"
    audit.record(session, COMMAND_LINE, action, user.name)
    return create_token(session, user.id, label, for_organising=for_organising, days=days)


def set_disabled(session: Session, actor: Caller, name: str, disabled: bool) -> None:
    require_admin(session, actor)
    user = find_user(session, name)
    if disabled and user.id == actor.user_id:
        raise Conflict("You cannot block yourself. Ask another admin.")
    if disabled and not user.disabled:
        end_sign_ins(session, user.id)
        session.execute(delete(MergeRequest).filter_by(user_id=user.id))
        for team in teams_of(session, user.id):
            if links.live_team_link(session, team.id):
                sentence = f'An admin blocked {user.name} of "{team.name}".'
                tell_of_departure(session, actor, team, "end invitation", sentence)
            links.revoke_team_link(session, team.id)  # or they could come back under a new name
    user.disabled = disabled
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


def remove_member(
    session: Session, name: str, team_name: str | None = None
) -> tuple[str, str | None]:
    """Remove a user from the named team, or else from their default team.

    Return its name and, if their default team changed, the new one's.
    """
    user = find_user(session, name)
    team = find_team(session, team_name) if team_name else session.get_one(Team, user.team_id)
    if team not in (own := teams_of(session, user.id)):
        theirs = listed(quoted(each.name) for each in own)
        raise Conflict(f"{user.name} is not in {quoted(team.name)}, only in {theirs}.")
    if len(members(session, team.id)) == 1:
        advice = " Name another of their teams with --team." if len(own) > 1 else ""
        raise Conflict(f'{user.name} is the only member of "{team.name}".{advice}')
    was_default = team.id == user.team_id
    leaving.remove_member(session, COMMAND_LINE, team, user)
    return team.name, session.get_one(Team, user.team_id).name if was_default else None


class Grant(BaseModel):
    team: str
    slots: int = Field(default=1, ge=1, le=10_000)
    phase: str | None = Field(default=None, description="By default, the phase that opened last.")
    task: str | None = Field(default=None, description="Where tasks are ranked apart.")


def grant_slots(
    session: Session,
    actor: Caller,
    slug: str,
    phase_name: str | None,
    team: str,
    task: str | None,
    slots: int,
) -> str:
    """Grant a team extra slots, and return where they can be used, in words."""
    benchmark, found = benchmark_to_organise(session, actor, slug), find_team(session, team)
    phase = benchmark.phase(phase_name)
    if task and benchmark.spec.overall:
        raise Conflict(f"The tasks of {slug} share one quota. Name no task.")
    task = benchmark.task(task).name if task else EVERY_TASK
    add_slots(session, found.id, phase.id, task, slots)
    on_task = "" if benchmark.spec.overall else f" on {task or 'each task'}"
    detail = f"{phase.name}: {slots} to {found.name}{on_task}"
    audit.record(session, actor, "grant quota", detail, benchmark)
    return f'in the phase "{phase.name}"{on_task}'
