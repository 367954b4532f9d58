"""`daybook backup` and `daybook restore`."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

import sqlalchemy as sa

from bot.app import wall_clock
from bot.cli.progress import indexing, working
from bot.cli.runtime import open_local
from bot.core import store
from bot.core.data_folder import journal_name, open_database, scratch_folder
from bot.core.errors import BadInputError, ExpectedError
from bot.core.settings import Settings
from bot.core.store.options import Options
from bot.core.store.presence import Presence
from bot.transfer.backup import archive, tables
from bot.transfer.outfile import check_target
from memory.graph import GraphError
from memory.journal.migrating import NewerFormatError
from memory.journal.tables import head
from memory.sql.database import ERASED, Database

UNKNOWN = """No API token comes back from a backup: people make new ones.
Before it answers anyone, `daybook serve` reads in Slack what was forgotten or opted out of since, and does it again.
It cannot know of Undo, of other settings and links, of what was forgotten with no server running, or of receipts that \
Slack has expired."""


async def backup(settings: Settings, file: Path) -> None:
    check_target(settings, file, "a backup", archive.is_backup)
    try:
        async with open_database(settings) as source, scratch_folder(settings) as folder:
            if not await source.values(sa.select(head.c.change).where(head.c.change > 0)):
                raise ExpectedError(f"{journal_name(settings)} is empty, so no backup was made. Check the settings.")
            async with Database(folder) as copy:
                await store.migrate(copy)
                with working("Copying the journal"):
                    await _copy_between(source, copy, tables.copy)
                await copy.transact(tables.drop_work_in_hand)
                count = await copy.transact(tables.count_episodes)
            with working("Packing"):
                await asyncio.to_thread(archive.pack, folder, file, wall_clock())
    except OSError as error:
        raise ExpectedError(f"{file} could not be written: {error.strerror}") from None
    print(f"Backed up {count:,} record{'s' * (count != 1)} to {file}. It holds everyone's words, unencrypted.")


async def restore(settings: Settings, file: Path, overwrite: bool) -> None:
    async with AsyncExitStack() as stack:
        folder = await stack.enter_async_context(scratch_folder(settings))
        copy = await stack.enter_async_context(Database(folder))
        with working("Checking the backup"):
            manifest = await _open_backup(file, folder, copy)
        await _refuse_while_serving(settings, stack)
        await _set_aside_if_damaged(settings, overwrite)
        target = await stack.enter_async_context(open_database(settings))
        if (held := await target.transact(tables.holds_data)) and not overwrite:
            raise ExpectedError(
                f"{journal_name(settings)} holds data, so nothing was changed. Pass --overwrite to replace it."
            )
        await copy.transact(tables.mark_restored, manifest.made_at, wall_clock())
        with working("Restoring"):
            await _copy_between(target, copy, tables.carry_over)
            await _copy_between(copy, target, _replace)
        count = await target.transact(tables.count_episodes)
    made = f", as of {manifest.made_at:%Y-%m-%d %H:%M} UTC" if manifest.made_at else ""
    print(f"Restored {count:,} record{'s' * (count != 1)}{made}.", flush=True)
    print(
        ("What this journal had seen forgotten, revoked or set since stays so.\n" if held else "") + UNKNOWN, flush=True
    )
    try:
        async with open_local(settings.model_copy(update={"daybook_embedder": "off"})) as daybook:
            index = daybook.services.memory.index
            await indexing(index, index.rebuild)
    except GraphError as error:
        print(f"{error}. The graph is rebuilt when Daybook next reaches it.", file=sys.stderr)


async def _copy_between(
    source: Database, target: Database, work: Callable[[sa.Connection, sa.Connection], None]
) -> None:
    """From one moment of the source into one transaction of the target."""

    def pour(writer: sa.Connection) -> None:
        with source.snapshot() as reader:
            work(reader, writer)

    await target.transact(pour)


def _replace(backup: sa.Connection, target: sa.Connection) -> None:
    tables.copy(backup, target)
    target.info[ERASED] = True


async def _open_backup(file: Path, folder: Path, copy: Database) -> archive.Manifest:
    try:
        manifest = await asyncio.to_thread(archive.unpack, file, folder)
        if not await _intact(copy) or not await copy.rows(sa.text("SELECT * FROM journal_version")):
            raise archive.damaged(file)
        await store.migrate(copy)
        for table in tables.TABLES:
            await copy.rows(table.select().limit(1))
    except OSError as error:
        raise BadInputError(f"{file} could not be read: {error.strerror}. Nothing was changed.") from None
    except sa.exc.DBAPIError:
        raise archive.damaged(file) from None
    except NewerFormatError as error:
        raise ExpectedError(f"{file}: {error}") from None
    return manifest


async def _intact(database: Database) -> bool:
    try:
        return await database.values(sa.text("PRAGMA integrity_check")) == ["ok"]
    except sa.exc.OperationalError:  # locked, full or unreadable, which says nothing of its contents
        raise
    except sa.exc.DatabaseError:
        return False


async def _refuse_while_serving(settings: Settings, stack: AsyncExitStack) -> None:
    if settings.daybook_database_url:
        async with open_database(settings) as database:
            serving = bool((await Options(database, "presence", Presence).get("")).living(wall_clock()))
    else:
        locks = (await stack.enter_async_context(Database(settings.daybook_home))).locks
        serving = not await stack.enter_async_context(locks.hold("server", wait=False))
    if serving:
        raise ExpectedError("Daybook is serving from this journal. Stop it first. Nothing was changed.")


async def _set_aside_if_damaged(settings: Settings, overwrite: bool) -> None:
    home = settings.daybook_home
    async with Database(home) as database:
        if settings.daybook_database_url or await _intact(database):
            return
    if not overwrite:
        raise ExpectedError(
            f"{journal_name(settings)} is damaged. Pass --overwrite to set it aside. Nothing was changed."
        )
    aside = home / f"damaged-{wall_clock():%Y%m%d-%H%M%S}"
    aside.mkdir()
    for path in home.glob("journal.db*"):
        path.rename(aside / path.name)
    print(f"The damaged journal is in {aside}. It holds everyone's words: delete it.", file=sys.stderr)
