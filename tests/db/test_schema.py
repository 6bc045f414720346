from alembic.autogenerate import compare_metadata
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import delete, select

from goldboard.db.base import Base
from goldboard.db.schema import is_ours, schema_lock
from goldboard.db.tables import Score, Submission
from tests.support import toy


def test_the_migrations_build_the_tables_that_the_code_declares(site):
    with site.database() as database, database.pools.readers.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, Base.metadata) == []


def test_a_migration_that_rebuilds_a_table_keeps_the_rows_that_it_owns(site):
    toy.host(site)
    owner = site.user("owner")
    entry = owner.submit("toy", toy.files())

    with site.database() as database:
        with schema_lock(database) as connection:
            operations = Operations(MigrationContext.configure(connection))
            with operations.batch_alter_table("submissions") as table:
                table.alter_column("description", nullable=True)
        assert owner.get("/submissions") == [entry]

        with database.write() as session:
            session.execute(delete(Submission))
            assert session.scalars(select(Score.task)).all() == []
