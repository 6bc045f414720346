"""Deleting an account, by its owner or by an admin."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from ... import audit
from ...accounts.callers import COMMAND_LINE, Caller, require_fresh_sign_in
from ...accounts.enrolments import benchmarks_entered, leave_unclaimed
from ...accounts.names import name_key
from ...accounts.single_sign_on import identities_of
from ...accounts.teams import members, teams_of
from ...accounts.users import find_user
from ...benchmarks.store import all_benchmarks
from ...core.errors import Conflict, Refusal
from ...core.text import listed, quoted
from ...db.tables import Submission, User
from ...leaderboard.entries import count_where
from ...teams.leaving import dissolve_if_empty, end_membership
from ...teams.shared import tell_of_departure
from .organisers import organisers_of


def effects_of_deleting(session: Session, caller: Caller) -> list[str]:
    """Say what deleting the caller's account does.

    Refuse if the site or a benchmark would be left with nobody to run it.
    """
    user = session.get_one(User, caller.user_id)
    other_admins = select(User.id).where(User.is_admin, ~User.disabled, User.id != user.id)
    if user.is_admin and not session.scalar(other_admins.limit(1)):
        raise Conflict("You are the site's last admin. Make someone else one first.")
    for benchmark in all_benchmarks(session):
        active = [each for each in organisers_of(session, benchmark) if not each.disabled]
        if active == [user] and not user.is_admin:
            raise Conflict(
                f"You are the last organiser of {benchmark.spec.title}. Add another first."
            )
    effects = ["Your name, password, address, tokens and registrations are erased."]
    if entered := [
        each for each in teams_of(session, user.id) if benchmarks_entered(session, each.id)
    ]:
        effects += [
            f"The entries of {listed(quoted(each.name) for each in entered)} stay, under the "
            "team's name. If you want to rename a team or withdraw an entry, do so first.",
            "The quota that you have spent stays spent. It also counts for a later account with "
            "the same address or single sign-on, of which only a digest is kept.",
        ]
    return [
        *effects,
        "The audit trail keeps your name beside what you did.",
        "It cannot be undone.",
    ]


def delete_own_account(session: Session, caller: Caller, typed_name: str) -> None:
    require_fresh_sign_in(caller)
    effects_of_deleting(session, caller)
    if name_key(typed_name) != name_key(caller.name):
        raise Refusal(f"To delete your account, type its name: {caller.name}.")
    _delete(session, caller, session.get_one(User, caller.user_id), "deleted their account")
    audit.record(session, caller, "delete own account")


def delete_user(session: Session, name: str) -> int:
    """Delete the account, and count the entries that its teams keep."""
    user = find_user(session, name)
    teams = _delete(session, COMMAND_LINE, user, "had their account deleted")
    audit.record(session, COMMAND_LINE, "delete user", user.name)
    return count_where(session, Submission.team_id.in_(teams))


def _delete(session: Session, actor: Caller, user: User, cause: str) -> list[int]:
    """Tell their teams why they go, delete them, and return the ids of those teams."""
    teams = teams_of(session, user.id)
    for team in teams:
        if len(members(session, team.id)) > 1 or benchmarks_entered(session, team.id):
            sentence = f'{user.name} {cause}, and so left "{team.name}".'
            tell_of_departure(session, actor, team, "leave team", sentence)
        end_membership(session, user.id, team.id)
    for identity in filter(None, [user.email, *identities_of(session, user.id)]):
        leave_unclaimed(session, user.id, identity)
    session.delete(user)
    session.flush()
    for team in teams:
        dissolve_if_empty(session, team.id)
    return [team.id for team in teams]
