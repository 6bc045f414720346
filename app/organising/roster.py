"""Importing a class roster: all of it, or nothing."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.orm import Session

from ..accounts.links import password_link
from ..accounts.names import checked_name, name_key
from ..accounts.teams import create_team, members, team_named
from ..accounts.users import create_user, user_named
from ..db import audit
from ..db.tables import Team
from ..errors import Conflict, InvalidFiles, Problem, Refusal
from ..reading.sheets import Sheet, read_sheet

_COLUMNS = {
    "name": ("user", "username", "student"),
    "team": ("group", "team name"),
    "external_id": ("id", "student id", "student number"),
}


@dataclass(frozen=True)
class Enrolment:
    name: str
    team: str
    external_id: str | None
    password_path: str | None
    """None for someone whom an earlier import added."""


def read_roster(path: Path) -> Sheet:
    return read_sheet(path, _COLUMNS, required=["name"])


def import_roster(session: Session, sheet: Sheet) -> list[Enrolment]:
    roster_names = {name_key(row["name"]) for _, row in sheet.rows}
    enrolments, problems = [], []
    first_line: dict[str, int] = {}
    # Named teams first, so that a team of one cannot take a name that the roster gives to another.
    for line, row in sorted(sheet.rows, key=lambda each: not each[1]["team"]):
        try:
            if not row["name"]:
                raise Refusal("This row has no name.")
            if (earlier := first_line.setdefault(name_key(row["name"]), line)) != line:
                raise Conflict(f'"{row["name"]}" is also on line {earlier}. Names must differ.')
            enrolments.append((line, _enrol(session, row, roster_names)))
        except Refusal as refusal:
            problems.append(Problem("bad_row", sheet.file, line, str(refusal)))
    if problems:
        raise InvalidFiles(sorted(problems, key=lambda problem: problem.line or 0))
    added = sum(each.password_path is not None for _, each in enrolments)
    audit.record(session, "import users", f"{added} added")
    return [each for _, each in sorted(enrolments, key=lambda pair: pair[0])]


def _enrol(session: Session, row: dict[str, str], roster_names: set[str]) -> Enrolment:
    name, external_id = checked_name(row["name"], "user"), row["external_id"] or None
    user, link = user_named(session, name), None
    if user is None:
        team = _team(session, row["team"], roster_names) if row["team"] else None
        user = create_user(session, name, team=team)
        user.external_id = external_id
        link = password_link(session, user.id)
    team_name = session.get_one(Team, user.team_id).name
    is_elsewhere = row["team"] and name_key(row["team"]) != name_key(team_name)
    if link is None and (is_elsewhere or user.external_id != external_id):
        raise Conflict(f'"{name}" exists already, with another team or external id.')
    return Enrolment(user.name, team_name, user.external_id, link)


def _team(session: Session, name: str, roster_names: set[str]) -> Team:
    team = team_named(session, checked_name(name, "team"))
    if team is None:
        return create_team(session, name)
    # Joining would show the roster's entries to whoever holds that name.
    if outsiders := [
        user.name for user in members(session, team.id) if user.name_key not in roster_names
    ]:
        raise Conflict(
            f'The team "{team.name}" exists, with {outsiders[0]}, who is not on this roster. '
            "List them too, or use another team name."
        )
    return team
