"""The application's own tables, beside the journal: the outbox, what has been set, failed jobs and model usage."""

from pathlib import Path

from memory.journal import journal
from memory.journal.database import Database

MIGRATIONS = Path(__file__).parent / "versions"


async def migrate(database: Database) -> None:
    await database.migrate(journal.MIGRATIONS, "journal_version")
    await database.migrate(MIGRATIONS, "application_version")
