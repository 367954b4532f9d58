"""Durable jobs on DBOS. It stores arguments and exceptions, so jobs carry only ids, and errors only a reference."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID
from sqlalchemy import URL

from bot.core.logs import report
from memory.sql.database import Database

Runner = Callable[[str, str], Awaitable[None]]
JOBS = "jobs"
KEPT = timedelta(days=2)
_IDS_ONLY: dict[str, Any] = {"load_input": False, "load_output": False}

# DBOS is one per process, and recovers a workflow by its name alone.
_runners: list[Runner] = []
_running: set[str | None] = set()


@DBOS.workflow(name="job")
async def _job(job: str, key: str) -> None:
    """It has no steps to skip on recovery, since every job is safe to repeat from its start."""
    _running.add(DBOS.workflow_id)
    try:
        await _runners[-1](job, key)
    except Exception as error:
        raise RuntimeError(report(error, job=job, key=key)) from None
    finally:
        _running.discard(DBOS.workflow_id)


class JobQueue:
    def __init__(self, limited: Collection[str]) -> None:
        self._limited, self._idle = limited, set[str]()

    async def put(self, job: str, key: str, once: str | None) -> None:
        """Over all replicas, it runs one time for each `once`. With none, it joins its like if that has not ended."""
        name = job if job in self._limited else JOBS
        joining = SetEnqueueOptions(deduplication_id=f"{job}-{key}", duplication_policy="return-existing")
        with SetWorkflowID(f"{job}-{key}-{once}") if once else joining:
            await DBOS.enqueue_workflow_async(name, _job, job, key)
        DBOS.wake_queue(name)

    async def take_over(self, living: Callable[[], Awaitable[Collection[str]]]) -> None:
        """Queue again what a dead replica had begun. The living are read last, so a new one is not taken for dead."""
        begun = await DBOS.list_workflows_async(status="PENDING", **_IDS_ONLY)
        if dead := {job.executor_id for job in begun if job.executor_id} - set(await living()):
            await DBOS.recover_workflows_async(list(dead))
        # On a full disk DBOS cannot note that a job has ended, and its like would join it for ever.
        idle = {job.workflow_id for job in begun if job.executor_id == DBOS.executor_id} - _running
        if stuck := idle & self._idle:
            await DBOS.resume_workflows_async(list(stuck))
        self._idle = idle - stuck


async def prune() -> None:
    before = (datetime.now(UTC) - KEPT).isoformat()
    old = await DBOS.list_workflows_async(status=["SUCCESS", "ERROR"], end_time=before, limit=1000, **_IDS_ONLY)
    await DBOS.delete_workflows_async([workflow.workflow_id for workflow in old])


@asynccontextmanager
async def open_queue(
    home: Path, database: Database, replica: str, runner: Runner, limits: Mapping[str, int]
) -> AsyncIterator[JobQueue]:
    """No two live processes may share a `replica`: each would repeat the other's running jobs.

    A job in `limits` has a queue of its own, which runs that many at once.
    """
    if not database.url:
        with closing(sqlite3.connect(home / "queue.db")) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    _runners.append(runner)
    DBOS(
        config={
            "name": "daybook",
            "system_database_url": database.url or str(URL.create("sqlite", database=str(home / "queue.db"))),
            "dbos_system_schema": f"{database.schema}_queue",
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
            for name, at_once in {JOBS: 16, **limits}.items():
                await DBOS.register_queue_async(name, worker_concurrency=at_once, polling_interval_sec=0.25)
        yield JobQueue(limits)
    finally:
        DBOS.destroy()
        _runners.pop()
        # DBOS made its own pool the loop's default, and has just shut it down.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
