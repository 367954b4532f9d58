"""Durable jobs on DBOS. It stores arguments and exceptions, so jobs carry only ids, and errors only a reference."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dbos import DBOS, SetWorkflowID

from bot.logs import report

Runner = Callable[[str, str], Awaitable[None]]
NAME = "jobs"
CONCURRENCY = 8
KEPT = timedelta(days=2)

# DBOS is one per process, and recovers a workflow by its name alone.
_runners: list[Runner] = []


@DBOS.step(retries_allowed=True, max_attempts=3, interval_seconds=0.5, backoff_rate=4)
async def _attempt(job: str, key: str) -> None:
    try:
        await _runners[-1](job, key)
    except Exception as error:
        raise RuntimeError(report(error, job=job, key=key)) from None


@DBOS.workflow(name="job")
async def _job(job: str, key: str) -> None:
    await _attempt(job, key)


class Queue:
    async def put(self, job: str, key: str, once: str) -> None:
        """However often it is put with the same `once`, the job runs one time."""
        with SetWorkflowID(f"{job}-{key}-{once}"):
            await DBOS.enqueue_workflow_async(NAME, _job, job, key)
        DBOS.wake_queue(NAME)

    async def depth(self) -> int:
        return len(await DBOS.list_workflows_async(status=["ENQUEUED", "PENDING"], load_input=False, load_output=False))

    async def prune(self) -> None:
        before = (datetime.now(UTC) - KEPT).isoformat()
        old = await DBOS.list_workflows_async(
            status=["SUCCESS", "ERROR"], end_time=before, limit=500, load_input=False, load_output=False
        )
        await DBOS.delete_workflows_async([workflow.workflow_id for workflow in old])


@asynccontextmanager
async def open_queue(home: Path, runner: Runner) -> AsyncIterator[Queue]:
    """Only the process that holds the data folder may open it: a second one would repeat its running steps."""
    with closing(sqlite3.connect(home / "queue.db")) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    _runners.append(runner)
    # By default the version is a hash of the code, and an upgrade would strand pending work.
    DBOS(
        config={
            "name": "daybook",
            "system_database_url": f"sqlite:///{home / 'queue.db'}",
            "application_version": "1",
            "log_level": "CRITICAL",
        }
    )
    logging.getLogger("dbos").handlers.clear()
    try:
        DBOS.launch()
        await DBOS.register_queue_async(NAME, worker_concurrency=CONCURRENCY, polling_interval_sec=0.05)
        yield Queue()
    finally:
        DBOS.destroy()
        _runners.pop()
        # DBOS made its own pool the loop's default, and has just shut it down.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
