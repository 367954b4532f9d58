"""The application's own tables, beside the journal: the outbox, what has been set, failed jobs and model usage."""

from pathlib import Path

from memory.journal import journal, migrating
from memory.sql.database import Database

MIGRATIONS = Path(__file__).parent / "versions"


async def migrate(database: Database) -> None:
    await migrating.migrate(database, journal.MIGRATIONS, "journal_version")
    await migrating.migrate(database, MIGRATIONS, "application_version")
