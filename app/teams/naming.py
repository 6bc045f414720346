"""Renaming a team, which any member may do."""

from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..accounts.teams import own_team, rename_team
from .shared import tell_team


def rename(session: Session, caller: Caller, team_id: int, name: str) -> None:
    team = own_team(session, caller.user_id, team_id)
    earlier = team.name
    rename_team(session, team.id, name)
    if team.name != earlier:
        sentence = f'{caller.name} renamed "{earlier}" to "{team.name}".'
        tell_team(session, caller, team, "rename team", sentence)
