"""Durable jobs on DBOS. It stores arguments and exceptions, so jobs carry only ids, and errors only a reference."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from dbos import DBOS, SetWorkflowID
from sqlalchemy import URL

from bot.logs import report
from memory.journal.database import Database

Runner = Callable[[str, str], Awaitable[None]]
NAME = "jobs"
CONCURRENCY = 16
KEPT = timedelta(days=2)
_IDS_ONLY: dict[str, Any] = {"load_input": False, "load_output": False}

# DBOS is one per process, and recovers a workflow by its name alone.
_runners: list[Runner] = []


@DBOS.workflow(name="job")
async def _job(job: str, key: str) -> None:
    """It has no steps to skip on recovery, since every job is safe to repeat from its start."""
    try:
        await _runners[-1](job, key)
    except Exception as error:
        raise RuntimeError(report(error, job=job, key=key)) from None


class DurableQueue:
    async def put(self, job: str, key: str, once: str) -> None:
        with SetWorkflowID(f"{job}-{key}-{once}"):
            await DBOS.enqueue_workflow_async(NAME, _job, job, key)
        DBOS.wake_queue(NAME)

    async def depth(self) -> int:
        return len(await DBOS.list_workflows_async(status=["ENQUEUED", "PENDING"], **_IDS_ONLY))

    async def take_over(self, living: Callable[[], Awaitable[Collection[str]]]) -> None:
        """Queue again what a dead replica had begun. The living are read last, so a new one is not taken for dead."""
        running = await DBOS.list_workflows_async(status="PENDING", **_IDS_ONLY)
        if dead := {job.executor_id for job in running if job.executor_id} - set(await living()):
            await DBOS.recover_workflows_async(list(dead))

    async def prune(self) -> None:
        before = (datetime.now(UTC) - KEPT).isoformat()
        old = await DBOS.list_workflows_async(status=["SUCCESS", "ERROR"], end_time=before, limit=1000, **_IDS_ONLY)
        await DBOS.delete_workflows_async([workflow.workflow_id for workflow in old])


def queue_schema(database: Database) -> str:
    return f"{database.schema}_queue"


@asynccontextmanager
async def launched(home: Path, database: Database, replica: str, runner: Runner) -> AsyncIterator[None]:
    """No two live processes may share a `replica`: each would repeat the other's running jobs."""
    if not database.url:
        with closing(sqlite3.connect(home / "queue.db")) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    _runners.append(runner)
    DBOS(
        config={
            "name": "daybook",
            "system_database_url": database.url or str(URL.create("sqlite", database=str(home / "queue.db"))),
            "dbos_system_schema": queue_schema(database),
            "sys_db_pool_size": 5,
            "executor_id": replica,
            # By default the version is a hash of the code, and an upgrade would strand pending work.
            "application_version": "1",
            "log_level": "CRITICAL",
        }
    )
    logging.getLogger("dbos").handlers.clear()
    try:
        async with database.locks.hold("migrate"):
            DBOS.launch()
            await DBOS.register_queue_async(NAME, worker_concurrency=CONCURRENCY, polling_interval_sec=0.25)
        yield
    finally:
        DBOS.destroy()
        _runners.pop()
        # DBOS made its own pool the loop's default, and has just shut it down.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
