"""The data folder, and the journal that the settings name."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import AsyncFileLock, FileLock, Timeout

from bot.core import store
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from memory.journal.migrating import NewerFormatError
from memory.sql.database import Database

SCRATCH = "backup-in-progress"
OURS = ("journal.db*", "queue.db*", "graph", "*.lock", SCRATCH, "damaged-*")


def has_journal(home: Path) -> bool:
    try:
        return (home / "journal.db").stat().st_size > 0
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise BadInputError(f"--home: cannot use {home} as a folder: {error.strerror}") from None


def data_folder(settings: Settings) -> Path:
    """Private to its owner. A folder that also holds other things keeps its mode, and only the files are private."""
    home = settings.daybook_home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        own = (path for name in OURS for path in home.glob(name))
        if fixed := next((path for path in (home, *own) if not os.access(path, os.W_OK) and path.exists()), None):
            raise BadInputError(f"DAYBOOK_HOME: {fixed} is read-only, and Daybook has to write there even to read.")
        if home.stat().st_uid == os.getuid() and all(any(map(path.match, OURS)) for path in home.iterdir()):
            home.chmod(0o700)
        if (home / SCRATCH).exists():  # if a backup was killed, forgetting would never reach its copy
            with suppress(Timeout), FileLock(home / "backup.lock", blocking=False):
                shutil.rmtree(home / SCRATCH, ignore_errors=True)
    except OSError as error:
        raise BadInputError(f"DAYBOOK_HOME: cannot use {home} as a folder: {error.strerror}") from None
    return home


@asynccontextmanager
async def scratch_folder(settings: Settings) -> AsyncIterator[Path]:
    """For a backup's copy of the journal. It lies in the data folder, which is private and has room."""
    folder = data_folder(settings) / SCRATCH
    async with AsyncFileLock(folder.with_name("backup.lock")):
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


def journal_name(settings: Settings) -> str:
    """For a message. The URL may hold a password."""
    return (
        "The journal at DAYBOOK_DATABASE_URL"
        if settings.daybook_database_url
        else f"The journal in {settings.daybook_home}"
    )


@asynccontextmanager
async def open_database(settings: Settings, schema: str = "daybook") -> AsyncIterator[Database]:
    """Brought up to this release's format."""
    async with Database(data_folder(settings), settings.daybook_database_url, schema) as database:
        if database.url and await database.values(sa.text("SHOW server_encoding")) != ["UTF8"]:
            raise BadInputError("DAYBOOK_DATABASE_URL: the database must be made with ENCODING 'UTF8'.")
        try:
            await store.migrate(database)
        except NewerFormatError as error:
            raise ExpectedError(f"{journal_name(settings)}: {error}") from None
        yield database
