"""A site's tables as they are in the database. The models describe only the newest schema."""

from sqlalchemy import Connection, MetaData, NullPool, Table, create_engine, inspect

from ..db.schema import upgrade

VERSION_TABLE = "alembic_version"


def tables_at(connection: Connection, revision: str) -> list[Table]:
    """Return the tables of this revision, each before those that refer to it.

    Tables that others keep in this database are left out.
    """
    metadata = MetaData()
    metadata.reflect(connection, only=_names_at(revision))
    return metadata.sorted_tables


def _names_at(revision: str) -> list[str]:
    with create_engine("sqlite://", poolclass=NullPool).begin() as scratch:
        upgrade(scratch, revision)
        return [name for name in inspect(scratch).get_table_names() if name != VERSION_TABLE]
