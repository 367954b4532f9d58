"""A SQL database: connections, transactions and migrations."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import AsyncFileLock
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

# secure_delete overwrites what is forgotten. synchronous=FULL makes an acked message survive a power cut.
SQLITE_PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=FULL",
    "secure_delete=ON",
    "foreign_keys=ON",
)


class NewerFormatError(Exception):
    def __init__(self) -> None:
        super().__init__("The data was written by a newer Daybook. Upgrade Daybook to open it.")


class Moment(sa.TypeDecorator[datetime]):
    """An aware time, stored as UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Database:
    def __init__(self, home: Path) -> None:
        self.home = home
        url = sa.URL.create("sqlite+aiosqlite", database=str(home / "journal.db"))
        # Parameters hold people's words, which must not reach a log through an exception.
        self._engine = create_async_engine(url, hide_parameters=True)
        self._writing = asyncio.Lock()
        sa.event.listen(self._engine.sync_engine, "connect", _configure)

    async def rows(self, query: sa.Executable) -> Sequence[Any]:
        async with self._engine.connect() as connection:
            return (await connection.execute(query)).all()

    async def values(self, query: sa.Executable) -> list[Any]:
        return [row[0] for row in await self.rows(query)]

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        """Writers take turns, here and across processes, so a read and the write after it are atomic."""
        async with self._writing, self._engine.begin() as connection:
            await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    async def write(self, statement: sa.Executable) -> int:
        async with self.transaction() as connection:
            return (await connection.execute(statement)).rowcount

    async def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the old pages of what was deleted."""
        async with self._writing, self._engine.connect() as connection:
            await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    async def migrate(self, versions: Path, history: str) -> None:
        """Apply one package's migrations. `history` names the table that records how far they got."""

        def upgrade(connection: sa.Connection) -> None:
            config = Config(attributes={"connection": connection, "history": history})
            config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
            config.set_main_option("path_separator", "newline")
            config.set_main_option("version_locations", str(versions).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise NewerFormatError from error

        async with AsyncFileLock(self.home / "migrate.lock"), self.transaction() as connection:
            await connection.run_sync(upgrade)

    async def close(self) -> None:
        await self._engine.dispose()


def _configure(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in SQLITE_PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
