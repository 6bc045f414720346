"""Where the database is, from the settings."""

import re
from pathlib import Path

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from ..core.errors import Refusal
from ..core.settings import Settings

_POSTGRES_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "5000"}
_SEVERAL_HOSTS = re.compile(r"(postgres[\w+]*://(?:[^@]*@)?)([^/?@]*,[^/?@]*)([/?][^@]*|)")


def database_url(settings: Settings, may_create: bool) -> URL:
    if settings.database_url is None:
        if may_create:
            _make_private_folder(settings.data_dir)
        return _sqlite_url(settings.data_dir / "goldboard.db", may_create)
    # The rest of such a password would be read as the host, and quoted in the error about it.
    if re.match(r"postgres[^@]*://[^@]*:[^@]*@[^?]*@", settings.database_url):
        raise Refusal("GOLDBOARD_DATABASE_URL: write each @ in the password as %40.")
    try:
        url = _parsed(settings.database_url)
    except (ArgumentError, ProgrammingError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        query = _POSTGRES_DEFAULTS | dict(url.query) | {"client_encoding": "UTF8"}
        return url.set(drivername="postgresql+psycopg", query=query)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite_url(Path(str(url.database)), may_create)
    raise Refusal(
        "GOLDBOARD_DATABASE_URL must look like postgresql://user:password@host/database. "
        "Leave it unset to use SQLite."
    )


def _parsed(text: str) -> URL:
    """Parse a database URL. SQLAlchemy takes libpq's list of hosts only as parameters."""
    if not (found := _SEVERAL_HOSTS.fullmatch(text)):
        return make_url(text)
    start, hosts, rest = found.groups()
    places = conninfo_to_dict(f"postgresql://{hosts}")
    return make_url(start + rest).update_query_dict({k: str(v) for k, v in places.items()})


def _sqlite_url(path: Path, may_create: bool) -> URL:
    if not may_create and not path.exists():
        raise Refusal(
            f"There is no database at {path}. Check GOLDBOARD_DATABASE_URL or GOLDBOARD_DATA_DIR."
        )
    try:
        # SQLite gives its journal files the mode of this one.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise Refusal(f"Cannot make the database {path}: {error.strerror}.") from None
    return URL.create("sqlite", database=str(path))


def _make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things is the operator's own, and keeps its mode.
        if not any(folder.iterdir()):
            (folder / ".gitignore").write_text("*\n")
            folder.chmod(0o700)
    except OSError as error:
        raise Refusal(f"Cannot use the folder {folder}: {error.strerror}.") from None
