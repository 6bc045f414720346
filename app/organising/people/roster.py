"""Importing a class roster: all of it, or nothing. It is planned first, so the write is short."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from ... import audit
from ...accounts.addresses import normal_address
from ...accounts.callers import COMMAND_LINE
from ...accounts.enrolments import claim_entries, enrol_members, identities_with_entries
from ...accounts.links import PASSWORD_PATH, store_links
from ...accounts.names import checked_name, name_key
from ...accounts.passwords import letter_from_admin
from ...accounts.secrets import new_secret
from ...accounts.teams import numbered
from ...core.errors import Conflict, InvalidFiles, Problem, Refusal
from ...core.text import quoted
from ...db.account_tables import Membership
from ...db.base import now
from ...db.batches import insert_many
from ...db.engine import Database, settings_of
from ...db.tables import AuditEvent, Team, User
from ...mail.outbox import Recipient, post
from ..sheets import Sheet, read_sheet

_COLUMNS = {
    "name": ("user", "username", "student"),
    "team": ("group", "team name"),
    "external_id": ("id", "student id", "student number"),
    "email": ("e-mail", "mail", "email address", "e-mail address"),
}


@dataclass(frozen=True)
class Newcomer:
    name: str
    key: str
    team: str
    team_key: str
    external_id: str | None
    email: str | None = None


def read_roster(path: Path) -> Sheet:
    return read_sheet(path, _COLUMNS, required=["name"])


class RosterImport:
    def __init__(self, database: Database, sheet: Sheet) -> None:
        self._database, self._sheet = database, sheet
        with database.read() as session:
            self._directory = _Directory(_people(session), sheet)
        self.newcomers = self._directory.newcomers()
        self.warnings = self._directory.warnings
        self._secrets = {each.key: new_secret() for each in self.newcomers}

    def password_path(self, newcomer: Newcomer) -> str:
        """Return the path of the newcomer's password link, which works after the commit."""
        return PASSWORD_PATH + self._secrets[newcomer.key]

    def commit(self) -> int:
        """Add the newcomers and their teams, and return how many are mailed a link."""
        with self._database.write(changes_pages=False) as session:
            directory, people = self._directory, _people(session)
            if people != directory.people:
                directory = _Directory(people, self._sheet)
                if directory.newcomers() != self.newcomers:
                    raise Conflict(
                        "Someone took one of these names meanwhile. Run the command again."
                    )
            teams = [{"name": name, "name_key": key} for key, name in directory.new_teams.items()]
            team_ids = _insert(session, Team, teams)
            users = [
                {"name": each.name, "name_key": each.key, "external_id": each.external_id}
                | {"team_id": team_ids[each.team_key], "email": each.email}
                for each in self.newcomers
            ]
            user_ids = _insert(session, User, users)
            secrets = {secret: user_ids[key] for key, secret in self._secrets.items()}
            store_links(session, "password", secrets)
            audit.record(session, COMMAND_LINE, "import users", f"{len(users)} added")
            places = [
                {"team_id": team_ids[each.team_key], "user_id": user_ids[each.key]}
                for each in self.newcomers
            ]
            insert_many(session, Membership, [each | {"joined_at": now()} for each in places])
            for key in {each.team_key for each in self.newcomers} - directory.new_teams.keys():
                enrol_members(session, team_ids[key])
            return self._welcome(session, user_ids)

    def _welcome(self, session: Session, user_ids: dict[str, int]) -> int:
        by_address = {each.email: each for each in self.newcomers if each.email}
        for address in identities_with_entries(session, by_address):
            claim_entries(session, user_ids[by_address[address].key], address)
        settings = settings_of(session)
        letters = (
            (Recipient(user_ids[each.key], address), letter_from_admin(settings, each.name))
            for address, each in by_address.items()
        )
        return post(session, letters)


def _insert(session: Session, table: type[Team | User], rows: list[Any]) -> dict[str, int]:
    """Insert the rows, and return every id in the table by its name's key."""
    insert_many(session, table, rows)
    return dict(session.connection().execute(select(table.name_key, table.id)).all())


class _People(NamedTuple):
    teams: Sequence[Any]
    users: Sequence[Any]
    abandoned: set[str]


def _people(session: Session) -> _People:
    teams = select(Team.name_key, Team.name).order_by(Team.id)
    columns = select(User.name_key, User.name, Team.name_key, User.external_id, User.email)
    users = columns.join_from(User, Membership).join_from(Membership, Team)
    execute = session.connection().execute
    # Unlike the team of an imported entry, which has never had a member or a history.
    left = Team.id.in_(select(AuditEvent.team_id)), Team.id.not_in(select(Membership.team_id))
    abandoned = set(session.scalars(select(Team.name_key).where(*left)))
    return _People(execute(teams).all(), execute(users.order_by(User.id, Team.id)).all(), abandoned)


class _Directory:
    """The site's users and teams, against which a roster is checked without a query a row."""

    def __init__(self, people: _People, sheet: Sheet) -> None:
        self.people, self._sheet = people, sheet
        self._keys = {row["name"]: name_key(row["name"]) for _, row in sheet.rows}
        self.new_teams: dict[str, str] = {}
        self._team_names: dict[str, str] = dict(people.teams)
        self._abandoned = people.abandoned
        self.warnings: list[Problem] = []
        self._users: dict[str, tuple[set[str], str | None]] = {}
        self._addresses: dict[str, str] = {}
        self._outsiders: dict[str, list[str]] = defaultdict(list)
        listed = set(self._keys.values())
        for key, name, team_key, external_id, address in people.users:
            self._users.setdefault(key, (set(), external_id))[0].add(team_key)
            self._addresses[address] = name
            if key not in listed:
                self._outsiders[team_key].append(name)

    def newcomers(self) -> list[Newcomer]:
        """Return the roster's people in order, without those whom an earlier import added."""
        found, problems = [], []
        first_line: dict[str, int] = {}
        # Named teams first, so that a team of one cannot take a name that the roster gives another.
        for line, row in sorted(self._sheet.rows, key=lambda each: not each[1]["team"]):
            try:
                if not row["name"]:
                    raise Refusal("This row has no name.")
                name, key = checked_name(row["name"], "user"), self._keys[row["name"]]
                if (earlier := first_line.setdefault(key, line)) != line:
                    raise Conflict(f'"{name}" is also on line {earlier}. Names must differ.')
                if newcomer := self._enrol(name, key, row["team"], row["external_id"] or None):
                    found.append((line, self._with_address(newcomer, row["email"], line)))
            except Refusal as refusal:
                problems.append(Problem("bad_row", self._sheet.file, line, str(refusal)))
        if problems:
            raise InvalidFiles(sorted(problems, key=lambda problem: problem.line or 0))
        return [newcomer for _, newcomer in sorted(found, key=lambda pair: pair[0])]

    def _with_address(self, newcomer: Newcomer, typed: str, line: int) -> Newcomer:
        """Give the newcomer their address. A bad one only warns: their link works without it."""
        address = normal_address(typed)
        if address and address not in self._addresses:
            self._addresses[address] = newcomer.name
            return replace(newcomer, email=address)
        if typed:
            fault = f"the address of {self._addresses[address]}" if address else "no mail address"
            message = (
                f"{quoted(typed)} is {fault}, so {newcomer.name} gets none. Send the link yourself."
            )
            self.warnings.append(Problem("bad_address", self._sheet.file, line, message))
        return newcomer

    def _enrol(self, name: str, key: str, team: str, external_id: str | None) -> Newcomer | None:
        if key in self._users:
            team_keys, stored_id = self._users[key]
            has_moved = team and name_key(team) not in team_keys
            if stored_id != external_id or (has_moved and not stored_id):
                raise Conflict(f'"{name}" exists already, with another team or external id.')
            if has_moved:
                message = f"{name} is not in the team {quoted(team)}, and stays where they are."
                self.warnings.append(Problem("other_team", self._sheet.file, None, message))
            return None
        if team:
            team = checked_name(team, "team")
        else:
            team = next(each for each in numbered(name) if name_key(each) not in self._team_names)
        if (team_key := name_key(team)) not in self._team_names:
            self._team_names[team_key] = self.new_teams[team_key] = team
        team = self._team_names[team_key]
        # Joining would show the roster's entries to whoever holds that name.
        if outsiders := self._outsiders.get(team_key):
            raise Conflict(
                f'The team "{team}" exists, with {outsiders[0]}, who is not on this roster. '
                "List them too, or use another team name."
            )
        if team_key in self._abandoned:
            raise Conflict(f'The team "{team}" has entries of people who left. Use another name.')
        return Newcomer(name, key, team, team_key, external_id)
