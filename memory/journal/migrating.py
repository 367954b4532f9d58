"""Brings a database up to this release's format."""

from pathlib import Path

import sqlalchemy as sa

from memory.sql.database import Database


class NewerFormatError(Exception):
    def __init__(self) -> None:
        super().__init__("The data was written by a newer Daybook. Upgrade Daybook to open it.")


async def migrate(database: Database, versions: Path, history: str) -> None:
    """Apply one package's migrations. `history` names the table that records how far they got.

    Each file in `versions` begins with its revision.
    """

    def upgrade(connection: sa.Connection) -> None:
        newest = max(path.name.partition("_")[0] for path in versions.glob("[0-9]*.py"))
        reached = sa.select(sa.column("version_num", sa.String)).select_from(sa.table(history))
        if sa.inspect(connection).has_table(history) and connection.scalar(reached) == newest:
            return
        from alembic import command  # it is slow to import, and seldom needed
        from alembic.config import Config
        from alembic.util import CommandError

        if database.url and not sa.inspect(connection).has_schema(database.schema):
            connection.execute(sa.schema.CreateSchema(database.schema))
        config = Config(
            attributes={"connection": connection, "history": history, "schema": database.url and database.schema}
        )
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        config.set_main_option("path_separator", "newline")
        config.set_main_option("version_locations", str(versions).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise NewerFormatError from error

    async with database.locks.hold("migrate"):  # SQLite does not wait its turn to switch a new file to WAL
        await database.transact(upgrade)
